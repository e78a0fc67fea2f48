//! Orders accesses through fences and atomics.
//!
//! An access is *released* on a flag if a fence and then an atomic write to the flag follow it. It has *acquired* a flag
//! if an atomic on the flag whose result is used, and then a fence, come before it. Between groups, barriers extend both
//! from one item to its group. Two accesses are ordered if one is released on a flag that the other has acquired.
//!
//! A trace does not have the values of atomics, so this assumes that each waited for the right one.

use foldhash::{HashMap, HashSet};
use lanescope_trace::{
    Address, BarrierKind, Fence, Group, Launch, Op, Order, Role, SiteId, SiteKind, Space,
};

use crate::Witness;

/// How many atomics are looked at, on each side of an access.
const REACH: usize = 64;
/// A longer chain of flags is taken to order its ends.
const LONGEST_CHAIN: usize = 256;

/// Twice a step's index, so that an atomic's own fences can lie on both sides of it.
type Time = usize;

#[derive(Clone, Copy)]
struct Atomic {
    time: Time,
    site: SiteId,
    /// Its address.
    flag: i64,
    writes: bool,
    is_used: bool,
    takes_lock: bool,
}

#[derive(Clone, Default)]
struct Item {
    atomics: Vec<Atomic>,
    fences: Vec<(Time, Order, Fence)>,
}

#[derive(Default)]
struct History {
    items: Vec<Item>,
    barriers: Vec<(Time, Fence)>,
    /// Of all the items: the atomics that write, and those whose results are used.
    writes: Vec<Atomic>,
    reads: Vec<Atomic>,
    /// The first few writes after each fence that releases to other groups, with the fence's time.
    fenced: Vec<(Time, Atomic)>,
}

/// The flags on each side of one access, sorted.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Sides {
    acquired: Vec<i64>,
    released: Vec<i64>,
}

pub struct Flags {
    groups: HashMap<u32, History>,
    /// For each flag, those that were acquired before it was released.
    earlier: HashMap<i64, Vec<i64>>,
    is_sampled: bool,
}

impl Flags {
    /// None if nothing in the kernel releases.
    pub fn new(launch: &Launch) -> Option<Self> {
        launch.sites.iter().find(|site| site.order.releases)?;
        let groups =
            launch.steps.groups().iter().map(|group| (group.index, History::new(launch, group)));
        let mut flags = Self {
            groups: groups.collect(),
            earlier: HashMap::default(),
            is_sampled: launch.is_sampled(),
        };
        for history in flags.groups.values() {
            for item in &history.items {
                let is_fenced = |atomic: &&Atomic| {
                    atomic.writes && item.fences.first().is_some_and(|own| own.0 < atomic.time)
                };
                for atomic in item.atomics.iter().filter(is_fenced).take(REACH) {
                    let acquired = item
                        .acquired(atomic.time, |_, _| true)
                        .chain(history.acquired(atomic.time));
                    flags
                        .earlier
                        .entry(atomic.flag)
                        .or_default()
                        .extend(acquired.filter(|&flag| flag != atomic.flag));
                }
            }
        }
        flags.earlier.retain(|_, earlier| {
            *earlier = distinct(earlier.iter().copied());
            !earlier.is_empty()
        });
        Some(flags)
    }

    /// `across_groups` says whether the access will be held against those of other groups.
    pub fn sides(&self, access: Witness, space: Space, across_groups: bool) -> Sides {
        let history = &self.groups[&access.group];
        let item = &history.items[access.item];
        let time = 2 * access.step;
        let counts = |order: Order, fence: Fence| {
            fence.orders(space) && !(across_groups && order.is_within_group)
        };
        let mut acquired = Vec::from_iter(item.acquired(time, counts));
        let mut later = item.fences[item.fences.partition_point(|own| own.0 < time)..].iter();
        let fence = later
            .find(|&&(_, order, fence)| order.releases && counts(order, fence))
            .map(|own| own.0);
        let mut released = fence.map_or(Vec::new(), |fence| item.released(time, fence));
        if across_groups {
            acquired.extend(history.acquired(time));
            released.extend(history.released(time, fence));
        }
        Sides { acquired: distinct(acquired), released: distinct(released) }
    }

