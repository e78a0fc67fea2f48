//! What steps cost under a model.

use std::ops::AddAssign;

use foldhash::HashMap;
use lanescope_trace::{
    Access, BranchKind, Launch, NewPatterns, PatternId, SiteId, SiteKind, Space, Step,
};

use crate::Model;
use crate::banks::{Schedule, simple_passes};
use crate::warps::for_each_warp;

/// Sums over requests. Which fields apply depends on the site.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Cost {
    /// Executions by a warp.
    pub requests: u64,
    /// Executions by a lane.
    pub lanes: u64,
    /// Passes for local and constant memory, sectors for global memory, and divergent executions
    /// for a branch.
    pub work: u64,
    /// The part of `work` that better-arranged lanes would not need.
    pub excess: u64,
    /// Lanes for which a branch's or assertion's condition held.
    pub(crate) taken: u64,
}

/// Larger shows a problem better: see [`Cost::rank`].
pub type Rank = [u64; 4];

impl Cost {
    /// What `work` would be at best.
    pub fn ideal(&self) -> u64 {
        self.work - self.excess
    }

    /// One lane's share of a request: its own access, and all of the request's work.
    pub(crate) fn of_lane(self, value: i64) -> Self {
        Self { lanes: 1, taken: (value != 0).into(), ..self }
    }

    /// Orders requests by how well they show a problem. A branch shows best when split evenly.
    pub(crate) fn rank(&self) -> Rank {
        [self.excess, self.work, self.taken.min(self.lanes - self.taken), self.requests]
    }
}

impl AddAssign for Cost {
    fn add_assign(&mut self, other: Self) {
        self.requests += other.requests;
        self.lanes += other.lanes;
        self.work += other.work;
        self.excess += other.excess;
        self.taken += other.taken;
    }
}

pub struct StepCost {
    pub total: Cost,
    /// By warp.
    pub warps: Vec<Cost>,
    /// The first warp of the highest rank.
    pub worst: usize,
    pub worst_rank: Rank,
}

/// Calls `visit` with each warp that takes part, and its active lanes with their values.
pub fn for_each_request(
    launch: &Launch,
    model: &Model,
    step: Step,
    mut visit: impl FnMut(usize, &[(usize, i64)]),
) {
    let mut lanes = Vec::with_capacity(model.warp);
    for_each_warp(launch, model.warp, step, &mut Vec::new(), |warp| {
        visit(warp.index, warp.with_lanes(&mut lanes))
    });
}

/// The active lanes of one warp, with their values.
pub fn request(launch: &Launch, model: &Model, step: Step, warp: usize) -> Vec<(usize, i64)> {
    let own = launch.steps.values(step).filter(|(item, _)| item / model.warp == warp);
    own.map(|(item, value)| (item % model.warp, value)).collect()
}

/// Works out steps' costs, and caches them: most steps repeat a site's earlier pattern of lanes and addresses.
pub struct Coster<'a> {
    launch: &'a Launch,
    model: &'a Model,
    known: HashMap<(SiteId, PatternId, i64), StepCost>,
    patterns: NewPatterns,
    latest: Option<StepCost>,
    scratch: Scratch,
}

impl<'a> Coster<'a> {
    /// Irregular kernels must not fill the memory with their patterns.
    const CAPACITY: usize = 1 << 15;

    pub fn new(launch: &'a Launch, model: &'a Model) -> Self {
        Self {
            launch,
            model,
            known: HashMap::default(),
            patterns: NewPatterns::default(),
            latest: None,
            scratch: Scratch::default(),
        }
    }

    /// Steps with one key have one cost.
    pub fn key(&self, step: Step) -> (SiteId, PatternId, i64) {
        // Moving all addresses by a sector or a piece changes no cost: it only renames banks.
        let alignment = match self.launch.site(step.site).kind {
            SiteKind::Access(access) if access.space == Space::Global => {
                step.base & (self.model.sector as i64 - 1)
            }
            SiteKind::Access(_) => step.base & 15,
            SiteKind::Branch(_) | SiteKind::Assert => step.base,
            _ => 0,
        };
        (step.site, step.pattern, alignment)
    }

    pub fn of(&mut self, step: Step) -> &StepCost {
        let launch = self.launch;
        let model = self.model;
        let kind = launch.site(step.site).kind;
        if self.patterns.is_new(step) {
            return self.latest.insert(step_cost(launch, model, kind, step, &mut self.scratch));
        } else if self.known.len() >= Self::CAPACITY {
            self.known.clear();
        }
        let key = self.key(step);
        self.known
            .entry(key)
            .or_insert_with(|| step_cost(launch, model, kind, step, &mut self.scratch))
    }
}

/// Room that is used again, to avoid allocating.
#[derive(Default)]
struct Scratch {
    values: Vec<i64>,
    lanes: Vec<(usize, i64)>,
    sectors: Vec<i64>,
    seen: SeenSectors,
}

