//! A program's launches, summed by kernel.

use eframe::egui::{Color32, Ui};
use lanescope_analysis::report::KernelRow;
use lanescope_analysis::views::worst_launch;
use lanescope_analysis::words::{count, duration};
use lanescope_trace::Timing;
use lanescope_trace::timeline::{CommandId, CommandKind};

use crate::queries::RankedFindings;
use crate::state::Program;
use crate::theme::Palette;
use crate::view_kit::card::findings_summary;
use crate::widgets::table::{Column, Row, SortKey, Sorting, Table};
use crate::widgets::text;

const COLUMNS: [Column; 6] = [
    Column::number("Launches", 78.0),
    Column::number("Total", 72.0),
    Column::words("Traced", 180.0),
    Column::number("Median", 72.0),
    Column::number("Min", 72.0),
    Column::number("Max", 72.0),
];

/// The kernel's traced launch with the worst finding, or else its first traced launch.
fn representative_launch(row: &KernelRow, findings: Option<&RankedFindings>) -> Option<usize> {
    let worst = findings
        .and_then(|findings| worst_launch(&findings.of_launches, row.traced.iter().copied()));
    worst.or(row.traced.first().copied())
}

fn tracing_status(
    palette: &Palette,
    row: &KernelRow,
    findings: Option<&RankedFindings>,
) -> (String, Color32) {
    match (representative_launch(row, findings), findings) {
        (Some(launch), Some(findings)) => findings_summary(palette, &findings.of_launches[launch])
            .unwrap_or(("✓ no findings within it".to_owned(), palette.good)),
        (Some(_), None) => ("analysing…".to_owned(), palette.weak),
        (None, _) if row.untraced.is_empty() => ("no".to_owned(), palette.faint),
        (None, _) => ("tracing failed".to_owned(), palette.warning),
    }
}

/// Draws the table. If a kernel was clicked, returns one of its launches.
pub fn show(
    ui: &mut Ui,
    program: &Program,
    kernels: &[KernelRow],
    findings: Option<&RankedFindings>,
    sorting: &mut Sorting,
) -> Option<CommandId> {
    let palette = Palette::of(ui);
    let selected = program.selected.map(|id| program.timeline.command(id));
    let Some(longest) = kernels.first().map(|row| row.total_ns.max(1)) else {
        text::paragraph(ui, "The trace names no kernel.", palette.weak);
        return None;
    };
    let has_traces = kernels.iter().any(|row| row.traced.len() + row.untraced.len() > 0);
    let columns: Vec<_> =
        COLUMNS.into_iter().filter(|column| has_traces || column.is_number).collect();
    let row = |index: usize| {
        let row = &kernels[index];
        let times = row
            .timing
            .as_ref()
            .map(|timing| [timing.median_ns(), timing.min_ns(), timing.max_ns()]);
        let mut cells =
            vec![(count(row.count), palette.text), (duration(row.total_ns), palette.text)];
        cells.extend(has_traces.then(|| tracing_status(palette, row, findings)));
        cells.extend(times.into_iter().flatten().map(|time| (duration(time), palette.weak)));
        Row {
            name: row.name.to_string(),
            cells,
            bars: vec![(
                row.total_ns as f32 / longest as f32,
                palette.command(CommandKind::Launch).0,
            )],
            is_selected: selected.is_some_and(|command| command.name == row.name),
        }
    };
    let key = |index: usize, column: &str| {
        let row = &kernels[index];
        let time = |of: fn(&Timing) -> u64| row.timing.as_ref().map_or(0, of).into();
        match column {
            "Launches" => row.count.into(),
            "Total" => row.total_ns.into(),
            "Traced" => SortKey::Text(tracing_status(palette, row, findings).0.into()),
            "Median" => time(Timing::median_ns),
            "Min" => time(Timing::min_ns),
            "Max" => time(Timing::max_ns),
            _ => SortKey::from(&*row.name),
        }
    };
    let table = Table { title: "Kernel", columns: &columns, rows: kernels.len() };
    let row = &kernels[table.show_sorted(ui, sorting, key, row)?];
    Some(launch_of(program, row, findings))
}

/// One of the kernel's launches: a traced one if possible.
pub fn launch_of(
    program: &Program,
    row: &KernelRow,
    findings: Option<&RankedFindings>,
) -> CommandId {
    representative_launch(row, findings)
        .and_then(|launch| program.command_of(launch))
        .unwrap_or(row.first)
}
