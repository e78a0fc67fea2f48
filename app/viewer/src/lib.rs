//! Linked views of a trace. They draw what `lanescope-analysis` computes, in a window or into a
//! picture, through the same code.

mod bars;
mod cached;
mod commands;
mod dialogs;
mod errand;
mod export;
mod files;
mod frame;
mod layout;
mod live;
mod loss;
mod program;
mod queries;
mod selection;
mod side;
mod theme;
mod viewer;
mod views;
mod widgets;
mod window;
mod workspace;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use lanescope_trace::{Launch, Sweep, Timeline, Trace};

pub use export::{Picture, SIDES, adapter_name, export};
pub use theme::Theme;
pub use viewer::Viewer;
pub use views::View;
pub use window::run;

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error(
        "cannot draw: {0}. Install your GPU's Vulkan driver or, to draw on the CPU, \
         `sudo apt-get install mesa-vulkan-drivers`"
    )]
    Graphics(String),
    #[error("the graphics adapter failed while drawing ({0}). No file has changed; try again")]
    Lost(String),
    #[error("cannot open a window: {0}")]
    Window(String),
    #[error("cannot write {}: {cause}", path.display())]
    Write { path: PathBuf, cause: std::io::Error },
    #[error("{0}")]
    Selection(String),
}

/// A trace, and which of its launches to show.
#[derive(Clone)]
#[non_exhaustive]
pub struct Opened {
    pub name: String,
    /// None if it exists only in memory.
    pub path: Option<PathBuf>,
    /// The launch file, if it was recorded just now and is to be recorded again on every save.
    pub launch_file: Option<PathBuf>,
    pub launches: Vec<Arc<Launch>>,
    pub timeline: Option<Arc<Timeline>>,
    pub sweep: Option<Arc<Sweep>>,
    /// None to open on the timeline or the sweep, or else on the first launch.
    pub chosen: Option<usize>,
}

impl Opened {
    pub fn new(path: &Path, trace: Trace) -> Self {
        Self {
            name: path.file_name().unwrap_or_default().to_string_lossy().into_owned(),
            path: Some(path.to_owned()),
            launch_file: None,
            launches: trace.launches.into_iter().map(Arc::new).collect(),
            timeline: trace.timeline.map(Arc::new),
            sweep: trace.sweep.map(Arc::new),
            chosen: None,
        }
    }

    /// The same trace, with this launch chosen.
    pub fn at(&self, launch: usize) -> Self {
        Self { chosen: Some(launch), ..self.clone() }
    }

    fn index(&self) -> usize {
        self.chosen.unwrap_or(0)
    }

    fn position(&self, launch: &Arc<Launch>) -> Option<usize> {
        self.launches.iter().position(|own| Arc::ptr_eq(own, launch))
    }
}

pub struct Example {
    pub name: &'static str,
    pub description: &'static str,
    /// The variants to open, side by side if there are two.
    pub shown: &'static [&'static str],
}

/// What a launch file says, without running anything.
pub struct Plan {
    /// A file without variants has one, `None`.
    pub variants: Vec<Option<String>>,
    /// Its kernels and inputs.
    pub files: Vec<PathBuf>,
}

/// Reads and records for the viewer, which knows nothing of OpenCL. Errors are text for the user.
pub trait Host: Send + Sync {
    /// A trace, or another profiler's file.
    fn read(&self, path: &Path) -> Result<Trace, String>;
    fn examples(&self) -> Vec<Example>;
    /// Writes an example's files, and gives its launch file.
    fn unpack(&self, example: &str) -> Result<PathBuf, String>;
    fn plan(&self, launch_file: &Path) -> Result<Plan, String>;
    /// `sets` override params and defines. `watch` hears what is being done, and says whether to go on.
    fn record(
        &self,
        launch_file: &Path,
        variant: Option<&str>,
        sets: &[(String, String)],
        watch: &mut dyn FnMut(&str) -> bool,
    ) -> Result<Launch, String>;
}
