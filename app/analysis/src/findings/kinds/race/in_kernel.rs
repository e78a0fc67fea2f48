//! A race between two work-items of one launch.

use lanescope_trace::{Access, Address, Launch, Op, Role};

use super::causes::{Cause, MissingOrder, causes};
use super::collisions::USUAL_WARP;
use super::projection::{as_access, pixels};
use super::search::{RacingPlaces, racing_places};
use crate::Witness;
use crate::findings::facts::{Facts, Wording};
use crate::findings::ids::WorkItem;
use crate::findings::launch_search::{Found, TraceSearch};
use crate::findings::manual::{Example, ManualEntry};
use crate::findings::rule::{Check, Finder};
use crate::words::{counted, element, place_from};

pub const CHECK: Check = Check { find: Finder::Trace(find), manual: MANUAL };

const MANUAL: ManualEntry = ManualEntry {
    found_when: "Two work-items touch one address or one pixel, at least one writes, they are not both atomic, and \
        nothing orders them: neither a barrier with that memory's fence, nor \
        [fences and an atomic flag](checks.md#races). The address may be reached through two arguments that share \
        memory. Places that one barrier would mend are one finding, and so are places that race with each other \
        between groups. Its `count` is the accesses that take part, of whichever side has more; where that may be too \
        few, the message says “at least”.",
    note_when: Some(
        "All the racing stores write one same value (stores of whole structs never count as \
        such), or the read only feeds a compare-and-swap.",
    ),
    example: Example::Kernel(
        "
 __local float shared[64];
 shared[t] = in[i];
+barrier(CLK_LOCAL_MEM_FENCE);
 out[i] = shared[63 - t];",
    ),
};

#[derive(Debug)]
struct Race {
    /// Such as `tile[3][0]`.
    element: String,
    earlier: RacingAccess,
    /// The finding is reported at this one.
    later: RacingAccess,
    /// What the earlier access calls the element, if it goes through another argument.
    alias: Option<String>,
    /// None for the same line.
    earlier_place: Option<String>,
    missing: MissingOrder,
    /// Where one barrier would mend it, such as "after line 6".
    barrier_place: Option<String>,
    /// Whether the items would share a warp on most GPUs.
    is_within_warp: bool,
    /// Whether the kernel has atomics, which may be meant to order the two.
    has_atomics: bool,
    accesses: u64,
    /// Whether there may be more than `accesses`.
    is_lower_bound: bool,
    stores_one_value: bool,
    feeds_compare_exchange: bool,
}

#[derive(Debug)]
struct RacingAccess {
    op: Op,
    /// None for an async copy, which no item makes.
    item: Option<WorkItem>,
}

fn find(search: &TraceSearch) -> Vec<Found> {
    let launch = search.launch;
    let has_atomics =
        launch.sites.iter().any(|site| site.access().is_some_and(|own| own.op == Op::Atomic));
    let found = |Cause { missing, pairs, barrier_after }| {
        let RacingPlaces { collision, feeds_compare_exchange } = pairs[0];
        let [earlier, later] = collision.example;
        let [there, here] = collision.example.map(|witness| witness.site(launch).at);
        let barrier_place = barrier_after.map(|last: Witness| match last.site(launch).at {
            last if (last.file, last.line) == (here.file, here.line) => {
                "between the two, by splitting this line".to_owned()
            }
            last => {
                let again =
                    if last.file == here.file && last.line > here.line { " runs next" } else { "" };
                format!(
                    "after {} and before line {}{again}",
                    place_from(launch, here, last),
                    here.line
                )
            }
        });
        let [earlier_address, later_address] =
            collision.example.map(|witness| address(launch, witness));
        let is_aliased = earlier_address.object() != later_address.object();
        let accesses = pairs.iter().map(|pair| pair.collision.count).max().unwrap_or(0);
        let facts = Race {
            element: element(
                launch,
                if is_aliased { later_address } else { earlier_address.max(later_address) },
            ),
            alias: is_aliased.then(|| element(launch, earlier_address)),
            earlier: racing_access(launch, earlier),
            later: racing_access(launch, later),
            earlier_place: ((there.file, there.line) != (here.file, here.line))
                .then(|| place_from(launch, here, there)),
            missing,
            barrier_place,
            is_within_warp: pairs.iter().all(|pair| pair.collision.is_within_warp())
                && launch.info.geometry.items() > 1
                && access_at(launch, later).role != Role::Copy,
            has_atomics,
            accesses,
            is_lower_bound: collision.is_lower_bound || pairs.len() > 1,
            stores_one_value: !collision.is_harmful,
            feeds_compare_exchange,
        };
        let places = pairs[1..]
            .iter()
            .flat_map(|pair| pair.collision.example)
            .map(|witness| witness.site(launch).at);
        let other_places =
            places.filter(|at| (at.file, at.line) != (there.file, there.line)).collect();
        Found { other: Some(earlier), other_places, ..Found::new(facts, later, accesses) }
    };
    let is_note = |pair: &RacingPlaces| pair.is_harmless() || pair.is_allowed(launch);
    causes(launch, racing_places(launch, search.footprints), is_note)
        .into_iter()
        .map(found)
        .collect()
}

fn access_at(launch: &Launch, witness: Witness) -> Access {
    as_access(witness.site(launch)).expect("only accesses collide")
}

/// For an image, that of the pixel.
fn address(launch: &Launch, witness: Witness) -> Address {
    let is_image = witness.site(launch).access().is_none();
    let pixel = is_image
        .then(|| pixels(launch, witness.step).find(|&(item, ..)| item == witness.item))
        .flatten();
    pixel.map_or_else(
        || witness.address(launch),
        |(_, image, pixel)| {
            Address::new(
                image,
                pixel.saturating_mul(launch.objects[usize::from(image.0)].element_bytes.into()),
            )
        },
    )
}

