//! Given accesses that nothing orders, finds the pairs of sites that collide.

use std::collections::BTreeMap;

use foldhash::HashMap;
use indexmap::IndexSet;
use lanescope_trace::{Access, Address, Launch, ObjectId, Op, Role, SiteId, SiteKind};

use super::flags::{Flags, Sides};
use crate::Witness;
use crate::footprint::{Footprints, writes};

/// What a search for collisions looks at.
#[derive(Clone, Copy)]
pub struct Scope<'a> {
    pub launch: &'a Launch,
    pub footprints: &'a Footprints<'a>,
    /// By site.
    pub wanted: &'a [bool],
    /// With these, accesses that fences and atomics order do not collide.
    pub flags: Option<&'a Flags>,
}

/// Up to this many uses of a cell are each held against all the others. Past it the work stays linear.
const FEW_USES: usize = 16;

/// Items this close share a warp on most GPUs.
pub const USUAL_WARP: usize = 32;

#[derive(Clone, Copy, Debug)]
pub struct Collision {
    /// Accesses that take part, of whichever site has more.
    pub count: u64,
    /// Whether two searches found it, perhaps at the same accesses, so that `count` is only the larger.
    pub is_lower_bound: bool,
    /// Whether any two of the accesses were other than stores of one same value.
    pub is_harmful: bool,
    /// The earlier access first.
    pub example: [Witness; 2],
}

impl Collision {
    pub fn is_within_warp(&self) -> bool {
        let [a, b] = self.example;
        a.group == b.group && a.item / USUAL_WARP == b.item / USUAL_WARP
    }

    /// Adds other accesses of the same sites. The example shows the worst that was seen, and of that the earliest.
    pub fn merge(&mut self, other: &Self) {
        let rank = |collision: &Self| {
            (!collision.is_harmful, collision.is_within_warp(), collision.example)
        };
        if rank(other) < rank(self) {
            self.example = other.example;
        }
        self.count += other.count;
        self.is_harmful |= other.is_harmful;
        self.is_lower_bound |= other.is_lower_bound;
    }

    /// As [`Self::merge`], where the two may count the same accesses.
    pub fn merge_overlapping(&mut self, other: &Self) {
        let count = self.count.max(other.count);
        self.merge(other);
        self.count = count;
    }
}

#[derive(Clone, Default)]
pub struct Collisions(pub BTreeMap<[SiteId; 2], Collision>);

impl Collisions {
    pub fn add(&mut self, sites: [SiteId; 2], collision: Collision) {
        self.0.entry(sites).and_modify(|known| known.merge(&collision)).or_insert(collision);
    }

    pub fn merge(mut self, other: Self) -> Self {
        other.0.into_iter().for_each(|(sites, collision)| self.add(sites, collision));
        self
    }

    /// Adds those of another search of the same accesses.
    pub fn merge_overlapping(mut self, other: Self) -> Self {
        for (sites, collision) in other.0 {
            let again = Collision { is_lower_bound: true, ..collision };
            self.0
                .entry(sites)
                .and_modify(|known| known.merge_overlapping(&again))
                .or_insert(collision);
        }
        self
    }
}

/// What tells one use of a cell from another.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Key {
    site: SiteId,
    /// False for a compare-and-swap that failed.
    writes: bool,
    /// An index into [`CollisionFinder::sides`].
    sides: u32,
}

/// What one site did to one cell. An actor is an item, a sub-group or a group: whatever orders its own
/// accesses. Keeping two different ones is enough to find every collision.
struct Use {
    key: Key,
    access: Access,
    first: (u64, Witness),
    second: Option<(u64, Witness)>,
    /// The hash and the address of its stores, while they are all the same.
    value: Option<(i64, Address)>,
    /// Accesses that start at this cell. A wide one counts once, there.
    starts: u64,
    /// The cell's use before this one, and how many it had then.
    next: Option<u32>,
    earlier: usize,
}

type Cell = (ObjectId, usize);

pub struct CollisionFinder<'a> {
    scope: Scope<'a>,
    across_groups: bool,
    heads: HashMap<Cell, u32>,
    /// The uses of each cell that has more than a few.
    crowded: HashMap<(Cell, Key), u32>,
    uses: Vec<Use>,
    sides: IndexSet<Sides>,
}

impl<'a> CollisionFinder<'a> {
    pub fn new(scope: Scope<'a>, across_groups: bool) -> Self {
        let (heads, crowded, uses, sides) = Default::default();
        Self { scope, across_groups, heads, crowded, uses, sides }
    }

    fn chain(&self, from: Option<u32>) -> impl Iterator<Item = u32> {
        std::iter::successors(from, |&at| self.uses[at as usize].next)
    }

    /// Adds a step's accesses to the cells that are `wanted`. Accesses of one `actor` are ordered.
    pub fn add(
        &mut self,
        group: u32,
        index: usize,
        actor: impl Fn(usize) -> u64,
        mut wanted: impl FnMut(ObjectId, usize) -> bool,
    ) {
        let Scope { launch, footprints, flags, .. } = self.scope;
        let step = launch.steps.get(index);
        let Some(access) = launch.site(step.site).access() else { return };
        let hashes: HashMap<_, _> = hashes_of(launch, index)
            .into_iter()
            .flat_map(|step| launch.steps.values(step))
            .collect();
        footprints.cells(step, access, |item, address, cells| {
            let witness = Witness { group, step: index, item };
            let start = cells.start;
            let hash = hashes.get(&item).copied();
            let is_swap = access.role == Role::CompareExchange;
            let writes = writes(access) && !(is_swap && hash == Some(0));
            let mut sides = None;
            for cell in cells.filter(|&cell| wanted(address.object(), cell)) {
                let sides = *sides.get_or_insert_with(|| {
                    let own =
                        flags.map(|flags| flags.sides(witness, access.space, self.across_groups));
                    own.map_or(0, |own| self.sides.insert_full(own).0 as u32)
                });
                let new = Use {
                    key: Key { site: step.site, writes, sides },
                    access,
                    first: (actor(item), witness),
                    second: None,
                    value: hash.filter(|_| !is_swap).map(|hash| (hash, address)),
                    starts: (cell == start).into(),
                    next: None,
                    earlier: 0,
                };
                self.add_use((address.object(), cell), new);
            }
        });
    }

