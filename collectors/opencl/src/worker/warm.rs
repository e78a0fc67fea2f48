//! Workers that outlive a recording.

use std::process::Command;
use std::sync::{Mutex, PoisonError};

use lanescope_trace::Launch;

use super::parent::Worker;
use super::process::Process;
use super::protocol::{Request, Task};
use super::requests::record_or_fall_back;
use crate::{Error, Job};

/// Keeps a worker and its driver alive from one recording to the next, which spares a second of each.
#[derive(Default)]
pub struct WarmWorker(Mutex<Vec<Process>>);

impl WarmWorker {
    /// A driver keeps a little of every build.
    const MOST_REQUESTS: usize = 40;

    /// As [`crate::record_in_worker`]. `early` is given the launch as soon as it lacks only its time and its verification.
    /// Before that it may be given a few groups of a long launch, marked `is_preview`.
    pub fn record(
        &self,
        worker: Command,
        job: &Job,
        watch: &mut dyn FnMut(&str) -> bool,
        early: Option<&mut dyn FnMut(Launch)>,
    ) -> Result<Launch, Error> {
        let idle = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let mut worker = Worker::new(worker, job.timeout, watch);
        worker.idle = idle().pop();
        let is_used = worker.idle.is_some();
        let job = Job { shows_early: early.is_some(), ..job.clone() };
        let ignore = &mut drop;
        let early = match early {
            Some(early) => early,
            None => ignore,
        };
        let result = match record_or_fall_back(&mut worker, &job, early) {
            // An earlier kernel may have damaged the process, and this one must not be blamed for that.
            Err(Error::Crash { .. } | Error::CompilerCrash { .. }) if is_used => {
                record_or_fall_back(&mut worker, &job, early)
            }
            result => result,
        };
        let mut idle = idle();
        // A save ends the recording that is under way, and its worker with it. On a GPU a spare would hold memory.
        let is_on_cpu = result.as_ref().is_ok_and(|launch| launch.info.is_gpu == Some(false));
        if job.shows_early && is_on_cpu && idle.is_empty() {
            idle.extend(spare(&mut worker.command, &job).ok());
        }
        idle.extend(worker.idle.filter(|own| own.requests < Self::MOST_REQUESTS));
        result
    }
}

fn spare(command: &mut Command, job: &Job) -> std::io::Result<Process> {
    let mut process = Process::start(command)?;
    process
        .send(&Request { task: Task::Prepare { device: job.device.clone() }, log_level: None })?;
    Ok(process)
}
