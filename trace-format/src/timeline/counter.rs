//! A quantity that changes with time, such as the memory in use.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Counter {
    pub name: String,
    /// Named as in a track's `process`. There need be no track of that process.
    pub process: String,
    /// In the order of time. Each value holds until the next sample.
    #[serde(skip)]
    pub samples: Vec<Sample>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sample {
    /// Nanoseconds on the timeline's clock. It may lie after the last command.
    pub time: u64,
    /// It is finite.
    pub value: f64,
}

impl Counter {
    pub fn new(name: String, process: String, samples: Vec<Sample>) -> Self {
        Self { name, process, samples }
    }

    pub(super) fn is_sound(&self) -> bool {
        self.samples.is_sorted_by_key(|sample| sample.time)
            && self.samples.iter().all(|sample| sample.value.is_finite())
    }
}