    pub fn are_ordered(&self, a: &Sides, b: &Sides) -> bool {
        self.leads(&a.released, &b.acquired) || self.leads(&b.released, &a.acquired)
    }

    fn leads(&self, released: &[i64], acquired: &[i64]) -> bool {
        if released.is_empty() || acquired.iter().any(|flag| released.contains(flag)) {
            return !released.is_empty();
        }
        let is_beside = |&flag: &i64| {
            released.iter().any(|&own| Address(own).object() == Address(flag).object())
        };
        let mut pending = acquired.to_vec();
        let mut seen = HashSet::default();
        while let Some(flag) = pending.pop() {
            // The chain may go on through a group that was not recorded.
            let is_lost = self.is_sampled && !self.earlier.is_empty() || seen.len() > LONGEST_CHAIN;
            if released.contains(&flag) || is_lost && is_beside(&flag) {
                return true;
            } else if seen.len() <= LONGEST_CHAIN {
                pending.extend(
                    self.earlier.get(&flag).into_iter().flatten().filter(|&&own| seen.insert(own)),
                );
            }
        }
        false
    }
}

fn distinct(flags: impl IntoIterator<Item = i64>) -> Vec<i64> {
    let mut flags = Vec::from_iter(flags);
    flags.sort_unstable();
    flags.dedup();
    flags
}

fn before(atomics: &[Atomic], time: Time) -> impl Iterator<Item = &Atomic> + Clone {
    atomics[..atomics.partition_point(|own| own.time < time)].iter().rev().take(REACH)
}

fn after(atomics: &[Atomic], time: Time) -> impl Iterator<Item = &Atomic> + Clone {
    atomics[atomics.partition_point(|own| own.time < time)..].iter().take(REACH)
}

impl Item {
    /// A lock that the item has given back no longer counts.
    fn acquired(
        &self,
        time: Time,
        counts: impl Fn(Order, Fence) -> bool,
    ) -> impl Iterator<Item = i64> {
        let fences_before = |time: Time| self.fences.partition_point(|own| own.0 < time);
        let mut earlier = self.fences[..fences_before(time)].iter();
        let fence = earlier
            .rfind(|&&(_, order, fence)| order.acquires && counts(order, fence))
            .map_or(0, |own| own.0);
        let is_given_back = move |lock: &Atomic| {
            let unlock = before(&self.atomics, time).find(|own| own.flag == lock.flag);
            lock.takes_lock
                && unlock.is_some_and(|own| {
                    own.writes && fences_before(own.time) >= fences_before(lock.time) + 2
                })
        };
        before(&self.atomics, fence)
            .filter(move |own| own.is_used && !is_given_back(own))
            .map(|own| own.flag)
    }

    /// A lock that the item takes only after the access does not count.
    fn released(&self, time: Time, fence: Time) -> Vec<i64> {
        let taken = after(&self.atomics, time).filter(|own| own.time < fence && own.takes_lock);
        let writes = after(&self.atomics, fence).filter(|own| own.writes).map(|own| own.flag);
        writes.filter(|&flag| taken.clone().all(|lock| lock.flag != flag)).collect()
    }
}

