//! What is to be recorded, and how.

use std::path::PathBuf;

use lanescope_trace::{Recipe, Watch};
use serde::{Deserialize, Serialize};

use crate::replay::Replay;
use crate::sampling::Groups;

/// Marks a job that a CPU device records in place of the chosen device.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Fallback {
    /// Whether the source is still preprocessed with the chosen device's macros, so that the CPU
    /// runs the same code and gives the same counts.
    pub keeps_macros: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Job {
    pub(crate) launch_file: PathBuf,
    pub variant: Option<String>,
    /// Names and values that override the file's.
    pub sets: Vec<(String, String)>,
    pub groups: Groups,
    /// A group that emits more events than this keeps only its beginning.
    pub group_limit: u64,
    /// Whether to run only the groups that are recorded, and not the plain kernel.
    pub sample_only: bool,
    /// As `--device` takes it. Without one, a GPU is preferred.
    pub device: Option<String>,
    /// Seconds that one run of the kernel may take.
    pub timeout: f64,
    /// Whether a CPU device may record what the chosen device cannot.
    pub may_fall_back: bool,
    /// Whether a time-out gives the trace so far, with a fault that names the loop, in place of an error.
    pub keeps_endless: bool,
    /// The launch file's text, in place of reading it.
    pub text: Option<String>,
    /// The kernel's text, in place of reading its file.
    pub source: Option<String>,
    pub watches: Vec<Watch>,
    /// Records only this group, with a watch after each access for the numbers that it read or wrote.
    pub values_of: Option<u32>,
    /// Whether someone waits for the trace before the plain kernel has run.
    pub(crate) shows_early: bool,
    /// Set when this is the run that looks for that loop: the seconds of the time-out.
    pub(crate) timed_out_after: Option<f64>,
    /// Set when a CPU device records in place of the chosen one.
    pub(crate) fallback: Option<Fallback>,
    /// The capture from which the launch file is to be made.
    pub(crate) replay: Option<Replay>,
}

impl Job {
    pub const DEFAULT_BUDGET: u64 = 32 << 20;
    pub const DEFAULT_GROUP_LIMIT: u64 = 128 << 20;
    pub const DEFAULT_TIMEOUT: f64 = 60.0;

    /// The launch file or, if `text` is a guess, the kernel's file.
    pub fn file(&self) -> &std::path::Path {
        &self.launch_file
    }

    pub fn from_recipe(recipe: &Recipe) -> Self {
        Self {
            text: recipe.text.clone(),
            variant: recipe.variant.clone(),
            sets: recipe.sets.clone(),
            watches: recipe.watches.clone(),
            ..Self::new(recipe.file.clone())
        }
    }

    /// `text` is the launch file's. None for a replay, whose files do not last.
    pub(crate) fn recipe(&self, text: &str) -> Option<Recipe> {
        let file = std::path::absolute(&self.launch_file).ok().filter(|_| self.replay.is_none())?;
        let mut recipe = Recipe::new(file);
        recipe.text = Some(text.to_owned());
        recipe.variant.clone_from(&self.variant);
        recipe.sets.clone_from(&self.sets);
        recipe.watches.clone_from(&self.watches);
        Some(recipe)
    }

    pub fn new(launch_file: PathBuf) -> Self {
        Self {
            launch_file,
            variant: None,
            sets: Vec::new(),
            groups: Groups::Budget(Self::DEFAULT_BUDGET),
            group_limit: Self::DEFAULT_GROUP_LIMIT,
            sample_only: false,
            device: None,
            timeout: Self::DEFAULT_TIMEOUT,
            may_fall_back: true,
            keeps_endless: false,
            text: None,
            source: None,
            watches: Vec::new(),
            values_of: None,
            shows_early: false,
            timed_out_after: None,
            fallback: None,
            replay: None,
        }
    }
}
