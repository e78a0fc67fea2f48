//! Builds a timeline for any importer. It shares repeated names, counts what was skipped, and puts
//! everything in order at the end.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use lanescope_trace::Timeline;
use lanescope_trace::timeline::{
    ArgumentPool, Arguments, Command, CommandId, CommandKind, Counter, DeviceId, Sample, Span,
    Track, TrackId, TrackKind,
};

/// How many arguments a further one is compared with, so that joining long lists takes linear time.
const MOST_COMPARED: usize = 256;
const UNFINISHED: &str = "it was not seen to finish";

/// The error says why a record was not understood. It follows a count in the user's message, as in
/// "3 without a valid time".
pub type Outcome<T = ()> = Result<T, &'static str>;

#[derive(Default)]
pub struct Builder {
    pub timeline: Timeline,
    pub pool: ArgumentPool,
    texts: HashSet<Arc<str>>,
    devices: HashMap<String, DeviceId>,
    not_understood: BTreeMap<&'static str, u64>,
    left_out: BTreeMap<&'static str, u64>,
}

impl Builder {
    /// Interns a text, as a long timeline repeats a few of them very often.
    pub fn shared(&mut self, text: &str) -> Arc<str> {
        self.texts.get(text).cloned().unwrap_or_else(|| {
            let text = Arc::<str>::from(text);
            self.texts.insert(text.clone());
            text
        })
    }

    /// The device of this name, which is added if it is new.
    fn device(&mut self, name: &str) -> DeviceId {
        let all = &mut self.timeline.devices;
        *self.devices.entry(name.to_owned()).or_insert_with(|| {
            all.push(name.to_owned());
            DeviceId(all.len() as u32 - 1)
        })
    }

    pub fn thread(&mut self, process: &str, name: &str) -> TrackId {
        self.track(TrackKind::Thread, process, name, None)
    }

    pub fn track(
        &mut self,
        kind: TrackKind,
        process: &str,
        name: &str,
        device: Option<&str>,
    ) -> TrackId {
        let device = device.map(|name| self.device(name));
        let tracks = &mut self.timeline.tracks;
        tracks.push(Track::new(kind, name.into(), process.into(), device));
        TrackId(tracks.len() as u32 - 1)
    }

    pub fn add(&mut self, command: Command) -> CommandId {
        self.timeline.commands.push(command);
        CommandId(self.timeline.commands.len() as u32 - 1)
    }

    pub fn command(&mut self, id: CommandId) -> &mut Command {
        &mut self.timeline.commands[id.index()]
    }

    /// Adds a counter, whose samples may be in any order.
    pub fn counter(&mut self, process: &str, name: &str, mut samples: Vec<Sample>) {
        samples.retain(|sample| sample.value.is_finite());
        samples.sort_by_key(|sample| sample.time);
        if !samples.is_empty() {
            self.timeline.counters.push(Counter::new(name.into(), process.into(), samples));
        }
    }

