//! Costs by site, line and phase, over all of a launch or a part of it.

use std::collections::BTreeMap;

use lanescope_trace::{Address, FileId, Group, Launch, Location, SiteId, Space, Step};
use rayon::prelude::*;

use crate::cost::{Coster, Rank, StepCost};
use crate::{Cost, Measure, Metrics, Model, Witness};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Line {
    pub file: FileId,
    pub number: u32,
}

impl From<Location> for Line {
    fn from(at: Location) -> Self {
        Self { file: at.file, number: at.line }
    }
}

/// A part of a launch. An item's share of a request is its own access, and all of the request's
/// passes, sectors and divergence.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Filter {
    pub line: Option<Line>,
    pub group: Option<u32>,
    pub warp: Option<usize>,
    /// By local linear id.
    pub item: Option<usize>,
    /// Only local requests that touch it.
    pub bank: Option<usize>,
}

impl Filter {
    pub(crate) fn groups<'a>(&self, launch: &'a Launch) -> &'a [Group] {
        match self.group {
            Some(index) => launch.steps.group(index).map_or(&[], std::slice::from_ref),
            None => launch.steps.groups(),
        }
    }

    pub(crate) fn has_site(&self, launch: &Launch, site: SiteId) -> bool {
        let site = launch.site(site);
        self.line.is_none_or(|line| line == site.at.into())
            && (self.bank.is_none()
                || site.access().is_some_and(|access| access.space == Space::Local))
    }

    pub(crate) fn has_lane(
        &self,
        launch: &Launch,
        model: &Model,
        site: SiteId,
        item: usize,
        value: i64,
    ) -> bool {
        let touches = |bank: usize| {
            let mut runs = launch.site(site).access().into_iter().flat_map(|access| access.runs());
            runs.any(|(start, length)| {
                let first = Address(value).offset() + i64::from(start);
                (first >> 2..=(first + i64::from(length) - 1) >> 2)
                    .any(|word| word.rem_euclid(model.banks as i64) == bank as i64)
            })
        };
        self.warp.is_none_or(|warp| warp == item / model.warp)
            && self.item.is_none_or(|own| own == item)
            && self.bank.is_none_or(touches)
    }

    /// Calls `visit` with each warp that has a lane in this part, and its share of the cost.
    pub(crate) fn shares(
        &self,
        launch: &Launch,
        model: &Model,
        step: Step,
        cost: &StepCost,
        mut visit: impl FnMut(usize, Cost),
    ) {
        if self.item.is_none() && self.bank.is_none() {
            let warps = cost.warps.iter().enumerate().filter(|(warp, cost)| {
                cost.requests > 0 && self.warp.is_none_or(|own| own == *warp)
            });
            return warps.for_each(|(warp, &cost)| visit(warp, cost));
        }
        let kept: Vec<_> = launch
            .steps
            .values(step)
            .filter(|&(item, value)| self.has_lane(launch, model, step.site, item, value))
            .collect();
        for lanes in kept.chunk_by(|a, b| a.0 / model.warp == b.0 / model.warp) {
            let (warp, taken) =
                (lanes[0].0 / model.warp, lanes.iter().filter(|&&(_, value)| value != 0).count());
            visit(
                warp,
                Cost { lanes: lanes.len() as u64, taken: taken as u64, ..cost.warps[warp] },
            );
        }
    }
}

#[derive(Clone, Default)]
struct Tally {
    cost: Cost,
    /// The first request of the highest rank.
    worst: Option<(Rank, Witness)>,
}

impl Tally {
    fn note(&mut self, worst: Option<(Rank, Witness)>) {
        if worst.map(|(rank, _)| rank) > self.worst.map(|(rank, _)| rank) {
            self.worst = worst;
        }
    }
}

pub struct Profile {
    /// By site.
    tallies: Vec<Tally>,
    /// By phase, counted from 1, and site.
    phased: BTreeMap<(u16, SiteId), Cost>,
}

