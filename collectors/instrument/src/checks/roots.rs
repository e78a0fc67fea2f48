//! The private variable that a place lies in, or the pointer variable through which it is reached.

use crate::front::ast::{CastKind, Kind, Node, Operator};
use crate::front::types::{Memory, Type, Types};

/// Each holds a declaration.
#[derive(Clone, Copy)]
pub enum Root<'n> {
    Variable(&'n Node),
    Pointer(&'n Node),
}

pub fn is_private_variable(declaration: &Node, types: &Types) -> bool {
    let declared = types.of(declaration);
    declaration.kind.is_variable() && declared.memory == Memory::Private && declared.ty.has_layout()
}

pub fn may_point_to_private(ty: &Type) -> bool {
    ty.pointee().is_some_and(|to| matches!(to.memory, Memory::Private | Memory::Generic))
}

pub fn of_place<'n>(place: &'n Node, types: &Types) -> Option<Root<'n>> {
    let place = place.without_parens();
    match place.kind_and_operator() {
        (Kind::DeclRefExpr, _) => {
            place.declaration().filter(|name| is_private_variable(name, types)).map(Root::Variable)
        }
        (Kind::ArraySubscriptExpr | Kind::MemberExpr | Kind::ExtVectorElementExpr, _)
        | (Kind::UnaryOperator, Operator::Star) => match pointer_operand(place, types) {
            Some(pointer) => of_pointer(pointer, types),
            None => of_place(&place.inner[0], types),
        },
        _ => None,
    }
}

pub fn of_pointer<'n>(pointer: &'n Node, types: &Types) -> Option<Root<'n>> {
    if !may_point_to_private(&types.of(pointer).ty) {
        return None;
    }
    let in_variable = || pointer.inner[0].without_parens().declaration().map(Root::Pointer);
    match (pointer.cast, pointer.kind_and_operator()) {
        (CastKind::ArrayToPointerDecay, _) | (_, (Kind::UnaryOperator, Operator::Ampersand)) => {
            of_place(&pointer.inner[0], types)
        }
        (CastKind::LValueToRValue, _)
        | (
            _,
            (Kind::UnaryOperator, Operator::Increment | Operator::Decrement)
            | (Kind::CompoundAssignOperator, _),
        ) => in_variable(),
        (CastKind::BitCast | CastKind::NoOp | CastKind::AddressSpaceConversion, _)
        | (_, (Kind::ParenExpr, _)) => of_pointer(&pointer.inner[0], types),
        (_, (Kind::BinaryOperator, Operator::Plus | Operator::Minus)) => {
            of_pointer(pointer_operand(pointer, types)?, types)
        }
        (_, (Kind::BinaryOperator, Operator::Assign | Operator::Comma)) => {
            of_pointer(pointer.last(), types)
        }
        _ => None,
    }
}

fn pointer_operand<'n>(node: &'n Node, types: &Types) -> Option<&'n Node> {
    node.inner.iter().find(|operand| types.of(operand).ty.pointee().is_some())
}

/// The array that a subscript indexes, if it is one and not a pointer, and the index.
pub fn array_and_index(subscript: &Node) -> Option<(&Node, &Node)> {
    let [first, second] =
        subscript.inner.first_chunk().filter(|_| subscript.is(Kind::ArraySubscriptExpr))?;
    let decayed = first.unconverted();
    (decayed.cast == CastKind::ArrayToPointerDecay)
        .then(|| (decayed.inner[0].without_parens(), second))
}

/// Whether the index is a literal that lies within the array.
pub fn is_literal_within(array: &Node, index: &Node, types: &Types) -> bool {
    let index = index.as_written().integer();
    matches!(types.of(array).ty, Type::Array(_, count) if index.is_some_and(|index| index < count as u64))
}

/// Whether the place lies inside its variable whatever the kernel computes.
pub fn is_surely_inside(place: &Node, types: &Types) -> bool {
    match place.without_parens() {
        name if name.is(Kind::DeclRefExpr) => true,
        member if member.is(Kind::MemberExpr) => {
            pointer_operand(member, types).is_none() && is_surely_inside(&member.inner[0], types)
        }
        other => array_and_index(other).is_some_and(|(array, index)| {
            is_literal_within(array, index, types) && is_surely_inside(array, types)
        }),
    }
}
