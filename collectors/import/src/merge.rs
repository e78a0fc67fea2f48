//! Merges several files, such as those of MPI ranks, into one timeline.

use std::path::Path;

use foldhash::HashSet;
use lanescope_trace::timeline::{Span, Tracing};
use lanescope_trace::{Timeline, Trace};

use crate::Error;
use crate::builder::{sort_commands, tracks_of};
use crate::imported::Imported;

/// Files that lie further apart than this are of different runs, or their clocks are unrelated.
const LONGEST_GAP_NS: u64 = 60_000_000_000;

pub fn merge(
    paths: &[&Path],
    files: impl Iterator<Item = Result<Imported, Error>>,
) -> Result<Trace, Error> {
    let mut seen = HashSet::default();
    if let Some(&path) =
        paths.iter().find(|path| !seen.insert(path.canonicalize().unwrap_or(path.into())))
    {
        return Err(Error::Repeated { path: path.into() });
    }
    let mut timelines = Vec::new();
    let mut launches = Vec::new();
    let mut uptimes = Vec::new();
    for (&path, file) in paths.iter().zip(files) {
        let Imported { trace, uptime } = file?;
        timelines.push(trace.timeline.ok_or(Error::NoTimeline { path: path.into() })?);
        launches.push(trace.launches);
        uptimes.push(uptime);
    }
    let by_date = offsets(&timelines, timelines.iter().map(|timeline| timeline.origin));
    let mut whole = Timeline::default();
    whole.origin = by_date.as_ref().and(timelines.iter().filter_map(|part| part.origin).min());
    let offsets =
        by_date.or_else(|| offsets(&timelines, uptimes.into_iter())).unwrap_or_else(|| {
            let note = "The files do not overlap on a shared clock, so each starts at time 0.";
            whole.notes.push(note.to_owned());
            vec![0; paths.len()]
        });
    let labels = labels(paths);
    whole.program = match timelines.iter().all(|part| part.program == timelines[0].program) {
        true => timelines.first().map(|part| part.program.clone()).unwrap_or_default(),
        false => vec![labels.join(", ")],
    };
    let mut trace = Trace::default();
    for (index, (mut part, launches)) in timelines.into_iter().zip(launches).enumerate() {
        delay(&mut part, offsets[index]);
        renumber(&mut part, &whole, trace.launches.len());
        append(&mut whole, part, &labels[index]);
        trace.launches.extend(launches);
    }
    sort_commands(&mut whole.commands);
    trace.timeline = Some(whole);
    Ok(trace)
}

/// Where each timeline starts in the merged one, given each one's time 0 on a shared clock. `None`
/// if one has no such clock, or if they lie too far apart.
fn offsets(timelines: &[Timeline], zeros: impl Iterator<Item = Option<u64>>) -> Option<Vec<u64>> {
    let zeros: Vec<_> = zeros.collect::<Option<_>>()?;
    let first = *zeros.iter().min()?;
    let offsets: Vec<_> = zeros.iter().map(|zero| zero - first).collect();
    let mut extents: Vec<_> =
        offsets.iter().zip(timelines).map(|(&at, part)| (at, part.end())).collect();
    extents.sort_unstable();
    let reach = |reached: u64, &(start, length): &(u64, u64)| {
        (start.saturating_sub(reached) <= LONGEST_GAP_NS)
            .then_some(reached.max(start.checked_add(length)?))
    };
    extents.iter().try_fold(0, reach).map(|_| offsets)
}

/// Each file's name without its endings, or its whole path if those names do not differ.
fn labels(paths: &[&Path]) -> Vec<String> {
    let stem = |path: &&Path| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let endings =
            [".gz", ".lanes", ".json", ".prv", ".paje", ".trace", ".pt", ".pftrace", ".sqlite"];
        endings.iter().fold(&*name, |name, end| name.strip_suffix(end).unwrap_or(name)).to_owned()
    };
    let stems: Vec<_> = paths.iter().map(stem).collect();
    match stems.iter().collect::<HashSet<_>>().len() == stems.len() {
        true => stems,
        false => paths.iter().map(|path| path.display().to_string()).collect(),
    }
}

fn delay(timeline: &mut Timeline, by: u64) {
    for command in &mut timeline.commands {
        for span in command.call.as_mut().map(|(_, span)| span).into_iter().chain(&mut command.run)
        {
            *span = Span { start: span.start + by, end: span.end + by };
        }
        command.queued = command.queued.map(|time| time.saturating_add(by));
    }
    for sample in timeline.counters.iter_mut().flat_map(|counter| &mut counter.samples) {
        sample.time = sample.time.saturating_add(by);
    }
}

/// Shifts a timeline's indices, so that it can be appended to `whole`.
fn renumber(part: &mut Timeline, whole: &Timeline, launches: usize) {
    let memories = whole.memories.len() as u32;
    for device in part.tracks.iter_mut().flat_map(|track| &mut track.device) {
        device.0 += whole.devices.len() as u32;
    }
    for (parent, _) in part.memories.iter_mut().flat_map(|memory| &mut memory.parent) {
        parent.0 += memories;
    }
    for command in &mut part.commands {
        tracks_of(command).for_each(|track| track.0 += whole.tracks.len() as u32);
        command.waits.iter_mut().for_each(|id| id.0 += whole.commands.len() as u32);
        command.uses.iter_mut().for_each(|used| used.memory.0 += memories);
        if let Tracing::Traced(launch) = &mut command.tracing {
            *launch += launches;
        }
    }
}

/// Appends a timeline. Its processes and devices get the file's name in front, as ranks on two
/// nodes may use the same names.
fn append(whole: &mut Timeline, mut part: Timeline, label: &str) {
    let labelled = |text: &String| format!("{label}: {text}");
    part.tracks.iter_mut().for_each(|track| track.process = labelled(&track.process));
    part.counters.iter_mut().for_each(|counter| counter.process = labelled(&counter.process));
    whole.counters.extend(part.counters);
    whole.devices.extend(part.devices.iter().map(labelled));
    whole.notes.extend(part.notes.iter().map(labelled));
    if let Some(reason) = part.incomplete {
        let earlier = whole.incomplete.take().map(|earlier| earlier + "; ").unwrap_or_default();
        whole.incomplete = Some(format!("{earlier}in {label}, {reason}"));
    }
    whole.tracks.extend(part.tracks);
    if whole.memory_flags.len() == whole.memories.len() {
        whole.memory_flags.extend(part.memory_flags);
    }
    whole.memories.extend(part.memories);
    whole.commands.extend(part.commands);
}
