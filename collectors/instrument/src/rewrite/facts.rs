//! What is known about one function before it is rewritten. None of it changes during the rewrite.

use std::collections::HashSet;

use lanescope_trace::Location;

use super::uses::Parents;
use super::{constants, expected_values};
use crate::front::ast::{CastKind, Id, Kind, Node};
use crate::front::tokens::{Span, Tokens};
use crate::front::types::{Memory, Type, Types};
use crate::objects::Objects;
use crate::program::{Function, Program};

pub struct Facts<'a> {
    pub program: &'a Program<'a>,
    pub tokens: &'a Tokens,
    pub objects: &'a Objects,
    pub function: &'a Function<'a>,
    pub types: &'a Types,
    pub parents: Parents<'a>,
    /// A variable may hide a type of the same name.
    variable_names: HashSet<&'a str>,
    /// The variables that array sizes, case labels and immediate operands depend on.
    constants: HashSet<Id>,
    /// The expressions that supply the value which a compare-and-swap expects.
    expected_values: Vec<Span>,
}

impl<'a> Facts<'a> {
    pub fn new(program: &'a Program<'a>, objects: &'a Objects, function: &'a Function<'a>) -> Self {
        let types = program.types_in(function);
        let variables = function.node.descendants().filter(|node| node.kind.is_variable());
        Self {
            program,
            tokens: program.tokens,
            objects,
            function,
            types,
            parents: Parents::new(function.body),
            variable_names: variables.map(|node| &*node.name).collect(),
            constants: constants::required_constants(function, types, program.tokens),
            expected_values: expected_values::spans(program, function),
        }
    }

    pub fn at(&self, node: &Node) -> Location {
        self.tokens[node.span.first].at
    }

    pub fn type_of(&self, node: &Node) -> Type {
        self.types.of(node).ty
    }

    /// Code for the type of a value, valid at the top of the function.
    pub fn value_type(&self, node: &Node) -> String {
        self.type_of(node).spell().unwrap_or_else(|| node.ty.qual_type.replace("__private", ""))
    }

    /// An initialiser that gives a variable of the value's type all zeros.
    pub fn zero(&self, value: &Node) -> String {
        match self.type_of(value) {
            Type::Record(_) => "{}".to_owned(),
            // OpenCL C does not convert an `int` to a vector of narrower numbers.
            Type::Vector(scalar, count) => format!("({scalar}{count})(({scalar})0)"),
            _ => "0".to_owned(),
        }
    }

    /// Clang's name for the node's type, if that name is valid code in this function.
    pub fn written_type(&self, node: &Node) -> Option<String> {
        let name = &*node.ty.qual_type;
        let hidden = name
            .split([' ', '*'])
            .any(|word| self.variable_names.contains(word) || word.starts_with("__ls"));
        (!hidden && !name.contains(['(', '['])).then(|| name.to_owned())
    }

    /// Whether [`Self::value_type`] is valid for a struct.
    pub fn is_named_at_top(&self, node: &Node) -> bool {
        self.written_type(node).is_some() && self.program.types.of(node).ty == self.type_of(node)
    }

    /// Whether the node picks components from a vector, or from one that a pointer leads to.
    pub fn is_component(&self, node: &Node) -> bool {
        node.is(Kind::ExtVectorElementExpr)
            || node.is(Kind::ArraySubscriptExpr)
                && matches!(self.type_of(&node.inner[0]), Type::Vector(..))
    }

    /// The address space that a pointer points into. `None` if the node is no pointer.
    pub fn points_to(&self, pointer: &Node) -> Option<Memory> {
        Some(self.type_of(pointer).pointee()?.memory)
    }

    /// Whether the node's original text can be evaluated a second time, with no side effect and no
    /// access that should be recorded.
    pub fn is_pure(&self, node: &Node) -> bool {
        !node.has_effects()
            && node.descendants().all(|part| match part.callee() {
                Some(callee) => {
                    callee.name.starts_with("get_local_") && self.program.callee(part).is_none()
                }
                None => {
                    part.cast != CastKind::LValueToRValue
                        || self.types.of(&part.inner[0]).memory == Memory::Private
                }
            })
    }

    /// As [`Self::points_to`] for a call's argument, but `None` for private memory, which is not
    /// recorded.
    pub fn recorded_memory(&self, argument: &Node) -> Option<Memory> {
        self.points_to(argument.unconverted()).filter(|&memory| memory != Memory::Private)
    }

    pub fn is_constant(&self, value: &Node) -> bool {
        constants::is_constant(value, &self.constants)
    }

    /// Whether the variable's initialiser must stay a constant expression, and so gets no hooks.
    pub fn must_stay_constant(&self, variable: &Node) -> bool {
        self.constants.contains(&variable.id)
    }

    /// Whether a compare-and-swap may be told to expect the value that is read here.
    pub fn is_expected_value(&self, place: &Node) -> bool {
        self.expected_values.iter().any(|span| span.contains(place.span.first))
    }
}
