//! Paraver traces, as Extrae and OmpSs write them: lines of numbers, whose names are in a `.pcf`
//! and a `.row` file.

mod counters;
mod events;
mod header;
mod labels;
mod thread;

use std::path::{Path, PathBuf};

use foldhash::HashMap;
use lanescope_trace::Timeline;
use lanescope_trace::timeline::{CommandId, CommandKind, Span, TrackKind};

use crate::builder::{self, Builder, Outcome};
use crate::error::FileProblem;
use crate::source::Source;
use events::{Activity, size};
use header::{Header, ThreadId};
use labels::{Labels, NOT_CREATED, RUNNING};
use thread::Thread;

const UNKNOWN_FORM: &str = "of an unknown type or form";

/// Where the `.pcf` and the `.row` of a `.prv` or a `.prv.gz` are.
pub fn companions(path: &Path) -> Vec<PathBuf> {
    let is = |path: &Path, ending: &str| {
        path.extension().is_some_and(|own| own.eq_ignore_ascii_case(ending))
    };
    let plain = if is(path, "gz") { path.with_extension("") } else { path.to_owned() };
    let endings = if is(&plain, "prv") { &["pcf", "row"][..] } else { &[] };
    endings.iter().map(|ending| plain.with_extension(ending)).collect()
}

struct Reader {
    out: Builder,
    header: Header,
    labels: Labels,
    threads: Vec<Thread>,
    /// One for each of `threads`.
    activities: Vec<Activity>,
    known: HashMap<ThreadId, usize>,
    /// The states in which a thread was running, with its index.
    running: Vec<(CommandId, usize)>,
    latest: u64,
}

pub fn read(source: &mut Source, path: &Path) -> Result<Timeline, FileProblem> {
    let mut buffer = Vec::new();
    let mut fields = Vec::new();
    let mut out = Builder::default();
    let header = source.line(&mut buffer)?.and_then(Header::parse).ok_or_else(|| {
        source.malformed("the header should read `#Paraver (DATE):LENGTH:NODES:APPLICATIONS:TASKS(THREADS:NODE,…)`")
    })?;
    let labels = Labels::read(&companions(path), &mut out)?;
    let mut reader = Reader {
        out,
        header,
        labels,
        threads: Vec::new(),
        activities: Vec::new(),
        known: HashMap::default(),
        running: Vec::new(),
        latest: 0,
    };
    while let Some(line) = source.line(&mut buffer)? {
        // Comments, and the lists of communicators.
        if matches!(line.as_bytes(), [b'#', ..] | [b'c' | b'C' | b'i' | b'I', b':', ..]) {
            continue;
        }
        if let Err(why) = split(line, &mut fields).and_then(|()| reader.record(&fields)) {
            reader.out.not_understood(why);
            if source.lacks_line_break() {
                reader.out.incomplete("the file stops inside a record");
            }
        }
    }
    Ok(reader.finish())
}

/// The value of an event may be negative, and is then kept as its two's complement.
fn split(line: &str, fields: &mut Vec<u64>) -> Outcome {
    fields.clear();
    for text in line.split(':') {
        let number = text.parse().or_else(|_| text.parse().map(i64::cast_unsigned));
        fields.push(number.map_err(|_| "with a field that is not a whole number")?);
    }
    Ok(())
}

