//! Tells the runtime where each buffer and array lies, so that it can check bounds.

use super::edits::{Edits, escaped};
use super::facts::Facts;
use super::output::Output;
use crate::abi;
use crate::front::ast::{CastKind, Kind, Node};
use crate::front::tokens::Span;
use crate::front::types::{Memory, Type, Types};
use crate::objects::Objects;
use crate::program::{Function, Program};

fn registration(id: u8, memory: Memory, pointer: &str, size: &str) -> String {
    let flat =
        if memory == Memory::Constant { "0".to_owned() } else { format!("__ls_FLAT({pointer})") };
    format!(
        " __ls_object(__ls, {id}, __ls_in_{}, (size_t){pointer}, {flat}, {size});",
        memory.name()
    )
}

/// The statement that registers a variable's bounds, if it is an object. `code` is how to refer to
/// the variable.
pub fn register_variable(
    node: &Node,
    code: &str,
    types: &Types,
    objects: &Objects,
) -> Option<String> {
    let declared = types.of(node);
    let id = objects.id(node)?.0;
    let pointer = format!("&{code}");
    (declared.ty.size() > 0)
        .then(|| registration(id, declared.memory, &pointer, &declared.ty.size().to_string()))
}

pub fn register_arguments(facts: &Facts) -> String {
    let register = |param: &Node| {
        let id = facts.objects.id(param)?.0;
        let ty = facts.type_of(param);
        Some(registration(id, ty.pointee()?.memory, &escaped(&param.name), "__ls_PLANNED"))
    };
    facts.function.params().filter_map(register).collect()
}

/// Returns the code by which to refer to a variable. Only a kernel may declare local memory, and a
/// kernel that is called becomes a helper, so its local variables become pointers into memory that
/// the launched kernel declares.
pub fn hoist_local(facts: &Facts, out: &mut Output, variable: &Node) -> String {
    let declared = facts.types.of(variable);
    let own = escaped(&variable.name);
    if facts.function.is_entry || declared.memory != Memory::Local {
        return own;
    }
    let uses = facts
        .function
        .body
        .descendants()
        .filter(|node| node.declaration().is_some_and(|target| target.id == variable.id));
    for token in uses.map(|node| node.span.first).chain([variable.name_token]) {
        out.edits.replace(token, format!("(*{own})"));
    }
    let end = facts.tokens.declarator_end(variable.name_token);
    let offset = out.needs.hoisted;
    out.needs.hoisted += (declared.ty.size() + 1).next_multiple_of(abi::PADDING);
    out.edits.wrap(
        Span::new(end, end),
        format!(" = (__local void *)(__ls->sink + __ls_LOCAL_SINKS + {offset})"),
        "",
    );
    format!("(*{own})")
}

/// The function that registers the variables at program scope. It must follow the program.
pub fn register_program_variables(program: &Program, objects: &Objects) -> String {
    let variables = program.variables.iter();
    let registrations: String = variables
        .filter_map(|node| register_variable(node, &escaped(&node.name), &program.types, objects))
        .collect();
    format!("\n\n__ls_INLINE void __ls_program_objects(__ls_self __ls) {{{registrations} }}\n")
}

/// Pads a kernel's local arrays. Where objects are looked up by address, a pointer just past one
/// array must not lead into the next. An array whose size the program can see is left as it is.
pub fn pad_local_arrays(program: &Program, function: &Function, edits: &mut Edits) {
    let nodes = || function.body.descendants();
    for array in nodes().filter(|node| node.is(Kind::VarDecl)) {
        let declared = program.types_in(function).of(array);
        let (Memory::Local, Type::Array(row, _)) = (declared.memory, &declared.ty) else {
            continue;
        };
        let names = |node: &Node| node.declaration().is_some_and(|target| target.id == array.id);
        let decays = nodes()
            .filter(|node| node.cast == CastKind::ArrayToPointerDecay && names(node.as_written()));
        let uses = nodes().filter(|node| names(node));
        // In a type, as in `int b[sizeof a]`, the tree does not show a use.
        let text = |token: usize| program.tokens.text(token);
        let is_measured = (array.name_token + 1..function.body.span.last).any(|token| {
            let operator = text(token - 1 - usize::from(text(token - 1) == "("));
            text(token) == &*array.name
                && text(token + 1) != "["
                && (operator == "sizeof" || operator.contains("typeof"))
        });
        let open = array.name_token + 1;
        if text(open) == "[" && decays.count() == uses.count() && !is_measured {
            edits.replace(open, format!("[{} + (", abi::PADDING.div_ceil(row.size().max(1))));
            edits.replace(program.tokens.closing_bracket(open), ")]");
        }
    }
}
