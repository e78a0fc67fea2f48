//! Reads back a timeline that Lanescope exported.

use std::collections::BTreeMap;

use foldhash::HashMap;
use lanescope_trace::timeline::{Command, CommandId, Span};

use crate::builder::Builder;
use crate::extension::Part;
use crate::slices::{Slice, Slices};

pub fn is_producer(file: &Slices) -> bool {
    file.own.as_ref().is_some_and(|head| {
        head.tracks
            .iter()
            .filter_map(|track| track.device)
            .all(|id| id.index() < head.devices.len())
    })
}

pub fn add(mut file: Slices, out: &mut Builder) {
    let cut = out.timeline.incomplete.take();
    out.timeline = file.own.take().unwrap_or_default();
    out.timeline.incomplete = cut.or(out.timeline.incomplete.take());
    let places: HashMap<_, _> = std::mem::take(&mut out.timeline.counters)
        .into_iter()
        .zip(0..)
        .map(|(counter, place)| ((counter.process, counter.name), place))
        .collect();
    for (pid, name, samples) in file.counters() {
        out.counter(file.processes.get(pid).map_or(pid, String::as_str), name, samples);
    }
    out.timeline
        .counters
        .sort_by_cached_key(|counter| places.get(&(counter.process.clone(), counter.name.clone())));
    let mut commands = BTreeMap::new();
    for slice in &file.slices {
        if add_part(slice, &mut commands, out).is_none() {
            out.not_understood("that Lanescope did not write");
        }
    }
    let kept: Vec<_> = commands.keys().copied().collect();
    for mut command in commands.into_values() {
        let places = command.waits.iter().filter_map(|id| kept.binary_search(id).ok());
        command.waits = places.map(|place| CommandId(place as u32)).collect();
        out.add(command);
    }
}

fn add_part(
    slice: &Slice,
    commands: &mut BTreeMap<CommandId, Command>,
    out: &mut Builder,
) -> Option<()> {
    let rare_args = slice.rare_args()?;
    let start = u64::try_from(slice.start).ok()?;
    let own = rare_args.own.as_ref()?;
    let span = Span { start, end: start + slice.duration };
    let (call, run) = match own.part {
        Part::Call => (Some((own.thread?, span)), None),
        Part::Run => (None, own.queue.map(|_| span)),
        Part::Unfinished => (None, None),
    };
    if [own.thread, own.queue].iter().flatten().any(|id| id.index() >= out.timeline.tracks.len()) {
        return None;
    }
    let command = commands.entry(own.command).or_insert_with(|| {
        let mut command = Command::new(own.kind, slice.name.clone());
        command.detail = rare_args.detail.clone();
        command.arguments = slice.arguments.clone();
        command.bytes = rare_args.bytes;
        command.queued = own.queued;
        command.blocking = own.blocking;
        command.waits = own.waits.clone().into();
        command.failure = own.failure.as_ref().map(|failure| out.shared(failure));
        command
    });
    if run.is_some() {
        command.name = slice.name.clone();
    }
    command.call = command.call.or(call);
    command.queue = command.queue.or(own.queue);
    command.run = command.run.or(run);
    Some(())
}
