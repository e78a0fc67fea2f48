//! A range of time that is dragged over some tracks, and the table of its slices.

use std::io;

use eframe::egui::{Event, Rangef, Rect, Response, Stroke, Ui, pos2};
use lanescope_analysis::tables;
use lanescope_analysis::views::SliceSum;
use lanescope_analysis::words::{count, duration};
use lanescope_trace::timeline::{CommandId, Span, TrackId};

use super::bars::Bars;
use super::lanes::LaneId;
use crate::state::Program;
use crate::theme::{self, Palette, SMALL};
use crate::widgets::table::{Column, Row, SortKey, Sorting, Table};
use crate::widgets::text;

#[derive(Clone, PartialEq)]
pub struct DraggedRange {
    pub span: Span,
    pub tracks: Vec<TrackId>,
}

impl DraggedRange {
    /// The range from where the drag began to the pointer.
    pub fn dragged(response: &Response, bars: &Bars) -> Option<Self> {
        // The start is kept as a time, since the view can be zoomed during the drag.
        let id = response.id.with("range");
        if response.drag_started() {
            let origin = response.ctx.input(|input| input.pointer.press_origin())?;
            response
                .ctx
                .data_mut(|data| data.insert_temp(id, (bars.time_axis.time(origin.x), origin.y)));
        }
        let (from, y) = response.ctx.data(|data| data.get_temp::<(f64, f32)>(id))?;
        // The pointer may have moved on since it was let go.
        let released = response.ctx.input(|input| {
            input.events.iter().find_map(|event| match event {
                Event::PointerButton { pos, pressed: false, .. } => Some(*pos),
                _ => None,
            })
        });
        let pointer = released.or(response.interact_pointer_pos())?;
        let to = bars.time_axis.time(bars.field.x_range().clamp(pointer.x));
        let heights = Rangef::new(y, pointer.y).as_positive();
        let crossed = bars.lanes.all.iter().filter_map(|lane| match lane.id {
            LaneId::Track(id) if lane.visible()?.intersects(heights) => Some(id),
            _ => None,
        });
        let span = Span { start: from.min(to) as u64, end: from.max(to) as u64 };
        Some(Self { span, tracks: crossed.collect() })
    }

    /// Shades it over its tracks, and writes its length.
    pub fn draw(&self, bars: &Bars) {
        let Bars { painter, palette, field, time_axis, .. } = bars;
        let across = Rangef::new(time_axis.x(self.span.start), time_axis.x(self.span.end));
        for lane in &bars.lanes.all {
            if let (LaneId::Track(id), Some(visible)) = (lane.id, lane.visible())
                && self.tracks.contains(&id)
            {
                let rect = Rect::from_x_y_ranges(across, visible);
                painter.rect_filled(rect, 0.0, palette.accent.gamma_multiply(0.18));
            }
        }
        for x in [across.min, across.max] {
            painter.vline(x, field.y_range(), Stroke::new(1.0, palette.accent));
        }
        let shown = across.intersection(field.x_range());
        if shown.span() > 0.0 {
            let length = duration(self.span.duration());
            let galley =
                text::fitted(painter, &length, theme::code(SMALL + 1.0), palette.pane, 200.0);
            let label =
                Rect::from_center_size(pos2(shown.center(), field.bottom() - 9.0), galley.size());
            painter.rect_filled(label.expand2([4.0, 1.0].into()), 3.0, palette.accent);
            painter.galley(label.min, galley, palette.pane);
        }
    }
}

const COLUMNS: [Column; 6] = [
    Column::words("On", 60.0),
    Column::number("Slices", 60.0),
    Column::number("Own", 68.0),
    Column::number("Total", 68.0),
    Column::number("Mean", 68.0),
    Column::number("Max", 68.0),
];

fn place(sum: &SliceSum) -> &'static str {
    if sum.is_on_device { "device" } else { "host" }
}

/// Draws the table. If a row was clicked, returns its longest slice.
pub fn show(
    ui: &mut Ui,
    program: &Program,
    sums: &[SliceSum],
    sorting: &mut Sorting,
) -> Option<CommandId> {
    let palette = Palette::of(ui);
    let Some(longest) = sums.first().map(|sum| sum.own_ns.max(1)) else {
        text::paragraph(ui, "These tracks have no slice in this range.", palette.weak);
        return None;
    };
    let row = |index: usize| {
        let sum = &sums[index];
        let kind = program.timeline.command(sum.longest).kind;
        let colour = if sum.is_on_device { palette.command(kind).0 } else { palette.faint };
        Row {
            name: sum.name.to_string(),
            cells: vec![
                (place(sum).to_owned(), palette.weak),
                (count(sum.count), palette.text),
                (duration(sum.own_ns), palette.text),
                (duration(sum.total_ns), palette.text),
                (duration(sum.total_ns / sum.count), palette.weak),
                (duration(sum.longest_ns), palette.weak),
            ],
            bars: vec![(sum.own_ns as f32 / longest as f32, colour)],
            is_selected: program.selected == Some(sum.longest),
        }
    };
    let key = |index: usize, column: &str| {
        let sum = &sums[index];
        match column {
            "On" => place(sum).into(),
            "Slices" => sum.count.into(),
            "Own" => sum.own_ns.into(),
            "Total" => sum.total_ns.into(),
            "Mean" => (sum.total_ns / sum.count).into(),
            "Max" => sum.longest_ns.into(),
            _ => SortKey::from(&*sum.name),
        }
    };
    let table = Table { title: "Slice", columns: &COLUMNS, rows: sums.len() };
    Some(sums[table.show_sorted(ui, sorting, key, row)?].longest)
}

pub fn write(table: &mut tables::Table, sums: &[SliceSum]) -> io::Result<()> {
    table.heading(&["name", "on", "count", "own_ns", "total_ns", "max_ns"])?;
    sums.iter().try_for_each(|sum| {
        let numbers =
            [sum.count, sum.own_ns, sum.total_ns, sum.longest_ns].map(|number| number.to_string());
        table.add_row([sum.name.to_string(), place(sum).to_owned()].into_iter().chain(numbers))
    })
}
