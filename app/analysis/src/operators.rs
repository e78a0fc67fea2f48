//! The host's calls summed by name, with the work on devices that each caused.

use std::cmp::Reverse;
use std::sync::Arc;

use foldhash::HashMap;
use lanescope_trace::Timeline;
use lanescope_trace::timeline::{CommandId, Span};

use crate::schedule::command_ids;
use crate::schedule::load::work;

/// The calls of one name. One inside another of that name adds no time again. Times are measured.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Operator {
    pub name: Arc<str>,
    /// The call that caused the most work.
    pub costliest: CommandId,
    pub calls: u64,
    pub host_ns: u64,
    /// The launches and transfers that were enqueued within it, at any depth.
    pub commands: u64,
    /// Their time on devices.
    pub device_ns: u64,
    /// The part of that which no operator within it enqueued.
    pub own_device_ns: u64,
}

/// A call that has not returned, with the work that it has caused so far.
struct OpenCall {
    id: CommandId,
    span: Span,
    row: usize,
    commands: u64,
    device_ns: u64,
}

struct Row {
    operator: Operator,
    costliest_ns: u64,
    /// How many of its calls are open.
    depth: u32,
}

/// Those that caused any work, the most first.
pub fn operators(timeline: &Timeline) -> Vec<Operator> {
    let mut rows = Vec::<Row>::new();
    let mut numbers = HashMap::<&str, usize>::default();
    for calls in calls_by_thread(timeline) {
        let mut open = Vec::<OpenCall>::new();
        for (span, id) in calls {
            while open
                .last()
                .is_some_and(|call| call.span.end <= span.start || call.span.end < span.end)
            {
                close(&mut open, &mut rows);
            }
            let command = timeline.command(id);
            if let Some(run) = work(command) {
                let Some(call) = open.last_mut() else { continue };
                call.commands += 1;
                call.device_ns = call.device_ns.saturating_add(run.duration());
                let own = &mut rows[call.row].operator.own_device_ns;
                *own = own.saturating_add(run.duration());
                continue;
            }
            let row = *numbers.entry(&command.name).or_insert_with(|| {
                let operator = Operator {
                    name: command.name.clone(),
                    costliest: id,
                    calls: 0,
                    host_ns: 0,
                    commands: 0,
                    device_ns: 0,
                    own_device_ns: 0,
                };
                rows.push(Row { operator, costliest_ns: 0, depth: 0 });
                rows.len() - 1
            });
            rows[row].depth += 1;
            open.push(OpenCall { id, span, row, commands: 0, device_ns: 0 });
        }
        while !open.is_empty() {
            close(&mut open, &mut rows);
        }
    }
    let mut all = Vec::from_iter(rows.into_iter().map(|row| row.operator));
    all.retain(|operator| operator.commands > 0);
    all.sort_by_key(|operator| (Reverse(operator.own_device_ns), Reverse(operator.device_ns)));
    all
}

fn close(open: &mut Vec<OpenCall>, rows: &mut [Row]) {
    let Some(call) = open.pop() else { return };
    let Row { operator, costliest_ns, depth } = &mut rows[call.row];
    operator.calls += 1;
    *depth -= 1;
    if *depth == 0 {
        operator.host_ns = operator.host_ns.saturating_add(call.span.duration());
        operator.commands += call.commands;
        operator.device_ns = operator.device_ns.saturating_add(call.device_ns);
    }
    if call.device_ns > *costliest_ns {
        *costliest_ns = call.device_ns;
        operator.costliest = call.id;
    }
    if let Some(outer) = open.last_mut() {
        outer.commands += call.commands;
        outer.device_ns = outer.device_ns.saturating_add(call.device_ns);
    }
}

/// Each thread's calls, with an enclosing one first. A call that starts many kernels, as a graph's
/// does, is joined to one of them, and the others were queued when it began.
fn calls_by_thread(timeline: &Timeline) -> Vec<Vec<(Span, CommandId)>> {
    let runs = || timeline.commands.iter().filter(|command| command.run.is_some());
    let mut shared = HashMap::default();
    shared.extend(
        runs().filter(|run| run.call.is_none()).filter_map(|run| Some((run.queued?, None))),
    );
    for call @ (_, span) in runs().filter_map(|run| run.call) {
        shared.entry(span.start).and_modify(|known| *known = Some(call));
    }
    let mut threads = vec![Vec::new(); timeline.tracks.len()];
    for (id, command) in command_ids(timeline).zip(&timeline.commands) {
        if let Some((thread, span)) = command.call.or_else(|| *shared.get(&command.queued?)?) {
            threads[thread.index()].push((span, id));
        }
    }
    for calls in &mut threads {
        let is_work = |id| work(timeline.command(id)).is_some();
        calls.sort_by_key(|&(span, id)| (span.start, Reverse(span.end), is_work(id)));
    }
    threads
}

#[cfg(test)]
mod tests {
    use lanescope_trace::timeline::CommandKind::Other;

    use super::*;
    use crate::testing::TimedProgram;

    #[test]
    fn work_counts_for_each_enclosing_name_once() {
        let mut program = TimedProgram::on("gpu");
        program.call(Other, "linear", [0, 100]).call(Other, "mm", [10, 50]).call(
            Other,
            "mm",
            [15, 45],
        );
        program.launch("gemm", [20, 25], [30, 330]).launch("bias", [60, 65], [330, 350]);
        program.call(Other, "view", [100, 110]).launch("loose", [110, 115], [350, 357]);
        // A graph of two kernels.
        program.call(Other, "replay", [200, 220]).launch("a", [205, 210], [400, 403]);
        program.launch("b", [0, 0], [403, 407]);
        let second = program.timeline.commands.last_mut().unwrap();
        second.call = None;
        second.queued = Some(205_000);
        let all = operators(&program.timeline);
        let rows = Vec::from_iter(all.iter().map(|own| {
            let times = [own.host_ns, own.device_ns, own.own_device_ns].map(|ns| ns / 1000);
            (&*own.name, own.calls, own.commands, times)
        }));
        assert_eq!(
            rows,
            [
                ("mm", 2, 1, [40, 300, 300]),
                ("linear", 1, 2, [100, 320, 20]),
                ("replay", 1, 2, [20, 7, 7])
            ]
        );
    }
}
