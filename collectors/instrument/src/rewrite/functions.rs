//! Rewrites one function: its body, its signature, and the code at its start and end.

use std::collections::HashMap;

use super::attributes;
use super::bounds::register_arguments;
use super::checks::{check_expression, private_variables};
use super::expressions::rewrite_expression;
use super::facts::Facts;
use super::jumps::Jumps;
use super::origins::{Origins, shadowed_params};
use super::output::Output;
use super::predication::{Frame, predicate_function};
use super::rewriter::{Dispatch, Rewriter, Settings};
use super::scopes::Scopes;
use super::statements::rewrite_statement;
use super::unset_flows::UnsetFlows;
use super::warps::needs_board;
use crate::checks::private::PrivatePlan;
use crate::context::Context;
use crate::front::ast::{Kind, Node};
use crate::front::tokens::Span;
use crate::program::Function;
use crate::{Flow, Target};

const ENTRY_PARAMS: &str =
    "__global ulong *__ls_events, __global uint *__ls_control, __global const ulong *__ls_plan";

const ENTRY_PROLOGUE: &str = "
    __ls_DECLARE_LOCAL;
    __ls_objects __ls_table = {{0}};
    __ls_state __ls_own = {__ls_events, __ls_control, __ls_plan, __ls_local, &__ls_table};
    __ls_self __ls = &__ls_own;
    __ls_ADMIT(__ls);
    __ls_begin(__ls);
    __ls_program_objects(__ls);";

/// A thread that missed a barrier is at fault only if it went on working.
const WARPS_EPILOGUE: &str = "
    if (__ls_w.unmet) __ls_note_fault(__ls, __ls_w.unmet - 1);
    if (__ls_w.missed && __ls->count >= __ls_w.missed) __ls_report(__ls)[4] = __ls_report(__ls)[5] = 1;
    ";

struct ByKind;

impl Dispatch for ByKind {
    fn statement(&self, rewriter: &mut Rewriter, node: &Node) -> Flow {
        rewrite_statement(rewriter, node)
    }

    fn expression(&self, rewriter: &mut Rewriter, node: &Node) -> Flow {
        let flow = rewrite_expression(rewriter, node);
        check_expression(rewriter, node);
        flow
    }
}

/// Rewrites a function that starts in `context`, and adds its flow to `out`. Returns the parameter
/// whose object its result points into, if there is one. `returned_params` has the same for the
/// functions before it.
pub fn rewrite_function(
    facts: &Facts,
    settings: Settings,
    context: Context,
    returned_params: &[Option<usize>],
    out: &mut Output,
) -> Option<usize> {
    let mut rewriter = Rewriter {
        dispatch: &ByKind,
        settings,
        facts,
        origins: Origins::new(facts, returned_params),
        unset: UnsetFlows::new(
            facts,
            settings.plan,
            &settings.plan.bindings.within[out.flows.len()],
        ),
        jumps: Jumps::new(out.label_count),
        scopes: Scopes::new(context),
        out,
    };
    let private_params = private_variables::declare_all(&mut rewriter);
    rewrite_body(&mut rewriter);
    let Rewriter { mut origins, out, .. } = rewriter;
    let returned_param = origins.returned_param();
    origins.add_needs(&mut out.needs);
    patch_unevaluated_calls(facts, &settings.plan.private, out);
    let mut frame =
        if settings.is_predicated { predicate_function(facts, out) } else { Frame::default() };
    if needs_board(facts.program, settings.is_predicated) {
        frame.prologue += " __ls_DECLARE_WARPS;";
        frame.epilogue += WARPS_EPILOGUE;
    }
    rewrite_frame(facts, settings.target, &origins, &private_params, frame, out);
    returned_param
}

fn rewrite_body(rewriter: &mut Rewriter) {
    let body = rewriter.facts.function.body;
    let flow = rewriter.statement(body);
    rewriter.out.flows.push(match flow.is_silent() {
        true => Flow::NOTHING,
        false => Flow::sequence([flow, Flow::Label(rewriter.jumps.return_label())]),
    });
    rewriter.out.label_count = rewriter.jumps.label_count();
    let annotations = &rewriter.facts.program.source.annotations;
    if let Some(token) = rewriter.scopes.first_misplaced(annotations, body.span) {
        rewriter.fail(token, "the annotation before this is not at the start of a statement");
    }
}

/// Adds the extra parameters, and the code at both ends of the body.
fn rewrite_frame(
    facts: &Facts,
    target: &Target,
    origins: &Origins,
    private_params: &str,
    frame: Frame,
    out: &mut Output,
) {
    let function = facts.function;
    let mut prologue =
        out.declarations.take_variables() + &origins.shadow_declarations() + &frame.prologue;
    let mut epilogue = frame.epilogue;
    let params = if function.is_entry {
        prologue = format!("{ENTRY_PROLOGUE}\n   {}{prologue}", register_arguments(facts));
        epilogue += "__ls_exit: __ls_finish(__ls); ";
        attributes::fit_group_size(function, target, &mut out.edits);
        ENTRY_PARAMS.to_owned()
    } else {
        attributes::drop_untrue(function, &mut out.edits);
        attributes::keep_definition(function, facts.tokens, &mut out.edits);
        attributes::make_static(function, facts.program, &mut out.edits);
        format!("__ls_self __ls{}{private_params}", origins.shadow_params())
    };
    for declaration in &function.declarations {
        let open = (declaration.name_token..).find(|&token| facts.tokens.text(token) == "(");
        out.edits.extend_list(facts.tokens, open.expect("a function has parameters"), &params);
    }
    let body = function.body.span;
    if !prologue.is_empty() {
        // It goes before the first token inside, and so after any pragma that must open the block.
        let inside = Span::new(body.first + 1, body.last);
        out.edits.wrap(inside, format!("{}\n    ", prologue.trim_start()), "");
    }
    out.edits.replace(body.last, epilogue + "}");
    out.edits.wrap(function.node.span, out.declarations.take_functions(), "");
}

/// Adds the new arguments to calls inside `sizeof` and `typeof`. They emit nothing, but must still
/// match the new signatures.
fn patch_unevaluated_calls(facts: &Facts, plan: &PrivatePlan, out: &mut Output) {
    let span = facts.function.body.span;
    let body = facts.function.body;
    // The tree tells overloads apart, but lacks the calls in types.
    let in_tree: HashMap<_, _> = (body.descendants())
        .filter_map(|call| Some((facts.program.callee(call)?, call.open_bracket())))
        .map(|(callee, open)| (open, &facts.program.functions[callee]))
        .collect();
    for open in (span.first..span.last).filter(|&token| facts.tokens.text(token) == "(") {
        let named = |function: &&Function| *function.node.name == *facts.tokens.text(open - 1);
        let by_name = || facts.program.functions.iter().find(named);
        let Some(callee) = in_tree.get(&open).copied().or_else(by_name) else { continue };
        let is_prototype = callee.declarations.iter().any(|node| node.name_token == open - 1);
        let is_overload = callee.node.has(Kind::OverloadableAttr) && !in_tree.contains_key(&open);
        if !is_prototype
            && !is_overload
            && !out.edits.is_replaced(facts.tokens.closing_bracket(open))
        {
            let unknown = ", __ls_UNKNOWN".repeat(shadowed_params(facts.program, callee).count());
            let private = private_variables::unevaluated_arguments(plan, callee);
            out.edits.extend_list(facts.tokens, open, &format!("__ls{unknown}{private}"));
        }
    }
}
