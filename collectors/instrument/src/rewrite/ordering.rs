//! Fences and atomics, as far as they order other accesses.

use lanescope_trace::{BarrierKind, Order, SiteKind};

use super::edits::original;
use super::facts::Facts;
use super::rewriter::Rewriter;
use crate::Flow;
use crate::builtin::Builtin;
use crate::front::ast::Node;
use crate::lowering::BLOCK_FENCE;

/// Of a fence, an atomic or a barrier. An order that is not written out is taken to be the strongest.
pub fn order_of(facts: &Facts, call: &Node) -> Order {
    let name = call.callee().map_or("", |callee| &callee.name);
    let words =
        Vec::from_iter((call.span.first..=call.span.last).map(|token| facts.tokens.text(token)));
    let has = |wanted: &[&str]| words.iter().any(|word| wanted.contains(word));
    let is_strong = match facts.program.builtin(call) {
        Some(Builtin::Fence) => true,
        Some(Builtin::Barrier(_)) => {
            words.iter().any(|word| word.starts_with("memory_scope_") && word.contains("device"))
        }
        // Those of OpenCL 1 are relaxed.
        _ => {
            ["load", "store", "exchange", "fetch_", "flag_"].iter().any(|part| name.contains(part))
        }
    };
    let first_order = words.iter().find_map(|word| word.strip_prefix("memory_order_"));
    let mut order = Order::default();
    order.acquires = is_strong && !matches!(first_order, Some("relaxed" | "release"));
    order.releases = is_strong && !matches!(first_order, Some("relaxed" | "acquire"));
    order.is_within_group = has(&[
        "memory_scope_work_item",
        "memory_scope_sub_group",
        "memory_scope_work_group",
        BLOCK_FENCE,
    ]);
    order.is_discarded = matches!(facts.program.builtin(call), Some(Builtin::PointerAccess(..)))
        && facts.parents.is_discarded(call);
    order
}

pub fn rewrite_fence(rewriter: &mut Rewriter, call: &Node) -> Flow {
    let facts = rewriter.facts;
    let arguments = rewriter.operands(&call.inner[1..]);
    let Some(flags) = call.inner.get(1).filter(|flags| facts.is_pure(flags)) else {
        return arguments;
    };
    let probe = rewriter.out.probes.add();
    let site = rewriter.site(SiteKind::Barrier(BarrierKind::Fence), call);
    rewriter.out.sites.get_mut(site).order = order_of(facts, call);
    let hook = format!("__ls_fence(__ls, {}, 0, {})", probe.0, original(facts.tokens, flags.span));
    rewriter.out.edits.precede(call.span, &hook);
    Flow::sequence([Flow::value(probe, Some(site)), arguments])
}

/// Records whether a compare-and-swap swapped. One that did not has written nothing.
pub fn record_swap(rewriter: &mut Rewriter, call: &Node) -> Flow {
    let facts = rewriter.facts;
    let ty = facts.value_type(call);
    let mut swapped = String::new();
    // Those of OpenCL 2 return whether they did.
    if call.callee().is_some_and(|callee| callee.name.ends_with("cmpxchg")) {
        let expected = rewriter.out.declarations.temporary(&ty);
        rewriter.wrap(&call.inner[2], format!("({expected} = ("), "))");
        swapped = format!(" == {expected}");
    }
    let probe = rewriter.out.probes.add();
    let site = rewriter.site(SiteKind::Stored, call);
    rewriter
        .observe(call, &ty, |_, result| format!("__ls_emit(__ls, {}, {result}{swapped})", probe.0));
    Flow::value(probe, Some(site))
}
