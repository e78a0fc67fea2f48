//! What the viewer needs from the program that runs it.

use std::path::{Path, PathBuf};

use lanescope_text::Draft;
use lanescope_trace::{Launch, Recipe, Trace, Watch};

const UNABLE: &str = "this program cannot do that";

pub struct Example {
    pub name: &'static str,
    pub description: &'static str,
    /// The variants to open, side by side if there are two.
    pub shown: &'static [&'static str],
}

/// What a launch file says, without running anything.
pub struct Plan {
    /// The names of its variants. A file without variants has a single `None`.
    pub variants: Vec<Option<String>>,
    /// The paths of its sources and inputs.
    pub files: Vec<PathBuf>,
}

/// Reads and records traces for the viewer, which knows nothing of OpenCL. Errors are messages for
/// the user.
pub trait Host: Send + Sync {
    /// Reads a trace, or imports another profiler's file.
    fn read(&self, path: &Path) -> Result<Trace, String>;
    fn examples(&self) -> Vec<Example>;
    /// Writes an example's files, and returns the path of its launch file.
    fn unpack(&self, example: &str) -> Result<PathBuf, String>;
    fn plan(&self, launch_file: &Path) -> Result<Plan, String>;
    /// Records one variant. `sets` overrides params and defines. `watch` is told the progress, and
    /// returns false to cancel.
    fn record(
        &self,
        launch_file: &Path,
        variant: Option<&str>,
        sets: &[(String, String)],
        watch: &mut dyn FnMut(&str) -> bool,
    ) -> Result<Launch, String>;

    /// As [`Self::record`], and also for a guessed launch, or with watches added. `early` may be given the
    /// launch beforehand, when it lacks only its measured time and its verification. Before that, it may be given a preview.
    fn record_recipe(
        &self,
        recipe: &Recipe,
        watch: &mut dyn FnMut(&str) -> bool,
        _early: &mut dyn FnMut(Launch),
    ) -> Result<Launch, String> {
        match recipe.text.is_none() && recipe.watches.is_empty() {
            true => self.record(&recipe.file, recipe.variant.as_deref(), &recipe.sets, watch),
            false => Err(UNABLE.to_owned()),
        }
    }

    /// Runs a launch again from the source that it has, with these watches. With `values_of`, that group's
    /// accesses are each followed by watches of their numbers.
    fn rerun(
        &self,
        _launch: &Launch,
        _watches: &[Watch],
        _values_of: Option<u32>,
        _watch: &mut dyn FnMut(&str) -> bool,
    ) -> Result<Launch, String> {
        Err(UNABLE.to_owned())
    }

    /// Guesses a launch for a kernel's file. It keeps what still fits of an `earlier` guess.
    fn guess(
        &self,
        _kernel_file: &Path,
        _kernel: Option<&str>,
        _earlier: Option<&Draft>,
        _watch: &mut dyn FnMut(&str) -> bool,
    ) -> Result<Draft, String> {
        Err(UNABLE.to_owned())
    }

    /// A guess as the text of a launch file at `output`.
    fn launch_file_text(
        &self,
        _draft: &Draft,
        _kernel_file: &Path,
        _output: &Path,
    ) -> Result<String, String> {
        Err(UNABLE.to_owned())
    }
}
