//! The history view: every run of the file that is being edited.

use std::io;
use std::sync::Arc;

use eframe::egui::{Align, Button, Grid, Key, Label, Layout, Rect, ScrollArea, Ui};
use egui_plot::{Line, MarkerShape, Points};
use lanescope_analysis::compare::{Correctness, RunSummary};
use lanescope_analysis::tables::Table;
use lanescope_analysis::words;

use crate::state::Run;
use crate::theme::{self, BODY, GAP, Palette, SMALL};
use crate::view_kit::run_status::{bugs_status, outputs_status};
use crate::view_kit::{Descriptor, Draw, Scene, Subject, Tab, ViewAction};
use crate::widgets::chart::{self, ChartAxis};
use crate::widgets::legend;
use crate::widgets::notice::notice;
use crate::widgets::pane::{LETTERS, divide, within};
use crate::widgets::text::{capitalised, styled};

const HELP: &str = "Every run since the kernel or launch file was opened. Each run's outputs are held to the \
    baseline's, which is the first run until you pin another. Any run can be shown as A or B, be saved, or \
    give its source back.";

pub const VIEW: Descriptor = Descriptor {
    key: Some(Key::H),
    subject: Subject::Trace,
    tab: Tab::WhileOpen,
    has_side_panes: false,
    min_size: |_| [900.0, 500.0],
    ..Descriptor::new("History", HELP, Draw::Whole(show), write_table)
};

pub const PLOT_TITLE: &str = "Estimated time of each run";

/// A run's index, with its summary once that is ready.
type Row = (usize, Option<Arc<RunSummary>>);

fn query_rows(scene: &mut Scene) -> Vec<Row> {
    let Some(shown) = scene.launches.last() else { return Vec::new() };
    let like = scene.runs.like(shown.launch());
    like.into_iter()
        .map(|index| (index, scene.runs.summary(index, scene.runner, scene.model)))
        .collect()
}

fn show(ui: &mut Ui, scene: &mut Scene, rect: Rect) {
    let rows = query_rows(scene);
    if rows.is_empty() {
        let body = scene.pane(ui, rect, "Runs", None, |_, _| {});
        return notice(ui, body, "Open a kernel or a launch file, and each save adds a run here.");
    }
    let [top, bottom] = divide(rect, 1, rect.height() * 0.48);
    let body = scene.pane(ui, top, PLOT_TITLE, None, |_, _| {});
    within(ui, body, "plot", |ui| plot(ui, scene, &rows));
    let body = scene.pane(ui, bottom, "Runs", None, |_, _| {});
    within(ui, body, "runs", |ui| {
        ScrollArea::both().auto_shrink(false).show(ui, |ui| {
            Grid::new("runs").spacing([GAP * 2.5, GAP * 0.75]).show(ui, |ui| {
                for title in ["Run", "Estimated", "Bound by", "Outputs", "Bugs"] {
                    ui.label(styled(title, theme::strong(SMALL + 1.0), Palette::of(ui).weak));
                }
                ui.end_row();
                rows.iter().rev().for_each(|own| row(ui, scene, own));
            });
        });
    });
}

fn plot(ui: &mut Ui, scene: &Scene, rows: &[Row]) {
    let palette = Palette::of(ui);
    let timed = (0..).zip(rows).filter_map(|(place, (_, summary))| {
        let summary = summary.as_ref()?;
        Some((f64::from(place), summary.time_ns? as f64, summary))
    });
    let timed = Vec::from_iter(timed);
    let top = timed.iter().map(|own| own.1).fold(1.0, f64::max);
    let (size, unit) = if top >= 1e6 { (1e6, "ms") } else { (1e3, "µs") };
    let room = legend::row(ui, |ui| {
        let gpu = scene.model.estimated_gpu().unwrap_or("no GPU");
        legend::note(
            ui,
            &format!(
                "● right, or the baseline    ✕ wrong outputs or a bug    ○ not checked    Estimated for {gpu}"
            ),
        );
    });
    let names = Vec::from_iter(rows.iter().map(|(index, _)| scene.runs.all[*index].name()));
    let axes = [
        ChartAxis {
            title: "",
            ends: [-0.4, rows.len() as f64 - 0.6],
            is_whole: true,
            names: &names,
        },
        ChartAxis { title: unit, ends: [0.0, top / size * 1.12], is_whole: false, names: &[] },
    ];
    chart::labelled(ui, room, "Chart of the runs", axes, |plot| {
        let points = Vec::from_iter(timed.iter().map(|&(place, time, _)| [place, time / size]));
        plot.line(Line::new("", points.clone()).color(palette.faint).allow_hover(false));
        for (point, (.., summary)) in points.into_iter().zip(&timed) {
            let (shape, colour, is_filled) = match summary.correctness {
                _ if summary.bugs > 0 => (MarkerShape::Cross, palette.bug, true),
                Correctness::Different | Correctness::NotAsExpected => {
                    (MarkerShape::Cross, palette.bug, true)
                }
                _ if summary.possible_bugs > 0 => (MarkerShape::Cross, palette.warning, true),
                Correctness::Same | Correctness::AsExpected => {
                    (MarkerShape::Circle, palette.good, true)
                }
                Correctness::Baseline => (MarkerShape::Circle, palette.weak, true),
                _ => (MarkerShape::Circle, palette.warning, false),
            };
            plot.points(
                Points::new("", vec![point])
                    .shape(shape)
                    .color(colour)
                    .filled(is_filled)
                    .radius(6.0)
                    .allow_hover(false),
            );
        }
    });
}

