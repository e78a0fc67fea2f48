//! Operations whose results the specification leaves open for some operands.

use lanescope_trace::{FaultKind, Scalar};

use crate::front::ast::{CastKind, Kind, Node, Operator};
use crate::front::types::Type;
use crate::rewrite::rewriter::Rewriter;

pub fn check(rewriter: &mut Rewriter, node: &Node) {
    let facts = rewriter.facts;
    let builtin =
        node.callee().filter(|_| facts.program.callee(node).is_none()).map_or("", |own| &own.name);
    match node.operator {
        Operator::Slash | Operator::Percent | Operator::SlashAssign | Operator::PercentAssign => {
            check_divisor(rewriter, node)
        }
        _ if rewriter.settings.plan.index_operations.contains(&node.id) => {
            check_overflow(rewriter, node)
        }
        // CUDA defines these, and lowering has spelled that out.
        _ if facts.program.source.lowering.is_some() => {}
        _ if ["mul24", "mad24"].contains(&builtin) => check_factors(rewriter, node),
        _ if node.cast == CastKind::FloatingToIntegral
            || builtin.starts_with("convert_") && !builtin.contains("_sat") =>
        {
            check_conversion(rewriter, node)
        }
        _ => {}
    }
}

/// `select` and a vector's `?:` compute both sides, so an open result there may well go unused.
fn may_go_unused(rewriter: &Rewriter, node: &Node) -> bool {
    let facts = rewriter.facts;
    facts.parents.above(node).take_while(|above| above.is_expression()).any(|above| {
        above.callee().is_some_and(|callee| &*callee.name == "select")
            || above.is(Kind::ConditionalOperator)
                && matches!(facts.type_of(&above.inner[0]), Type::Vector(..))
    })
}

/// A number that is used for all of a vector's components is checked once.
fn unsplatted(node: &Node) -> &Node {
    if node.is_implicit_cast(CastKind::VectorSplat) { &node.inner[0] } else { node }
}

fn check_divisor(rewriter: &mut Rewriter, node: &Node) {
    let divisor = unsplatted(node.last());
    let ty = rewriter.facts.type_of(divisor);
    let is_integer = ty.numbers().is_some_and(|(scalar, _)| !scalar.is_float());
    let may_be_zero = !divisor.is_literal() || divisor.as_written().integer() == Some(0);
    if is_integer && may_be_zero && !may_go_unused(rewriter, node) {
        let check = rewriter.check(FaultKind::DivisionByZero, node);
        rewriter.pass_through(divisor, "DIVISOR", &[check.to_string()]);
    }
}

fn check_overflow(rewriter: &mut Rewriter, node: &Node) {
    let is_signed = rewriter.facts.type_of(node) == Type::Scalar(Scalar::Int);
    let (symbol, name) =
        if node.operator == Operator::Star { ("*", "product") } else { ("+", "sum") };
    let operator = node.inner[0].span.last + 1;
    // The operator may lie inside one of the standard macros.
    if rewriter.facts.tokens.text(operator) == symbol && operator + 1 == node.inner[1].span.first {
        let check = rewriter.check(FaultKind::IndexOverflow { is_signed }, node);
        let ty = if is_signed { "int" } else { "uint" };
        rewriter.out.needs.overflows = true;
        rewriter.out.edits.replace(operator, ",");
        rewriter.wrap(node, format!("__ls_{ty}_{name}(__ls, {check}, "), ")");
    }
}

fn check_factors(rewriter: &mut Rewriter, call: &Node) {
    let is_signed =
        rewriter.facts.type_of(call).numbers().is_some_and(|(scalar, _)| scalar.is_signed());
    let least = if is_signed { "-0x800000" } else { "0" };
    let is_small =
        |factor: &Node| factor.as_written().integer().is_some_and(|value| value < 1 << 23);
    let check = rewriter.check(FaultKind::Beyond24Bits { value: 0, is_signed }, call);
    for factor in call.inner[1..].iter().take(2).filter(|factor| !is_small(factor)) {
        rewriter.pass_through(unsplatted(factor), "FACTOR", &[check.to_string(), least.to_owned()]);
    }
}

fn check_conversion(rewriter: &mut Rewriter, node: &Node) {
    let scalar_of = |node| rewriter.facts.type_of(node).numbers().map(|(scalar, _)| scalar);
    let value = node.last();
    if let (Some(Scalar::Float | Scalar::Double), Some(to)) = (scalar_of(value), scalar_of(node))
        && !to.is_float()
        && !value.is_literal()
        && !may_go_unused(rewriter, node)
    {
        let end = format!("0x1p{}f", 8 * to.bytes() - usize::from(to.is_signed()));
        let least = if to.is_signed() { format!("-{end}") } else { "0".to_owned() };
        let check = rewriter.check(FaultKind::FloatToInteger { bits: 0, to }, node);
        rewriter.pass_through(value, "CONVERTED", &[check.to_string(), least, end]);
    }
}
