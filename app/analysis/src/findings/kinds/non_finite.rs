//! The operation that made a NaN or an infinity which a kernel stored.

use lanescope_trace::FaultKind;

use crate::findings::facts::{Facts, Wording};
use crate::findings::faults::{self, Occasion};
use crate::findings::launch_search::{Found, TraceSearch};
use crate::findings::manual::{Example, ManualEntry};
use crate::findings::rule::{Check, Finder, Rule};
use crate::words::{self, counted};

pub const RULE: Rule = Rule {
    label: "NaN or infinity",
    is_bug: false,
    measure: None,
    checks: &[Check { find: Finder::Trace(find), manual: MANUAL }],
};

const MANUAL: ManualEntry = ManualEntry {
    found_when: "A NaN or an infinity ends up in an output, and an item that stored it made it from finite values. \
        The finding is at the item's first operation that made one. One that comes from an input or is written as \
        `INFINITY` is not reported. [The search](checks.md#nans-and-infinities) takes one more run.",
    note_when: None,
    example: Example::Kernel(
        "
-float scale = 1 / in[i];
+float scale = 1 / fmax(in[i], 1e-6f);
 out[i] = scale * in[i];",
    ),
};

#[derive(Debug)]
struct NonFinite {
    occasion: Occasion,
    makes_nan: bool,
    stores_nan: bool,
    /// None if it is the same line.
    stored_at: Option<String>,
}

fn find(search: &TraceSearch) -> Vec<Found> {
    let launch = search.launch;
    faults::found(launch, |fault, occasion| {
        let FaultKind::NonFinite { makes_nan, stores_nan, stored_at } = fault.kind else {
            return None;
        };
        let stored_at =
            Some(stored_at).filter(|own| (own.file, own.line) != (fault.at.file, fault.at.line));
        let stored_at = stored_at.map(|own| words::place_from(launch, fault.at, own));
        Some((String::new(), NonFinite { occasion, makes_nan, stores_nan, stored_at }))
    })
}

impl Facts for NonFinite {
    fn wording(&self) -> Wording {
        let Occasion { item, text, count } = &self.occasion;
        let (made, advice) = match self.makes_nan {
            true => (
                "a NaN",
                "Guard its operands: 0 / 0 gives one, and so does the root or logarithm of a negative number.",
            ),
            false => (
                "an infinity",
                "Guard its operands, or scale them down: a division by 0 gives one, and so does an overflow.",
            ),
        };
        let stored = if self.stores_nan && !self.makes_nan { "a NaN" } else { "one" };
        let place = self.stored_at.as_ref().map_or(String::new(), |place| format!(" at {place}"));
        Wording {
            cause: format!(
                "For item {item}, `{text}` makes {made} from finite values, and the item then stores {stored}{place}."
            ),
            cost: format!("This affects {}.", counted(*count, "store")),
            advice: Some(advice.to_owned()),
        }
    }
}
