//! Gives the viewer access to the collectors.

use std::path::{Path, PathBuf};
use std::sync::Mutex;

use lanescope_opencl::{Job, LaunchFile};
use lanescope_trace::{Launch, Trace};
use lanescope_viewer::Plan;
use tempfile::TempDir;

use crate::examples::{EXAMPLES, Example};
use crate::progress::OnStage;
use crate::recording::record_with;

/// Reads and records traces for the viewer, which itself knows nothing of OpenCL.
pub struct Host {
    /// The `lanescope` binary, to start as a worker.
    program: PathBuf,
    /// The folders of the examples that were opened. They are deleted when the window closes.
    examples: Mutex<Vec<TempDir>>,
}

impl Host {
    pub fn new(program: PathBuf) -> Self {
        Self { program, examples: Mutex::default() }
    }
}

impl lanescope_viewer::Host for Host {
    fn read(&self, path: &Path) -> Result<Trace, String> {
        crate::trace_argument::read_trace(path).map_err(|error| format!("{error:#}"))
    }

    fn examples(&self) -> Vec<lanescope_viewer::Example> {
        let offer = |example: Example| lanescope_viewer::Example {
            name: example.name,
            description: example.description(),
            shown: example.shown,
        };
        EXAMPLES.map(offer).into()
    }

    fn unpack(&self, example: &str) -> Result<PathBuf, String> {
        let folder = tempfile::tempdir().map_err(|error| error.to_string())?;
        let launch_file = Example::named(example).and_then(|example| example.unpack(folder.path()));
        self.examples.lock().expect("nothing panics while holding it").push(folder);
        launch_file.map_err(|error| format!("{error:#}"))
    }

    fn plan(&self, launch_file: &Path) -> Result<Plan, String> {
        let plan = |file: LaunchFile| Ok(Plan { variants: file.select(&[])?, files: file.files() });
        LaunchFile::read(launch_file).and_then(plan).map_err(|error| error.to_string())
    }

    fn record(
        &self,
        launch_file: &Path,
        variant: Option<&str>,
        sets: &[(String, String)],
        on_stage: OnStage,
    ) -> Result<Launch, String> {
        let mut job = Job::new(launch_file.to_owned());
        job.variant = variant.map(str::to_owned);
        job.sets = sets.to_vec();
        job.keeps_endless = true;
        record_with(&self.program, &job, on_stage).map_err(|error| error.to_string())
    }
}
