//! One measure for every recorded group, warp and work-item.

use lanescope_trace::{Group, Launch};
use rayon::prelude::*;

use crate::cost::Coster;
use crate::profile::batch_size;
use crate::{Cost, Filter, Measure, Model};

/// Each list goes through the recorded groups in order.
pub struct Grid {
    pub groups: Vec<u64>,
    pub warps: Vec<u64>,
    pub items: Vec<u32>,
}

impl Grid {
    /// The value of what took no part in any step that is measured.
    pub const ABSENT: u64 = u64::MAX;
    pub const ABSENT_ITEM: u32 = u32::MAX;

    pub fn new(launch: &Launch, model: &Model, measure: Measure, filter: &Filter) -> Self {
        let (groups, items) = (launch.steps.groups(), launch.info.geometry.items());
        let (warps, batch) = (model.warps(items), batch_size(groups));
        let mut grid = Self {
            groups: vec![Self::ABSENT; groups.len()],
            warps: vec![Self::ABSENT; groups.len() * warps],
            items: vec![Self::ABSENT_ITEM; groups.len() * items],
        };
        let outputs =
            grid.warps.par_chunks_mut(batch * warps).zip(grid.items.par_chunks_mut(batch * items));
        groups.par_chunks(batch).zip(outputs).for_each(|(groups, (by_warp, by_item))| {
            let mut coster = Coster::new(launch, model);
            for (group, out) in
                groups.iter().zip(by_warp.chunks_mut(warps).zip(by_item.chunks_mut(items)))
            {
                measure_group(launch, model, measure, filter, &mut coster, group, out);
            }
        });
        for (total, warps) in grid.groups.iter_mut().zip(grid.warps.chunks(warps)) {
            *total = warps
                .iter()
                .copied()
                .filter(|&value| value != Self::ABSENT)
                .reduce(|a, b| a + b)
                .unwrap_or(Self::ABSENT);
        }
        grid
    }
}

fn measure_group(
    launch: &Launch,
    model: &Model,
    measure: Measure,
    filter: &Filter,
    coster: &mut Coster,
    group: &Group,
    (warps, items): (&mut [u64], &mut [u32]),
) {
    for (_, step) in launch.steps.of(group) {
        let kind = launch.site(step.site).kind;
        if measure.of(kind, Cost::default()).is_none() || !filter.has_site(launch, step.site) {
            continue;
        }
        let cost = coster.of(step);
        let value = |cost: Cost| measure.of(kind, cost).unwrap_or(0);
        filter.shares(launch, model, step, cost, |warp, share| {
            warps[warp] = value(share) + if warps[warp] == Grid::ABSENT { 0 } else { warps[warp] };
        });
        for (item, own) in launch
            .steps
            .values(step)
            .filter(|&(item, own)| filter.has_lane(launch, model, step.site, item, own))
        {
            let share = value(cost.warps[item / model.warp].of_lane(own));
            let so_far = if items[item] == Grid::ABSENT_ITEM { 0 } else { u64::from(items[item]) };
            items[item] = (so_far + share).min(u64::from(Grid::ABSENT_ITEM) - 1) as u32;
        }
    }
}
