//! Finds the events that need not be stored, because the flow and a lane's other events tell them.
//! They are about half of a usual kernel's.
//!
//! - A barrier with constant flags is reached by the active lanes.
//! - A loop went on unless its test's event comes next, provided that its body always stores some event.
//! - An `if` failed unless its event comes next, provided that a lane always stores some event before it
//!   comes to the `if` again.

use std::collections::BTreeMap;

use crate::{Flow, Probe};

/// Each probe that has such an event, and that event's value. The last of `functions` is the kernel, and
/// `barriers` has the values of those with constant flags.
pub fn events(functions: &[Flow], barriers: &BTreeMap<Probe, i64>) -> BTreeMap<Probe, i64> {
    let mut search = Search { barriers, implied: BTreeMap::new() };
    for (index, flow) in functions.iter().enumerate() {
        search.visit(flow, Place { is_in_order: index + 1 == functions.len(), is_separated: true });
    }
    search.implied
}

struct Search<'a> {
    barriers: &'a BTreeMap<Probe, i64>,
    implied: BTreeMap<Probe, i64>,
}

/// How a part of the flow is reached.
#[derive(Clone, Copy)]
struct Place {
    /// Not in a helper or an operand, where only stored events tell the order.
    is_in_order: bool,
    /// Each way round to here again stores an event.
    is_separated: bool,
}

impl Search<'_> {
    fn visit(&mut self, flow: &Flow, place: Place) {
        match flow {
            Flow::Sequence(parts) => parts.iter().for_each(|part| self.visit(part, place)),
            Flow::Operands { operands, .. } => {
                let place = Place { is_in_order: false, ..place };
                operands.iter().for_each(|(_, part)| self.visit(part, place));
            }
            Flow::Value { probe, .. } if place.is_in_order => {
                self.implied.extend(self.barriers.get_key_value(probe));
            }
            Flow::If { test, then, otherwise } => {
                if place.is_in_order && place.is_separated {
                    self.implied.insert(test.probe, 0);
                }
                self.visit(then, place);
                self.visit(otherwise, place);
            }
            Flow::Loop { condition, test, body, .. } => {
                let place = Place { is_separated: place.is_separated && test.is_some(), ..place };
                self.visit(condition, place);
                self.visit(body, place);
                if let Some(test) = test.filter(|_| self.always_stores(body)) {
                    self.implied.insert(test.probe, 1);
                }
            }
            Flow::Repeat { body, .. } => self.visit(body, Place { is_separated: false, ..place }),
            Flow::Switch { body, .. } | Flow::Scope { body, .. } => self.visit(body, place),
            _ => {}
        }
    }

    /// Whether one fixed part stores an event for each lane that enters, before the lane can leave.
    fn always_stores(&self, flow: &Flow) -> bool {
        let may_jump = |part: &Flow| part.any(&|own| matches!(own, Flow::Jump(_)));
        match flow {
            Flow::Sequence(parts) => {
                let decide = |part| match self.always_stores(part) {
                    true => Some(true),
                    false => may_jump(part).then_some(false),
                };
                parts.iter().find_map(decide).unwrap_or(false)
            }
            Flow::Access { .. } => true,
            Flow::Value { probe, .. } => !self.implied.contains_key(probe),
            Flow::If { test, .. } => !self.implied.contains_key(&test.probe),
            Flow::Loop { condition, test, tests_first, .. } => {
                *tests_first && test.is_some() && !may_jump(condition)
            }
            Flow::Operands { operands, .. } => {
                !may_jump(flow) && operands.iter().any(|(_, part)| self.always_stores(part))
            }
            Flow::Scope { body, .. } => self.always_stores(body),
            _ => false,
        }
    }
}
