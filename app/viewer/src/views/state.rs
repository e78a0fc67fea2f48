//! How the user has arranged the views. Both sides share it.

use std::sync::Arc;

use lanescope_analysis::compare::{Lineup, ProgramComparison};
use lanescope_analysis::sweep::Results;
use lanescope_analysis::views::Traffic;
use lanescope_analysis::{Line, Model, Witness};
use lanescope_trace::{Launch, Sweep, Timeline};
use serde::{Deserialize, Serialize};

use super::banks::SiteData;
use super::grid::{GridData, Level};
use super::memory::Heat;
use super::sweep::SweepState;
use super::timeline::TimelineState;
use crate::cached::{Cached, Same};
use crate::program::Insight;
use crate::widgets::camera::Camera;
use crate::widgets::heatmap::Heatmap;

/// What is kept between runs. The numbers are the first pane's share of a split.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(default)]
pub struct Layout {
    pub findings: f32,
    pub findings_over_inspector: f32,
    pub rows: f32,
    pub top_row: f32,
    pub bottom_row: f32,
    pub rows_of_pair: f32,
    pub view_beside_panes: f32,
    pub source_over_inspector: f32,
    pub problem: f32,
    /// For one program, and for two.
    pub tracks_over_kernels: [f32; 2],
    pub kernels_beside_details: f32,
    pub tracks_beside_tasks: f32,
    pub plot_beside_points: f32,
    /// Whether a single view has the source and the inspector beside it.
    pub has_side_panes: bool,
    /// Steps a second, while playing.
    pub speed: u8,
}

impl Default for Layout {
    fn default() -> Self {
        Self {
            findings: 0.225,
            findings_over_inspector: 0.55,
            rows: 0.54,
            top_row: 0.52,
            bottom_row: 0.42,
            rows_of_pair: 0.46,
            view_beside_panes: 0.69,
            source_over_inspector: 0.55,
            problem: 0.32,
            tracks_over_kernels: [0.56, 0.68],
            kernels_beside_details: 0.62,
            tracks_beside_tasks: 0.68,
            plot_beside_points: 0.52,
            has_side_panes: true,
            speed: 4,
        }
    }
}

#[derive(Clone, Default)]
pub struct MemoryState {
    /// None for both.
    pub traffic: Option<Traffic>,
    pub over_time: bool,
    /// The name of the object to show, whatever the cursor is at.
    pub pinned: Option<String>,
    /// An object's name, and the elements in a row that the user gave it.
    pub width: Option<(String, u64)>,
    /// The object that the cameras were set for.
    pub seen: String,
    pub camera: Camera,
    pub trail: Camera,
}

#[derive(Clone, Default)]
pub struct ViewState {
    pub layout: Layout,
    /// Whether B less A stands in for the two sides.
    pub difference: bool,
    pub grid: Camera,
    /// None to follow the zoom.
    pub level: Option<Level>,
    pub site: Camera,
    pub warps: Camera,
    /// Whether a warp is opened into lanes. None if that depends on the room.
    pub lanes: Option<bool>,
    pub memory: MemoryState,
    pub timeline: TimelineState,
    pub sweep: SweepState,
    pub dataflow: Camera,
    pub snapshot: Camera,
    /// The name of the array whose snapshots are shown.
    pub array: Option<String>,
    /// The column of the variants that is charted.
    pub column: Option<usize>,
    /// Whether the inspector lists the item though an element is selected.
    pub inspects_item: bool,
    /// For each side, the line and the part of it that the source last scrolled to.
    pub scrolled_to: [Option<(Line, [u32; 2])>; 2],
    /// For each side, the cursor that the inspector last scrolled to, and how many rows it had.
    pub inspected: [Option<(Witness, usize)>; 2],
    /// Whether the diff has scrolled to its first edit.
    pub diff_is_placed: bool,
    /// The filter as it is being typed, and what was wrong with it.
    pub draft: String,
    pub mistake: Option<String>,
}

impl ViewState {
    /// Makes each list scroll to the selection again, as it must in a pane of another size.
    pub fn forget_scrolling(&mut self) {
        (self.scrolled_to, self.inspected, self.diff_is_placed) = Default::default();
    }
}

/// Two programs, what is known of both so far, and the rules that pair their kernels.
type Mapped = ([Same<Timeline>; 2], Option<[Same<Insight>; 2]>, String);

/// Results that belong to neither side alone.
#[derive(Clone, Default)]
pub struct Joint {
    pub grid: Cached<[Same<GridData>; 2], GridData>,
    pub site: Cached<[Same<SiteData>; 2], Option<Arc<Heatmap>>>,
    pub heat: Cached<[Same<Heat>; 2], Option<Arc<Heatmap>>>,
    pub lineup: Cached<(Vec<Same<Launch>>, Same<Model>), Lineup>,
    pub sweep: Cached<(Same<Sweep>, Same<Model>), Results>,
    pub programs: Cached<Mapped, Result<ProgramComparison, String>>,
}
