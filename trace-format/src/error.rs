use std::path::PathBuf;

use crate::archive::FORMAT_VERSION;

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error("cannot read {}: {cause}", path.display())]
    Read { path: PathBuf, cause: std::io::Error },
    #[error("cannot write {}: {cause}", path.display())]
    Write { path: PathBuf, cause: std::io::Error },
    #[error(
        "{} is not a Lanescope trace. Record one with `lanescope run LAUNCH.toml -o NAME.lanes`",
        path.display()
    )]
    NotATrace { path: PathBuf },
    #[error("{} is damaged: {detail}. Copy or record it again", path.display())]
    Damaged { path: PathBuf, detail: String },
    #[error(
        "{} has format version {version}, and this Lanescope reads up to {FORMAT_VERSION}. \
         Install a newer Lanescope",
        path.display()
    )]
    TooNew { path: PathBuf, version: u64 },
    #[error(
        "this launch was run from a launch file; only those that `record` captured can be extracted"
    )]
    NotCaptured,
    #[error("{} is there already, so nothing was written; choose another folder", path.display())]
    Exists { path: PathBuf },
}

/// What is wrong inside a file, before its path is attached.
#[derive(Debug)]
pub(crate) struct Damage(pub String);

impl<E: std::error::Error> From<E> for Damage {
    fn from(error: E) -> Self {
        Self(error.to_string())
    }
}

pub(crate) fn ensure(holds: bool, otherwise: &str) -> Result<(), Damage> {
    if holds { Ok(()) } else { Err(Damage(otherwise.to_owned())) }
}
