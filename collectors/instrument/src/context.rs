//! What the annotations around a place, and around the calls that lead to it, ask for.

use crate::Categories;
use crate::front::annotations::Scope;
use crate::front::ast::Node;
use crate::program::Program;

#[derive(Clone, Debug)]
pub struct Context {
    /// Recorded on some way here, so events must be emitted.
    pub may_record: Categories,
    /// Recorded for every item on every way here.
    pub must_record: Categories,
    /// Findings that are intended on every way here.
    pub allowed: Vec<String>,
}

impl Context {
    pub fn recording(categories: Categories) -> Self {
        Self { may_record: categories, must_record: categories, allowed: Vec::new() }
    }

    pub fn enter(&self, scope: &Scope) -> Self {
        let mut inner = self.clone();
        if let Some(categories) = scope.record {
            inner.may_record = categories;
            inner.must_record = if scope.gated { Categories::NONE } else { categories };
        }
        inner
            .allowed
            .extend(scope.allowed.iter().filter(|&kind| !self.allowed.contains(kind)).cloned());
        inner
    }

    fn merge(&mut self, other: &Self) {
        self.may_record = self.may_record | other.may_record;
        self.must_record = self.must_record & other.must_record;
        self.allowed.retain(|kind| other.allowed.contains(kind));
    }
}

/// Once a kernel has a `record` that names something, the rest of it is off.
pub fn default_categories(program: &Program, entry: usize) -> Categories {
    let reached = program.reached_from(entry);
    let narrows = program.source.annotations.scopes.iter().any(|(&token, scope)| {
        scope.record.is_some_and(|categories| categories != Categories::NONE)
            && reached.iter().any(|&function| program.functions[function].body.span.contains(token))
    });
    if narrows { Categories::NONE } else { Categories::ALL }
}

/// The context in which each function starts.
pub fn of_functions(program: &Program) -> Vec<Context> {
    let mut contexts = vec![None; program.functions.len()];
    for (index, function) in program.functions.iter().enumerate().rev() {
        let start = contexts[index]
            .get_or_insert_with(|| Context::recording(default_categories(program, index)));
        visit(program, function.body, &start.clone(), &mut contexts);
    }
    contexts.into_iter().flatten().collect()
}

fn visit(program: &Program, node: &Node, outer: &Context, contexts: &mut [Option<Context>]) {
    let entered =
        program.source.annotations.scopes.get(&node.span.first).map(|scope| outer.enter(scope));
    let context = entered.as_ref().unwrap_or(outer);
    if let Some(callee) = program.callee(node) {
        contexts[callee].get_or_insert_with(|| context.clone()).merge(context);
    }
    if program.marker(node).is_some() {
        visit(program, &node.inner[1], &Context::recording(Categories::NONE), contexts);
        return visit(program, node.last(), context, contexts);
    }
    node.inner.iter().for_each(|child| visit(program, child, context, contexts));
}
