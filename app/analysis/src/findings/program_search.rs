//! What a rule about a whole program is given, and what it gives back.

use std::sync::Arc;

use lanescope_trace::timeline::CommandId;

use super::facts::Facts;
use crate::schedule::{Dependencies, Load, Repeats, Schedule, Steps, Stretches};

pub struct ProgramSearch<'a> {
    pub schedule: &'a Schedule<'a>,
    pub dependencies: &'a Dependencies,
    /// The writes that send what the device already had.
    pub repeats: &'a Repeats,
    pub processes: &'a [Load],
    pub stretches: &'a Stretches<'a>,
    pub steps: Option<&'a Steps>,
}

/// One finding, however often it repeats, before it is put in words.
pub struct FoundInProgram {
    pub facts: Arc<dyn Facts>,
    pub occurrences: CommandSets,
    pub saving: Saving,
}

impl FoundInProgram {
    pub fn new(facts: impl Facts, occurrences: CommandSets, saving: Saving) -> Self {
        Self { facts: Arc::new(facts), occurrences, saving }
    }
}

/// The commands that take part in each occurrence of a finding.
pub struct CommandSets {
    /// Those of the first occurrence, in order.
    pub example: Vec<CommandId>,
    /// Those of every occurrence, by rising id.
    pub all: Vec<CommandId>,
    /// How many occurrences there are.
    pub count: u64,
}

impl CommandSets {
    /// There must be at least one occurrence.
    pub fn new<'a>(occurrences: impl IntoIterator<Item = &'a [CommandId]>) -> Self {
        let occurrences: Vec<_> = occurrences.into_iter().collect();
        let mut all = occurrences.concat();
        all.sort_unstable();
        all.dedup();
        Self { example: occurrences[0].to_vec(), all, count: occurrences.len() as u64 }
    }
}

/// What mending a finding would save. What does not apply is 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Saving {
    /// Estimated from measured times.
    pub ns: u64,
    pub(crate) launches: u64,
    pub(crate) bytes: u64,
}

/// A sum that a damaged trace cannot make overflow.
pub fn total(values: impl IntoIterator<Item = u64>) -> u64 {
    values.into_iter().fold(0, u64::saturating_add)
}
