//! Accesses to one address, at least one a write, that nothing orders.

mod across_groups;
mod causes;
mod collisions;
mod flags;
mod in_kernel;
mod in_program;
mod owners;
mod projection;
mod search;
mod within_group;

pub use search::racing_stores;

use crate::findings::rule::Rule;

pub const RULE: Rule = Rule {
    label: "Race",
    is_bug: true,
    measure: None,
    checks: &[in_kernel::CHECK, in_program::CHECK],
};
