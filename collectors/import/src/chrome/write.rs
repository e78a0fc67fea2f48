//! A timeline as Chrome trace JSON, for Perfetto.

use std::cmp::Reverse;
use std::fmt;
use std::io::{self, Write};

use foldhash::HashMap;
use lanescope_trace::Timeline;
use lanescope_trace::timeline::{
    Arguments, Command, CommandId, CommandKind, Counter, Span, TrackId, TrackKind,
};
use serde::{Serialize, Serializer};
use serde_json::{Number, Value, json};

use super::rows::Rows;
use crate::extension::{CommandArgs, FLOWS, HEAD, Part};

/// One slice.
struct Bar {
    command: CommandId,
    part: Part,
    track: TrackId,
    span: Span,
    /// Its row's `pid` and `tid`.
    row: [usize; 2],
}

#[derive(Serialize)]
struct Args<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    detail: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    bytes: Option<u64>,
    #[serde(skip_serializing_if = "Arguments::is_empty", serialize_with = "as_object")]
    arguments: &'a Arguments,
    lanescope: CommandArgs,
}

/// A value is written as a number if that reads back as the same text.
fn as_object<S: Serializer>(arguments: &Arguments, out: S) -> Result<S::Ok, S::Error> {
    out.collect_map(arguments.iter().map(|(name, text)| {
        let is_exact = |number: &Number| number.to_string() == text && !text.ends_with(".0");
        (name, text.parse().ok().filter(is_exact).map_or_else(|| text.into(), Value::Number))
    }))
}

/// Nanoseconds, written as microseconds without loss.
struct Time(u64);

impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}.{:03}", self.0 / 1000, self.0 % 1000)
    }
}

/// Writes a timeline as Chrome trace JSON. Arrows lead from each call to its work, and from each
/// command to those that waited for it. Reading the file gives the same commands, without their
/// memories and traces.
pub fn write_chrome(timeline: &Timeline, out: impl Write) -> io::Result<()> {
    let out = &mut io::BufWriter::new(out);
    let head =
        json!({ "ph": "M", "name": HEAD, "pid": 1, "tid": 0, "args": { "lanescope": timeline } });
    write!(out, "{{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n{head}")?;
    let mut bars: Vec<_> = (0..).map(CommandId).zip(&timeline.commands).flat_map(bars).collect();
    bars.sort_by_key(|bar| (bar.span.start, Reverse(bar.span.end)));
    let rows = assign_rows(timeline, &mut bars);
    let pids = name_processes(out, timeline)?;
    name_rows(out, timeline, &pids, &rows, &mut bars)?;
    for counter in &timeline.counters {
        write_counter(out, counter, pids[&*counter.process])?;
    }

    // Each command's first bar and its last: the call and the run, if it has both.
    let mut ends: Vec<Option<[&Bar; 2]>> = vec![None; timeline.commands.len()];
    for bar in &bars {
        write_slice(out, timeline.command(bar.command), bar)?;
        ends[bar.command.index()].get_or_insert([bar; 2])
            [usize::from(matches!(bar.part, Part::Run))] = bar;
    }
    let mut ids = 1..;
    let held = work_after_barriers(timeline);
    for (index, command) in timeline.commands.iter().enumerate() {
        let Some([call, run]) = ends[index] else { continue };
        let issue = command.call.and(command.run).map(|_| ("issues", call, run));
        let waiter = held.get(&index).and_then(|&work| ends[work]).map_or(run, |[_, run]| run);
        let awaited = command.waits.iter().filter_map(|id| ends[id.index()]);
        let waits = awaited.map(|[_, run]| ("is awaited by", run, waiter));
        for ((name, from, to), id) in issue.into_iter().chain(waits).zip(&mut ids) {
            write_arrow(out, name, id, from, to)?;
        }
    }
    writeln!(out, "\n]}}")?;
    out.flush()
}

/// For each barrier that has no slice on its queue, the next work there.
fn work_after_barriers(timeline: &Timeline) -> HashMap<usize, usize> {
    let mut held = HashMap::default();
    let mut next = vec![None; timeline.tracks.len()];
    for (index, command) in timeline.commands.iter().enumerate().rev() {
        let Some(queue) = command.queue else { continue };
        if command.run.is_some() {
            next[queue.index()] = Some(index);
        } else if command.kind == CommandKind::Barrier {
            held.extend(next[queue.index()].map(|work| (index, work)));
        }
    }
    held
}

fn bars((id, command): (CommandId, &Command)) -> impl Iterator<Item = Bar> {
    let queued = command.queued.map(|start| Span { start, end: start });
    let bare = command.queue.zip(queued).filter(|_| command.spans().next().is_none());
    let parts = [
        (Part::Call, command.call),
        (Part::Run, command.queue.zip(command.run)),
        (Part::Unfinished, bare),
    ];
    parts.into_iter().filter_map(move |(part, place)| {
        place.map(|(track, span)| Bar { command: id, part, track, span, row: [0; 2] })
    })
}

