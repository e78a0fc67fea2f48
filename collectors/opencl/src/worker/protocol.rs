//! What a worker and its parent send each other.
//!
//! The parent sends a line of JSON for each task, and keeps the pipe open for as long as it lives. The worker
//! answers with tagged lines among whatever the kernel prints, and leaves the trace in a file.

use std::io::Write;
use std::path::PathBuf;

use lanescope_trace::LaunchInfo;
use serde::{Deserialize, Serialize};

use crate::driver::precompile::Precompile;
use crate::recording::Update;
use crate::{Error, Job};

const TAG: &str = "@lanescope ";

#[derive(Serialize, Deserialize)]
pub struct Request {
    pub task: Task,
    /// The most detailed level that the parent's log shows. None if it keeps no log.
    pub log_level: Option<LogLevel>,
}

#[derive(Serialize, Deserialize)]
pub enum Task {
    Record {
        job: Box<Job>,
        output: PathBuf,
    },
    /// Gets a driver ready for a later task. It has no answer.
    Prepare {
        device: Option<String>,
    },
    /// For a second worker, which ends when it is done.
    Precompile(Precompile),
    /// Builds instrumented code and, if that fails, the plain code, to tell whose fault it is.
    Build {
        device: Option<String>,
        plain: Build,
        instrumented: Build,
    },
}

#[derive(Serialize, Deserialize)]
pub struct Build {
    pub source: String,
    pub options: String,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum LogLevel {
    Info,
    Debug,
}

#[derive(Serialize, Deserialize)]
pub enum Message {
    Progress(Update),
    Log(LogLevel, String),
    /// After a [`Task::Build`], the description is empty.
    Finished(Result<Box<LaunchInfo>, Error>),
}

impl Message {
    pub fn send(&self) {
        let line = serde_json::to_string(self).expect("messages are plain data");
        // If the parent has gone, the worker ends as soon as its input closes.
        let _ = writeln!(std::io::stdout(), "\n{TAG}{line}");
    }

    /// None for a line that the kernel or the driver printed.
    pub fn parse(line: &[u8]) -> Option<Self> {
        serde_json::from_slice(line.strip_prefix(TAG.as_bytes())?).ok()
    }
}

pub fn worker_error(cause: impl std::fmt::Display) -> Error {
    Error::Internal(format!("cannot work with the worker process: {cause}"))
}
