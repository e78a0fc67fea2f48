//! Finds the places in a kernel whose accesses race, within groups and between them.

use std::collections::{BTreeMap, BTreeSet};

use lanescope_trace::{Access, Launch, Location, Op, Role, SiteId};

use super::collisions::{Collision, Collisions, Scope};
use super::flags::Flags;
use super::projection::Projection;
use super::{across_groups, within_group};
use crate::Witness;
use crate::footprint::Footprints;

/// Among the accesses that are `wanted`, in the launch and in its projections.
fn collisions(launch: &Launch, footprints: &Footprints, wanted: fn(Access) -> bool) -> Collisions {
    let mut all = unordered(launch, footprints, wanted);
    for projection in Projection::all(launch) {
        let found = unordered(&projection.launch, &Footprints::new(&projection.launch), wanted);
        for (sites, collision) in found.0 {
            let example = collision.example.map(|witness| projection.restore(witness));
            all.0.entry(sites).or_insert(Collision { example, ..collision });
        }
    }
    all
}

/// Following fences is slow, so it is done only for the sites that collide without them.
fn unordered(launch: &Launch, footprints: &Footprints, wanted: fn(Access) -> bool) -> Collisions {
    let search = |wanted: &[bool], flags| {
        let scope = Scope { launch, footprints, wanted, flags };
        let (within, across) =
            rayon::join(|| within_group::find(scope), || across_groups::find(scope));
        within.merge_overlapping(across)
    };
    let found = search(
        &Vec::from_iter(launch.sites.iter().map(|site| site.access().is_some_and(wanted))),
        None,
    );
    let Some(flags) = found.0.first_key_value().and_then(|_| Flags::new(launch)) else {
        return found;
    };
    let mut colliding = vec![false; launch.sites.len()];
    found.0.keys().flatten().for_each(|site| colliding[site.index()] = true);
    search(&colliding, Some(&flags))
}

/// Where plain stores race with plain stores. Such a race is harmless if they store one value,
/// which a recording can only tell if it hashes the values there.
pub fn racing_stores(launch: &Launch) -> Vec<Location> {
    let found = collisions(launch, &Footprints::new(launch), |access| {
        access.op == Op::Store && access.role != Role::Copy
    });
    // An update reads too, so its race is harmful whatever it stores.
    let is_update = |site: &SiteId| {
        site.0 > 0 && {
            let store = launch.site(*site);
            let before = launch.site(SiteId(site.0 - 1));
            (before.at, &before.text) == (store.at, &store.text)
                && before.access().is_some_and(|access| access.op == Op::Load)
        }
    };
    let sites = found.0.into_keys().filter(|pair| !pair.iter().any(is_update)).flatten();
    sites.map(|site| launch.site(site).at).collect::<BTreeSet<_>>().into_iter().collect()
}

/// All the collisions between two places in the source.
pub struct RacingPlaces {
    pub collision: Collision,
    /// Whether one is a load that only gives a compare-and-swap its expected value.
    pub feeds_compare_exchange: bool,
}

impl RacingPlaces {
    pub fn is_harmless(&self) -> bool {
        !self.collision.is_harmful || self.feeds_compare_exchange
    }

    /// Whether an annotation says that it is intended.
    pub fn is_allowed(&self, launch: &Launch) -> bool {
        self.collision
            .example
            .iter()
            .any(|own| own.site(launch).allowed.iter().any(|kind| kind == "race"))
    }
}

pub fn racing_places(launch: &Launch, footprints: &Footprints) -> Vec<RacingPlaces> {
    let found = collisions(launch, footprints, |_| true);
    let feeders =
        if found.0.is_empty() { BTreeSet::new() } else { feeding_compare_exchange(launch) };
    // The load and the store of an update are one place to the user.
    let mut by_places = BTreeMap::<_, Collision>::new();
    for (sites, collision) in found.0 {
        let is_atomic =
            |site: SiteId| launch.site(site).access().is_some_and(|access| access.op == Op::Atomic);
        let feeds = [sites, [sites[1], sites[0]]]
            .iter()
            .any(|&[load, other]| feeders.contains(&load) && is_atomic(other));
        let mut places = sites.map(|site| (launch.site(site).at, &launch.site(site).text));
        places.sort();
        by_places
            .entry((places, feeds))
            .and_modify(|known| known.merge_overlapping(&collision))
            .or_insert(collision);
    }
    by_places
        .into_iter()
        .map(|((_, feeds), collision)| RacingPlaces { collision, feeds_compare_exchange: feeds })
        .collect()
}

/// Plain loads whose value the same item soon expects in a compare-and-swap of the same address.
fn feeding_compare_exchange(launch: &Launch) -> BTreeSet<SiteId> {
    const RECENT_LOADS: usize = 16;
    let mut feeders = BTreeSet::new();
    for group in launch.steps.groups() {
        let mut loads = Vec::new();
        for (index, step) in launch.steps.of(group) {
            match launch.site(step.site).access() {
                Some(access) if access.role == Role::Expected => loads.push((index, step.site)),
                Some(access) if access.role == Role::CompareExchange => {
                    let Some((item, address)) = launch.steps.values(step).next() else { continue };
                    let is_same = |&&(step, _): &&(usize, SiteId)| {
                        Witness { group: group.index, step, item }.value(launch) == Some(address)
                    };
                    feeders.extend(
                        loads
                            .iter()
                            .rev()
                            .take(RECENT_LOADS)
                            .filter(is_same)
                            .map(|&(_, site)| site),
                    );
                    loads.clear();
                }
                _ => {}
            }
        }
    }
    feeders
}
