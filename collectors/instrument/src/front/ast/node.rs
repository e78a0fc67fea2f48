//! A node of clang's syntax tree, and ways to inspect one.

use serde::de::IgnoredAny;
use serde::{Deserialize, Deserializer};

use super::kinds::{CastKind, Kind, Operator};
use crate::front::tokens::Span;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Id(u64);

impl<'de> Deserialize<'de> for Id {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let hex = <&str>::deserialize(deserializer)?.trim_start_matches("0x");
        u64::from_str_radix(hex, 16).map(Self).map_err(serde::de::Error::custom)
    }
}

/// A declaration, statement, expression, attribute or type. The fields are those of clang's JSON.
#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Node {
    pub id: Id,
    pub kind: Kind,
    pub name: Box<str>,
    #[serde(rename = "type")]
    pub ty: TypeName,
    #[serde(rename = "opcode")]
    pub operator: Operator,
    #[serde(rename = "castKind")]
    pub cast: CastKind,
    /// `struct` or `union`.
    tag_used: Box<str>,
    /// Empty unless it is an expression.
    value_category: Box<str>,
    pub storage_class: Box<str>,
    /// What a name refers to, or the record that a type names.
    #[serde(alias = "decl")]
    pub referenced_decl: Option<Box<Node>>,
    /// The `char` of `enum E : char`.
    pub fixed_underlying_type: TypeName,
    pub previous_decl: Option<Id>,
    /// The label that a `goto` leads to, or that a label statement declares.
    #[serde(alias = "targetLabelDeclId", alias = "declId")]
    pub label: Id,
    pub value: serde_json::Value,
    pub is_implicit: bool,
    pub inline: bool,
    pub selected: bool,
    init: Option<IgnoredAny>,
    #[serde(alias = "array_filler")]
    pub inner: Vec<Node>,
    pub(super) range: JsonRange,
    pub(super) loc: JsonLocation,
    #[serde(skip)]
    pub span: Span,
    /// The token of a declaration's name.
    #[serde(skip)]
    pub name_token: usize,
    /// For a record or an enumeration: `LINE:COLUMN`, by which clang's type names refer to one without a tag.
    #[serde(skip)]
    pub position: Box<str>,
    /// Whether it comes from the user's program.
    #[serde(skip)]
    pub is_users: bool,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct TypeName {
    pub qual_type: Box<str>,
    pub desugared_qual_type: Box<str>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(super) struct JsonRange {
    pub begin: JsonLocation,
    pub end: JsonLocation,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct JsonLocation {
    offset: Option<usize>,
    is_macro_arg_expansion: bool,
    spelling_loc: Option<Box<JsonLocation>>,
    expansion_loc: Option<Box<JsonLocation>>,
}

impl JsonLocation {
    /// The offset in clang's input. Only the standard macros are still unexpanded there, and a node
    /// from inside one counts as being at the macro's name.
    pub fn offset(&self) -> Option<usize> {
        match (&self.spelling_loc, &self.expansion_loc) {
            (Some(spelling), Some(expansion)) if expansion.is_macro_arg_expansion => {
                spelling.offset
            }
            (_, Some(expansion)) => expansion.offset,
            _ => self.offset,
        }
    }
}

impl Node {
    pub fn is(&self, kind: Kind) -> bool {
        self.kind == kind
    }

    /// Its first child of this kind, such as an attribute or a function's body.
    pub fn child(&self, kind: Kind) -> Option<&Node> {
        self.inner.iter().find(|child| child.kind == kind)
    }

    pub fn has(&self, kind: Kind) -> bool {
        self.child(kind).is_some()
    }

    /// The kind and the operator, to match on.
    pub fn kind_and_operator(&self) -> (&Kind, Operator) {
        (&self.kind, self.operator)
    }

    /// Whether it is this conversion, and the user did not write it.
    pub fn is_implicit_cast(&self, cast: CastKind) -> bool {
        self.is(Kind::ImplicitCastExpr) && self.cast == cast
    }

    /// Whether it is `&x`.
    pub fn is_address_of(&self) -> bool {
        self.is(Kind::UnaryOperator) && self.operator == Operator::Ampersand
    }

    /// Whether it is `a = b`, and not `a += b` or `a++`.
    pub fn is_simple_assignment(&self) -> bool {
        self.is(Kind::BinaryOperator) && self.operator == Operator::Assign
    }

    pub fn is_union(&self) -> bool {
        &*self.tag_used == "union"
    }

    pub fn is_expression(&self) -> bool {
        !self.value_category.is_empty()
    }

    pub fn is_lvalue(&self) -> bool {
        &*self.value_category == "lvalue"
    }

    /// Whether it declares a struct, a union or an enumeration.
    pub fn is_tag(&self) -> bool {
        self.is(Kind::RecordDecl) || self.is(Kind::EnumDecl)
    }

    pub fn is_loop(&self) -> bool {
        matches!(self.kind, Kind::ForStmt | Kind::WhileStmt | Kind::DoStmt)
    }

    pub fn last(&self) -> &Node {
        &self.inner[self.inner.len() - 1]
    }

    pub fn without_parens(&self) -> &Node {
        if self.is(Kind::ParenExpr) { self.inner[0].without_parens() } else { self }
    }

    /// The expression without its parentheses and implicit conversions.
    pub fn as_written(&self) -> &Node {
        if self.is(Kind::ParenExpr) || self.is(Kind::ImplicitCastExpr) {
            self.inner[0].as_written()
        } else {
            self
        }
    }

    /// The declaration that this node refers to, if it is a name.
    pub fn declaration(&self) -> Option<&Node> {
        self.referenced_decl.as_deref().filter(|_| self.is(Kind::DeclRefExpr))
    }

    /// The declaration of the function, if this is a call.
    pub fn callee(&self) -> Option<&Node> {
        self.is(Kind::CallExpr).then(|| self.inner[0].as_written().declaration())?
    }

    /// The token of a call's opening bracket.
    pub fn open_bracket(&self) -> usize {
        self.inner[0].span.last + 1
    }

    /// A call's argument as the user wrote it, before its conversion to the parameter's pointer type.
    pub fn unconverted(&self) -> &Node {
        if self.is_implicit_cast(CastKind::NoOp)
            || self.is_implicit_cast(CastKind::AddressSpaceConversion)
        {
            self.inner[0].unconverted()
        } else {
            self
        }
    }

    /// Whether evaluating it may change a variable or memory, calls aside.
    pub fn has_effects(&self) -> bool {
        self.descendants().any(|part| part.assigned().is_some() || part.is(Kind::StmtExpr))
    }

    /// Whether it is made of literals, enumerators and the standard macros alone.
    pub fn is_literal(&self) -> bool {
        let is_fixed = |name: &Node| {
            name.is(Kind::EnumConstantDecl)
                || ["__builtin_inf", "__builtin_huge_val", "__builtin_nan"]
                    .iter()
                    .any(|own| name.name.starts_with(own))
        };
        self.descendants().filter_map(Node::declaration).all(is_fixed)
    }

    /// The value, if it is an integer literal.
    pub fn integer(&self) -> Option<u64> {
        self.value.as_str().filter(|_| self.is(Kind::IntegerLiteral))?.parse().ok()
    }

    /// What an assignment, increment or decrement changes.
    pub fn assigned(&self) -> Option<&Node> {
        match self.kind_and_operator() {
            (Kind::BinaryOperator, Operator::Assign)
            | (Kind::CompoundAssignOperator, _)
            | (Kind::UnaryOperator, Operator::Increment | Operator::Decrement) => {
                Some(self.inner[0].without_parens())
            }
            _ => None,
        }
    }

    pub fn initializer(&self) -> Option<&Node> {
        self.init.and(self.inner.first())
    }

    /// This node and all below it, parents first.
    pub fn descendants(&self) -> impl Iterator<Item = &Node> {
        let mut stack = vec![self];
        std::iter::from_fn(move || {
            let node = stack.pop()?;
            // An opaque value repeats an expression that is elsewhere in the tree.
            stack.extend(node.inner.iter().rev().filter(|child| !child.is(Kind::OpaqueValueExpr)));
            Some(node)
        })
    }

    /// A statement's span, with the `;` that clang leaves out of most.
    pub fn statement_span(&self) -> Span {
        let last = match self.kind {
            Kind::CompoundStmt | Kind::DeclStmt | Kind::NullStmt => self.span.last,
            Kind::IfStmt
            | Kind::ForStmt
            | Kind::WhileStmt
            | Kind::SwitchStmt
            | Kind::LabelStmt
            | Kind::CaseStmt
            | Kind::DefaultStmt
            | Kind::AttributedStmt => self.last().statement_span().last,
            _ => self.span.last + 1,
        };
        Span::new(self.span.first, last)
    }

    /// The parts of a `for`, `while` or `do` loop.
    pub fn loop_parts(&self) -> LoopParts<'_> {
        let part = |index: usize| Some(&self.inner[index]).filter(|node| !node.is(Kind::Absent));
        match self.kind {
            Kind::ForStmt => {
                LoopParts { start: part(0), condition: part(2), next: part(3), body: self.last() }
            }
            Kind::DoStmt => {
                LoopParts { start: None, condition: part(1), next: None, body: &self.inner[0] }
            }
            _ => LoopParts { start: None, condition: part(0), next: None, body: self.last() },
        }
    }

    /// The `case` and `default` labels below this node that belong to no switch below it.
    pub fn cases(&self) -> Vec<&Node> {
        if self.is(Kind::SwitchStmt) {
            return Vec::new();
        }
        let own = (self.is(Kind::CaseStmt) || self.is(Kind::DefaultStmt)).then_some(self);
        own.into_iter().chain(self.inner.iter().flat_map(Node::cases)).collect()
    }
}

pub struct LoopParts<'a> {
    pub start: Option<&'a Node>,
    pub condition: Option<&'a Node>,
    pub next: Option<&'a Node>,
    pub body: &'a Node,
}
