//! Reads and writes of private memory: their bounds, and whether what is read has been set.

use lanescope_trace::{FaultKind, Op, Variable};

use super::private_variables::destination;
use super::spans;
use crate::builtin::Builtin;
use crate::checks::roots::{self, Root};
use crate::front::ast::{Kind, Node};
use crate::front::types::{Memory, Type};
use crate::rewrite::components::chosen_by;
use crate::rewrite::hooks::{alignment_of, pointer_cast, wrap_place};
use crate::rewrite::rewriter::Rewriter;
use crate::rewrite::unset_flows::Destination;

// The bits of a hook's mode.
const WRITE: u8 = 2;
const READ: u8 = 4;
const OPERAND: u8 = 8;
const FOLLOWS: u8 = 16;

/// The bits of a value cover only this many of its bytes.
const FOLLOWED_BYTES: usize = 64;

/// What `private.cl` is told of an access.
pub struct PrivateAccess<'n> {
    /// Where a fault is reported.
    node: &'n Node,
    memory: Memory,
    bytes: usize,
    alignment: usize,
    is_surely_inside: bool,
    mode: u8,
    parts: u64,
    into: String,
    /// Code for scratch memory, where the function's own is out of reach.
    pub spare: Option<&'static str>,
}

impl<'n> PrivateAccess<'n> {
    /// A built-in's read or write of `count` numbers.
    pub fn of_builtin(call: &'n Node, op: Op, number_bytes: usize, count: usize) -> Self {
        let bytes = number_bytes * count;
        let (mode, parts) = match op {
            Op::Load => (READ, bits((0..bytes).step_by(number_bytes))),
            _ => (WRITE, bits(0..bytes)),
        };
        let into = "0".to_owned();
        Self {
            node: call,
            memory: Memory::Private,
            bytes,
            alignment: 1,
            is_surely_inside: false,
            mode,
            parts,
            into,
            spare: None,
        }
    }

    /// Makes a read fail only if all of it is unset. `ignored` is code for a pointer to scratch bits.
    pub fn tolerate_gaps(&mut self, ignored: &str) {
        if self.mode & READ != 0 {
            self.mode |= OPERAND;
            self.into = ignored.to_owned();
        }
    }

    /// The call of the hook, up to its last argument, the pointer. `span` is code for that of `root`.
    pub fn open(self, rewriter: &mut Rewriter, root: Root, span: &str) -> String {
        let Self { node, memory, bytes, mut mode, parts, into, .. } = self;
        let plan = rewriter.settings.plan;
        let alignment = if plan.widest_cast > 1 { self.alignment } else { 1 };
        let follows = plan.private.may_be_unset(root);
        mode |= if follows { FOLLOWS } else { 0 };
        let variable = Variable::default;
        let checks = [
            (
                !self.is_surely_inside,
                FaultKind::PrivateOverrun {
                    writes: mode & WRITE != 0,
                    variable: variable(),
                    offset: 0,
                },
            ),
            (
                !self.is_surely_inside && alignment > 1,
                FaultKind::Misaligned { alignment: alignment as u32, offset: 0 },
            ),
            (follows && mode & READ != 0, FaultKind::Unset { variable: variable() }),
        ];
        let [outside, misaligned, unset] = checks.map(|(is_needed, kind)| match is_needed {
            true => rewriter.check(kind, node).to_string(),
            false => "__ls_NO_CHECK".to_owned(),
        });
        let spare =
            self.spare.map_or_else(|| rewriter.out.declarations.spare(bytes), str::to_owned);
        rewriter.out.needs.generic |= memory == Memory::Generic;
        format!(
            "__ls_{}_variable(__ls, {span}, {outside}, {misaligned}, {alignment}, {unset}, {mode}, {bytes}, {parts:#x}UL, {into}, {spare}, ",
            memory.name()
        )
    }
}

fn bits(bytes: impl IntoIterator<Item = usize>) -> u64 {
    bytes
        .into_iter()
        .take_while(|&byte| byte < FOLLOWED_BYTES)
        .fold(0, |bits, byte| bits | 1 << byte)
}

/// The first byte of each number that a value of this type must have. An array or a union may be partly filled.
fn needed_bytes(ty: &Type) -> u64 {
    let fields = ty.fields().unwrap_or_default();
    match ty {
        Type::Vector(scalar, count) => bits((0..*count).map(|index| index * scalar.bytes())),
        Type::Array(..) => 0,
        Type::Record(_) if fields.iter().skip(1).any(|field| field.offset == 0) => 0,
        Type::Record(_) => (fields.iter().filter(|field| field.offset < FOLLOWED_BYTES))
            .fold(0, |bits, field| bits | needed_bytes(&field.ty) << field.offset),
        _ => 1,
    }
}

