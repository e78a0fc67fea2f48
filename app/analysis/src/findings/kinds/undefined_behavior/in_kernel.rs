//! Arithmetic, image reads and async copies whose results are undefined or unspecified.

use lanescope_trace::{BarrierKind, FaultKind, Fence, SamplerRule, Scalar, SiteKind};

use crate::Witness;
use crate::findings::facts::{Facts, Wording};
use crate::findings::faults::{self, Occasion};
use crate::findings::ids::WorkItem;
use crate::findings::launch_search::{Found, TraceSearch};
use crate::findings::manual::{Example, ManualEntry};
use crate::findings::occurrences::{Occurrence, Occurrences};
use crate::findings::rule::{Check, Finder};
use crate::words::counted;

pub const CHECK: Check = Check { find: Finder::Trace(find), manual: MANUAL };

const MANUAL: ManualEntry = ManualEntry {
    found_when: "The specification leaves a result open. The message names the rule:

- An integer is divided by zero. The trace divides by 1 instead.
- A float is converted to an integer type that cannot hold it.
- An operand of `mul24` or `mad24` does not fit 24 bits.
- A sum or product [on the way to an index](checks.md#indices) overflows 32 bits.
- A sampler does not suit the read, or an image function does not suit the image's channel type.
- An async copy is never awaited, its arguments or the wait for it differ between items, or a wait is for no copy.",
    note_when: None,
    example: Example::Kernel(
        "
-out[i] = i % t;
+out[i] = t > 0 ? i % t : 0;",
    ),
};

#[derive(Debug)]
struct Undefined {
    occasion: Occasion,
    rule: Broken,
}

#[derive(Debug)]
enum Broken {
    DivisionByZero,
    FloatToInteger { value: f32, to: Scalar },
    Beyond24Bits { value: i64, is_signed: bool },
    IndexOverflow { is_signed: bool },
    Sampler(SamplerRule),
    ImageType { function: String },
    CopyNeverAwaited,
    WaitWithoutCopy,
    CopyArgumentsDiffer { argument: String },
    WaitsDiffer,
}

fn find(search: &TraceSearch) -> Vec<Found> {
    // A copy that only some items make is reported as a divergent barrier. Their waits then differ too.
    let is_divergent = has_divergent_copy(search);
    let mut all = if is_divergent { Vec::new() } else { differing_events(search) };
    // Items that wait for different events each leave some copy unawaited.
    let waits_differ = is_divergent || !all.is_empty();
    all.extend(faults::found(search.launch, |fault, occasion| {
        let rule = match fault.kind.clone() {
            FaultKind::DivisionByZero => Broken::DivisionByZero,
            FaultKind::FloatToInteger { bits, to } => {
                Broken::FloatToInteger { value: f32::from_bits(bits), to }
            }
            FaultKind::Beyond24Bits { value, is_signed } => {
                Broken::Beyond24Bits { value, is_signed }
            }
            FaultKind::IndexOverflow { is_signed } => Broken::IndexOverflow { is_signed },
            FaultKind::UnsuitableSampler { rule } => Broken::Sampler(rule),
            FaultKind::ImageType { function } => Broken::ImageType { function },
            FaultKind::CopyNeverAwaited if !waits_differ => Broken::CopyNeverAwaited,
            FaultKind::WaitWithoutCopy if !waits_differ => Broken::WaitWithoutCopy,
            FaultKind::CopyArgumentsDiffer { argument } => Broken::CopyArgumentsDiffer { argument },
            _ => return None,
        };
        Some((format!("{:?}", std::mem::discriminant(&rule)), Undefined { occasion, rule }))
    }));
    all
}

fn has_divergent_copy(search: &TraceSearch) -> bool {
    let launch = search.launch;
    let copy = SiteKind::Barrier(BarrierKind::Collective);
    let space = launch.info.index_space();
    launch.sites.iter().any(|site| site.kind == copy)
        && search.steps().any(|(witness, step)| {
            launch.site(step.site).kind == copy
                && launch.steps.lane_count(step) < space.items_in(witness.group)
        })
}

/// The waits, and the copies, at which items name different events.
fn differing_events(search: &TraceSearch) -> Vec<Found> {
    let launch = search.launch;
    let has_events =
        |kind| matches!(kind, SiteKind::Barrier(BarrierKind::CopyWait | BarrierKind::Collective));
    if !launch.sites.iter().any(|site| has_events(site.kind)) {
        return Vec::new();
    }
    let mut occurrences = Occurrences::default();
    for (witness, step) in
        search.steps().filter(|&(_, step)| has_events(launch.site(step.site).kind))
    {
        let other = launch
            .steps
            .values(step)
            .find(|&(_, value)| Fence(value).events() != Fence(step.base).events());
        other
            .into_iter()
            .for_each(|(item, _)| occurrences.add(step.site, Witness { item, ..witness }));
    }
    // Once they differ, so do the events of later copies.
    let first = occurrences.by_place(launch).min_by_key(|own| own.first);
    let found = |Occurrence { times, first }| {
        let site = first.site(launch);
        let rule = match site.kind {
            SiteKind::Barrier(BarrierKind::CopyWait) => Broken::WaitsDiffer,
            _ => Broken::CopyArgumentsDiffer { argument: "event".to_owned() },
        };
        let occasion =
            Occasion { item: WorkItem::new(launch, first), text: site.text.clone(), count: times };
        Found::new(Undefined { occasion, rule }, first, times)
    };
    first.map(found).into_iter().collect()
}

impl Facts for Undefined {
    fn wording(&self) -> Wording {
        let Occasion { item, text, count } = &self.occasion;
        let mut unit = "time";
        let (cause, rule, advice) = match &self.rule {
            Broken::DivisionByZero => (
                format!("Item {item} divides by zero in `{text}`."),
                "An integer division by zero gives an unspecified value, which differs between devices.",
                "Test the divisor first.".to_owned(),
            ),
            Broken::FloatToInteger { value, to } => (
                format!("Item {item} converts {} to `{to}` in `{text}`, and it does not fit.", Scalar::Float.format(value.to_bits().into())),
                "The result of such a conversion is left to the device: a GPU and a CPU differ.",
                format!("Use `convert_{to}_sat`, or clamp the value before it is converted."),
            ),
            Broken::Beyond24Bits { value, is_signed } => (
                format!(
                    "Item {item} gives `{text}` the operand {value}, which is outside {}.",
                    if *is_signed { "−2²³ to 2²³ − 1" } else { "0 to 2²⁴ − 1" }
                ),
                "The product of operands that do not fit 24 bits is left to the device: a GPU drops their top bits.",
                "Multiply with `*`.".to_owned(),
            ),
            Broken::IndexOverflow { is_signed } => {
                unit = "item";
                (
                    format!("For item {item}, `{text}` overflows 32 bits, and an index is computed from it."),
                    if *is_signed { "The overflow of a signed integer is undefined." } else { "It wraps around, and so leads to another element." },
                    "Cast an operand to `size_t` before the operation, and keep the result in one.".to_owned(),
                )
            }
            Broken::Sampler(rule) => {
                let (how, advice) = match rule {
                    SamplerRule::FiltersIntegers => ("integers with CLK_FILTER_LINEAR", "Use CLK_FILTER_NEAREST, or an image of floats."),
                    SamplerRule::NormalisesIntegerCoordinates => ("at integer coordinates with CLK_NORMALIZED_COORDS_TRUE", "Use CLK_NORMALIZED_COORDS_FALSE, or float coordinates."),
                    SamplerRule::FiltersIntegerCoordinates => ("at integer coordinates with CLK_FILTER_LINEAR", "Use CLK_FILTER_NEAREST, or float coordinates."),
                    _ => ("with a sampler that repeats, but has CLK_NORMALIZED_COORDS_FALSE", "Clamp, or use normalised coordinates."),
                };
                (format!("Item {item} reads {how}."), "What an image function returns with such a sampler is undefined.", advice.to_owned())
            }
            Broken::ImageType { function } => (
                format!("Item {item} calls `{function}` on an image whose channels are of another type."),
                "An image function is undefined for any channel type but its own.",
                "End its name in `i` for signed integers, in `ui` for unsigned ones, and in `f` for floats and normalised numbers.".to_owned(),
            ),
            Broken::CopyNeverAwaited => {
                unit = "item";
                (
                    format!("Item {item} ends without waiting for this async copy."),
                    "A kernel must wait for all its copies before it ends, or what they do is undefined.",
                    "Keep the event that it returns, and pass that to wait_group_events.".to_owned(),
                )
            }
            Broken::WaitWithoutCopy => (
                format!("Item {item} waits for an event that no async copy has returned."),
                "Only the events of async copies may be waited for.",
                "Keep the event that the copy returns, and skip the wait until there is one.".to_owned(),
            ),
            Broken::CopyArgumentsDiffer { argument } => (
                format!("Item {item} gives this async copy another {argument} than the group's first item does."),
                "All the items of a group must pass the same arguments, or the result is undefined.",
                "The whole group makes one copy, so compute its arguments without the local id.".to_owned(),
            ),
            Broken::WaitsDiffer => (
                format!("Item {item} waits here for other copies than the group's first item does."),
                "All the items of a group must wait for the same events, or the result is undefined.",
                "Choose the events without the local id.".to_owned(),
            ),
        };
        let how_often = if unit == "item" {
            format!("for {}", counted(*count, unit))
        } else {
            counted(*count, unit)
        };
        Wording { cause, cost: format!("{rule} It happened {how_often}."), advice: Some(advice) }
    }
}
