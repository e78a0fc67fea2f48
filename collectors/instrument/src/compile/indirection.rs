//! Finds the accesses whose addresses come from data that each item loads for itself.

use std::collections::BTreeMap;

use lanescope_trace::{Indirect, Launch};

use super::accesses::AccessSites;
use super::listing::{Effect, Instruction, Listing};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Origin {
    Computed,
    Loaded,
    /// A loop counts on from a loaded value.
    Walking,
}

pub fn indirect_sites(listing: &Listing, sites: &AccessSites, launch: &Launch) -> Vec<Indirect> {
    let steps = (0..launch.steps.len()).map(|index| launch.steps.get(index));
    let mut varies = vec![false; launch.sites.len()];
    steps.for_each(|step| varies[step.site.index()] |= !launch.steps.is_uniform(step));
    let instructions = || listing.blocks.iter().flat_map(|block| &block.instructions);
    let mut origins = vec![Origin::Computed; listing.registers.len()];
    let mut has_changed = true;
    while std::mem::take(&mut has_changed) {
        for instruction in instructions() {
            let inputs = instruction.reads.iter().map(|&register| origins[register]).max();
            let is_count = instruction.name.starts_with("add")
                && instruction.writes.iter().any(|register| instruction.reads.contains(register));
            let origin = match (sites.of(instruction), inputs) {
                (Some(site), _) if varies[site.index()] => Origin::Loaded,
                (None, Some(Origin::Loaded)) if is_count => Origin::Walking,
                (None, Some(origin)) => origin,
                _ => continue,
            };
            // A predicate only chooses, and the results of all calls share one register.
            for &register in
                instruction.writes.iter().filter(|&&own| listing.registers[own].words > 0)
            {
                has_changed |= origin > origins[register];
                origins[register] = origins[register].max(origin);
            }
        }
    }
    let mut found = BTreeMap::new();
    for instruction in instructions() {
        if let Some((site, address)) = sites.of(instruction).zip(address(instruction))
            && origins[address] > Origin::Computed
        {
            *found.entry(site).or_default() |= origins[address] == Origin::Walking;
        }
    }
    found.into_iter().map(|(site, walks)| Indirect::new(site, walks)).collect()
}

fn address(instruction: &Instruction) -> Option<usize> {
    instruction
        .reads
        .first()
        .copied()
        .filter(|_| matches!(instruction.effect, Effect::Access { .. }))
}
