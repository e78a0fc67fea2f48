//! The table of the host's operators, with the time on devices that each caused.

use std::io;

use eframe::egui::Ui;
use lanescope_analysis::program::Operator;
use lanescope_analysis::tables;
use lanescope_analysis::words::{count, duration};
use lanescope_trace::timeline::{CommandId, CommandKind};

use crate::state::Program;
use crate::theme::Palette;
use crate::widgets::table::{Column, Row, SortKey, Sorting, Table};
use crate::widgets::text;

const COLUMNS: [Column; 5] = [
    Column::number("Calls", 56.0),
    Column::number("Device, own", 96.0),
    Column::number("Device, all", 88.0),
    Column::number("Host", 72.0),
    Column::number("Enqueued", 84.0),
];

/// In the order of the columns.
fn numbers(operator: &Operator) -> [u64; 5] {
    [
        operator.calls,
        operator.own_device_ns,
        operator.device_ns,
        operator.host_ns,
        operator.commands,
    ]
}

/// Draws the table. If a row was clicked, returns its costliest call.
pub fn show(
    ui: &mut Ui,
    program: &Program,
    operators: &[Operator],
    sorting: &mut Sorting,
) -> Option<CommandId> {
    let palette = Palette::of(ui);
    let Some(longest) = operators.first().map(|own| own.own_device_ns.max(1)) else {
        let why = "No work on a device is known to come from within another call of the host. \
            PyTorch's profiler records such operators.";
        text::paragraph(ui, why, palette.weak);
        return None;
    };
    let selected = program.selected.map(|id| &program.timeline.command(id).name);
    let row = |index: usize| {
        let operator = &operators[index];
        let [calls, own, all, host, enqueued] = numbers(operator);
        Row {
            name: operator.name.to_string(),
            cells: vec![
                (count(calls), palette.text),
                (if own == 0 { "–".to_owned() } else { duration(own) }, palette.text),
                (duration(all), palette.text),
                (duration(host), palette.weak),
                (count(enqueued), palette.weak),
            ],
            bars: vec![(own as f32 / longest as f32, palette.command(CommandKind::Launch).0)],
            is_selected: selected == Some(&operator.name),
        }
    };
    let key = |index: usize, title: &str| match COLUMNS.iter().position(|own| own.title == title) {
        Some(column) => numbers(&operators[index])[column].into(),
        None => SortKey::from(&*operators[index].name),
    };
    let table = Table { title: "Operator", columns: &COLUMNS, rows: operators.len() };
    Some(operators[table.show_sorted(ui, sorting, key, row)?].costliest)
}

pub fn write(table: &mut tables::Table, operators: &[Operator]) -> io::Result<()> {
    table.heading(&["operator", "calls", "own_device_ns", "device_ns", "host_ns", "commands"])?;
    operators.iter().try_for_each(|own| {
        table.add_row(
            [own.name.to_string()].into_iter().chain(numbers(own).map(|number| number.to_string())),
        )
    })
}
