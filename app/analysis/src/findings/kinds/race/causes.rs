//! Sorts racing pairs of places by what would mend them, so that one cause is one finding.

use std::collections::BTreeMap;

use lanescope_trace::{BarrierKind, Fence, Launch, Location, Role, SiteKind, Space};

use super::collisions::Collision;
use super::projection::as_access;
use super::search::RacingPlaces;
use crate::Witness;

/// Places that race with each other and would need more barriers than this have one deeper cause.
const MOST_BARRIERS: usize = 3;

/// Why nothing orders two accesses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum MissingOrder {
    DifferentGroups,
    CopyNotAwaited,
    /// A barrier lies between them, without this memory's fence.
    Fence(Space),
    /// They are one expression, so no barrier could lie between them.
    SameExpression,
    Barrier,
}

pub struct Cause {
    pub missing: MissingOrder,
    /// The first shows it best.
    pub pairs: Vec<RacingPlaces>,
    /// If one barrier would mend them all: the last access that it must follow.
    pub barrier_after: Option<Witness>,
}

/// `is_note` keeps the harmless and the intended apart from the rest.
pub fn causes(
    launch: &Launch,
    pairs: Vec<RacingPlaces>,
    is_note: impl Fn(&RacingPlaces) -> bool,
) -> Vec<Cause> {
    let (notes, others): (Vec<_>, Vec<_>) = pairs.into_iter().partition(is_note);
    let mut causes = Vec::new();
    for related in connected(launch, notes).into_iter().chain(connected(launch, others)) {
        let mut by_order = BTreeMap::<_, Vec<_>>::new();
        related.into_iter().for_each(|pair| {
            by_order.entry(missing_order(launch, &pair.collision)).or_default().push(pair)
        });
        let barriers =
            by_barrier(launch, by_order.remove(&MissingOrder::Barrier).unwrap_or_default());
        let is_one =
            barriers.len() > MOST_BARRIERS || by_order.contains_key(&MissingOrder::DifferentGroups);
        let others = by_order.into_iter().map(|(missing, mut pairs)| {
            pairs.sort_by_key(|pair| pair.collision.example[1]);
            Cause { missing, pairs, barrier_after: None }
        });
        let mut own = Vec::from_iter(others.chain(barriers));
        if is_one {
            let rest = own.split_off(1);
            own[0].pairs.extend(rest.into_iter().flat_map(|cause| cause.pairs));
            own[0].barrier_after = None;
        }
        causes.extend(own);
    }
    // One barrier may also mend races on several arrays.
    let (mendable, mut causes): (Vec<_>, Vec<_>) = causes
        .into_iter()
        .partition(|cause| cause.barrier_after.is_some() && !cause.pairs[0].is_harmless());
    let (intended, mendable): (Vec<_>, Vec<_>) = mendable
        .into_iter()
        .flat_map(|cause| cause.pairs)
        .partition(|pair| pair.is_allowed(launch));
    causes.extend([intended, mendable].into_iter().flat_map(|pairs| by_barrier(launch, pairs)));
    causes
}

/// The sets of pairs that share places, directly or through others.
fn connected(launch: &Launch, pairs: Vec<RacingPlaces>) -> Vec<Vec<RacingPlaces>> {
    let places =
        |pair: &RacingPlaces| pair.collision.example.map(|witness| witness.site(launch).at);
    let mut neighbours = BTreeMap::<Location, Vec<Location>>::new();
    for [a, b] in pairs.iter().map(places) {
        neighbours.entry(a).or_default().push(b);
        neighbours.entry(b).or_default().push(a);
    }
    let mut firsts = BTreeMap::new();
    for &first in neighbours.keys() {
        let mut pending = vec![first];
        while let Some(place) = pending.pop() {
            firsts.entry(place).or_insert_with(|| {
                pending.extend(&neighbours[&place]);
                first
            });
        }
    }
    let mut sets = BTreeMap::<_, Vec<_>>::new();
    pairs
        .into_iter()
        .for_each(|pair| sets.entry(firsts[&places(&pair)[0]]).or_default().push(pair));
    sets.into_values().collect()
}

/// Puts each barrier as late as it can go, where it comes between as many pairs as it can.
fn by_barrier(launch: &Launch, mut pairs: Vec<RacingPlaces>) -> Vec<Cause> {
    let steps = |pair: &RacingPlaces| pair.collision.example.map(|witness| witness.ordinal(launch));
    pairs.sort_by_key(|pair| steps(pair)[1]);
    let mut causes = Vec::<Cause>::new();
    for pair in pairs {
        let earlier = pair.collision.example[0];
        match causes.last_mut().filter(|cause| steps(&pair)[0] < steps(&cause.pairs[0])[1]) {
            Some(cause) => {
                cause.barrier_after = cause
                    .barrier_after
                    .into_iter()
                    .chain([earlier])
                    .max_by_key(|own| own.ordinal(launch));
                cause.pairs.push(pair);
            }
            None => causes.push(Cause {
                missing: MissingOrder::Barrier,
                pairs: vec![pair],
                barrier_after: Some(earlier),
            }),
        }
    }
    causes
}

fn missing_order(launch: &Launch, collision: &Collision) -> MissingOrder {
    let [earlier, later] = collision.example;
    let Some(first) = as_access(earlier.site(launch)).filter(|_| earlier.group == later.group)
    else {
        return MissingOrder::DifferentGroups;
    };
    let is_barrier_without_fence = |index| {
        let step = launch.steps.get(index);
        launch.site(step.site).kind == SiteKind::Barrier(BarrierKind::Group)
            && !Fence(step.base).orders(first.space)
    };
    if first.role == Role::Copy {
        MissingOrder::CopyNotAwaited
    } else if (earlier.step..later.step).any(is_barrier_without_fence) {
        MissingOrder::Fence(first.space)
    } else if earlier.site(launch).at == later.site(launch).at {
        MissingOrder::SameExpression
    } else {
        MissingOrder::Barrier
    }
}
