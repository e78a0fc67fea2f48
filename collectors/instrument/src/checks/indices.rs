//! Finds the sums and products of 32-bit integers whose results go into an index.
//!
//! A hash overflows on purpose. So the search does not go through shifts and masks, and through a
//! remainder only to signed numbers, whose overflow is undefined.

use std::collections::HashSet;

use lanescope_trace::Scalar;

use super::bindings::Bindings;
use crate::front::ast::{Id, Kind, Node, Operator};
use crate::front::types::{Type, Types};
use crate::program::Program;

pub fn operations(program: &Program, bindings: &Bindings) -> HashSet<Id> {
    let mut pending: Vec<(&Node, &Types, bool)> = Vec::new();
    for function in &program.functions {
        let types = program.types_in(function);
        for node in function.body.descendants() {
            let is_vector_access = || {
                node.callee().is_some_and(|callee| {
                    callee.name.starts_with("vload") || callee.name.starts_with("vstore")
                })
            };
            let is_arithmetic =
                matches!(node.kind, Kind::BinaryOperator | Kind::CompoundAssignOperator)
                    && node.operator != Operator::Comma;
            if node.is(Kind::ArraySubscriptExpr)
                || is_arithmetic && types.of(node).ty.pointee().is_some()
            {
                pending.extend(node.inner.iter().map(|operand| (operand, types, false)));
            } else if is_vector_access() && node.inner.len() > 2 {
                pending.push((&node.inner[node.inner.len() - 2], types, false));
            }
        }
    }
    let mut found = HashSet::new();
    let mut followed = HashSet::new();
    while let Some((node, types, only_signed)) = pending.pop() {
        let Type::Scalar(scalar) = types.of(node).ty else { continue };
        if scalar.is_float() || node.is_literal() {
            continue;
        }
        let mut follow = |name: Id| {
            let values = bindings.of(name).iter().filter(|binding| binding.keeps_magnitude());
            let is_new = followed.insert((name, only_signed));
            pending
                .extend(values.filter(|_| is_new).map(|own| (own.value, own.types, only_signed)));
        };
        let (operands, only_signed) = match node.kind_and_operator() {
            (Kind::DeclRefExpr, _) => {
                node.declaration().into_iter().for_each(|variable| follow(variable.id));
                continue;
            }
            (Kind::CallExpr, _) if let Some(callee) = program.callee(node) => {
                follow(program.functions[callee].node.id);
                continue;
            }
            (Kind::CallExpr, _)
                if node
                    .callee()
                    .is_some_and(|own| ["min", "max", "clamp"].contains(&&*own.name)) =>
            {
                (&node.inner[1..], only_signed)
            }
            (Kind::ConditionalOperator, _) => (&node.inner[1..], only_signed),
            (Kind::ParenExpr | Kind::ImplicitCastExpr | Kind::CStyleCastExpr, _) => {
                (&node.inner[..], only_signed)
            }
            (Kind::BinaryOperator, Operator::Slash | Operator::Percent) => (&node.inner[..1], true),
            (Kind::BinaryOperator, Operator::Plus | Operator::Minus | Operator::Star) => {
                let is_checked = match (node.operator, scalar) {
                    (Operator::Star, Scalar::Int) => true,
                    (Operator::Star, Scalar::UInt) => !only_signed,
                    (Operator::Plus, Scalar::Int) => !node.inner.iter().any(Node::is_literal),
                    _ => false,
                };
                found.extend(is_checked.then_some(node.id));
                (&node.inner[..], only_signed)
            }
            _ => continue,
        };
        pending.extend(operands.iter().map(|operand| (operand, types, only_signed)));
    }
    found
}
