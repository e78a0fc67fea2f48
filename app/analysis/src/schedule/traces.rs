//! Compares the addresses that traced launches touch. A program repeats the same few launches, so each
//! comparison is cached.

use std::cell::{Cell, RefCell};
use std::ops::Range;
use std::sync::Arc;

use foldhash::HashMap;
use lanescope_trace::{
    Access, Address, Geometry, IndexSpace, Launch, ObjectId, Op, Role, SiteKind, Step,
};
use rayon::prelude::*;

use super::effect::Effect;
use super::ranges::{overlap, widen};
use crate::Witness;
use crate::footprint::{Footprints, writes};
use crate::shadow::Shadow;

/// How many lanes all the comparisons together may look at.
const BUDGET: u64 = 1 << 31;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Coverage {
    Whole,
    /// All that some of the groups did.
    Sample,
    /// Even the recorded groups may have done more.
    Partial,
}

/// From the first byte of an object that was seen to be touched to the last.
#[derive(Clone, Default)]
pub struct Reach {
    pub reads: Range<u64>,
    pub writes: Range<u64>,
}

/// What an earlier and a later launch do to one memory.
#[derive(Clone, Copy, Default)]
pub struct SharedBytes {
    /// Whether both touch some byte, and one writes it.
    pub conflicts: bool,
    /// Whether different items do so, or may in groups outside a sample.
    pub between_items: bool,
    /// Bytes that an item of the later one reads after the same item of the earlier one wrote them.
    /// For a sample, it is scaled up.
    pub passed: u64,
}

struct TracedLaunch<'a> {
    launch: &'a Launch,
    footprints: Footprints<'a>,
    reach: Vec<Reach>,
}

/// The index of a traced launch, and one of its objects.
type Accesses = (u32, ObjectId);
type Cache<Key, Value> = RefCell<HashMap<Key, Value>>;

pub struct Traces<'a> {
    all: Vec<TracedLaunch<'a>>,
    coverage: Vec<Coverage>,
    shared: Cache<(Accesses, Accesses, i64), SharedBytes>,
    hits: Cache<(Accesses, Range<u64>, bool), bool>,
    spent: Cell<u64>,
}

/// Which item touched a cell: 0 for none, or else a tag.
#[derive(Clone, Default)]
struct Owners {
    writer: u32,
    reader: u32,
    is_passed: bool,
}

const SEVERAL: u32 = u32::MAX;

fn tag(item: u64) -> u32 {
    (item % u64::from(SEVERAL - 1)) as u32 + 1
}

/// The global linear id, without the launch's offset.
fn linear_id(space: &IndexSpace, group: u32, item: usize) -> u64 {
    let [width, height, _] = space.global;
    let id = space.global_id(group, item);
    let [x, y, z] = [0, 1, 2].map(|axis| id[axis].wrapping_sub(space.geometry.offset[axis]));
    x + width * (y + height * z)
}

fn has_recorded(launch: &Launch, item: u64) -> bool {
    let Geometry { groups, local, .. } = &launch.info.geometry;
    let [width, height, _] = launch.info.index_space().global;
    let id = [item % width, item / width % height, item / width / height];
    let [x, y, z] = [0, 1, 2].map(|axis| id[axis] / u64::from(local[axis]));
    let group = x + u64::from(groups[0]) * (y + u64::from(groups[1]) * z);
    u32::try_from(group).is_ok_and(|group| launch.steps.group(group).is_some())
}

impl<'a> TracedLaunch<'a> {
    fn new(launch: &'a Launch) -> Self {
        let footprints = Footprints::new(launch);
        let mut reach = vec![Reach::default(); launch.objects.len()];
        for step in (0..launch.steps.len()).map(|index| launch.steps.get(index)) {
            let Some(access) = launch.site(step.site).access() else { continue };
            footprints.byte_ranges(step, access, |object, bytes| {
                let reach = &mut reach[usize::from(object.0)];
                if access.op != Op::Store && access.role != Role::Overwrite {
                    widen(&mut reach.reads, bytes.clone());
                }
                if writes(access) {
                    widen(&mut reach.writes, bytes);
                }
            });
        }
        Self { launch, footprints, reach }
    }

    fn shift(&self, object: ObjectId) -> u32 {
        self.footprints.usage[usize::from(object.0)].shift()
    }

