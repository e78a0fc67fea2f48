//! Loads and stores: `E` becomes `*(T *)hook(&E)`, which records the address and checks it.

use lanescope_trace::{Op, Role};

use super::components::swizzle;
use super::facts::Facts;
use super::hooks::{Footprint, alignment_of, hook_place, hook_pointer, new_hook};
use super::operands::{Operand, unordered};
use super::rewriter::Rewriter;
use crate::Flow;
use crate::front::ast::{Kind, Node};
use crate::front::types::{Memory, Type};

/// A place, split into a vector and the components that it selects, as in `v[i].xy`.
struct Components<'n> {
    /// The part that has an address. With `through_pointer` it is a pointer, as in `p->x`.
    base_place: &'n Node,
    through_pointer: bool,
    /// The selected components, or `None` for all of them.
    chosen: Option<Vec<usize>>,
    /// The flows of components that are selected by a computed index.
    indices: Vec<Operand>,
}

/// Rewrites a use of the lvalue `place`.
pub fn rewrite_access(rewriter: &mut Rewriter, place: &Node, ops: &[Op]) -> Flow {
    let facts = rewriter.facts;
    let declared = facts.types.of(place);
    let memory = memory_of(facts, place);
    if memory == Memory::Private || matches!(declared.ty, Type::Opaque(_) | Type::Void) {
        return rewrite_address(rewriter, place);
    }
    let Components { base_place, chosen, mut indices, through_pointer } =
        split_components(rewriter, place, memory);
    let ty = facts.type_of(base_place);
    let alignment = match ty.pointee().filter(|_| through_pointer) {
        Some(to) => to.alignment(),
        None => alignment_of(facts, base_place),
    };
    let ty = ty.pointee().filter(|_| through_pointer).map_or(&ty, |to| &to.ty);
    let footprint = match (chosen, ty) {
        (Some(chosen), Type::Vector(scalar, _)) => {
            Footprint::of_components(&chosen, scalar.bytes())
        }
        (_, Type::Record(_) | Type::Vector(_, 3)) => Footprint::whole(ty.size(), Role::Padded),
        _ if ops == [Op::Load] && facts.is_expected_value(place) => {
            Footprint::whole(ty.size(), Role::Expected)
        }
        _ => Footprint::whole(ty.size(), Role::Plain),
    };
    if footprint.span == 0 {
        return rewrite_address(rewriter, place);
    }
    rewriter.out.needs.widest = rewriter.out.needs.widest.max(ty.size());
    indices.push(rewriter.operand(|rewriter| {
        let operands = rewriter.expression(base_place);
        let hook = new_hook(rewriter, place, memory, ops, Footprint { alignment, ..footprint });
        if through_pointer {
            hook_pointer(rewriter, base_place, &hook);
        } else {
            hook_place(rewriter, base_place, &hook);
        }
        Flow::sequence([operands, hook.flow])
    }));
    unordered(indices, None)
}

/// Components have no address, so the hook must take the whole vector's.
fn split_components<'n>(
    rewriter: &mut Rewriter,
    place: &'n Node,
    memory: Memory,
) -> Components<'n> {
    let facts = rewriter.facts;
    let mut base_place = place.without_parens();
    let mut chosen = None::<Vec<usize>>;
    let mut indices = Vec::new();
    let mut through_pointer = false;
    while let Some(base) = vector_base(facts, base_place).filter(|_| !through_pointer) {
        let mut ty = facts.type_of(base);
        if let Some(to) = ty.pointee() {
            ty = to.ty.clone();
            through_pointer = true;
        }
        let Some((scalar, width)) = ty.numbers() else { break };
        if base_place.is(Kind::ExtVectorElementExpr) {
            let own = swizzle(facts.tokens.text(base_place.span.last), width);
            chosen = Some(chosen.map_or(own.clone(), |outer| {
                outer.iter().map(|&i| own[i.min(own.len() - 1)]).collect()
            }));
        } else if vector_base(facts, base.without_parens()).is_some() {
            // A computed component of a swizzle counts as the whole swizzle.
            chosen = None;
            indices.push(rewriter.operand(|rewriter| rewriter.expression(&base_place.inner[1])));
        } else {
            rewriter.wrap(base, format!("(({}{scalar} *)&(", memory.qualifier()), "))");
            break;
        }
        base_place = base.without_parens();
    }
    Components { base_place, chosen, indices, through_pointer }
}

/// Rewrites only the computation of a place's address, for a place that is not recorded.
fn rewrite_address(rewriter: &mut Rewriter, place: &Node) -> Flow {
    if place.is(Kind::ExtVectorElementExpr) {
        rewriter.operands(&place.inner)
    } else {
        rewriter.expression(place)
    }
}

/// The address space of a place. A swizzle that repeats a component is no lvalue, and its own type
/// names no space, so its vector's space is used.
fn memory_of(facts: &Facts, place: &Node) -> Memory {
    match place.inner.first().filter(|_| place.is(Kind::ExtVectorElementExpr)) {
        Some(base) => facts.points_to(base).unwrap_or_else(|| {
            if base.is_lvalue() { memory_of(facts, base) } else { Memory::Private }
        }),
        None => facts.types.of(place).memory,
    }
}

/// The vector, or pointer to one, that `node` picks components from.
fn vector_base<'n>(facts: &Facts, node: &'n Node) -> Option<&'n Node> {
    facts.is_component(node).then(|| &node.inner[0])
}
