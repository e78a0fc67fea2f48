//! Where a program's time went: by what went on, by step, and by the host's operators.

use schemars::JsonSchema;
use serde::Serialize;

use crate::program::{self, Part};

/// The list of the host's calls stops after this many.
const MOST_CALLS: usize = 100;

/// All times are measured. An instant counts for the first part that goes on anywhere in the program,
/// so the parts add up to `duration_ns`.
#[derive(Serialize, JsonSchema)]
pub struct WallTime<'a> {
    duration_ns: u64,
    kernels_ns: u64,
    transfers_ns: u64,
    builds_ns: u64,
    /// The pauses in which recording copied out launches' inputs.
    recording_ns: u64,
    /// A launch was in its call, or had been called and had not begun.
    launch_overhead_ns: u64,
    /// The part of that which belongs to each kernel's first launch.
    first_launches_ns: u64,
    idle_ns: u64,
    /// The idle time by the host's innermost call, the longest first. It stops after 100.
    idle_in: Vec<HostTime<'a>>,
}

#[derive(Serialize, JsonSchema)]
struct HostTime<'a> {
    /// Null for the time outside all recorded calls.
    name: Option<&'a str>,
    ns: u64,
}

impl<'a> WallTime<'a> {
    pub fn new(time: &'a program::WallTime) -> Self {
        let host = time.host.iter().take(MOST_CALLS);
        Self {
            duration_ns: time.span.duration(),
            kernels_ns: time.of(Part::Kernels),
            transfers_ns: time.of(Part::Transfers),
            builds_ns: time.of(Part::Builds),
            recording_ns: time.of(Part::Recording),
            launch_overhead_ns: time.of(Part::LaunchOverhead),
            first_launches_ns: time.first_launches_ns,
            idle_ns: time.of(Part::Idle),
            idle_in: host.map(|own| HostTime { name: own.name.as_deref(), ns: own.ns }).collect(),
        }
    }
}

/// The step that the program repeats. Its times are measured, over the steps after the warm-up.
#[derive(Serialize, JsonSchema)]
pub struct Steps<'a> {
    /// In one step, on the device that computes the most.
    launches: u64,
    /// The first step, and the slow ones that follow it.
    warm_up_steps: u64,
    /// From the program's start to the first steady step.
    warm_up_ns: u64,
    steady_steps: u64,
    min_ns: u64,
    /// The 10th percentile.
    p10_ns: u64,
    median_ns: u64,
    /// The 90th percentile.
    p90_ns: u64,
    max_ns: u64,
    /// From the first steady step to the last.
    steady: WallTime<'a>,
}

impl<'a> Steps<'a> {
    pub fn new(steps: &'a program::Steps) -> Self {
        let [min_ns, p10_ns, median_ns, p90_ns, max_ns] = steps.spread_ns;
        Self {
            launches: steps.launches,
            warm_up_steps: steps.warm_up_steps,
            warm_up_ns: steps.steady.span.start,
            steady_steps: steps.steady_steps,
            min_ns,
            p10_ns,
            median_ns,
            p90_ns,
            max_ns,
            steady: WallTime::new(&steps.steady),
        }
    }
}

/// The host's calls of one name. All times are measured.
#[derive(Serialize, JsonSchema)]
pub struct Operator {
    name: String,
    calls: u64,
    host_ns: u64,
    /// The launches and transfers that were enqueued within it, at any depth.
    commands: u64,
    /// Their time on devices.
    device_ns: u64,
    /// The part of that which no operator within it enqueued.
    own_device_ns: u64,
}

impl Operator {
    pub fn new(operator: &program::Operator) -> Self {
        let program::Operator { calls, host_ns, commands, device_ns, own_device_ns, .. } =
            *operator;
        Self { name: operator.name.to_string(), calls, host_ns, commands, device_ns, own_device_ns }
    }
}
