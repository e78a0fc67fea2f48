//! Uses of private variables that nothing has set.

use lanescope_trace::{FaultKind, Launch};

use crate::findings::facts::{Facts, Wording};
use crate::findings::faults::{self, Occasion};
use crate::findings::launch_search::Found;
use crate::words::counted;

#[derive(Debug)]
struct UnsetVariable {
    occasion: Occasion,
    variable: Option<String>,
}

pub fn find(launch: &Launch) -> Vec<Found> {
    faults::found(launch, |fault, occasion| {
        let FaultKind::Unset { variable } = &fault.kind else { return None };
        Some((format!("{variable:?}"), UnsetVariable { occasion, variable: variable.name.clone() }))
    })
}

impl Facts for UnsetVariable {
    fn wording(&self) -> Wording {
        let Occasion { item, text, count } = &self.occasion;
        let is_named_there = |name: &&String| {
            text.split(|c: char| !c.is_alphanumeric() && c != '_').any(|word| word == *name)
        };
        let within = self
            .variable
            .as_ref()
            .filter(|name| !is_named_there(name))
            .map(|name| format!(" in `{name}`"));
        Wording {
            cause: format!(
                "Item {item} uses `{text}`{}, which has not been set, or not all of it.",
                within.unwrap_or_default()
            ),
            cost: format!(
                "{} of whatever a register held before. The trace took it for 0.",
                counted(*count, "use")
            ),
            advice: Some(
                "Give it a value on every path that leads here, or where it is declared."
                    .to_owned(),
            ),
        }
    }
}
