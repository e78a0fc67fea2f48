//! Carries taints through each kind of statement and expression. The taints of an lvalue are those
//! of its address.

use lanescope_trace::Op;

use super::taint::{State, Taint, Taints, as_indirect, merged, pointees};
use super::walker::{Jump, Walker};
use crate::builtin::Builtin;
use crate::front::ast::{CastKind, Kind, Node, Operator};
use crate::front::types::Memory;
use crate::program::Function;

impl<'a> Walker<'a> {
    pub fn function(&mut self, function: &'a Function) {
        let outer = std::mem::replace(&mut self.types, self.program.types_in(function));
        let gotos = function.body.descendants().filter(|node| node.is(Kind::GotoStmt));
        let labels: Vec<_> = gotos.map(|goto| goto.label).collect();
        let arrived = |this: &Self| -> usize {
            labels.iter().filter_map(|label| this.arrivals.get(label)).map(State::size).sum()
        };
        // A `goto` may make a loop.
        self.loops += labels.len();
        self.under_condition(function.node.id, &Taints::new(), |this| {
            let start = this.fork();
            loop {
                let before = arrived(this);
                this.catch_jumps(Jump::Return, |this| drop(this.statement(function.body)));
                if arrived(this) == before || this.has_given_up() {
                    break;
                }
                this.state.join(start.clone());
            }
        });
        labels.iter().for_each(|label| drop(self.arrivals.remove(label)));
        self.types = outer;
        self.loops -= labels.len();
    }

    fn call_helper(&mut self, call: &Node, callee: &'a Function, arguments: Vec<Taints>) -> Taints {
        let live: std::collections::HashSet<_> = self.state.0.keys().copied().collect();
        self.effort += live.len();
        self.state.0.extend(callee.params().map(|param| param.id).zip(arguments));
        let outer = self.call.replace(call.id);
        self.function(callee);
        self.call = outer;
        let result = self.state.take(call.id);
        self.state.0.retain(|slot, _| live.contains(slot));
        result
    }

    /// Returns the taints of the value, if it is an expression statement.
    fn statement(&mut self, node: &Node) -> Taints {
        match node.kind {
            _ if self.has_given_up() => {}
            _ if self.program.marker(node).is_some() => return self.statement(node.last()),
            Kind::CompoundStmt => node.inner.iter().for_each(|child| drop(self.statement(child))),
            Kind::DeclStmt => node.inner.iter().for_each(|child| self.declare(child)),
            Kind::IfStmt => {
                let condition = self.value(&node.inner[0]);
                self.under_condition(node.id, &condition, |this| {
                    let arms = [1, 2].map(|arm| node.inner.get(arm));
                    this.either(arms[0], arms[1], |this, arm| drop(this.statement(arm)));
                });
            }
            Kind::ForStmt | Kind::WhileStmt | Kind::DoStmt => self.walk_loop(node),
            Kind::SwitchStmt => self.switch(node),
            Kind::AttributedStmt => return self.statement(node.last()),
            Kind::LabelStmt | Kind::CaseStmt | Kind::DefaultStmt => {
                let from = if node.is(Kind::LabelStmt) { node.label } else { self.switch };
                let arriving = self.arrivals.get(&from).cloned().unwrap_or_default();
                self.effort += arriving.size();
                self.state.join(arriving);
                return self.statement(node.last());
            }
            Kind::GotoStmt => {
                self.arrivals.entry(node.label).or_default().join(std::mem::take(&mut self.state));
                // As after a return, the rest of the function depends on the path here.
                self.jump(Jump::Return);
            }
            Kind::BreakStmt => self.jump(Jump::Break),
            Kind::ContinueStmt => self.jump(Jump::Continue),
            Kind::ReturnStmt => {
                let mut taints =
                    node.inner.first().map(|value| self.value(value)).unwrap_or_default();
                taints.extend(self.path());
                self.call.into_iter().for_each(|call| self.state.add(call, taints.clone()));
                self.jump(Jump::Return);
            }
            _ => return self.value(node),
        }
        Taints::new()
    }