fn row(ui: &mut Ui, scene: &mut Scene, (index, summary): &Row) {
    let palette = Palette::of(ui);
    let run = scene.runs.all[*index].clone();
    let baseline = scene.runs.baseline(*index);
    let cell = |ui: &mut Ui, text: String, colour| {
        ui.add(Label::new(styled(text, theme::text(BODY), colour)).selectable(true))
    };
    cell(ui, capitalised(&run.name()), palette.text);
    if let Some(summary) = summary {
        let time = styled(
            summary.time_ns.map_or("none".to_owned(), words::about),
            theme::code(BODY),
            palette.text,
        );
        ui.add(Label::new(time).selectable(true));
        cell(ui, capitalised(summary.bound), palette.weak);
        let (status, colour) =
            outputs_status(palette, summary.correctness, &scene.runs.all[baseline].name());
        cell(ui, status, colour)
            .on_hover_text(format!("With the baseline as A: {}", summary.details));
        let (bugs, colour) =
            bugs_status(palette, summary).unwrap_or(("None".to_owned(), palette.weak));
        cell(ui, bugs, colour);
    } else {
        (0..4).for_each(|_| drop(cell(ui, "…".to_owned(), palette.faint)));
    }
    if scene.is_interactive {
        ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
            buttons(ui, scene, *index, &run, baseline == *index)
        });
    }
    ui.end_row();
}

fn buttons(ui: &mut Ui, scene: &mut Scene, index: usize, run: &Run, is_baseline: bool) {
    ui.spacing_mut().item_spacing.x = GAP / 2.0;
    let mut button = |label: &str, is_on: bool, help: &str| {
        let response = ui.add(Button::new(label).selected(is_on)).on_hover_text(help);
        let name = format!("{label}: {}", run.name());
        response.widget_info(|| {
            eframe::egui::WidgetInfo::labeled(eframe::egui::accesskit::Role::Button, true, &name)
        });
        response.clicked()
    };
    for (side, letter) in LETTERS.into_iter().enumerate() {
        let is_shown = scene
            .launches
            .get(side)
            .is_some_and(|own| Arc::ptr_eq(&own.analysis.launch, run.launch()));
        if button(&format!("Show as {letter}"), is_shown, "Show this run in the other views") {
            scene.show_launch(side, Some(run.opened.clone()));
        }
    }
    if button("Pin as baseline", is_baseline, "Hold the outputs of the other runs to this one's") {
        scene.runs.pin(index);
    }
    if button("Save…", false, "Save this run as a trace") {
        scene.emit(Some(ViewAction::SaveTrace(run.launch().clone())));
    }
    if button("Copy source", false, "Copy the kernel's file as it was in this run") {
        scene.runner.ctx.copy_text(run.launch().sources[0].text.clone());
    }
    if run.number.is_some()
        && button("Restore source", false, "Write this run's source back to its files")
    {
        scene.emit(Some(ViewAction::RestoreSource(run.launch().clone())));
    }
}

fn write_table(table: &mut Table, scene: &mut Scene) -> io::Result<()> {
    for (index, summary) in query_rows(scene) {
        let Some(summary) = summary else { continue };
        table.of(&scene.runs.all[index].name()).heading(&[
            "estimated_ns",
            "bound",
            "bugs",
            "outputs",
        ])?;
        let time = summary.time_ns.map(|own| own.to_string()).unwrap_or_default();
        table.add_row([&time, summary.bound, &summary.bugs.to_string(), &summary.details])?;
    }
    Ok(())
}