fn step_cost(
    launch: &Launch,
    model: &Model,
    kind: SiteKind,
    step: Step,
    scratch: &mut Scratch,
) -> StepCost {
    let mut warps = vec![Cost::default(); model.warps(launch.info.geometry.items())];
    let Scratch { values, lanes, sectors, seen } = scratch;
    for_each_warp(launch, model.warp, step, values, |warp| {
        let values = warp.values;
        let mut cost = Cost { requests: 1, lanes: values.len() as u64, ..Cost::default() };
        match kind {
            SiteKind::Access(access) if seen.is_scattered(model, access, values) => {
                let bytes = cost.lanes * u64::from(access.bytes());
                (cost.work, cost.excess) =
                    (cost.lanes, cost.lanes - bytes.div_ceil(model.sector as u64));
            }
            SiteKind::Access(access) => {
                (cost.work, cost.excess) =
                    access_cost(model, access, warp.with_lanes(lanes), sectors)
            }
            SiteKind::Branch(_) => {
                cost.work = values.iter().any(|&outcome| outcome != values[0]).into();
                cost.excess = cost.work;
            }
            _ => {}
        }
        if matches!(kind, SiteKind::Branch(_) | SiteKind::Assert) {
            cost.taken = values.iter().filter(|&&outcome| outcome != 0).count() as u64;
        }
        warps[warp.index] = cost;
    });
    if matches!(kind, SiteKind::Branch(_)) && !launch.steps.is_uniform(step) {
        // Even with the items sorted by outcome, some warps would straddle two.
        let unavoidable = match kind {
            SiteKind::Branch(BranchKind::Switch) => {
                let mut outcomes = Vec::from_iter(launch.steps.values(step).map(|(_, own)| own));
                outcomes.sort_unstable();
                outcomes.chunks(model.warp).filter(|warp| warp[0] != warp[warp.len() - 1]).count()
            }
            _ => {
                let failing: u64 = warps.iter().map(|cost| cost.lanes - cost.taken).sum();
                usize::from(!failing.is_multiple_of(model.warp as u64))
            }
        };
        warps
            .iter_mut()
            .rev()
            .filter(|cost| cost.work > 0)
            .take(unavoidable)
            .for_each(|cost| cost.excess = 0);
    }
    let mut total = Cost::default();
    warps.iter().for_each(|&cost| total += cost);
    let worst = (0..warps.len()).rev().max_by_key(|&warp| warps[warp].rank()).unwrap_or(0);
    StepCost { total, worst, worst_rank: warps[worst].rank(), warps }
}

/// By a sector's hash, the last request that had it.
#[derive(Default)]
struct SeenSectors {
    requests: Vec<u8>,
    request: u8,
}

impl SeenSectors {
    const HASH_BITS: u32 = 14;

    /// A quick test that each lane of a global access has one sector, and no other lane has that. It may miss some that do.
    fn is_scattered(&mut self, model: &Model, access: Access, addresses: &[i64]) -> bool {
        if access.space != Space::Global {
            return false;
        } else if self.request == 0 {
            self.requests = vec![0; 1 << Self::HASH_BITS];
            self.request = u8::MAX;
        }
        let request = self.request;
        self.request -= 1;
        let shift = model.sector.trailing_zeros();
        addresses.iter().all(|&address| {
            let sector = address >> shift;
            let hash =
                (sector as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - Self::HASH_BITS);
            std::mem::replace(&mut self.requests[hash as usize], request) != request
                && address.wrapping_add(i64::from(access.span) - 1) >> shift == sector
        })
    }
}

/// The bytes that a request asks for. Those that several lanes share count once.
pub fn distinct_bytes(access: Access, lanes: &[(usize, i64)]) -> u64 {
    let span = i64::from(access.span);
    if lanes.windows(2).all(|pair| pair[1].1.wrapping_sub(pair[0].1) >= span) {
        return lanes.len() as u64 * u64::from(access.bytes());
    }
    let of_run = |(start, length): (u32, u32)| {
        lanes.iter().map(move |&(_, address)| (address.wrapping_add(start.into()), length))
    };
    let mut runs = Vec::from_iter(access.runs().flat_map(of_run));
    runs.sort_unstable();
    let mut end = i64::MIN;
    let new_bytes = runs.into_iter().map(|(start, length)| {
        let from = start.max(end);
        end = end.max(start.saturating_add(length.into()));
        end.abs_diff(from)
    });
    new_bytes.sum()
}

/// One request's [`Cost::work`] and [`Cost::excess`].
pub fn access_cost(
    model: &Model,
    access: Access,
    lanes: &[(usize, i64)],
    scratch: &mut Vec<i64>,
) -> (u64, u64) {
    scratch.clear();
    let ideal = match access.space {
        Space::Local if let Some(passes @ 1..) = simple_passes(model, access, lanes) => {
            return (passes.into(), (passes - 1).into());
        }
        Space::Local => {
            let schedule = Schedule::new(model, access, lanes);
            return (schedule.passes.into(), (schedule.passes - schedule.ideal).into());
        }
        Space::Global => {
            let shift = model.sector.trailing_zeros();
            for (start, length) in access.runs() {
                for &(_, address) in lanes {
                    let first = address.wrapping_add(start.into());
                    for sector in
                        first >> shift..=first.wrapping_add(i64::from(length) - 1) >> shift
                    {
                        if scratch.last() != Some(&sector) {
                            scratch.push(sector);
                        }
                    }
                }
            }
            distinct_bytes(access, lanes).div_ceil(model.sector as u64)
        }
        Space::Constant | Space::Image => {
            scratch.extend(lanes.iter().map(|&(_, address)| address));
            // No order of the lanes would need fewer.
            u64::MAX
        }
    };
    scratch.sort_unstable();
    scratch.dedup();
    (scratch.len() as u64, (scratch.len() as u64).saturating_sub(ideal))
}