    fn declare(&mut self, node: &Node) {
        if node.is(Kind::VarDecl) && self.types.of(node).memory == Memory::Private {
            let taints = node.initializer().map(|value| self.value(value)).unwrap_or_default();
            self.state.0.insert(node.id, taints);
        }
    }

    fn walk_loop(&mut self, node: &Node) {
        let parts = node.loop_parts();
        parts.start.into_iter().for_each(|start| drop(self.statement(start)));
        let test_site =
            parts.condition.and_then(|condition| self.tests.get(&condition.id).copied());
        let test = |this: &mut Self| {
            let Some(condition) = parts.condition else { return };
            let taints = as_indirect(&this.value(condition));
            this.state.add(node.id, taints);
            test_site.into_iter().for_each(|site| this.state.note_held_at_test(site));
            let leaving = this.fork();
            this.jumps.push((Jump::Break, leaving));
        };
        let trip = |this: &mut Self| {
            if !node.is(Kind::DoStmt) {
                test(this);
            }
            // The slot lasts for one iteration, as a `continue` decides nothing about the next one.
            this.under_condition(parts.body.id, &Taints::new(), |this| {
                this.catch_jumps(Jump::Continue, |this| drop(this.statement(parts.body)));
            });
            parts.next.into_iter().for_each(|next| drop(this.value(next)));
            if node.is(Kind::DoStmt) {
                test(this);
            }
        };
        self.loops += 1;
        self.enclosing_tests.extend(test_site);
        self.under_condition(node.id, &Taints::new(), |this| {
            this.catch_jumps(Jump::Break, |this| {
                let mut top = State::default();
                while top.join(std::mem::take(&mut this.state)) && !this.has_given_up() {
                    this.effort += top.size();
                    this.state = top.clone();
                    trip(this);
                }
            });
        });
        self.enclosing_tests.pop_if(|_| test_site.is_some());
        self.loops -= 1;
    }

    fn switch(&mut self, node: &Node) {
        let condition = self.value(&node.inner[0]);
        let outer = std::mem::replace(&mut self.switch, node.id);
        self.under_condition(node.id, &condition, |this| {
            this.arrivals.insert(node.id, std::mem::take(&mut this.state));
            this.catch_jumps(Jump::Break, |this| drop(this.statement(node.last())));
            let unmatched = this.arrivals.remove(&node.id).unwrap_or_default();
            if !node.last().cases().iter().any(|case| case.is(Kind::DefaultStmt)) {
                this.state.join(unmatched);
            }
        });
        self.switch = outer;
    }

    fn value(&mut self, node: &Node) -> Taints {
        if self.has_given_up() {
            return Taints::new();
        }
        let taints = match node.kind_and_operator() {
            (Kind::DeclRefExpr, _) => {
                let private = node.declaration().filter(|name| self.state.0.contains_key(&name.id));
                private.map(|name| Taint::AddressOf(name.id)).into_iter().collect()
            }
            _ if node.is_implicit_cast(CastKind::LValueToRValue) => self.read(&node.inner[0]),
            (Kind::AsTypeExpr, _) if node.inner[0].is_lvalue() => self.read(&node.inner[0]),
            (Kind::ExtVectorElementExpr, _) if !node.is_lvalue() && node.inner[0].is_lvalue() => {
                let address = self.value(&node.inner[0]);
                self.read_at(node, &address)
            }
            (Kind::CompoundLiteralExpr, _) => {
                let contents = self.union(&node.inner);
                self.state.0.insert(node.id, contents);
                [Taint::AddressOf(node.id)].into()
            }
            _ if node.assigned().is_some() => self.assignment(node),
            (Kind::BinaryOperator, Operator::Comma) => {
                self.value(&node.inner[0]);
                self.value(&node.inner[1])
            }
            (Kind::BinaryOperator, Operator::LogicalAnd | Operator::LogicalOr)
            | (Kind::ConditionalOperator, _) => self.choice(node),
            (Kind::CallExpr, _) => self.call(node),
            (Kind::StmtExpr, _) => match node.inner[0].inner.split_last() {
                Some((last, rest)) => {
                    rest.iter().for_each(|statement| drop(self.statement(statement)));
                    self.statement(last)
                }
                None => Taints::new(),
            },
            (Kind::UnaryExprOrTypeTraitExpr | Kind::OpaqueValueExpr | Kind::BlockExpr, _) => {
                Taints::new()
            }
            _ => self.union(&node.inner),
        };
        self.effort += taints.len() + 1;
        taints
    }

