//! A quick proof that an interval has no race in local memory, which most have not.

use lanescope_trace::{Launch, Op, Role, Space};

use crate::footprint::Footprints;
use crate::shadow::Shadow;

const SEVERAL: u32 = u32::MAX;

#[derive(Clone, Copy, Default)]
struct Owner {
    /// The rest holds only in this interval.
    interval: u64,
    item: u32,
    is_written: bool,
}

pub struct Owners {
    cells: Shadow<Owner>,
    interval: u64,
}

impl Owners {
    pub fn new(launch: &Launch) -> Self {
        Self { cells: Shadow::new(launch.objects.len()), interval: 0 }
    }

    /// Whether the steps at these indices are all in local memory, and each cell that they write has one item.
    pub fn keep_apart(
        &mut self,
        launch: &Launch,
        footprints: &Footprints,
        indices: &[usize],
    ) -> bool {
        self.interval += 1;
        let interval = self.interval;
        indices.iter().map(|&index| launch.steps.get(index)).all(|step| {
            let access = launch.site(step.site).access().expect("intervals hold accesses");
            if access.space != Space::Local || access.role == Role::Copy {
                return false;
            }
            let mut is_shared = false;
            footprints.cells(step, access, |item, address, cells| {
                for cell in cells {
                    let owner = self.cells.at(address.object(), cell);
                    if owner.interval != interval {
                        *owner = Owner { interval, item: item as u32, is_written: false };
                    } else if owner.item != item as u32 {
                        owner.item = SEVERAL;
                    }
                    owner.is_written |= access.op != Op::Load;
                    is_shared |= owner.is_written && owner.item == SEVERAL;
                }
            });
            !is_shared
        })
    }
}
