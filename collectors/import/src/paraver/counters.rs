//! A thread's hardware counters. Each reading is the count since the one before.

use std::collections::BTreeMap;

use lanescope_trace::timeline::Sample;

use super::labels::Labels;
use super::thread::Thread;
use crate::builder::Builder;

/// The types of event that Extrae gives to PAPI's counters.
pub const TYPES: std::ops::Range<u64> = 42_000_000..43_000_000;

#[derive(Default)]
pub struct Counters(BTreeMap<u64, Vec<(u64, i64)>>);

impl Counters {
    pub fn add(&mut self, event: u64, time: u64, count: u64) {
        self.0.entry(event).or_default().push((time, count.cast_signed()));
    }

    /// Counts over periods of different lengths cannot be compared, so each becomes a rate.
    pub fn finish(self, thread: &Thread, labels: &Labels, out: &mut Builder) {
        for (event, mut readings) in self.0 {
            readings.sort_by_key(|&(time, _)| time);
            let mut samples = Vec::new();
            let mut since = None;
            for at_once in readings.chunk_by(|a, b| a.0 == b.0) {
                let now = at_once[0].0;
                let count: f64 = at_once.iter().map(|&(_, count)| count as f64).sum();
                let rate = |time| Sample { time, value: count * 1e9 / (now - time) as f64 };
                samples.extend(since.replace(now).map(rate));
            }
            samples.extend(
                since.filter(|_| !samples.is_empty()).map(|time| Sample { time, value: 0.0 }),
            );
            let name = format!("{} a second of {}", labels.counter(event), thread.name);
            out.counter(&thread.process, &name, samples);
        }
    }
}