    /// `first`, and then those of `more` whose names are new.
    pub fn joined<'a>(
        &mut self,
        first: &'a Arguments,
        more: impl Iterator<Item = (&'a str, &'a str)>,
    ) -> Arguments {
        let mut more = more.peekable();
        if more.peek().is_none() {
            return first.clone();
        }
        let mut all = Vec::with_capacity(32);
        all.extend(first.iter());
        let known = all.len().min(MOST_COMPARED);
        for (name, value) in more {
            if all[..known].iter().all(|&(old, _)| old != name) {
                all.push((name, value));
            }
        }
        self.pool.arguments(all)
    }

    /// Counts a slice that was still open at the end of the file.
    pub fn never_ends(&mut self) {
        self.incomplete("some slices begin and never end");
        self.leave_out("slices that never end");
    }

    /// Counts a record that could not be read, with the error of its [`Outcome`].
    pub fn not_understood(&mut self, why: &'static str) {
        *self.not_understood.entry(why).or_default() += 1;
    }

    /// Counts a record that was read, but has no place on a timeline.
    pub fn leave_out(&mut self, what: &'static str) {
        *self.left_out.entry(what).or_default() += 1;
    }

    pub fn note(&mut self, sentence: &str) {
        self.timeline.notes.push(sentence.to_owned());
    }

    /// Marks the timeline as incomplete. Only the first reason is kept.
    pub fn incomplete(&mut self, reason: &str) {
        self.timeline.incomplete.get_or_insert_with(|| reason.to_owned());
    }

    pub fn has_launches(&self) -> bool {
        let is_run =
            |command: &Command| command.kind == CommandKind::Launch && command.queue.is_some();
        self.timeline.commands.iter().any(is_run)
    }

    /// Puts devices, tracks and counters in the order of their names, whatever order the file had them in.
    pub fn sort_tracks(&mut self) {
        sort(&mut self.timeline.counters, |counter| {
            (natural_order_key(&counter.process), natural_order_key(&counter.name))
        });
        let moved = sort(&mut self.timeline.devices, |name| natural_order_key(name));
        for device in self.timeline.tracks.iter_mut().flat_map(|track| &mut track.device) {
            device.0 = moved[device.index()];
        }
        let moved = sort(&mut self.timeline.tracks, |track| {
            (
                natural_order_key(&track.process),
                track.kind != TrackKind::Thread,
                natural_order_key(&track.name),
            )
        });
        for command in &mut self.timeline.commands {
            for track in tracks_of(command) {
                track.0 = moved[track.index()];
            }
        }
    }

    pub fn finish(mut self) -> Timeline {
        let unknown = self.not_understood.iter().map(|(why, count)| format!("{count} {why}"));
        let left_out = self.left_out.iter().map(|(what, count)| format!("{what} ({count})"));
        for (heading, parts) in [
            ("Records not understood", unknown.collect::<Vec<_>>()),
            ("Left out", left_out.collect()),
        ] {
            if !parts.is_empty() {
                self.timeline.notes.push(format!("{heading}: {}.", parts.join("; ")));
            }
        }
        sort_commands(&mut self.timeline.commands);
        self.timeline
    }
}

pub fn span(start: u64, end: u64) -> Outcome<Span> {
    if start <= end { Ok(Span { start, end }) } else { Err("out of order") }
}

/// A call on a host thread.
pub fn call(kind: CommandKind, name: Arc<str>, thread: TrackId, span: Span) -> Command {
    let mut call = Command::new(kind, name);
    call.call = Some((thread, span));
    call.blocking = kind == CommandKind::Wait;
    call
}

/// Work on a device.
pub fn run(kind: CommandKind, name: Arc<str>, queue: TrackId, span: Span) -> Command {
    let mut run = Command::new(kind, name);
    run.queue = Some(queue);
    run.run = Some(span);
    run
}

/// Work that had begun when the file ended. It has no duration, as any would be a guess.
pub fn unfinished(kind: CommandKind, name: Arc<str>, queue: TrackId, start: u64) -> Command {
    let mut run = Command::new(kind, name);
    run.queue = Some(queue);
    run.queued = Some(start);
    run.failure = Some(UNFINISHED.into());
    run
}

pub fn tracks_of(command: &mut Command) -> impl Iterator<Item = &mut TrackId> {
    command.call.as_mut().map(|(thread, _)| thread).into_iter().chain(&mut command.queue)
}

/// Sorts commands by when each was issued. A call comes before the calls inside it.
pub fn sort_commands(commands: &mut [Command]) {
    let moved = sort(commands, |command| {
        let call = command.call.map(|(_, span)| span);
        let run = command.run.map(|span| span.start);
        let issued = call.map(|span| span.start).or(command.queued).or(run);
        (
            issued.unwrap_or(0),
            run.map_or(0, |start| start.saturating_add(1)),
            Reverse(call.map_or(0, |span| span.end)),
        )
    });
    for id in commands.iter_mut().flat_map(|command| &mut command.waits) {
        id.0 = moved[id.index()];
    }
}

/// Sorts in place, as a second copy of the commands would double the memory needed. Returns the new
/// index of each item, by its old one.
fn sort<T, K: Ord>(items: &mut [T], key: impl Fn(&T) -> K) -> Vec<u32> {
    let mut order: Vec<(K, u32)> = items.iter().map(key).zip(0..).collect();
    order.sort();
    let mut moved = vec![0; items.len()];
    for (new, (_, old)) in (0..).zip(order) {
        moved[old as usize] = new;
    }
    let mut places = moved.clone();
    for at in 0..items.len() {
        while places[at] as usize != at {
            let to = places[at] as usize;
            items.swap(at, to);
            places.swap(at, to);
        }
    }
    moved
}

/// A key by which `rank 2` comes before `rank 10`.
fn natural_order_key(name: &str) -> Vec<(usize, Vec<u8>)> {
    let pieces = name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    pieces
        .map(|piece| (if piece[0].is_ascii_digit() { piece.len() } else { 0 }, piece.into()))
        .collect()
}
