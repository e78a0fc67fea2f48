//! A device that runs out of work again and again, because the host has not yet given it more.

use std::cmp::Reverse;
use std::collections::HashSet;

use lanescope_trace::timeline::CommandKind;

use crate::device::is_named_as_gpu;
use crate::findings::facts::{Facts, Wording};
use crate::findings::manual::{Example, ManualEntry};
use crate::findings::program_search::{CommandSets, FoundInProgram, ProgramSearch, Saving};
use crate::findings::rule::{Check, Finder, Rule};
use crate::schedule::activity::issued;
use crate::schedule::names::quoted;
use crate::schedule::{HostTime, Part, WallTime};
use crate::words::{duration, listed, times};

pub const RULE: Rule = Rule {
    label: "Host-bound",
    is_bug: false,
    measure: None,
    checks: &[Check { find: Finder::Program(find), manual: MANUAL }],
};

const MANUAL: ManualEntry = ManualEntry {
    found_when: "In the steady state, or else between the first launch and the last, no device has work at \
        least 3 times, as the host has not yet called for any. Without the longest, those waits come to a third \
        of the time that the devices work, and to 1 ms. On a CPU, which the host shares, they must come to 100 ms.",
    note_when: None,
    example: Example::Program {
        diff: "
+prepare(batch[0]);
 for (int i = 0; i < 100; i++) {
-    prepare(batch[i]);
     enqueue(queue, batch[i]);
+    clFlush(queue);
+    if (i < 99) prepare(batch[i + 1]);
     clFinish(queue);
 }",
        message: || {
            let facts = HostBound {
                is_steady: true,
                waits: 99,
                idle_ns: 297_000_000,
                work_ns: 396_000_000,
                host: vec![(OWN_CODE.to_owned(), 297_000_000)],
                is_synchronising: false,
            };
            facts.wording().for_manual()
        },
    },
};

const OWN_CODE: &str = "its own code";
const FEWEST_WAITS: usize = 3;
const LEAST_ON_A_GPU_NS: u64 = 1_000_000;
/// On a CPU, the operating system alone makes gaps of milliseconds.
const LEAST_ON_A_CPU_NS: u64 = 100_000_000;

#[derive(Debug)]
struct HostBound {
    /// Whether the figures are of the steady state, and not of all launches.
    is_steady: bool,
    waits: u64,
    idle_ns: u64,
    work_ns: u64,
    /// What the host did for longest meanwhile.
    host: Vec<(String, u64)>,
    /// Whether the first of those is itself a wait for the device.
    is_synchronising: bool,
}

fn find(search: &ProgramSearch) -> Vec<FoundInProgram> {
    Vec::from_iter(host_bound(search))
}

fn host_bound(search: &ProgramSearch) -> Option<FoundInProgram> {
    let ProgramSearch { stretches, steps, .. } = search;
    let timeline = stretches.timeline;
    let time = match steps {
        Some(steps) => steps.steady.clone(),
        None => WallTime::new(stretches, stretches.launches()?),
    };
    let mut waits = stretches.delays(Part::Idle, time.span);
    waits.retain(|wait| issued(timeline.command(wait.command)).is_some_and(|at| at > wait.start));
    waits.sort_by_key(|wait| Reverse(wait.ns));
    let idle_ns: u64 = waits.iter().map(|wait| wait.ns).sum();
    let work_ns = time.of(Part::Kernels) + time.of(Part::Transfers);
    let has_gpu = timeline.devices.iter().any(|name| is_named_as_gpu(name));
    let least = if has_gpu { LEAST_ON_A_GPU_NS } else { LEAST_ON_A_CPU_NS };
    if waits.len() < FEWEST_WAITS || idle_ns - waits[0].ns < least.max(work_ns / 3) {
        return None;
    }

    let causes = Vec::from_iter(time.host.iter().take(3).filter(|own| own.ns >= idle_ns / 20));
    let names = HashSet::<_>::from_iter(causes.iter().filter_map(|own| own.name.as_deref()));
    let calls = stretches.of(Part::Idle, time.span).flat_map(|idle| stretches.host_calls(idle));
    let calls =
        calls.map(|(id, _)| id).filter(|&id| names.contains(timeline.command(id).call_name()));
    let mut all = Vec::from_iter(waits.iter().map(|wait| wait.command).chain(calls));
    all.extend(waits[0].previous);
    all.sort_unstable();
    all.dedup();
    let example = waits[0].previous.into_iter().chain([waits[0].command]).collect();
    let occurrences = CommandSets { example, all, count: waits.len() as u64 };
    let first = causes.first().and_then(|own| own.longest).map(|id| timeline.command(id));
    let name = |own: &HostTime| own.name.as_deref().map_or(OWN_CODE.to_owned(), quoted);
    let facts = HostBound {
        is_steady: steps.is_some(),
        waits: occurrences.count,
        idle_ns,
        work_ns,
        host: causes.iter().map(|own| (name(own), own.ns)).collect(),
        is_synchronising: first.is_some_and(|call| call.blocking || call.kind == CommandKind::Wait),
    };
    Some(FoundInProgram::new(facts, occurrences, Saving { ns: idle_ns, ..Saving::default() }))
}

