//! Times that cannot be right. A profiler writes them when a device's record is lost or late, and
//! one such time would dwarf all others.

use std::collections::BTreeSet;
use std::sync::Arc;

use foldhash::HashMap;
use lanescope_trace::timeline::{CommandKind, Span, TrackId, TrackKind};

use crate::builder::Builder;
use crate::slices::Slice;

const MINUTE: u64 = 60_000_000_000;
const DAY: u64 = 24 * 60 * MINUTE;
/// How many times longer than what it is held against a duration must be, to be disbelieved.
const FAR_LONGER: u64 = 100;
const MOST_NAMES: usize = 3;

/// Removes the slices whose stamp or duration does not fit the rest of the file.
pub fn set_aside(slices: &mut Vec<Slice>, out: &mut Builder) {
    let starts = || slices.iter().map(|slice| slice.start).filter(|&start| start != 0);
    let Some((first, last)) = starts().min().zip(starts().max()) else { return };
    let extent = last.abs_diff(first);
    let gap = u64::try_from(first).unwrap_or(0);
    // On a clock that starts with the program, 0 is a true stamp, and a long first slice may fill
    // the gap.
    let is_unstamped = |slice: &Slice| {
        let is_alone = gap > MINUTE && gap / 10 > extent && slice.duration < gap / 2;
        slice.start == 0 && (gap > DAY || is_alone)
    };
    let is_endless = |slice: &Slice| slice.duration > DAY && slice.duration / FAR_LONGER > extent;
    let mut remove = |is_flawed: &dyn Fn(&Slice) -> bool, flaw: &str| {
        let names: Vec<_> =
            slices.extract_if(.., |slice| is_flawed(slice)).map(|slice| slice.name).collect();
        if !names.is_empty() {
            out.note(&format!("Set aside for {flaw}, and in no total: {}.", listed(&names)));
        }
    };
    remove(&is_unstamped, "a stamp of 0");
    remove(&is_endless, "an impossible duration");
}

/// A kernel that outlasts the next one of its in-order queue may be part of a graph, whose branches
/// run at once. If it is also far longer than it can be expected to be, its end is wrong.
pub fn cut_overlong_kernels(out: &mut Builder) {
    let timeline = &mut out.timeline;
    let mut runs: Vec<(TrackId, Span, usize)> = Vec::new();
    for (index, command) in timeline.commands.iter().enumerate() {
        if let Some((queue, run)) = command.queue.zip(command.run)
            && command.kind == CommandKind::Launch
            && timeline.track(queue).kind == TrackKind::Queue
        {
            runs.push((queue, run, index));
        }
    }
    runs.sort_by_key(|&(queue, run, _)| (queue, run.start));
    let suspects: Vec<_> = runs
        .array_windows()
        .filter(|[(queue, run, _), (next_queue, next, _)]| {
            queue == next_queue && next.end < run.end
        })
        .map(|&[(_, run, index), (_, next, _)]| (index, run, next.start))
        .collect();
    if suspects.is_empty() {
        return;
    }
    let mut durations: HashMap<Arc<str>, Vec<u64>> = HashMap::default();
    for &(_, run, index) in &runs {
        durations.entry(timeline.commands[index].name.clone()).or_default().push(run.duration());
    }
    durations.values_mut().for_each(|all| all.sort_unstable());
    let spans = timeline.commands.iter().flat_map(|command| command.spans());
    let last_start = spans.map(|(_, span)| span.start).max().unwrap_or(0);
    let mut names = Vec::new();
    for (index, run, next_start) in suspects {
        let command = &mut timeline.commands[index];
        let all = &durations[&command.name];
        // A kernel that ran once is held against the whole program.
        let expected = if all.len() > 1 { all[(all.len() - 1) / 2] } else { last_start };
        if run.duration() / FAR_LONGER > expected {
            command.run = Some(Span { start: run.start, end: next_start });
            let written = run.duration().to_string();
            let arguments =
                command.arguments.iter().chain([("duration in the file (ns)", &*written)]);
            command.arguments = out.pool.arguments(arguments);
            names.push(command.name.clone());
        }
    }
    if !names.is_empty() {
        out.note(&format!(
            "Cut short at the start of its stream's next kernel, as its duration is impossible: {}.",
            listed(&names)
        ));
    }
}

/// Such as "5 slices of `a`, `b`, `c` and others".
fn listed(names: &[Arc<str>]) -> String {
    let distinct = BTreeSet::from_iter(names);
    let short = |name: &&Arc<str>| match name.char_indices().nth(60) {
        Some((end, _)) => format!("`{}…`", &name[..end]),
        None => format!("`{name}`"),
    };
    let shown: Vec<_> = distinct.iter().take(MOST_NAMES).map(short).collect();
    let others = if distinct.len() > MOST_NAMES { " and others" } else { "" };
    let plural = if names.len() == 1 { "" } else { "s" };
    format!("{} slice{plural} of {}{others}", names.len(), shown.join(", "))
}
