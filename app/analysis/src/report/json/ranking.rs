//! A program's findings and its kernels' in one list.

use schemars::JsonSchema;
use serde::Serialize;

use super::common::kind_schema;
use crate::Kind;
use crate::ranking::{Entry, Source};

#[derive(Serialize, JsonSchema)]
pub struct Ranked<'a> {
    #[schemars(schema_with = "kind_schema")]
    kind: Kind,
    /// An index into `launches`. Null for a finding about the program.
    launch: Option<usize>,
    /// An index into that launch's `findings`, or else into the program's.
    finding: usize,
    /// Estimated, over the whole program. Null for a finding that is not about time.
    saving_ns: Option<u64>,
    /// The GPU that the saving is for, by its name in `models`. Null if it follows from measured times.
    estimated_for: Option<&'a str>,
    /// For a kernel's finding: how many launches the saving is over.
    launches: Option<u64>,
}

impl<'a> Ranked<'a> {
    pub fn new(entry: &'a Entry) -> Self {
        let (launch, finding) = match entry.source {
            Source::Program(finding) => (None, finding),
            Source::Kernel { launch, finding } => (Some(launch), finding),
        };
        Self {
            kind: entry.kind,
            launch,
            finding,
            saving_ns: entry.saving_ns,
            estimated_for: entry.saving_ns.and(entry.model.as_ref()).map(|model| &*model.name),
            launches: launch.map(|_| entry.launches),
        }
    }
}