fn racing_access(launch: &Launch, witness: Witness) -> RacingAccess {
    let Access { op, role, .. } = access_at(launch, witness);
    RacingAccess { op, item: (role != Role::Copy).then(|| WorkItem::new(launch, witness)) }
}

impl Facts for Race {
    fn wording(&self) -> Wording {
        let Self { element, earlier, later, .. } = self;
        let verb = |access: &RacingAccess| match access.op {
            Op::Load => "reads",
            Op::Store => "writes",
            Op::Atomic => "atomically updates",
        };
        let subject =
            later.item.as_ref().map_or("An async copy".to_owned(), |item| format!("Item {item}"));
        let other =
            earlier.item.as_ref().map_or("an async copy".to_owned(), |item| format!("item {item}"));
        let place = self
            .earlier_place
            .as_ref()
            .map_or("on the same line".to_owned(), |place| format!("at {place}"));
        let place =
            self.alias.as_ref().map_or(String::new(), |alias| format!("as `{alias}` ")) + &place;
        let at_least = if self.is_lower_bound { "at least " } else { "" };
        Wording {
            cause: format!(
                "{subject} {} `{element}`, which {other} {} {place}, and nothing orders the two.",
                verb(later),
                verb(earlier)
            ),
            cost: format!("This affects {at_least}{}.", counted(self.accesses, "access")),
            advice: Some(self.advice()),
        }
    }

    fn why_harmless(&self) -> Option<String> {
        if self.stores_one_value {
            Some("They all write one same value, so the order does not matter.".to_owned())
        } else if self.feeds_compare_exchange {
            Some("The read only feeds a compare-and-swap, which checks it.".to_owned())
        } else {
            None
        }
    }
}

impl Race {
    fn advice(&self) -> String {
        let barrier = format!(
            "Put a barrier {}.",
            self.barrier_place.as_deref().unwrap_or("between each such pair")
        );
        match self.missing {
            _ if self.alias.is_some() => "The two arguments share memory. Give the output a buffer of its own.".to_owned(),
            MissingOrder::DifferentGroups if self.has_atomics => "No barrier orders different groups. If an atomic flag \
                is meant to, put a fence between the first access and the atomic that sets the flag, and another between \
                the atomic that sees it and the second access. Or give each group its own part."
                .to_owned(),
            MissingOrder::DifferentGroups => "No barrier orders different groups: use atomics, \
                give each group its own part, or split the kernel in two."
                .to_owned(),
            MissingOrder::CopyNotAwaited => {
                "Call wait_group_events, with the copy's own event, before using what the copy touches.".to_owned()
            }
            MissingOrder::Fence(space) => {
                format!("A barrier lies between them, but it lacks CLK_{}_MEM_FENCE.", space.name().to_uppercase())
            }
            MissingOrder::SameExpression => "Use an atomic, or give each item its own element.".to_owned(),
            MissingOrder::Barrier if self.is_within_warp => format!(
                "It only works where a warp of {USUAL_WARP} runs in lock step, which OpenCL does not promise. {barrier}"
            ),
            MissingOrder::Barrier => barrier,
        }
    }
}

#[cfg(test)]
mod tests {
    use lanescope_trace::Space;

    use super::*;
    use crate::Kind;
    use crate::testing::TestKernel;

    /// Each of 64 items writes its element of `tile`, and then reads that of `other`.
    fn exchange(fence: Option<Space>, other: fn(i64) -> i64) -> TestKernel {
        let mut kernel = TestKernel::new(64);
        let tile = kernel.local("tile", &[64]);
        kernel.store(tile, |item| item);
        if let Some(fence) = fence {
            kernel.barrier(fence);
        }
        kernel.load(tile, other);
        kernel
    }

    fn missing(kernel: &mut TestKernel) -> MissingOrder {
        kernel.find_one(Kind::Race).facts.downcast::<Race>().unwrap().missing
    }

    #[test]
    fn a_missing_barrier_is_told_from_a_missing_fence() {
        assert_eq!(missing(&mut exchange(None, |item| item ^ 32)), MissingOrder::Barrier);
        assert!(
            exchange(None, |item| item ^ 1).find_one(Kind::Race).message().contains("lock step")
        );
        let mut wrong_fence = exchange(Some(Space::Global), |item| item ^ 32);
        assert_eq!(missing(&mut wrong_fence), MissingOrder::Fence(Space::Local));
    }

    #[test]
    fn a_barrier_or_an_items_own_element_is_silent() {
        assert!(exchange(Some(Space::Local), |item| item ^ 32).find(Kind::Race).is_empty());
        assert!(exchange(None, |item| item).find(Kind::Race).is_empty());
    }

    #[test]
    fn groups_race_unless_both_are_atomic() {
        let two_groups = |op| {
            let mut kernel = TestKernel::new(32);
            let out = kernel.global("out", 32);
            kernel.access(op, out, |item| item).next_group().access(op, out, |item| item);
            kernel
        };
        assert_eq!(missing(&mut two_groups(Op::Store)), MissingOrder::DifferentGroups);
        assert!(two_groups(Op::Atomic).find(Kind::Race).is_empty());
    }

    #[test]
    fn an_annotation_on_the_earlier_access_makes_it_a_note() {
        let mut kernel = TestKernel::new(32);
        let tile = kernel.local("tile", &[32]);
        kernel.store(tile, |item| item).allow(Kind::Race).load(tile, |item| 31 - item);
        assert!(kernel.find_one(Kind::Race).is_note);
    }
}