impl Reader {
    fn record(&mut self, fields: &[u64]) -> Outcome {
        match *fields {
            [1, _, application, task, thread, start, end, state] => {
                let span = self.span(start, end)?;
                let thread = self.thread([application, task, thread])?;
                self.state(thread, span, state);
            }
            [2, _, application, task, thread, time, ref pairs @ ..] => {
                let (pairs @ [_, ..], []) = pairs.as_chunks() else { return Err(UNKNOWN_FORM) };
                let time = self.time(time)?;
                let thread = self.thread([application, task, thread])?;
                self.activities[thread].add_events(
                    &mut self.threads[thread],
                    time,
                    pairs,
                    &self.labels,
                    &mut self.out,
                );
            }
            [3, _, a, b, c, called, sent, _, x, y, z, awaited, received, bytes, _] => {
                let from = self.thread([a, b, c])?;
                let to = self.thread([x, y, z])?;
                // It cannot be under way before both sides are ready.
                let span = self.span(sent.max(awaited).min(received), received)?;
                let called = self.time(called)?;
                match [a, b] == [x, y] {
                    true => self.out.leave_out("arrows within a rank"),
                    false => self.message([from, to], called, span, size(bytes)?),
                }
            }
            _ => return Err(UNKNOWN_FORM),
        }
        Ok(())
    }

    fn time(&mut self, time: u64) -> Outcome<u64> {
        let time = time.checked_mul(self.header.unit).filter(|&time| time <= i64::MAX as u64);
        let time = time.ok_or("without a valid time")?;
        self.latest = self.latest.max(time);
        Ok(time)
    }

    fn span(&mut self, start: u64, end: u64) -> Outcome<Span> {
        builder::span(self.time(start)?, self.time(end)?)
    }

    fn thread(&mut self, id: ThreadId) -> Outcome<usize> {
        if let Some(&index) = self.known.get(&id) {
            return Ok(index);
        }
        let row = self.header.row(id).ok_or("of a thread that the header does not list")?;
        let [application, task, thread] = id;
        let name = self
            .labels
            .thread(row)
            .map_or_else(|| format!("THREAD {application}.{task}.{thread}"), str::to_owned);
        self.threads.push(Thread::new(self.header.process(id), name));
        self.activities.push(Activity::default());
        self.known.insert(id, self.threads.len() - 1);
        Ok(self.threads.len() - 1)
    }

    fn state(&mut self, index: usize, span: Span, state: u64) {
        let thread = &mut self.threads[index];
        if thread.is_device || state == NOT_CREATED {
            return self.out.leave_out("states of devices, or of threads that do not exist yet");
        }
        let (name, kind) = self.labels.state(state, &mut self.out);
        let call = builder::call(kind, name, thread.calls(&mut self.out), span);
        let id = self.out.add(call);
        thread.last_state = (state != RUNNING).then_some(id);
        self.running.extend((state == RUNNING).then_some((id, index)));
    }

    fn message(&mut self, [from, to]: [usize; 2], called: u64, span: Span, bytes: u64) {
        let out = &mut self.out;
        let sender = &mut self.threads[from];
        let call = Some((sender.calls(out), Span { start: called, end: called }));
        let detail = Some(out.shared(&format!("from {}", sender.process)));
        let receiver = &mut self.threads[to];
        let device = receiver.device();
        let queue = *receiver.messages.get_or_insert_with(|| {
            let name = format!("messages to {}", receiver.name);
            out.track(TrackKind::UnorderedQueue, &receiver.process, &name, Some(&device))
        });
        let mut run = builder::run(CommandKind::Copy, out.shared("message"), queue, span);
        run.call = call;
        run.detail = detail;
        run.bytes = bytes;
        out.add(run);
    }

    fn finish(mut self) -> Timeline {
        let out = &mut self.out;
        if self.latest < self.header.length {
            out.incomplete(&format!(
                "its records end at {} ns of {} ns",
                self.latest, self.header.length
            ));
        }
        for (activity, thread) in self.activities.into_iter().zip(&mut self.threads) {
            activity.close(thread, &self.labels, out);
        }
        if !out.has_launches() && !self.running.is_empty() {
            out.note("The trace names no kernel or task, so a thread counts as a device that is busy while it is Running.");
            for &(id, thread) in &self.running {
                let queue = self.threads[thread].work(out);
                let command = out.command(id);
                command.run = command.call.take().map(|(_, span)| span);
                command.queue = Some(queue);
            }
        }
        out.sort_tracks();
        self.out.finish()
    }
}
