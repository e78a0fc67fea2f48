//! Kernels run in a child process, so that a crash or an endless loop costs one launch.
//!
//! The parent sends one line of JSON and keeps the pipe open. The child answers with tagged lines
//! among whatever the kernel prints, and leaves the trace in a file.

use std::io::{BufRead, BufReader, Read, Seek, Write};
use std::path::PathBuf;
use std::process::{ChildStdout, Command, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use lanescope_trace::{Launch, LaunchInfo, Trace};
use serde::{Deserialize, Serialize};

use crate::{Error, Job, RacingStores, job};

/// Seconds that a kernel may wait to start. Some drivers compile then, and some never say that it has.
const STARTING: f64 = 60.0;
const TAG: &str = "@lanescope ";

#[derive(Serialize, Deserialize)]
enum Message {
    Stage(String),
    Enqueued,
    Started,
    Stopped,
    Finished(Result<Box<LaunchInfo>, Error>),
}

fn send(message: &Message) {
    let line = serde_json::to_string(message).expect("messages are plain data");
    // If the parent has gone, so does this process, as soon as its input closes.
    let _ = writeln!(std::io::stdout(), "\n{TAG}{line}");
}

/// The worker's way to tell its parent what it is doing.
pub(crate) struct Progress;

impl Progress {
    pub fn stage(&self, doing: &str) {
        send(&Message::Stage(doing.to_owned()));
    }

    pub fn share(&self, doing: &str, done: u64, of: u64) {
        self.stage(&format!("{doing} {}%", 100 * done / of));
    }

    /// The timeout applies to `run`, from when it calls its argument.
    pub fn on_device<T>(&self, run: impl FnOnce(&dyn Fn()) -> T) -> T {
        send(&Message::Enqueued);
        let result = run(&|| send(&Message::Started));
        send(&Message::Stopped);
        result
    }
}

/// The worker's whole life.
pub fn serve(racing_stores: RacingStores) {
    let work = || {
        let line = std::io::stdin().lines().next().and_then(Result::ok).unwrap_or_default();
        let (job, output): (Job, PathBuf) = serde_json::from_str(&line).map_err(internal)?;
        std::thread::spawn(|| {
            let _ = std::io::stdin().read(&mut [0]);
            // Not `exit`: a driver's exit handlers wait for its kernels.
            std::process::abort();
        });
        job::record(&job, &output, racing_stores, &Progress).map(Box::new)
    };
    send(&Message::Finished(work()));
}

/// A temporary folder that only this user can read, as it will hold sources and data.
pub(crate) fn private_folder() -> std::io::Result<tempfile::TempDir> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    builder.prefix("lanescope-").tempdir()
}

fn internal(error: impl std::fmt::Display) -> Error {
    Error::Internal(format!("cannot work with the worker process: {error}"))
}

/// Records `job` in a child that `worker` starts and that calls [`serve`]. `watch` hears of each
/// stage, and is called several times a second; if it says `false`, the job is cancelled.
pub fn record_in_worker(
    mut worker: Command,
    job: &Job,
    watch: &mut dyn FnMut(&str) -> bool,
) -> Result<Launch, Error> {
    let folder = private_folder().map_err(internal)?;
    let output = folder.path().join("launch.lanes");
    let log = tempfile::tempfile().map_err(internal)?;
    let order = serde_json::to_string(&(job, &output)).map_err(internal)?;
    worker.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(log.try_clone().map_err(internal)?);
    let mut child = worker.spawn().map_err(internal)?;
    let (mut input, answers) = child.stdin.take().zip(child.stdout.take()).expect("both are piped");
    // A child that has died already is dealt with below.
    let _ = writeln!(input, "{order}");

    let (outcome, stage) = listen(answers, job, watch);
    if outcome.is_some() {
        let _ = child.kill();
    }
    let status = child.wait().map_err(internal)?;
    let outcome = match outcome {
        Some(outcome) => outcome,
        None => Err(Error::Crash {
            doing: stage,
            status: status.to_string(),
            output: last_lines(log).map_err(internal)?,
        }),
    };
    let recorded =
        || Trace::read(&output)?.launches.pop().ok_or_else(|| internal("it wrote no launch"));
    match outcome {
        Ok(info) => {
            let mut launch = recorded()?;
            launch.info = *info;
            Ok(launch)
        }
        // Only the plain kernel failed, which costs its time and the verification.
        Err(error) if error.is_of_the_run() && output.exists() => {
            let mut launch = recorded()?;
            let how = if matches!(error, Error::Timeout { .. }) {
                "did not finish within --timeout"
            } else {
                "crashed the driver"
            };
            launch.info.unverified_because = Some(format!("the plain kernel {how}"));
            Ok(launch)
        }
        Err(error) => Err(error),
    }
}

/// How the worker ended, unless it died, and the stage that it had reached.
fn listen(
    answers: ChildStdout,
    job: &Job,
    watch: &mut dyn FnMut(&str) -> bool,
) -> (Option<Result<Box<LaunchInfo>, Error>>, String) {
    const TICK: Duration = Duration::from_millis(100);
    let (sender, messages) = mpsc::channel();
    std::thread::spawn(move || {
        let lines = BufReader::new(answers).split(b'\n').map_while(Result::ok);
        let mut parsed = lines.filter_map(|line| {
            serde_json::from_slice::<Message>(line.strip_prefix(TAG.as_bytes())?).ok()
        });
        parsed.try_for_each(|message| sender.send(message).ok())
    });
    let (mut stage, mut allowance) = ("starting".to_owned(), None);
    let outcome = loop {
        match messages.recv_timeout(TICK) {
            Ok(Message::Stage(next)) => stage = next,
            Ok(Message::Enqueued) => allowance = Some((Instant::now(), STARTING + job.timeout)),
            Ok(Message::Started) => allowance = Some((Instant::now(), job.timeout)),
            Ok(Message::Stopped) => allowance = None,
            Ok(Message::Finished(result)) => break Some(result),
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => break None,
        }
        if allowance.is_some_and(|(since, seconds)| since.elapsed().as_secs_f64() > seconds) {
            break Some(Err(Error::Timeout { seconds: job.timeout }));
        } else if !watch(&stage) {
            break Some(Err(Error::Input("the recording was cancelled".to_owned())));
        }
    };
    (outcome, stage)
}

fn last_lines(mut log: std::fs::File) -> std::io::Result<String> {
    let mut bytes = Vec::new();
    log.rewind()?;
    log.read_to_end(&mut bytes)?;
    let text = String::from_utf8_lossy(&bytes);
    let lines: Vec<_> = text.lines().collect();
    Ok(lines[lines.len().saturating_sub(10)..].iter().map(|line| format!("\n  {line}")).collect())
}
