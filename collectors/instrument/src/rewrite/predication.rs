//! Makes every item of a group reach every barrier, even if the kernel does not.
//!
//! A barrier that only some items reach crashes some drivers and silently misleads others. So in
//! a kernel that might have one, an item never leaves the code around barriers. It *waits*: it
//! notes where it would resume, skips each barrier-free statement, emits nothing, and keeps the
//! others company at the barriers. Loops around barriers go on while any item wants them to.
//! Each item's events and results are then exactly those of its own path, and regrouping shows
//! any barrier that lacked someone.
//!
//! A statement is *open* if it holds a barrier or a label that is entered from outside it, and
//! *closed* otherwise.

use super::Rewriter;
use super::edits::{name, original};
use crate::front::ast::Node;
use crate::front::tokens::Span;
use crate::front::types::{Memory, Type};
use crate::program::{Function, Program};

/// Where a waiting item resumes. It is the index of a token, which makes it unique and never 0.
type Resume = usize;

#[derive(Clone, Copy, Default)]
struct Exits {
    break_to: Option<Resume>,
    continue_to: Option<Resume>,
}

/// Waiting only ever leads forward, and never into a loop.
pub fn is_possible(program: &Program) -> bool {
    let is_simple = |function: &Function| {
        let nodes = || function.body.descendants();
        let backward = nodes().filter(|node| node.is("GotoStmt")).any(|jump| {
            let is_target = |node: &&Node| node.is("LabelStmt") && node.label == jump.label;
            nodes().find(is_target).is_some_and(|label| {
                let holds_both = |node: &&Node| {
                    node.span.contains(label.span.first) && node.span.contains(jump.span.first)
                };
                let around = nodes().filter(holds_both).last();
                label.span.first < jump.span.first
                    && around.is_some_and(|node| is_open(program, function, node))
            })
        });
        !backward && !nodes().any(|node| node.is_loop() && is_entered(function, node))
    };
    program.functions.iter().filter(|function| program.syncs(function.body)).all(is_simple)
}

fn is_entered(function: &Function, node: &Node) -> bool {
    let outside = || {
        function
            .body
            .descendants()
            .filter(|jump| jump.is("GotoStmt") && !node.span.contains(jump.span.first))
    };
    let mut labels = node.descendants().filter(|part| part.is("LabelStmt"));
    !node.cases().is_empty() || labels.any(|label| outside().any(|jump| jump.label == label.label))
}

fn is_open(program: &Program, function: &Function, node: &Node) -> bool {
    program.syncs(node) || is_entered(function, node)
}

fn resume(label: Resume) -> String {
    format!(" __ls_resume(__ls, {label}); ")
}

