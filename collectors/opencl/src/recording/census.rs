//! What a run of every group shows: how many events each emits, and in which something goes wrong.

use std::collections::BTreeMap;

use lanescope_instrument::Probe;
use lanescope_instrument::abi::{Control, FailedCheck, GroupReport};

use crate::Groups;

#[derive(Default)]
pub struct Census {
    /// In the order of the run: by linear group id, if every group ran.
    pub groups: Vec<GroupReport>,
    /// The first group in which each probe's check failed.
    pub first_faults: BTreeMap<Probe, u32>,
    /// By check.
    pub failed_checks: BTreeMap<usize, FailedCheck>,
    /// The items that a limit on loops stopped. No further group runs after theirs.
    pub stuck_items: Vec<FailedCheck>,
}

impl Census {
    /// Reads the control buffer's `words` for a `row` of groups with so many `items`. Returns their number of events.
    pub fn add(&mut self, control: Control, words: &[u32], row: &[u32], items: u32) -> u64 {
        let known = self.groups.len();
        self.groups.extend(control.reports(words).take(row.len()));
        self.stuck_items.extend(control.stuck_items(words, row));
        for failed in control.failed_checks(words, row, items) {
            let earlier = self.failed_checks.entry(failed.check);
            earlier.and_modify(|earlier| earlier.count += failed.count).or_insert(failed);
        }
        for (probe, group) in control.first_faults(words) {
            self.first_faults.entry(probe).or_insert(group);
        }
        self.groups[known..].iter().map(|group| group.events).sum()
    }

    pub fn events(&self) -> Vec<u64> {
        self.groups.iter().map(|group| group.events).collect()
    }

    /// The groups to record, by rising id: those of `choice`, and enough others to show every fault.
    pub fn sample(&self, choice: Groups, grid: [u32; 3]) -> Vec<u32> {
        let mut sample = choice.choose(&self.events(), grid);
        let diverged = self.groups.iter().position(|group| group.diverged);
        sample
            .extend(self.first_faults.values().copied().chain(diverged.map(|group| group as u32)));
        sample.extend(self.failed_checks.values().map(|failed| failed.group));
        sample.sort_unstable();
        sample.dedup();
        sample
    }

    /// Why the uninstrumented kernel must not run, if there is a reason.
    pub fn unsafe_because(&self) -> Option<&'static str> {
        self.groups.iter().find_map(|group| match group {
            GroupReport { overran: true, .. } => Some("it accesses memory out of bounds"),
            GroupReport { diverged: true, .. } => {
                Some("not all of a group's items reach the same barriers")
            }
            _ => None,
        })
    }
}
