//! Global atomics that queue at one address, or at a few.

use crate::Measure;
use crate::estimate::Demand;
use crate::findings::facts::{Facts, Wording};
use crate::findings::launch_search::{CostSearch, Found};
use crate::findings::manual::{Example, ManualEntry};
use crate::findings::request::{Request, Target};
use crate::findings::rule::{Check, Finder, Rule};
use crate::words::count;

pub const RULE: Rule = Rule {
    label: "Atomic contention",
    is_bug: false,
    measure: Some(Measure::Accesses),
    checks: &[Check { find: Finder::Costs(find), manual: MANUAL }],
};

const MANUAL: ManualEntry = ManualEntry {
    found_when: "A launch's global atomics take at least 1,024 turns at one sector, and two for \
        each group. Atomics in local memory that queue are a `bank-conflict`. Some compilers merge a \
        warp's additions to one address, and the estimate does not count on that.",
    note_when: None,
    example: Example::LargeKernel(
        "
 // Counts the odd numbers.
-if ((int)in[i / 64] & 1) atomic_inc((__global int *)out);
+__local int odd;
+if (t == 0) odd = 0;
+barrier(CLK_LOCAL_MEM_FENCE);
+if (t == 0) for (int k = 0; k < 4; k++) odd += 64 * ((int)in[i / 64 + k] & 1);
+if (t == 0) atomic_add((__global int *)out, odd);",
    ),
};

/// A shorter queue takes under a microsecond.
const LONG_QUEUE: f64 = 1024.0;

#[derive(Debug)]
struct AtomicContention {
    target: Target,
    /// At the busiest address, and in all. Both are scaled to the whole launch.
    queued: u64,
    atomics: u64,
}

fn find(search: &CostSearch) -> Vec<Found> {
    let Some(estimate) = search.estimate else { return Vec::new() };
    let groups = estimate.workload.groups;
    let sites = estimate.workload.traffic.sites.iter();
    let found = sites.filter_map(|(&site, traffic)| {
        let queued = traffic.atomics_at_one_address;
        let turns = traffic.atomic_turns;
        if turns < LONG_QUEUE.max(2.0 * groups) {
            return None;
        }
        let saving = estimate.saving(|workload| {
            for row in workload.accesses_mut(&[site]) {
                row.demand = Demand {
                    atomic_cycles: row.demand.atomic_cycles * groups / turns,
                    l2_read: row.demand.l2_read * groups / turns,
                    l2_write: row.demand.l2_write * groups / turns,
                    ..row.demand
                };
            }
        });
        let all = search.profile.cost(site).lanes as f64 * crate::launch::scale(search.launch);
        let facts = AtomicContention {
            target: Request::new(search, search.profile.worst(site)?).target(),
            queued: queued.round() as u64,
            atomics: all.max(queued).round() as u64,
        };
        Some(Found {
            saving: Some(saving),
            ..Found::new(facts, search.witness(site)?, queued.round() as u64)
        })
    });
    found.collect()
}

/// The busiest address is found in a few groups, so further digits would be chance.
fn two_digits(value: u64) -> u64 {
    let unit = 10u64.pow(value.max(10).ilog10() - 1);
    (value + unit / 2) / unit * unit
}

impl Facts for AtomicContention {
    fn wording(&self) -> Wording {
        let Self { target, queued, atomics } = self;
        let (place, cost, advice) = match 2 * queued > *atomics {
            true => (
                "one address",
                match queued == atomics {
                    true => format!("All {} of the launch's go there.", count(*queued)),
                    false => format!(
                        "About {} of the launch's {} go there.",
                        count(*queued),
                        count(*atomics)
                    ),
                },
                "Combine each group's updates in local memory first, and let one item apply the result.",
            ),
            false => (
                "a few addresses",
                format!(
                    "An estimated {} of the launch's {} go to the busiest.",
                    count(two_digits(*queued)),
                    count(*atomics)
                ),
                "Let each group update a copy in local memory, and apply that once at the end.",
            ),
        };
        Wording {
            cause: format!("Atomics queue at {place} of {target}, where they take turns."),
            cost,
            advice: Some(advice.to_owned()),
        }
    }

    fn remedy(&self) -> Option<String> {
        Some(format!("Combining each group's atomics on {}", self.target))
    }
}

#[cfg(test)]
mod tests {
    use lanescope_trace::Op;

    use crate::Kind;
    use crate::testing::TestKernel;

    fn counts(element: fn(i64) -> i64) -> Vec<u64> {
        let mut kernel = TestKernel::new(1024);
        let total = kernel.global("total", 1024);
        let found = kernel.access(Op::Atomic, total, element).find(Kind::AtomicContention);
        found.iter().map(|finding| finding.count).collect()
    }

    #[test]
    fn one_address_is_found_and_many_are_not() {
        assert_eq!(counts(|_| 5), [1024]);
        assert!(counts(|item| item).is_empty());
    }
}
