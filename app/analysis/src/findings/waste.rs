//! Gathers the sites that waste work by line, for the rules about speed.

use std::collections::BTreeMap;

use lanescope_trace::{SiteId, SiteKind, Space};

use super::facts::Facts;
use super::launch_search::{CostSearch, Found};
use crate::estimate::Saving;
use crate::words::{count, counted};
use crate::{Cost, Line, Witness};

/// The sites of one line that waste work in one way.
pub struct Waste {
    pub sites: Vec<SiteId>,
    /// Of all those sites.
    pub cost: Cost,
    /// The worst request of the worst site.
    pub witness: Witness,
    /// Whether an annotation says that it is intended.
    pub is_allowed: bool,
}

impl Waste {
    /// Of the sites for which `wastes` holds. Those that an annotation allows are kept apart.
    pub fn by_line(search: &CostSearch, wastes: impl Fn(SiteKind, Cost) -> bool) -> Vec<Self> {
        let CostSearch { launch, profile, is_allowed, .. } = *search;
        let mut lines = BTreeMap::<_, Vec<_>>::new();
        for (id, cost) in profile.sites().filter(|&(id, cost)| wastes(launch.site(id).kind, cost)) {
            let line = Line::from(launch.site(id).at);
            lines.entry((line, is_allowed(id))).or_default().push((id, cost));
        }
        let waste = |((_, is_allowed), sites): (_, Vec<(_, Cost)>)| {
            let mut total = Cost::default();
            sites.iter().for_each(|&(_, cost)| total += cost);
            let &(worst, _) =
                sites.iter().rev().max_by_key(|(_, cost)| (cost.excess, cost.work))?;
            let sites = sites.into_iter().map(|(site, _)| site).collect();
            Some(Self { sites, cost: total, witness: profile.worst(worst)?, is_allowed })
        };
        lines.into_iter().filter_map(waste).collect()
    }

    /// Adds another line's waste. The witness stays.
    pub fn join(mut self, other: Self) -> Self {
        self.sites.extend(other.sites);
        self.cost += other.cost;
        self
    }

    /// Of the accesses to `space` that cost more than they need to.
    pub fn in_memory(search: &CostSearch, space: Space) -> Vec<Self> {
        Self::by_line(search, |kind, cost| {
            matches!(kind, SiteKind::Access(access) if access.space == space) && cost.excess > 0
        })
    }

    /// What it would save if these accesses cost no more than they need to.
    pub fn saving_at_ideal(&self, search: &CostSearch) -> Option<Saving> {
        Some(search.estimate?.saving(|workload| {
            workload.accesses_mut(&self.sites).for_each(|row| row.demand = row.ideal);
        }))
    }

    /// `price` is roughly what a unit of the excess costs, in passes of local memory.
    pub fn found(&self, facts: impl Facts, price: u64, saving: Option<Saving>) -> Found {
        Found {
            saving,
            ideal: Some(self.cost.ideal()),
            weight: price * self.cost.excess,
            ..Found::new(facts, self.witness, self.cost.work)
        }
    }
}

/// `64 passes where 2 would do (32×).`
pub fn against_ideal(cost: Cost, unit: &str) -> String {
    let times = format!("{:.1}", cost.work as f64 / cost.ideal() as f64);
    format!(
        "{} where {} would do ({}×).",
        counted(cost.work, unit),
        count(cost.ideal()),
        times.trim_end_matches(".0")
    )
}

/// Why an excess of memory work needs no action, if it is small.
pub fn near_ideal(cost: Cost) -> Option<String> {
    (cost.excess * 10 < cost.ideal()).then(|| "That is within a tenth of the ideal.".to_owned())
}
