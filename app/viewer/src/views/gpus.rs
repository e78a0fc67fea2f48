//! The GPUs view: the estimates of one launch, or of two, on every built-in GPU.

use std::io;
use std::sync::Arc;

use eframe::egui::{Key, Rect, Ui};
use lanescope_analysis::compare::GpuRow;
use lanescope_analysis::tables::{self, Table};
use lanescope_analysis::words;

use crate::background::ByAddress;
use crate::state::ViewState;
use crate::theme::Palette;
use crate::view_kit::{Descriptor, Draw, Scene, Tab, ViewAction};
use crate::widgets::notice::notice;
use crate::widgets::pane::within;
use crate::widgets::table::{self, Column, Row, SortKey, Sorting};
use crate::widgets::text::capitalised;

const HELP: &str = "The estimated time on each GPU. With two launches, it shows where B is faster and where it is \
    slower. Click a GPU to choose it.";

pub const VIEW: Descriptor = Descriptor {
    key: Some(Key::G),
    tab: Tab::WhileOpen,
    has_side_panes: false,
    min_size: |_| [900.0, 500.0],
    ..Descriptor::new("GPUs", HELP, Draw::Whole(show), write_table)
};

const ONE: [Column; 3] = [
    Column::number("Estimated time", 120.0),
    Column::words("Bound by", 160.0),
    Column::number("Occupancy", 90.0),
];
const PAIR: [Column; 5] = [
    Column::words("B is", 140.0),
    Column::number("A, estimated", 100.0),
    Column::words("A is bound by", 150.0),
    Column::number("B, estimated", 100.0),
    Column::words("B is bound by", 150.0),
];

#[derive(Clone, Default)]
struct GpusState(Sorting);

impl ViewState for GpusState {}

fn sort_key<'a>(row: &'a GpuRow, title: &str) -> SortKey<'a> {
    let own = &row.estimates[usize::from(title.starts_with("B,") || title.starts_with("B is"))];
    match title {
        "GPU" => row.model.description.as_str().into(),
        "B is" => (own.time_ns as f64 / row.estimates[0].time_ns.max(1) as f64).into(),
        "Occupancy" => (f64::from(own.occupancy.warps) / f64::from(own.occupancy.of)).into(),
        _ if title.ends_with(" by") => own.bound_label().into(),
        _ => own.time_ns.into(),
    }
}

fn query_rows(scene: &mut Scene) -> Option<Arc<Vec<GpuRow>>> {
    let launches: Vec<_> =
        scene.launches.iter().map(|side| ByAddress(side.analysis.launch.clone())).collect();
    scene.queries.of_trace.get_exact(scene.runner, launches, |launches| {
        GpuRow::all(&Vec::from_iter(launches.iter().map(|launch| &*launch.0)))
    })
}

fn show(ui: &mut Ui, scene: &mut Scene, rect: Rect) {
    let body = scene.pane(ui, rect, "On each GPU", None, |_, _| {});
    let Some(rows) = query_rows(scene) else {
        return notice(ui, body, "Estimating for every GPU…");
    };
    let palette = Palette::of(ui);
    let is_pair = scene.launches.len() > 1;
    let longest =
        rows.iter().flat_map(|row| &row.estimates).map(|own| own.time_ns).max().unwrap_or(1);
    let chosen = scene.model.estimated_gpu().map(String::from);
    let row = |index: usize| {
        let row = &rows[index];
        let mut cells = Vec::from_iter(row.change().map(|change| match change.direction() {
            0 => (format!("= {}", change.summary()), palette.weak),
            1 => (format!("✗ {}", change.summary()), palette.bug),
            _ => (format!("✓ {}", change.summary()), palette.good),
        }));
        for estimate in &row.estimates {
            let occupancy = f64::from(estimate.occupancy.warps) / f64::from(estimate.occupancy.of);
            cells.push((estimate.time_or_refusal(), palette.text));
            cells.push((capitalised(estimate.bound_label()), palette.weak));
            cells.extend((!is_pair).then(|| (words::percent(occupancy), palette.weak)));
        }
        let colours = if is_pair { palette.sides } else { [palette.value; 2] };
        let lengths = row.estimates.iter().map(|estimate| estimate.time_ns as f32 / longest as f32);
        Row {
            name: row.model.description.clone(),
            cells,
            bars: lengths.zip(colours).collect(),
            is_selected: chosen.as_ref() == Some(&row.model.name),
        }
    };
    let columns: &[_] = if is_pair { &PAIR } else { &ONE };
    let table = table::Table { title: "GPU", columns, rows: rows.len() };
    let mut sorting = std::mem::take(&mut scene.state.view::<GpusState>().0);
    let key = |index: usize, title: &str| sort_key(&rows[index], title);
    let clicked = within(ui, body, "gpus", |ui| table.show_sorted(ui, &mut sorting, key, row));
    scene.state.view::<GpusState>().0 = sorting;
    scene.emit(clicked.map(|index| ViewAction::Model(rows[index].model.clone())));
}

fn write_table(table: &mut Table, scene: &mut Scene) -> io::Result<()> {
    let names: Vec<_> = scene.launches.iter().map(|side| side.name.clone()).collect();
    query_rows(scene).map_or(Ok(()), |rows| tables::gpus(table, &names, &rows))
}
