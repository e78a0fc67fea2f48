//! Races between groups, which nothing in a kernel can order.
//!
//! A quick pass marks the cells that several groups use in ways that may collide. Only those are
//! looked at closely.

use lanescope_trace::{Access, Group, Launch, Op, Space, Step};

use super::Wanted;
use crate::bugs::collisions::{Collider, Collisions};
use crate::bugs::footprint::{Footprints, Shadow};

/// A cell's state is these flags, below the number of the first group to use it.
const LOADED: u32 = 1;
const STORED: u32 = 2;
const ATOMIC: u32 = 4;
const SHARED: u32 = 8;
const FLAG_BITS: u32 = 4;

fn is_suspect(state: u32) -> bool {
    state & SHARED != 0 && (state & STORED != 0 || state & (LOADED | ATOMIC) == LOADED | ATOMIC)
}

pub fn find(launch: &Launch, footprints: &Footprints, wanted: Wanted) -> Collisions {
    let accesses = |group: &Group| {
        let matters = move |(index, step): (usize, Step)| {
            let access = launch
                .site(step.site)
                .access()
                .filter(|&access| access.space == Space::Global && wanted(access))?;
            let object = footprints.only_object(step, access);
            object
                .is_none_or(|id| footprints.usage[usize::from(id.0)].can_race())
                .then_some((index, step, access))
        };
        launch.steps.of(group).filter_map(matters)
    };
    let mut states = Shadow::<u32>::new(launch.objects.len());
    let mut any = false;
    for (number, group) in (1u32..).zip(launch.steps.groups()) {
        for (_, step, access) in accesses(group) {
            let flag = flag(access);
            footprints.cells(step, access, |_, address, cells| {
                for cell in cells {
                    let state = states.at(address.object(), cell);
                    *state |= flag
                        | match *state >> FLAG_BITS {
                            0 => number << FLAG_BITS,
                            first if first == number => 0,
                            _ => SHARED,
                        };
                    any |= is_suspect(*state);
                }
            });
        }
    }
    let mut collider = Collider::new(launch, footprints);
    for group in launch.steps.groups().iter().filter(|_| any) {
        for (index, ..) in accesses(group) {
            collider.add(
                group.index,
                index,
                |_| group.index.into(),
                |object, cell| is_suspect(*states.at(object, cell)),
            );
        }
    }
    collider.drain(|_, _| true)
}

fn flag(access: Access) -> u32 {
    match access.op {
        Op::Load => LOADED,
        Op::Store => STORED,
        Op::Atomic => ATOMIC,
    }
}
