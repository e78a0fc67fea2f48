//! The views. Each takes a rectangle for each side, and draws the sides on shared scales.

pub mod banks;
pub mod compare;
pub mod describe;
pub mod findings;
pub mod grid;
mod grid_layout;
mod highlight;
mod line_heat;
mod request;
pub mod site_banks;
pub mod source;
pub mod start;
pub mod warps;

use eframe::egui::{Rect, Ui, Vec2};
use egui_plot::Plot;
use lanescope_analysis::compare::Comparison;
use lanescope_analysis::{Line, Measure, Witness};
use lanescope_trace::named_enum;

use crate::cached::Pace;
use crate::selection::Choice;
use crate::side::Shown;
use crate::widgets::pane::{Heading, pane};
use crate::widgets::plane::Camera;

named_enum! {
    pub enum View {
        Overview = "overview",
        Source = "source",
        Grid = "grid",
        Banks = "banks",
        Warps = "warps",
        Compare = "compare",
    }
}

impl View {
    pub(crate) fn title(self) -> &'static str {
        match self {
            Self::Overview => "Overview",
            Self::Source => "Source",
            Self::Grid => "Grid",
            Self::Banks => "Banks",
            Self::Warps => "Warps",
            Self::Compare => "Compare",
        }
    }

    fn help(self) -> &'static str {
        match self {
            Self::Overview => {
                "What is slow or wrong, worst first. Click a finding to show it in every view."
            }
            Self::Source => {
                "Each line's share of the metric, for the selected group, warp, item or bank. Click a line to show only it in the other views."
            }
            Self::Grid => {
                "The whole index space, coloured by the metric. Scroll to zoom from groups to warps to items, drag to pan, \
                 double-click to reset, click to select. An item has all the passes, sectors and divergence of the requests that it is in."
            }
            Self::Banks => {
                "One request: which bank or sector each lane uses, and in which pass. For local memory, also every request of the site. \
                 Click a lane to select its item, a bank's bar to select the bank, or a request to show it. \
                 Scroll or double-click the requests to see more of them."
            }
            Self::Warps => {
                "One group in lock step. A bar's height is the warp's share of active lanes, and a cap marks wasted work. \
                 Click a step to show it; the arrow keys move on, and with Shift by barriers."
            }
            Self::Compare => {
                "How B differs from A. Click a line or a finding to select it on both sides."
            }
        }
    }
}

/// How the user has arranged the views. Both sides share it.
#[derive(Clone)]
pub struct ViewState {
    pub grid: Camera,
    /// For each side, with the request that it last moved to.
    pub site: [(Camera, Option<Witness>); 2],
    pub warps: Camera,
    /// None to follow the zoom.
    pub level: Option<grid::Level>,
    /// For each side, the line that the source last scrolled to.
    pub scrolled_to: [Option<Line>; 2],
    /// Whether the diff has scrolled to its first edit.
    pub diff_is_placed: bool,
    /// The shares of the findings, the top row, the left pane of each row, and the top row of a pair.
    pub splits: [f32; 5],
}

impl Default for ViewState {
    fn default() -> Self {
        let camera = Camera::default();
        Self {
            grid: camera,
            site: [(camera, None); 2],
            warps: camera,
            level: None,
            scrolled_to: [None; 2],
            diff_is_placed: false,
            splits: [0.225, 0.56, 0.52, 0.42, 0.48],
        }
    }
}

/// What the views draw from in one frame, and what they ask for in return.
pub struct Scene<'a> {
    pub sides: Vec<&'a mut Shown>,
    pub comparison: Option<&'a Comparison>,
    pub state: &'a mut ViewState,
    pub measure: &'a mut Measure,
    pub pace: &'a Pace,
    pub format: wgpu::TextureFormat,
    /// A picture has no controls.
    pub is_interactive: bool,
    pub choice: Option<(usize, Choice)>,
}

impl Scene<'_> {
    pub fn choose(&mut self, side: usize, choice: Choice) {
        self.choice = Some((side, choice));
    }

    /// Draws the frame of a view's pane, for one side or for all, and gives the room inside.
    fn pane(
        &mut self,
        ui: &mut Ui,
        rect: Rect,
        view: View,
        title: &str,
        side: Option<usize>,
        controls: impl FnOnce(&mut Ui, &mut Self),
    ) -> Rect {
        let side =
            side.filter(|_| self.sides.len() > 1).map(|side| (side, self.sides[side].name.clone()));
        let help = if self.is_interactive { view.help() } else { "" };
        let heading =
            Heading { title, side: side.as_ref().map(|(side, name)| (*side, name.as_str())), help };
        pane(ui, rect, &heading, |ui| {
            if self.is_interactive {
                controls(ui, self);
            }
        })
    }

    /// The name of a side's widget, for screen readers and tests.
    fn name(&self, widget: &str, side: usize) -> String {
        if self.sides.len() > 1 {
            format!("{widget} {}", ["A", "B"][side])
        } else {
            widget.to_owned()
        }
    }
}

/// A bare chart of this size, whose bounds follow the view that it belongs to.
fn still_plot<'a>(size: Vec2, [left, right]: [f64; 2], top: f64) -> Plot<'a> {
    Plot::new("chart")
        .min_size(Vec2::ZERO)
        .width(size.x)
        .height(size.y)
        .set_margin_fraction(Vec2::ZERO)
        .default_x_bounds(left, right)
        .default_y_bounds(0.0, top)
        .reset()
        .show_axes(false)
        .show_grid(false)
        .show_background(false)
        .show_x(false)
        .show_y(false)
        .show_crosshair(false)
        .allow_zoom(false)
        .allow_scroll(false)
        .allow_drag(false)
        .allow_boxed_zoom(false)
}
