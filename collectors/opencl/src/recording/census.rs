//! What a run of every group shows: how many events each emits, and in which something goes wrong.

use std::collections::{BTreeMap, BTreeSet};

use lanescope_instrument::Probe;
use lanescope_instrument::abi::{Control, FailedCheck};

use super::group_events::GroupEvents;
use crate::Groups;

const MOST_KEPT_FAULTY: usize = 1 << 20;

pub struct Census {
    /// How many groups ran, and how many events they emitted in all.
    pub ran: u64,
    pub total_events: u64,
    pub events: GroupEvents,
    /// How many groups failed a bounds check, a barrier or an assertion, and the first of those.
    faulty: u64,
    first_faulty: BTreeSet<u32>,
    first_diverged: Option<u32>,
    has_overrun: bool,
    /// The first group in which each probe's check failed.
    pub first_faults: BTreeMap<Probe, u32>,
    /// By check.
    pub failed_checks: BTreeMap<usize, FailedCheck>,
    /// The items that a limit on loops stopped. No further group runs after theirs.
    pub stuck_items: Vec<FailedCheck>,
}

impl Census {
    /// For a launch of this many groups, before any has run.
    pub fn new(groups: u64) -> Self {
        Self {
            ran: 0,
            total_events: 0,
            events: GroupEvents::uniform(groups, 0),
            faulty: 0,
            first_faulty: BTreeSet::new(),
            first_diverged: None,
            has_overrun: false,
            first_faults: BTreeMap::new(),
            failed_checks: BTreeMap::new(),
            stuck_items: Vec::new(),
        }
    }

    /// Reads the control buffer's `words` for a `row` of groups with so many `items`. Returns their number of events.
    pub fn add(&mut self, control: Control, words: &[u32], row: &[u32], items: u32) -> u64 {
        let before = self.total_events;
        for (&group, report) in row.iter().zip(control.reports(words)) {
            self.ran += 1;
            self.total_events += report.events;
            self.events.raise(group, report.events);
            self.has_overrun |= report.overran;
            self.first_diverged = self.first_diverged.or(report.diverged.then_some(group));
            if report.overran || report.diverged || report.failed_assertion {
                self.faulty += 1;
                self.first_faulty
                    .extend((self.first_faulty.len() < MOST_KEPT_FAULTY).then_some(group));
            }
        }
        self.stuck_items.extend(control.stuck_items(words, row));
        for failed in control.failed_checks(words, row, items) {
            let earlier = self.failed_checks.entry(failed.check);
            earlier.and_modify(|earlier| earlier.count += failed.count).or_insert(failed);
        }
        for (probe, group) in control.first_faults(words) {
            self.first_faults.entry(probe).or_insert(group);
        }
        self.total_events - before
    }

    /// How many groups outside `sample` failed a bounds check, a barrier or an assertion.
    pub fn faulty_outside(&self, sample: &[u32]) -> u64 {
        self.faulty - sample.iter().filter(|group| self.first_faulty.contains(group)).count() as u64
    }

    /// The groups to record, by rising id: those of `choice`, and enough others to show every fault.
    pub fn sample(&self, choice: Groups, grid: [u32; 3]) -> Vec<u32> {
        let mut sample = choice.choose(|group| self.events.of(group), grid);
        sample.extend(self.first_faults.values().copied().chain(self.first_diverged));
        sample.extend(self.failed_checks.values().map(|failed| failed.group));
        sample.sort_unstable();
        sample.dedup();
        sample
    }

    /// Why the uninstrumented kernel must not run, if there is a reason.
    pub fn unsafe_because(&self) -> Option<&'static str> {
        let diverged =
            self.first_diverged.map(|_| "not all of a group's items reach the same barriers");
        self.has_overrun.then_some("it accesses memory out of bounds").or(diverged)
    }
}
