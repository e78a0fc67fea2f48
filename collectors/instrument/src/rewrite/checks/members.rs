//! An index that leaves an array which is a member of a struct. It may stay inside the buffer.

use lanescope_trace::FaultKind;

use crate::builtin::Builtin;
use crate::checks::roots::{array_and_index, is_literal_within};
use crate::front::ast::{CastKind, Kind, Node};
use crate::front::types::Type;
use crate::rewrite::facts::Facts;
use crate::rewrite::rewriter::Rewriter;

pub fn check_index(rewriter: &mut Rewriter, subscript: &Node) {
    let facts = rewriter.facts;
    let Some((array, index)) =
        array_and_index(subscript).filter(|(array, _)| array.is(Kind::MemberExpr))
    else {
        return;
    };
    let Type::Array(element, elements) = facts.type_of(array) else { return };
    let holder = facts.type_of(&array.inner[0]);
    let fields = holder.pointee().map_or(&holder, |to| &to.ty).fields().unwrap_or_default();
    let Some(own) = fields.iter().find(|field| *field.name == *array.name) else { return };
    let others = || fields.iter().filter(|field| field.name != own.name);
    // A last member of one element stands for data of any length, and a union's members overlap anyway.
    let is_open_ended = elements <= 1 && others().all(|field| field.offset < own.offset);
    let is_in_union = others().any(|field| field.offset == own.offset);
    if is_open_ended || is_in_union || is_literal_within(array, index, facts.types) {
        return;
    }
    let Some(writes) = is_written(facts, subscript) else { return };
    let member = own.name.clone();
    let kind = FaultKind::MemberOverrun {
        writes,
        member,
        elements: elements as u64,
        index: 0,
        neighbour: None,
    };
    let check = rewriter.check(kind, subscript);
    let neighbours = others().map(|field| {
        let start = field.offset as i64 - own.offset as i64;
        (field.name.clone(), start..start + field.ty.size() as i64)
    });
    rewriter.out.checks.set_neighbours(check, element.size() as i64, neighbours.collect());
    rewriter.wrap(index, format!("__ls_member_index(__ls, {check}, {elements}, ("), "))");
}

/// None if only the address of the place, or of a part of it, is taken. That may lie just past the end.
fn is_written(facts: &Facts, place: &Node) -> Option<bool> {
    if let Some(used) = facts.parents.use_of(place) {
        return Some(used.writes);
    }
    let parent = facts.parents.of(place)?;
    let mut users = facts.parents.above(parent).filter(|own| !own.is(Kind::ImplicitCastExpr));
    match parent.kind {
        Kind::MemberExpr | Kind::ExtVectorElementExpr | Kind::ArraySubscriptExpr => {
            is_written(facts, parent)
        }
        _ if parent.cast == CastKind::ArrayToPointerDecay => {
            is_written(facts, users.next().filter(|user| user.is(Kind::ArraySubscriptExpr))?)
        }
        _ if parent.is_address_of() => {
            matches!(facts.program.builtin(users.next()?), Some(Builtin::PointerAccess(..)))
                .then_some(true)
        }
        _ => None,
    }
}
