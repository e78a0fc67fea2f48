//! Costs by site, line and phase, over all of a launch or a part of it.

use std::collections::BTreeMap;

use lanescope_trace::{Group, Launch, SiteId, Step};
use rayon::prelude::*;

use crate::cost::{Coster, Rank};
use crate::filter::StepFilter;
use crate::{Cost, Filter, Line, Measure, Metrics, Model, Witness};

#[derive(Clone, Default)]
struct SiteCost {
    cost: Cost,
    /// The first request of the highest rank.
    worst: Option<(Rank, Witness)>,
}

impl SiteCost {
    fn keep_worst(&mut self, worst: Option<(Rank, Witness)>) {
        if worst.map(|(rank, _)| rank) > self.worst.map(|(rank, _)| rank) {
            self.worst = worst;
        }
    }
}

pub struct Profile {
    /// By site.
    sites: Vec<SiteCost>,
    /// By phase, counted from 1, and site.
    phased: BTreeMap<(u16, SiteId), Cost>,
}

impl Profile {
    pub fn new(launch: &Launch, model: &Model, filter: &Filter) -> Self {
        let empty = || Self {
            sites: vec![SiteCost::default(); launch.sites.len()],
            phased: BTreeMap::new(),
        };
        let keeps_all = *filter == Filter::default();
        let batch = |groups: &[Group]| {
            let mut profile = empty();
            let mut coster = Coster::new(launch, model);
            let mut step_filter = StepFilter::new(launch, model, filter);
            for group in groups {
                let mut add = |index: usize, step: Step, warp: usize, rank: Rank, share: Cost| {
                    let site_cost = &mut profile.sites[step.site.index()];
                    let witness =
                        Witness { group: group.index, step: index, item: warp * model.warp };
                    site_cost.cost += share;
                    site_cost.keep_worst(Some((rank, witness)));
                    if step.phase > 0 {
                        *profile.phased.entry((step.phase, step.site)).or_default() += share;
                    }
                };
                if keeps_all {
                    for (index, step) in launch.steps.of(group) {
                        let cost = coster.of(step);
                        add(index, step, cost.worst, cost.worst_rank, cost.total);
                    }
                    continue;
                }
                step_filter.walk(group, |kept| {
                    let cost = coster.of(kept.step);
                    let mut add = |warp: usize, share| {
                        add(kept.index, kept.step, warp, cost.warps[warp].rank(), share)
                    };
                    if kept.is_whole { add(cost.worst, cost.total) } else { kept.shares(cost, add) }
                });
            }
            profile
        };
        let groups = filter.groups(launch);
        groups.par_chunks(batch_size(groups)).map(batch).reduce(empty, Self::merge)
    }

    fn merge(mut self, later: Self) -> Self {
        for (site_cost, other) in self.sites.iter_mut().zip(later.sites) {
            site_cost.cost += other.cost;
            site_cost.keep_worst(other.worst);
        }
        later
            .phased
            .into_iter()
            .for_each(|(key, cost)| *self.phased.entry(key).or_default() += cost);
        self
    }

    pub(crate) fn cost(&self, site: SiteId) -> Cost {
        self.sites[site.index()].cost
    }

    /// The site's costliest request; the witness's item is the first of its warp.
    pub fn worst(&self, site: SiteId) -> Option<Witness> {
        self.sites[site.index()].worst.map(|(_, witness)| witness)
    }

    /// The sites that ran.
    pub fn sites(&self) -> impl Iterator<Item = (SiteId, Cost)> + '_ {
        (0..)
            .map(SiteId)
            .zip(self.sites.iter().map(|site_cost| site_cost.cost))
            .filter(|(_, cost)| cost.requests > 0)
    }

    pub(crate) fn totals(&self, launch: &Launch) -> Metrics {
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

    pub(crate) fn phases<'a>(&self, launch: &'a Launch) -> Vec<(&'a str, Metrics)> {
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
    groups.len().div_ceil(4 * rayon::current_num_threads()).max(1)
}
