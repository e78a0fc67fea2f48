//! Reads of local memory that nothing wrote.

use foldhash::HashMap;
use lanescope_trace::{
    Access, BarrierKind, Fence, GapReason, Launch, Op, Role, SiteKind, Space, Step,
};

use crate::Witness;
use crate::findings::facts::{Facts, Wording};
use crate::findings::ids::WorkItem;
use crate::findings::launch_search::{Found, TraceSearch};
use crate::findings::occurrences::{Occurrence, Occurrences};
use crate::footprint::{Footprints, writes};
use crate::shadow::Shadow;
use crate::words::{counted, element};

#[derive(Debug)]
struct UninitializedRead {
    /// The first to read such memory here.
    item: WorkItem,
    /// Such as `tile[3][0]`.
    element: String,
    /// In the whole recording.
    reads: u64,
}

impl Facts for UninitializedRead {
    fn wording(&self) -> Wording {
        let Self { item, element, reads } = self;
        let advice =
            "Local memory does not start as zeros: write every element first, then pass a barrier.";
        Wording {
            cause: format!("Item {item} reads `{element}`, which nothing has written."),
            cost: format!(
                "{} of memory that holds whatever was there before.",
                counted(*reads, "read")
            ),
            advice: Some(advice.to_owned()),
        }
    }
}

/// What is known of a few bytes of local memory.
#[derive(Clone, Copy, Default)]
struct Cell {
    /// The last replay of a group in which it has been written, counted from 1.
    written_in: u32,
    /// The last barrier interval in which it is stored to at any time, counted from 1, and by
    /// which item if only by one.
    stored_in: u32,
    stored_by: Option<u32>,
}

pub fn find(search: &TraceSearch) -> Vec<Found> {
    let TraceSearch { launch, footprints } = *search;
    let may_hide_stores =
        |reason| matches!(reason, GapReason::NarrowedLocal | GapReason::Untraceable);
    if launch.info.gaps.iter().any(|gap| may_hide_stores(gap.reason)) {
        return Vec::new();
    }
    let mut memory = LocalMemory {
        launch,
        footprints,
        cells: Shadow::new(launch.objects.len()),
        replays: 0,
        interval: 0,
        unwritten: 0,
    };
    let mut occurrences = Occurrences::default();
    // Most groups use local memory in exactly the same way.
    let mut seen: HashMap<Vec<Step>, Occurrences> = HashMap::default();
    for group in launch.steps.groups() {
        let matters = |step: &Step| match launch.site(step.site).kind {
            SiteKind::Access(access) => access.space == Space::Local,
            kind => {
                kind == SiteKind::Barrier(BarrierKind::Group)
                    && Fence(step.base).orders(Space::Local)
            }
        };
        let (indices, steps): (Vec<_>, Vec<_>) =
            launch.steps.of(group).filter(|(_, step)| matters(step)).unzip();
        if seen.len() > 16 {
            seen.clear();
        }
        let unset_reads = seen.entry(steps).or_insert_with(|| memory.replay(group.index, &indices));
        occurrences.add_all(unset_reads);
    }
    let found = |Occurrence { times, first }| {
        let facts = UninitializedRead {
            item: WorkItem::new(launch, first),
            element: element(launch, first.address(launch)),
            reads: times,
        };
        Found {
            cause: Some(format!("{:?}", first.address(launch).object())),
            ..Found::new(facts, first, times)
        }
    };
    occurrences.by_place(launch).map(found).collect()
}

struct LocalMemory<'a> {
    launch: &'a Launch,
    footprints: &'a Footprints<'a>,
    cells: Shadow<Cell>,
    replays: u32,
    interval: u32,
    /// The cells that this replay has yet to write.
    unwritten: u64,
}

impl LocalMemory<'_> {
    /// Gives a group's reads of unset memory. `indices` are those of a group's local accesses and of the barriers that order them.
    fn replay(&mut self, group: u32, indices: &[usize]) -> Occurrences {
        let launch = self.launch;
        let access =
            |&index: &usize| Some((index, launch.site(launch.steps.get(index).site).access()?));
        let mut found = Occurrences::default();
        self.replays += 1;
        self.unwritten = self.footprints.cell_count(Space::Local);
        for interval in indices.split(|index| access(index).is_none()) {
            if self.unwritten == 0 {
                break;
            }
            self.interval += 1;
            let accesses = || interval.iter().filter_map(access);
            accesses()
                .filter(|(_, access)| access.op == Op::Store)
                .for_each(|(index, access)| self.mark_stores(index, access));
            accesses().for_each(|(step, access)| {
                self.apply(Witness { group, step, item: 0 }, access, &mut found)
            });
        }
        found
    }

    /// Reading what another item stores before the next barrier is a race, and reported as one.
    fn mark_stores(&mut self, index: usize, access: Access) {
        self.footprints.cells(self.launch.steps.get(index), access, |item, address, cells| {
            for cell in cells {
                let cell = self.cells.at(address.object(), cell);
                let alone = cell.stored_in != self.interval || cell.stored_by == Some(item as u32);
                cell.stored_in = self.interval;
                cell.stored_by = alone.then_some(item as u32);
            }
        });
    }

    fn apply(&mut self, witness: Witness, access: Access, found: &mut Occurrences) {
        let step = self.launch.steps.get(witness.step);
        let reads = access.op != Op::Store && access.role != Role::Overwrite;
        self.footprints.cells(step, access, |item, address, cells| {
            let mut unset = 0;
            for cell in cells.clone() {
                let cell = self.cells.at(address.object(), cell);
                let is_raced =
                    cell.stored_in == self.interval && cell.stored_by != Some(item as u32);
                unset += usize::from(cell.written_in != self.replays && !is_raced);
                if writes(access) && cell.written_in != self.replays {
                    self.unwritten = self.unwritten.saturating_sub(1);
                    cell.written_in = self.replays;
                }
            }
            // Padding is never written, and a copy may carry gaps along unread.
            let may_have_gaps = access.role == Role::Padded || access.role == Role::Copy;
            if reads && unset > 0 && (unset == cells.len() || !may_have_gaps) {
                found.add(step.site, Witness { item, ..witness });
            }
        });
    }
}

#[cfg(test)]
mod tests {
    use lanescope_trace::Space;

    use crate::Kind;
    use crate::testing::TestKernel;

    #[test]
    fn it_counts_the_reads_of_the_half_that_was_not_written() {
        let mut kernel = TestKernel::new(32);
        let tile = kernel.local("tile", &[32]);
        kernel.store(tile, |item| item / 2).barrier(Space::Local).load(tile, |item| item);
        let finding = kernel.find_one(Kind::UninitializedRead);
        assert_eq!(finding.count, 16);
        assert_eq!(
            finding.cause,
            "Item 16 of group 0 reads `tile[16]`, which nothing has written."
        );
    }

    #[test]
    fn what_another_group_wrote_does_not_count() {
        let mut kernel = TestKernel::new(32);
        let tile = kernel.local("tile", &[64]);
        kernel.store(tile, |item| item).load(tile, |item| item).next_group();
        kernel.store(tile, |item| item + 32).load(tile, |item| item);
        assert_eq!(kernel.find_one(Kind::UninitializedRead).witness.group, 1);
    }

    #[test]
    fn a_read_that_races_with_the_store_is_left_to_the_race_rule() {
        let mut kernel = TestKernel::new(32);
        let tile = kernel.local("tile", &[32]);
        kernel.load(tile, |item| 31 - item).store(tile, |item| item);
        assert!(kernel.find(Kind::UninitializedRead).is_empty());
    }
}
