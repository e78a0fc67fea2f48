//! Built-ins whose accesses depend on several arguments at once. Each call goes to a wrapper
//! function that is made for it, in which the arguments have names.

use lanescope_trace::{Access, BarrierKind, FaultKind, Op, Role, Scalar, SiteKind, Space};

use super::checks::private_accesses::PrivateAccess;
use super::checks::{images, spans};
use super::facts::Facts;
use super::hooks::{Footprint, Recording, decide_recording, new_hook};
use super::origins::ObjectCode;
use super::rewriter::Rewriter;
use super::values::{Watched, record_hash, record_value, should_hash};
use crate::front::ast::Node;
use crate::front::types::{Memory, Type};
use crate::{Categories, Flow};

/// Redirects the call to a new function with this `body`. The body sees the arguments as `a0`,
/// `a1` and so on, and the objects of those listed in `pointers` as `o0`, `o1` and so on.
fn redirect_to_wrapper(rewriter: &mut Rewriter, call: &Node, pointers: &[usize], body: &str) {
    redirect_with(rewriter, call, pointers, &[], body);
}

/// The same, with `more` parameters, each a declaration and its argument.
fn redirect_with(
    rewriter: &mut Rewriter,
    call: &Node,
    pointers: &[usize],
    more: &[(&str, &str)],
    body: &str,
) {
    let name = rewriter.out.declarations.new_name("call");
    let arguments = &call.inner[1..];
    let mut params = "__ls_self __ls".to_owned();
    let mut extra = "__ls".to_owned();
    let mut first = Vec::new();
    for (declaration, argument) in more {
        params += &format!(", {declaration}");
        extra += &format!(", {argument}");
    }
    for &position in pointers {
        let ObjectCode { setup, id } = rewriter.object_of(&arguments[position]);
        first.extend(setup);
        params += &format!(", uint o{position}");
        extra += &format!(", {id}");
    }
    for (position, argument) in arguments.iter().enumerate() {
        params += &format!(", {} a{position}", parameter_type(rewriter.facts, argument));
    }
    let definition =
        format!("__ls_INLINE {} {name}({params}) {{ {body} }}\n", rewriter.facts.value_type(call));
    rewriter.out.declarations.add_function(&definition);
    rewriter.out.edits.redirect(call, &name, &extra);
    if !first.is_empty() {
        rewriter.out.edits.precede(call.span, &first.join(", "));
    }
}

/// The type of a wrapper's parameter. A pointer gets the built-in's element type, and the space
/// that the user's pointer has.
fn parameter_type(facts: &Facts, argument: &Node) -> String {
    match (facts.type_of(argument), facts.recorded_memory(argument)) {
        (Type::Pointer(to), Some(memory)) => {
            let constant = if to.is_const { "const " } else { "" };
            format!("{constant}{}{} *", memory.qualifier(), to.ty.spell().unwrap_or_default())
        }
        _ => facts.value_type(argument),
    }
}

fn element_bytes(facts: &Facts, pointer: &Node) -> usize {
    facts.type_of(pointer).pointee().map_or(1, |to| to.ty.size().max(1))
}

/// `vloadn(offset, p)` and `vstoren(data, offset, p)`, in all their forms.
pub fn rewrite_vector_access(
    rewriter: &mut Rewriter,
    call: &Node,
    op: Op,
    count: usize,
    stride: usize,
) -> Flow {
    let facts = rewriter.facts;
    let arguments = rewriter.operands(&call.inner[1..]);
    let pointer = call.last();
    let Some(memory) = facts.recorded_memory(pointer) else {
        check_private_vector_access(rewriter, call, op, count, stride);
        return arguments;
    };
    let name = &call.callee().expect("it is a built-in").name;
    let element = element_bytes(facts, pointer);
    let alignment = if name.contains("a_half") { stride * element } else { element };
    let footprint = Footprint { alignment, ..Footprint::whole(count * element, Role::Plain) };
    let hook = new_hook(rewriter, call, memory, &[op], footprint);
    let last = call.inner.len() - 2;
    let address = format!(
        "({}){}({}const char *)a{last} + a{} * {})",
        parameter_type(facts, pointer),
        hook.open(&format!("o{last}")),
        memory.qualifier(),
        last - 1,
        stride * element,
    );
    let mut hashed = None;
    let body = if op == Op::Load {
        format!("return {name}(0, {address});")
    } else if !hook.flow.is_nothing() && should_hash(rewriter, call, &call.inner[1]) {
        let (flow, code) = record_hash(rewriter, call, &call.inner[1], "a0");
        hashed = Some(flow);
        format!("{name}(a0, 0, {address}); {code};")
    } else {
        format!("{name}(a0, 0, {address});")
    };
    redirect_to_wrapper(rewriter, call, &[last], &body);
    Flow::sequence([arguments, hook.flow].into_iter().chain(hashed))
}

