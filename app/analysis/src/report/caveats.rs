//! How far a launch's report can be trusted.

use lanescope_trace::{FaultKind, GapReason, Launch};

use crate::words::{count, counted, listed, listed_names, place};
use crate::{Finding, Kind, findings};

/// What the numbers and the bug checks did not cover.
pub fn caveats(launch: &Launch) -> Vec<String> {
    let info = &launch.info;
    let groups = launch.steps.groups();
    let mut caveats: Vec<_> = info.fallback.iter().chain(&info.notes).cloned().collect();
    caveats.extend(info.unsuppressed.iter().map(|space| {
        format!(
            "The kernel fills {space} memory, so its accesses out of bounds there were not suppressed. \
             Other findings may only follow from those."
        )
    }));
    if info.is_guessed {
        caveats.push("The sizes and arguments are guessed, so the counts and the estimate hold for this launch, and may not for yours.".to_owned());
    }
    if info.was_stopped() {
        caveats.push("The kernel was stopped, so the counts are of its beginning, the estimate is too low, and the outputs are unknown.".to_owned());
    } else if info.is_preview {
        caveats.push(format!(
            "Only {} of {} groups have run so far. The others are not checked yet.",
            count(groups.len() as u64),
            count(info.geometry.group_count()),
        ));
    } else if info.sample_only {
        caveats.push(format!(
            "Only {} of {} groups were run, because of `--sample-only`. The others were not checked for any bug, \
             and the outputs are unknown.",
            count(groups.len() as u64),
            count(info.geometry.group_count()),
        ));
    } else if launch.is_sampled() {
        caveats.push(format!(
            "{} of {} groups were not recorded, and were not looked at for races, reads of unset local memory or \
             async copies that differ. All other checks ran in every group. `--groups all` records all.",
            count(info.geometry.group_count() - groups.len() as u64),
            count(info.geometry.group_count()),
        ));
    }
    if info.unrecorded_faulty_groups > 0 {
        caveats.push(format!(
            "A bounds check, barrier or assertion also failed in {} that the counts leave out.",
            counted(info.unrecorded_faulty_groups, "unrecorded group")
        ));
    }
    let cut = groups.iter().filter(|group| group.cut).count();
    if cut > 0 && !info.was_stopped() {
        caveats.push(format!(
            "{} did more than `{}` allows; only the beginning is counted.",
            counted(cut as u64, "group"),
            if info.sample_only { "--sample-only" } else { "--group-limit" }
        ));
    }
    if launch.steps.is_empty() && !info.faults.is_empty() {
        let places = info.faults.iter().map(|fault| place(launch, fault.at));
        caveats.push(format!(
            "A check failed at {}, but no step was recorded to show it with.",
            listed(places)
        ));
    }
    if !info.aliased.is_empty() && info.aliases.is_empty() {
        caveats.push(format!(
            "`{}` share memory. Races between accesses through different ones were not looked for.",
            info.aliased.join("`, `")
        ));
    }
    for gap in &info.gaps {
        let consequence = match gap.reason {
            GapReason::Untraceable => {
                "ran but went unrecorded, so uninitialised reads were not looked for"
            }
            GapReason::Abandoned => "was left early, so the counts are incomplete",
            GapReason::Narrowed => {
                "narrows the recording; what it leaves out is neither counted nor checked for races"
            }
            GapReason::NarrowedLocal => {
                "narrows the recording; what it leaves out is neither counted nor checked for races, and uninitialised reads were not looked for"
            }
        };
        caveats.push(format!(
            "{}:{}: {} {consequence}.",
            launch.source(gap.at).name,
            gap.at.line,
            gap.what
        ));
    }
    caveats
}

/// Whether the instrumented run gave the plain run's outputs, as a sentence.
pub fn verification(launch: &Launch) -> String {
    against_plain_run(launch) + &expectations(launch)
}

/// A sentence on the buffers that hold what their `expect` says, to follow another. It may be empty.
pub fn expectations(launch: &Launch) -> String {
    match &launch.info.as_expected[..] {
        [] => String::new(),
        [name] => format!(" `{name}` is as expected."),
        names => format!(" {} are as expected.", listed_names(names)),
    }
}

fn against_plain_run(launch: &Launch) -> String {
    match (
        launch.info.verified,
        launch.info.unverified_because.as_deref().unwrap_or("no reason was given"),
    ) {
        (Some(true), _) if launch.info.rounds_differently => {
            "Verified: the instrumented run's outputs equal the plain run's, up to the rounding that relaxed maths allows.".to_owned()
        }
        (Some(true), _) => {
            "Verified: the instrumented run's outputs equal the plain run's.".to_owned()
        }
        (Some(false), reason) => {
            format!(
                "Not verified: {reason}. A race, an undefined result, an order of atomics or a fault in the driver's compiler can cause this."
            )
        }
        (None, reason) => format!("Not verified: {reason}."),
    }
}

/// For a kernel that was stopped: each loop that items were still in, as a message.
pub fn endless_loops(launch: &Launch) -> Vec<String> {
    if !launch.info.was_stopped() {
        return Vec::new();
    }
    let message =
        |finding: &Finding| format!("{}: {}", place(launch, finding.at), finding.message());
    let found = findings::in_trace(launch);
    let mut messages =
        Vec::from_iter(found.iter().filter(|own| own.kind == Kind::EndlessLoop).map(message));
    // Without any step there is no finding.
    if messages.is_empty() {
        let loops = launch
            .info
            .faults
            .iter()
            .filter(|fault| matches!(fault.kind, FaultKind::EndlessLoop { .. }));
        messages.extend(loops.map(|fault| {
            format!("{}: the kernel was still in this loop at --timeout", place(launch, fault.at))
        }));
    }
    messages
}
