//! How often warps passed each guard of the compiled code.

use std::collections::BTreeMap;

use foldhash::HashMap;

use crate::{Guard, Launch, NewPatterns, SiteKind, Step};

/// Counts over some of a launch's steps.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Passage {
    /// Times that a group passed.
    pub steps: f64,
    /// Times that a warp did.
    pub warps: f64,
    /// What `warps` would be if each step's lanes lay side by side.
    pub packed_warps: f64,
    pub lanes: f64,
}

#[derive(Clone, Debug, Default)]
pub struct Passages(HashMap<Guard, Passage>);

impl Passages {
    /// `warp` is the lanes in a warp. Each step counts as many times as its weight says.
    pub fn new(launch: &Launch, warp: usize, steps: impl Iterator<Item = (Step, f64)>) -> Self {
        let is_branch = |step: Step| matches!(launch.site(step.site).kind, SiteKind::Branch(_));
        let mut passages = Self::default();
        let mut plain = Default::default();
        let mut add = |step: Step, weight| {
            let site = step.site;
            passages.add(Guard { site, outcome: None }, launch.steps.lanes(step), warp, weight);
            if is_branch(step) {
                by_outcome(launch, step, &mut plain, |outcome, items| {
                    passages.add(Guard { site, outcome: Some(outcome) }, items, warp, weight)
                });
            }
        };
        let mut patterns = NewPatterns::default();
        let mut alike = HashMap::<Step, f64>::default();
        steps.for_each(|(step, weight)| match patterns.is_new(step) {
            true => add(step, weight),
            false => {
                let base = if is_branch(step) { step.base } else { 0 };
                *alike.entry(Step { base, phase: 0, ..step }).or_default() += weight;
            }
        });
        // Sums of floats depend on their order, and an estimate must be the same on every run.
        let mut alike = Vec::from_iter(alike);
        alike.sort_unstable_by_key(|(step, _)| (step.site, step.pattern.0, step.base));
        alike.into_iter().for_each(|(step, weight)| add(step, weight));
        passages
    }

    /// `items` is a bitmap.
    fn add(&mut self, guard: Guard, items: &[u64], warp: usize, weight: f64) {
        let lanes: usize = items.iter().map(|word| word.count_ones() as usize).sum();
        let mut warps = 0;
        let mut next_warp_start = 0usize;
        for (start, &word) in (0..).step_by(64).zip(items) {
            while let Some(rest @ 1..) =
                word.checked_shr(next_warp_start.saturating_sub(start) as u32)
            {
                let item = next_warp_start.max(start) + rest.trailing_zeros() as usize;
                next_warp_start = (item / warp + 1) * warp;
                warps += 1;
            }
        }
        let passage = self.0.entry(guard).or_default();
        passage.steps += weight;
        passage.warps += weight * f64::from(warps);
        passage.packed_warps += weight * lanes.div_ceil(warp) as f64;
        passage.lanes += weight * lanes as f64;
    }

    pub fn of(&self, guard: Guard) -> Passage {
        self.0.get(&guard).copied().unwrap_or_default()
    }
}

/// Calls `visit` with each outcome that a branch's step has, and a bitmap of its items. `plain` is room for two.
fn by_outcome(
    launch: &Launch,
    step: Step,
    plain: &mut [Vec<u64>; 2],
    mut visit: impl FnMut(i64, &[u64]),
) {
    let all = launch.steps.lanes(step);
    if launch.steps.is_uniform(step) {
        return visit(step.base, all);
    }
    let [failing, passing] = plain;
    passing.clear();
    passing.resize(all.len(), 0);
    // Only a switch has other outcomes than 0 and 1.
    let mut others = BTreeMap::new();
    launch.steps.values(step).for_each(|(item, outcome)| {
        let bit = 1 << (item % 64);
        match outcome {
            0 | 1 => passing[item / 64] |= bit * outcome as u64,
            _ => others.entry(outcome).or_insert_with(|| vec![0; all.len()])[item / 64] |= bit,
        }
    });
    failing.clear();
    failing.extend(all);
    for items in others.values().chain([&*passing]) {
        failing.iter_mut().zip(items).for_each(|(own, other)| *own &= !other);
    }
    let outcomes = [(&0, &*failing), (&1, &*passing)].into_iter().chain(&others);
    for (&outcome, items) in outcomes.filter(|(_, items)| items.iter().any(|&word| word != 0)) {
        visit(outcome, items);
    }
}
