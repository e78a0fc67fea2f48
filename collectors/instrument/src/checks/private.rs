//! Decides which private variables and pointers to them must be followed at run time.

use std::collections::HashSet;

use super::assigned::used_unassigned;
use super::bindings::{Binding, Bindings, Receiver};
use super::carriers::{self, Carrier, is_aggregate};
use super::roots::{self, Root};
use crate::front::ast::{Id, Kind, Node};
use crate::program::Program;

#[derive(Default)]
pub struct PrivatePlan {
    /// The pointer variables and parameters that come with a *span*: the private variable that they lead into.
    pub spanned: HashSet<Id>,
    /// The variables and parameters that may hold unset bytes, and so have a shadow.
    pub watched: HashSet<Id>,
    /// The parameters whose arguments may bring unset bytes.
    pub given: HashSet<Id>,
    /// The helpers whose results may hold unset bytes.
    pub giving: HashSet<Id>,
    /// The pointers that may lead into a watched variable.
    to_watched: HashSet<Id>,
    /// Variables that something may change unseen: assembly, a block, or for a pointer another pointer.
    unwatchable: HashSet<Id>,
    unspannable: HashSet<Id>,
}

/// Where the bytes of a value are copied from.
enum Source<'n> {
    Place(Root<'n>),
    Result(Id),
}

fn sources<'n>(binding: &Binding<'n>, program: &Program) -> Vec<Source<'n>> {
    let source = |carrier: Carrier<'n>| match carrier.place() {
        Some(place) => roots::of_place(place, binding.types).map(Source::Place),
        None => Some(Source::Result(program.functions[program.callee(carrier.node)?].node.id)),
    };
    carriers::of_value(binding.value, program, binding.types)
        .into_iter()
        .filter_map(source)
        .collect()
}

impl PrivatePlan {
    pub fn new(program: &Program, bindings: &Bindings) -> Self {
        let mut plan = Self::default();
        for function in &program.functions {
            function.body.descendants().for_each(|node| plan.exclude(node));
            let unassigned = used_unassigned(function.body);
            let types = program.types_in(function);
            let variables =
                function.body.descendants().filter(|node| unassigned.contains(&node.id));
            let variables = variables.filter(|node| roots::is_private_variable(node, types));
            plan.watched
                .extend(variables.map(|node| node.id).filter(|id| !plan.unwatchable.contains(id)));
        }
        let flows = Vec::from_iter(bindings.within.iter().flatten().map(|binding| {
            (binding, roots::of_pointer(binding.value, binding.types), sources(binding, program))
        }));
        loop {
            let known = plan.size();
            for (binding, pointee, sources) in &flows {
                pointee.iter().for_each(|&root| plan.add_pointer(binding, root));
                if plan.any_unset(sources) {
                    plan.add_unset(binding);
                }
            }
            if plan.size() == known {
                return plan;
            }
        }
    }

    pub fn has_span(&self, root: Root) -> bool {
        match root {
            Root::Variable(_) => true,
            Root::Pointer(pointer) => self.spanned.contains(&pointer.id),
        }
    }

    pub fn may_be_unset(&self, root: Root) -> bool {
        match root {
            Root::Variable(variable) => self.watched.contains(&variable.id),
            Root::Pointer(pointer) => self.to_watched.contains(&pointer.id),
        }
    }

    pub fn may_bring_unset(&self, binding: &Binding, program: &Program) -> bool {
        self.any_unset(&sources(binding, program))
    }

    fn any_unset(&self, sources: &[Source]) -> bool {
        sources.iter().any(|source| match *source {
            Source::Place(root) => self.may_be_unset(root),
            Source::Result(function) => self.giving.contains(&function),
        })
    }

    fn size(&self) -> usize {
        [&self.spanned, &self.watched, &self.given, &self.giving, &self.to_watched]
            .map(HashSet::len)
            .iter()
            .sum()
    }

    fn exclude(&mut self, node: &Node) {
        let named = || node.descendants().filter_map(Node::declaration).map(|name| name.id);
        match node.kind {
            Kind::GCCAsmStmt | Kind::BlockExpr => {
                self.unwatchable.extend(named());
                self.unspannable.extend(named());
            }
            // No statement can go before a loop's own declarations, to set up their shadows.
            Kind::ForStmt => {
                self.unwatchable.extend(node.inner[0].inner.iter().map(|variable| variable.id))
            }
            _ if node.is_address_of() => self
                .unspannable
                .extend(node.inner[0].without_parens().declaration().map(|name| name.id)),
            _ => {}
        }
    }

    fn add_pointer(&mut self, binding: &Binding, root: Root) {
        let is_kept = !matches!(binding.receiver, Receiver::Result(_));
        if let Some(pointer) = binding.name().filter(|id| is_kept && !self.unspannable.contains(id))
            && self.has_span(root)
        {
            self.spanned.insert(pointer);
            self.to_watched.extend(self.may_be_unset(root).then_some(pointer));
        }
    }

    fn add_unset(&mut self, binding: &Binding) {
        let variable = match binding.receiver {
            Receiver::Variable(variable) | Receiver::Parameter(variable) => variable,
            Receiver::Assignment(node) => match roots::of_place(&node.inner[0], binding.types) {
                Some(Root::Variable(variable)) if node.is_simple_assignment() => variable,
                _ => return,
            },
            Receiver::Result(function) => {
                return self.giving.extend(
                    is_aggregate(&binding.types.of(binding.value).ty).then_some(function.id),
                );
            }
        };
        if roots::is_private_variable(variable, binding.types)
            && !self.unwatchable.contains(&variable.id)
        {
            self.watched.insert(variable.id);
            self.given
                .extend(matches!(binding.receiver, Receiver::Parameter(_)).then_some(variable.id));
        }
    }
}
