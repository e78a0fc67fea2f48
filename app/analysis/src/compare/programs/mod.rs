//! How a program B differs from a program A: where its time went, and kernel by kernel.

mod activity;
mod caveats;
mod kernel_pairs;
mod mapping;
mod verdict;

use std::collections::BTreeSet;

use lanescope_trace::Timeline;

use super::change::SMALL;
use super::regression::Regression;
use crate::Kind;
use crate::program::Program;
pub use crate::schedule::activity::Activity;
pub use activity::ProgramPart;
use caveats::Caveat;
pub use kernel_pairs::KernelPair;
pub use mapping::{Mapping, MappingError};
use verdict::Verdict;

/// Each pair is A's value, then B's. All times are measured, in nanoseconds.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ProgramComparison {
    pub duration_ns: [u64; 2],
    /// In the order of [`Activity::ALL`].
    pub parts: [ProgramPart; 4],
    /// The longest first.
    pub kernels: Vec<KernelPair>,
    pub(crate) bytes_moved: [u64; 2],
    pub verdict: String,
    /// What to bear in mind, as sentences.
    pub caveats: Vec<String>,
    /// Why B is worse than A, if it is. Time is left out: it is too noisy to gate on.
    pub regressions: Vec<String>,
}

impl ProgramComparison {
    pub fn new(a: &Timeline, b: &Timeline, mapping: &Mapping) -> Result<Self, MappingError> {
        let duration_ns = [a.end(), b.end()];
        let parts = activity::parts([a, b]);
        let kernels = kernel_pairs::kernel_pairs([a, b], mapping)?;
        let bytes_moved = [a, b].map(activity::bytes_moved);
        Ok(Self {
            duration_ns,
            parts,
            bytes_moved,
            verdict: Verdict::new(duration_ns, &parts).to_string(),
            caveats: caveats::caveats([a, b]).iter().map(Caveat::to_string).collect(),
            regressions: regressions(&kernels, bytes_moved)
                .map(|found| found.to_string())
                .collect(),
            kernels,
        })
    }

    /// Adds to the verdict the kinds of findings that only one schedule has, and gives the sentence
    /// about those that are new, which are regressions.
    pub fn weigh_findings(&mut self, programs: [&Program; 2]) -> Option<String> {
        // Faster kernels alone can bring these about.
        let is_of_pace = |kind: &Kind| matches!(kind, Kind::HostBound | Kind::ShortLaunches);
        let kinds = programs.map(|program| {
            let kinds = program.findings.iter().map(|finding| finding.kind);
            BTreeSet::from_iter(kinds.filter(|kind| !is_of_pace(kind)).map(Kind::name))
        });
        let only = |side: usize, heading: &str| {
            let own: Vec<_> = kinds[side].difference(&kinds[1 - side]).copied().collect();
            (!own.is_empty()).then(|| format!("{heading} in B: {}.", own.join(", ")))
        };
        let new = only(1, "New");
        for sentence in only(0, "Fixed").iter().chain(&new) {
            self.verdict += &format!(" {sentence}");
        }
        self.regressions.extend(new.clone());
        new
    }

    /// 1 if a time grew, -1 if it shrank, and 0 if by no more than single runs differ.
    pub fn direction(times: [u64; 2]) -> i8 {
        verdict::direction(times)
    }

    /// `-15.5 ms (-48%)`, `+2.00 ms (new)` or `=`.
    pub fn change(times: [u64; 2]) -> String {
        verdict::change(times)
    }
}

fn regressions(kernels: &[KernelPair], bytes_moved: [u64; 2]) -> impl Iterator<Item = Regression> {
    let has_risen = |[a, b]: [u64; 2]| b as f64 > (1.0 + SMALL) * a as f64;
    let launches = [0, 1].map(|side| kernels.iter().map(|pair| pair.count[side]).sum());
    let more_launches = has_risen(launches).then_some(Regression::LaunchesRose(launches));
    let more_bytes =
        has_risen(bytes_moved).then_some(Regression::TransferredBytesRose(bytes_moved));
    more_launches.into_iter().chain(more_bytes)
}
