//! Rewrites every function, and puts the result together.

use std::collections::BTreeMap;
use std::time::Instant;

use lanescope_trace::{Access, GapReason};

use super::bounds::{pad_local_arrays, register_program_variables};
use super::edits::{Edits, original};
use super::facts::Facts;
use super::functions::rewrite_function;
use super::output::Output;
use super::rewriter::Settings;
use super::warps::has_exchanges;
use crate::abi::{self, Control};
use crate::address_inputs::AddressInputs;
use crate::checks::plan::Plan;
use crate::front::ast::{CastKind, Kind, Node};
use crate::front::tokens::Span;
use crate::objects::Objects;
use crate::program::Program;
use crate::runtime::{self, Needs};
use crate::{
    Error, Focus, Instrumented, Kernel, Target, context, implied, uniformity, unused_lines,
};

pub fn instrument(
    program: &Program,
    focus: &Focus,
    target: &Target,
) -> Result<Instrumented, Error> {
    let start = Instant::now();
    check_limits(least_probes(program), &Needs::default())?;
    let objects = Objects::new(program)?;
    let has_barrier = program.functions.iter().any(|function| program.has_barrier(function.body));
    let is_predicated =
        has_barrier && target.loop_limit.is_some() || !uniformity::barriers_are_uniform(program);
    let plan = &Plan::new(program);
    tracing::debug!(is_predicated, ?target, ?focus, "instrumenting");
    let mut out =
        rewrite_functions(program, &objects, Settings { focus, target, plan, is_predicated });
    add_record_gaps(program, &mut out);
    let gaps = out.problems.finish()?;
    check_limits(out.probes.count(), &out.needs)?;

    remove_unused_functions(program, &mut out.edits);
    let entries = || program.functions.iter().enumerate().filter(|(_, function)| function.is_entry);
    if out.needs.lookup && !target.local_is_full {
        entries().for_each(|(_, function)| pad_local_arrays(program, function, &mut out.edits));
    }
    let control = Control {
        sink_bytes: out.needs.widest.max(1).next_multiple_of(128),
        probes: out.probes.count(),
        objects: objects.count,
        checks: out.checks.count(),
        limited_items: target.loop_limit.map_or(0, |limit| limit.items),
    };
    let lowering = program.source.lowering.as_ref();
    // Waiting items and a limit on loops go by the count of stored events.
    let may_imply = !is_predicated && target.loop_limit.is_none() && entries().count() == 1;
    let implied = match target.implies_events && may_imply {
        true => implied::events(&out.flows, &out.probes.constant_barriers),
        false => BTreeMap::new(),
    };
    let source = runtime::source(&out.needs, control, is_predicated, target, &implied)
        + &lowering.map(|own| own.runtime(has_exchanges(program))).unwrap_or_default()
        + &out.edits.render(program.tokens, program.tokens.whole())
        + lowering.map_or("", |own| &own.library)
        + &register_program_variables(program, &objects);
    let inputs = AddressInputs::new(program);
    let instrumented = Instrumented {
        source,
        sources: unused_lines::marked_sources(program),
        kernels: entries()
            .map(|(index, _)| describe_kernel(program, &objects, &inputs, index))
            .collect(),
        site_nodes: out.sites.nodes.clone(),
        sites: out.sites.finish(program),
        functions: out.flows,
        labels: out.label_count,
        phases: out.phases.0,
        gaps,
        unsuppressed: out.probes.unsuppressed(&out.needs, target),
        unrecorded: out.probes.unrecorded,
        loops: out.probes.loops,
        exchanges: out.probes.exchanges,
        implied,
        checks: out.checks,
        control,
    };
    tracing::info!("instrumented {} sites in {:.0?}", instrumented.sites.len(), start.elapsed());
    Ok(instrumented)
}

fn rewrite_functions(program: &Program, objects: &Objects, settings: Settings) -> Output {
    let mut out = Output::default();
    let mut returned_params = Vec::new();
    for (function, context) in program.functions.iter().zip(context::of_functions(program)) {
        let facts = Facts::new(program, objects, function);
        let returned = rewrite_function(&facts, settings, context, &returned_params, &mut out);
        returned_params.push(returned);
    }
    out
}

/// Each `record` annotation may leave something out of the trace.
fn add_record_gaps(program: &Program, out: &mut Output) {
    let reason =
        if out.probes.misses_local_stores { GapReason::NarrowedLocal } else { GapReason::Narrowed };
    for (&token, scope) in &program.source.annotations.scopes {
        if scope.record.is_some() && program.functions.iter().any(|f| f.body.span.contains(token)) {
            out.problems.add_gap(scope.at, reason, "a `record` annotation".to_owned());
        }
    }
}

/// The loads and stores alone, which are quick to count.
fn least_probes(program: &Program) -> usize {
    let nodes = program.functions.iter().flat_map(|function| function.body.descendants());
    let loaded = |node: &'_ Node| node.is_implicit_cast(CastKind::LValueToRValue);
    let places =
        nodes.filter(|node| loaded(node) || node.assigned().is_some()).map(|node| &node.inner[0]);
    let is_in_memory = |name: &str| {
        !name.contains('*') && ["__global ", "__local "].iter().any(|own| name.contains(own))
    };
    places.filter(|place| is_in_memory(&place.ty.qual_type)).count()
}

/// Fails if the program is more than a trace can hold.
fn check_limits(probes: usize, needs: &Needs) -> Result<(), Error> {
    let limit = Access::MAX_SPAN as usize;
    if probes > abi::MOST_PROBES {
        return Err(abi::too_many_probes());
    } else if needs.widest > limit {
        return Err(Error::TooLarge { what: "bytes in one access", limit });
    }
    Ok(())
}

/// Leaves only the prototype of each function that no chosen kernel calls.
fn remove_unused_functions(program: &Program, edits: &mut Edits) {
    for function in &program.unused {
        let body = function.child(Kind::CompoundStmt).expect("it is a definition");
        edits.remove(body.span);
        edits.replace(body.span.first, ";");
    }
}

fn describe_kernel(
    program: &Program,
    objects: &Objects,
    inputs: &AddressInputs,
    index: usize,
) -> Kernel {
    let function = &program.functions[index];
    let required = function.node.child(Kind::ReqdWorkGroupSizeAttr);
    let sizes = |attribute: &Node| {
        let arguments =
            original(program.tokens, Span::new(attribute.span.first + 2, attribute.span.last - 1));
        arguments.split(',').map(str::to_owned).collect::<Vec<_>>().try_into().ok()
    };
    Kernel {
        name: function.node.name.to_string(),
        params: function
            .params()
            .map(|node| objects.param(node, program.types_in(function), inputs.includes(node)))
            .collect(),
        required_local: required.and_then(sizes),
        objects: objects.of_entry(function),
        function: index,
        records: context::default_categories(program, index),
    }
}
