//! What the recorder and the layer leave for each other in their folder.
//!
//! ```text
//! settings             Settings
//! later                empty; if it is there, later launches are captured too, as far as that is cheap
//! logs/PROCESS         Records and Notes end to end, then zeros
//! programs/HASH        the Units of a build
//! binaries/HASH        the hash of the program that a binary came from
//! captures/KEY/launch  a Capture
//! captures/KEY/N       the contents of argument N
//! captures/KEY/ready   a byte that the device sets once those have arrived
//! ```

use std::path::{Path, PathBuf};

pub use crate::wire::Text;
use crate::wire::{Wire, enums, structs};

/// The environment variable that names the folder.
pub const FOLDER_VARIABLE: &str = "LANESCOPE_RECORDING";
pub const SETTINGS: &str = "settings";
pub const LATER: &str = "later";
pub const LOGS: &str = "logs";
pub const PROGRAMS: &str = "programs";
pub const BINARIES: &str = "binaries";
pub const CAPTURES: &str = "captures";
pub const LAUNCH: &str = "launch";
pub const READY: &str = "ready";
pub const FIRST_NOTE: u8 = 64;

/// An OpenCL object's address. A later object may have the same one.
pub type Handle = usize;

pub fn program_path(folder: &Path, hash: u64) -> PathBuf {
    folder.join(PROGRAMS).join(hash.to_string())
}

enums! {
    /// Times are nanoseconds of the host's clock, except in `Ran`. Commands and memories are
    /// numbered by their place among the process's `Called` and `Memory` records. No tag is 0.
    #[allow(clippy::large_enum_variant, reason = "a box would cost each call an allocation")]
    pub enum Record {
        /// `wall` is `time` as nanoseconds since 1970.
        1 Process { id: u32, name: Text, rank: Option<u32>, time: u64, wall: u64 },
        2 Queue { queue: Handle, device: Handle, device_name: Text, unordered: bool },
        /// `kind` is spelled as in a trace.
        3 Memory { kind: Text, bytes: usize, parent: Option<u32>, offset: usize },
        4 UserEvent { event: Handle },
        5 Called { thread: u32, time: u64, call: Call },
        6 Returned { command: u32, time: u64, status: i32, event: Handle },
        /// Times on the device's clock. A pause has such a record for each of its copies.
        7 Ran { command: u32, queued: u64, started: u64, ended: u64 },
        8 Aborted { command: u32, status: i32 },
        /// The program looked up a function that enqueues work without passing through the layer.
        9 Bypass { function: Text },
        /// The log could not grow, and ends here.
        10 Full,
        11 Exit,
        /// The hash of the bytes that a read or a write carried, or of what a build was given.
        12 Hashed { command: u32, hash: u64 },
        /// The program polled the event and saw it complete, or set a callback on it.
        13 Watched { event: Handle },
    }

    /// More about an earlier record. Its tags start at [`FIRST_NOTE`].
    #[non_exhaustive]
    pub enum Note {
        64 MemoryFlags { memory: u32, flags: u64 },
        /// The arguments of a call that the driver refused, in words.
        65 Detail { command: u32, text: Text },
        /// The host may write to what this map gives it.
        66 Writable { command: u32 },
        /// The source of a write that does not block had changed when the host first waited or polled.
        67 SourceChanged { command: u32 },
    }

    /// What became of a chosen launch.
    pub enum Choice {
        0 Captured { key: Text },
        1 Refused { reason: Text },
    }

    pub enum Argument {
        /// A size without a value: local memory, or a null pointer.
        0 Empty { bytes: usize },
        /// Only the signature tells a handle from a number, so both readings are kept.
        1 Value { bytes: Vec<u8>, sampler: Option<Sampler>, contents: Option<Contents> },
    }
}

structs! {
    /// Which launches to capture, of each distinct kernel.
    pub struct Settings {
        /// Patterns of names, with `*` and `?`. Without any, every kernel is chosen.
        pub kernels: Vec<Text>,
        pub skip: u64,
        pub count: u64,
    }

    pub struct Call {
        /// Spelled as in a trace.
        pub kind: Text,
        pub name: Text,
        /// 0 for none.
        pub queue: Handle,
        pub blocking: bool,
        pub bytes: usize,
        pub uses: Vec<Use>,
        /// For a signal, the event that it sets.
        pub waits: Vec<Handle>,
        pub sizes: Sizes,
        pub choice: Option<Choice>,
        /// For a launch: the hash of its program's units, and a number for each argument's value.
        pub program: Option<u64>,
        pub values: Vec<u64>,
    }

    pub struct Use {
        pub memory: u32,
        pub reads: bool,
        pub writes: bool,
        pub offset: usize,
        pub bytes: usize,
        pub argument: Option<u32>,
    }

    /// A list that the program did not give is empty.
    pub struct Sizes {
        pub global: Vec<usize>,
        pub local: Vec<usize>,
        pub offset: Vec<usize>,
    }

    pub struct Capture {
        pub kernel: Text,
        /// As `--device` would name it.
        pub device: Text,
        pub program: u64,
        pub sizes: Sizes,
        pub arguments: Vec<Argument>,
        /// The shared virtual memory that existed.
        pub shared: Vec<Range>,
    }

    pub struct Range {
        pub start: usize,
        pub end: usize,
    }

    pub struct Sampler {
        pub normalized: bool,
        pub addressing: u32,
        pub filter: u32,
    }

    pub struct Contents {
        /// The outermost memory that this lies in, and where.
        pub root: u32,
        pub offset: usize,
        pub bytes: usize,
        pub image: Option<Image>,
    }

    pub struct Image {
        pub order: u32,
        pub channel_type: u32,
        pub pixel_bytes: usize,
        /// Width first. The layers of an array come last.
        pub extents: Vec<usize>,
    }

    /// What one call to the compiler read.
    pub struct Unit {
        /// The words of its options, without `-I`.
        pub options: Vec<Text>,
        /// The source first, then all that it may include.
        pub files: Vec<File>,
        /// Where to look for includes whose names come from macros. Empty if there are none.
        pub folders: Vec<Text>,
    }

    pub struct File {
        pub path: Text,
        pub text: Vec<u8>,
        pub includes: Vec<Include>,
    }

    pub struct Include {
        /// Where the name lies in the including text, with its quotes.
        pub name: Range,
        /// An index into the unit's files.
        pub file: usize,
    }
}
