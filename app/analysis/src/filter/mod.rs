//! Parts of a launch.

mod condition;
mod evaluate;
mod sieve;
mod syntax;

use lanescope_trace::{Group, Launch};

use crate::Line;
pub use condition::Condition;
pub use sieve::{Kept, Sieve};

/// A part of a launch. An item's share of a request is its own access, and all of the request's
/// passes, sectors and divergence.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Filter {
    pub line: Option<Line>,
    pub group: Option<u32>,
    pub warp: Option<usize>,
    /// By local linear id.
    pub item: Option<usize>,
    /// Only local requests that touch it.
    pub bank: Option<usize>,
    pub condition: Condition,
}

impl Filter {
    pub(crate) fn groups<'a>(&self, launch: &'a Launch) -> &'a [Group] {
        match self.group {
            Some(index) => launch.steps.group(index).map_or(&[], std::slice::from_ref),
            None => launch.steps.groups(),
        }
    }
}
