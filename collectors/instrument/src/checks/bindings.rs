//! Every place where a value is given to a variable, a parameter or a function's result.

use std::collections::HashMap;

use crate::front::ast::{Id, Kind, Node, Operator};
use crate::front::types::Types;
use crate::program::Program;

#[derive(Clone, Copy)]
pub enum Receiver<'a> {
    /// The declaration of a variable, whose initialiser the value is.
    Variable(&'a Node),
    /// A helper's parameter, whose argument the value is.
    Parameter(&'a Node),
    /// An assignment, simple or compound.
    Assignment(&'a Node),
    /// The definition of the function that returns the value.
    Result(&'a Node),
}

#[derive(Clone, Copy)]
pub struct Binding<'a> {
    pub receiver: Receiver<'a>,
    pub value: &'a Node,
    /// Those of the function that the value lies in.
    pub types: &'a Types,
}

impl Binding<'_> {
    /// The variable, parameter or function that takes the value whole, if one does.
    pub fn name(&self) -> Option<Id> {
        match self.receiver {
            Receiver::Variable(node) | Receiver::Parameter(node) | Receiver::Result(node) => {
                Some(node.id)
            }
            Receiver::Assignment(node) => Some(node.assigned()?.declaration()?.id),
        }
    }

    /// False for an assignment such as `^=` or `%=`, after which the value's size says nothing.
    pub fn keeps_magnitude(&self) -> bool {
        match self.receiver {
            Receiver::Assignment(node) => {
                matches!(node.operator, Operator::Assign | Operator::PlusAssign)
            }
            _ => true,
        }
    }
}

pub struct Bindings<'a> {
    /// By function.
    pub within: Vec<Vec<Binding<'a>>>,
    by_name: HashMap<Id, Vec<Binding<'a>>>,
}

impl<'a> Bindings<'a> {
    pub fn new(program: &'a Program<'a>) -> Self {
        let mut within = Vec::new();
        for function in &program.functions {
            let types = program.types_in(function);
            let mut own = Vec::new();
            let mut add = |receiver, value| own.push(Binding { receiver, value, types });
            for node in function.body.descendants() {
                if let Some(value) = node.initializer().filter(|_| node.is(Kind::VarDecl)) {
                    add(Receiver::Variable(node), value);
                } else if node.assigned().is_some() && node.inner.len() == 2 {
                    add(Receiver::Assignment(node), node.last());
                } else if node.is(Kind::ReturnStmt) {
                    node.inner.iter().for_each(|value| add(Receiver::Result(function.node), value));
                } else if let Some(callee) = program.callee(node) {
                    let params = program.functions[callee].params().zip(&node.inner[1..]);
                    params.for_each(|(param, value)| add(Receiver::Parameter(param), value));
                }
            }
            within.push(own);
        }
        let at_program_scope = program.variables.iter().filter_map(|&node| {
            Some(Binding {
                receiver: Receiver::Variable(node),
                value: node.initializer()?,
                types: &program.types,
            })
        });
        let mut by_name = HashMap::<_, Vec<_>>::new();
        for binding in within.iter().flatten().copied().chain(at_program_scope) {
            binding
                .name()
                .into_iter()
                .for_each(|name| by_name.entry(name).or_default().push(binding));
        }
        Self { within, by_name }
    }

    pub fn of(&self, name: Id) -> &[Binding<'a>] {
        self.by_name.get(&name).map_or(&[], Vec::as_slice)
    }
}
