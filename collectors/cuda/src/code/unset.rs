//! Makes uses of unset variables visible to the instrumenter.
//!
//! Every lowered variable starts as 0. One that some path uses before it is set gets a *witness*: a variable
//! with no initial value, which is set and copied when it is, and is used just before it.

use std::collections::HashMap;
use std::ops::Range;

use super::line::{Code, Line, Lines};
use crate::flat::Effect;
use crate::front::Role;
use crate::refusal::At;
use crate::tree::{Label, Node};

/// The type of a witness.
pub const WITNESS: &str = "__cu_witness";

/// By variable of the user's: whether some path to a point leaves it unset.
#[derive(Clone, Default)]
struct Unset(Vec<bool>);

impl Unset {
    /// An empty one stands for no path.
    fn join(&mut self, other: &Self) {
        self.0.resize(self.0.len().max(other.0.len()), false);
        self.0.iter_mut().zip(&other.0).for_each(|(own, other)| *own |= other);
    }
}

#[derive(Default)]
struct Walk {
    /// The user's variables. The others hold the values of expressions.
    named: Range<usize>,
    here: Unset,
    at_switch: Unset,
    at_breaks: Unset,
    at_continues: Unset,
    at_labels: HashMap<Label, Unset>,
    /// The variables that may hold a copy of an unset one, with the place where that was read.
    copies: HashMap<usize, At>,
    witnesses: HashMap<usize, usize>,
    first_witness: usize,
}

/// Replaces each [`Effect::Use`] with a check, or with nothing. `types` gets those of the witnesses.
pub fn check(lines: &mut Lines, named: Range<usize>, types: &mut Vec<String>) {
    let here = Unset(vec![true; named.len()]);
    let mut walk = Walk { named, here, first_witness: types.len(), ..Walk::default() };
    walk.list(lines);
    types.extend(walk.witnesses.iter().map(|_| WITNESS.to_owned()));
    update_witnesses(lines, &walk.witnesses);
}

impl Walk {
    fn may_be_unset(&self, variable: usize) -> bool {
        match self.named.contains(&variable) {
            true => self.here.0.get(variable - self.named.start) == Some(&true),
            false => self.copies.contains_key(&variable),
        }
    }

    fn witness(&mut self, variable: usize) -> usize {
        let next = self.first_witness + self.witnesses.len();
        *self.witnesses.entry(variable).or_insert(next)
    }

    fn add_checks(&mut self, used: &Code, out: &mut Lines) {
        for variable in used.variables() {
            if let Some(&at) = self.copies.get(&variable) {
                let code = Code::new("(void)($0 + 0)", &[&Code::variable(self.witness(variable))]);
                let line =
                    Line { target: None, code, effect: Effect::Other, at, role: Role::Operand };
                out.push(Node::Step(line));
            }
        }
    }

    fn assign(&mut self, target: usize, line: &Line) {
        let source = line.code.as_variable().filter(|&source| self.may_be_unset(source));
        if let Some(source) = source {
            self.witness(source);
            self.witness(target);
            self.copies.insert(target, self.copies.get(&source).copied().unwrap_or(line.at));
        }
        let index = target.checked_sub(self.named.start);
        if let Some(unset) = index.and_then(|index| self.here.0.get_mut(index)) {
            *unset = source.is_some();
        }
    }

    fn list(&mut self, lines: &mut Lines) {
        use std::mem::{replace, take};
        for mut node in take(lines) {
            match &mut node {
                Node::Step(line) if line.effect == Effect::Use => {
                    self.add_checks(&line.code, lines);
                    continue;
                }
                Node::Step(line) => line.target.into_iter().for_each(|own| self.assign(own, line)),
                Node::If { test, then, otherwise } => {
                    self.add_checks(&test.value, lines);
                    let before = self.here.clone();
                    self.list(then);
                    let after_then = replace(&mut self.here, before);
                    self.list(otherwise);
                    self.here.join(&after_then);
                }
                Node::Loop(own) => {
                    let outer = (take(&mut self.at_breaks), take(&mut self.at_continues));
                    let mut test = |walk: &mut Self| {
                        walk.list(&mut own.head);
                        if let Some(test) = &own.test {
                            walk.add_checks(&test.value, &mut own.head);
                            walk.at_breaks.join(&walk.here);
                        }
                    };
                    own.tests_first.then(|| test(self));
                    self.list(&mut own.body);
                    self.here.join(&self.at_continues);
                    self.list(&mut own.next);
                    (!own.tests_first).then(|| test(self));
                    self.here = replace(&mut self.at_breaks, outer.0);
                    self.at_continues = outer.1;
                }
                Node::Switch { test, body } => {
                    self.add_checks(&test.value, lines);
                    // It may have no `default`.
                    let outer_breaks = replace(&mut self.at_breaks, self.here.clone());
                    let outer_switch = replace(&mut self.at_switch, take(&mut self.here));
                    self.list(body);
                    self.here.join(&replace(&mut self.at_breaks, outer_breaks));
                    self.at_switch = outer_switch;
                }
                Node::Block(body) => self.list(body),
                Node::Case(_) => self.here.join(&self.at_switch),
                Node::Label(label) => {
                    self.here.join(&self.at_labels.remove(label).unwrap_or_default())
                }
                Node::Goto(label) => {
                    self.at_labels.entry(*label).or_default().join(&take(&mut self.here))
                }
                Node::Break => self.at_breaks.join(&take(&mut self.here)),
                Node::Continue => self.at_continues.join(&take(&mut self.here)),
                Node::Return => self.here = Unset::default(),
            }
            lines.push(node);
        }
    }
}

/// These lines are pure, so those that lead to no check are dropped later.
fn update_witnesses(lines: &mut Lines, witnesses: &HashMap<usize, usize>) {
    let witness = |variable: Option<usize>| witnesses.get(&variable?).copied();
    for mut node in std::mem::take(lines) {
        node.children_mut().into_iter().for_each(|list| update_witnesses(list, witnesses));
        if let Node::Step(line) = &node
            && let target @ Some(_) = witness(line.target)
        {
            let code = witness(line.code.as_variable()).map_or(Code::text("0"), Code::variable);
            lines.push(Node::Step(Line { target, code, effect: Effect::Pure, ..*line }));
        }
        lines.push(node);
    }
}
