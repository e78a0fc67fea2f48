//! The size, scale and theme that a picture is drawn with.

use std::ops::RangeInclusive;

use eframe::egui::{Vec2, vec2};

use crate::theme::Theme;
use crate::workspace::Workspace;

/// The allowed widths and heights of a picture, in pixels.
pub const SIDES: RangeInclusive<u32> = 64..=16384;

pub struct RenderSettings {
    pub size: [u32; 2],
    /// Pixels per point.
    pub scale: f32,
    pub theme: Theme,
    pub with_bars: bool,
}

impl RenderSettings {
    /// Chooses the scale for a picture of `size`. Text grows in a large picture, and shrinks in a
    /// small one until the panes fit.
    pub fn fitting(workspace: &Workspace, size: [u32; 2], theme: Theme, with_bars: bool) -> Self {
        let least = if with_bars {
            [1280.0, 720.0]
        } else if workspace.state.figure.pane.is_some() {
            [400.0 + 240.0 * workspace.slots.len() as f32, 360.0]
        } else {
            (workspace.view.descriptor().min_size)(workspace.slots.len())
        };
        let fit = |points: [f32; 2]| (size[0] as f32 / points[0]).min(size[1] as f32 / points[1]);
        let usual =
            if workspace.state.figure.pane.is_some() { [960.0, 540.0] } else { [1600.0, 900.0] };
        Self { size, scale: fit(usual).max(1.0).min(fit(least)), theme, with_bars }
    }

    pub fn points(&self) -> Vec2 {
        vec2(self.size[0] as f32, self.size[1] as f32) / self.scale
    }
}
