//! Accesses outside their buffer, array or image.

mod checked;
mod recorded;

use lanescope_trace::Location;

use crate::findings::launch_search::{Found, TraceSearch};
use crate::findings::manual::{Example, ManualEntry};
use crate::findings::rule::{Check, Finder, Rule};

pub const RULE: Rule = Rule {
    label: "Out of bounds",
    is_bug: true,
    measure: None,
    checks: &[Check { find: Finder::Trace(find), manual: MANUAL }],
};

const MANUAL: ManualEntry = ManualEntry {
    found_when: "An access leaves the buffer, array or private variable that its pointer came from, or an image \
        write leaves its image. The access is [suppressed](gpus.md#kernels-that-take-all-there-is): a load \
        gives 0, and a store does nothing. It is also found, and not suppressed, where an index leaves an array that \
        is a member of a struct, and where an image is read outside with no sampler that says what that gives.",
    note_when: None,
    example: Example::Kernel(
        "
-out[i] = in[4096 - i];
+out[i] = in[4095 - i];",
    ),
};

/// An access that leaves its member and its buffer too is reported once.
fn find(search: &TraceSearch) -> Vec<Found> {
    let launch = search.launch;
    let mut all = recorded::find(search);
    all.extend(checked::outside_variables(launch));
    let places = Vec::from_iter(all.iter().map(|found| found.place(launch).0));
    let members = checked::outside_members(launch).into_iter();
    all.extend(members.filter(|found| !places.contains(&found.place(launch).0)));
    let is_new =
        |at: Location| !places.iter().any(|own| (own.file, own.line) == (at.file, at.line));
    all.extend(
        checked::in_cut_groups(launch).into_iter().filter(|own| is_new(own.place(launch).0)),
    );
    all
}
