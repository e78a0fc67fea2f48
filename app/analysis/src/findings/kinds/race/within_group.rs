//! Races between items of one group: accesses with no barrier between them.

use std::collections::BTreeMap;

use foldhash::HashMap;
use lanescope_trace::{Access, BarrierKind, Fence, Group, Launch, Role, SiteKind, Space, Step};
use rayon::prelude::*;

use super::collisions::{CollisionFinder, Collisions, Scope, hashes_of};
use super::owners::Owners;
use crate::footprint::{Footprints, Usage};
use crate::profile::batch_size;

/// The actor of an async copy, which belongs to no item.
const ASYNC_COPY: u64 = u64::MAX;
/// Of copies that nothing has waited for, this many steps are carried past a barrier.
const MOST_PENDING: usize = 256;

pub fn find(scope: Scope) -> Collisions {
    let Scope { launch, footprints, wanted, flags } = scope;
    let groups = launch.steps.groups();
    let batch = |groups: &[Group]| {
        let finder = CollisionFinder::new(scope, false);
        let mut search = Search {
            launch,
            footprints,
            finder,
            owners: Owners::new(launch),
            seen: HashMap::default(),
            may_reuse: flags.is_none(),
            found: Default::default(),
        };
        for group in groups {
            [Space::Local, Space::Global]
                .into_iter()
                .for_each(|space| search.group(group, space, wanted));
        }
        let [of_items, of_sub_groups] = search.found;
        of_items.merge_overlapping(of_sub_groups)
    };
    groups.par_chunks(batch_size(groups)).map(batch).reduce(Collisions::default, Collisions::merge)
}

/// Which of an interval's collisions to look for.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Pairs {
    BetweenItems,
    WithCopies,
    /// Given each item's sub-group.
    BetweenSubGroups(Vec<u32>),
}

struct Search<'a> {
    launch: &'a Launch,
    footprints: &'a Footprints<'a>,
    finder: CollisionFinder<'a>,
    owners: Owners,
    /// Most intervals repeat an earlier one, at other addresses.
    seen: HashMap<(Pairs, Vec<Step>), Collisions>,
    /// False if what lies around an interval matters too.
    may_reuse: bool,
    /// Between items, and between sub-groups. An access may be in both.
    found: [Collisions; 2],
}

