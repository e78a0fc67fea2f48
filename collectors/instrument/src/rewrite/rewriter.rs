//! The state of the walk through one function. The rules for each construct take it as an argument.

use lanescope_trace::{Fault, FaultKind, GapReason, Site, SiteId, SiteKind};

use super::facts::Facts;
use super::jumps::Jumps;
use super::operands::{Operand, unordered};
use super::origins::{ObjectCode, Origins};
use super::output::Output;
use super::scopes::Scopes;
use super::unset_flows::UnsetFlows;
use crate::checks::plan::Plan;
use crate::front::ast::Node;
use crate::{Flow, Focus, Target};

/// What is the same for every function of the program.
#[derive(Clone, Copy)]
pub struct Settings<'a> {
    pub focus: &'a Focus,
    pub target: &'a Target,
    pub plan: &'a Plan<'a>,
    /// Whether the program goes through [`super::predication`].
    pub is_predicated: bool,
}

/// Chooses the rule for a node. A rule reaches the nodes inside its own through this, so it need not
/// know the other rules.
pub trait Dispatch {
    fn statement(&self, rewriter: &mut Rewriter, node: &Node) -> Flow;
    fn expression(&self, rewriter: &mut Rewriter, node: &Node) -> Flow;
}

pub struct Rewriter<'a> {
    pub dispatch: &'static dyn Dispatch,
    pub settings: Settings<'a>,
    pub facts: &'a Facts<'a>,
    pub origins: Origins<'a>,
    pub unset: UnsetFlows,
    pub jumps: Jumps,
    pub scopes: Scopes,
    pub out: &'a mut Output,
}

impl Rewriter<'_> {
    pub fn statement(&mut self, node: &Node) -> Flow {
        self.dispatch.statement(self, node)
    }

    pub fn expression(&mut self, node: &Node) -> Flow {
        self.dispatch.expression(self, node)
    }

    /// For an argument that may have to stay a constant, which a hook would undo.
    pub fn expression_unless_constant(&mut self, node: &Node) -> Flow {
        if self.facts.is_constant(node) { Flow::NOTHING } else { self.expression(node) }
    }

    /// Runs `rewrite`, and notes which probes it added.
    pub fn operand(&mut self, rewrite: impl FnOnce(&mut Self) -> Flow) -> Operand {
        let start = self.out.probes.upcoming();
        let flow = rewrite(self);
        (start..self.out.probes.upcoming(), flow)
    }

    /// Rewrites expressions that may be evaluated in any order.
    pub fn operands(&mut self, nodes: &[Node]) -> Flow {
        let operands = nodes.iter().map(|node| self.operand(|this| this.expression(node)));
        unordered(operands.collect(), None)
    }

    pub fn site(&mut self, kind: SiteKind, node: &Node) -> SiteId {
        self.labelled_site(kind, node, self.facts.tokens.label(node.span))
    }

    /// As [`Self::site`], with other text than the node's own.
    pub fn labelled_site(&mut self, kind: SiteKind, node: &Node, text: String) -> SiteId {
        let length = self.facts.program.source.length(node.span);
        let mut site = Site::new(kind, self.facts.at(node), length, text);
        site.allowed = self.scopes.context().allowed.clone();
        self.out.sites.add(site, node)
    }

    /// Adds a check whose fault is reported at this node, and returns its number.
    pub fn check(&mut self, kind: FaultKind, node: &Node) -> usize {
        let length = self.facts.program.source.length(node.span);
        let mut fault =
            Fault::new(kind, self.facts.at(node), length, self.facts.tokens.label(node.span));
        fault.allowed = self.scopes.context().allowed.clone();
        self.out.checks.add(fault)
    }

    /// Sends a scalar or a vector through the runtime's function of this `family` for its type.
    pub fn pass_through(&mut self, value: &Node, family: &str, arguments: &[String]) {
        if let Some((scalar, count)) = self.facts.type_of(value).numbers() {
            let function = self.out.needs.typed_function(family, scalar, count, arguments.len());
            self.wrap(value, format!("{function}(__ls, {}, (", arguments.join(", ")), "))");
        }
    }

    /// Code for the id of the object that a pointer leads into.
    pub fn object_of(&mut self, pointer: &Node) -> ObjectCode {
        let origin = self.origins.of_pointer(pointer);
        self.origins.store(origin, &mut self.out.declarations)
    }

    pub fn wrap(&mut self, node: &Node, before: impl Into<String>, after: impl Into<String>) {
        self.out.edits.wrap(node.span, before, after);
    }

    /// Keeps the expression's value in a temporary of type `ty`, and then runs the code that `then`
    /// makes from that temporary's name. The whole still has the expression's value.
    pub fn observe(&mut self, node: &Node, ty: &str, then: impl FnOnce(&mut Self, &str) -> String) {
        let value = self.out.declarations.temporary(ty);
        let then = then(self, &value);
        self.wrap(node, format!("(({value} = ("), format!("), {then}, {value}))"));
    }

    /// Notes that `what` will run without being recorded.
    pub fn untraceable(&mut self, node: &Node, what: String) {
        self.out.problems.add_gap(self.facts.at(node), GapReason::Untraceable, what);
    }

    /// Reports a mistake in the user's code, at this token.
    pub fn fail(&mut self, token: usize, message: &str) -> Flow {
        self.out.problems.add_error(|| self.facts.program.source.error(token, message));
        Flow::NOTHING
    }
}
