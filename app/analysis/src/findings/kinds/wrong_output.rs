//! A buffer that differs from the file that its `expect` names.

use lanescope_trace::{Address, FaultKind, Mismatch, Op};

use crate::findings::facts::{Facts, Wording};
use crate::findings::faults;
use crate::findings::launch_search::{Found, TraceSearch};
use crate::findings::manual::{Example, ManualEntry};
use crate::findings::rule::{Check, Finder, Rule};
use crate::words::{self, count};

pub const RULE: Rule = Rule {
    label: "Wrong output",
    is_bug: true,
    measure: None,
    checks: &[Check { find: Finder::Trace(find), manual: MANUAL }],
};

const MANUAL: ManualEntry = ManualEntry {
    found_when: "After the launch, a buffer differs from the file that [its `expect`](launch-files.md#expected-outputs) \
        names. The finding is at the store that last wrote the first wrong element.",
    note_when: None,
    example: Example::Described {
        diff: "
 // out = { len = 256, expect = \"doubled.npy\" }
-out[i] = in[i] * in[i];
+out[i] = in[i] + in[i];",
        message: || {
            let facts = WrongOutput {
                element: "out[1]".to_owned(),
                actual: "1.0".to_owned(),
                expected: "2.0".to_owned(),
                file: "doubled.npy".to_owned(),
                writer: Some((Op::Store, "1".to_owned())),
                wrong: 254,
                of: 256,
            };
            facts.wording().for_manual()
        },
    },
};

#[derive(Debug)]
struct WrongOutput {
    element: String,
    actual: String,
    expected: String,
    file: String,
    /// How the element was last written, and by which item.
    writer: Option<(Op, String)>,
    wrong: u64,
    of: u64,
}

fn find(search: &TraceSearch) -> Vec<Found> {
    faults::found(search.launch, |fault, occasion| {
        let FaultKind::WrongOutput { mismatch, writer } = &fault.kind else { return None };
        let Mismatch { object, offset, component, .. } = mismatch;
        let element = words::element(search.launch, Address::new(*object, *offset as i64));
        let facts = WrongOutput {
            element: element.clone() + &component.name,
            actual: component.scalar.format(mismatch.actual),
            expected: component.scalar.format(mismatch.expected),
            file: mismatch.file.clone(),
            writer: writer.map(|op| (op, occasion.item.to_string())),
            wrong: mismatch.wrong,
            of: mismatch.of,
        };
        Some((element, facts))
    })
}

impl Facts for WrongOutput {
    fn wording(&self) -> Wording {
        let Self { element, actual, expected, file, wrong, of, .. } = self;
        let (writer, advice) = match &self.writer {
            Some((Op::Atomic, item)) => (
                format!("Atomics update it, such as that of item {item} here."),
                "Check what each item adds, and what the buffer starts with.",
            ),
            Some((_, item)) => (
                format!("Item {item} wrote it last, here."),
                "Follow that item in the inspector. If the difference is only rounding, raise `rtol` or `atol`.",
            ),
            None => (
                "No item wrote it.".to_owned(),
                "Check the global size, and the conditions around the stores.",
            ),
        };
        Wording {
            cause: format!("`{element}` is {actual}, and `{file}` has {expected}. {writer}"),
            cost: format!(
                "{} of the buffer's {} numbers {} wrong.",
                count(*wrong),
                count(*of),
                if *wrong == 1 { "is" } else { "are" }
            ),
            advice: Some(advice.to_owned()),
        }
    }
}
