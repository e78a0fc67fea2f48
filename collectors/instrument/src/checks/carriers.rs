//! Finds the reads whose unset bytes only travel on: in a copy, or through arithmetic on vectors, which
//! keeps each component to itself. Those are no mistake until something uses the bytes.

use crate::builtin::Builtin;
use crate::front::ast::{CastKind, Kind, Node, Operator};
use crate::front::types::{Type, Types};
use crate::program::Program;

/// A read of a whole place, or a call of a helper that returns a struct or a vector.
#[derive(Clone, Copy)]
pub struct Carrier<'n> {
    pub node: &'n Node,
    /// It goes through arithmetic, and so is a mistake if it is wholly unset.
    pub is_operand: bool,
}

impl<'n> Carrier<'n> {
    /// The place, unless it is a call.
    pub fn place(self) -> Option<&'n Node> {
        (!self.node.is(Kind::CallExpr)).then(|| self.node.inner[0].without_parens())
    }
}

pub fn is_aggregate(ty: &Type) -> bool {
    matches!(ty, Type::Vector(..) | Type::Record(_))
}

/// Whether the built-in only chooses among its arguments or moves them, and so may leave an unset one unused.
pub fn only_moves(name: &str) -> bool {
    ["select", "bitselect", "cross"].contains(&name)
        || ["shuffle", "sub_group_", "work_group_", "__cu_"].iter().any(|part| name.contains(part))
}

/// Those whose bytes end up, each in its own position, in the value.
pub fn of_value<'n>(value: &'n Node, program: &Program, types: &Types) -> Vec<Carrier<'n>> {
    let mut carriers = Vec::new();
    let mut pending = vec![Carrier { node: value, is_operand: false }];
    while let Some(carrier @ Carrier { node, is_operand }) = pending.pop() {
        let is_read = node.cast == CastKind::LValueToRValue
            || node.is(Kind::AsTypeExpr) && node.inner[0].is_lvalue();
        let ty = types.of(node).ty;
        if is_read || program.callee(node).is_some() && is_aggregate(&ty) {
            carriers.extend(
                carrier
                    .place()
                    .is_none_or(|own| !own.is(Kind::ExtVectorElementExpr))
                    .then_some(carrier),
            );
        } else if matches!(node.kind, Kind::ParenExpr | Kind::AsTypeExpr)
            || node.cast == CastKind::NoOp
        {
            pending.push(Carrier { node: &node.inner[0], is_operand });
        } else if node.is(Kind::ConditionalOperator) && !is_aggregate(&types.of(&node.inner[0]).ty)
        {
            pending.extend(node.inner[1..].iter().map(|node| Carrier { node, is_operand }));
        } else if let Type::Vector(_, count) = ty
            && keeps_components(node, program)
        {
            let is_alike = |operand: &&Node| {
                let own = types.of(operand).ty;
                matches!(own, Type::Vector(_, own) if own == count) && own.size() == ty.size()
            };
            pending.extend(
                node.inner.iter().filter(is_alike).map(|node| Carrier { node, is_operand: true }),
            );
        }
    }
    carriers
}

fn keeps_components(node: &Node, program: &Program) -> bool {
    match (node.callee(), program.builtin(node)) {
        (Some(callee), Some(Builtin::Other | Builtin::PointerAccess(..))) => {
            !only_moves(&callee.name) && !callee.name.ends_with("normalize")
        }
        _ => {
            matches!(node.kind, Kind::BinaryOperator | Kind::UnaryOperator)
                && node.assigned().is_none()
                && node.operator != Operator::Comma
        }
    }
}
