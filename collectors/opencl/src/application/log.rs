//! Adds one process's log to a timeline.
//!
//! The log lay in the memory of a program that may have crashed, or written over it. Records refer
//! to each other by position, so reading stops at the first one that makes no sense.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use lanescope_layer::Wire;
use lanescope_layer::protocol::{Call, Choice, FIRST_NOTE, Handle, Note, Record};
use lanescope_trace::timeline::{
    Command, CommandId, CommandKind, Memory, MemoryId, MemoryKind, Setup, Span, Tracing,
};
use opencl3::error_codes::error_text;

use super::calls::{range, setup, sizes};
use super::clock::{self, DeviceTimes};
use super::recorded::{Captured, Recorded};
use super::tracks::{Device, Tracks};

const NEVER_RETURNED: &str = "the call had not returned when the recording ended";
const UNFINISHED: &str = "it was not seen to finish";

/// A record that is cut short, or that contradicts those before it.
struct Damaged;

#[derive(Clone, Copy)]
enum Event {
    OfCommand(CommandId),
    /// An index into `Reader::user_events`.
    User(usize),
}

#[derive(Default)]
struct UserEvent {
    set_by: Option<CommandId>,
    awaited_by: Vec<CommandId>,
}

/// What the records after a command's call say about it.
#[derive(Default)]
struct CommandState {
    has_returned: bool,
    has_finished: bool,
    times: Option<DeviceTimes>,
}

struct Reader<'a> {
    out: &'a mut Recorded,
    process: String,
    /// Where this process's commands and memories start in the timeline's lists.
    first_command: usize,
    first_memory: u32,
    tracks: Tracks,
    events: HashMap<Handle, Event>,
    user_events: Vec<UserEvent>,
    /// One for each command of this process.
    states: Vec<CommandState>,
    texts: HashSet<Arc<str>>,
    setups: HashSet<Arc<Setup>>,
    latest_time: u64,
    has_exited: bool,
}

/// `log` starts after the record that names the process.
pub fn add(out: &mut Recorded, process: String, log: &[u8]) {
    let mut reader = Reader {
        tracks: Tracks::new(process.clone()),
        process,
        first_command: out.timeline.commands.len(),
        first_memory: out.timeline.memories.len() as u32,
        out,
        events: HashMap::new(),
        user_events: Vec::new(),
        states: Vec::new(),
        texts: HashSet::new(),
        setups: HashSet::new(),
        latest_time: 0,
        has_exited: false,
    };
    if reader.read_all(log).is_err() {
        reader.out.timeline.incomplete.get_or_insert(format!(
            "the log of {} is cut short or damaged, so its later commands are missing",
            reader.process
        ));
    }
    reader.connect_user_events();
    reader.mark_unfinished();
    reader.align_clocks();
}

