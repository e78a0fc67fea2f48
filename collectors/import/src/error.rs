use std::io;
use std::path::{Path, PathBuf};

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error(transparent)]
    Trace(#[from] lanescope_trace::Error),
    #[error("cannot read {}: {cause}", path.display())]
    Read { path: PathBuf, cause: io::Error },
    #[error("{} is not a Lanescope trace, nor from Perfetto or Nsight Systems, nor Chrome trace JSON, Paraver or Paje. {advice}", path.display())]
    Unknown { path: PathBuf, advice: &'static str },
    #[error("{}:{line}: {detail}", path.display())]
    Malformed { path: PathBuf, line: u64, detail: String },
    #[error("{} holds nothing to show on a timeline{why}", path.display())]
    Empty { path: PathBuf, why: String },
    #[error("{} has no timeline to merge, as it was run from a launch file", path.display())]
    NoTimeline { path: PathBuf },
    #[error("{} is named twice", path.display())]
    Repeated { path: PathBuf },
    #[error("{} is damaged: {detail}", path.display())]
    Damaged { path: PathBuf, detail: String },
    #[error("{} is {what}. Export it, and open the result: {command}", path.display())]
    NeedsExport { path: PathBuf, what: &'static str, command: String },
}

/// What is wrong with a file, before its path is attached.
#[derive(Debug)]
pub(crate) enum FileProblem {
    Read(io::Error),
    Unknown(&'static str),
    Malformed {
        line: u64,
        detail: String,
    },
    /// As `Malformed`, in a file that has no lines.
    Damaged(String),
    NeedsExport {
        what: &'static str,
        command: String,
    },
    /// An error in another file that this one needs.
    Elsewhere(Error),
}

impl From<io::Error> for FileProblem {
    fn from(cause: io::Error) -> Self {
        Self::Read(cause)
    }
}

impl FileProblem {
    pub fn at(self, path: &Path) -> Error {
        let path = path.to_owned();
        match self {
            Self::Read(cause) => Error::Read { path, cause },
            Self::Unknown(advice) => Error::Unknown { path, advice },
            Self::Malformed { line, detail } => Error::Malformed { path, line, detail },
            Self::Damaged(detail) => Error::Damaged { path, detail },
            Self::NeedsExport { what, command } => Error::NeedsExport { path, what, command },
            Self::Elsewhere(error) => error,
        }
    }
}