impl Search<'_> {
    fn access(&self, index: usize) -> Access {
        self.launch
            .site(self.launch.steps.get(index).site)
            .access()
            .expect("intervals hold accesses")
    }

    fn group(&mut self, group: &Group, space: Space, wanted: &[bool]) {
        let launch = self.launch;
        // Accesses since the last barrier of a sub-group, and before that since the group's.
        let mut recent = Vec::new();
        let mut older = Vec::new();
        let mut sub_groups = Vec::new();
        // The event of each async copy, by the step at which it starts.
        let mut copies = BTreeMap::new();
        let mut steps = launch.steps.of(group);
        loop {
            let next = steps.next();
            match next.map(|(index, step)| (index, step, launch.site(step.site).kind)) {
                Some((index, step, SiteKind::Access(access)))
                    if access.space == space && wanted[step.site.index()] =>
                {
                    let object = self.footprints.only_object(step, access);
                    recent.extend(
                        object
                            .is_none_or(|id| self.footprints.usage[usize::from(id.0)].can_race())
                            .then_some(index),
                    );
                }
                Some((index, step, SiteKind::Barrier(BarrierKind::Collective))) => {
                    copies.insert(index, Fence(step.base).events());
                }
                Some((_, step, SiteKind::Barrier(BarrierKind::CopyWait))) => {
                    self.check(group, &recent, Pairs::WithCopies);
                    let is_pending = |index: usize| {
                        let event =
                            copies.range(..index).next_back().map_or(0, |(_, &event)| event);
                        event != 0 && event & Fence(step.base).events() == 0
                    };
                    recent.retain(|&index| {
                        self.access(index).role != Role::Copy || is_pending(index)
                    });
                }
                Some((_, step, SiteKind::Barrier(BarrierKind::SubGroup)))
                    if Fence(step.base).orders(space) =>
                {
                    // An item that never reaches one is a sub-group of its own.
                    sub_groups.extend(
                        (sub_groups.len()..launch.info.geometry.items())
                            .map(|item| u32::MAX - item as u32),
                    );
                    // CUDA's masks may name parts of a warp. Lanes that have met stay together.
                    for (item, value) in launch.steps.values(step) {
                        sub_groups[item] = sub_groups[item].min(Fence(value).sub_group());
                    }
                    self.check(group, &recent, Pairs::BetweenItems);
                    older.append(&mut recent);
                }
                Some((_, step, kind))
                    if kind != SiteKind::Barrier(BarrierKind::Group)
                        || !Fence(step.base).orders(space) => {}
                _ => {
                    self.check(group, &recent, Pairs::BetweenItems);
                    if !older.is_empty() {
                        older.append(&mut recent);
                        self.check(
                            group,
                            &std::mem::take(&mut older),
                            Pairs::BetweenSubGroups(sub_groups.clone()),
                        );
                    }
                    // No barrier waits for a copy. An old trace does not say which wait does.
                    let has_event = |index: usize| {
                        copies.range(..index).next_back().is_some_and(|(_, &event)| event != 0)
                    };
                    recent
                        .retain(|&index| self.access(index).role == Role::Copy && has_event(index));
                    recent.drain(..recent.len().saturating_sub(MOST_PENDING));
                    if next.is_none() {
                        return;
                    }
                }
            }
        }
    }

    fn check(&mut self, group: &Group, interval: &[usize], pairs: Pairs) {
        if interval.is_empty() {
            return;
        }
        let launch = self.launch;
        let footprints = self.footprints;
        let object = |this: &Self, index: usize| {
            footprints.only_object(launch.steps.get(index), this.access(index))
        };
        let mut objects: Vec<(_, Usage, i64)> = Vec::new();
        let mut is_regular = true;
        for &index in interval {
            let Some(id) = object(self, index) else {
                is_regular = false;
                continue;
            };
            let known = objects.iter().position(|&(known, ..)| known == id).unwrap_or_else(|| {
                objects.push((id, Usage::default(), launch.steps.get(index).base));
                objects.len() - 1
            });
            objects[known].1.add(self.access(index).op);
        }
        let mut indices = Vec::with_capacity(interval.len());
        let mut shape = Vec::with_capacity(interval.len());
        for &index in interval {
            let step = launch.steps.get(index);
            let id = object(self, index);
            let mut phase = 0;
            let origin = match objects.iter().find(|&&(known, ..)| is_regular && Some(known) == id)
            {
                Some((_, usage, _)) if !usage.can_race() => continue,
                Some(&(id, _, origin)) => {
                    phase = u16::from(id.0) + 1;
                    origin
                }
                None => 0,
            };
            indices.push(index);
            // The phase has no bearing on races, so its place holds the object.
            shape.push(Step { base: step.base.wrapping_sub(origin), phase, ..step });
            shape.extend(hashes_of(launch, index));
        }
        if indices.is_empty() {
            return;
        }
        if self.seen.len() > 1024 || !self.may_reuse {
            self.seen.clear();
        }
        let found = &mut self.found[usize::from(matches!(pairs, Pairs::BetweenSubGroups(_)))];
        let (finder, owners) = (&mut self.finder, &mut self.owners);
        let collisions = self.seen.entry((pairs, shape)).or_insert_with_key(|(pairs, _)| {
            if *pairs == Pairs::BetweenItems && owners.keep_apart(launch, footprints, &indices) {
                return Collisions::default();
            }
            for index in indices {
                let is_copy = launch
                    .site(launch.steps.get(index).site)
                    .access()
                    .is_some_and(|access| access.role == Role::Copy);
                let actor = |item: usize| match pairs {
                    _ if is_copy => ASYNC_COPY,
                    Pairs::BetweenSubGroups(sub_groups) => sub_groups[item].into(),
                    _ => item as u64,
                };
                finder.add(group.index, index, actor, |_, _| true);
            }
            finder.drain(|a, b| {
                *pairs != Pairs::WithCopies || a.role == Role::Copy || b.role == Role::Copy
            })
        });
        collisions.0.iter().for_each(|(&sites, &collision)| found.add(sites, collision));
    }
}
