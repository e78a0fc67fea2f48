//! A first run that records nothing. It counts each group's events, so that the recording can be
//! planned, and finds the groups in which something goes wrong.

use std::collections::BTreeMap;

use lanescope_instrument::Probe;
use lanescope_instrument::abi::{GroupReport, UNRECORDED};

use crate::Error;
use crate::runner::{Runner, Storage};

pub struct Census {
    /// By linear group id.
    pub groups: Vec<GroupReport>,
    /// The first group in which each probe's check failed.
    pub first_faults: BTreeMap<Probe, u32>,
}

impl Census {
    pub fn take(runner: &Runner) -> Result<Self, Error> {
        let (count, control) = (runner.geometry.group_count() as u32, runner.program.control);
        let mut census = Self { groups: Vec::new(), first_faults: BTreeMap::new() };
        let no_events = runner.device.allocate(8)?;
        for first in (0..count).step_by(runner.longest_row()) {
            let row: Vec<_> = (first..count)
                .take(runner.longest_row())
                .map(|group| (group, UNRECORDED))
                .collect();
            let words =
                runner.run(&row, 0, Storage { chunk: 1, chunks: 0, limit: 0 }, &no_events)?;
            census.groups.extend(control.reports(&words));
            for (probe, group) in control.first_faults(&words) {
                census.first_faults.entry(probe).or_insert(group);
            }
        }
        Ok(census)
    }

    /// Groups that between them show every fault.
    pub fn witnesses(&self) -> impl Iterator<Item = u32> + '_ {
        let diverged = self.groups.iter().position(|group| group.diverged);
        self.first_faults.values().copied().chain(diverged.map(|group| group as u32))
    }
}

/// Why the uninstrumented kernel must not run, if one of these groups gives a reason.
pub fn hazard(mut groups: impl Iterator<Item = GroupReport>) -> Option<&'static str> {
    groups.find_map(|group| match group {
        GroupReport { overran: true, .. } => Some("it accesses memory out of bounds"),
        GroupReport { diverged: true, .. } => {
            Some("not all of a group's items reach the same barriers")
        }
        _ => None,
    })
}
