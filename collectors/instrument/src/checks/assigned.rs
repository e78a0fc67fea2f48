//! Finds the variables that may be used before they are assigned. The others need no check.

use std::collections::HashSet;

use crate::front::ast::{Id, Kind, Node, Operator};

pub fn used_unassigned(body: &Node) -> HashSet<Id> {
    let mut walk = Walk::default();
    walk.visit(body);
    walk.used
}

#[derive(Default)]
struct Walk {
    /// All that have no initialiser, so far.
    declared: HashSet<Id>,
    /// Those that some path to here has not assigned. It is empty after a jump.
    unassigned: HashSet<Id>,
    /// The same at the start of the innermost switch.
    at_switch: HashSet<Id>,
    used: HashSet<Id>,
}

impl Walk {
    fn visit(&mut self, node: &Node) {
        match node.kind_and_operator() {
            (Kind::VarDecl, _) if node.initializer().is_none() => {
                self.declared.insert(node.id);
                self.unassigned.insert(node.id);
            }
            (Kind::DeclRefExpr, _) => self.used.extend(
                node.declaration().map(|name| name.id).filter(|id| self.unassigned.contains(id)),
            ),
            (Kind::BinaryOperator, Operator::Assign)
                if let Some(name) = node.assigned().and_then(Node::declaration) =>
            {
                self.visit(node.last());
                self.unassigned.remove(&name.id);
            }
            (Kind::IfStmt | Kind::ConditionalOperator, _)
            | (Kind::BinaryOperator, Operator::LogicalAnd | Operator::LogicalOr) => {
                self.visit(&node.inner[0]);
                let after_first = self.visit_aside(&node.inner[1]);
                node.inner[2..].iter().for_each(|second| self.visit(second));
                self.unassigned.extend(after_first);
            }
            _ if node.is_loop() => {
                let parts = node.loop_parts();
                let tested_first = parts.condition.filter(|_| !node.is(Kind::DoStmt));
                parts.start.into_iter().chain(tested_first).for_each(|part| self.visit(part));
                let later = [parts.body].into_iter().chain(parts.next).chain(parts.condition);
                later.for_each(|part| drop(self.visit_aside(part)));
            }
            (Kind::SwitchStmt, _) => {
                self.visit(&node.inner[0]);
                let outer = std::mem::replace(&mut self.at_switch, self.unassigned.clone());
                self.visit_aside(node.last());
                self.at_switch = outer;
            }
            (Kind::CaseStmt | Kind::DefaultStmt | Kind::LabelStmt, _) => {
                self.unassigned.extend(if node.is(Kind::LabelStmt) {
                    &self.declared
                } else {
                    &self.at_switch
                });
                self.visit(node.last());
            }
            (Kind::ReturnStmt | Kind::BreakStmt | Kind::ContinueStmt | Kind::GotoStmt, _) => {
                node.inner.iter().for_each(|value| self.visit(value));
                self.unassigned.clear();
            }
            (Kind::UnaryExprOrTypeTraitExpr, _) => {}
            _ => node.inner.iter().for_each(|child| self.visit(child)),
        }
    }

    /// Visits code that may not run. Returns what is unassigned after it.
    fn visit_aside(&mut self, node: &Node) -> HashSet<Id> {
        let before = self.unassigned.clone();
        self.visit(node);
        std::mem::replace(&mut self.unassigned, before)
    }
}
