//! The call of the runtime that records an address and checks its bounds.

use lanescope_trace::{Access, FaultKind, Op, Role, SiteKind, Space};

use super::facts::Facts;
use super::origins::{ObjectCode, Origin};
use super::rewriter::Rewriter;
use crate::front::ast::{Kind, Node};
use crate::front::types::{Memory, Type};
use crate::{Categories, Flow, Probe, abi};

/// The bytes that an access touches, relative to a pointer.
#[derive(Clone, Copy)]
pub struct Footprint {
    pub offset: usize,
    pub span: usize,
    pub components: u16,
    pub role: Role,
    /// What the pointer must be a multiple of.
    pub alignment: usize,
}

impl Footprint {
    pub fn whole(span: usize, role: Role) -> Self {
        Self { offset: 0, span, components: 1, role, alignment: 1 }
    }

    pub fn of_components(indices: &[usize], component_bytes: usize) -> Self {
        let mask = indices.iter().fold(0u16, |mask, index| mask | 1 << index);
        let skipped = mask.trailing_zeros() as usize;
        let mask = mask >> mask.trailing_zeros();
        let spanned = (u16::BITS - mask.leading_zeros()) as usize;
        Self {
            offset: skipped * component_bytes,
            span: spanned * component_bytes,
            components: if mask.count_ones() as usize == spanned { 1 } else { mask },
            role: Role::Plain,
            alignment: 1,
        }
    }
}

/// A call of the runtime's access hook, still without its object and pointer arguments.
pub struct Hook {
    pub flow: Flow,
    head: String,
    tail: String,
}

impl Hook {
    /// The call up to its last argument, the pointer.
    pub fn open(&self, object: &str) -> String {
        format!("{}, {object}, {}, ", self.head, self.tail)
    }
}

/// Whether an access emits events.
pub struct Recording {
    pub recorded: bool,
    /// It does so whatever the annotations say, because [`crate::Focus`] names it.
    pub forced: bool,
}

/// Decides whether an access to these spaces is recorded, and notes it if it may not be.
pub fn decide_recording(
    rewriter: &mut Rewriter,
    node: &Node,
    probe: Probe,
    spaces: &[Space],
    writes_local: bool,
) -> Recording {
    let at = rewriter.facts.at(node);
    let context = rewriter.scopes.context();
    let forced = rewriter.settings.focus.accesses.contains(&at);
    let is_certain = |space: &Space| context.must_record.meets(Categories::of(*space));
    if !forced && !spaces.iter().all(is_certain) {
        rewriter.out.probes.unrecorded.push((probe, at));
        rewriter.out.probes.misses_local_stores |= writes_local && !is_certain(&Space::Local);
    }
    let is_possible = |space: &Space| context.may_record.meets(Categories::of(*space));
    Recording { recorded: forced || spaces.iter().any(is_possible), forced }
}

/// Makes the probe, the sites and the hook for an access that the user wrote as `node`.
pub fn new_hook(
    rewriter: &mut Rewriter,
    node: &Node,
    memory: Memory,
    ops: &[Op],
    footprint: Footprint,
) -> Hook {
    let Footprint { offset, span, components, role, alignment } = footprint;
    let probe = rewriter.out.probes.add_access(memory);
    let writes = ops != [Op::Load];
    let Recording { recorded, forced } = decide_recording(
        rewriter,
        node,
        probe,
        memory.spaces(),
        writes && memory.spaces().contains(&Space::Local),
    );
    rewriter.out.needs.add_access(memory, span);
    let mut flow = Flow::NOTHING;
    if recorded {
        let accesses = memory.spaces().iter().flat_map(|&space| {
            ops.iter().map(move |&op| Access { space, op, role, span: span as u32, components })
        });
        let sites = accesses.map(|access| rewriter.site(SiteKind::Access(access), node)).collect();
        flow = Flow::Access { probe, sites, forced };
    }
    // The bits say that it is recorded, that it writes, and that it reads.
    let mut mode =
        usize::from(recorded) | usize::from(writes) << 1 | usize::from(ops != [Op::Store]) << 2;
    if alignment > 1 && rewriter.settings.plan.widest_cast > 1 {
        let alignment = alignment.min(abi::PADDING) as u32;
        let check = rewriter.check(FaultKind::Misaligned { alignment, offset: 0 }, node);
        rewriter.out.needs.alignments = true;
        mode |= check << 8 | (alignment.ilog2() as usize) << 5;
    }
    let head = format!("__ls_{}_access(__ls, {}, {mode}", memory.name(), probe.0);
    Hook { flow, head, tail: format!("{offset}, {span}") }
}

