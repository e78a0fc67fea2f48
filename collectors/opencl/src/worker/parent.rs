//! Starts a worker, watches it, and says how it ended.

use std::process::{Command, ExitStatus};
use std::sync::mpsc::RecvTimeoutError;
use std::time::{Duration, Instant};

use lanescope_trace::LaunchInfo;

use super::log;
use super::process::Process;
use super::protocol::{Message, Request, Task, worker_error};
use crate::Error;
use crate::driver::vendor::BAD_ADDRESS_ADVICE;
use crate::recording::{InstrumentedCode, Update};

/// Seconds that a kernel may wait to start. Some drivers compile then, and some never report
/// that it has started.
const START_SECONDS: f64 = 60.0;
/// A GPU's compiler gets [`START_SECONDS`] for instrumented code, plus this many times the timeout.
const BUILD_TIMEOUTS: f64 = 4.0;

pub struct Worker<'a> {
    /// Starts a process that calls [`crate::serve`].
    pub command: Command,
    /// Seconds that one run of a kernel may take.
    pub timeout: f64,
    /// Is given the current stage, several times a second. Returns false to cancel the task.
    pub watch: &'a mut dyn FnMut(&str) -> bool,
    /// Whether the last task was killed because one enqueue took too long.
    pub timed_out: bool,
    /// A process that has done its last task well, and can take the next.
    pub idle: Option<Process>,
}

pub struct Outcome {
    pub result: Result<Box<LaunchInfo>, Error>,
    /// The instrumented code that the driver was last given.
    pub code: Option<InstrumentedCode>,
}

/// What the worker was doing, by its last messages.
#[derive(Default)]
struct Activity {
    stage: String,
    code: Option<InstrumentedCode>,
    building: Option<Compiling>,
    deadline: Option<Deadline>,
    has_finished: bool,
}

/// The time that the current build or run may take.
#[derive(Clone, Copy)]
struct Deadline {
    start: Instant,
    seconds: f64,
}

#[derive(Clone, Copy, PartialEq)]
enum Compiling {
    Plain,
    Instrumented,
}

impl<'a> Worker<'a> {
    pub fn new(command: Command, timeout: f64, watch: &'a mut dyn FnMut(&str) -> bool) -> Self {
        Self { command, timeout, watch, timed_out: false, idle: None }
    }

    /// `written` is told of each trace that is in its file.
    pub fn run(&mut self, task: Task, written: &mut dyn FnMut(Update)) -> Result<Outcome, Error> {
        self.timed_out = false;
        let idle = self.idle.take().and_then(|mut own| own.is_alive().then_some(own));
        let mut process =
            idle.map_or_else(|| Process::start(&mut self.command), Ok).map_err(worker_error)?;
        process.send(&Request { task, log_level: log::current_level() }).map_err(worker_error)?;
        let mut activity = Activity { stage: "starting".to_owned(), ..Activity::default() };
        let result = match self.listen(&process, &mut activity, written) {
            Some(result) => {
                // A plain kernel that gave other outputs may have written anywhere.
                let is_sound = match &result {
                    Ok(info) => info.verified != Some(false),
                    Err(error) => activity.has_finished && matches!(error, Error::Input(_)),
                };
                self.idle = is_sound.then_some(process);
                result
            }
            None => {
                let (status, output) = process.ending().map_err(worker_error)?;
                Err(activity.crash(status, output))
            }
        };
        Ok(Outcome { result, code: activity.code })
    }

    /// Follows the worker's messages until it finishes, runs out of time or is cancelled. Returns
    /// None if it died.
    fn listen(
        &mut self,
        process: &Process,
        activity: &mut Activity,
        written: &mut dyn FnMut(Update),
    ) -> Option<Result<Box<LaunchInfo>, Error>> {
        const TICK: Duration = Duration::from_millis(100);
        loop {
            match process.messages.recv_timeout(TICK) {
                Ok(Message::Progress(update @ (Update::Previewed | Update::Written))) => {
                    written(update)
                }
                Ok(Message::Progress(update)) => activity.update(update, self.timeout),
                Ok(Message::Log(level, line)) => log::show(level, &line),
                Ok(Message::Finished(result)) => {
                    activity.has_finished = true;
                    return Some(result);
                }
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return None,
            }
            if let Some(Deadline { start, seconds }) = activity.deadline
                && start.elapsed().as_secs_f64() > seconds
            {
                self.timed_out = activity.building.is_none();
                return Some(Err(match activity.building {
                    Some(_) => Error::Instrumented(format!(
                        "had not built the instrumented kernel after {seconds} s"
                    )),
                    None => Error::Timeout { seconds: self.timeout },
                }));
            } else if !(self.watch)(&activity.stage) {
                return Some(Err(Error::Input("the recording was cancelled".to_owned())));
            }
        }
    }
}

impl Activity {
    fn update(&mut self, update: Update, timeout: f64) {
        let from_now = |seconds| Some(Deadline { start: Instant::now(), seconds });
        match update {
            Update::Stage(stage) => self.stage = stage,
            Update::Building(None) => self.building = Some(Compiling::Plain),
            Update::Building(Some(code)) => {
                // A CPU's slow build is waited for, as no other device could do better.
                self.deadline =
                    from_now(START_SECONDS + BUILD_TIMEOUTS * timeout).filter(|_| code.is_gpu);
                self.building = Some(Compiling::Instrumented);
                self.code = Some(code);
            }
            Update::Built => {
                self.building = None;
                self.deadline = None;
            }
            Update::Enqueued => self.deadline = from_now(START_SECONDS + timeout),
            Update::Started => self.deadline = from_now(timeout),
            Update::Stopped | Update::Previewed | Update::Written => self.deadline = None,
        }
    }

    /// The error for a worker that died now. `output` is the end of its standard error.
    fn crash(&self, status: ExitStatus, output: String) -> Error {
        /// The status with which a Rust program ends after a panic.
        const PANICKED: i32 = 101;
        let doing = &self.stage;
        let signs =
            ["memory allocation of", "bad_alloc", "out of memory", "Cannot allocate memory"];
        if let Some(line) = output.lines().find(|line| signs.iter().any(|sign| line.contains(sign)))
        {
            return Error::OutOfMemory(format!(
                "while {doing}, the worker said \"{}\"",
                line.trim()
            ));
        } else if status.to_string().contains("SIGKILL") {
            return Error::OutOfMemory(format!(
                "the worker was killed while {doing}, which is what the system does when memory runs out"
            ));
        } else if status.code() == Some(PANICKED) {
            return Error::WorkerPanic { doing: self.stage.clone(), output };
        }
        let status = status.to_string();
        match self.building {
            Some(Compiling::Plain) => Error::CompilerCrash { status, output },
            Some(Compiling::Instrumented) => Error::Instrumented(format!(
                "crashed while building the instrumented kernel\n  {status}{output}"
            )),
            // AMD's driver ends the process with these words, and returns no code.
            None if output.contains("Memory access fault") => Error::Driver {
                doing: "run the kernel".to_owned(),
                status: format!(
                    "it ended the process, as AMD's does on a bad address. {BAD_ADDRESS_ADVICE}{output}"
                ),
            },
            None => Error::Crash { doing: self.stage.clone(), status, output },
        }
    }
}
