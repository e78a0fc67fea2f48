//! What is worked out about the whole program, to decide where checks go.

use std::collections::HashSet;

use super::bindings::Bindings;
use super::private::PrivatePlan;
use super::{alignment, indices};
use crate::builtin::Builtin;
use crate::front::ast::{Id, Node};
use crate::program::Program;

pub struct Plan<'a> {
    pub bindings: Bindings<'a>,
    pub private: PrivatePlan,
    /// The operations whose results go into an index.
    pub index_operations: HashSet<Id>,
    /// See [`alignment::widest_cast`].
    pub widest_cast: usize,
    /// Whether events of ours can stand in for the driver's. They cannot if a vendor's function takes one.
    pub owns_events: bool,
}

impl<'a> Plan<'a> {
    pub fn new(program: &'a Program<'a>) -> Self {
        let bindings = Bindings::new(program);
        let takes_event =
            |call: &Node| call.inner[1..].iter().any(|own| own.ty.qual_type.contains("event_t"));
        let mut nodes = program.functions.iter().flat_map(|function| function.body.descendants());
        Self {
            private: PrivatePlan::new(program, &bindings),
            index_operations: indices::operations(program, &bindings),
            widest_cast: alignment::widest_cast(program),
            owns_events: !nodes
                .any(|node| program.builtin(node) == Some(Builtin::Other) && takes_event(node)),
            bindings,
        }
    }
}
