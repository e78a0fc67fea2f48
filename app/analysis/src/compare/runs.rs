//! One run of an edit loop, in brief: how long it takes, and whether its outputs are right.

use std::sync::Arc;

use lanescope_trace::{Launch, Object};

use super::outputs::{Outputs, Tolerance};
use crate::{Analysis, Kind};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Correctness {
    /// These two are by `expect`, which outranks a baseline.
    AsExpected,
    NotAsExpected,
    Baseline,
    Same,
    Different,
    /// The baseline started from other buffers or arguments.
    OtherInputs,
    Unknown,
}

#[non_exhaustive]
pub struct RunSummary {
    /// Estimated. None if the model names no GPU.
    pub time_ns: Option<u64>,
    pub bound: &'static str,
    pub bugs: usize,
    /// Those that are only notes, because the launch is guessed.
    pub possible_bugs: usize,
    pub correctness: Correctness,
    /// How the outputs compare with the baseline's, which is A, as a sentence.
    pub details: String,
}

impl RunSummary {
    pub fn new(analysis: &Analysis, baseline: &Arc<Launch>) -> Self {
        let Analysis { launch, estimate, findings, notes, .. } = analysis;
        let outputs = Outputs::new(baseline, launch, Tolerance::DEFAULT);
        let correctness = if findings.iter().any(|own| own.kind == Kind::WrongOutput) {
            Correctness::NotAsExpected
        } else if launch.objects.iter().any(|own| own.changed)
            && launch
                .objects
                .iter()
                .all(|own| !own.changed || launch.info.as_expected.contains(&own.name))
        {
            Correctness::AsExpected
        } else if Arc::ptr_eq(launch, baseline) {
            Correctness::Baseline
        } else if !outputs.is_known() {
            Correctness::Unknown
        } else if outputs.equal {
            Correctness::Same
        } else if have_other_inputs(baseline, launch) {
            Correctness::OtherInputs
        } else {
            Correctness::Different
        };
        Self {
            time_ns: estimate.as_ref().map(|own| own.time_ns),
            bound: estimate.as_ref().map_or("", |own| own.bound_label()),
            bugs: findings.iter().filter(|own| own.kind.is_bug()).count(),
            possible_bugs: notes.iter().filter(|own| own.may_be_from_guess).count(),
            correctness,
            details: outputs.verdict,
        }
    }
}

/// Of the buffers and arguments that both have.
fn have_other_inputs(a: &Launch, b: &Launch) -> bool {
    let differs = |old: &Object| {
        let same_name = b.objects.iter().find(|new| new.name == old.name && old.crc32.is_some());
        same_name.is_some_and(|new| {
            new.bytes != old.bytes
                || old.initial.as_ref().zip(new.initial.as_ref()).is_some_and(|(a, b)| a != b)
        })
    };
    let mut arguments = a.info.arguments.iter();
    a.objects.iter().any(differs)
        || arguments.any(|(name, old)| b.info.arguments.get(name).is_some_and(|new| new != old))
}
