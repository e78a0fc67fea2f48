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

/// The labels in `node` that a `goto` in `from` leads back to.
fn jumped_back_to<'n>(node: &'n Node, from: &'n Node) -> impl Iterator<Item = &'n Node> {
    node.descendants().filter(move |label| {
        let leads_back = |jump: &Node| {
            jump.is("GotoStmt") && jump.label == label.label && jump.span.first > label.span.first
        };
        label.is("LabelStmt") && from.descendants().any(leads_back)
    })
}

fn is_open(program: &Program, function: &Function, node: &Node) -> bool {
    program.syncs(node) || is_entered(function, node)
}

fn resume(label: Resume) -> String {
    format!(" __ls_resume(__ls, {label}); ")
}

impl Rewriter<'_> {
    /// Transforms the body, and gives the code to start and to end it with. A function without
    /// barriers only has to send waiting items straight back.
    pub(super) fn predicate_function(&mut self) -> (String, String) {
        let body = self.function.body;
        let mut values =
            body.descendants().filter(|node| node.is("ReturnStmt")).flat_map(|node| &node.inner);
        let result = values
            .find(|value| self.type_of(value) != Type::Void)
            .map(|value| self.value_type(value));
        let leave = if result.is_some() { "return __ls_result; " } else { "return; " };
        self.temporaries.extend(result.map(|ty| format!(" {ty} __ls_result = {{0}};")));
        if !self.program.syncs(body) {
            let start = if self.function.is_entry {
                String::new()
            } else {
                format!(" if (__ls->wait) {leave}")
            };
            return (start, String::new());
        }
        self.predicate(body, Exits::default());
        (String::new(), resume(body.span.last) + if self.function.is_entry { "" } else { leave })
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
            "CompoundStmt" => self.predicate_block(node, exits),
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
                self.predicate_expression(value);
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
            _ => self.predicate_expression(node),
        }
    }

    /// From a label to the last `goto` back to it is a loop, which goes on while anyone waits there.
    fn predicate_block(&mut self, block: &Node, exits: Exits) {
        block.inner.iter().for_each(|child| self.predicate(child, exits));
        for first in block.inner.iter().filter(|child| is_open(self.program, self.function, child))
        {
            for label in jumped_back_to(first, block) {
                let leads_back =
                    |child: &&Node| jumped_back_to(label, child).any(|found| found.id == label.id);
                let last = block.inner.iter().rfind(leads_back).expect("the block holds the jump");
                // The label's colon names the place after the loop.
                let (top, label, end) =
                    (self.out.name("back"), label.span.first, label.span.first + 1);
                let again = format!(
                    " __ls_stay(__ls, 0, {end}); if (__ls_any(__ls, __ls->wait == {label})) goto {top};{}",
                    resume(end)
                );
                self.out.edits.wrap(first.statement_span(), format!("{top}: ; "), "");
                self.out.edits.wrap(last.statement_span(), "", again);
            }
        }
    }

    /// Evaluates every arm of each `?:`, `&&` and `||` that has a barrier in one. The operator's own
    /// span may be wrapped already, so the brackets go on its first and last operands.
    fn predicate_expression(&mut self, expression: &Node) {
        if !self.program.syncs(expression) {
            return;
        }
        self.guard_assignments(expression);
        let is_choice = |node: &&Node| {
            matches!(node.form(), ("ConditionalOperator", _) | ("BinaryOperator", "&&" | "||"))
        };
        for node in expression.descendants().filter(is_choice).collect::<Vec<_>>().into_iter().rev()
        {
            let (condition, arms) = (&node.inner[0], &node.inner[1..]);
            if !arms.iter().any(|arm| self.program.syncs(arm))
                || matches!(self.type_of(condition), Type::Vector(..))
            {
                continue;
            }
            let (second, end) = (arms[0].span.first - 1, node.last().span.first - 1);
            let negation = if &*node.detail == "||" { "!" } else { "" };
            self.wrap(
                condition,
                format!("((__ls_stay(__ls, {negation}!!("),
                format!("), {second})"),
            );
            let is_void = self.type_of(node) == Type::Void;
            let result =
                self.temporary(&if is_void { "int".to_owned() } else { self.value_type(node) });
            self.out.edits.replace(second, ",");
            if arms.len() == 1 {
                let value = format!(
                    "{result} = __ls->wait ? {negation}0 : {result}, __ls_resume(__ls, {second}), {result}"
                );
                self.wrap(&arms[0], format!("{result} = !!("), format!("), {value}))"));
                continue;
            }
            self.out
                .edits
                .replace(end, format!(", __ls_stay(__ls, 0, {end}), __ls_resume(__ls, {second}),"));
            for arm in arms {
                let (open, keep) = match is_void {
                    true => ("(".to_owned(), String::new()),
                    false => {
                        let value = self.temporary(&self.value_type(node));
                        (
                            format!("{value} = ("),
                            format!(", {result} = __ls->wait ? {result} : {value}"),
                        )
                    }
                };
                let skip = if self.program.syncs(arm) { "" } else { "__ls->wait ? (void)0 : " };
                self.wrap(arm, format!("({skip}(void)({open}"), format!("){keep}))"));
            }
            self.wrap(
                node.last(),
                "",
                format!(
                    ", __ls_resume(__ls, {end}), {}{result}))",
                    if is_void { "(void)" } else { "" }
                ),
            );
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
        // In a `goto` loop, a waiting item passes declarations whose values it will need again.
        let repeats = jumped_back_to(self.function.body, self.function.body).next().is_some();
        for variable in &node.inner {
            let Some(value) =
                variable.initializer().filter(|_| !self.folded.contains(&variable.id))
            else {
                continue;
            };
            let declared = self.types.of(variable);
            let is_pointer = declared.ty.pointee().is_some() && &*value.detail != "NullToPointer";
            let is_simple = declared.ty.numbers().is_some() || is_pointer;
            if self.program.syncs(value) {
                self.predicate_expression(value);
            } else if is_simple && declared.memory == Memory::Private && !value.is("InitListExpr") {
                let skipped = if repeats { name(&variable.name) } else { "0".to_owned() };
                self.wrap(value, format!("(__ls->wait ? {skipped} : ("), "))");
            } else {
                self.guard_assignments(value);
            }
        }
    }

    /// An expression that calls into barriers, or initialises an aggregate, runs for waiting items
    /// too. The hooks keep them from shared memory, and this from their own.
    fn guard_assignments(&mut self, expression: &Node) {
        for mut place in expression.descendants().filter_map(Node::assigned) {
            while place.is("ExtVectorElementExpr")
                || place.inner.first().is_some_and(|base| {
                    place.is("ArraySubscriptExpr")
                        && self.type_of(base).numbers().is_some()
                        && base.is_lvalue()
                })
            {
                place = place.inner[0].without_parens();
            }
            let declared = self.types.of(place);
            if declared.memory == Memory::Private && place.is_lvalue() {
                let (spare, code) =
                    (self.out.name("spare"), self.out.edits.render(self.tokens, place.span));
                self.temporaries += &format!(" ulong16 {spare}[{}];", declared.ty.size() / 128 + 1);
                self.wrap(
                    place,
                    format!("(*(__ls->wait ? (__typeof__({code}) *){spare} : &("),
                    ")))",
                );
            }
        }
    }

    /// Wraps a condition so that items which fail it wait for `label`.
    fn stay(&mut self, condition: &Node, label: Resume) {
        self.predicate_expression(condition);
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
            } else {
                self.predicate_expression(clause);
            }
        }
        // An item that jumped to a label in the body wants a trip too.
        let Span { first, last } = parts.body.statement_span();
        let entering = format!(" || (__ls->wait >= {first} && __ls->wait <= {last}))");
        if let Some(condition) = parts.condition {
            self.stay(condition, end);
            self.wrap(condition, "__ls_any(__ls, ", entering);
        } else {
            let semicolon =
                self.tokens.next(span.first + 2, ";").expect("a `for` has two semicolons");
            self.out.edits.replace(semicolon + 1, format!("__ls_any(__ls, !__ls->wait{entering};"));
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
        self.predicate_expression(&node.inner[0]);
        let skip = if self.program.syncs(&node.inner[0]) { "" } else { "if (!__ls->wait) " };
        self.out.edits.replace(span.first, format!("{{ {skip}switch"));
        let close = format!(") {{ {dispatch}}} __ls_stay(__ls, 0, {});", span.first);
        self.out.edits.replace(self.tokens.closer(span.first + 1), close);
        self.predicate(body, Exits { break_to: Some(span.first), ..exits });
        self.out.edits.wrap(span, "", resume(span.first) + "}");
    }
}
