//! What moved the estimated time from A to B.

use std::fmt;

use super::change::Change;
use crate::estimate::{Estimate, Resource};
use crate::words::{about, brief, bytes};
use crate::{Analysis, Metric};

const MOST_CAUSES: usize = 3;
/// A part of the GPU counts if its busy time moved by this share of the longer estimate.
const LEAST_SHARE: f64 = 0.1;

/// It shows as a sentence.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Cause {
    /// Such as `local memory`.
    pub subject: &'static str,
    /// How long that is busy in A and in B, by the estimate.
    pub times_ns: [u64; 2],
    /// What B does differently there, in words.
    pub reason: Option<String>,
}

/// The largest first. Empty if the times are about the same.
pub(super) fn causes(sides: [&Analysis; 2], changes: &[Change]) -> Vec<Cause> {
    let [Some(a), Some(b)] = sides.map(|own| own.estimate.as_ref()) else { return Vec::new() };
    let busy = |own: &Estimate, resource| {
        let share = own.busy.iter().find(|(own, _)| *own == resource).map_or(0.0, |own| own.1);
        (share * own.time_ns as f64) as u64
    };
    let of_resource = |&resource: &Resource| Cause {
        subject: resource.label(),
        times_ns: [a, b].map(|own| busy(own, resource)),
        reason: reason(resource, [a, b], changes),
    };
    let mut all = Vec::from_iter(Resource::ALL.iter().map(of_resource));
    if a.bound.is_none() || b.bound.is_none() {
        let busiest =
            |own| Resource::ALL.iter().map(|&resource| busy(own, resource)).max().unwrap_or(0);
        let warps = [a, b].map(|own| own.occupancy.warps);
        all.push(Cause {
            subject: "waiting",
            times_ns: [a, b].map(|own| own.time_ns.saturating_sub(busiest(own))),
            reason: (warps[0] != warps[1]).then(|| {
                format!("a compute unit holds {} warps in place of {}", warps[1], warps[0])
            }),
        });
    }
    let least = LEAST_SHARE * a.time_ns.max(b.time_ns) as f64;
    let moved = |own: &Cause| own.times_ns[0].abs_diff(own.times_ns[1]);
    let is_along = |own: &Cause| (own.times_ns[1] < own.times_ns[0]) == (b.time_ns < a.time_ns);
    all.retain(|own| {
        moved(own) as f64 >= least && a.time_ns.abs_diff(b.time_ns) as f64 >= least / 2.0
    });
    all.sort_by_key(|own| (!is_along(own), std::cmp::Reverse(moved(own))));
    all.truncate(MOST_CAUSES);
    all
}

fn reason(resource: Resource, sides: [&Estimate; 2], changes: &[Change]) -> Option<String> {
    let counted = |names: &[&str], noun: &str| {
        let metrics = Vec::from_iter(names.iter().filter_map(|name| Metric::from_name(name)));
        let own = || changes.iter().filter(|change| metrics.contains(&change.metric));
        in_words(noun, [0, 1].map(|side| own().map(|change| change.values[side]).sum()), brief)
    };
    let traffic = |noun, of: fn(&Estimate) -> [f64; 2]| {
        in_words(noun, sides.map(|own| of(own).iter().sum()), |value| bytes(value as u64))
    };
    match resource {
        Resource::Dram => traffic("its traffic", |own| own.counters.dram),
        Resource::L2 => traffic("its traffic", |own| own.counters.l2),
        Resource::L1 => {
            counted(&["global.load.sectors", "global.store.sectors"], "the count of global sectors")
        }
        Resource::Local => counted(
            &["local.load.passes", "local.store.passes", "local.atomic.passes"],
            "the count of passes",
        ),
        Resource::Constant => counted(&["constant.load.passes"], "the count of passes"),
        Resource::Atomic => counted(&["global.atomic.accesses"], "the count of global atomics"),
        Resource::Issue => in_words(
            "the number of instructions",
            sides.map(|own| own.counters.instructions),
            brief,
        ),
        _ => None,
    }
}

fn in_words(noun: &str, [a, b]: [f64; 2], show: impl Fn(f64) -> String) -> Option<String> {
    let verb = if b < a { "falls" } else { "rises" };
    ((b - a).abs() > 0.05 * a.max(b))
        .then(|| format!("{noun} {verb} from {} to {}", show(a), show(b)))
}

impl Cause {
    pub fn is_gain(&self) -> bool {
        self.times_ns[1] < self.times_ns[0]
    }
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [a, b] = self.times_ns.map(|own| if own == 0 { "none".to_owned() } else { about(own) });
        let amount = if self.is_gain() { "Less" } else { "More" };
        let preposition = if self.subject == "waiting" { "spent" } else { "in" };
        write!(f, "{amount} time {preposition} {}: {b} in place of {a}", self.subject)?;
        self.reason.iter().try_for_each(|reason| write!(f, ", as {reason}"))?;
        f.write_str(".")
    }
}