fn check_private_vector_access(
    rewriter: &mut Rewriter,
    call: &Node,
    op: Op,
    count: usize,
    stride: usize,
) {
    let pointer = call.last();
    let Some(root) = spans::root_of(rewriter, pointer) else { return };
    let name = &call.callee().expect("it is a built-in").name;
    let element = element_bytes(rewriter.facts, pointer);
    let span = spans::code(rewriter, root);
    let spare = rewriter.out.declarations.spare(count * element);
    let mut access = PrivateAccess::of_builtin(call, op, element, count);
    access.spare = Some("spare");
    // A vector may be loaded whole and used in part.
    access.tolerate_gaps("&ignored");
    let last = call.inner.len() - 2;
    let address = format!(
        "({}){}(__private const char *)a{last} + a{} * {})",
        parameter_type(rewriter.facts, pointer),
        access.open(rewriter, root, "span"),
        last - 1,
        stride * element,
    );
    let body = match op {
        Op::Load => format!("ulong ignored = 0; return {name}(0, {address});"),
        _ => format!("{name}(a0, 0, {address});"),
    };
    redirect_with(
        rewriter,
        call,
        &[],
        &[("__ls_span span", &span), ("__private char *spare", &spare)],
        &body,
    );
}

/// Returns the flow and the probe that record an item's arrival at a copy or a wait, with its events.
fn arrival(rewriter: &mut Rewriter, call: &Node, kind: BarrierKind) -> (Flow, u16) {
    rewriter.out.needs.copies = true;
    let probe = rewriter.out.probes.add();
    (Flow::value(probe, Some(rewriter.site(SiteKind::Barrier(kind), call))), probe.0)
}

/// `wait_group_events(count, events)`, for events of ours.
pub fn rewrite_copy_wait(rewriter: &mut Rewriter, call: &Node) -> Flow {
    let arguments = rewriter.operands(&call.inner[1..]);
    let (arrival, probe) = arrival(rewriter, call, BarrierKind::CopyWait);
    let check = rewriter.check(FaultKind::WaitWithoutCopy, call);
    let body = format!("__ls_await(__ls, {probe}, {check}, a0, (__private const ulong *)a1);");
    redirect_to_wrapper(rewriter, call, &[], &body);
    Flow::sequence([arguments, arrival])
}

/// `async_work_group_copy(to, from, count, event)`, and the same with a stride before `event`.
pub fn rewrite_async_copy(rewriter: &mut Rewriter, call: &Node) -> Flow {
    let mut arguments = rewriter.operands(&call.inner[1..]);
    let to_local = rewriter.facts.recorded_memory(&call.inner[1]) == Some(Memory::Local);
    let element = element_bytes(rewriter.facts, &call.inner[1]);
    let probe = rewriter.out.probes.add();
    let spaces =
        if to_local { [Space::Global, Space::Local] } else { [Space::Local, Space::Global] };
    let Recording { recorded, forced } = decide_recording(rewriter, call, probe, &spaces, to_local);
    let (stride, strided, event) =
        if call.inner.len() > 5 { ("a3", "a3, ", "a4") } else { ("1", "", "a3") };
    let count = format!(
        "__ls_copy(__ls, {}, {}, {}, o0, (size_t)a0, o1, (size_t)a1, a2, {stride}, {element})",
        probe.0,
        u8::from(recorded),
        u8::from(to_local),
    );
    let name = &call.callee().expect("it is a built-in").name;
    let mut body = format!("return {name}(a0, a1, {count}, {strided}{event});");
    if rewriter.settings.plan.owns_events {
        let (arrival, probe) = arrival(rewriter, call, BarrierKind::Collective);
        let check = rewriter.check(FaultKind::CopyNeverAwaited, call);
        arguments = Flow::sequence([arguments, arrival]);
        body = format!(
            "uint own = __ls_start_copy(__ls, {probe}, {check}, {event}); \
             __ls_driver_event copy = {name}(a0, a1, {count}, {strided}0); wait_group_events(1, &copy); return own;"
        );
    }
    redirect_to_wrapper(rewriter, call, &[0, 1], &body);
    if !recorded {
        return arguments;
    }
    let [load, store] = [(spaces[0], Op::Load), (spaces[1], Op::Store)].map(|(space, op)| {
        let access = Access { space, op, role: Role::Copy, span: element as u32, components: 1 };
        rewriter.site(SiteKind::Access(access), call)
    });
    Flow::sequence([arguments, Flow::Copy { probe, load, store, forced }])
}

