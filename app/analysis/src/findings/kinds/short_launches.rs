//! Many launches that run for less time than the device loses to launching them.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use lanescope_trace::Timing;

use crate::findings::facts::{Facts, Wording};
use crate::findings::manual::{Example, ManualEntry};
use crate::findings::program_search::{CommandSets, FoundInProgram, ProgramSearch, Saving};
use crate::findings::rule::{Check, Finder, Rule};
use crate::schedule::Part;
use crate::schedule::names::quoted;
use crate::words::{count, duration, listed};

pub const RULE: Rule = Rule {
    label: "Short launches",
    is_bug: false,
    measure: None,
    checks: &[Check { find: Finder::Program(find), manual: MANUAL }],
};

const MANUAL: ManualEntry = ManualEntry {
    found_when: "At least 100 launches each run for under 50 µs, and for less than the launch overhead before \
        them that no other work hides. That overhead comes to a tenth of the time that the devices work.",
    note_when: None,
    example: Example::Program {
        diff: "
-for (size_t row = 0; row < 4096; row++) {
-    size_t offset = row * width;
-    clEnqueueNDRangeKernel(queue, scale, 1, &offset, &width, NULL, 0, NULL, NULL);
-}
+size_t all = 4096 * width;
+clEnqueueNDRangeKernel(queue, scale, 1, NULL, &all, NULL, 0, NULL, NULL);",
        message: || {
            let facts = ShortLaunches {
                launches: 4096,
                kernels: vec!["`scale`".to_owned()],
                run_ns: 2000,
                overhead_ns: 5000,
            };
            facts.wording().for_manual()
        },
    },
};

const FEWEST: usize = 100;
const EXAMPLES: usize = 8;
const LONGEST_NS: u64 = 50_000;

#[derive(Debug)]
struct ShortLaunches {
    launches: u64,
    /// The one with the most such launches first.
    kernels: Vec<String>,
    /// Medians.
    run_ns: u64,
    overhead_ns: u64,
}

fn find(search: &ProgramSearch) -> Vec<FoundInProgram> {
    let ProgramSearch { schedule, stretches, .. } = search;
    let Some(span) = stretches.launches() else { return Vec::new() };
    let mut short = stretches.delays(Part::LaunchOverhead, span);
    short.retain(|delay| {
        schedule.is_launch(delay.command)
            && schedule.duration(delay.command) < delay.ns.min(LONGEST_NS)
    });
    if short.len() < FEWEST {
        return Vec::new();
    }
    let launches = short.len() as u64;
    let overhead_ns = median(short.iter().map(|delay| delay.ns).collect());
    // A kernel's first launch may load or compile it, which fewer launches would not save.
    let saving_ns = overhead_ns.saturating_mul(launches).min(short.iter().map(|own| own.ns).sum());
    let work_ns = stretches.total(Part::Kernels, span) + stretches.total(Part::Transfers, span);
    if saving_ns < work_ns / 10 {
        return Vec::new();
    }
    let commands = Vec::from_iter(short.iter().map(|delay| delay.command));
    let mut counts = BTreeMap::<&str, u64>::new();
    for &id in &commands {
        *counts.entry(&schedule.timeline.command(id).name).or_default() += 1;
    }
    let mut counts = Vec::from_iter(counts);
    counts.sort_by_key(|&(_, count)| Reverse(count));
    let facts = ShortLaunches {
        launches,
        kernels: counts.into_iter().map(|(name, _)| quoted(name)).collect(),
        run_ns: median(commands.iter().map(|&id| schedule.duration(id)).collect()),
        overhead_ns,
    };
    let saving = Saving { ns: saving_ns, ..Saving::default() };
    // It takes a few of them to show the gaps.
    let example = commands[..EXAMPLES].to_vec();
    let occurrences = CommandSets { example, ..CommandSets::new(commands.chunks(1)) };
    vec![FoundInProgram::new(facts, occurrences, saving)]
}

fn median(times_ns: Vec<u64>) -> u64 {
    Timing::try_from(times_ns).map_or(0, |timing| timing.median_ns())
}

impl Facts for ShortLaunches {
    fn wording(&self) -> Wording {
        Wording {
            cause: format!(
                "{} launches of {} run for less time than it takes to launch them.",
                count(self.launches),
                listed(self.kernels.iter().cloned())
            ),
            cost: format!(
                "At the median, one runs for {} after {} of overhead (measured).",
                duration(self.run_ns),
                duration(self.overhead_ns),
            ),
            advice: Some(
                "Give each launch more work, fuse the kernels, or replay them as a graph or a command buffer."
                    .to_owned(),
            ),
        }
    }

    fn remedy(&self) -> Option<String> {
        Some("Making fewer, larger launches".to_owned())
    }
}

#[cfg(test)]
mod tests {
    use crate::Kind;
    use crate::program::Finding;
    use crate::testing::TimedProgram;

    /// Calls of 8 µs, back to back. A launch begins once its call has returned and the queue is free.
    fn launched(times: impl IntoIterator<Item = u64>) -> Option<Finding> {
        let mut program = TimedProgram::on("gpu");
        let mut free = 0;
        for (called, time) in (0..).step_by(8).zip(times) {
            let start = free.max(called + 8);
            free = start + time;
            program.launch("k", [called, called + 8], [start, free]);
        }
        program.find(Kind::ShortLaunches)
    }

    #[test]
    fn the_gaps_between_short_launches_are_their_cost() {
        let finding = launched([2; 201]).unwrap();
        assert_eq!((finding.count, finding.saving.ns), (200, 200 * 6000));
        assert!(finding.cost.contains("2.00 µs after 6.00 µs"), "{finding:?}");
    }

    #[test]
    fn longer_fewer_or_hidden_launches_are_silent() {
        assert!(launched([7; 201]).is_none());
        assert!(launched([2; 50]).is_none());
        // They are all enqueued while the first one runs.
        assert!(launched([2000].into_iter().chain([2; 200])).is_none());
        // They matter little beside the last one.
        assert!(launched([2; 200].into_iter().chain([100_000])).is_none());
    }
}
