//! Branches and loops: everything that can send lanes different ways.

use lanescope_trace::{BranchKind, SiteId, SiteKind};

use super::edits::original;
use super::rewriter::Rewriter;
use crate::front::ast::{Kind, Node, Operator};
use crate::front::types::Type;
use crate::lowering::HIDDEN;
use crate::{Categories, Flow, Test};

fn branch_site(
    rewriter: &mut Rewriter,
    condition: &Node,
    kind: Option<BranchKind>,
) -> Option<SiteId> {
    let is_hidden = rewriter.facts.tokens.text(condition.span.first + 1) == HIDDEN;
    let kind = kind.filter(|_| {
        !is_hidden && rewriter.scopes.context().may_record.meets(Categories::BRANCHES)
    })?;
    Some(rewriter.site(SiteKind::Branch(kind), condition))
}

/// Records a condition's outcome if it counts as a branch of this `kind`, or if it is `needed` to
/// put the lanes' other events in order.
pub fn record_condition(
    rewriter: &mut Rewriter,
    condition: &Node,
    kind: Option<BranchKind>,
    needed: bool,
) -> Option<Test> {
    record_condition_with(rewriter, "__ls_test", condition, kind, needed)
}

fn record_condition_with(
    rewriter: &mut Rewriter,
    hook: &str,
    condition: &Node,
    kind: Option<BranchKind>,
    needed: bool,
) -> Option<Test> {
    let site = branch_site(rewriter, condition, kind);
    let probe = (needed || site.is_some()).then(|| rewriter.out.probes.add())?;
    rewriter.wrap(condition, format!("{hook}(__ls, {}, !!(", probe.0), "))");
    Some(Test { probe, site })
}

fn rewrite_choice(
    rewriter: &mut Rewriter,
    condition: &Node,
    kind: Option<BranchKind>,
    arms: impl FnOnce(&mut Rewriter) -> (Flow, Flow),
) -> Flow {
    let before = rewriter.expression(condition);
    let (then, otherwise) = arms(rewriter);
    let test =
        record_condition(rewriter, condition, kind, !then.is_nothing() || !otherwise.is_nothing());
    let choice = test.map(|test| Flow::If { test, then: then.into(), otherwise: otherwise.into() });
    Flow::sequence([before].into_iter().chain(choice))
}

pub fn rewrite_if(rewriter: &mut Rewriter, node: &Node) -> Flow {
    rewrite_choice(rewriter, &node.inner[0], Some(BranchKind::If), |rewriter| {
        (
            rewriter.statement(&node.inner[1]),
            node.inner.get(2).map_or(Flow::NOTHING, |arm| rewriter.statement(arm)),
        )
    })
}

/// With a vector condition, `?:`, `&&` and `||` evaluate every operand.
pub fn rewrite_conditional(rewriter: &mut Rewriter, node: &Node) -> Flow {
    let decisive = if node.is(Kind::BinaryOperator) { node } else { &node.inner[0] };
    if matches!(rewriter.facts.type_of(decisive), Type::Vector(..)) {
        return rewriter.operands(&node.inner);
    }
    let kind = node.is(Kind::ConditionalOperator).then_some(BranchKind::Select);
    rewrite_choice(rewriter, &node.inner[0], kind, |rewriter| match node.operator {
        Operator::LogicalAnd => (rewriter.expression(&node.inner[1]), Flow::NOTHING),
        Operator::LogicalOr => (Flow::NOTHING, rewriter.expression(&node.inner[1])),
        _ => (rewriter.expression(&node.inner[1]), rewriter.expression(&node.inner[2])),
    })
}

