//! Converts slices to commands, in the ways that all producers share: rows become tracks, and a
//! call and the work that it started become one command.

use std::collections::BTreeMap;

use foldhash::HashMap;
use lanescope_trace::timeline::{Command, CommandId, CommandKind, TrackId, TrackKind};

use crate::builder::{self, Builder};
use crate::slices::{Row, Slice, Slices};

pub struct Converter<'a> {
    pub file: &'a Slices,
    pub out: &'a mut Builder,
    /// The name of the only process, for producers that write one process to a file and give its
    /// devices `pid`s of their own.
    host: Option<&'a str>,
    /// By row.
    threads: Vec<Option<TrackId>>,
    queues: Vec<Option<TrackId>>,
    named_queues: HashMap<(String, String, String), TrackId>,
    /// The calls, by their link and process. Links rise with time, so successive searches of the
    /// tree stay in the cache.
    calls: BTreeMap<(u64, &'a str), CommandId>,
}

/// How a row's queue is to be shown.
pub struct Queue {
    pub kind: TrackKind,
    pub name: String,
    pub device: String,
}

impl<'a> Converter<'a> {
    pub fn new(file: &'a Slices, out: &'a mut Builder) -> Self {
        let tracks = vec![None; file.rows.len()];
        out.timeline.commands.reserve(file.slices.len());
        Self {
            file,
            out,
            host: None,
            threads: tracks.clone(),
            queues: tracks,
            named_queues: HashMap::default(),
            calls: BTreeMap::new(),
        }
    }

    pub fn row(&self, slice: &Slice) -> &'a Row {
        &self.file.rows[slice.row]
    }

    /// Puts every row in the process that has the most of these slices.
    pub fn one_process(&mut self, on_host: impl Iterator<Item = &'a Slice>) {
        let mut counts = vec![0usize; self.file.rows.len()];
        on_host.for_each(|slice| counts[slice.row] += 1);
        let busiest = self.file.rows.iter().zip(counts).max_by_key(|&(_, count)| count);
        self.host = busiest.map(|(row, _)| &*row.pid);
    }

    fn pid(&self, slice: &Slice) -> &'a str {
        self.host.unwrap_or(&self.row(slice).pid)
    }

    fn process(&self, slice: &Slice) -> String {
        self.process_named(self.pid(slice))
    }

    fn process_named(&self, pid: &str) -> String {
        let name = self.file.processes.get(pid).map_or("process", String::as_str);
        match self.file.rank {
            Some(rank) => format!("{name} (rank {rank})"),
            None => format!("{name} ({pid})"),
        }
    }

    /// The thread of the slice's row. `name` is called only the first time.
    pub fn thread(&mut self, slice: &Slice, name: impl FnOnce(&Row) -> String) -> TrackId {
        if self.threads[slice.row].is_none() {
            let process = self.process(slice);
            let name = name(self.row(slice));
            self.threads[slice.row] = Some(self.out.thread(&process, &name));
        }
        self.threads[slice.row].expect("it was just set")
    }

    /// The queue of the slice's row. `describe` is called only the first time.
    pub fn queue(&mut self, slice: &Slice, describe: impl FnOnce(&Row) -> Queue) -> TrackId {
        if self.queues[slice.row].is_none() {
            self.queues[slice.row] = Some(self.named_queue(slice, describe(self.row(slice))));
        }
        self.queues[slice.row].expect("it was just set")
    }

    /// Rows that describe their queue alike share it.
    pub fn named_queue(&mut self, slice: &Slice, queue: Queue) -> TrackId {
        let key = (self.process(slice), queue.name, queue.device);
        *self.named_queues.entry(key).or_insert_with_key(|(process, name, device)| {
            self.out.track(queue.kind, process, name, Some(device))
        })
    }

    /// The slice as a call on its thread.
    pub fn call(&mut self, slice: &Slice, kind: CommandKind) -> Command {
        let thread = self.thread(slice, Row::title);
        let mut call = builder::call(kind, slice.name.clone(), thread, self.file.span(slice));
        call.detail = slice.rare_args().and_then(|rare_args| rare_args.detail.clone());
        call.arguments = slice.arguments.clone();
        call
    }

    /// The slice as work on a queue.
    pub fn run(&self, slice: &Slice, kind: CommandKind, queue: TrackId) -> Command {
        let mut run = builder::run(kind, slice.name.clone(), queue, self.file.span(slice));
        run.arguments = slice.arguments.clone();
        if let Some(rare_args) = slice.rare_args() {
            run.detail = rare_args.detail.clone();
            run.bytes = rare_args.bytes;
        }
        run
    }

    /// All calls must be added before any run, as a file may list them in either order.
    pub fn add_call(&mut self, slice: &Slice, call: Command) {
        let id = self.out.add(call);
        if let Some(link) = slice.link {
            self.calls.insert((link, self.pid(slice)), id);
        }
    }

    pub fn call_of(&self, slice: &Slice) -> Option<CommandId> {
        self.calls.get(&(slice.link?, self.pid(slice))).copied()
    }

    /// Adds work on a device, joined to the call that started it. A call that starts several, as a
    /// CUDA graph's does, is joined to the first.
    pub fn add_run(&mut self, slice: &Slice, mut run: Command) -> CommandId {
        let Some(id) = self.call_of(slice) else { return self.out.add(run) };
        let caller = self.out.command(id);
        if caller.queue.is_some() {
            run.queued = caller.call.map(|(_, span)| span.start);
            return self.out.add(run);
        }
        run.call = caller.call;
        run.blocking = caller.blocking;
        let (name, arguments) = (caller.name.clone(), caller.arguments.clone());
        let function = (name != run.name).then_some(("call", &*name));
        run.arguments =
            self.out.joined(&run.arguments, function.into_iter().chain(arguments.iter()));
        *self.out.command(id) = run;
        id
    }

    pub fn finish(mut self) {
        for (pid, name, samples) in self.file.counters() {
            let name = match self.host.filter(|&host| host != pid) {
                Some(_) => format!("{name} of {}", self.process_named(pid)),
                None => name.to_owned(),
            };
            self.out.counter(&self.process_named(self.host.unwrap_or(pid)), &name, samples);
        }
        self.demote_inner_calls();
    }

    /// A build, wait or transfer inside another of its kind on one thread is only a part of that one.
    fn demote_inner_calls(&mut self) {
        let commands = &mut self.out.timeline.commands;
        let on_host = commands
            .iter_mut()
            .filter(|command| command.run.is_none() && command.kind != CommandKind::Other);
        let mut calls: Vec<_> =
            on_host.filter_map(|command| Some((command.call?, command))).collect();
        calls.sort_by_key(|((_, span), _)| (span.start, std::cmp::Reverse(span.end)));
        let mut ends = HashMap::default();
        for ((thread, span), command) in calls {
            match ends.get(&(thread, command.kind)) {
                Some(&end) if span.start < end && span.end <= end => {
                    command.kind = CommandKind::Other
                }
                _ => _ = ends.insert((thread, command.kind), span.end),
            }
        }
    }
}