/// Puts each bar on a row of its track, and returns how many rows each track has.
fn assign_rows(timeline: &Timeline, bars: &mut [Bar]) -> Vec<usize> {
    let mut rows = vec![Rows::default(); timeline.tracks.len()];
    for bar in bars {
        let nests = timeline.track(bar.track).kind == TrackKind::Thread;
        bar.row[1] = rows[bar.track.index()].place(bar.span, nests);
    }
    rows.iter().map(Rows::count).collect()
}

/// Names each process, and returns its `pid`.
fn name_processes<'a>(
    out: &mut impl Write,
    timeline: &'a Timeline,
) -> io::Result<HashMap<&'a str, usize>> {
    let mut pids = HashMap::default();
    let of_counters = timeline.counters.iter().map(|counter| &*counter.process);
    for process in timeline.tracks.iter().map(|track| &*track.process).chain(of_counters) {
        let pid = pids.len() + 1;
        if *pids.entry(process).or_insert(pid) == pid {
            write_metadata(out, "process_name", [pid, 0], process)?;
        }
    }
    Ok(pids)
}

/// Names each row, and turns each bar's row into a `pid` and a `tid`.
fn name_rows(
    out: &mut impl Write,
    timeline: &Timeline,
    pids: &HashMap<&str, usize>,
    rows: &[usize],
    bars: &mut [Bar],
) -> io::Result<()> {
    // A `tid` that equals a `pid` would be taken for that process's main thread.
    let mut firsts = Vec::new();
    let mut next = pids.len() + 1;
    for (track, &rows) in timeline.tracks.iter().zip(rows) {
        let device = track.device.map(|id| format!(" on {}", timeline.devices[id.index()]));
        let name = track.name.clone() + &device.unwrap_or_default();
        let pid = pids[&*track.process];
        (next..next + rows)
            .try_for_each(|tid| write_metadata(out, "thread_name", [pid, tid], &name))?;
        firsts.push([pid, next]);
        next += rows;
    }
    for bar in bars {
        let [pid, first] = firsts[bar.track.index()];
        bar.row = [pid, first + bar.row[1]];
    }
    Ok(())
}

fn write_metadata(
    out: &mut impl Write,
    what: &str,
    [pid, tid]: [usize; 2],
    name: &str,
) -> io::Result<()> {
    write!(
        out,
        ",\n{}",
        json!({ "ph": "M", "name": what, "pid": pid, "tid": tid, "args": { "name": name } })
    )
}

fn write_counter(out: &mut impl Write, counter: &Counter, pid: usize) -> io::Result<()> {
    let name = json!(counter.name);
    counter.samples.iter().try_for_each(|sample| {
        let (time, args) = (Time(sample.time), json!({ "value": sample.value }));
        write!(
            out,
            ",\n{{\"ph\":\"C\",\"pid\":{pid},\"ts\":{time},\"name\":{name},\"args\":{args}}}"
        )
    })
}

fn write_slice(out: &mut impl Write, command: &Command, bar: &Bar) -> io::Result<()> {
    let [pid, tid] = bar.row;
    let start = Time(bar.span.start);
    let duration = Time(bar.span.duration());
    let side = if matches!(bar.part, Part::Call) { "host" } else { "device" };
    write!(
        out,
        ",\n{{\"ph\":\"X\",\"pid\":{pid},\"tid\":{tid},\"ts\":{start},\"dur\":{duration},"
    )?;
    write!(out, "\"cat\":\"{side}.{}\",\"name\":", command.kind)?;
    let name = if matches!(bar.part, Part::Call) { command.call_name() } else { &command.name };
    serde_json::to_writer(&mut *out, name)?;
    write!(out, ",\"args\":")?;
    let lanescope = CommandArgs {
        command: bar.command,
        kind: command.kind,
        part: bar.part,
        thread: command.call.map(|(thread, _)| thread),
        queue: command.queue,
        queued: command.queued,
        blocking: command.blocking,
        waits: command.waits.to_vec(),
        failure: command.failure.as_deref().map(str::to_owned),
    };
    let bytes = Some(command.bytes).filter(|&bytes| bytes > 0);
    serde_json::to_writer(
        &mut *out,
        &Args {
            detail: command.detail.as_deref(),
            bytes,
            arguments: &command.arguments,
            lanescope,
        },
    )?;
    write!(out, "}}")
}

/// Writes an arrow. Each end attaches to the slice that is open at its time, and it must not lead
/// back in time.
fn write_arrow(out: &mut impl Write, name: &str, id: u64, from: &Bar, to: &Bar) -> io::Result<()> {
    let leaves = from.span.start;
    let arrives = to.span.start.max(from.span.start);
    if arrives > to.span.end {
        return Ok(());
    }
    for (phase, [pid, tid], time) in
        [("\"s\"", from.row, leaves), ("\"f\",\"bp\":\"e\"", to.row, arrives)]
    {
        write!(
            out,
            ",\n{{\"ph\":{phase},\"pid\":{pid},\"tid\":{tid},\"ts\":{},\"cat\":\"{FLOWS}\",\"name\":\"{name}\",\"id\":{id}}}",
            Time(time)
        )?;
    }
    Ok(())
}
