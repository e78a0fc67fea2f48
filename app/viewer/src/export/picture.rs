//! What an export is to show.

use lanescope_analysis::Measure;
use lanescope_analysis::views::{Moment, Traffic};

use crate::theme::Theme;
use crate::view_kit::Form;
use crate::view_list::View;

/// A field that is `None` takes its value from the worst finding. Numbers and names refer to launch
/// A.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Picture {
    pub(crate) view: View,
    /// In pixels, each within [`SIDES`](super::SIDES).
    pub size: [u32; 2],
    pub theme: Theme,
    /// Whether to draw the whole window, with its bars and side panes.
    pub with_bars: bool,
    /// The heading of the only pane to draw.
    pub pane: Option<String>,
    pub title: Option<String>,
    /// What to call A and B.
    pub names: [Option<String>; 2],
    pub moment: Option<Moment>,
    pub form: Option<Form>,
    pub line: Option<u32>,
    pub group: Option<u32>,
    pub warp: Option<usize>,
    /// The linear local id of a work-item.
    pub item: Option<usize>,
    /// The step to put the cursor at, counted from the group's first.
    pub step: Option<usize>,
    pub measure: Option<Measure>,
    pub filter: Option<String>,
    /// The text of a branch's condition, a watch or a snapshot.
    pub value: Option<String>,
    /// Such as `tile[3][0]`.
    pub element: Option<String>,
    pub buffer: Option<String>,
    pub traffic: Option<Traffic>,
    pub over_time: bool,
    pub difference: bool,
    /// The start and end of the part of the timeline to show, in nanoseconds.
    pub time: Option<[f64; 2]>,
    /// Rules that count several kernels of two programs as one.
    pub map: Vec<String>,
    /// The axis of a sweep to plot against. `plot` names a metric to plot in place of time.
    pub axis: Option<String>,
    pub plot: Option<String>,
}

impl Picture {
    /// A picture of 1600 × 900 pixels, in the light theme.
    pub fn new(view: View) -> Self {
        Self {
            view,
            size: [1600, 900],
            theme: Theme::Light,
            with_bars: false,
            pane: None,
            title: None,
            names: [None, None],
            moment: None,
            form: None,
            line: None,
            group: None,
            warp: None,
            item: None,
            step: None,
            measure: None,
            filter: None,
            value: None,
            element: None,
            buffer: None,
            traffic: None,
            over_time: false,
            difference: false,
            time: None,
            map: Vec::new(),
            axis: None,
            plot: None,
        }
    }
}
