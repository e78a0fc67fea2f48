//! Chooses the rule for each call, and rewrites those of helpers and of simple built-ins.

use lanescope_trace::{BarrierKind, Op, Role};

use super::barriers::{BOTH_FENCES, barrier_hook, rewrite_barrier, rewrite_collective};
use super::checks::private_variables;
use super::hooks::{Footprint, hook_pointer, new_hook};
use super::operands::{final_site, unordered};
use super::ordering::{order_of, record_swap, rewrite_fence};
use super::origins::{ObjectCode, shadowed_params};
use super::rewriter::Rewriter;
use super::warps::{is_meeting, rewrite_meeting};
use super::wrappers::{
    rewrite_async_copy, rewrite_copy_wait, rewrite_image_access, rewrite_vector_access,
};
use crate::Flow;
use crate::builtin::{Builtin, may_need_constants};
use crate::front::ast::{Kind, Node};
use crate::front::types::Qualified;

pub fn rewrite_call(rewriter: &mut Rewriter, node: &Node) -> Flow {
    let facts = rewriter.facts;
    let arguments = &node.inner[1..];
    if let Some(callee) = facts.program.callee(node) {
        return rewrite_helper_call(rewriter, node, callee);
    }
    let name = node.callee().map_or("", |callee| &callee.name);
    match facts.program.builtin(node).unwrap_or(Builtin::Other) {
        Builtin::WorkItem => {
            rewriter.out.edits.redirect(node, &format!("__ls_{name}"), "__ls");
            rewriter.operands(arguments)
        }
        Builtin::VendorWorkItem { function, axis } => {
            rewriter.out.edits.redirect(
                node,
                &format!("__ls_{function}"),
                &format!("__ls, {axis}"),
            );
            rewriter.wrap(node, format!("(({})", facts.value_type(node)), ")");
            Flow::NOTHING
        }
        Builtin::Barrier(_) if is_meeting(facts.program, node, rewriter.settings.is_predicated) => {
            rewrite_meeting(rewriter, node)
        }
        Builtin::Exchange | Builtin::CountBarrier => rewrite_meeting(rewriter, node),
        Builtin::Barrier(kind) => rewrite_barrier(rewriter, node, kind),
        Builtin::VendorBarrier => {
            let (arrival, hook) = barrier_hook(rewriter, node, BarrierKind::Group);
            let arguments = rewrite_unknown_call(rewriter, node, name);
            rewriter.out.edits.precede(node.span, &format!("{hook}{BOTH_FENCES})"));
            Flow::sequence([arrival, arguments])
        }
        Builtin::Fence => rewrite_fence(rewriter, node),
        Builtin::Collective(BarrierKind::CopyWait) if rewriter.settings.plan.owns_events => {
            rewrite_copy_wait(rewriter, node)
        }
        Builtin::Copy if rewriter.settings.plan.owns_events => rewrite_async_copy(rewriter, node),
        Builtin::Collective(kind) => {
            rewrite_collective(rewriter, node, kind, |rewriter| rewriter.operands(arguments))
        }
        Builtin::PointerAccess(op, role) => rewrite_pointer_arguments(rewriter, node, op, role),
        Builtin::Vector { op, count, stride } => {
            rewrite_vector_access(rewriter, node, op, count, stride)
        }
        Builtin::Copy => rewrite_collective(rewriter, node, BarrierKind::Collective, |rewriter| {
            rewrite_async_copy(rewriter, node)
        }),
        Builtin::Image(op) => rewrite_image_access(rewriter, node, op),
        Builtin::Other if name == "__builtin_constant_p" => Flow::NOTHING,
        Builtin::NoAccess => {
            let evaluated =
                arguments.iter().filter(|argument| !argument.as_written().is(Kind::StringLiteral));
            unordered(
                evaluated
                    .map(|argument| rewriter.operand(|rewriter| rewriter.expression(argument)))
                    .collect(),
                None,
            )
        }
        Builtin::Other => rewrite_unknown_call(rewriter, node, name),
    }
}

