//! How often warps passed each guard of the compiled code.

use std::collections::BTreeMap;

use foldhash::HashMap;

use crate::{Guard, Launch, SiteKind, Step};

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
        let mut alike = HashMap::<Step, f64>::default();
        for (step, weight) in steps {
            let base = if is_branch(step) { step.base } else { 0 };
            *alike.entry(Step { base, phase: 0, ..step }).or_default() += weight;
        }
        // Sums of floats depend on their order, and an estimate must be the same on every run.
        let mut alike = Vec::from_iter(alike);
        alike.sort_unstable_by_key(|(step, _)| (step.site, step.pattern.0, step.base));
        let mut passages = Self::default();
        for (step, weight) in alike {
            let site = step.site;
            let items = launch.steps.lanes(step);
            passages.add(Guard { site, outcome: None }, items, warp, weight);
            if is_branch(step) {
                for (outcome, items) in by_outcome(launch, step) {
                    passages.add(Guard { site, outcome: Some(outcome) }, &items, warp, weight);
                }
            }
        }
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

/// Each outcome that a branch's step has, with a bitmap of its items.
fn by_outcome(launch: &Launch, step: Step) -> Vec<(i64, Vec<u64>)> {
    let all = launch.steps.lanes(step);
    if launch.steps.is_uniform(step) {
        return vec![(step.base, all.to_vec())];
    }
    // Only a switch has other outcomes than these two.
    let mut plain = [0, 1].map(|outcome| (outcome, vec![0; all.len()]));
    let mut others = BTreeMap::new();
    for (item, outcome) in launch.steps.values(step) {
        let items = match outcome {
            0 | 1 => &mut plain[outcome as usize].1,
            _ => others.entry(outcome).or_insert_with(|| vec![0; all.len()]),
        };
        items[item / 64] |= 1 << (item % 64);
    }
    plain
        .into_iter()
        .filter(|(_, items)| items.iter().any(|&word| word != 0))
        .chain(others)
        .collect()
}
