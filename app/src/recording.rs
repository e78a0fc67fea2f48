//! Records launches in a worker process, which is this same program started again.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use lanescope_analysis::Kind;
use lanescope_opencl::{Error, Job, WarmWorker};
use lanescope_trace::Launch;

use crate::progress::OnStage;

/// The kinds of finding that `#pragma lanescope allow(…)` may name.
pub fn allowable_kinds() -> Vec<&'static str> {
    Kind::ALL.iter().filter(|kind| kind.is_found_in_kernels()).map(|kind| kind.name()).collect()
}

pub fn this_program() -> Result<PathBuf> {
    std::env::current_exe().context("cannot find this program, to start it again")
}

pub fn worker(program: &Path) -> Command {
    let mut worker = Command::new(program);
    worker.arg("worker");
    worker
}

/// Its launches share a worker, which ends when this is dropped.
pub struct Recorder {
    /// The `lanescope` binary.
    program: PathBuf,
    worker: WarmWorker,
}

impl Recorder {
    pub fn new() -> Result<Self> {
        this_program().map(Self::with)
    }

    pub fn with(program: PathBuf) -> Self {
        Self { program, worker: WarmWorker::default() }
    }

    pub fn record(&self, job: &Job, on_stage: OnStage) -> Result<Launch, Error> {
        self.record_early(job, on_stage, None)
    }

    /// `early` is given the launch before it is verified.
    pub fn record_early(
        &self,
        job: &Job,
        on_stage: OnStage,
        early: Option<&mut dyn FnMut(Launch)>,
    ) -> Result<Launch, Error> {
        let name = job.variant.as_ref().map_or(String::new(), |variant| format!("{variant}: "));
        let on_stage = &mut |stage: &str| on_stage(&format!("{name}{stage}"));
        self.worker.record(worker(&self.program), job, on_stage, early)
    }
}
