//! Which bytes of a memory a command may read and write, and how that is known.

use std::ops::Range;

use lanescope_trace::timeline::{Command, MemoryId, Tracing, Usage};
use lanescope_trace::{ObjectId, name_methods};

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Effect {
    /// As the command named it.
    pub memory: MemoryId,
    /// The outermost memory that it is part of. The ranges count from the start of this.
    pub(crate) root: MemoryId,
    /// For a launch, the parameter's index.
    pub(crate) argument: Option<u32>,
    /// From the first byte to the last. At most one of the two is empty.
    pub reads: Range<u64>,
    pub writes: Range<u64>,
    pub evidence: Evidence,
    /// Where the argument or the transfer starts in `root`.
    pub(crate) base: u64,
    /// The traced launch of the same kernel and its object. Its accesses stand for this command's
    /// unless the evidence is the signature.
    pub(crate) traced: Option<(u32, ObjectId)>,
}

/// From the strongest to the weakest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[derive(serde::Serialize, serde::Deserialize)]
#[derive(strum::Display, strum::EnumString, strum::IntoStaticStr, strum::VariantArray)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Evidence {
    /// The arguments of a transfer.
    Call,
    Traced,
    /// The trace of a launch that differs in nothing that can change an address.
    Repeat,
    /// A trace of some groups. Whatever they touch, the launch is taken to touch all over.
    Sampled,
    /// What the parameter's type and the memory's flags allow.
    Signature,
}

name_methods!(Evidence);

impl Evidence {
    /// What a finding rests on, as a sentence.
    pub(crate) fn sentence(self) -> &'static str {
        match self {
            Self::Call => "This is from the calls' own ranges.",
            Self::Traced | Self::Repeat => "This is from traced accesses.",
            Self::Sampled => "This is from the traced accesses of a sample of the groups.",
            Self::Signature => {
                "This is from signatures and memory flags, not from traced accesses."
            }
        }
    }

    pub(crate) fn weakest(all: impl IntoIterator<Item = Self>) -> Self {
        all.into_iter().max().unwrap_or(Self::Call)
    }
}

impl Effect {
    pub(crate) fn usage(&self) -> Usage {
        match (self.reads.is_empty(), self.writes.is_empty()) {
            (_, true) => Usage::Read,
            (true, _) => Usage::Write,
            _ => Usage::ReadWrite,
        }
    }

    /// For a map or an unmap, which either reads or writes: the bytes.
    pub(crate) fn range(&self) -> Range<u64> {
        if self.reads.is_empty() { self.writes.clone() } else { self.reads.clone() }
    }

    /// The traced launch and its object, if that launch is this very `command`.
    pub(crate) fn own_accesses(&self, command: &Command) -> Option<(u32, ObjectId)> {
        self.traced.filter(|&(launch, _)| command.tracing == Tracing::Traced(launch as usize))
    }

    /// The traced accesses that stand for it.
    pub(crate) fn accesses(&self) -> Option<(u32, ObjectId)> {
        self.traced.filter(|_| self.evidence != Evidence::Signature)
    }
}