    /// Gives `visit` the item, the bytes, and whether they are read and written.
    fn for_each_access(
        &self,
        object: ObjectId,
        mut visit: impl FnMut(u64, Range<u64>, bool, bool),
    ) {
        let launch = self.launch;
        let space = &self.launch.info.index_space();
        let shift = self.shift(object);
        let mut size = [0; 3];
        let mut within = Vec::new();
        for group in launch.steps.groups() {
            let first = linear_id(space, group.index, 0);
            if size != space.local_size(group.index) {
                size = space.local_size(group.index);
                let items = 0..space.geometry.items();
                within = items.map(|item| linear_id(space, group.index, item) - first).collect();
            }
            for (_, step) in launch.steps.of(group) {
                let Some(access) = launch.site(step.site).access() else { continue };
                if self.footprints.only_object(step, access).is_some_and(|only| only != object) {
                    continue;
                }
                self.footprints.cells(step, access, |item, address, cells| {
                    if address.object() == object {
                        let bytes = (cells.start as u64) << shift..(cells.end as u64) << shift;
                        visit(first + within[item], bytes, access.op != Op::Store, writes(access));
                    }
                });
            }
        }
    }

    fn items(&self) -> impl Iterator<Item = u64> {
        let space = self.launch.info.index_space();
        let of_group =
            move |group| (0..space.items_in(group)).map(move |item| linear_id(&space, group, item));
        self.launch.steps.groups().iter().map(|group| group.index).flat_map(of_group)
    }
}

impl<'a> Traces<'a> {
    pub fn new(launches: &'a [Arc<Launch>]) -> Self {
        let coverage = |launch: &Arc<Launch>| {
            let is_cut = launch.steps.groups().iter().any(|group| group.cut);
            match (is_cut || !launch.info.gaps.is_empty(), launch.is_sampled()) {
                (true, _) => Coverage::Partial,
                (_, true) => Coverage::Sample,
                _ => Coverage::Whole,
            }
        };
        Self {
            all: launches.par_iter().map(|launch| TracedLaunch::new(launch)).collect(),
            coverage: launches.iter().map(coverage).collect(),
            shared: RefCell::default(),
            hits: RefCell::default(),
            spent: Cell::new(0),
        }
    }

    pub fn len(&self) -> usize {
        self.all.len()
    }

    pub fn launch(&self, index: u32) -> &'a Launch {
        self.all[index as usize].launch
    }

    pub fn coverage(&self, index: u32) -> Coverage {
        self.coverage[index as usize]
    }

    pub fn reach(&self, index: u32, object: ObjectId) -> &Reach {
        &self.all[index as usize].reach[usize::from(object.0)]
    }

    pub fn footprints(&self, index: u32) -> &Footprints<'a> {
        &self.all[index as usize].footprints
    }

    /// The first access to a buffer that writes it, or else the first that reads it.
    pub fn first_access(&self, index: u32, object: ObjectId, is_write: bool) -> Option<Witness> {
        let Reach { reads, writes: written } = self.reach(index, object);
        let launch = Some(self.launch(index))
            .filter(|_| !if is_write { written } else { reads }.is_empty())?;
        let is_wanted = |&own: &Access| {
            if is_write { writes(own) } else { own.op != Op::Store && own.role != Role::Overwrite }
        };
        first_step(launch, |step| {
            launch.site(step.site).access().filter(is_wanted)?;
            launch
                .steps
                .values(step)
                .find(|&(_, value)| Address(value).object() == object)
                .map(|(item, _)| item)
        })
    }

    pub fn first_image_access(&self, index: u32, image: ObjectId, op: Op) -> Option<Witness> {
        let launch = self.launch(index);
        let is_wanted = |site: &lanescope_trace::Site| {
            site.image == Some(image) && matches!(site.kind, SiteKind::Image(own, _) if own == op)
        };
        launch.sites.iter().find(|site| is_wanted(site))?;
        first_step(launch, |step| {
            is_wanted(launch.site(step.site))
                .then(|| launch.steps.values(step).next())?
                .map(|(item, _)| item)
        })
    }

    pub fn is_exhausted(&self) -> bool {
        self.spent.get() > BUDGET
    }

    fn within_budget(&self, index: u32) -> Option<&TracedLaunch<'a>> {
        let launch = self.launch(index);
        let lanes = launch.steps.len() as u64 * launch.info.geometry.items() as u64;
        (!self.is_exhausted()).then(|| {
            self.spent.set(self.spent.get() + lanes);
            &self.all[index as usize]
        })
    }

    /// Whether the traced accesses were seen to write, or else to touch, any of `bytes` of the root.
    pub fn hits(&self, effect: &Effect, bytes: &Range<u64>, only_writes: bool) -> Option<bool> {
        let accesses @ (index, object) = effect.accesses()?;
        let bytes = bytes.start.saturating_sub(effect.base)..bytes.end.saturating_sub(effect.base);
        let key = (accesses, bytes.clone(), only_writes);
        if let Some(&known) = self.hits.borrow().get(&key) {
            return Some(known);
        }
        let mut is_hit = false;
        self.within_budget(index)?.for_each_access(object, |_, touched, _, writes| {
            is_hit |= (writes || !only_writes) && overlap(&touched, &bytes);
        });
        self.hits.borrow_mut().insert(key, is_hit);
        Some(is_hit)
    }

    /// None if either has no traced accesses. Both are on one root.
    pub fn shared_bytes(&self, earlier: &Effect, later: &Effect) -> Option<SharedBytes> {
        let distance = later.base.wrapping_sub(earlier.base) as i64;
        let key @ ((first, a), (second, b), _) = (earlier.accesses()?, later.accesses()?, distance);
        if let Some(&known) = self.shared.borrow().get(&key) {
            return Some(known);
        }
        let shared = shared_bytes(
            (self.within_budget(first)?, a),
            (self.within_budget(second)?, b),
            distance,
        );
        self.shared.borrow_mut().insert(key, shared);
        Some(shared)
    }
}

