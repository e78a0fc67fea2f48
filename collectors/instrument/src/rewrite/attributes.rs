//! Adjusts the attributes and specifiers of functions to what instrumenting has done to them.

use super::edits::Edits;
use crate::Target;
use crate::front::ast::{Kind, Node};
use crate::front::tokens::{Span, Tokens};
use crate::program::{Function, Program};

/// Makes the kernel's `reqd_work_group_size` agree with how the host will enqueue it.
pub fn fit_group_size(function: &Function, target: &Target, edits: &mut Edits) {
    let declarations = &function.declarations;
    let required: Vec<_> =
        declarations.iter().filter_map(|node| node.child(Kind::ReqdWorkGroupSizeAttr)).collect();
    if target.smaller_groups.is_some() {
        required.iter().for_each(|attribute| edits.remove(attribute.span));
    } else if let Some([x, y, z]) = target.group_size.filter(|_| required.is_empty()) {
        let name = function.node.name_token;
        let attribute = format!("__attribute__((reqd_work_group_size({x}, {y}, {z}))) ");
        edits.wrap(Span::new(name, name), attribute, "");
    }
}

/// Removes the attributes that are untrue of an instrumented helper. It is not a kernel, and it now
/// has side effects, so the compiler must keep each call.
pub fn drop_untrue(function: &Function, edits: &mut Edits) {
    let attributes = function.declarations.iter().flat_map(|node| &node.inner);
    for attribute in attributes.filter(|node| is_untrue_of_a_helper(&node.kind)) {
        edits.remove(attribute.span);
    }
}

/// Makes sure that an `inline` function is compiled. Without `static` or `extern` it has no code to
/// call, and it may have grown too large to be inlined.
pub fn keep_definition(function: &Function, tokens: &Tokens, edits: &mut Edits) {
    let declarations = &function.declarations;
    if !declarations.iter().all(|node| node.inline && node.storage_class.is_empty()) {
        return;
    }
    for token in declarations.iter().flat_map(|node| node.span.first..node.name_token) {
        if tokens.text(token).trim_matches('_') == "inline" {
            edits.replace(token, "__ls_DEFINED_INLINE");
        }
    }
}

/// Makes a helper `static`, in a program that has many. PoCL's build takes exponential time in the depth of
/// the calls that are left, and a `static` function with one caller is inlined.
pub fn make_static(function: &Function, program: &Program, edits: &mut Edits) {
    const FEW_FUNCTIONS: usize = 8;
    let is_plain = |node: &&Node| {
        let is_alone = node.id == function.node.id
            || program.tokens.text(node.span.last + 1) == ";"
                && (node.span.first..node.name_token)
                    .all(|token| program.tokens.text(token) != ",");
        let mut bodies =
            program.functions.iter().map(|own| own.body).chain(program.unused.iter().copied());
        !node.inline
            && node.storage_class.is_empty()
            && is_alone
            && !bodies.any(|own| own.span.contains(node.span.first))
    };
    if program.functions.len() > FEW_FUNCTIONS && function.declarations.iter().all(is_plain) {
        for first in function.declarations.iter().map(|node| node.span.first) {
            edits.wrap(Span::new(first, first), "__ls_STATIC ", "");
        }
    }
}

/// The attributes of kernels are matched by a part of their names, as vendors add their own.
fn is_untrue_of_a_helper(attribute: &Kind) -> bool {
    let words = ["Kernel", "WorkGroupSize", "SubGroupSize", "VecTypeHint"];
    matches!(attribute, Kind::ConstAttr | Kind::PureAttr)
        || words.iter().any(|word| attribute.as_ref().contains(word))
}