impl Facts for HostBound {
    fn wording(&self) -> Wording {
        let when = if self.is_steady { "In the steady state" } else { "Between its launches" };
        let mut cause = format!(
            "{when}, the device runs out of work and waits for the host {}.",
            times(self.waits)
        );
        if !self.host.is_empty() {
            let host = self.host.iter().map(|(name, ns)| format!("{name} ({})", duration(*ns)));
            cause += &format!(" The host is then in {}.", listed(host));
        }
        let advice = match self.is_synchronising {
            true => {
                "Wait for the device less often: enqueue more work before each wait or blocking call."
            }
            false => {
                "Enqueue the next work before the host does this, or move it out of the loop or to another thread."
            }
        };
        Wording {
            cause,
            cost: format!(
                "The device waits for {}, and works for {} (measured).",
                duration(self.idle_ns),
                duration(self.work_ns)
            ),
            advice: Some(advice.to_owned()),
        }
    }

    fn remedy(&self) -> Option<String> {
        Some("Keeping the device fed".to_owned())
    }
}

#[cfg(test)]
mod tests {
    use lanescope_trace::timeline::CommandKind::{self, Build, Other, Wait};

    use crate::Kind;
    use crate::program::Finding;
    use crate::testing::TimedProgram;

    /// Ten rounds of a call that takes `host(round)` microseconds, and then a kernel of 1 ms.
    fn in_turn(device: &str, kind: CommandKind, host: impl Fn(u64) -> u64) -> Option<Finding> {
        let mut program = TimedProgram::on(device);
        let mut now = 0;
        for round in 0..10 {
            let called = now + host(round);
            program.call(kind, "load", [now, called]);
            now = called + 1005;
            program.launch("k", [called, called + 5], [called + 5, now]);
        }
        program.find(Kind::HostBound)
    }

    #[test]
    fn the_host_is_named_where_it_and_the_device_take_turns() {
        let finding = in_turn("gpu", Other, |_| 800).unwrap();
        assert_eq!((finding.count, finding.saving.ns), (9, 9 * 800_000));
        assert!(finding.cause.ends_with("The host is then in `load` (7.20 ms)."), "{finding:?}");
        assert!(finding.cost.contains("works for 9.00 ms"), "{finding:?}");
        assert!(in_turn("gpu", Wait, |_| 800).unwrap().message().contains("less often"));
    }

    #[test]
    fn the_same_host_work_behind_the_kernels_is_silent() {
        let mut program = TimedProgram::on("gpu");
        for start in (0..10).map(|round| 1000 * round) {
            program.call(Other, "load", [start, start + 800]);
            program.launch("k", [start + 800, start + 805], [start + 1000, start + 2000]);
        }
        assert!(program.find(Kind::HostBound).is_none());
    }

    #[test]
    fn warm_up_one_pause_short_gaps_and_builds_are_silent() {
        assert!(in_turn("gpu", Other, |round| if round < 4 { 50_000 } else { 0 }).is_none());
        assert!(in_turn("gpu", Other, |round| if round == 6 { 50_000 } else { 10 }).is_none());
        assert!(in_turn("gpu", Other, |_| 200).is_none());
        assert!(in_turn("gpu", Build, |_| 800).is_none());
    }

    #[test]
    fn a_cpu_needs_longer_waits() {
        assert!(in_turn("cpu-haswell", Other, |_| 5000).is_none());
        assert!(in_turn("cpu-haswell", Other, |_| 20_000).is_some());
    }
}
