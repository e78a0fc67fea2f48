//! The tasks that a caller can have a worker do.

use std::path::Path;
use std::process::Command;

use lanescope_instrument::{BuildOptions, Instrumented, Parsed};
use lanescope_trace::{Launch, LaunchInfo, Trace};

use super::fallback;
use super::parent::{Outcome, Worker};
use super::protocol::{Build, Task, worker_error};
use crate::private_folder::private_folder;
use crate::recording::{Update, preview_path};
use crate::{Error, Job};

/// Records `job` in a child process that `worker` starts and that calls [`crate::serve`]. `watch` is
/// given the current stage several times a second, and returns false to cancel the job.
pub fn record_in_worker(
    worker: Command,
    job: &Job,
    watch: &mut dyn FnMut(&str) -> bool,
) -> Result<Launch, Error> {
    record_or_fall_back(&mut Worker::new(worker, job.timeout, watch), job, &mut drop)
}

pub(super) fn record_or_fall_back(
    worker: &mut Worker,
    job: &Job,
    early: &mut dyn FnMut(Launch),
) -> Result<Launch, Error> {
    match record(worker, job, early) {
        Err(Error::Instrumented(report) | Error::DeviceLimit(report)) if job.may_fall_back => {
            tracing::info!(
                "falling back to a CPU device: {}",
                report.lines().next().unwrap_or_default()
            );
            fallback::record_on_cpu(job, &report, |job| record(worker, job, &mut drop))
        }
        result => result,
    }
}

/// Has a device's driver build `program`, in such a child. The error is [`Error::Input`] if the
/// driver cannot build the plain source either.
pub fn build_in_worker(
    worker: Command,
    device: Option<&str>,
    parsed: &Parsed,
    program: &Instrumented,
    options: &BuildOptions,
) -> Result<(), Error> {
    let task = Task::Build {
        device: device.map(str::to_owned),
        plain: Build { source: parsed.plain().to_owned(), options: options.for_plain() },
        instrumented: Build { source: program.source.clone(), options: options.for_instrumented() },
    };
    run(&mut Worker::new(worker, Job::DEFAULT_TIMEOUT, &mut |_| true), task, &mut drop).map(drop)
}

fn run(
    worker: &mut Worker,
    task: Task,
    written: &mut dyn FnMut(Update),
) -> Result<Box<LaunchInfo>, Error> {
    match worker.run(task, written)? {
        Outcome { result: Err(Error::Instrumented(problem)), code: Some(code) } => {
            Err(Error::Instrumented(fallback::bug_report(&problem, &code)))
        }
        Outcome { result, .. } => result,
    }
}

fn record(worker: &mut Worker, job: &Job, early: &mut dyn FnMut(Launch)) -> Result<Launch, Error> {
    let folder = private_folder().map_err(worker_error)?;
    let output = folder.path().join("launch.lanes");
    let task = Task::Record { job: Box::new(job.clone()), output: output.clone() };
    let read = |path: &Path| {
        Trace::map_own(path)?.launches.pop().ok_or_else(|| worker_error("it wrote no launch"))
    };
    let recorded = || read(&output);
    let mut written = |update| {
        let is_preview = matches!(update, Update::Previewed);
        let path = if is_preview { preview_path(&output) } else { output.clone() };
        if let Some(Ok(mut launch)) = job.shows_early.then(|| read(&path)) {
            launch.info.unverified_because = Some("the plain kernel had not run yet".to_owned());
            launch.info.is_preview = is_preview;
            early(launch);
        }
    };
    match run(worker, task, &mut written) {
        Ok(info) => {
            let mut launch = recorded()?;
            launch.info = *info;
            Ok(launch)
        }
        // Only the plain kernel failed, so the trace lacks just its time and the verification.
        Err(error) if error.is_run_failure() && output.exists() => {
            let mut launch = recorded()?;
            launch.info.unverified_because = Some(match error {
                Error::Timeout { .. } => {
                    "the plain kernel did not finish within --timeout".to_owned()
                }
                Error::Crash { .. } => "the plain kernel crashed the driver".to_owned(),
                error => format!("with the plain kernel, {error}"),
            });
            Ok(launch)
        }
        Err(error) if worker.timed_out && job.keeps_endless && job.timed_out_after.is_none() => {
            record_until_stuck(worker, job).map_err(|_| error)
        }
        Err(error) => Err(error),
    }
}

/// After a time-out: runs the kernel again with a limit on its loops.
fn record_until_stuck(worker: &mut Worker, job: &Job) -> Result<Launch, Error> {
    /// Enough for a group to reach that limit.
    const LEAST_SECONDS: f64 = 10.0;
    tracing::info!("running again with a limit on loops, to find the one that does not end");
    let mut limited = job.clone();
    limited.timed_out_after = Some(job.timeout);
    limited.timeout = job.timeout.max(LEAST_SECONDS);
    worker.timeout = limited.timeout;
    let launch = record(worker, &limited, &mut drop);
    worker.timeout = job.timeout;
    launch
}