/// The first step at which `item` finds one.
fn first_step(launch: &Launch, item: impl Fn(Step) -> Option<usize>) -> Option<Witness> {
    launch.steps.groups().iter().find_map(|group| {
        launch.steps.of(group).find_map(|(index, step)| {
            Some(Witness { group: group.index, step: index, item: item(step)? })
        })
    })
}

/// The later object starts `distance` bytes after the earlier one.
fn shared_bytes(
    (first, a): (&TracedLaunch, ObjectId),
    (second, b): (&TracedLaunch, ObjectId),
    distance: i64,
) -> SharedBytes {
    let shift = first.shift(a).min(second.shift(b)).min(distance.trailing_zeros());
    let mut shadow = Shadow::<Owners>::new(first.launch.objects.len());
    first.for_each_access(a, |item, bytes, reads, writes| {
        let claim = |owner: &mut u32| {
            *owner = if [0, tag(item)].contains(owner) { tag(item) } else { SEVERAL }
        };
        for cell in bytes.start >> shift..bytes.end >> shift {
            let owners = shadow.at(a, cell as usize);
            reads.then(|| claim(&mut owners.reader));
            writes.then(|| claim(&mut owners.writer));
        }
    });

    let mut shared = SharedBytes::default();
    let size = first.launch.objects[usize::from(a.0)].bytes;
    // What an item reads and did not write may then be from a group that was not recorded.
    let has_unseen_writers =
        first.launch.is_sampled() && !first.reach[usize::from(a.0)].writes.is_empty();
    second.for_each_access(b, |item, bytes, reads, writes| {
        let [start, end] =
            [bytes.start, bytes.end].map(|at| at.saturating_add_signed(distance).min(size));
        for cell in start >> shift..end >> shift {
            let owners = shadow.at(a, cell as usize);
            for other in [owners.writer, if writes { owners.reader } else { 0 }] {
                shared.conflicts |= other != 0;
                shared.between_items |= other != 0 && other != tag(item);
            }
            if reads
                && owners.writer == tag(item)
                && !std::mem::replace(&mut owners.is_passed, true)
            {
                shared.passed += 1 << shift;
            } else if reads && owners.writer == 0 && has_unseen_writers && !shared.between_items {
                shared.between_items = has_recorded(first.launch, item);
            }
        }
    });
    if shared.passed > 0 && (first.launch.is_sampled() || second.launch.is_sampled()) {
        let in_both = second.items().filter(|&item| has_recorded(first.launch, item)).count();
        let all = second.launch.info.index_space().item_count();
        shared.passed = (shared.passed as f64 * all / in_both.max(1) as f64).round() as u64;
    }
    shared
}