/// `a ?: b`, whose condition is also its value.
pub fn rewrite_binary_conditional(rewriter: &mut Rewriter, node: &Node) -> Flow {
    let condition = &node.inner[0];
    let before = rewriter.expression(condition);
    let otherwise = rewriter.expression(node.last());
    let test = Test {
        site: branch_site(rewriter, condition, Some(BranchKind::Select)),
        probe: rewriter.out.probes.add(),
    };
    rewriter.observe(condition, &rewriter.facts.value_type(condition), |_, value| {
        format!("__ls_test(__ls, {}, !!{value})", test.probe.0)
    });
    Flow::sequence([
        before,
        Flow::If { test, then: Flow::NOTHING.into(), otherwise: otherwise.into() },
    ])
}

pub fn rewrite_loop(rewriter: &mut Rewriter, node: &Node) -> Flow {
    let parts = node.loop_parts();
    let start = parts.start.map_or(Flow::NOTHING, |start| rewriter.statement(start));
    let condition =
        parts.condition.map_or(Flow::NOTHING, |condition| rewriter.expression(condition));
    let next = parts.next.map_or(Flow::NOTHING, |next| rewriter.expression(next));
    let exit = rewriter.jumps.new_label();
    let again = rewriter.jumps.new_label();
    let outer = rewriter.jumps.enter_loop(exit, again);
    let body = rewriter.statement(parts.body);
    rewriter.jumps.leave(outer);

    let needed = [&condition, &next, &body].iter().any(|part| !part.is_nothing());
    let hook = if rewriter.facts.program.has_barrier(node) { "__ls_test" } else { "__ls_trip" };
    let test = parts.condition.and_then(|condition| {
        record_condition_with(rewriter, hook, condition, Some(BranchKind::Loop), needed)
    });
    let at = rewriter.facts.at(node);
    rewriter.out.probes.loops.extend(test.map(|test| (test.probe, at)));
    if test.is_none() && !needed {
        return start;
    }
    let body = Flow::sequence([body, Flow::Label(again), next]).into();
    let tests_first = !node.is(Kind::DoStmt);
    Flow::sequence([
        start,
        Flow::Loop { condition: condition.into(), test, tests_first, body, exit },
    ])
}

pub fn rewrite_switch(rewriter: &mut Rewriter, node: &Node) -> Flow {
    let condition = &node.inner[0];
    let body = node.last();
    let before = rewriter.expression(condition);
    // Labels that stand together are one arm.
    let cases = body.cases();
    let mut arms = Vec::new();
    let mut arm_of = Vec::new();
    for (index, case) in cases.iter().enumerate() {
        if index == 0 || cases[index - 1].last().id != case.id {
            arms.push(rewriter.jumps.new_label());
        }
        rewriter.jumps.set_label(case.id, arms[arms.len() - 1]);
        arm_of.push(arms.len() - 1);
    }
    let exit = rewriter.jumps.new_label();
    let outer = rewriter.jumps.enter_switch(exit);
    let body = rewriter.statement(body).into();
    rewriter.jumps.leave(outer);

    let test = Test {
        site: branch_site(rewriter, condition, Some(BranchKind::Switch)),
        probe: rewriter.out.probes.add(),
    };
    let ty = rewriter.facts.value_type(condition);
    // Optimisers narrow a switch to integers of a few bits, which Oclgrind gets wrong.
    rewriter.observe(condition, &format!("volatile {ty}"), |rewriter, value| {
        let mut otherwise = arms.len();
        let mut chain = String::new();
        for (case, &arm) in cases.iter().zip(&arm_of) {
            let bound = |index: usize| {
                format!("({ty})({})", original(rewriter.facts.tokens, case.inner[index].span))
            };
            match case.inner.len() {
                1 => otherwise = arm,
                2 => chain += &format!("{value} == {} ? {arm} : ", bound(0)),
                _ => {
                    chain +=
                        &format!("{value} >= {} && {value} <= {} ? {arm} : ", bound(0), bound(1))
                }
            }
        }
        format!("__ls_emit(__ls, {}, {chain}{otherwise})", test.probe.0)
    });
    Flow::sequence([before, Flow::Switch { test, arms, body, exit }])
}
