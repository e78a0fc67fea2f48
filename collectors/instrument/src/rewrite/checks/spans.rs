//! Keeps a *span* beside each pointer to private memory: the variable that it leads into.

use lanescope_trace::Variable;

use crate::builtin::Builtin;
use crate::checks::roots::{self, Root};
use crate::front::ast::{CastKind, Id, Kind, Node, Operator};
use crate::front::types::Type;
use crate::rewrite::edits::escaped;
use crate::rewrite::rewriter::Rewriter;

pub const NO_SPAN: &str = "__ls_NO_SPAN";

/// The words in the shadow of a variable of this type.
pub fn shadow_words(ty: &Type) -> usize {
    2 + ty.size().div_ceil(64)
}

/// The name of a watched variable's shadow.
pub fn shadow(rewriter: &mut Rewriter, variable: Id) -> String {
    rewriter.out.declarations.name_for(variable, "shadow")
}

/// The name of the span that goes with a pointer variable.
pub fn span_variable(rewriter: &mut Rewriter, pointer: Id) -> String {
    rewriter.out.declarations.name_for(pointer, "span")
}

/// Code for the span, which has no side effects.
pub fn code(rewriter: &mut Rewriter, root: Root) -> String {
    rewriter.out.needs.private = true;
    let variable = match root {
        Root::Pointer(pointer) => return span_variable(rewriter, pointer.id),
        Root::Variable(variable) => variable,
    };
    let ty = rewriter.facts.type_of(variable);
    let is_named = rewriter.facts.program.source.lowering.is_none();
    let number = rewriter.out.checks.variable_number(variable.id, || {
        let element_bytes =
            (is_named && matches!(ty, Type::Array(..))).then(|| ty.flatten().0.size() as u64);
        Variable::new(is_named.then(|| variable.name.to_string()), ty.size() as u64, element_bytes)
    });
    let name = escaped(&variable.name);
    let shadow = match rewriter.settings.plan.private.watched.contains(&variable.id) {
        // The driver has the last word on a type's size.
        true => format!("sizeof({name}) <= {} ? {} : 0", ty.size(), shadow(rewriter, variable.id)),
        false => "0".to_owned(),
    };
    format!("__ls_span_of(&{name}, sizeof({name}), {number}, {shadow})")
}

/// The variable that a pointer is known to lead into, if any.
pub fn root_of<'n>(rewriter: &Rewriter, pointer: &'n Node) -> Option<Root<'n>> {
    roots::of_pointer(pointer, rewriter.facts.types)
        .filter(|&root| rewriter.settings.plan.private.has_span(root))
}

pub fn of_pointer(rewriter: &mut Rewriter, pointer: &Node) -> String {
    root_of(rewriter, pointer).map_or_else(|| NO_SPAN.to_owned(), |root| code(rewriter, root))
}

/// Code that makes a pointer variable's span that of `value`. None if it has no span, or nothing can be read there.
pub fn pointing(rewriter: &mut Rewriter, pointer: &Node, value: &Node) -> Option<String> {
    let is_null = value.unconverted().cast == CastKind::NullToPointer;
    (rewriter.settings.plan.private.spanned.contains(&pointer.id) && !is_null).then(|| {
        format!(
            "__ls_point(__ls, &{}, {})",
            span_variable(rewriter, pointer.id),
            of_pointer(rewriter, value)
        )
    })
}

/// Updates a span where its pointer is assigned, and notes where a pointer goes out of sight.
pub fn follow(rewriter: &mut Rewriter, node: &Node) {
    let plan = &rewriter.settings.plan.private;
    if let Some(pointer) =
        node.assigned().and_then(Node::declaration).filter(|_| node.is_simple_assignment())
        && let Some(update) = pointing(rewriter, pointer, node.last())
    {
        rewriter.wrap(node, "((", format!(", {update}, {}))", escaped(&pointer.name)));
    }
    if !plan.watched.is_empty()
        && !node.is(Kind::ParenExpr)
        && let Some(root) = root_of(rewriter, node).filter(|&root| plan.may_be_unset(root))
        && !stays_in_sight(rewriter, node)
    {
        let span = code(rewriter, root);
        rewriter.out.edits.precede(node.span, &format!("__ls_escape({span})"));
    }
}

/// Whether every write through what becomes of this pointer will go through a hook that has its span.
fn stays_in_sight(rewriter: &Rewriter, pointer: &Node) -> bool {
    let facts = rewriter.facts;
    let is_spanned = |name: &Node| rewriter.settings.plan.private.spanned.contains(&name.id);
    let Some(user) = facts.parents.of(pointer) else { return true };
    match user.kind_and_operator() {
        (Kind::VarDecl, _) => is_spanned(user),
        (Kind::BinaryOperator, Operator::Assign) => {
            user.assigned().and_then(Node::declaration).is_some_and(is_spanned)
        }
        (Kind::CallExpr, _) => match facts.program.callee(user) {
            Some(callee) => {
                let mut params = facts.program.functions[callee].params().zip(&user.inner[1..]);
                params.any(|(param, argument)| {
                    argument.without_parens().id == pointer.id && is_spanned(param)
                })
            }
            None => match facts.program.builtin(user) {
                Some(Builtin::Vector { .. } | Builtin::PointerAccess(..)) => {
                    facts.recorded_memory(pointer).is_none()
                }
                _ => false,
            },
        },
        (Kind::ImplicitCastExpr | Kind::CStyleCastExpr, _) => {
            user.cast != CastKind::PointerToIntegral
                && (facts.points_to(user).is_none() || root_of(rewriter, user).is_some())
        }
        (
            Kind::BinaryOperator
            | Kind::UnaryOperator
            | Kind::ArraySubscriptExpr
            | Kind::MemberExpr,
            _,
        ) => true,
        (Kind::IfStmt | Kind::ForStmt | Kind::WhileStmt | Kind::DoStmt, _) => true,
        _ => facts.parents.is_discarded(pointer),
    }
}
