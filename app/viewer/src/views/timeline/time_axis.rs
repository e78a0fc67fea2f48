//! Maps a program's time to the screen, and handles panning, zooming and tick marks.

use eframe::egui::{Align2, Rangef, Rect, Response, Stroke, Ui, pos2};
use lanescope_trace::timeline::Span;

use crate::theme::{self, Palette, SMALL};
use crate::widgets::camera::brush;
use crate::widgets::chart::round_step;
use crate::widgets::text;

/// The shortest range that can be zoomed to, in nanoseconds.
const SHORTEST: f64 = 100.0;
const UNITS: [(f64, &str); 4] = [(1e9, "s"), (1e6, "ms"), (1e3, "µs"), (1.0, "ns")];

/// The visible start and end, in nanoseconds. None shows everything.
#[derive(Clone, Copy, Default)]
pub struct TimeRange(pub Option<[f64; 2]>);

impl TimeRange {
    /// The range that covers `spans`, with a margin of `room` times their length at each end.
    pub fn around(spans: impl IntoIterator<Item = Span>, room: f64) -> Self {
        let hull = spans.into_iter().reduce(Span::hull);
        Self(hull.map(|hull| {
            let margin = (hull.duration() as f64 * room).max(SHORTEST);
            [hull.start as f64 - margin, hull.end as f64 + margin]
        }))
    }

    /// Pans to make the start of `span` visible, if it is not.
    pub fn reveal(&mut self, span: Span) {
        let start = span.start as f64;
        if let Some([from, to]) = self.0.filter(|&[from, to]| !(from..to).contains(&start)) {
            self.0 = Some([start - (to - from) / 2.0, start + (to - from) / 2.0]);
        }
    }

    /// Like [`Self::reveal`], and zooms if the span would be too short to see.
    pub fn focus(&mut self, span: Span) {
        match self.0 {
            Some([from, to]) if to - from <= 200.0 * span.duration() as f64 => self.reveal(span),
            _ => *self = Self::around([span], 10.0),
        }
    }

    /// The axis for this range, kept within `extent`. That starts before 0 if the other program
    /// took longer to reach its first launch.
    pub fn time_axis(self, across: Rangef, [start, end]: [f64; 2]) -> TimeAxis {
        let whole = ((end - start) * 1.01).max(SHORTEST);
        let [from, to] = self.0.unwrap_or([start, start + whole]);
        let length = (to - from).clamp(SHORTEST, whole);
        let from = start + (from - start).clamp(0.0, whole - length);
        TimeAxis { across, times: [from, from + length] }
    }

    /// Zooms in by `factor` about the position `pivot`, and moves the bars right by `shift` points.
    pub fn change(&mut self, time_axis: TimeAxis, pivot: f32, factor: f32, shift: f32) {
        let factor = f64::from(factor).min((time_axis.times[1] - time_axis.times[0]) / SHORTEST);
        if factor != 1.0 || shift != 0.0 {
            let pivot = time_axis.time(pivot);
            self.0 = Some(time_axis.times.map(|time| {
                pivot + (time - pivot) / factor - f64::from(shift) * time_axis.per_point()
            }));
        }
    }

    /// Scrolling zooms, and dragging with Shift zooms to the dragged range. `dragged` pans.
    pub fn handle_pointer(&mut self, ui: &Ui, response: &Response, extent: [f64; 2], dragged: f32) {
        let time_axis = self.time_axis(response.rect.x_range(), extent);
        if let Some(rect) = brush(response, &ui.painter_at(response.rect)) {
            self.0 = Some([rect.left(), rect.right()].map(|x| time_axis.time(x)));
        }
        let Some(pointer) = response.hover_pos().or(response.interact_pointer_pos()) else {
            return;
        };
        let (zoom, scroll) = ui.input(|input| (input.zoom_delta(), input.smooth_scroll_delta));
        self.change(time_axis, pointer.x, zoom * (scroll.y * 0.006).exp(), scroll.x + dragged);
    }
}

#[derive(Clone, Copy)]
pub struct TimeAxis {
    pub across: Rangef,
    pub times: [f64; 2],
}

impl TimeAxis {
    pub fn per_point(&self) -> f64 {
        (self.times[1] - self.times[0]) / f64::from(self.across.span().max(1.0))
    }

    /// The position of a time. One that is far off screen is clamped, since `f32` would lose
    /// precision there.
    pub fn x(&self, time: u64) -> f32 {
        self.across.min + ((time as f64 - self.times[0]) / self.per_point()).clamp(-1e5, 1e5) as f32
    }

    pub fn time(&self, x: f32) -> f64 {
        self.times[0] + f64::from(x - self.across.min) * self.per_point()
    }

    /// Draws tick lines across `field`, with labels below, and their unit below `gutter`. Far from
    /// time 0, the labels count from a round time.
    pub fn draw(&self, ui: &Ui, gutter: Rect, field: Rect) {
        let palette = Palette::of(ui);
        let painter = ui.painter();
        let least = self.per_point() * 70.0;
        let step = round_step(least).max(1.0);
        let unit =
            |time: f64| UNITS.into_iter().find(|&(size, _)| time >= size).unwrap_or(UNITS[3]);
        let (size, name) = unit(step * 10.0);
        let base = (self.times[0].max(0.0) / (1000.0 * size)).floor() * 1000.0 * size;
        let ticks = ((self.times[0] / step).ceil() as u64..).map(|tick| tick as f64 * step);
        for time in ticks.take_while(|&time| time <= self.times[1]).take(400) {
            let x = self.x(time as u64);
            painter.vline(x, field.y_range(), Stroke::new(1.0, palette.absent));
            if (field.left() + 4.0..field.right() - 14.0).contains(&x) || time == 0.0 {
                let at = pos2(x, field.bottom() + 3.0);
                painter.text(
                    at,
                    Align2::CENTER_TOP,
                    (time - base) / size,
                    theme::code(SMALL),
                    palette.weak,
                );
            }
        }
        let title = match unit(base) {
            _ if base == 0.0 => format!("time, in {name}"),
            (large, of_base) => format!("{name} after {} {of_base}", base / large),
        };
        let galley =
            text::fitted(painter, &title, theme::text(SMALL), palette.weak, gutter.width());
        painter.galley(pos2(gutter.left(), field.bottom() + 2.0), galley, palette.weak);
    }
}
