//! Finds a launch's reads of a buffer that come before any write.

use std::ops::Range;

use lanescope_trace::{Access, Launch, ObjectId, Op, Role};

use crate::Witness;
use crate::footprint::Footprints;
use crate::shadow::Shadow;

/// The launch's stores to a cell.
#[derive(Clone, Copy, Default)]
enum Stores {
    #[default]
    None,
    ByOneGroup {
        group: u32,
        first_step: usize,
    },
    /// Nothing orders groups, so any of these may come first.
    BySeveral,
}

fn sets(access: Access) -> bool {
    access.op == Op::Store || access.role == Role::Overwrite
}

/// `was_written` says whether an earlier command wrote any of some bytes of the object.
pub fn first_read(
    launch: &Launch,
    footprints: &Footprints,
    object: ObjectId,
    was_written: impl Fn(Range<u64>) -> bool,
) -> Option<Witness> {
    let usage = footprints.usage[usize::from(object.0)];
    if !launch.info.gaps.is_empty() {
        return None;
    }
    let for_each = |wanted: fn(Access) -> bool,
                    visit: &mut dyn FnMut(Witness, Range<usize>) -> bool| {
        for group in launch.steps.groups() {
            for (index, step) in launch.steps.of(group) {
                let Some(access) = launch.site(step.site).access().filter(|&own| wanted(own))
                else {
                    continue;
                };
                let mut goes_on = true;
                if footprints.only_object(step, access).is_none_or(|only| only == object) {
                    footprints.cells(step, access, |item, address, cells| {
                        if goes_on && address.object() == object {
                            goes_on =
                                visit(Witness { group: group.index, step: index, item }, cells);
                        }
                    });
                }
                if !goes_on {
                    return;
                }
            }
        }
    };
    let mut stores = Shadow::<Stores>::new(launch.objects.len());
    for_each(sets, &mut |Witness { group, step, .. }, cells| {
        for cell in cells {
            let cell = stores.at(object, cell);
            *cell = match *cell {
                Stores::None => Stores::ByOneGroup { group, first_step: step },
                own @ Stores::ByOneGroup { group: only, .. } if only == group => own,
                _ => Stores::BySeveral,
            };
        }
        true
    });
    let may_miss_stores = usage.stores
        && (launch.is_sampled() || launch.steps.groups().iter().any(|group| group.cut));
    let mut first = None;
    // A vector or a struct may be read whole and used in part, so all of it must be unwritten.
    for_each(|access| !sets(access), &mut |witness, mut cells| {
        let bytes = (cells.start as u64) << usage.shift()..(cells.end as u64) << usage.shift();
        let is_unset = |cell| match *stores.at(object, cell) {
            Stores::None => !may_miss_stores,
            Stores::ByOneGroup { group, first_step } => {
                group == witness.group && first_step > witness.step
            }
            Stores::BySeveral => false,
        };
        first = (cells.all(is_unset) && !was_written(bytes)).then_some(witness);
        first.is_none()
    });
    first
}
