//! What a whole program did: its commands, on host threads and device queues, on one clock.

mod arguments;
mod counter;
pub(crate) mod tables;

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::error::{Damage, ensure};
use crate::name_methods;
pub use arguments::{ArgumentPool, Arguments};
pub use counter::{Counter, Sample};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Timeline {
    /// The command line.
    pub program: Vec<String>,
    /// Time 0, in nanoseconds since 1970. It lines up the timelines of several ranks.
    pub origin: Option<u64>,
    /// Why the end may be missing.
    pub incomplete: Option<String>,
    /// What else a reader should know, as sentences.
    pub notes: Vec<String>,
    /// The devices' names, which need not be unique.
    pub devices: Vec<String>,
    /// In the order to show them: each process's threads, then its queues.
    pub tracks: Vec<Track>,
    #[serde(skip)]
    pub memories: Vec<Memory>,
    /// By memory: its `cl_mem_flags`. Empty in a trace of format 1.
    #[serde(skip)]
    pub memory_flags: Vec<u64>,
    /// In the order of their calls, which is the order of execution on an in-order queue.
    #[serde(skip)]
    pub commands: Vec<Command>,
    /// In the order to show them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub counters: Vec<Counter>,
}

macro_rules! id {
    ($name:ident, $list:ident) => {
        #[doc = concat!("An index into [`Timeline::", stringify!($list), "`].")]
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
        pub struct $name(pub u32);

        impl $name {
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }
    };
}

id!(DeviceId, devices);
id!(TrackId, tracks);
id!(MemoryId, memories);
id!(CommandId, commands);

/// A row of the timeline.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Track {
    pub kind: TrackKind,
    pub name: String,
    pub process: String,
    /// A queue's device.
    pub device: Option<DeviceId>,
}

impl Track {
    pub fn new(kind: TrackKind, name: String, process: String, device: Option<DeviceId>) -> Self {
        Self { kind, name, process, device }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[derive(serde::Serialize, serde::Deserialize)]
#[derive(strum::Display, strum::EnumString, strum::IntoStaticStr, strum::VariantArray)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
pub enum TrackKind {
    Thread,
    Queue,
    /// Its commands may overlap, and are ordered only by their waits and by barriers.
    UnorderedQueue,
}

name_methods!(TrackKind);

/// A buffer, an image or a shared allocation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Memory {
    pub kind: MemoryKind,
    pub bytes: u64,
    /// The earlier memory that this is a part or a view of, and where in that it starts.
    pub parent: Option<(MemoryId, u64)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[derive(serde::Serialize, serde::Deserialize)]
#[derive(strum::Display, strum::EnumString, strum::IntoStaticStr, strum::VariantArray)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
pub enum MemoryKind {
    Buffer,
    Image,
    Shared,
}

name_methods!(MemoryKind);

/// Nanoseconds on the timeline's clock. It never ends before it starts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Span {
    pub start: u64,
    pub end: u64,
}

impl Span {
    /// From the earlier start to the later end.
    pub fn hull(self, other: Self) -> Self {
        Self { start: self.start.min(other.start), end: self.end.max(other.end) }
    }
    pub fn duration(self) -> u64 {
        self.end - self.start
    }
}

/// A call on the host, work on a device, or a call together with the work that it started.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Command {
    pub kind: CommandKind,
    /// The kernel's name, or else the function's.
    pub name: Arc<str>,
    /// Details for a tooltip, such as a launch's sizes.
    pub detail: Option<Arc<str>>,
    /// The thread, and how long the call took.
    pub call: Option<(TrackId, Span)>,
    /// The queue that it went to; for a wait, the queue that was drained.
    pub queue: Option<TrackId>,
    /// When the queue took it.
    pub queued: Option<u64>,
    /// When the device ran it. None if it never finished, or has no part on a device.
    pub run: Option<Span>,
    /// Whether the call returned only once the work was done.
    pub blocking: bool,
    /// How many bytes it transferred.
    pub bytes: u64,
    pub uses: Box<[Use]>,
    /// The commands whose events it waited for. A signal may come later in the list than this.
    pub waits: Box<[CommandId]>,
    pub tracing: Tracing,
    /// How the call or the work went wrong.
    pub failure: Option<Arc<str>>,
    /// A hash of the bytes that a read or a write transferred, if they could be seen. For a build, of its
    /// source, options and devices.
    pub hash: Option<u64>,
    /// Whether the host learned of its end without a wait, by polling or from a callback.
    pub watched: bool,
    /// A launch's sizes and arguments.
    pub setup: Option<Arc<Setup>>,
    /// For a map: whether the host may write there.
    pub is_writable: bool,
    /// For a write that does not block: whether its source had changed when the host first waited or polled.
    pub source_changed: bool,
    /// What another profiler wrote beside the work and the call, in that order.
    pub arguments: Arguments,
}

/// What a launch was given, apart from its memories.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Setup {
    /// A hash of the sources and build options, if they were looked at.
    pub program: Option<u64>,
    /// A list that the program did not give is empty.
    pub global: Box<[u64]>,
    pub local: Box<[u64]>,
    pub offset: Box<[u64]>,
    /// For each parameter, a number that differs if its value does. It is 0 for a memory.
    pub values: Box<[u64]>,
}

