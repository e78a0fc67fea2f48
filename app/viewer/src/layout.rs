//! Arranges the views in the room below the bars.

use eframe::egui::{Rect, Ui};
use lanescope_analysis::Measure;

use crate::cached::Pace;
use crate::views::{self, Scene, View};
use crate::widgets::pane::{divide, split};
use crate::workspace::Workspace;

pub struct Surface<'a> {
    pub pace: &'a Pace,
    pub format: wgpu::TextureFormat,
    pub is_interactive: bool,
}

/// The workspace must have said that there is enough to draw.
pub fn show(ui: &mut Ui, workspace: &mut Workspace, rect: Rect, surface: &Surface) {
    let Workspace { sides, comparison, state, measure, view, .. } = workspace;
    let mut scene = Scene {
        sides: sides.iter_mut().filter_map(|side| side.shown.as_mut()).collect(),
        comparison: comparison.as_deref(),
        state,
        measure,
        pace: surface.pace,
        format: surface.format,
        is_interactive: surface.is_interactive,
        choice: None,
    };
    match *view {
        View::Overview => overview(ui, &mut scene, rect),
        View::Compare => compare(ui, &mut scene, rect),
        // Timelines are long, and line up when stacked.
        View::Warps => single(ui, &mut scene, View::Warps, rect, 1),
        view => single(ui, &mut scene, view, rect, 0),
    }
    if let Some((side, choice)) = scene.choice {
        workspace.choose(side, choice);
        ui.request_repaint();
    }
}

/// One view, with its sides along `axis`.
fn single(ui: &mut Ui, scene: &mut Scene, view: View, rect: Rect, axis: usize) {
    let rects = if scene.sides.len() > 1 {
        divide(rect, axis, rect.size()[axis] / 2.0).to_vec()
    } else {
        vec![rect]
    };
    let show = match view {
        View::Grid => views::grid::show,
        View::Banks => views::banks::show,
        View::Warps => views::warps::show,
        _ => views::source::show,
    };
    show(ui, scene, &rects);
}

fn overview(ui: &mut Ui, scene: &mut Scene, rect: Rect) {
    let [left, rest] = split(ui, rect, 0, &mut scene.state.splits[0], "findings");
    views::findings::show(ui, scene, left);
    if scene.sides.len() > 1 {
        let top = explain(ui, scene, rest);
        return single(ui, scene, View::Source, top, 0);
    }
    let [top, bottom] = split(ui, rest, 1, &mut scene.state.splits[1], "rows");
    let [source, banks] = split(ui, top, 0, &mut scene.state.splits[2], "top");
    let [grid, warps] = split(ui, bottom, 0, &mut scene.state.splits[3], "bottom");
    for (view, rect) in
        [(View::Source, source), (View::Banks, banks), (View::Grid, grid), (View::Warps, warps)]
    {
        single(ui, scene, view, rect, 0);
    }
}

fn compare(ui: &mut Ui, scene: &mut Scene, rect: Rect) {
    let [left, rest] = split(ui, rect, 0, &mut scene.state.splits[0], "findings");
    let top = explain(ui, scene, rest);
    views::compare::show(ui, scene, left, top);
}

/// Shows both sides in the view that explains the metric, and gives the room above it.
fn explain(ui: &mut Ui, scene: &mut Scene, rect: Rect) -> Rect {
    let view = if matches!(scene.measure, Measure::Divergent | Measure::Taken) {
        View::Warps
    } else {
        View::Banks
    };
    let [top, bottom] = split(ui, rect, 1, &mut scene.state.splits[4], "rows");
    single(ui, scene, view, bottom, 0);
    top
}

/// Where the numbers come from. It stands under every view and in every picture.
pub fn provenance(workspace: &Workspace) -> String {
    let model = &workspace.model;
    let mut coverage: Vec<_> = workspace
        .sides
        .iter()
        .map(|side| lanescope_analysis::words::coverage(side.launch()))
        .collect();
    let mut devices: Vec<_> =
        workspace.sides.iter().map(|side| side.launch().info.device.as_str()).collect();
    coverage.dedup();
    devices.dedup();
    format!(
        "Modelled for {} over {} · recorded on {}",
        model.name,
        coverage.join(" and "),
        devices.join(" and ")
    )
}
