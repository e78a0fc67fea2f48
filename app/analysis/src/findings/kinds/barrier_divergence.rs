//! Barriers that not all of a group's items reach.

use lanescope_trace::{BarrierKind, Group, Launch, SiteKind, lanes_in};

use crate::Witness;
use crate::findings::facts::{Facts, Wording};
use crate::findings::ids::WorkItem;
use crate::findings::launch_search::{Found, TraceSearch};
use crate::findings::manual::{Example, ManualEntry};
use crate::findings::occurrences::{Occurrence, Occurrences};
use crate::findings::rule::{Check, Finder, Rule};
use crate::words::counted;

pub const RULE: Rule = Rule {
    label: "Divergent barrier",
    is_bug: true,
    measure: None,
    checks: &[Check { find: Finder::Trace(find), manual: MANUAL }],
};

const MANUAL: ManualEntry = ManualEntry {
    found_when: "Only part of a group reaches a barrier, an async copy or a work-group function. \
        Further barriers that the same items miss are not reported again. In CUDA and HIP, \
        threads that have returned are not waited for.",
    note_when: None,
    example: Example::Kernel(
        "
 __local float shared[64];
 shared[t] = in[i];
-if (i >= 1000) return;
 barrier(CLK_LOCAL_MEM_FENCE);
+if (i >= 1000) return;
 out[i] = shared[63 - t];",
    ),
};

#[derive(Debug)]
struct DivergentBarrier {
    /// The first item that is missing, the first time that any is.
    absent: WorkItem,
    /// How many items of its group do arrive.
    arrived: usize,
    group_size: usize,
    /// In the whole recording.
    executions: u64,
    /// Whether an item that has returned is waited for.
    awaits_all: bool,
}

fn find(search: &TraceSearch) -> Vec<Found> {
    let launch = search.launch;
    let found = |Occurrence { times, first }| {
        let facts = DivergentBarrier {
            absent: WorkItem::new(launch, first),
            arrived: launch.steps.lane_count(launch.steps.get(first.step)),
            group_size: launch.info.index_space().items_in(first.group),
            executions: times,
            awaits_all: launch.info.language.is_opencl(),
        };
        Found::new(facts, first, times)
    };
    partial_barriers(launch).by_place(launch).map(found).collect()
}

/// By thread. In CUDA and HIP, one that has returned does not hold up a barrier.
fn last_steps(launch: &Launch, group: &Group, items: usize) -> Vec<usize> {
    let mut last = vec![0; items];
    let mut seen = std::collections::HashSet::new();
    // The last step of each set of lanes is enough.
    for (index, step) in group.steps.clone().rev().map(|index| (index, launch.steps.get(index))) {
        if seen.insert(step.pattern) {
            lanes_in(launch.steps.lanes(step)).for_each(|item| last[item] = last[item].max(index));
        }
        if launch.steps.lane_count(step) == items {
            break;
        }
    }
    last
}

/// Each witness is the first item that does not arrive.
fn partial_barriers(launch: &Launch) -> Occurrences {
    let mut occurrences = Occurrences::default();
    let space = launch.info.index_space();
    for group in launch.steps.groups() {
        // Items that miss one barrier tend to miss the next too, for the same reason.
        let mut reported = Vec::new();
        let items = space.items_in(group.index);
        let last_steps = if launch.info.language.is_opencl() {
            Vec::new()
        } else {
            last_steps(launch, group, items)
        };
        for (index, step) in launch.steps.of(group) {
            let SiteKind::Barrier(kind) = launch.site(step.site).kind else { continue };
            if matches!(kind, BarrierKind::SubGroup | BarrierKind::Fence) {
                continue;
            }
            let lanes = launch.steps.lanes(step);
            if launch.steps.lane_count(step) == items {
                reported.clear();
            } else if reported.iter().all(|&(site, earlier)| site == step.site || earlier != lanes)
            {
                let mut arrived = lanes_in(lanes).peekable();
                let is_awaited =
                    |item: usize| last_steps.get(item).is_none_or(|&last| last > index);
                let absent = (0..items)
                    .find(|&item| arrived.next_if_eq(&item).is_none() && is_awaited(item));
                let Some(absent) = absent else { continue };
                reported.push((step.site, lanes));
                reported.dedup();
                occurrences
                    .add(step.site, Witness { group: group.index, step: index, item: absent });
            }
        }
    }
    occurrences
}

impl Facts for DivergentBarrier {
    fn wording(&self) -> Wording {
        let Self {
            absent: WorkItem { local_id, group },
            arrived,
            group_size,
            executions,
            awaits_all,
        } = self;
        let advice = match awaits_all {
            true => {
                "Move it out of the condition, or guard the work with an `if` in place of an early exit."
            }
            false => {
                "Move it out of the condition, or give the loop the same trips for all threads."
            }
        };
        Wording {
            cause: format!(
                "Only {arrived} of the {group_size} items of group {group} reach this together; \
                 item {local_id} does not."
            ),
            cost: format!(
                "{} without the whole group. A device may hang, crash or give wrong results.",
                counted(*executions, "execution")
            ),
            advice: Some(advice.to_owned()),
        }
    }
}

#[cfg(test)]
mod tests {
    use lanescope_trace::Space;

    use crate::Kind;
    use crate::testing::TestKernel;

    #[test]
    fn items_that_miss_two_barriers_are_reported_once() {
        let mut kernel = TestKernel::new(32);
        kernel.only(|item| item != 5).barrier(Space::Local).barrier(Space::Local);
        let finding = kernel.find_one(Kind::BarrierDivergence);
        assert_eq!(finding.at.line, 1);
        assert_eq!(
            finding.cause,
            "Only 31 of the 32 items of group 0 reach this together; item 5 does not."
        );
    }

    #[test]
    fn a_barrier_of_the_whole_group_is_silent() {
        assert!(TestKernel::new(32).barrier(Space::Local).find(Kind::BarrierDivergence).is_empty());
    }
}
