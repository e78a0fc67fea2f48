//! The overruns that steps do not show: of private variables, of a struct's members, reads outside images, and those after a cut.

use lanescope_trace::{FaultKind, Launch, Variable};

use crate::findings::facts::{Facts, Wording};
use crate::findings::faults::{self, Occasion};
use crate::findings::ids::Id;
use crate::findings::launch_search::Found;
use crate::words::counted;

#[derive(Debug)]
struct Overrun {
    occasion: Occasion,
    writes: bool,
    target: Target,
}

#[derive(Debug)]
enum Target {
    Private { variable: Variable, offset: i64 },
    Member { member: String, elements: u64, index: i64, neighbour: Option<String> },
    Image,
}

pub fn outside_variables(launch: &Launch) -> Vec<Found> {
    faults::found(launch, |fault, occasion| {
        let (cause, writes, target) = match fault.kind.clone() {
            FaultKind::PrivateOverrun { writes, variable, offset } => {
                (format!("{variable:?}"), writes, Target::Private { variable, offset })
            }
            FaultKind::ReadOutsideImage => ("image".to_owned(), false, Target::Image),
            _ => return None,
        };
        Some((cause, Overrun { occasion, writes, target }))
    })
}

pub fn outside_members(launch: &Launch) -> Vec<Found> {
    faults::found(launch, |fault, occasion| {
        let FaultKind::MemberOverrun { writes, member, elements, index, neighbour } =
            fault.kind.clone()
        else {
            return None;
        };
        Some((
            format!(".{member}"),
            Overrun {
                occasion,
                writes,
                target: Target::Member { member, elements, index, neighbour },
            },
        ))
    })
}

#[derive(Debug)]
struct OverrunAfterCut {
    group: Id,
    text: String,
    writes: bool,
}

pub fn in_cut_groups(launch: &Launch) -> Vec<Found> {
    faults::found(launch, |fault, Occasion { text, .. }| {
        let FaultKind::OverrunInCutGroup { writes } = fault.kind else { return None };
        let group = Id::of_group(launch, fault.group);
        Some(("cut".to_owned(), OverrunAfterCut { group, text, writes }))
    })
}

impl Facts for OverrunAfterCut {
    fn wording(&self) -> Wording {
        let Self { group, text, writes } = self;
        let verb = if *writes { "writes" } else { "reads" };
        Wording {
            cause: format!(
                "An item of group {group} {verb} `{text}` out of bounds, after the group's recording was cut."
            ),
            cost: "At least 1 access out of bounds.".to_owned(),
            advice: Some(
                "Raise `--group-limit`, or make the launch smaller, to see the item and the index."
                    .to_owned(),
            ),
        }
    }
}

impl Facts for Overrun {
    fn wording(&self) -> Wording {
        let Occasion { item, text, count } = &self.occasion;
        let verb = if self.writes { "writes" } else { "reads" };
        let larger = "Check the index against the size, or make the array larger.";
        let (what, effect, advice) = match &self.target {
            Target::Private { variable, offset } => {
                let name = variable
                    .name
                    .as_ref()
                    .map_or("the thread's own variable".to_owned(), |name| format!("`{name}`"));
                let (unit, noun) = variable
                    .element_bytes
                    .filter(|&bytes| bytes > 0)
                    .map_or((1, "byte"), |bytes| (bytes, "element"));
                let what = format!(
                    "`{text}`, at {noun} {}, but {name} has {}",
                    offset.div_euclid(unit as i64),
                    counted(variable.bytes / unit, noun)
                );
                (what, ", and suppressed: a load gave 0, a store did nothing", larger)
            }
            Target::Member { member, elements, index, neighbour } => {
                let lands = neighbour
                    .as_ref()
                    .map_or(String::new(), |name| format!(", so that lands in `{name}`"));
                let what = format!(
                    "`{member}[{index}]`, but the member `{member}` has {}{lands}",
                    counted(*elements, "element")
                );
                (what, ". A compiler may assume that there is none", larger)
            }
            Target::Image => (
                "outside the image".to_owned(),
                ". Without a sampler that clamps or repeats, the result is undefined",
                "Clamp the coordinates, or use a sampler with CLK_ADDRESS_CLAMP_TO_EDGE.",
            ),
        };
        Wording {
            cause: format!("Item {item} {verb} {what}."),
            cost: format!("{} out of bounds{effect}.", counted(*count, "access")),
            advice: Some(advice.to_owned()),
        }
    }
}