impl History {
    fn new(launch: &Launch, group: &Group) -> Self {
        let mut history =
            Self { items: vec![Item::default(); launch.info.geometry.items()], ..Self::default() };
        for (index, step) in launch.steps.of(group) {
            let site = launch.site(step.site);
            let time = 2 * index;
            if site.kind == SiteKind::Barrier(BarrierKind::Group) {
                history.barriers.push((time, Fence(step.base)));
            }
            let has_fence = site.order.acquires || site.order.releases;
            match site.kind {
                SiteKind::Barrier(_) if has_fence => {
                    for (item, value) in launch.steps.values(step) {
                        history.items[item].fences.push((time + 1, site.order, Fence(value)));
                    }
                }
                SiteKind::Access(access) if access.op == Op::Atomic => {
                    let is_used = !site.order.is_discarded;
                    let takes_lock =
                        is_used && matches!(access.role, Role::CompareExchange | Role::Overwrite);
                    let writes = access.role != Role::Read;
                    // CUDA's own guide fences only the side that publishes.
                    let mut order = site.order;
                    order.acquires |= !launch.info.language.is_opencl();
                    for (item, flag) in launch.steps.values(step) {
                        history.add(
                            item,
                            Atomic { time, site: step.site, flag, writes, is_used, takes_lock },
                            order,
                        );
                    }
                }
                _ => {}
            }
        }
        history
    }

    fn add(&mut self, item: usize, atomic: Atomic, order: Order) {
        const BOTH_SPACES: Fence = Fence(3);
        const FIRST_FEW: usize = 8;
        let Item { atomics, fences } = &mut self.items[item];
        // An item that spins does the same again and again.
        let is_repeat = atomics.last().is_some_and(|last| {
            (last.site, last.flag) == (atomic.site, atomic.flag)
                && fences.last().is_none_or(|own| own.0 <= last.time + 1)
        });
        if is_repeat
            && self
                .barriers
                .last()
                .is_none_or(|barrier| barrier.0 < atomics[atomics.len() - 1].time)
        {
            return;
        }
        let [mut releasing, mut acquiring] = [order; 2];
        releasing.acquires = false;
        acquiring.releases = false;
        fences.extend((order.releases && atomic.writes).then_some((
            atomic.time.saturating_sub(1),
            releasing,
            BOTH_SPACES,
        )));
        let is_wide = |&&(_, own, fence): &&(Time, Order, Fence)| {
            own.releases && !own.is_within_group && fence.orders(Space::Global)
        };
        let fence = fences.iter().rev().take(FIRST_FEW).find(is_wide).map(|own| own.0);
        let fence =
            fence.filter(|&fence| atomic.writes && after(atomics, fence).count() < FIRST_FEW);
        self.fenced.extend(fence.map(|fence| (fence, atomic)));
        fences.extend((order.acquires && atomic.is_used).then_some((
            atomic.time + 1,
            acquiring,
            BOTH_SPACES,
        )));
        atomics.push(atomic);
        self.writes.extend(atomic.writes.then_some(atomic));
        self.reads.extend(atomic.is_used.then_some(atomic));
    }

    /// What any item acquired before the last barrier. A barrier stands in for the fence.
    fn acquired(&self, time: Time) -> impl Iterator<Item = i64> {
        let barrier = self.barriers[..self.barriers.partition_point(|own| own.0 < time)].last();
        before(&self.reads, barrier.map_or(0, |own| own.0)).map(|own| own.flag)
    }

    /// What any item releases after a barrier, if the access is fenced before the barrier or the flag after it.
    fn released(&self, time: Time, own_fence: Option<Time>) -> impl Iterator<Item = i64> {
        let barriers = |time: Time| {
            self.barriers[self.barriers.partition_point(|own| own.0 + 1 < time)..].iter()
        };
        let after_fence =
            own_fence.and_then(|fence| barriers(fence).next()).map_or(Time::MAX, |own| own.0);
        let ordering =
            barriers(time).find(|own| own.1.orders(Space::Global)).map_or(Time::MAX, |own| own.0);
        let fenced = self.fenced
            [self.fenced.partition_point(|(_, atomic)| atomic.time < ordering)..]
            .iter()
            .take(REACH);
        let fenced = fenced.filter(move |&&(fence, _)| fence > ordering).map(|(_, atomic)| atomic);
        after(&self.writes, after_fence).chain(fenced).map(|atomic| atomic.flag)
    }
}
