//! The ways in which a program can misuse a memory, and their words.

use crate::findings::facts::{Facts, Wording};
use crate::words::counted;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum How {
    /// `access` says which, and where.
    AgainstFlags {
        writes: bool,
        access: String,
    },
    /// It is not `sure` if only the kernel's signature shows that it may touch the mapped part.
    WhileMapped {
        writes: bool,
        is_mapped_for_writing: bool,
        is_sure: bool,
    },
    ImageInAndOut,
    SourceChanged,
}

#[derive(Debug)]
pub struct Misuse {
    pub how: How,
    pub command: String,
    pub memory: String,
    pub commands: u64,
}

impl Facts for Misuse {
    fn wording(&self) -> Wording {
        let Self { how, command, memory, commands } = self;
        let verb = |writes: bool| if writes { "write" } else { "read" };
        let (cause, rule, advice) = match *how {
            How::AgainstFlags { writes, ref access } => (
                format!(
                    "{command} {}s {access}, but {memory} was made with CL_MEM_{}_ONLY.",
                    verb(writes),
                    verb(!writes).to_uppercase()
                ),
                "An access against a memory's flags is undefined.",
                "Make it with CL_MEM_READ_WRITE. The flags say what kernels may do, and not the host.",
            ),
            How::WhileMapped { writes, is_mapped_for_writing, is_sure } => (
                format!(
                    "The host still has {memory} mapped for {} when {command} {} it.",
                    if is_mapped_for_writing { "writing" } else { "reading" },
                    if is_sure {
                        format!("{}s", verb(writes))
                    } else {
                        format!("may {}", verb(writes))
                    }
                ),
                "That is undefined: on a device with memory of its own, one side sees old data.",
                "Unmap it first, and map it again afterwards.",
            ),
            How::ImageInAndOut => (
                format!("{command} is given {memory} both to read and to write."),
                "What it reads is undefined, as image reads go through a cache that writes do not update.",
                "Write to a second image, and swap the two.",
            ),
            How::SourceChanged => (
                format!(
                    "The host changed the source of a write to {memory} before it had waited for that write."
                ),
                "A write that does not block may copy its source at any time until it is complete.",
                "Wait for the write's event before the memory is reused or freed, or make the write blocking.",
            ),
        };
        Wording {
            cause,
            cost: format!("{rule} This affects {}.", counted(*commands, "command")),
            advice: Some(advice.to_owned()),
        }
    }

    fn why_harmless(&self) -> Option<String> {
        let reason = "It may keep away from the mapped part. `record --count N` would tell.";
        matches!(self.how, How::WhileMapped { is_sure: false, .. }).then(|| reason.to_owned())
    }
}
