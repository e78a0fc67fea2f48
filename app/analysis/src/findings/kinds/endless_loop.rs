//! The loop that a kernel was still in at its time-out.

use lanescope_trace::FaultKind;

use crate::Witness;
use crate::findings::facts::{Facts, Wording};
use crate::findings::faults;
use crate::findings::ids::{Id, Items};
use crate::findings::launch_search::{Found, TraceSearch};
use crate::findings::manual::{Example, ManualEntry};
use crate::findings::rule::{Check, Finder, Rule};
use crate::words::count;

pub const RULE: Rule = Rule {
    label: "Endless loop",
    is_bug: true,
    measure: None,
    checks: &[Check { find: Finder::Trace(find), manual: MANUAL }],
};

const MANUAL: ManualEntry = ManualEntry {
    found_when: "One enqueue outlasts `--timeout`, and in [a second run](checks.md#kernels-that-never-end) items stay in \
        one loop for very long. `run` then writes the trace up to that point, and fails.",
    note_when: None,
    example: Example::Described {
        diff: "
-for (uint left = t; left != 0; left -= 2) out[i] += 1;
+for (uint left = t; left >= 2; left -= 2) out[i] += 1;",
        message: || {
            let items = Items((1..64).step_by(2).map(Id::linear).collect());
            EndlessLoop {
                items,
                group: Id::linear(0),
                group_size: 64,
                steps: 1 << 21,
                seconds: 60.0,
            }
            .wording()
            .for_manual()
        },
    },
};

#[derive(Debug)]
struct EndlessLoop {
    items: Items,
    group: Id,
    group_size: usize,
    steps: u64,
    seconds: f64,
}

fn find(search: &TraceSearch) -> Vec<Found> {
    let launch = search.launch;
    faults::found(launch, |fault, occasion| {
        let FaultKind::EndlessLoop { ref items, steps, seconds } = fault.kind else { return None };
        let id = |&item: &u32| {
            Id::of_item(launch, Witness { group: fault.group, step: 0, item: item as usize })
        };
        let group_size = launch.info.index_space().items_in(fault.group);
        let items = Items(items.iter().map(id).collect());
        Some((
            String::new(),
            EndlessLoop { items, group: occasion.item.group, group_size, steps, seconds },
        ))
    })
}

impl Facts for EndlessLoop {
    fn wording(&self) -> Wording {
        let Self { items, group, group_size, steps, seconds } = self;
        let (who, verb) = match items.0.len() {
            all if all == *group_size && all > 1 => (format!("all {all} items"), "were"),
            1 => (items.to_string(), "was"),
            _ => (items.to_string(), "were"),
        };
        Wording {
            cause: format!(
                "The kernel was still running after {seconds} s. In a second run, {who} of group {group} {verb} still in \
                 this loop after {} steps.",
                count(*steps)
            ),
            cost: "The trace ends there, and later groups did not run.".to_owned(),
            advice: Some(
                "Check that the loop's condition can come to fail. A wait for another item of the same group may never \
                 end, as a device need not run both at once. If the kernel is only slow, raise --timeout."
                    .to_owned(),
            ),
        }
    }
}
