//! Starts a worker, watches it, and says how it ended.

use std::io::{BufRead, BufReader, Read, Seek, Write};
use std::process::{ChildStdout, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use lanescope_trace::LaunchInfo;

use super::log::{self, LOG_VARIABLE};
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

impl Worker<'_> {
    pub fn run(&mut self, task: Task) -> Result<Outcome, Error> {
        self.timed_out = false;
        let driver_output = tempfile::tempfile().map_err(worker_error)?;
        let request = Request { task, log_level: log::current_level() };
        let request = serde_json::to_string(&request).map_err(worker_error)?;
        let errors = driver_output.try_clone().map_err(worker_error)?;
        self.command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(errors);
        self.command.env_remove(LOG_VARIABLE);
        let mut child = self.command.spawn().map_err(worker_error)?;
        let (mut input, answers) =
            child.stdin.take().zip(child.stdout.take()).expect("both are piped");
        // A child that has died already is dealt with below.
        let _ = writeln!(input, "{request}");

        let mut activity = Activity { stage: "starting".to_owned(), ..Activity::default() };
        let result = self.listen(answers, &mut activity);
        if result.is_some() {
            let _ = child.kill();
        }
        let status = child.wait().map_err(worker_error)?;
        let result = match result {
            Some(result) => result,
            None => Err(activity.crash(status, last_lines(driver_output).map_err(worker_error)?)),
        };
        Ok(Outcome { result, code: activity.code })
    }

    /// Follows the worker's messages until it finishes, runs out of time or is cancelled. Returns
    /// None if it died.
    fn listen(
        &mut self,
        answers: ChildStdout,
        activity: &mut Activity,
    ) -> Option<Result<Box<LaunchInfo>, Error>> {
        const TICK: Duration = Duration::from_millis(100);
        let (sender, messages) = mpsc::channel();
        std::thread::spawn(move || {
            let lines = BufReader::new(answers).split(b'\n').map_while(Result::ok);
            let mut parsed = lines.filter_map(|line| Message::parse(&line));
            parsed.try_for_each(|message| sender.send(message).ok())
        });
        loop {
            match messages.recv_timeout(TICK) {
                Ok(Message::Progress(update)) => activity.update(update, self.timeout),
                Ok(Message::Log(level, line)) => log::show(level, &line),
                Ok(Message::Finished(result)) => return Some(result),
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
            Update::Stopped => self.deadline = None,
        }
    }

    /// The error for a worker that died now. `output` is the end of its standard error.
    fn crash(&self, status: ExitStatus, output: String) -> Error {
        /// The status with which a Rust program ends after a panic.
        const PANICKED: i32 = 101;
        if status.code() == Some(PANICKED) {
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

fn last_lines(mut file: std::fs::File) -> std::io::Result<String> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut bytes)?;
    let text = String::from_utf8_lossy(&bytes);
    let lines: Vec<_> = text.lines().collect();
    Ok(lines[lines.len().saturating_sub(10)..].iter().map(|line| format!("\n  {line}")).collect())
}
