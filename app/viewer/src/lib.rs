//! Linked views of a trace. They draw what `lanescope-analysis` computes, in a window or into a
//! picture, through the same code.

mod bars;
mod cached;
mod commands;
mod files;
mod layout;
mod offscreen;
mod picture;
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

use lanescope_trace::Launch;

pub use picture::{Picture, export};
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
    #[error("cannot open a window: {0}")]
    Window(String),
    #[error("cannot write {}: {cause}", path.display())]
    Write { path: PathBuf, cause: std::io::Error },
    #[error("{0}")]
    Selection(String),
}

/// A trace, and which of its launches to show.
#[derive(Clone)]
pub struct Opened {
    pub name: String,
    /// None if it exists only in memory.
    pub path: Option<PathBuf>,
    /// At least one.
    pub launches: Vec<Arc<Launch>>,
    pub chosen: usize,
}

pub struct Example {
    pub name: &'static str,
    pub description: &'static str,
    /// The variants to open, side by side if there are two.
    pub shown: &'static [&'static str],
}

/// Records for the viewer. `watch` hears what is being done, and says whether to go on.
pub trait Host: Send + Sync {
    fn examples(&self) -> Vec<Example>;
    fn record_example(
        &self,
        name: &str,
        watch: &mut dyn FnMut(&str) -> bool,
    ) -> Result<Vec<Launch>, String>;
    fn record_file(
        &self,
        launch_file: &Path,
        watch: &mut dyn FnMut(&str) -> bool,
    ) -> Result<Vec<Launch>, String>;
}
