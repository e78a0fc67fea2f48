//! Which call the host was in, at each time.

use std::cmp::Reverse;

use lanescope_trace::Timeline;
use lanescope_trace::timeline::{CommandId, Span};

use super::load::work;
use super::per_command::command_ids;

/// The innermost call at each time, in order. Of several threads' calls, that is the one that began
/// last. Only the threads that give devices work count, unless none is known to.
pub fn innermost_calls(timeline: &Timeline) -> Vec<(Span, CommandId)> {
    let mut feeds = vec![false; timeline.tracks.len()];
    for command in timeline.commands.iter().filter(|command| work(command).is_some()) {
        command.call.into_iter().for_each(|(thread, _)| feeds[thread.index()] = true);
    }
    let is_any_known = feeds.contains(&true);
    let mut calls = Vec::from_iter(command_ids(timeline).filter_map(|id| {
        let (thread, span) = timeline.command(id).call?;
        (feeds[thread.index()] || !is_any_known).then_some((span, id))
    }));
    calls.sort_by_key(|(span, _)| (span.start, Reverse(span.end)));

    let mut parts = Vec::with_capacity(calls.len());
    let mut open = Vec::new();
    for (at, &(span, id)) in calls.iter().enumerate() {
        open.push((span.end, id));
        let next = calls.get(at + 1).map_or(u64::MAX, |(next, _)| next.start);
        let mut start = span.start;
        while let Some(&(returned, id)) = open.last() {
            let end = returned.min(next);
            if start < end {
                parts.push((Span { start, end }, id));
                start = end;
            }
            if returned > next {
                break;
            }
            open.pop();
        }
    }
    parts
}
