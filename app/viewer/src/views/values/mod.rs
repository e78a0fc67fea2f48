//! The values view: what `watch` and `snapshot` annotations recorded.

mod histogram;
mod plots;
mod snapshot;
mod watches;

use std::io;
use std::sync::Arc;

use eframe::egui::{Key, Rect, Ui};
use lanescope_analysis::Measure;
use lanescope_analysis::tables::{self, Table};
use lanescope_analysis::views::Level;

use super::grid::{Colouring, GridData, query_grid, show_grid};
use crate::background::QueryRunner;
use crate::state::AnalysedLaunch;
use crate::view_kit::{Descriptor, Draw, ExportFlags, Scene};
use crate::widgets::notice::notice;
use crate::widgets::pane::{columns, divide};
use snapshot::{SnapshotState, query_snapshot};
use watches::{current_watch, watch_menu};

const HELP: &str = "What `watch` and `snapshot` annotations recorded. While you step, it shows the values at the \
    cursor. Otherwise it shows each item's last value. Click a bar of the histogram to filter \
    for its items.";

pub const VIEW: Descriptor = Descriptor {
    key: Some(Key::Num8),
    min_size: |_| [760.0, 560.0],
    apply_flags,
    ..Descriptor::new("Values", HELP, Draw::Whole(show), write_table)
};

fn show(ui: &mut Ui, scene: &mut Scene, rect: Rect) {
    let has_watch = scene.launches.iter().any(|analysed| current_watch(analysed).is_some());
    let has_snapshot =
        scene.launches.iter().any(|analysed| !analysed.launch().steps.snapshots().is_empty());
    let [top, bottom] =
        if has_watch && has_snapshot { divide(rect, 1, rect.height() * 0.64) } else { [rect; 2] };
    if has_watch {
        show_watch(ui, scene, top);
    }
    if has_snapshot {
        snapshot::show(ui, scene, &columns(bottom, scene.launches.len()));
    } else if !has_watch {
        let body = scene.pane(ui, rect, "Values", None, |_, _| {});
        let advice = "This kernel records no values. To see some, right-click a line of the source and choose to watch a value. Or add a line like one of these to the kernel:\n\n\
            `#pragma lanescope watch(sum, i)` records them for each item, every time that it passes.\n\
            `#pragma lanescope snapshot(tile)` records the array for each group.\n\n\
            Without annotations, the Buffers view shows the inputs and outputs, and the Grid shows the outcomes of \
            branches and the trip counts of loops.";
        notice(ui, body, advice);
    }
}

fn query_watch(
    analysed: &mut AnalysedLaunch,
    runner: &QueryRunner,
    measure: Measure,
) -> Option<Arc<GridData>> {
    query_grid(analysed, runner, Colouring::new(analysed, Some(current_watch(analysed)?), measure))
}

fn show_watch(ui: &mut Ui, scene: &mut Scene, rect: Rect) {
    let measure = *scene.measure;
    let grids = scene.query_each(|analysed, runner| query_watch(analysed, runner, measure));
    // Until the watch's grid is ready, the query may still return the grid of a metric.
    let grids: Vec<_> = grids
        .into_iter()
        .map(|grid| grid.filter(|grid| grid.values.readings().is_some()))
        .collect();
    let repeats = grids
        .iter()
        .flatten()
        .any(|grid| grid.values.readings().is_some_and(|readings| readings.visits > 1));
    let [top, bottom] = divide(rect, 1, rect.height() * 0.6);
    for (side, rect) in columns(top, grids.len()).into_iter().enumerate() {
        let body = scene
            .pane(ui, rect, "Watched value", Some(side), |ui, scene| watch_menu(ui, scene, side));
        if current_watch(scene.launches[side]).is_none() {
            notice(ui, body, "This launch watches nothing.");
        }
        show_grid(ui, scene, side, body, &grids, &mut Some(Level::Item));
    }
    let panes = columns(bottom, 2 + usize::from(repeats));
    histogram::show(ui, scene, panes[0], &grids);
    plots::by_item(ui, scene, panes[1], &grids);
    if repeats {
        plots::by_visit(ui, scene, panes[2]);
    }
}

fn write_table(table: &mut Table, scene: &mut Scene) -> io::Result<()> {
    let measure = *scene.measure;
    let array = scene.state.view::<SnapshotState>().array.clone();
    scene.write_each(table, |table, analysed, runner| {
        if array.is_none() && current_watch(analysed).is_some() {
            let grid = query_watch(analysed, runner, measure)?;
            return Some(tables::readings(table, analysed.launch(), grid.values.readings()?));
        }
        let snapshot = query_snapshot(analysed, runner, array.as_deref())?;
        Some(tables::snapshot(table, analysed.launch(), snapshot.group, &snapshot.contents))
    })
}

fn apply_flags(scene: &mut Scene, flags: &ExportFlags) -> Result<(), String> {
    scene.state.view::<SnapshotState>().array = flags.snapshot.map(str::to_owned);
    Ok(())
}