    fn add_use(&mut self, cell: Cell, new: Use) {
        let head = self.heads.get(&cell).copied();
        let count = head.map_or(0, |head| self.uses[head as usize].earlier + 1);
        let known = match count > FEW_USES {
            true => self.crowded.get(&(cell, new.key)).copied(),
            false => self.chain(head).find(|&at| self.uses[at as usize].key == new.key),
        };
        let Some(known) = known.map(|at| &mut self.uses[at as usize]) else {
            let at = self.uses.len() as u32;
            self.heads.insert(cell, at);
            self.uses.push(Use { next: head, earlier: count, ..new });
            if count >= FEW_USES {
                let unlisted = Vec::from_iter(self.chain(Some(at)).take(if count == FEW_USES {
                    usize::MAX
                } else {
                    1
                }));
                self.crowded.extend(
                    unlisted.into_iter().map(|at| ((cell, self.uses[at as usize].key), at)),
                );
            }
            return;
        };
        let is_far = |other: Witness| other.item / USUAL_WARP != known.first.1.item / USUAL_WARP;
        if new.first.0 != known.first.0
            && known.second.is_none_or(|(_, second)| !is_far(second) && is_far(new.first.1))
        {
            known.second = Some(new.first);
        }
        known.value = known.value.filter(|&known| Some(known) == new.value);
        known.starts += new.starts;
    }

    /// The collisions among what was added, between sites that are `wanted`. It is empty afterwards.
    pub fn drain(&mut self, wanted: impl Fn(Access, Access) -> bool) -> Collisions {
        let mut collisions = Collisions::default();
        let mut uses = Vec::new();
        for &head in self.heads.values() {
            uses.clear();
            uses.extend(self.chain(Some(head)).map(|at| &self.uses[at as usize]));
            uses.reverse();
            let mut hold = |a: &Use, b: &Use| {
                if let Some(collision) = self.collision(a, b).filter(|_| wanted(a.access, b.access))
                {
                    collisions
                        .add([a.key.site.min(b.key.site), a.key.site.max(b.key.site)], collision);
                }
            };
            let chosen = (uses.len() > FEW_USES).then(|| representatives(&uses));
            for (index, own) in uses.iter().enumerate() {
                match &chosen {
                    None => uses[..=index].iter().for_each(|other| hold(own, other)),
                    Some(chosen) => {
                        let others = chosen.iter().filter(|&&other| {
                            other < index || other > index && !chosen.contains(&index)
                        });
                        others.chain([&index]).for_each(|&other| hold(own, uses[other]));
                    }
                }
            }
        }
        self.heads.clear();
        self.crowded.clear();
        self.uses.clear();
        self.sides.clear();
        collisions
    }

    fn collision(&self, a: &Use, b: &Use) -> Option<Collision> {
        let both_atomic = a.access.op == Op::Atomic && b.access.op == Op::Atomic;
        if both_atomic || !(a.key.writes || b.key.writes) {
            return None;
        }
        let actors = |one: &Use| [Some(one.first), one.second].into_iter().flatten();
        let mut pairs = actors(a).flat_map(|x| actors(b).map(move |y| (x, y)));
        let ((_, x), (_, y)) = pairs.find(|(x, y)| x.0 != y.0)?;
        let sides = |own: &Use| &self.sides[own.key.sides as usize];
        self.scope.flags.is_none_or(|flags| !flags.are_ordered(sides(a), sides(b))).then(|| {
            Collision {
                count: a.starts.max(b.starts),
                is_lower_bound: false,
                is_harmful: a.value.is_none()
                    || a.value != b.value
                    || a.access.span != b.access.span,
                example: [x.min(y), x.max(y)],
            }
        })
    }
}

/// For each way to use a cell, the first two uses by different actors. Any use that collides does so with one of these.
fn representatives(uses: &[&Use]) -> Vec<usize> {
    let mut chosen = Vec::<usize>::new();
    for (index, own) in uses.iter().enumerate() {
        let way = |one: &Use| (one.access.op, one.key.writes, one.access.role == Role::Copy);
        let mut alike =
            chosen.iter().map(|&other| uses[other]).filter(|other| way(other) == way(own));
        let is_new = match (alike.next(), alike.next()) {
            (Some(only), None) => only.first.0 != own.first.0 || own.second.is_some(),
            (first, _) => first.is_none(),
        };
        chosen.extend(is_new.then_some(index));
    }
    chosen
}

/// The step that holds the hashes of what the step at `index` stored.
pub fn hashes_of(launch: &Launch, index: usize) -> Option<lanescope_trace::Step> {
    let next = (index + 1 < launch.steps.len()).then(|| launch.steps.get(index + 1))?;
    let own = launch.site(launch.steps.get(index).site);
    let other = launch.site(next.site);
    (other.kind == SiteKind::Stored && other.at == own.at).then_some(next)
}
