//! Accesses through a pointer that is less aligned than its type demands.

use lanescope_trace::FaultKind;

use crate::findings::facts::{Facts, Wording};
use crate::findings::faults::{self, Occasion};
use crate::findings::launch_search::{Found, TraceSearch};
use crate::findings::manual::{Example, ManualEntry};
use crate::findings::rule::{Check, Finder, Rule};
use crate::words::counted;

pub const RULE: Rule = Rule {
    label: "Misaligned access",
    is_bug: true,
    measure: None,
    checks: &[Check { find: Finder::Trace(find), manual: MANUAL }],
};

const MANUAL: ManualEntry = ManualEntry {
    found_when: "After a cast, an access lies at an offset in its buffer or array that is no multiple of its type's \
        alignment. The access is suppressed, as one out of bounds is.",
    note_when: None,
    example: Example::Kernel(
        "
-float2 pair = *(__global const float2 *)(in + i);
+float2 pair = vload2(0, in + i);
 out[i] = pair.x + pair.y;",
    ),
};

#[derive(Debug)]
struct Misaligned {
    occasion: Occasion,
    alignment: u32,
    offset: u32,
    has_vload: bool,
}

fn find(search: &TraceSearch) -> Vec<Found> {
    let has_vload = search.launch.info.language.is_opencl();
    faults::found(search.launch, |fault, occasion| {
        let FaultKind::Misaligned { alignment, offset } = fault.kind else { return None };
        Some((alignment.to_string(), Misaligned { occasion, alignment, offset, has_vload }))
    })
}

impl Facts for Misaligned {
    fn wording(&self) -> Wording {
        let Self { occasion: Occasion { item, text, count }, alignment, offset, has_vload } = self;
        let other_way = if *has_vload {
            "use vloadn and vstoren, which need only an element's alignment"
        } else {
            "access narrower parts"
        };
        Wording {
            cause: format!(
                "Item {item} accesses `{text}` {} past a multiple of {alignment}, which is the alignment that its type demands.",
                counted((*offset).into(), "byte")
            ),
            cost: format!(
                "{} misaligned, and suppressed. NVIDIA's GPUs fault on these, and other devices may use a wrong address.",
                counted(*count, "access")
            ),
            advice: Some(format!(
                "Pad each row or offset to a multiple of {alignment} bytes, or {other_way}."
            )),
        }
    }
}
