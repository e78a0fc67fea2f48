//! The tables beside the plot: the points of the sweep, and their performance portability.

use eframe::egui::Ui;
use lanescope_analysis::sweep::Results;

use super::quantity::{Quantity, amount, name};
use crate::state::ViewState;
use crate::theme::Palette;
use crate::widgets::pane::LETTERS;
use crate::widgets::table::{Column, Row, SortKey, Sorting, Table};
use crate::widgets::text;

#[derive(Clone, Default)]
pub struct PointsSorting(Sorting);

impl ViewState for PointsSorting {}

/// The first error in a failure's message, or else its first line, without any `FILE:LINE` prefix.
fn failure_summary(fault: &str) -> String {
    let line = fault
        .lines()
        .find(|line| line.contains("error: "))
        .or(fault.lines().next())
        .unwrap_or_default();
    let placed = line
        .split_once(": ")
        .filter(|(place, _)| place.contains(':') && place.ends_with(char::is_numeric));
    placed.map_or(line, |(_, rest)| rest).replace('`', "")
}

/// `open_points` has each side's point.
pub fn show(
    ui: &mut Ui,
    results: &Results,
    quantity: Quantity,
    open_points: &[Option<usize>],
    sorting: &mut PointsSorting,
) -> Option<usize> {
    let palette = Palette::of(ui);
    let title = text::capitalised(&name(quantity));
    let width = (7.0 * title.len() as f32 + 12.0).max(76.0);
    let columns = [
        Column::words("", 34.0),
        Column::number(&title, width),
        Column::number("Efficiency", 76.0),
        Column::words("Outputs", (ui.available_width() - width - 300.0).max(110.0)),
    ];
    let top =
        results.rows.iter().filter_map(|row| quantity.of(row)).fold(f64::MIN_POSITIVE, f64::max);
    let basis =
        if let Quantity::Metric(_) = quantity { Quantity::default_for(results) } else { quantity };
    let efficiency = |index: usize| {
        let row = &results.rows[index];
        match row.estimate.filter(|_| basis == Quantity::Estimate) {
            Some(estimate) => (estimate.efficiency, estimate.rank == Some(1)),
            None => (row.efficiency, row.is_near_best),
        }
    };
    let key = |index: usize, title: &str| {
        let row = &results.rows[index];
        match title {
            "Point" => SortKey::from(results.sweep.points[index].name.as_str()),
            "" => u64::from(!open_points.contains(&Some(index))).into(),
            "Efficiency" => efficiency(index).0.unwrap_or(0.0).into(),
            "Outputs" => u64::from(row.fault.is_none()).into(),
            _ => quantity.of(row).unwrap_or(f64::INFINITY).into(),
        }
    };
    let row = |index: usize| {
        let row = &results.rows[index];
        let side = open_points.iter().position(|&point| point == Some(index));
        let value = quantity.of(row);
        let outputs = match (&row.fault, row.agrees) {
            (Some(fault), Some(false)) => {
                (format!("✗ differ, {}", fault.replace('`', "")), palette.bug)
            }
            (Some(fault), _) => (failure_summary(fault), palette.warning),
            (None, Some(_)) => ("✓ agree".to_owned(), palette.good),
            (None, None) => ("none to compare with".to_owned(), palette.weak),
        };
        let (efficiency, is_best) = efficiency(index);
        let cells = vec![
            side.map_or((String::new(), palette.text), |side| {
                (LETTERS[side].to_owned(), palette.sides[side])
            }),
            (value.map_or("–".to_owned(), |value| amount(quantity, value)), palette.text),
            (
                efficiency.map_or("–".to_owned(), |share| format!("{:.0}%", 100.0 * share)),
                if is_best { palette.good } else { palette.weak },
            ),
            outputs,
        ];
        let bars = vec![((value.unwrap_or(0.0) / top) as f32, palette.faint)];
        Row {
            name: results.sweep.points[index].name.clone(),
            cells,
            bars,
            is_selected: side.is_some(),
        }
    };
    Table { title: "Point", columns: &columns, rows: results.rows.len() }.show_sorted(
        ui,
        &mut sorting.0,
        key,
        row,
    )
}

pub fn show_portability(ui: &mut Ui, results: &Results) {
    let palette = Palette::of(ui);
    let row = |index: usize| {
        let choice = &results.portability[index];
        let name =
            if choice.label.is_empty() { "the only one".to_owned() } else { choice.label.clone() };
        Row {
            name,
            cells: vec![(format!("{:.2}", choice.value), palette.text)],
            bars: vec![(choice.value as f32, palette.value)],
            is_selected: false,
        }
    };
    let columns = [Column::number("Harmonic mean over the devices", 210.0)];
    Table { title: "Choice", columns: &columns, rows: results.portability.len() }.show(ui, row);
}
