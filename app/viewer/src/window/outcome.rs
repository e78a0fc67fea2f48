//! What the window's background tasks produce.

use std::path::PathBuf;
use std::sync::Arc;

use eframe::egui::ColorImage;
use lanescope_analysis::Model;
use lanescope_analysis::views::StepValues;
use lanescope_trace::Launch;

use crate::opened::Opened;

pub enum Outcome {
    /// Traces to show in place of the current ones.
    Show(Vec<Opened>),
    /// A trace to show as B.
    Beside(Opened),
    /// A kernel or a launch file, and perhaps a trace to compare each of its runs with.
    Record(PathBuf, Option<Opened>),
    SavedLaunchFile(PathBuf),
    /// A trace whose launch was run again with a watch.
    Watched {
        side: usize,
        opened: Opened,
    },
    Values(Arc<Launch>, Arc<StepValues>),
    Model(Arc<Model>),
    Saved(PathBuf),
    /// A launch that was just written out as a launch file.
    Extracted(Opened),
    Drawn(ColorImage),
    Nothing,
}