/// `read_image(image, [sampler,] coordinate, …)` and `write_image(image, coordinate, …)`.
pub fn rewrite_image_access(rewriter: &mut Rewriter, call: &Node, op: Op) -> Flow {
    let facts = rewriter.facts;
    let arguments = &call.inner[1..];
    let mut flows = vec![rewriter.operands(arguments)];
    let position = if facts.type_of(&arguments[1]).numbers().is_some() { 1 } else { 2 };
    let (scalar, width) = facts.type_of(&arguments[position]).numbers().unwrap_or((Scalar::Int, 1));
    let axes = ["x", "y", "z"].into_iter().take(width);
    let axes: Vec<_> = axes
        .map(|axis| if width == 1 { format!("a{position}") } else { format!("a{position}.{axis}") })
        .collect();
    let inside = is_inside(&facts.value_type(arguments[0].unconverted()), &axes);
    let mut body = images::checks(rewriter, call, op, (!scalar.is_float()).then_some(&inside));
    if rewriter.scopes.context().may_record.meets(Categories::GLOBAL) {
        for (index, axis) in axes.iter().enumerate() {
            let kind =
                if index == 0 { SiteKind::Image(op, scalar) } else { SiteKind::Coordinate(scalar) };
            let site = rewriter.site(kind, call);
            rewriter.out.sites.get_mut(site).image = images::only_image(rewriter, call);
            let (flow, code) = record_value(
                rewriter,
                Watched { site, scalar, code: axis },
                Some(Categories::GLOBAL),
            );
            flows.push(flow);
            body += &format!("{code}; ");
        }
    }
    if op == Op::Store {
        // Reads clamp or are merely undefined, but a write outside can kill the process.
        let probe = rewriter.out.probes.add();
        let site = Some(rewriter.site(SiteKind::Inside, call));
        flows.push(Flow::value(probe, site));
        body += &format!("int inside = __ls_require(__ls, {}, __ls_OVERRAN, {inside}); ", probe.0);
        if should_hash(rewriter, call, call.last()) {
            let (flow, code) =
                record_hash(rewriter, call, call.last(), &format!("a{}", arguments.len() - 1));
            flows.push(flow);
            body += &format!("{code}; ");
        }
        body += "if (inside) ";
    } else {
        body += "return ";
    }
    let forwarded: Vec<_> = (0..arguments.len()).map(|position| format!("a{position}")).collect();
    let name = &call.callee().expect("it is a built-in").name;
    redirect_to_wrapper(rewriter, call, &[], &format!("{body}{name}({});", forwarded.join(", ")));
    Flow::sequence(flows)
}

/// Code for whether the coordinates lie in `a0`, an image of this type.
fn is_inside(image: &str, axes: &[String]) -> String {
    let limits: &[_] = match image {
        _ if image.contains("1d_array") => &["width", "array_size"],
        _ if image.contains("array") => &["width", "height", "array_size"],
        _ => &["width", "height", "depth"],
    };
    let within = |(axis, limit)| format!("(uint){axis} < (uint)get_image_{limit}(a0)");
    axes.iter().zip(limits).map(within).collect::<Vec<_>>().join(" && ")
}