impl Setup {
    pub fn items(&self) -> u64 {
        self.global.iter().copied().fold(1, u64::saturating_mul)
    }
}

impl Command {
    /// The name of its part on the host. An import keeps that in the argument `call`, if the work has another.
    pub fn call_name(&self) -> &str {
        self.run.and_then(|_| self.arguments.get("call")).unwrap_or(&self.name)
    }

    /// A command with nothing but a kind and a name.
    pub fn new(kind: CommandKind, name: Arc<str>) -> Self {
        Self {
            kind,
            name,
            detail: None,
            call: None,
            queue: None,
            queued: None,
            run: None,
            blocking: false,
            bytes: 0,
            uses: Box::default(),
            waits: Box::default(),
            tracing: Tracing::NotChosen,
            failure: None,
            hash: None,
            watched: false,
            setup: None,
            is_writable: false,
            source_changed: false,
            arguments: Arguments::default(),
        }
    }

    /// How `failure` starts for a call that the driver refused. The name of the code follows.
    pub const REFUSED: &str = "the call gave ";

    /// The name of the code with which the driver refused the call, if it did.
    pub fn refusal(&self) -> Option<&str> {
        self.failure.as_deref()?.strip_prefix(Self::REFUSED)
    }

    /// When and where it ran: the call on its thread, and the work on its queue.
    pub fn spans(&self) -> impl Iterator<Item = (TrackId, Span)> + use<> {
        self.call.into_iter().chain(self.queue.zip(self.run))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[derive(serde::Serialize, serde::Deserialize)]
#[derive(strum::Display, strum::EnumString, strum::IntoStaticStr, strum::VariantArray)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum CommandKind {
    Launch,
    /// From the host to a device.
    Write,
    /// From a device to the host.
    Read,
    Copy,
    Fill,
    Map,
    Unmap,
    Migrate,
    Marker,
    /// Later commands of its queue wait for it.
    Barrier,
    Build,
    /// The host waits for a queue or for events.
    Wait,
    /// The host completes a user event.
    Signal,
    /// Time that the recording added, to copy out a launch's inputs.
    Pause,
    Other,
}

name_methods!(CommandKind);

/// Whether a launch was traced.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Tracing {
    /// It was not chosen for capture, or the command is not a launch.
    NotChosen,
    /// An index into [`crate::Trace::launches`].
    Traced(usize),
    /// It was chosen, and this is why it has no trace.
    Failed(Arc<str>),
}

/// A range of memory that a command may touch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Use {
    pub memory: MemoryId,
    pub usage: Usage,
    pub offset: u64,
    /// The distance from the first byte to the last. For a rectangle this is more than is
    /// transferred.
    pub bytes: u64,
    /// For a launch, the parameter's index.
    pub argument: Option<u32>,
}

/// How a command uses a memory. For a launch, this is what the memory's flags allow, narrowed by
/// the kernel's signature if the driver reports it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[derive(serde::Serialize, serde::Deserialize)]
#[derive(strum::Display, strum::EnumString, strum::IntoStaticStr, strum::VariantArray)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
pub enum Usage {
    Read,
    Write,
    ReadWrite,
}

name_methods!(Usage);

impl Timeline {
    pub fn track(&self, id: TrackId) -> &Track {
        &self.tracks[id.index()]
    }

    pub fn command(&self, id: CommandId) -> &Command {
        &self.commands[id.index()]
    }

    /// When the last call or run ends.
    pub fn end(&self) -> u64 {
        self.commands.iter().flat_map(Command::spans).map(|(_, span)| span.end).max().unwrap_or(0)
    }

    /// Checks every index that a reader will follow.
    pub(crate) fn validate(&self, launches: usize) -> Result<(), Damage> {
        let mut devices = self.tracks.iter().filter_map(|track| track.device);
        ensure(devices.all(|id| id.index() < self.devices.len()), "a queue's device is missing")?;
        let follows_parent = |(index, memory): (usize, &Memory)| {
            memory.parent.is_none_or(|(parent, _)| parent.index() < index)
        };
        ensure(self.memories.iter().enumerate().all(follows_parent), "a memory has no parent")?;
        let are_sound = self.counters.iter().all(Counter::is_sound);
        ensure(are_sound, "a counter's samples are out of order, or not finite")?;
        let is_sound = |command: &Command| {
            let mut tracks =
                command.call.map(|(thread, _)| thread).into_iter().chain(command.queue);
            tracks.all(|id| id.index() < self.tracks.len())
                && (command.queue.is_some() || command.run.is_none())
                && command.spans().all(|(_, span)| span.start <= span.end)
                && command.uses.iter().all(|used| used.memory.index() < self.memories.len())
                && command.waits.iter().all(|id| id.index() < self.commands.len())
                && !matches!(command.tracing, Tracing::Traced(launch) if launch >= launches)
        };
        match self.commands.iter().position(|command| !is_sound(command)) {
            Some(row) => Err(Damage(format!(
                "command {row} ends before it starts, or refers to something that is missing"
            ))),
            None => Ok(()),
        }
    }
}
