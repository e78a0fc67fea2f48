//! What the rewrites of a program's functions build up together.

use super::declarations::Declarations;
use super::edits::Edits;
use super::probes::Probes;
use super::problems::Problems;
use super::scopes::Phases;
use super::sites::Sites;
use crate::runtime::Needs;
use crate::{Checks, Flow};

#[derive(Default)]
pub struct Output {
    pub edits: Edits,
    pub declarations: Declarations,
    pub probes: Probes,
    pub checks: Checks,
    pub sites: Sites,
    pub phases: Phases,
    pub problems: Problems,
    pub needs: Needs,
    /// One for each function that has been rewritten.
    pub flows: Vec<Flow>,
    /// How many labels those flows have.
    pub label_count: usize,
}
