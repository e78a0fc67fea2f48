//! A buffer that is no whole number of the kernel's structs or 3-vectors. The host then lays them out otherwise.

use lanescope_trace::{Address, Layout, Member};

use crate::findings::facts::{Facts, Wording};
use crate::findings::launch_search::{Found, TraceSearch};
use crate::findings::manual::{Example, ManualEntry};
use crate::findings::rule::{Check, Finder, Rule};
use crate::words::counted;

pub const RULE: Rule = Rule {
    label: "Layout mismatch",
    is_bug: false,
    measure: None,
    checks: &[Check { find: Finder::Trace(find), manual: MANUAL }],
};

const MANUAL: ManualEntry = ManualEntry {
    found_when: "The kernel accesses a buffer of structs or 3-vectors whose size is no whole number of them. A struct \
        that ends in an array of one element is taken to have any length.",
    note_when: None,
    example: Example::Described {
        diff: "
 // The kernel has: typedef struct { int kind; float4 colour; } light;
-typedef struct { int kind; float colour[4]; } light;
+typedef struct { cl_int kind; cl_float4 colour; } light;",
        message: || {
            let members = vec![
                Member::new("kind".to_owned(), 0, 4),
                Member::new("colour".to_owned(), 16, 16),
            ];
            let facts = LayoutMismatch {
                buffer: "lights".to_owned(),
                bytes: 60,
                element: "light".to_owned(),
                element_bytes: 32,
                members,
            };
            facts.wording().for_manual()
        },
    },
};

#[derive(Debug)]
struct LayoutMismatch {
    buffer: String,
    bytes: u64,
    element: String,
    element_bytes: u64,
    members: Vec<Member>,
}

fn find(search: &TraceSearch) -> Vec<Found> {
    let launch = search.launch;
    let found = |layout: &Layout| {
        let object = launch.object(layout.object)?;
        let (witness, _) = search.steps().find(|&(_, step)| {
            launch.site(step.site).access().is_some()
                && Address(step.base).object() == layout.object
        })?;
        let facts = LayoutMismatch {
            buffer: object.name.clone(),
            bytes: object.bytes,
            element: object.element.clone(),
            element_bytes: object.element_bytes.into(),
            members: layout.members.clone(),
        };
        Some(Found {
            allowed: Some(witness.site(launch).allowed.clone()),
            ..Found::new(facts, witness.nearest_active(launch), 1)
        })
    };
    launch.info.layouts.iter().filter_map(found).collect()
}

impl LayoutMismatch {
    /// Such as "`kind` at 0, 12 bytes of padding, `colour` at 16".
    fn layout(&self) -> String {
        let mut parts = Vec::new();
        let mut end = 0u64;
        let gap = |from: u64, to: u64| {
            (to > from).then(|| format!("{} of padding", counted(to - from, "byte")))
        };
        for Member { name, offset, bytes, .. } in &self.members {
            parts.extend(gap(end, *offset));
            parts.push(if name.is_empty() {
                format!("{} of numbers", counted(*bytes, "byte"))
            } else {
                format!("`{name}` at {offset}")
            });
            end = end.max(offset.saturating_add(*bytes));
        }
        parts.extend(gap(end, self.element_bytes));
        parts.join(", ")
    }
}

impl Facts for LayoutMismatch {
    fn wording(&self) -> Wording {
        let Self { buffer, bytes, element, element_bytes, members } = self;
        let packed = members.iter().fold(0u64, |sum, member| sum.saturating_add(member.bytes));
        let guess =
            (packed < *element_bytes && packed > 0 && bytes.is_multiple_of(packed)).then(|| {
                format!(
                    " Without padding it would be exactly {}, of {packed} bytes each.",
                    crate::words::count(bytes / packed)
                )
            });
        Wording {
            cause: format!(
                "`{buffer}` has {}, which is no whole number of `{element}`. The kernel's has {element_bytes} bytes: {}.",
                counted(*bytes, "byte"),
                self.layout()
            ),
            cost: format!("The host probably lays it out otherwise, so the kernel reads the wrong bytes.{}", guess.unwrap_or_default()),
            advice: Some("Give the host's type the same offsets and size, or make the kernel's of plain numbers.".to_owned()),
        }
    }
}
