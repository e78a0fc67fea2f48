//! What the specification leaves open, where no other kind of finding fits.

mod in_kernel;
mod in_program;
mod mapped;
mod misuse;

use crate::findings::rule::Rule;

pub const RULE: Rule = Rule {
    label: "Undefined behaviour",
    is_bug: true,
    measure: None,
    checks: &[in_kernel::CHECK, in_program::CHECK],
};
