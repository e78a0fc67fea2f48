//! Chooses the rule for each kind of statement, and rewrites blocks, declarations and jumps.

use super::assembly::rewrite_assembly;
use super::bounds::{hoist_local, register_variable};
use super::branches::{rewrite_if, rewrite_loop, rewrite_switch};
use super::checks::{endless, private_variables};
use super::markers::rewrite_marker;
use super::rewriter::Rewriter;
use crate::Flow;
use crate::front::ast::{Kind, Node};
use crate::front::types::Memory;

pub fn rewrite_statement(rewriter: &mut Rewriter, node: &Node) -> Flow {
    let Some(scope) = rewriter.facts.program.source.annotations.scopes.get(&node.span.first) else {
        return rewrite_unannotated(rewriter, node);
    };
    let gate = rewriter.scopes.take_gate();
    let outer = rewriter.scopes.enter(node.span.first, scope);
    let body = rewrite_unannotated(rewriter, node);
    rewriter.scopes.leave(outer);
    let phase = scope.phase.as_ref().map(|name| rewriter.out.phases.number(name));
    let body = Box::new(Flow::sequence(gate.into_iter().chain([body])));
    Flow::Scope { record: scope.record, phase, body }
}

fn rewrite_unannotated(rewriter: &mut Rewriter, node: &Node) -> Flow {
    if let Some(marker) = rewriter.facts.program.marker(node) {
        let marker = rewrite_marker(rewriter, node, marker);
        return Flow::sequence([marker, rewriter.statement(node.last())]);
    }
    match node.kind {
        Kind::CompoundStmt => rewrite_block(rewriter, node),
        Kind::DeclStmt => rewrite_declarations(rewriter, node),
        Kind::IfStmt => rewrite_if(rewriter, node),
        Kind::ForStmt | Kind::WhileStmt | Kind::DoStmt => {
            let flow = rewrite_loop(rewriter, node);
            endless::limit_loop(rewriter, node);
            flow
        }
        Kind::SwitchStmt => rewrite_switch(rewriter, node),
        Kind::AttributedStmt => rewriter.statement(node.last()),
        Kind::LabelStmt | Kind::CaseStmt | Kind::DefaultStmt => {
            let label = rewriter.jumps.label_of(if node.is(Kind::LabelStmt) {
                node.label
            } else {
                node.id
            });
            Flow::sequence([Flow::Label(label), rewriter.statement(node.last())])
        }
        Kind::GotoStmt => {
            endless::limit_goto(rewriter, node);
            Flow::Jump(rewriter.jumps.label_of(node.label))
        }
        Kind::BreakStmt => Flow::Jump(rewriter.jumps.break_label()),
        Kind::ContinueStmt => Flow::Jump(rewriter.jumps.continue_label()),
        Kind::ReturnStmt => rewrite_return(rewriter, node),
        Kind::GCCAsmStmt => rewrite_assembly(rewriter, node),
        _ => rewriter.expression(node),
    }
}

fn rewrite_block(rewriter: &mut Rewriter, node: &Node) -> Flow {
    let mut parts =
        Flow::sequence(node.inner.iter().map(|child| rewriter.statement(child))).into_parts();
    rewriter.jumps.group_goto_loops(&mut parts);
    Flow::Sequence(parts)
}

fn rewrite_declarations(rewriter: &mut Rewriter, node: &Node) -> Flow {
    let facts = rewriter.facts;
    let variables = || node.inner.iter().filter(|child| child.is(Kind::VarDecl));
    let register = |variable| {
        let code = hoist_local(facts, rewriter.out, variable);
        register_variable(variable, &code, facts.types, facts.objects)
    };
    let registrations: String = variables().filter_map(register).collect();
    rewriter.wrap(node, "", registrations);
    Flow::sequence(variables().map(|variable| {
        let at_run_time = facts.types.of(variable).memory == Memory::Private
            && !facts.must_stay_constant(variable);
        let flow = variable.initializer().filter(|_| at_run_time).map(|initializer| {
            let flow = rewriter.expression(initializer);
            rewriter.origins.track_initializer(variable, initializer, &mut rewriter.out.edits);
            flow
        });
        if at_run_time {
            private_variables::declare(rewriter, node, variable);
        }
        flow.unwrap_or(Flow::NOTHING)
    }))
}

fn rewrite_return(rewriter: &mut Rewriter, node: &Node) -> Flow {
    let facts = rewriter.facts;
    let value = rewriter.operands(&node.inner);
    if facts.function.is_entry
        && !(rewriter.settings.is_predicated && facts.program.has_barrier(facts.function.body))
    {
        rewriter.out.edits.replace(node.span.first, "{");
        rewriter.out.edits.wrap(node.statement_span(), "", " goto __ls_exit; }");
    }
    Flow::sequence([value, Flow::Jump(rewriter.jumps.return_label())])
}
