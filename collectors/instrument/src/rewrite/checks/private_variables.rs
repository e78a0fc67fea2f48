//! Sets up the shadows and spans of private variables, and passes them to helpers.

use super::spans::{self, NO_SPAN};
use crate::checks::private::PrivatePlan;
use crate::checks::roots::is_private_variable;
use crate::front::ast::{Kind, Node};
use crate::front::tokens::Span;
use crate::front::types::Type;
use crate::program::Function;
use crate::rewrite::rewriter::Rewriter;
use crate::rewrite::unset_flows::{Destination, RESULT};

/// Code for the pointer to the bits that take a value's unset bytes.
pub fn destination(rewriter: &mut Rewriter, destination: &Destination) -> String {
    match *destination {
        Destination::Variable(variable) => format!("{} + 1", spans::shadow(rewriter, variable)),
        Destination::Value(node) => {
            format!("&{}", rewriter.out.declarations.variable_for(node, "unset", "ulong"))
        }
        Destination::Result => RESULT.to_owned(),
        Destination::Nowhere => {
            format!(
                "&{}",
                rewriter.out.declarations.variable_for(
                    rewriter.facts.function.node.id,
                    "ignored",
                    "ulong"
                )
            )
        }
    }
}

/// Declares what the function's variables need at its top. Returns the parameters to add to a helper.
pub fn declare_all(rewriter: &mut Rewriter) -> String {
    let function = rewriter.facts.function;
    let plan = &rewriter.settings.plan.private;
    let mut params = String::new();
    for variable in
        function.params().chain(function.body.descendants().filter(|node| node.is(Kind::VarDecl)))
    {
        if plan.spanned.contains(&variable.id) {
            let span = spans::span_variable(rewriter, variable.id);
            match variable.is(Kind::ParmVarDecl) {
                true => params += &format!(", __ls_span {span}"),
                false => {
                    rewriter.out.declarations.add_variable(&format!("__ls_span {span} = {NO_SPAN}"))
                }
            }
        }
        if plan.watched.contains(&variable.id) {
            let shadow = spans::shadow(rewriter, variable.id);
            let mut start = "0".to_owned();
            if plan.given.contains(&variable.id) {
                params += &format!(", __private const ulong *{shadow}_given");
                start += &format!(", *{shadow}_given");
            }
            let words = spans::shadow_words(&rewriter.facts.type_of(variable));
            rewriter
                .out
                .declarations
                .add_variable(&format!("ulong {shadow}[{words}] = {{{start}}}"));
        }
    }
    if plan.giving.contains(&function.node.id) {
        params += &format!(", __private ulong *{RESULT}");
    }
    rewriter.out.needs.private |= !plan.spanned.is_empty() || !plan.watched.is_empty();
    params
}

/// The arguments for those parameters, and what must be evaluated before the call.
pub fn arguments(rewriter: &mut Rewriter, call: &Node, callee: &Function) -> (String, Vec<String>) {
    let plan = &rewriter.settings.plan.private;
    let mut extra = String::new();
    let mut first = Vec::new();
    for (param, argument) in callee.params().zip(&call.inner[1..]) {
        if plan.spanned.contains(&param.id) {
            extra += &format!(", {}", spans::of_pointer(rewriter, argument));
        }
        if plan.given.contains(&param.id) {
            let bits = destination(rewriter, &Destination::Value(argument.id));
            first.push(format!("*{bits} = 0"));
            extra += &format!(", {bits}");
        }
    }
    if plan.giving.contains(&callee.node.id) {
        let carry = rewriter.unset.carries.get(&call.id).cloned();
        extra += &format!(
            ", {}",
            carry.map_or("0".to_owned(), |own| destination(rewriter, &own.destination))
        );
    }
    (extra, first)
}

/// The same for a call that is never evaluated.
pub fn unevaluated_arguments(plan: &PrivatePlan, callee: &Function) -> String {
    let of_param = |param: &Node| {
        let span = plan.spanned.contains(&param.id).then_some(NO_SPAN);
        span.into_iter().chain(plan.given.contains(&param.id).then_some("0"))
    };
    let all = callee
        .params()
        .flat_map(of_param)
        .chain(plan.giving.contains(&callee.node.id).then_some("0"));
    all.map(|argument| format!(", {argument}")).collect()
}

/// For one of the variables of a declaration `statement`, once its initialiser has been rewritten.
pub fn declare(rewriter: &mut Rewriter, statement: &Node, variable: &Node) {
    let facts = rewriter.facts;
    let plan = rewriter.settings.plan;
    if !is_private_variable(variable, facts.types) {
        return;
    }
    let ty = facts.type_of(variable);
    if let Some(value) = variable.initializer() {
        let value =
            if value.is(Kind::InitListExpr) { value.inner.first().unwrap_or(value) } else { value };
        spans::pointing(rewriter, variable, value)
            .iter()
            .for_each(|own| rewriter.out.edits.precede(value.span, own));
    }
    // Once a hook hides the variable, a compiler can no longer align it for the casts that it sees.
    if plan.widest_cast > 1
        && ty.flatten().0.pointee().is_none()
        && matches!(ty, Type::Array(..) | Type::Record(_))
    {
        let name = Span::new(variable.name_token, variable.name_token);
        rewriter.out.edits.wrap(
            name,
            format!("__attribute__((aligned({}))) ", plan.widest_cast),
            "",
        );
    }
    if !plan.private.watched.contains(&variable.id) {
        return;
    }
    let is_unset = variable.initializer().is_none();
    let shadow = spans::shadow(rewriter, variable.id);
    let bits = if is_unset { "ULONG_MAX" } else { "0" };
    rewriter.wrap(
        statement,
        format!("__ls_declare(__ls, {shadow}, {}, {bits}); ", spans::shadow_words(&ty)),
        "",
    );
    // A compiler may take any path on a value that was never set. But in a `goto` loop, a waiting item passes
    // declarations whose values it will need again.
    let may_pass_again = || {
        rewriter.settings.is_predicated
            && facts.function.body.descendants().any(|own| own.is(Kind::GotoStmt))
    };
    if is_unset && !may_pass_again() {
        let end = facts.tokens.declarator_end(variable.name_token);
        let zero =
            if matches!(ty, Type::Array(..)) { "{}".to_owned() } else { facts.zero(variable) };
        rewriter.out.edits.wrap(Span::new(end, end), format!(" = {zero}"), "");
    }
}
