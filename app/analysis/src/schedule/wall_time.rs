//! Where the time of a program, or of a stretch of it, went.

use std::cmp::Reverse;
use std::sync::Arc;

use foldhash::HashMap;
use lanescope_trace::timeline::{CommandId, Span};

use super::stretches::{Part, Stretches};

/// All of it is measured.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct WallTime {
    pub span: Span,
    /// Nanoseconds. They add up to the span. `Recording` is left out if there was none.
    pub parts: Vec<(Part, u64)>,
    /// The launch overhead of each kernel's first launch, in which a driver may load or compile it.
    pub first_launches_ns: u64,
    /// What the host did in the idle time, the longest first. They add up to it.
    pub host: Vec<HostTime>,
}

/// The idle time in which the host's innermost call had one name.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct HostTime {
    /// None for the time outside all recorded calls.
    pub name: Option<Arc<str>>,
    pub ns: u64,
    /// The call with the longest stretch of it.
    pub longest: Option<CommandId>,
}

impl HostTime {
    /// What to call the time outside all recorded calls.
    pub const OWN_CODE: &str = "host code";
}

impl WallTime {
    pub(crate) fn new(stretches: &Stretches, span: Span) -> Self {
        let mut parts = Vec::from(Part::ALL.map(|part| (part, stretches.total(part, span))));
        parts.retain(|&(part, ns)| part != Part::Recording || ns > 0);
        let mut by_name = HashMap::<&str, (u64, (u64, CommandId))>::default();
        let mut outside = 0;
        for idle in stretches.of(Part::Idle, span) {
            outside += idle.duration();
            for (id, ns) in stretches.host_calls(idle) {
                let name = stretches.timeline.command(id).call_name();
                let (total, longest) = by_name.entry(name).or_insert((0, (ns, id)));
                *total += ns;
                *longest = (ns, id).max(*longest);
                outside -= ns;
            }
        }
        let mut host = Vec::from_iter(by_name.into_iter().map(|(name, (ns, (_, id)))| HostTime {
            name: Some(name.into()),
            ns,
            longest: Some(id),
        }));
        host.extend((outside > 0).then_some(HostTime { name: None, ns: outside, longest: None }));
        host.sort_by_key(|time| (Reverse(time.ns), time.longest));
        Self { span, parts, first_launches_ns: stretches.first_launch_overhead(span), host }
    }

    pub(crate) fn of(&self, part: Part) -> u64 {
        self.parts.iter().find(|(own, _)| *own == part).map_or(0, |&(_, ns)| ns)
    }

    /// `ns` as a share of the span, such as `97%` or `<1%`.
    pub fn percent(&self, ns: u64) -> String {
        match ns as f64 / self.span.duration().max(1) as f64 {
            share if ns > 0 && share < 0.005 => "<1%".to_owned(),
            share => crate::words::percent(share),
        }
    }
}

#[cfg(test)]
mod tests {
    use lanescope_trace::timeline::CommandKind::{Build, Other, Pause, Signal, Write};

    use super::*;
    use crate::testing::TimedProgram;

    fn host(time: &WallTime) -> Vec<(Option<&str>, u64)> {
        time.host.iter().map(|own| (own.name.as_deref(), own.ns / 1000)).collect()
    }

    #[test]
    fn each_instant_counts_once_and_idle_time_goes_to_the_innermost_call() {
        let mut program = TimedProgram::on("gpu");
        program.call(Build, "build", [0, 100]);
        program.call(Other, "step", [110, 400]).call(Other, "malloc", [120, 190]);
        program.work(Write, "write", [200, 205], [205, 240]);
        // The write hides its call, and 10 of the 20 before it begins.
        program.launch("k", [225, 230], [250, 300]);
        program.call(Pause, "capture", [400, 407]);
        let time = program.analyse().wall_time;
        let parts = Vec::from_iter(time.parts.iter().map(|&(_, ns)| ns / 1000));
        assert_eq!(parts, [50, 35, 100, 7, 10, 205]);
        assert_eq!(
            host(&time),
            [(Some("step"), 120), (Some("malloc"), 70), (None, 10), (Some("write"), 5)]
        );
    }

    #[test]
    fn the_overhead_of_each_kernels_first_launch_is_told_apart() {
        let mut program = TimedProgram::on("gpu");
        program.launch("a", [0, 900], [905, 910]).launch("a", [910, 912], [914, 920]);
        program.launch("b", [920, 921], [990, 999]);
        let time = program.analyse().wall_time;
        assert_eq!([time.of(Part::LaunchOverhead), time.first_launches_ns], [979_000, 975_000]);
    }

    #[test]
    fn a_launch_that_waits_for_the_host_to_signal_is_not_overhead() {
        let mut program = TimedProgram::on("gpu");
        program.launch("k", [0, 2], [505, 600]).call(Signal, "signal", [499, 500]);
        program.timeline.commands[0].waits = [CommandId(1)].into();
        let time = program.analyse().wall_time;
        assert_eq!([Part::LaunchOverhead, Part::Idle].map(|part| time.of(part)), [7000, 498_000]);
    }
}