fn rewrite_unknown_call(rewriter: &mut Rewriter, node: &Node, name: &str) -> Flow {
    let arguments = &node.inner[1..];
    let is_memory = |argument: &Node| {
        rewriter.facts.recorded_memory(argument).is_some()
            && !argument.as_written().is(Kind::StringLiteral)
    };
    if arguments.iter().any(is_memory) {
        rewriter.untraceable(node, format!("the accesses of `{name}`"));
    }
    if !may_need_constants(name) {
        return rewriter.operands(arguments);
    }
    let rewrite =
        |argument| rewriter.operand(|rewriter| rewriter.expression_unless_constant(argument));
    unordered(arguments.iter().map(rewrite).collect(), None)
}

fn rewrite_helper_call(rewriter: &mut Rewriter, node: &Node, index: usize) -> Flow {
    let facts = rewriter.facts;
    let callee = &facts.program.functions[index];
    let arguments = rewriter.operands(&node.inner[1..]);
    let mut first = Vec::new();
    let mut flow = arguments;
    if !rewriter.out.flows[index].is_nothing() {
        // The callee's events do not say which of an expression's calls they come from, so an
        // event announces each call.
        let probe = rewriter.out.probes.add();
        first.push(format!("__ls_emit(__ls, {}, 0)", probe.0));
        let announcement = Flow::value(probe, None);
        flow = Flow::sequence([announcement, flow, Flow::Call(index)]);
    }
    let mut extra = "__ls".to_owned();
    for (position, _) in shadowed_params(facts.program, callee) {
        let ObjectCode { setup, id } = rewriter.object_of(&node.inner[position + 1]);
        first.extend(setup);
        extra += &format!(", {id}");
    }
    let (private, setups) = private_variables::arguments(rewriter, node, callee);
    first.extend(setups);
    rewriter.out.edits.extend_list(facts.tokens, node.open_bracket(), &(extra + &private));
    if !first.is_empty() {
        rewriter.out.edits.precede(node.span, &first.join(", "));
    }
    flow
}

/// Atomics, and maths functions with a second result.
fn rewrite_pointer_arguments(rewriter: &mut Rewriter, node: &Node, op: Op, role: Role) -> Flow {
    let mut last = None;
    let mut is_recorded = false;
    let operands = node.inner[1..].iter().enumerate().map(|(position, argument)| {
        rewriter.operand(|rewriter| {
            let flow = rewriter.expression(argument);
            let Some(memory) = rewriter.facts.recorded_memory(argument) else { return flow };
            let pointer = argument.unconverted();
            let bytes = rewriter.facts.type_of(pointer).pointee().map_or(0, |to| to.ty.size());
            // The second pointer of a compare-exchange leads to the expected value.
            let (op, role) =
                if op == Op::Atomic && position > 0 { (Op::Load, Role::Plain) } else { (op, role) };
            let alignment =
                rewriter.facts.type_of(pointer).pointee().map_or(1, Qualified::alignment);
            let footprint = Footprint { alignment, ..Footprint::whole(bytes.max(1), role) };
            let hook = new_hook(rewriter, node, memory, &[op], footprint);
            if let (Op::Atomic, Flow::Access { sites, .. }) = (op, &hook.flow) {
                let order = order_of(rewriter.facts, node);
                sites.iter().for_each(|&site| rewriter.out.sites.get_mut(site).order = order);
                is_recorded = true;
            }
            hook_pointer(rewriter, pointer, &hook);
            last = last.or(final_site(&hook.flow));
            Flow::sequence([flow, hook.flow])
        })
    });
    let operands = operands.collect();
    let swap = (is_recorded && role == Role::CompareExchange).then(|| record_swap(rewriter, node));
    Flow::sequence([unordered(operands, last)].into_iter().chain(swap))
}
