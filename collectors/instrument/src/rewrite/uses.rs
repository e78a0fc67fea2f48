//! Looks upwards in the syntax tree, for what is done with an expression.

use std::collections::HashMap;

use crate::front::ast::{CastKind, Id, Kind, Node, Operator};

pub struct Parents<'a>(HashMap<Id, &'a Node>);

/// A read or a write of a place.
#[derive(Clone, Copy)]
pub struct Use<'a> {
    /// The conversion that reads it, or the assignment.
    pub node: &'a Node,
    pub reads: bool,
    pub writes: bool,
}

impl<'a> Parents<'a> {
    pub fn new(body: &'a Node) -> Self {
        Self(
            body.descendants()
                .flat_map(|node| node.inner.iter().map(move |child| (child.id, node)))
                .collect(),
        )
    }

    /// The nearest node above that is no pair of parentheses.
    pub fn of(&self, node: &Node) -> Option<&'a Node> {
        self.above(node).next()
    }

    /// All such nodes, the nearest first.
    pub fn above(&self, node: &Node) -> impl Iterator<Item = &'a Node> + use<'a, '_> {
        std::iter::successors(self.0.get(&node.id).copied(), |node| self.0.get(&node.id).copied())
            .filter(|node| !node.is(Kind::ParenExpr))
    }

    /// What is done with exactly this place, and not with a part of it.
    pub fn use_of(&self, place: &Node) -> Option<Use<'a>> {
        let node = self.of(place)?;
        let is_read = node.cast == CastKind::LValueToRValue
            || node.is(Kind::AsTypeExpr)
            || node.is(Kind::ExtVectorElementExpr) && !node.is_lvalue();
        let writes = node.assigned().is_some_and(|target| target.id == place.id);
        (is_read || writes).then_some(Use { node, reads: !node.is_simple_assignment(), writes })
    }

    /// Whether nothing uses the expression's value.
    pub fn is_discarded(&self, node: &Node) -> bool {
        let Some(parent) = self.of(node) else { return true };
        let is = |other: &Node| other.without_parens().id == node.id;
        match parent.kind_and_operator() {
            (Kind::BinaryOperator, Operator::Comma) => {
                is(&parent.inner[0]) || self.is_discarded(parent)
            }
            (Kind::CompoundStmt, _) => {
                !is(parent.last()) || self.of(parent).is_none_or(|own| !own.is(Kind::StmtExpr))
            }
            (Kind::IfStmt | Kind::SwitchStmt, _) => !is(&parent.inner[0]),
            (Kind::LabelStmt | Kind::CaseStmt | Kind::DefaultStmt | Kind::AttributedStmt, _) => {
                true
            }
            _ if parent.is_loop() => !parent.loop_parts().condition.is_some_and(is),
            _ => parent.cast == CastKind::ToVoid,
        }
    }
}