impl Rewriter<'_> {
    /// Transforms the body, and gives the code to end it with.
    pub(super) fn predicate_function(&mut self) -> String {
        let body = self.function.body;
        self.predicate(body, Exits::default());
        let mut values =
            body.descendants().filter(|node| node.is("ReturnStmt")).flat_map(|node| &node.inner);
        let Some(value) = values.find(|value| self.type_of(value) != Type::Void) else {
            return resume(body.span.last);
        };
        self.temporaries += &format!(" {} __ls_result;", self.value_type(value));
        resume(body.span.last) + "return __ls_result; "
    }

    fn predicate(&mut self, node: &Node, exits: Exits) {
        let span = node.statement_span();
        if node.is("DeclStmt") {
            return self.guard_declarations(node);
        }
        if !is_open(self.program, self.function, node) {
            return self.guard_closed(node, exits);
        }
        match &*node.kind {
            "CompoundStmt" => node.inner.iter().for_each(|child| self.predicate(child, exits)),
            "IfStmt" if self.program.marker(node).is_some() => self.predicate(node.last(), exits),
            "IfStmt" => self.predicate_if(node, exits),
            "ForStmt" | "WhileStmt" | "DoStmt" => self.predicate_loop(node),
            "SwitchStmt" => self.predicate_switch(node, exits),
            "LabelStmt" | "CaseStmt" | "DefaultStmt" | "AttributedStmt" => {
                self.predicate(node.last(), exits);
                self.out.edits.remove(Span::new(span.first, node.last().span.first - 1));
                self.out.edits.wrap(span, format!("{{{}", resume(span.first)), " }");
            }
            "ReturnStmt" => {
                let (value, end) = (&node.inner[0], self.function.body.span.last);
                let (before, keep) = match self.type_of(value) {
                    Type::Void => ("{".to_owned(), ""),
                    _ => (
                        format!("{{ {} __ls_value =", self.value_type(value)),
                        "if (!__ls->wait) __ls_result = __ls_value; ",
                    ),
                };
                self.out.edits.replace(span.first, before);
                self.out.edits.wrap(span, "", format!(" {keep}__ls_stay(__ls, 0, {end}); }}"));
            }
            _ => self.guard_call(node),
        }
    }

    fn guard_closed(&mut self, node: &Node, exits: Exits) {
        if !node.is("NullStmt") {
            let end = self.out.name("skip");
            self.redirect_jumps(node, node.span, exits, &end);
            self.out.edits.wrap(
                node.statement_span(),
                "{ if (!__ls->wait) { ",
                format!(" }} {end}: ; }}"),
            );
        }
    }

    /// Turns each jump that leaves `closed` into a wait, and a jump to its end.
    fn redirect_jumps(&mut self, node: &Node, closed: Span, mut exits: Exits, end: &str) {
        let target = match &*node.kind {
            "BreakStmt" => exits.break_to,
            "ContinueStmt" => exits.continue_to,
            "ReturnStmt" => Some(self.function.body.span.last),
            "GotoStmt" => (self.function.body.descendants())
                .find(|label| label.is("LabelStmt") && label.label == node.label)
                .map(|label| label.span.first)
                .filter(|&label| !closed.contains(label)),
            _ => None,
        };
        if let Some(target) = target {
            let result = node.inner.first().map(|value| self.type_of(value) != Type::Void);
            self.out.edits.remove(Span::new(
                node.span.first,
                if result.is_some() { node.span.first } else { node.span.last },
            ));
            let before = if result == Some(true) { "{ __ls_result = (" } else { "{ (void)(" };
            let value = if result.is_some() { "" } else { "0" };
            self.out.edits.replace(node.span.first, format!("{before}{value}"));
            return self
                .out
                .edits
                .replace(node.span.last + 1, format!("); __ls->wait = {target}; goto {end}; }}"));
        }
        if node.is_loop() {
            exits = Exits::default();
        } else if node.is("SwitchStmt") {
            exits.break_to = None;
        }
        node.inner.iter().for_each(|child| self.redirect_jumps(child, closed, exits, end));
    }

    /// A declaration cannot be skipped, but its initialiser can.
    fn guard_declarations(&mut self, node: &Node) {
        for variable in &node.inner {
            let Some(value) = variable.initializer().filter(|value| !value.is("InitListExpr"))
            else {
                continue;
            };
            let declared = self.types.of(variable);
            let is_simple = declared.ty.numbers().is_some() || declared.ty.pointee().is_some();
            let acts = value.descendants().any(|part| {
                part.assigned().is_some()
                    || matches!(
                        part.form(),
                        ("CallExpr" | "ArraySubscriptExpr", _) | (_, "*" | "/" | "%")
                    )
            });
            if is_simple
                && acts
                && declared.memory == Memory::Private
                && !self.folded.contains(&variable.id)
                && !self.program.syncs(value)
            {
                self.wrap(value, "(__ls->wait ? 0 : (", "))");
            }
        }
    }

    /// An expression that calls into barriers runs for waiting items too. The hooks keep them from
    /// memory; the variables that it assigns are put back.
    fn guard_call(&mut self, node: &Node) {
        let (mut save, mut restore) = (String::new(), String::new());
        for place in node.descendants().filter_map(Node::assigned) {
            let (Some(variable), declared) = (place.target(), self.types.of(place)) else {
                continue;
            };
            if let Some(ty) = declared
                .ty
                .numbers()
                .and(declared.ty.spell())
                .filter(|_| declared.memory == Memory::Private)
            {
                let (kept, variable) = (self.temporary(&ty), name(&variable.name));
                save += &format!("{kept} = {variable}; ");
                restore += &format!(" if (__ls->wait) {variable} = {kept};");
            }
        }
        self.out.edits.wrap(node.statement_span(), format!("{{ {save}"), format!("{restore} }}"));
    }

    /// Wraps a condition so that items which fail it wait for `label`.
    fn stay(&mut self, condition: &Node, label: Resume) {
        let skip = if self.program.syncs(condition) { "" } else { "!__ls->wait && " };
        self.wrap(condition, format!("__ls_stay(__ls, {skip}!!("), format!("), {label})"));
    }

    fn predicate_if(&mut self, node: &Node, exits: Exits) {
        let (span, condition, then) = (node.statement_span(), &node.inner[0], &node.inner[1]);
        let (end, otherwise) =
            (span.first, if node.inner.len() > 2 { span.first + 1 } else { span.first });
        self.stay(condition, otherwise);
        self.out.edits.replace(span.first, "{ (void)");
        self.out.edits.replace(self.tokens.closer(span.first + 1), ");");
        node.inner[1..].iter().for_each(|arm| self.predicate(arm, exits));
        if node.inner.len() > 2 {
            let swap = format!("__ls_stay(__ls, 0, {end});{}", resume(otherwise));
            self.out.edits.replace(then.statement_span().last + 1, swap);
        }
        self.out.edits.wrap(span, "", resume(end) + "}");
    }

    fn predicate_loop(&mut self, node: &Node) {
        let (span, parts) = (node.statement_span(), node.loop_parts());
        let (end, again) = (span.first, if node.is("DoStmt") { span.last } else { span.first + 1 });
        for clause in parts.start.into_iter().chain(parts.next) {
            if clause.is("DeclStmt") {
                self.guard_declarations(clause);
            } else if !self.program.syncs(clause) {
                self.wrap(clause, "__ls->wait ? (void)0 : (void)(", ")");
            }
        }
        if let Some(condition) = parts.condition {
            self.stay(condition, end);
            self.wrap(condition, "__ls_any(__ls, ", ")");
        } else {
            let first = self.tokens.next(span.first + 2, ";").expect("a `for` has two semicolons");
            self.out.edits.replace(first + 1, "__ls_any(__ls, !__ls->wait);");
        }
        self.predicate(parts.body, Exits { break_to: Some(end), continue_to: Some(again) });
        self.out.edits.wrap(parts.body.statement_span(), "{ ", resume(again) + "}");
        self.out.edits.wrap(span, "{ ", resume(end) + "}");
    }

    fn predicate_switch(&mut self, node: &Node, exits: Exits) {
        let (span, body) = (node.statement_span(), node.last());
        let mut dispatch = String::new();
        for case in body.cases() {
            let label =
                original(self.tokens, Span::new(case.span.first, case.last().span.first - 1));
            dispatch += &format!("{label} __ls_stay(__ls, 0, {}); break; ", case.span.first);
        }
        let skip = if self.program.syncs(&node.inner[0]) { "" } else { "if (!__ls->wait) " };
        self.out.edits.replace(span.first, format!("{{ {skip}switch"));
        let close = format!(") {{ {dispatch}}} __ls_stay(__ls, 0, {});", span.first);
        self.out.edits.replace(self.tokens.closer(span.first + 1), close);
        self.predicate(body, Exits { break_to: Some(span.first), ..exits });
        self.out.edits.wrap(span, "", resume(span.first) + "}");
    }
}
