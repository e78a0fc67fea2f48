//! Numbers a program's checks, and turns a failed one into a fault.

use std::collections::HashMap;

use lanescope_trace::{Fault, FaultKind, Variable};

use crate::abi::FailedCheck;
use crate::front::ast::Id;

/// An overrun's value has the offset in this many bits, biased by half their range, and the variable above them.
pub const PRIVATE_OFFSET_BITS: u32 = 20;

#[derive(Default)]
pub struct Checks {
    /// Each check's fault, without what only the run can tell.
    faults: Vec<Fault>,
    /// For a check of a member's index: the other members, with their bytes from the array's start.
    neighbours: HashMap<usize, Neighbours>,
    /// Numbered from 1.
    variables: Vec<Variable>,
    variable_numbers: HashMap<Id, usize>,
}

struct Neighbours {
    element_bytes: i64,
    members: Vec<(String, std::ops::Range<i64>)>,
}

impl Checks {
    pub(crate) fn count(&self) -> usize {
        self.faults.len()
    }

    pub(crate) fn add(&mut self, fault: Fault) -> usize {
        self.faults.push(fault);
        self.faults.len() - 1
    }

    pub(crate) fn set_neighbours(
        &mut self,
        check: usize,
        element_bytes: i64,
        members: Vec<(String, std::ops::Range<i64>)>,
    ) {
        self.neighbours.insert(check, Neighbours { element_bytes, members });
    }

    /// It is 0 once the numbers have run out.
    pub(crate) fn variable_number(&mut self, id: Id, describe: impl FnOnce() -> Variable) -> usize {
        let number = *self.variable_numbers.entry(id).or_insert_with(|| {
            self.variables.push(describe());
            self.variables.len()
        });
        if number >> (u32::BITS - PRIVATE_OFFSET_BITS) == 0 { number } else { 0 }
    }

    fn variable(&self, number: u32) -> Variable {
        self.variables.get((number as usize).wrapping_sub(1)).cloned().unwrap_or_default()
    }

    /// What the check's value means depends on its kind, and is set by the runtime's code for that.
    pub fn fault(&self, failed: &FailedCheck) -> Option<Fault> {
        let FailedCheck { check, group, item, count, value } = *failed;
        let mut fault = self.faults.get(check)?.clone();
        match &mut fault.kind {
            FaultKind::PrivateOverrun { variable, offset, .. } => {
                *variable = self.variable(value >> PRIVATE_OFFSET_BITS);
                let biased = value % (1 << PRIVATE_OFFSET_BITS);
                *offset = i64::from(biased) - (1 << (PRIVATE_OFFSET_BITS - 1));
            }
            FaultKind::MemberOverrun { index, neighbour, .. } => {
                *index = (value as i32).into();
                let Neighbours { element_bytes, members } = &self.neighbours[&check];
                let reached =
                    members.iter().find(|(_, bytes)| bytes.contains(&(*index * element_bytes)));
                *neighbour = reached.map(|(name, _)| name.clone());
            }
            FaultKind::Unset { variable } => *variable = self.variable(value),
            FaultKind::Misaligned { offset, .. } => *offset = value,
            FaultKind::FloatToInteger { bits, .. } => *bits = value,
            FaultKind::Beyond24Bits { value: operand, is_signed } => {
                *operand = if *is_signed { (value as i32).into() } else { value.into() }
            }
            FaultKind::NonFinite { makes_nan, stores_nan, stored_at } => {
                *makes_nan = value & 1 != 0;
                *stores_nan = value & 2 != 0;
                *stored_at = self.faults.get(value as usize >> 2)?.at;
            }
            _ => {}
        }
        fault.group = group;
        fault.item = item;
        fault.count = count;
        Some(fault)
    }
}
