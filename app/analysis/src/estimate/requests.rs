//! What the average request of a compiled access takes, in L1 or in local or constant memory.

use std::collections::BTreeMap;

use foldhash::HashMap;
use lanescope_trace::{Access, Launch, NewPatterns, Op, SiteId, Space, Step};

use super::sample::Sample;
use crate::banks::Schedule;
use crate::cost::{access_cost, for_each_request};
use crate::{Gpu, Model};

/// Of a site's different steps, this many are enough for an average.
const MOST_STEPS: usize = 128;
/// The lines that L1 looks up at once.
const LINES_A_PASS: usize = 4;
/// The widest that one instruction moves for a lane.
const WIDEST: u32 = 16;

#[derive(Clone, Copy, Debug, Default)]
pub struct RequestCost {
    pub passes: f64,
    pub cycles: f64,
    /// With the lanes on consecutive elements.
    pub ideal_cycles: f64,
    pub sectors: f64,
    pub ideal_sectors: f64,
}

pub struct Requests<'a> {
    launch: &'a Launch,
    model: &'a Model,
    gpu: &'a Gpu,
    /// By site: steps that stand for the others, each with its weight.
    typical: BTreeMap<SiteId, Vec<(Step, f64)>>,
}

impl<'a> Requests<'a> {
    pub fn new(launch: &'a Launch, model: &'a Model, gpu: &'a Gpu, sample: &Sample) -> Self {
        let line = i64::from(gpu.memory.line_bytes).max(model.sector as i64);
        let key = |step: Step| (step.site, step.pattern.0, step.base & (line - 1));
        let mut patterns = NewPatterns::default();
        let mut all = Vec::new();
        let mut repeated = HashMap::default();
        let accesses = sample.steps().filter(|(step, _)| launch.site(step.site).access().is_some());
        accesses.for_each(|(step, weight)| match patterns.is_new(step) {
            true => all.push((step, weight)),
            false => repeated.entry(key(step)).or_insert((step, 0.0)).1 += weight,
        });
        all.extend(repeated.into_values());
        all.sort_by_key(|&(step, _)| key(step));
        let mut typical = BTreeMap::<_, Vec<_>>::new();
        for alike in all.chunk_by(|a, b| key(a.0) == key(b.0)) {
            let weight = alike.iter().map(|(_, weight)| weight).sum();
            typical.entry(alike[0].0.site).or_default().push((alike[0].0, weight));
        }
        typical.values_mut().for_each(thin_out);
        Self { launch, model, gpu, typical }
    }

    /// For an instruction of `bytes` a lane, which may do several of the site's accesses or a part of one.
    pub fn cost(&self, site: SiteId, access: Access, bytes: u32) -> RequestCost {
        let is_merged = bytes > access.bytes() && bytes.is_power_of_two();
        let is_piece = bytes < access.bytes() && access.space == Space::Global;
        let done = if is_merged || is_piece {
            Access { span: bytes, components: 1, ..access }
        } else {
            access
        };
        let alignment = if is_merged { i64::from(bytes) } else { 1 };
        let mut sum = RequestCost::default();
        let mut requests = 0.0;
        let mut add = |lanes: &[(usize, i64)], weight: f64| {
            let own = self.of_request(done, lanes);
            sum.passes += weight * own.passes;
            sum.cycles += weight * own.cycles;
            sum.ideal_cycles += weight * own.ideal_cycles;
            sum.sectors += weight * own.sectors;
            sum.ideal_sectors += weight * own.ideal_sectors;
            requests += weight;
        };
        for &(step, weight) in self.typical.get(&site).into_iter().flatten() {
            for_each_request(self.launch, self.model, step, |_, lanes| {
                let aligned = lanes.iter().map(|&(lane, address)| (lane, address & -alignment));
                add(&Vec::from_iter(aligned), weight);
            });
        }
        if !self.typical.contains_key(&site) {
            // No recorded group came this far, so its lanes are taken to be on consecutive elements.
            let lanes = 0..self.model.warp.min(self.launch.info.geometry.items());
            add(&Vec::from_iter(lanes.map(|lane| (lane, lane as i64 * i64::from(done.span)))), 1.0);
        }
        let part = (f64::from(bytes) / f64::from(done.bytes())).min(1.0) / requests;
        let least = self.least_cycles(access);
        RequestCost {
            passes: sum.passes * part,
            cycles: (sum.cycles * part).max(least),
            ideal_cycles: (sum.ideal_cycles * part).max(least),
            sectors: sum.sectors * part,
            ideal_sectors: sum.ideal_sectors * part,
        }
    }

    /// Whether all the lanes of each request have one address.
    pub fn is_uniform(&self, site: SiteId) -> bool {
        let mut is_uniform = true;
        for &(step, _) in self.typical.get(&site).into_iter().flatten() {
            for_each_request(self.launch, self.model, step, |_, lanes| {
                is_uniform &= lanes.iter().all(|&(_, address)| address == lanes[0].1);
            });
        }
        is_uniform
    }

    fn least_cycles(&self, access: Access) -> f64 {
        let memory = &self.gpu.memory;
        let has_own_path = access.space == Space::Local && !memory.l1_holds_local;
        if has_own_path { memory.pass_cycles } else { memory.request_cycles }
    }

    fn of_request(&self, access: Access, lanes: &[(usize, i64)]) -> RequestCost {
        let memory = &self.gpu.memory;
        let mut scratch = Vec::new();
        let pieces = f64::from(access.bytes().div_ceil(WIDEST));
        let cycles =
            |passes: f64| (passes * memory.pass_cycles).max(pieces * self.least_cycles(access));
        if access.space == Space::Local
            || access.space == Space::Constant && memory.constant_in_turns
        {
            let (passes, excess) = access_cost(self.model, access, lanes, &mut scratch);
            let ideal = if access.space == Space::Local { passes - excess } else { 1 };
            let passes = passes as f64;
            let ideal_cycles = cycles(ideal as f64);
            return RequestCost {
                passes,
                cycles: cycles(passes),
                ideal_cycles,
                ..Default::default()
            };
        }
        let global = Access { space: Space::Global, ..access };
        let (sectors, excess) = access_cost(self.model, global, lanes, &mut scratch);
        let in_line = (i64::from(memory.line_bytes) / self.model.sector as i64).max(1);
        scratch.dedup_by_key(|sector| sector.div_euclid(in_line));
        // L1 has banks as local memory has, and looks up each line that a request touches.
        let banks = Schedule::new(self.model, Access { op: Op::Load, ..access }, lanes);
        // Each lane gets its own copy of the data, even where they share an address.
        let least = (lanes.len() * access.bytes() as usize).div_ceil(4 * self.model.banks) as f64;
        let lookups = scratch.len().div_ceil(LINES_A_PASS) as f64;
        let passes = f64::from(banks.passes).max(lookups).max(least);
        RequestCost {
            passes,
            cycles: cycles(passes),
            ideal_cycles: cycles(least.max(banks.ideal.into())),
            sectors: sectors as f64,
            ideal_sectors: (sectors - excess) as f64,
        }
    }
}

/// Keeps steps at equal distances in their summed weight.
fn thin_out(steps: &mut Vec<(Step, f64)>) {
    if steps.len() <= MOST_STEPS {
        return;
    }
    let distance = steps.iter().map(|(_, weight)| weight).sum::<f64>() / MOST_STEPS as f64;
    let mut so_far = distance / 2.0;
    steps.retain_mut(|(_, weight)| {
        so_far += *weight;
        *weight = (so_far / distance).floor() * distance;
        so_far -= *weight;
        *weight > 0.0
    });
}
