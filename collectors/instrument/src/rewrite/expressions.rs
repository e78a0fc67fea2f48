//! Chooses the rule for each kind of expression.

use lanescope_trace::Op;

use super::access::rewrite_access;
use super::accessed_values::with_value;
use super::branches::{rewrite_binary_conditional, rewrite_conditional};
use super::calls::rewrite_call;
use super::operands::{final_site, unordered};
use super::rewriter::Rewriter;
use super::values::{record_hash, should_hash};
use crate::Flow;
use crate::front::ast::{CastKind, Kind, Node, Operator};
use crate::front::types::Type;

pub fn rewrite_expression(rewriter: &mut Rewriter, node: &Node) -> Flow {
    let flow = by_kind(rewriter, node);
    if rewriter.settings.target.records_values { with_value(rewriter, node, flow) } else { flow }
}

fn by_kind(rewriter: &mut Rewriter, node: &Node) -> Flow {
    match node.kind_and_operator() {
        _ if node.is_implicit_cast(CastKind::LValueToRValue) => {
            rewrite_access(rewriter, &node.inner[0], &[Op::Load])
        }
        // Clang leaves out the conversion in these, though they read their operand.
        (Kind::AsTypeExpr, _) if node.inner[0].is_lvalue() => {
            rewrite_access(rewriter, &node.inner[0], &[Op::Load])
        }
        (Kind::ExtVectorElementExpr, _) if !node.is_lvalue() => {
            rewrite_access(rewriter, node, &[Op::Load])
        }
        (Kind::UnaryOperator, Operator::Increment | Operator::Decrement) => {
            rewrite_access(rewriter, &node.inner[0], &[Op::Load, Op::Store])
        }
        (Kind::CompoundAssignOperator, _) => {
            let place = rewriter.operand(|rewriter| {
                rewrite_access(rewriter, &node.inner[0], &[Op::Load, Op::Store])
            });
            unordered(
                vec![place, rewriter.operand(|rewriter| rewriter.expression(&node.inner[1]))],
                None,
            )
        }
        (Kind::BinaryOperator, Operator::Assign) => rewrite_assignment(rewriter, node),
        (Kind::BinaryOperator, Operator::Comma) => {
            Flow::sequence(node.inner.iter().map(|part| rewriter.expression(part)))
        }
        (Kind::BinaryOperator, Operator::LogicalAnd | Operator::LogicalOr)
        | (Kind::ConditionalOperator, _) => rewrite_conditional(rewriter, node),
        (Kind::BinaryConditionalOperator, _) => rewrite_binary_conditional(rewriter, node),
        (Kind::CallExpr, _) => rewrite_call(rewriter, node),
        (Kind::StmtExpr, _) => rewriter.statement(&node.inner[0]),
        (
            Kind::UnaryExprOrTypeTraitExpr
            | Kind::ConstantExpr
            | Kind::OpaqueValueExpr
            | Kind::OffsetOfExpr,
            _,
        ) => Flow::NOTHING,
        (Kind::GenericSelectionExpr, _) => {
            let chosen = node.inner.iter().find(|association| association.selected);
            chosen.map_or(Flow::NOTHING, |association| rewriter.expression(association.last()))
        }
        (Kind::BlockExpr, _) => {
            rewriter.untraceable(node, "a block".to_owned());
            Flow::NOTHING
        }
        (Kind::CStyleCastExpr, _) if matches!(rewriter.facts.type_of(node), Type::Vector(..)) => {
            // Without more brackets, `(float4)(*p).x` would be read as a component of a vector
            // literal.
            let flow = rewriter.operands(&node.inner);
            rewriter.wrap(&node.inner[0], "(", ")");
            flow
        }
        (Kind::StringLiteral | Kind::PredefinedExpr, _) => {
            rewriter.out.needs.strings = true;
            Flow::NOTHING
        }
        _ => rewriter.operands(&node.inner),
    }
}

fn rewrite_assignment(rewriter: &mut Rewriter, node: &Node) -> Flow {
    let place = rewriter.operand(|rewriter| rewrite_access(rewriter, &node.inner[0], &[Op::Store]));
    let value = rewriter.operand(|rewriter| rewriter.expression(&node.inner[1]));
    rewriter.origins.track_assignment(node, rewriter.settings.is_predicated, rewriter.out);
    let store = final_site(&place.1).filter(|&site| rewriter.out.sites.is_store(site));
    let mut hashed = None;
    if store.is_some() && should_hash(rewriter, &node.inner[0], node) {
        rewriter.observe(node, &rewriter.facts.value_type(node), |rewriter, value| {
            let (flow, code) = record_hash(rewriter, &node.inner[0], node, value);
            hashed = Some(flow);
            code
        });
    }
    Flow::sequence([unordered(vec![place, value], store)].into_iter().chain(hashed))
}