/// Code for a pointer's type.
pub fn pointer_cast(rewriter: &Rewriter, pointer: &Node) -> String {
    let written = rewriter.facts.written_type(pointer);
    written.unwrap_or_else(|| format!("__typeof__(&*({}))", rendered(rewriter, pointer)))
}

/// What the address of a place must be a multiple of.
pub fn alignment_of(facts: &Facts, place: &Node) -> usize {
    if is_in_packed(facts, place) { 1 } else { facts.types.of(place).alignment() }
}

/// Sends the pointer expression `pointer` through the hook.
pub fn hook_pointer(rewriter: &mut Rewriter, pointer: &Node, hook: &Hook) {
    let cast = pointer_cast(rewriter, pointer);
    let origin = rewriter.origins.of_pointer(pointer);
    let (open, close) = text_around_pointer(rewriter, origin, hook);
    rewriter.wrap(pointer, format!("(({cast}){open}("), format!("){close})"));
}

/// Sends the address of `place` through the hook.
pub fn hook_place(rewriter: &mut Rewriter, place: &Node, hook: &Hook) {
    let origin = rewriter.origins.of_place(place);
    let (open, close) = text_around_pointer(rewriter, origin, hook);
    wrap_place(rewriter, place, &open, close);
}

/// Makes the place the one that a call returns, which is given the place's address between `open` and `close`.
pub fn wrap_place(rewriter: &mut Rewriter, place: &Node, open: &str, close: &str) {
    let facts = rewriter.facts;
    let declared = facts.types.of(place);
    let space = declared.memory.qualifier();
    if let Some(ty) = declared.ty.spell().filter(|_| is_in_packed(facts, place)) {
        // A plain pointer would promise an alignment that the member lacks.
        let cast = format!("{space}struct __attribute__((packed)) {{ {ty} value; }} *");
        return rewriter.wrap(place, format!("((({cast}){open}&("), format!("){close})->value)"));
    }
    let volatile = if place.ty.qual_type.contains("volatile") { "volatile " } else { "" };
    let ty = (facts.written_type(place))
        .or_else(|| {
            declared
                .ty
                .numbers()
                .and(declared.ty.spell())
                .map(|ty| format!("{volatile}{space}{ty}"))
        })
        .unwrap_or_else(|| format!("__typeof__({})", rendered(rewriter, place)));
    rewriter.wrap(place, format!("(*({ty} *){open}&("), format!("){close})"));
}

/// The text to go before and after the hook's pointer argument. The origin is computed first, as
/// evaluating the pointer may change the variables that the origin reads.
fn text_around_pointer(
    rewriter: &mut Rewriter,
    origin: Origin,
    hook: &Hook,
) -> (String, &'static str) {
    let ObjectCode { setup, id } = rewriter.origins.store(origin, &mut rewriter.out.declarations);
    match setup {
        None => (hook.open(&id), ")"),
        Some(setup) => (format!("({setup}, {}", hook.open(&id)), "))"),
    }
}

fn rendered(rewriter: &Rewriter, node: &Node) -> String {
    rewriter.out.edits.render(rewriter.facts.tokens, node.span)
}

fn is_in_packed(facts: &Facts, place: &Node) -> bool {
    let Some(base) = place
        .inner
        .first()
        .filter(|_| place.is(Kind::MemberExpr) || place.is(Kind::ArraySubscriptExpr))
    else {
        return false;
    };
    match facts.type_of(base.as_written()) {
        Type::Pointer(to) => place.is(Kind::MemberExpr) && to.ty.is_packed(),
        ty => ty.is_packed() || is_in_packed(facts, base.as_written()),
    }
}
