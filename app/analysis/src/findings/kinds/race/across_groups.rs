//! Races between groups, which no barrier orders.
//!
//! A quick pass, with a bit for each cell, marks those that several groups use in ways that may
//! collide. Only those are looked at closely.

use std::ops::Range;

use lanescope_trace::{Access, Address, Group, Launch, ObjectId, Op, PatternId, Space, Step};

use super::collisions::{CollisionFinder, Collisions, Scope};
use crate::footprint::Footprints;
use crate::shadow::Shadow;

/// Of 64 cells: what earlier groups did to each, and whether a later one may collide with that.
#[derive(Clone, Copy, Default)]
struct CellBits {
    loaded: u64,
    stored: u64,
    atomic: u64,
    suspect: u64,
}

/// Cells that one group uses, within one word of bits.
struct Touch {
    object: ObjectId,
    op: Op,
    word: usize,
    mask: u64,
}

pub fn find(scope: Scope) -> Collisions {
    let Scope { launch, footprints, wanted, .. } = scope;
    let accesses = |group: &Group| {
        let matters = move |(index, step): (usize, Step)| {
            let access = launch
                .site(step.site)
                .access()
                .filter(|&access| access.space == Space::Global && wanted[step.site.index()])?;
            let object = footprints.only_object(step, access);
            object
                .is_none_or(|id| footprints.usage[usize::from(id.0)].can_race())
                .then_some((index, step, access))
        };
        launch.steps.of(group).filter_map(matters)
    };
    let mut shadow = Shadow::<CellBits>::new(launch.objects.len());
    let mut any_suspect = 0;
    let mut touches =
        Touches { launch, footprints, all: Vec::new(), spans: vec![None; launch.sites.len()] };
    for group in launch.steps.groups() {
        accesses(group).for_each(|(_, step, access)| touches.add(step, access));
        for &Touch { object, op, word, mask } in &touches.all {
            let bits = shadow.at(object, word);
            let loaded = if op == Op::Load { 0 } else { bits.loaded };
            let atomic = if op == Op::Atomic { 0 } else { bits.atomic };
            bits.suspect |= mask & (bits.stored | loaded | atomic);
            any_suspect |= bits.suspect;
        }
        for Touch { object, op, word, mask } in touches.all.drain(..) {
            let bits = shadow.at(object, word);
            *match op {
                Op::Load => &mut bits.loaded,
                Op::Store => &mut bits.stored,
                Op::Atomic => &mut bits.atomic,
            } |= mask;
        }
    }
    let mut finder = CollisionFinder::new(scope, true);
    for group in launch.steps.groups().iter().filter(|_| any_suspect != 0) {
        for (index, ..) in accesses(group) {
            let is_suspect =
                |object, cell: usize| shadow.at(object, cell / 64).suspect >> (cell % 64) & 1 == 1;
            finder.add(group.index, index, |_| group.index.into(), is_suspect);
        }
    }
    finder.drain(|_, _| true)
}

struct Touches<'a> {
    launch: &'a Launch,
    footprints: &'a Footprints<'a>,
    all: Vec<Touch>,
    /// By site: its latest pattern, and the stretches of bytes that this covers from its base.
    spans: Vec<Option<(PatternId, Vec<Range<i64>>)>>,
}

impl Touches<'_> {
    fn add(&mut self, step: Step, access: Access) {
        let Self { launch, footprints, all, spans } = self;
        let mut touch = |object, cells: Range<usize>| {
            for word in cells.start / 64..cells.end.div_ceil(64) {
                let from = cells.start.max(64 * word);
                let to = cells.end.min(64 * word + 64);
                let mask =
                    u64::MAX.checked_shr((64 - (to - from)) as u32).unwrap_or(0) << (from % 64);
                all.push(Touch { object, op: access.op, word, mask });
            }
        };
        let Some(object) = footprints.only_object(step, access) else {
            return footprints
                .cells(step, access, |_, address, cells| touch(address.object(), cells));
        };
        let known = &mut spans[step.site.index()];
        known.take_if(|(pattern, _)| *pattern != step.pattern);
        let (_, spans) = known.get_or_insert_with(|| (step.pattern, covered(launch, step, access)));
        let base = Address(step.base).offset();
        let shift = footprints.usage[usize::from(object.0)].shift();
        for span in spans {
            touch(
                object,
                (base + span.start) as usize >> shift..(base + span.end) as usize >> shift,
            );
        }
    }
}

/// Neighbouring lanes' bytes are joined.
fn covered(launch: &Launch, step: Step, access: Access) -> Vec<Range<i64>> {
    let mut spans = Vec::<Range<i64>>::new();
    for (start, length) in access.runs() {
        for (_, value) in launch.steps.values(step) {
            let from = value - step.base + i64::from(start);
            match spans.last_mut() {
                Some(last) if (last.start..=last.end).contains(&from) => {
                    last.end = last.end.max(from + i64::from(length))
                }
                _ => spans.push(from..from + i64::from(length)),
            }
        }
    }
    spans
}
