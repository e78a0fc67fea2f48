//! Reads of memory that nothing wrote.

mod in_program;
mod local;
mod private;

use crate::findings::launch_search::{Found, TraceSearch};
use crate::findings::manual::{Example, ManualEntry};
use crate::findings::rule::{Check, Finder, Rule};

pub const RULE: Rule = Rule {
    label: "Uninitialised read",
    is_bug: true,
    measure: None,
    checks: &[Check { find: Finder::Trace(find), manual: MANUAL }, in_program::CHECK],
};

const MANUAL: ManualEntry = ManualEntry {
    found_when: "Local memory is read that nothing in the group has written, or a private variable is used that \
        nothing has set. Copying an unset value is no use of it, and nor is arithmetic on the other components of a \
        vector: it is [followed](checks.md#unset-variables) to where it is used.",
    note_when: None,
    example: Example::Kernel(
        "
-float sum;
+float sum = 0;
 for (int k = 0; k < 4; k++) sum += in[k * 1024 + i];
 out[i] = sum;",
    ),
};

fn find(search: &TraceSearch) -> Vec<Found> {
    local::find(search).into_iter().chain(private::find(search.launch)).collect()
}
