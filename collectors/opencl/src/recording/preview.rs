//! A few groups of a long launch run first and alone, so that the window has findings to show while all of them run.

use std::path::{Path, PathBuf};

use lanescope_instrument::Instrumented;
use lanescope_trace::{Access, Launch, Op, Site, Space, Trace};

use super::progress::{Progress, Update};
use crate::Error;

/// Where the preview goes, if the trace goes to `output`.
pub fn preview_path(output: &Path) -> PathBuf {
    output.with_extension("preview")
}

/// A group that waits for another would never end alone. It needs an atomic, a `volatile` or untraced code for that.
pub fn groups_run_alone(program: &Instrumented) -> bool {
    let is_atomic = |own: Access| own.op == Op::Atomic && own.space == Space::Global;
    !program.sites.iter().filter_map(Site::access).any(is_atomic)
        && !program.sources.iter().any(|source| source.text.contains("volatile"))
        && program.gaps.is_empty()
}

pub fn write(launch: Launch, output: &Path, progress: &Progress) -> Result<(), Error> {
    Trace::new(vec![launch]).write(&preview_path(output))?;
    (progress.report)(Update::Previewed);
    Ok(())
}
