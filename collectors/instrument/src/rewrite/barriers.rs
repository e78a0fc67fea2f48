//! Barriers, and the other calls that every item of a group must reach.

use lanescope_trace::{BarrierKind, SiteKind};

use super::edits::original;
use super::operands::unordered;
use super::ordering::order_of;
use super::rewriter::Rewriter;
use crate::Flow;
use crate::front::ast::Node;
use crate::front::tokens::{Span, Tokens};

/// For a vendor's barrier, which takes no flags.
pub const BOTH_FENCES: &str = "CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE";

/// Returns a barrier's flow, and the start of the call that records it. The caller adds the last
/// argument, the flags.
pub fn barrier_hook(rewriter: &mut Rewriter, node: &Node, kind: BarrierKind) -> (Flow, String) {
    let probe = rewriter.out.probes.add();
    let site = rewriter.site(SiteKind::Barrier(kind), node);
    rewriter.out.sites.get_mut(site).order = order_of(rewriter.facts, node);
    let hook = match kind {
        BarrierKind::SubGroup => format!("__ls_fence(__ls, {}, get_sub_group_id(), ", probe.0),
        _ => format!("__ls_barrier(__ls, {}, ", probe.0),
    };
    (Flow::value(probe, Some(site)), hook)
}

/// The value of a barrier's event, if its flags are written in the usual way.
fn constant_fence(tokens: &Tokens, flags: Span) -> Option<i64> {
    (flags.first..=flags.last).try_fold(0, |spaces, token| match tokens.text(token) {
        "CLK_LOCAL_MEM_FENCE" => Some(spaces | 1),
        "CLK_GLOBAL_MEM_FENCE" => Some(spaces | 2),
        "(" | ")" | "|" => Some(spaces),
        _ => None,
    })
}

pub fn rewrite_barrier(rewriter: &mut Rewriter, node: &Node, kind: BarrierKind) -> Flow {
    let flags = &node.inner[1];
    let first = rewriter.operand(|rewriter| {
        let before = rewriter.expression(flags);
        if kind == BarrierKind::Group {
            let probe = rewriter.out.probes.upcoming();
            let fence = constant_fence(rewriter.facts.tokens, flags.span);
            rewriter.out.probes.constant_barriers.extend(fence.map(|value| (probe, value)));
        }
        let (arrival, hook) = barrier_hook(rewriter, node, kind);
        if rewriter.facts.is_pure(flags) {
            // SPIR-V wants constant flags, so the barrier gets them as the user wrote them.
            let written = original(rewriter.facts.tokens, flags.span);
            rewriter.wrap(flags, format!("({hook}"), format!("), {written})"));
        } else {
            rewriter.wrap(flags, hook, ")");
        }
        Flow::sequence([before, arrival])
    });
    unordered(vec![first, rewriter.operand(|rewriter| rewriter.operands(&node.inner[2..]))], None)
}

/// Records which items reach a call that all of them must reach.
pub fn rewrite_collective(
    rewriter: &mut Rewriter,
    node: &Node,
    kind: BarrierKind,
    call: impl FnOnce(&mut Rewriter) -> Flow,
) -> Flow {
    let site = Some(rewriter.site(SiteKind::Barrier(kind), node));
    let arguments = rewriter.operand(call);
    let arrival = rewriter.operand(|rewriter| {
        let probe = rewriter.out.probes.add();
        rewriter.out.edits.precede(node.span, &format!("__ls_barrier(__ls, {}, 0)", probe.0));
        Flow::value(probe, site)
    });
    unordered(vec![arrival, arguments], site)
}