impl Profile {
    pub fn new(launch: &Launch, model: &Model, filter: &Filter) -> Self {
        let empty = || Self {
            tallies: vec![Tally::default(); launch.sites.len()],
            phased: BTreeMap::new(),
        };
        let whole_steps =
            *filter == Filter { line: filter.line, group: filter.group, ..Filter::default() };
        let batch = |groups: &[Group]| {
            let (mut profile, mut coster) = (empty(), Coster::new(launch, model));
            for group in groups {
                for (index, step) in
                    launch.steps.of(group).filter(|(_, step)| filter.has_site(launch, step.site))
                {
                    let cost = coster.of(step);
                    let mut add = |warp: usize, share: Cost| {
                        let (tally, request) =
                            (&mut profile.tallies[step.site.index()], cost.warps[warp]);
                        tally.cost += share;
                        tally.note(Some((
                            request.rank(),
                            Witness { group: group.index, step: index, item: warp * model.warp },
                        )));
                        if step.phase > 0 {
                            *profile.phased.entry((step.phase, step.site)).or_default() += share;
                        }
                    };
                    if whole_steps {
                        add(cost.worst, cost.total)
                    } else {
                        filter.shares(launch, model, step, cost, add)
                    }
                }
            }
            profile
        };
        let groups = filter.groups(launch);
        groups.par_chunks(batch_size(groups)).map(batch).reduce(empty, Self::merge)
    }

    fn merge(mut self, later: Self) -> Self {
        for (tally, other) in self.tallies.iter_mut().zip(later.tallies) {
            tally.cost += other.cost;
            tally.note(other.worst);
        }
        later
            .phased
            .into_iter()
            .for_each(|(key, cost)| *self.phased.entry(key).or_default() += cost);
        self
    }

    pub fn cost(&self, site: SiteId) -> Cost {
        self.tallies[site.index()].cost
    }

    /// The site's costliest request; the witness's item is the first of its warp.
    pub fn worst(&self, site: SiteId) -> Option<Witness> {
        self.tallies[site.index()].worst.map(|(_, witness)| witness)
    }

    /// The sites that ran.
    pub fn sites(&self) -> impl Iterator<Item = (SiteId, Cost)> + '_ {
        (0..)
            .map(SiteId)
            .zip(self.tallies.iter().map(|tally| tally.cost))
            .filter(|(_, cost)| cost.requests > 0)
    }

    pub fn totals(&self, launch: &Launch) -> Metrics {
        let mut totals = Metrics::default();
        self.sites().for_each(|(site, cost)| totals.add(launch.site(site).kind, cost));
        totals
    }

    pub fn lines(&self, launch: &Launch) -> BTreeMap<Line, Metrics> {
        let mut lines = BTreeMap::<_, Metrics>::new();
        for (site, cost) in self.sites().map(|(site, cost)| (launch.site(site), cost)) {
            lines.entry(site.at.into()).or_default().add(site.kind, cost);
        }
        lines.retain(|_, metrics| !metrics.is_empty());
        lines
    }

    /// The lines to which the measure applies.
    pub fn measured_lines(&self, launch: &Launch, measure: Measure) -> BTreeMap<Line, u64> {
        let mut lines = BTreeMap::new();
        for (site, cost) in self.sites().map(|(site, cost)| (launch.site(site), cost)) {
            if let Some(value) = measure.of(site.kind, cost) {
                *lines.entry(site.at.into()).or_default() += value;
            }
        }
        lines
    }

    pub fn phases<'a>(&self, launch: &'a Launch) -> Vec<(&'a str, Metrics)> {
        let mut phases: Vec<_> =
            launch.info.phases.iter().map(|name| (name.as_str(), Metrics::default())).collect();
        for (&(phase, site), &cost) in &self.phased {
            phases[usize::from(phase) - 1].1.add(launch.site(site).kind, cost);
        }
        phases
    }
}

/// Few enough batches that each reuses what it has worked out, and enough to keep all cores busy.
pub fn batch_size(groups: &[Group]) -> usize {
    groups.len().div_ceil(2 * rayon::current_num_threads()).max(1)
}
