//! The sweep view: time or a metric at each point of a sweep. The user picks A and B from the
//! points.

mod plot;
mod points;
mod quantity;

use std::io;
use std::sync::Arc;

use eframe::egui::{Key, Rect, Ui};
use lanescope_analysis::sweep::Results;
use lanescope_analysis::tables::{self, Table};

use crate::background::ByAddress;
use crate::opened::Opened;
use crate::state::{Scope, ViewState};
use crate::view_kit::{Descriptor, Draw, ExportFlags, Scene, Subject, Tab};
use crate::widgets::menu::pick;
use crate::widgets::notice::notice;
use crate::widgets::pane::{divide, split, within};
use quantity::{Quantity, name};

const HELP: &str = "Time or a metric at each point of a sweep. Click a point or a row to show its launch as A, \
    or Shift-click to show it as B. A point's efficiency is the best time for its size of \
    problem, divided by its own time.";

pub const VIEW: Descriptor = Descriptor {
    key: Some(Key::S),
    subject: Subject::Sweep,
    tab: Tab::First,
    has_side_panes: false,
    min_size: |_| [1100.0, 520.0],
    apply_flags,
    ..Descriptor::new("Sweep", HELP, Draw::Whole(show), write_table)
};

/// What is plotted. The default is time, against the axis that has the most values.
#[derive(Clone, Default)]
struct SweepState {
    axis: Option<usize>,
    quantity: Option<Quantity>,
}

impl ViewState for SweepState {
    const SCOPE: Scope = Scope::Trace;
}

fn trace(opened: &[Opened]) -> Option<&Opened> {
    opened.iter().find(|side| side.sweep.is_some())
}

fn query_results(scene: &mut Scene) -> Option<Arc<Results>> {
    let trace = trace(scene.opened)?;
    let key = (ByAddress(trace.sweep.clone()?), ByAddress(scene.model.clone()));
    let launches = trace.launches.clone();
    scene.queries.of_trace.get_exact(scene.runner, key, move |(sweep, model)| {
        Results::new(&sweep.0, &launches, &model.0)
    })
}

fn show(ui: &mut Ui, scene: &mut Scene, rect: Rect) {
    let Some((results, trace)) = query_results(scene).zip(trace(scene.opened)) else {
        return notice(ui, rect, "Analysing every point…");
    };
    let [left, right] = split(ui, rect, 0, &mut scene.state.layout.plot_beside_points, "sweep");
    let axes = &results.sweep.axes;
    let state = scene.state.view::<SweepState>();
    let longest = (0..axes.len())
        .max_by_key(|&axis| (axes[axis].values.len(), results.numbers(axis).is_some()));
    let axis = state.axis.filter(|&axis| axis < axes.len()).or(longest);
    let mut quantity = state.quantity.unwrap_or(Quantity::default_for(&results));
    let Some(mut axis) = axis else { return notice(ui, rect, "This sweep has no axis.") };
    let body = scene.pane(ui, left, "Sweep", None, |ui, scene| {
        pick(ui, "Axis", &mut axis, &Vec::from_iter(0..axes.len()), |axis| {
            format!("against {}", axes[axis].name)
        });
        let metrics = results.metrics.iter().copied().map(Quantity::Metric);
        pick(
            ui,
            "Quantity",
            &mut quantity,
            &[Quantity::Estimate, Quantity::Time].into_iter().chain(metrics).collect::<Vec<_>>(),
            name,
        );
        *scene.state.view() = SweepState { axis: Some(axis), quantity: Some(quantity) };
    });
    let point_of = |side: &Opened| {
        let launch = trace.position(&side.launches[side.index()])?;
        results.sweep.points.iter().position(|point| point.launch == Some(launch))
    };
    let open_points: Vec<_> = scene.opened.iter().map(point_of).collect();
    let clicked =
        within(ui, body, "plot", |ui| plot::show(ui, &results, axis, quantity, &open_points));

    let height = 66.0 + 23.0 * results.portability.len() as f32;
    let [above, below] = if results.portability.is_empty() {
        [right; 2]
    } else {
        divide(right, 1, (right.height() - height).max(right.height() * 0.6))
    };
    let body = scene.pane(ui, above, "Points", None, |_, _| {});
    let sorting = scene.state.view::<points::PointsSorting>();
    let clicked = clicked.or(within(ui, body, "points", |ui| {
        points::show(ui, &results, quantity, &open_points, sorting)
    }));
    if !results.portability.is_empty() {
        let body = scene.pane(ui, below, "Performance portability", None, |_, _| {});
        within(ui, body, "portability", |ui| points::show_portability(ui, &results));
    }
    if let Some(launch) = clicked.and_then(|point| results.sweep.points[point].launch) {
        scene.show_launch(
            usize::from(ui.input(|input| input.modifiers.shift)),
            Some(trace.at(launch)),
        );
    }
}

fn write_table(table: &mut Table, scene: &mut Scene) -> io::Result<()> {
    query_results(scene).map_or(Ok(()), |results| tables::sweep(table, &results))
}

fn apply_flags(scene: &mut Scene, flags: &ExportFlags) -> Result<(), String> {
    let Some(results) = query_results(scene) else { return Ok(()) };
    let find = |noun: &str, wanted: Option<&str>, names: Vec<String>| {
        let position = |wanted| {
            names.iter().position(|name| name == wanted).ok_or_else(|| {
                format!("the sweep has no {noun} `{wanted}`; it has {}", names.join(", "))
            })
        };
        wanted.map(position).transpose()
    };
    let axis = find(
        "axis",
        flags.axis,
        results.sweep.axes.iter().map(|axis| axis.name.clone()).collect(),
    )?;
    let metric = find(
        "metric",
        flags.plot,
        results.metrics.iter().map(|metric| metric.to_string()).collect(),
    )?;
    *scene.state.view() =
        SweepState { axis, quantity: metric.map(|index| Quantity::Metric(results.metrics[index])) };
    Ok(())
}
