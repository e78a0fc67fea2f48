//! Lets an item leave a loop that it has been in for too long. Only a run after a time-out has this.

use lanescope_trace::FaultKind;

use crate::front::ast::{Kind, Node};
use crate::rewrite::rewriter::Rewriter;

fn new_check(rewriter: &mut Rewriter, node: &Node) -> Option<usize> {
    let steps = rewriter.settings.target.loop_limit?.steps.into();
    Some(rewriter.check(FaultKind::EndlessLoop { items: Vec::new(), steps, seconds: 0.0 }, node))
}

pub fn limit_loop(rewriter: &mut Rewriter, node: &Node) {
    let facts = rewriter.facts;
    let Some(check) = new_check(rewriter, node) else { return };
    let entered = rewriter.out.declarations.temporary("uint");
    let goes_on = format!("__ls_goes_on(__ls, {check}, {entered})");
    // Such a program is predicated, and an item that leaves a loop with a barrier waits for its end.
    let guard = match facts.program.has_barrier(node) {
        true => format!("{{ __ls_stay(__ls, {goes_on}, {}); ", node.span.first),
        false => format!("{{ if (!{goes_on}) break; "),
    };
    rewriter.out.edits.wrap(node.loop_parts().body.statement_span(), guard, " }");
    let whole =
        facts.parents.of(node).filter(|parent| parent.is(Kind::AttributedStmt)).unwrap_or(node);
    rewriter.out.edits.wrap(
        whole.statement_span(),
        format!("{{ {entered} = __ls_steps(__ls); "),
        " }",
    );
}

pub fn limit_goto(rewriter: &mut Rewriter, node: &Node) {
    let is_earlier_label = |own: &Node| {
        own.is(Kind::LabelStmt) && own.label == node.label && own.span.first < node.span.first
    };
    if rewriter.settings.target.loop_limit.is_some()
        && rewriter.facts.function.body.descendants().any(is_earlier_label)
        && let Some(check) = new_check(rewriter, node)
    {
        rewriter.out.edits.wrap(
            node.statement_span(),
            format!("{{ if (__ls_goes_on(__ls, {check}, 0)) "),
            " }",
        );
    }
}
