//! `assert` annotations that fail.

use lanescope_trace::SiteKind;

use crate::Witness;
use crate::findings::facts::{Facts, Wording};
use crate::findings::ids::{Id, Items};
use crate::findings::launch_search::{Found, TraceSearch};
use crate::findings::manual::{Example, ManualEntry};
use crate::findings::occurrences::{Occurrence, Occurrences};
use crate::findings::rule::{Check, Finder, Rule};
use crate::words::counted;

pub const RULE: Rule = Rule {
    label: "Failed assertion",
    is_bug: true,
    measure: None,
    checks: &[Check { find: Finder::Trace(find), manual: MANUAL }],
};

const MANUAL: ManualEntry = ManualEntry {
    found_when: "An [`assert` annotation](annotations.md) fails.",
    note_when: None,
    example: Example::Kernel(
        "
-int left = i - 1;
+int left = max(i - 1, 0);
 #pragma lanescope assert(left >= 0)
 out[i] = left;",
    ),
};

#[derive(Debug)]
struct FailedAssertion {
    condition: String,
    /// The first group in which it fails.
    group: Id,
    /// The items of that group for which it fails, the first time.
    items: Items,
    /// In the whole recording.
    failures: u64,
}

fn find(search: &TraceSearch) -> Vec<Found> {
    let launch = search.launch;
    let failing = |witness: Witness| {
        let values = launch.steps.values(launch.steps.get(witness.step));
        values.filter(|&(_, holds)| holds == 0).map(move |(item, _)| Witness { item, ..witness })
    };
    let mut occurrences = Occurrences::default();
    let has_assertions = launch.sites.iter().any(|site| site.kind == SiteKind::Assert);
    for (witness, step) in search.steps().take_while(|_| has_assertions) {
        if launch.site(step.site).kind == SiteKind::Assert {
            failing(witness).for_each(|witness| occurrences.add(step.site, witness));
        }
    }
    let found = |Occurrence { times, first }| {
        let facts = FailedAssertion {
            condition: first.site(launch).text.clone(),
            group: Id::of_group(launch, first.group),
            items: Items(failing(first).map(|witness| Id::of_item(launch, witness)).collect()),
            failures: times,
        };
        Found::new(facts, first, times)
    };
    occurrences.by_place(launch).map(found).collect()
}

impl Facts for FailedAssertion {
    fn wording(&self) -> Wording {
        let Self { condition, group, items, failures } = self;
        Wording {
            cause: format!("`{condition}` fails for {items} of group {group}."),
            cost: format!("{} in all.", counted(*failures, "failure")),
            advice: None,
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::Kind;
    use crate::testing::TestKernel;

    #[test]
    fn it_names_the_first_items_that_fail() {
        let mut kernel = TestKernel::new(32);
        kernel.assert(|_| true).next_group().assert(|item| item < 22);
        let finding = kernel.find_one(Kind::Assertion);
        assert_eq!(
            finding.cause,
            "`c` fails for items 22, 23, 24, 25, 26, 27, 28, 29 and 2 more of group 1."
        );
        assert_eq!(finding.count, 10);
    }

    #[test]
    fn one_that_holds_is_silent() {
        assert!(TestKernel::new(32).assert(|_| true).find(Kind::Assertion).is_empty());
    }
}