pub fn check_place(rewriter: &mut Rewriter, place: &Node) {
    let facts = rewriter.facts;
    let plan = &rewriter.settings.plan.private;
    if place.is(Kind::ParenExpr) || facts.is_component(place) {
        return;
    }
    let Some(root) = roots::of_place(place, facts.types).filter(|&root| plan.has_span(root)) else {
        return;
    };
    let is_surely_inside = roots::is_surely_inside(place, facts.types);
    // Components have no address, so the hook takes the whole vector's.
    let selectors = facts
        .parents
        .above(place)
        .take_while(|above| facts.is_component(above) && above.is_lvalue());
    let selectors = Vec::from_iter(selectors);
    let written = selectors.last().copied().unwrap_or(place);
    let declared = facts.types.of(place);
    let is_needed = (!is_surely_inside || plan.may_be_unset(root)) && declared.ty.has_layout();
    let Some(used) = facts.parents.use_of(written).filter(|_| is_needed) else { return };
    let is_indexed = selectors.iter().any(|own| own.is(Kind::ArraySubscriptExpr));
    if is_indexed && declared.memory == Memory::Generic {
        // The access's own hook has made a pointer of this place.
        return;
    }
    let repeating = Some(used.node).filter(|own| own.is(Kind::ExtVectorElementExpr));
    let bytes = declared.ty.size();
    let (first_bytes, all_bytes) = match declared.ty {
        Type::Vector(..) if is_indexed => (0, bits(0..bytes)),
        Type::Vector(scalar, count) => {
            let mut chosen = chosen_by(facts, selectors.iter().copied().chain(repeating), count);
            chosen.sort_unstable();
            let starts = || {
                chosen.iter().filter(|&&index| index < count).map(|index| index * scalar.bytes())
            };
            let all = if selectors.is_empty() {
                bits(0..bytes)
            } else {
                bits(starts().flat_map(|at| at..at + scalar.bytes()))
            };
            (bits(starts()), all)
        }
        _ => (needed_bytes(&declared.ty), bits(0..bytes)),
    };
    let mut access = PrivateAccess {
        node: repeating.unwrap_or(written),
        memory: declared.memory,
        bytes,
        alignment: alignment_of(facts, place),
        is_surely_inside,
        mode: (u8::from(used.reads) * READ) | (u8::from(used.writes) * WRITE),
        parts: if used.reads { first_bytes } else { all_bytes },
        into: "0".to_owned(),
        spare: is_surely_inside.then_some("0"),
    };
    if rewriter.unset.copies.contains(&used.node.id) {
        access.into =
            format!("&{}", rewriter.out.declarations.variable_for(used.node.id, "offset", "ulong"));
    } else if used.reads && plan.may_be_unset(root) {
        let carry = rewriter
            .unset
            .carries
            .get(&used.node.id)
            .map(|own| (own.destination.clone(), own.is_operand));
        // An update leaves a vector's unset components as they are.
        if let Some((to, is_operand)) =
            carry.or(used.writes.then_some((Destination::Nowhere, true)))
        {
            access.into = destination(rewriter, &to);
            access.mode |= if is_operand { OPERAND } else { 0 };
        }
    }
    let span = spans::code(rewriter, root);
    let open = access.open(rewriter, root, &span);
    wrap_place(rewriter, place, &open, ")");
}

/// Finishes an assignment that copies unset bytes, and checks the second result of a function such as `sincos`.
pub fn check_value(rewriter: &mut Rewriter, node: &Node) {
    let facts = rewriter.facts;
    if rewriter.unset.copies.contains(&node.id)
        && let Some(root) = roots::of_place(&node.inner[0], facts.types)
    {
        let offset = rewriter.out.declarations.variable_for(node.id, "offset", "ulong");
        let unset = destination(rewriter, &Destination::Value(node.id));
        let span = spans::code(rewriter, root);
        let copied = format!(", __ls_copied(__ls, {span}, {offset}, *{unset}), 0))");
        rewriter.wrap(node, format!("(({offset} = ULONG_MAX, *{unset} = 0, "), copied);
    }
    if let Some(Builtin::PointerAccess(op, _)) = facts.program.builtin(node) {
        for pointer in node.inner[1..]
            .iter()
            .filter(|own| facts.recorded_memory(own).is_none())
            .map(Node::unconverted)
        {
            let Some(root) = spans::root_of(rewriter, pointer) else { continue };
            let bytes = facts.type_of(pointer).pointee().map_or(1, |to| to.ty.size().max(1));
            let span = spans::code(rewriter, root);
            let open = PrivateAccess::of_builtin(node, op, bytes, 1).open(rewriter, root, &span);
            let cast = pointer_cast(rewriter, pointer);
            rewriter.wrap(pointer, format!("(({cast}){open}("), ")))");
        }
    }
}