    /// The results are kept in the state meanwhile, so that a later operand's loads can age them.
    fn each_value(&mut self, operands: &[Node]) -> Vec<Taints> {
        for operand in operands {
            let taints = self.value(operand);
            self.state.add(operand.id, taints);
        }
        operands.iter().map(|operand| self.state.take(operand.id)).collect()
    }

    fn union(&mut self, operands: &[Node]) -> Taints {
        match operands {
            [only] => self.value(only),
            _ => self.each_value(operands).into_iter().fold(Taints::new(), merged),
        }
    }

    fn read(&mut self, place: &Node) -> Taints {
        let address = self.value(place);
        self.read_at(place, &address)
    }

    fn assignment(&mut self, node: &Node) -> Taints {
        let place = &node.inner[0];
        let mut operands = self.each_value(&node.inner).into_iter();
        let address = operands.next().unwrap_or_default();
        let mut taints: Taints = operands.flatten().collect();
        if !node.is_simple_assignment() {
            taints = self.read_into(taints, place, &address);
        }
        self.write_at(place, &address, taints)
    }

    /// `?:`, `&&` and `||`.
    fn choice(&mut self, node: &Node) -> Taints {
        let condition = self.value(&node.inner[0]);
        let own =
            if node.is(Kind::ConditionalOperator) { as_indirect(&condition) } else { condition };
        self.state.add(node.id, own.clone());
        self.under_condition(node.inner[0].id, &own, |this| {
            this.either(node.inner.get(1), node.inner.get(2), |this, arm| {
                let taints = this.value(arm);
                this.state.add(node.id, taints);
            });
        });
        self.state.take(node.id)
    }

    fn call(&mut self, node: &Node) -> Taints {
        let arguments = self.each_value(&node.inner[1..]);
        if let Some(callee) = self.program.callee(node) {
            return self.call_helper(node, &self.program.functions[callee], arguments);
        }
        let all = |arguments: &[Taints]| arguments.iter().flatten().copied().collect::<Taints>();
        let last = arguments.len().saturating_sub(1);
        match self.program.builtin(node).filter(|_| !arguments.is_empty()) {
            Some(Builtin::Vector { op: Op::Load, .. } | Builtin::PointerAccess(Op::Load, _)) => {
                self.read_at(node, &all(&arguments))
            }
            Some(Builtin::Vector { .. }) => {
                self.write_at(node, &all(&arguments[1..]), arguments[0].clone())
            }
            Some(Builtin::PointerAccess(Op::Atomic, _)) => {
                let mut given = all(&arguments[1..]);
                given.extend(self.state.of(&pointees(&given)));
                self.write_at(node, &arguments[0], given);
                self.read_at(node, &arguments[0])
            }
            Some(Builtin::PointerAccess(..)) => {
                self.write_at(node, &arguments[last], all(&arguments[..last]))
            }
            Some(Builtin::Copy) => {
                let copied = self.read_at(node, &all(&arguments));
                self.write_at(node, &Taints::new(), copied);
                Taints::new()
            }
            _ => all(&arguments),
        }
    }
}
