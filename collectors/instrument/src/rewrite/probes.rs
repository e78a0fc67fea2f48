//! Numbers the places in the instrumented code that emit events or make checks.

use std::collections::BTreeMap;

use lanescope_trace::{Location, Space};

use crate::front::types::Memory;
use crate::runtime::Needs;
use crate::{Probe, Target};

#[derive(Default)]
pub struct Probes {
    /// As in [`crate::Instrumented::exchanges`].
    pub exchanges: Vec<(Probe, Location)>,
    count: usize,
    /// See [`crate::Instrumented::unrecorded`].
    pub unrecorded: Vec<(Probe, Location)>,
    /// See [`crate::Instrumented::loops`].
    pub loops: Vec<(Probe, Location)>,
    /// Whether annotations may keep a store to local memory out of the trace.
    pub misses_local_stores: bool,
    /// The barriers of a group whose flags are constant, and the values of their events.
    pub constant_barriers: BTreeMap<Probe, i64>,
    local_accesses: Vec<Probe>,
    constant_accesses: Vec<Probe>,
}

impl Probes {
    pub fn count(&self) -> usize {
        self.count
    }

    /// The probe that [`Self::add`] will return next.
    pub fn upcoming(&self) -> Probe {
        Probe(self.count as u16)
    }

    pub fn add(&mut self) -> Probe {
        let probe = self.upcoming();
        self.count += 1;
        probe
    }

    pub fn add_access(&mut self, memory: Memory) -> Probe {
        let probe = self.add();
        match memory {
            Memory::Local => self.local_accesses.push(probe),
            Memory::Constant => self.constant_accesses.push(probe),
            _ => {}
        }
        probe
    }

    /// See [`crate::Instrumented::unsuppressed`].
    pub fn unsuppressed(&self, needs: &Needs, target: &Target) -> Vec<(Probe, Space)> {
        let local = self.local_accesses.iter().filter(|_| !needs.has_local_sink(target));
        let constant = self.constant_accesses.iter().filter(|_| target.constant_is_full);
        let local = local.map(|&probe| (probe, Space::Local));
        local.chain(constant.map(|&probe| (probe, Space::Constant))).collect()
    }
}
