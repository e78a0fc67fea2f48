//! Follows each float, to find the operation that made a NaN or an infinity which is then stored.
//!
//! This splits expressions that a driver would fuse, so the results of such a run are not kept.

use lanescope_trace::{FaultKind, Op, Scalar};

use crate::builtin::Builtin;
use crate::front::ast::{CastKind, Kind, Node, Operator};
use crate::front::types::{Memory, Type};
use crate::rewrite::facts::Facts;
use crate::rewrite::rewriter::Rewriter;

#[derive(PartialEq)]
enum Role {
    Operation,
    /// It comes from memory, or is written out.
    Given,
    /// A private variable, or what a helper returns.
    Variable,
}

fn is_float(ty: &Type) -> bool {
    matches!(ty.numbers(), Some((Scalar::Float | Scalar::Double, _)))
}

/// None for a node that only hands on its operands.
fn role(facts: &Facts, node: &Node) -> Option<Role> {
    Some(match (node.kind_and_operator(), facts.program.builtin(node)) {
        _ if node.is_literal() => Role::Given,
        (
            _,
            Some(
                Builtin::Vector { .. }
                | Builtin::Image(_)
                | Builtin::PointerAccess(Op::Atomic | Op::Load, _),
            ),
        ) => Role::Given,
        (_, Some(Builtin::Other | Builtin::PointerAccess(..))) => match node
            .callee()
            .map(|own| &*own.name)
        {
            Some("nan") => Role::Given,
            Some(name) if name.starts_with("__cu_") || name.contains("sub_group") => Role::Variable,
            _ => Role::Operation,
        },
        ((Kind::CallExpr | Kind::AsTypeExpr, _), _) => Role::Variable,
        (
            (
                Kind::BinaryOperator,
                Operator::Plus | Operator::Minus | Operator::Star | Operator::Slash,
            ),
            _,
        )
        | ((Kind::CompoundAssignOperator, _), _) => Role::Operation,
        _ if node.cast == CastKind::FloatingCast => Role::Operation,
        _ if node.cast != CastKind::LValueToRValue => return None,
        _ if facts.types.of(&node.inner[0]).memory == Memory::Private => Role::Variable,
        _ => Role::Given,
    })
}

pub fn check(rewriter: &mut Rewriter, node: &Node) {
    let facts = rewriter.facts;
    rewriter.out.needs.non_finite = true;
    let is_plain_literal = || {
        let is_part = facts
            .parents
            .of(node)
            .is_some_and(|parent| parent.is_expression() && parent.is_literal());
        node.is_literal()
            && (is_part
                || node.descendants().all(|part| part.inner.len() < 2 && part.callee().is_none()))
    };
    if is_float(&facts.type_of(node))
        && !node.is(Kind::ParenExpr)
        && !node.is(Kind::InitListExpr)
        && !is_plain_literal()
    {
        role(facts, node).into_iter().for_each(|role| follow(rewriter, node, role));
    }
    match (node.assigned(), facts.program.builtin(node)) {
        (Some(place), _) if facts.types.of(place).memory != Memory::Private => {
            check_store(rewriter, place, node)
        }
        (_, Some(Builtin::Vector { op: Op::Store, .. }))
            if facts.recorded_memory(node.last()).is_some() =>
        {
            check_store(rewriter, node, &node.inner[1])
        }
        (_, Some(Builtin::Image(Op::Store) | Builtin::PointerAccess(Op::Atomic, _))) => {
            check_store(rewriter, node, node.last())
        }
        _ => {}
    }
}

fn new_check(rewriter: &mut Rewriter, node: &Node) -> usize {
    let stored_at = rewriter.facts.at(node);
    rewriter.check(FaultKind::NonFinite { makes_nan: false, stores_nan: false, stored_at }, node)
}

fn follow(rewriter: &mut Rewriter, node: &Node, own_role: Role) {
    let facts = rewriter.facts;
    let mut above = facts
        .parents
        .above(node)
        .take_while(|own| own.is_expression() && is_float(&facts.type_of(own)));
    let user = above
        .find(|own| role(facts, own).is_some())
        .filter(|own| role(facts, own) == Some(Role::Operation));
    let check = match own_role {
        Role::Operation => new_check(rewriter, node).to_string(),
        Role::Given => "__ls_NO_CHECK".to_owned(),
        Role::Variable => "__ls_VARIABLE".to_owned(),
    };
    let [operands, user] =
        [Some(node).filter(|_| own_role == Role::Operation), user].map(|operation| {
            let classes = |own: &Node| {
                format!("&{}", rewriter.out.declarations.variable_for(own.id, "classes", "uint"))
            };
            operation.map_or("0".to_owned(), classes)
        });
    rewriter.pass_through(node, "NUMBER", &[check, operands, user]);
}

fn check_store(rewriter: &mut Rewriter, place: &Node, value: &Node) {
    let facts = rewriter.facts;
    let ty = facts.type_of(value);
    if is_float(&ty) {
        let store = new_check(rewriter, place);
        return rewriter.pass_through(value, "STORED", &[store.to_string()]);
    }
    let mut runs = Vec::new();
    match ty {
        // Lowering moves a struct as words, whatever its members are.
        Type::Vector(..) | Type::Record(_) if facts.program.source.lowering.is_some() => {
            runs.push((0, ty.size() / 4, 4))
        }
        _ => add_floats(&ty, 0, &mut runs),
    }
    if !runs.is_empty() && (ty.spell().is_some() || facts.is_named_at_top(value)) {
        let store = new_check(rewriter, place);
        rewriter.observe(value, &facts.value_type(value), |_, copy| {
            let classes = runs.iter().map(|(offset, count, bytes)| {
                format!(
                    "__ls_classes((__private const char *)&{copy} + {offset}, {count}, {bytes})"
                )
            });
            format!("__ls_note_store(__ls, {store}, {})", Vec::from_iter(classes).join(" | "))
        });
    }
}

/// Adds each run of floats in a value: its offset, how many there are, and the bytes of each.
fn add_floats(ty: &Type, offset: usize, runs: &mut Vec<(usize, usize, usize)>) {
    match (ty.flatten().0.numbers(), ty.numbers()) {
        (Some((scalar @ (Scalar::Float | Scalar::Double), _)), own) => runs.push((
            offset,
            own.map_or(ty.size() / scalar.bytes(), |(_, count)| count),
            scalar.bytes(),
        )),
        _ => ty
            .fields()
            .into_iter()
            .flatten()
            .for_each(|field| add_floats(&field.ty, offset + field.offset, runs)),
    }
}
