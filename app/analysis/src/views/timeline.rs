//! What each warp of a group does, step by step.

use lanescope_trace::{Group, Launch, SiteId};

use crate::cost::Coster;
use crate::{Cost, Filter, Model};

#[derive(Clone, Copy, Default)]
pub struct Cell {
    /// Empty if the warp sits the step out.
    pub cost: Cost,
    /// Whether the filter's line, item and bank include it.
    pub is_wanted: bool,
}

pub struct Timeline {
    pub group: Group,
    pub warps: usize,
    /// By step. A very long group has only its first steps here.
    pub sites: Vec<SiteId>,
    cells: Vec<Cell>,
}

impl Timeline {
    const MOST_CELLS: usize = 1 << 21;

    pub fn new(launch: &Launch, model: &Model, group: &Group, filter: &Filter) -> Self {
        let warps = model.warps(launch.info.geometry.items());
        let mut timeline =
            Self { group: group.clone(), warps, sites: Vec::new(), cells: Vec::new() };
        let (mut coster, filter) = (Coster::new(launch, model), Filter { warp: None, ..*filter });
        for (_, step) in launch.steps.of(group).take(Self::MOST_CELLS / warps) {
            let (cost, first) = (coster.of(step), timeline.cells.len());
            timeline.sites.push(step.site);
            timeline.cells.extend(cost.warps.iter().map(|&cost| Cell { cost, is_wanted: false }));
            if filter.has_site(launch, step.site) {
                filter.shares(launch, model, step, cost, |warp, _| {
                    timeline.cells[first + warp].is_wanted = true
                });
            }
        }
        timeline
    }

    /// `step` counts from the group's first.
    pub fn cell(&self, step: usize, warp: usize) -> Cell {
        self.cells[step * self.warps + warp]
    }
}
