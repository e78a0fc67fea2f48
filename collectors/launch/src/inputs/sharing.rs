//! Buffers that lie in one allocation, as when a kernel is passed the same one twice.

use std::collections::HashMap;

use lanescope_trace::Alias;

use super::input::{DeviceLimits, Input, Placement, checked_size};
use crate::Error;
use crate::file::{LaunchSpec, Setting};

/// Reads `memory` and `offset`.
pub fn placement(
    spec: &LaunchSpec,
    setting: &Setting,
    limits: DeviceLimits,
) -> Result<Option<Placement>, Error> {
    let keys = setting.table()?;
    let Some(memory) = keys.get("memory") else {
        return keys
            .get("offset")
            .map_or(Ok(None), |offset| Err(offset.error("an `offset` needs a `memory`")));
    };
    let offset = keys.get("offset").map(|setting| {
        match checked_size(setting, spec.count(setting, 0)?.into(), limits.buffer_bytes)? {
            offset if offset.is_multiple_of(limits.alignment.max(1)) => Ok(offset),
            _ => {
                Err(setting.error(format!("this device needs a multiple of {}", limits.alignment)))
            }
        }
    });
    Ok(Some(Placement {
        memory: memory.text()?.to_owned(),
        offset: offset.transpose()?.unwrap_or(0),
    }))
}

/// The buffers that overlap another.
pub fn aliases(inputs: &[Input]) -> Vec<Alias> {
    let placed = inputs.iter().filter_map(|input| match input {
        Input::Buffer { object, contents: bytes, placement: Some(placement) } => {
            Some((*object, placement, placement.offset + bytes.len()))
        }
        _ => None,
    });
    let overlapping = placed.clone().filter(|&(object, own, own_end)| {
        placed.clone().any(|(other, placement, end)| {
            other != object
                && placement.memory == own.memory
                && placement.offset < own_end
                && own.offset < end
        })
    });
    let alias = |(object, own, _): (_, &Placement, _)| {
        let first = overlapping.clone().find(|(_, placement, _)| placement.memory == own.memory);
        Alias::new(object, first.map_or(object, |(first, ..)| first), own.offset as u64)
    };
    overlapping.clone().map(alias).collect()
}

/// Gives overlapping buffers the same bytes: the later parameter's, unless that is all zeros.
/// Returns the size of each shared allocation, by name.
pub fn merge_overlaps(inputs: &mut [Input]) -> HashMap<String, usize> {
    let placed = inputs.iter_mut().filter_map(|input| match input {
        Input::Buffer { contents: bytes, placement: Some(placement), .. } => {
            Some((bytes, placement))
        }
        _ => None,
    });
    let placed = Vec::from_iter(placed);
    let mut allocations = HashMap::<_, Vec<u8>>::new();
    for (bytes, placement) in &placed {
        let allocation = allocations.entry(placement.memory.clone()).or_default();
        allocation.resize(allocation.len().max(placement.offset + bytes.len()), 0);
        if bytes.iter().any(|&byte| byte != 0) {
            allocation[placement.offset..][..bytes.len()].copy_from_slice(bytes);
        }
    }
    for (bytes, placement) in placed {
        let range = placement.offset..placement.offset + bytes.len();
        bytes.copy_from_slice(&allocations[&placement.memory][range]);
    }
    allocations.into_iter().map(|(name, allocation)| (name, allocation.len())).collect()
}
