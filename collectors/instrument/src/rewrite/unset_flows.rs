//! For each read in a function that may only carry unset bytes on: where those go.

use std::collections::{HashMap, HashSet};

use super::facts::Facts;
use crate::builtin::Builtin;
use crate::checks::bindings::{Binding, Receiver};
use crate::checks::carriers::{self, is_aggregate, only_moves};
use crate::checks::plan::Plan;
use crate::checks::roots::{self, Root};
use crate::front::ast::{CastKind, Id, Kind, Node};
use crate::front::types::{Memory, Type};

/// A helper's parameter that takes the unset bytes of its result. It is null if the caller uses the result at once.
pub const RESULT: &str = "__ls_result_unset";

#[derive(Clone)]
pub enum Destination {
    /// The shadow of the variable with this declaration.
    Variable(Id),
    /// The bits that are kept for this argument or assignment.
    Value(Id),
    Result,
    /// They are not followed further.
    Nowhere,
}

#[derive(Clone)]
pub struct Carry {
    pub destination: Destination,
    /// It is a mistake if the value is wholly unset.
    pub is_operand: bool,
}

/// A read without an entry uses its bytes.
#[derive(Default)]
pub struct UnsetFlows {
    pub carries: HashMap<Id, Carry>,
    /// The assignments that copy unset bytes to their places.
    pub copies: HashSet<Id>,
}

impl UnsetFlows {
    pub fn new(facts: &Facts, plan: &Plan, bindings: &[Binding]) -> Self {
        let mut flows = Self::default();
        if plan.private.watched.is_empty() {
            return flows;
        }
        for node in facts.function.body.descendants() {
            let (values, is_operand) = dead_ends(facts, node);
            values
                .iter()
                .for_each(|value| flows.add(facts, value, &Destination::Nowhere, is_operand));
        }
        bindings.iter().for_each(|binding| flows.add_binding(facts, plan, binding));
        flows
    }

    fn add(&mut self, facts: &Facts, value: &Node, destination: &Destination, is_operand: bool) {
        for carrier in carriers::of_value(value, facts.program, facts.types) {
            let carry = Carry {
                destination: destination.clone(),
                is_operand: is_operand || carrier.is_operand,
            };
            self.carries.insert(carrier.node.id, carry);
        }
    }

    fn add_binding(&mut self, facts: &Facts, plan: &Plan, binding: &Binding) {
        let plan = &plan.private;
        let (destination, is_operand) = match binding.receiver {
            Receiver::Variable(own) if plan.watched.contains(&own.id) => {
                (Destination::Variable(own.id), false)
            }
            Receiver::Parameter(own) if plan.given.contains(&own.id) => {
                (Destination::Value(binding.value.id), false)
            }
            Receiver::Result(own) if plan.giving.contains(&own.id) => (Destination::Result, false),
            Receiver::Assignment(node) => {
                let place = node.inner[0].without_parens();
                let is_copy = node.is_simple_assignment()
                    && !facts.is_component(place)
                    && facts.parents.is_discarded(node)
                    && plan.may_bring_unset(binding, facts.program);
                match roots::of_place(place, facts.types)
                    .filter(|&root| is_copy && plan.may_be_unset(root))
                {
                    Some(root) => {
                        self.copies.insert(node.id);
                        // A pointer may also lead into a variable that has no shadow.
                        (Destination::Value(node.id), matches!(root, Root::Pointer(_)))
                    }
                    None if facts.types.of(place).memory == Memory::Global => return,
                    None => (Destination::Nowhere, true),
                }
            }
            _ => (Destination::Nowhere, true),
        };
        self.add(facts, binding.value, &destination, is_operand);
    }
}

/// The operands of which the node may use only a part, and whether it surely uses some.
fn dead_ends<'n>(facts: &Facts, node: &'n Node) -> (&'n [Node], bool) {
    match (node.callee(), facts.program.builtin(node)) {
        (Some(callee), Some(_)) if only_moves(&callee.name) => (&node.inner[1..], false),
        // An image may have fewer than four channels.
        (_, Some(Builtin::Image(_))) => (&node.inner[1..], true),
        (_, Some(Builtin::Vector { .. }))
            if facts.recorded_memory(node.last()) != Some(Memory::Global) =>
        {
            (&node.inner[1..], true)
        }
        (Some(callee), Some(_)) if callee.name.starts_with("convert_") => (&node.inner[1..], true),
        _ => match node.kind {
            Kind::ConditionalOperator if is_aggregate(&facts.type_of(&node.inner[0])) => {
                (&node.inner, false)
            }
            Kind::MemberExpr | Kind::ExtVectorElementExpr if !node.inner[0].is_lvalue() => {
                (&node.inner, true)
            }
            Kind::InitListExpr => {
                (&node.inner, !matches!(facts.type_of(node), Type::Record(_) | Type::Array(..)))
            }
            _ if node.cast == CastKind::ToVoid => (&node.inner, false),
            _ => (&[], false),
        },
    }
}