impl Reader<'_> {
    /// A whole log ends in zeros, or else in [`Record::Full`].
    fn read_all(&mut self, mut log: &[u8]) -> Result<(), Damaged> {
        while log.first() != Some(&0) {
            if log.first() >= Some(&FIRST_NOTE) {
                self.note(Note::take(&mut log).ok_or(Damaged)?)?;
                continue;
            }
            let record = Record::take(&mut log).ok_or(Damaged)?;
            let is_last = matches!(record, Record::Full);
            self.record(record)?;
            if is_last {
                break;
            }
        }
        if log.iter().all(|&byte| byte == 0) { Ok(()) } else { Err(Damaged) }
    }

    /// Changes nothing if the record is damaged.
    fn record(&mut self, record: Record) -> Result<(), Damaged> {
        match record {
            Record::Process { .. } => return Err(Damaged),
            Record::Queue { queue, device, device_name, unordered } => {
                let device = Device { handle: device, name: device_name.into() };
                self.tracks.add_queue(queue, device, unordered);
            }
            Record::Memory { kind, bytes, parent, offset } => {
                let parent = parent.map(|parent| self.memory(parent)).transpose()?;
                let kind = MemoryKind::from_name(&kind).ok_or(Damaged)?;
                self.out.timeline.memory_flags.push(0);
                self.out.timeline.memories.push(Memory {
                    kind,
                    bytes: bytes as u64,
                    parent: parent.map(|parent| (parent, offset as u64)),
                });
            }
            Record::UserEvent { event } => {
                self.events.insert(event, Event::User(self.user_events.len()));
                self.user_events.push(UserEvent::default());
            }
            Record::Called { thread, time, call } => self.called(thread, time, call)?,
            Record::Returned { command, time, status, event } => {
                self.returned(command, time, status, event)?
            }
            Record::Ran { command, queued, started, ended } => {
                let (_, state) = self.command(command)?;
                let times = DeviceTimes::new(queued, started, ended);
                state.has_finished = true;
                state.times = state.times.into_iter().chain(times).reduce(DeviceTimes::merge);
            }
            Record::Aborted { command, status } => {
                let (command, state) = self.command(command)?;
                state.has_finished = true;
                command.failure =
                    Some(format!("it ended with {} ({status})", error_text(status)).into());
            }
            Record::Hashed { command, hash } => self.command(command)?.0.hash = Some(hash),
            Record::Watched { event } => {
                if let Some(Event::OfCommand(id)) = self.events.get(&event) {
                    self.out.timeline.commands[id.index()].watched = true;
                }
            }
            Record::Bypass { function } => {
                let note =
                    format!("The program looked up `{function}`, whose calls are not recorded.");
                let notes = &mut self.out.timeline.notes;
                notes.extend((!notes.contains(&note)).then_some(note));
            }
            Record::Full => {
                self.out.timeline.incomplete = Some("the temporary folder ran out of room".into())
            }
            Record::Exit => self.has_exited = true,
        }
        Ok(())
    }

    fn note(&mut self, note: Note) -> Result<(), Damaged> {
        match note {
            Note::MemoryFlags { memory, flags } => {
                let memory = self.memory(memory)?;
                self.out.timeline.memory_flags[memory.index()] = flags;
            }
            Note::Detail { command, text } => {
                let detail = (!text.is_empty()).then(|| self.intern(&text));
                self.command(command)?.0.detail = detail;
            }
            Note::Writable { command } => self.command(command)?.0.is_writable = true,
            Note::SourceChanged { command } => self.command(command)?.0.source_changed = true,
            _ => return Err(Damaged),
        }
        Ok(())
    }

    /// The command with this number in the process.
    fn command(&mut self, number: u32) -> Result<(&mut Command, &mut CommandState), Damaged> {
        let state = self.states.get_mut(number as usize).ok_or(Damaged)?;
        Ok((&mut self.out.timeline.commands[self.first_command + number as usize], state))
    }

    /// The memory with this number in the process.
    fn memory(&self, number: u32) -> Result<MemoryId, Damaged> {
        let id = self.first_memory.checked_add(number).map(MemoryId);
        id.filter(|id| id.index() < self.out.timeline.memories.len()).ok_or(Damaged)
    }

    /// Moves a time on the host's clock onto the timeline's.
    fn time(&mut self, host: u64) -> u64 {
        let time = host.saturating_sub(self.out.start_time);
        self.latest_time = self.latest_time.max(time);
        time
    }

    /// Equal texts share one allocation.
    fn intern(&mut self, text: &str) -> Arc<str> {
        self.texts.get(text).cloned().unwrap_or_else(|| {
            let text = Arc::<str>::from(text);
            self.texts.insert(text.clone());
            text
        })
    }

    /// Checks all that can be wrong with a call, and returns its kind.
    fn check(&self, call: &Call) -> Result<CommandKind, Damaged> {
        let kind = CommandKind::from_name(&call.kind).ok_or(Damaged)?;
        call.uses.iter().try_for_each(|used| self.memory(used.memory).map(drop))?;
        // A key becomes part of a path, which must stay within the recording's folder.
        let is_key =
            |key: &str| !key.is_empty() && key.chars().all(|c| c.is_ascii_digit() || c == '-');
        match &call.choice {
            Some(_) if kind != CommandKind::Launch => Err(Damaged),
            Some(Choice::Captured { key }) if !is_key(key) => Err(Damaged),
            _ => Ok(kind),
        }
    }

    fn called(&mut self, thread: u32, time: u64, call: Call) -> Result<(), Damaged> {
        let kind = self.check(&call)?;
        let id = CommandId(self.out.timeline.commands.len() as u32);
        let start = self.time(time);
        let mut waits = Vec::new();
        for event in call.waits.iter().filter_map(|event| self.events.get(event)) {
            match *event {
                Event::User(at) if kind == CommandKind::Signal => {
                    self.user_events[at].set_by.get_or_insert(id);
                }
                Event::User(at) => self.user_events[at].awaited_by.push(id),
                Event::OfCommand(command) => waits.push(command),
            }
        }
        let mut command = Command::new(kind, self.intern(&call.name));
        command.detail = sizes(&call.sizes).map(|text| self.intern(&text));
        let thread = self.tracks.of_thread(&mut self.out.timeline, thread);
        command.call = Some((thread, Span { start, end: start }));
        command.queue = self.tracks.of_queue(&mut self.out.timeline, call.queue);
        command.blocking = call.blocking;
        command.bytes = call.bytes as u64;
        command.uses = call.uses.iter().map(|used| range(used, self.first_memory)).collect();
        command.waits = waits.into();
        command.setup = (kind == CommandKind::Launch).then(|| setup(&call, &mut self.setups));
        match call.choice {
            Some(Choice::Refused { reason }) => {
                command.tracing = Tracing::Failed(self.intern(&reason))
            }
            Some(Choice::Captured { key }) => self.out.captures.push(Captured {
                command: id,
                key: key.into(),
                first_of_kernel: None,
            }),
            None => {}
        }
        self.out.timeline.commands.push(command);
        self.states.push(CommandState::default());
        Ok(())
    }

    fn returned(
        &mut self,
        number: u32,
        time: u64,
        status: i32,
        event: Handle,
    ) -> Result<(), Damaged> {
        if self.command(number)?.1.has_returned {
            return Err(Damaged);
        }
        let id = CommandId(self.first_command as u32 + number);
        let end = self.time(time);
        let (command, state) = self.command(number)?;
        state.has_returned = true;
        command.call.iter_mut().for_each(|(_, span)| span.end = end.max(span.start));
        if status != 0 {
            command.failure = Some(format!("{}{}", Command::REFUSED, error_text(status)).into());
            command.queue = None;
            command.bytes = 0;
            command.uses = Box::default();
            command.tracing = Tracing::NotChosen;
            self.out.captures.retain(|capture| capture.command != id);
        }
        if event != 0 {
            self.events.insert(event, Event::OfCommand(id));
        }
        Ok(())
    }

    /// Makes each command that waited for a user event wait for the call that set it.
    fn connect_user_events(&mut self) {
        let mut signals: BTreeMap<CommandId, Vec<CommandId>> = BTreeMap::new();
        for UserEvent { set_by, awaited_by } in &self.user_events {
            awaited_by.iter().for_each(|&id| signals.entry(id).or_default().extend(set_by));
        }
        for (id, signals) in signals {
            let command = &mut self.out.timeline.commands[id.index()];
            command.waits = command.waits.iter().copied().chain(signals).collect();
        }
    }

    /// Marks the calls that never returned, and the work that never finished.
    fn mark_unfinished(&mut self) {
        use CommandKind::{Barrier, Marker, Pause, Wait};
        let mut was_busy = false;
        let unfinished = self.intern(UNFINISHED);
        let timeline = &mut self.out.timeline;
        for (command, state) in timeline.commands[self.first_command..].iter_mut().zip(&self.states)
        {
            let is_work =
                command.queue.is_some() && ![Barrier, Marker, Pause, Wait].contains(&command.kind);
            if !state.has_returned {
                command.call.iter_mut().for_each(|(_, span)| span.end = self.latest_time);
                command.failure = Some(NEVER_RETURNED.into());
                was_busy = true;
            } else if is_work && !state.has_finished {
                command.failure = Some(unfinished.clone());
                was_busy = true;
            }
        }
        if !self.has_exited && was_busy {
            timeline.incomplete.get_or_insert(format!(
                "{} was stopped, or is still running, with unfinished commands",
                self.process
            ));
        } else if !self.has_exited && !self.states.is_empty() {
            self.out.ended_abruptly.push(self.process.clone());
        }
    }

    fn align_clocks(&mut self) {
        let timeline = &mut self.out.timeline;
        let mut by_device: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (command, state) in timeline.commands[self.first_command..].iter_mut().zip(&self.states)
        {
            if let (Some(queue), Some((_, call)), Some(times)) =
                (command.queue, command.call, state.times)
            {
                let device = timeline.tracks[queue.index()].device;
                by_device.entry(device).or_default().push((command, call, times));
            }
        }
        for timed in by_device.into_values() {
            let offsets =
                clock::offsets(timed.iter().map(|(_, call, times)| (*call, times.queued)));
            for ((command, _, times), offset) in timed.into_iter().zip(offsets) {
                let on_host =
                    |time: u64| (i128::from(time) + offset).clamp(0, u64::MAX.into()) as u64;
                command.queued = Some(on_host(times.queued));
                command.run =
                    Some(Span { start: on_host(times.started), end: on_host(times.ended) });
            }
        }
    }
}
