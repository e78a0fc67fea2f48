//! A program's counters, each as a filled graph in its lane.

use eframe::egui::{Pos2, Rect, pos2};
use lanescope_analysis::views::counter_columns;
use lanescope_analysis::words::{count, duration, number};

use super::bars::Bars;
use super::lanes::{Lane, LaneId};
use crate::theme::{self, SMALL};
use crate::widgets::text;

pub fn draw(bars: &Bars) {
    for lane in bars.lanes.all.iter().filter(|lane| lane.visible().is_some()) {
        if let LaneId::Counter(index) = lane.id {
            draw_one(bars, lane, index);
        }
    }
}

fn draw_one(bars: &Bars, lane: &Lane, index: usize) {
    let Bars { palette, field, time_axis, .. } = bars;
    let painter = bars.painter.with_clip_rect(Rect::from_x_y_ranges(field.x_range(), lane.clip));
    let [least, most] = bars.schedule.counter_ranges[index];
    let band = lane.band.shrink(2.5);
    // Halves, since the difference of two finite values can overflow.
    let share = |value: f64| {
        (value / 2.0 - least / 2.0) / (most / 2.0 - least / 2.0).max(f64::MIN_POSITIVE)
    };
    let y = |value: f64| band.max - band.span() * share(value) as f32;
    let counter = &bars.program.timeline.counters[index];
    let columns = counter_columns(counter, time_axis.times, field.width() as usize);
    let fill = palette.value.lerp_to_gamma(palette.pane, 0.7);
    let mut right = field.left();
    for run in columns.chunk_by(|a, b| a == b) {
        let across = right..=right + run.len() as f32;
        right = *across.end();
        let Some([low, high]) = run[0] else { continue };
        let area = y(high.max(0.0))..=y(low.min(0.0));
        painter.rect_filled(Rect::from_x_y_ranges(across.clone(), area), 0.0, fill);
        let line = y(high) - 0.5..=y(low) + 0.5;
        painter.rect_filled(Rect::from_x_y_ranges(across, line), 0.0, palette.value);
    }
    let scale = format!("{} to {}", number(least), number(most));
    let galley = text::fitted(&painter, &scale, theme::code(SMALL), palette.weak, field.width());
    let label = Rect::from_min_size(pos2(field.left() + 3.0, lane.band.min + 1.5), galley.size());
    painter.rect_filled(label.expand(1.0), 2.0, palette.pane.gamma_multiply(0.8));
    painter.galley(label.min, galley, palette.weak);
}

/// The lines of a tooltip, if a counter has a value at this point.
pub fn describe(bars: &Bars, point: Pos2) -> Option<Vec<String>> {
    let LaneId::Counter(index) = bars.lanes.at(point.y)?.id else { return None };
    let counter = &bars.program.timeline.counters[index];
    let time = bars.time_axis.time(point.x);
    let sample =
        counter.samples[..counter.samples.partition_point(|own| own.time as f64 <= time)].last()?;
    let value = match sample.value {
        whole @ 0.0..1e18 if whole.fract() == 0.0 => count(whole as u64),
        other => other.to_string(),
    };
    Some(vec![format!("{}: {value}", counter.name), format!("Since {}", duration(sample.time))])
}
