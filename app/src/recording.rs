//! Records launches, each in a worker that is this same program.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};
use lanescope_opencl::{Error, Job, LaunchFile};
use lanescope_trace::Launch;

use crate::examples::{EXAMPLES, Example};

/// Hears what is being done, and says whether to go on.
pub type Watch<'a> = &'a mut dyn FnMut(&str) -> bool;

pub fn record(job: &Job, watch: Watch) -> Result<Result<Launch, Error>> {
    let mut worker = Command::new(
        std::env::current_exe().context("cannot find this program, to start a worker")?,
    );
    worker.arg("worker");
    let name = job.variant.as_ref().map_or(String::new(), |variant| format!("{variant}: "));
    Ok(lanescope_opencl::record_in_worker(worker, job, &mut |stage| {
        watch(&format!("{name}{stage}"))
    }))
}

/// Records every variant with the default settings.
pub fn record_file(launch_file: &Path, watch: Watch) -> Result<Vec<Launch>> {
    let mut job = Job::new(launch_file.to_owned());
    let variants = LaunchFile::read(launch_file)?.select(&[])?;
    let launch = |variant| {
        job.variant = variant;
        Ok(record(&job, watch)??)
    };
    variants.into_iter().map(launch).collect()
}

/// Lets the viewer record, though it knows nothing of OpenCL.
pub struct Host;

impl lanescope_viewer::Host for Host {
    fn examples(&self) -> Vec<lanescope_viewer::Example> {
        let offer = |example: Example| lanescope_viewer::Example {
            name: example.name,
            description: example.description(),
            shown: example.shown,
        };
        EXAMPLES.map(offer).into()
    }

    fn record_example(&self, name: &str, watch: Watch) -> Result<Vec<Launch>, String> {
        let mut record = || {
            let folder = tempfile::tempdir()?;
            record_file(&Example::named(name)?.unpack(folder.path())?, watch)
        };
        record().map_err(|error| format!("{error:#}"))
    }

    fn record_file(&self, launch_file: &Path, watch: Watch) -> Result<Vec<Launch>, String> {
        record_file(launch_file, watch).map_err(|error| format!("{error:#}"))
    }
}
