//! A quantity against one axis of a sweep, with a line for each choice on the others.

use eframe::egui::{Align2, Label, Pos2, Stroke, Ui, pos2, vec2};
use lanescope_analysis::sweep::{Quantity, Results};

use super::{amount, name};
use crate::theme::{self, GAP, Palette, SMALL};
use crate::widgets::chart::{self, Scaled};
use crate::widgets::pane::LETTERS;
use crate::widgets::text;

/// With more lines than this, their names would crowd out the plot.
const MOST_NAMED: usize = 14;

/// `shown` has each side's point. Gives the point that was clicked.
pub fn show(
    ui: &mut Ui,
    results: &Results,
    (axis, quantity): (usize, Quantity),
    shown: &[Option<usize>],
) -> Option<usize> {
    let (palette, lines, values) =
        (Palette::of(ui), results.series(axis), &results.sweep.axes[axis].values);
    let caption = match quantity {
        Quantity::Time => "Measured: the median, and the range of the runs.",
        _ if results.rows.iter().any(|row| row.scale > 1.0) => {
            "Modelled, and scaled up where it is from a sample."
        }
        _ => "Modelled, over whole launches.",
    };
    let has_faults = results.rows.iter().any(|row| row.fault.is_some());
    text::line(
        ui,
        &format!(
            "{caption}{}",
            if has_faults { " A cross gave other outputs; one at the top failed." } else { "" }
        ),
        palette.weak,
    );
    ui.horizontal_wrapped(|ui| {
        for (index, line) in lines
            .iter()
            .enumerate()
            .filter(|(_, line)| !line.label.is_empty() && lines.len() <= MOST_NAMED)
        {
            ui.add(Label::new(text::keyed(ui, palette.series(index), &line.label)).extend());
        }
    });

    let spread = |point: usize| {
        let timing = results.rows[point].timing.as_ref().filter(|_| quantity == Quantity::Time)?;
        Some([timing.min_ns(), timing.max_ns()].map(|end| end as f64))
    };
    let top = results.rows.iter().filter_map(|row| row.value(quantity)).fold(0.0, f64::max);
    let (size, title) = match quantity {
        Quantity::Time if top >= 1e6 => (1e6, "time, in ms".to_owned()),
        Quantity::Time => (1e3, "time, in µs".to_owned()),
        _ => (1.0, name(quantity)),
    };
    // Values are evenly spaced, as most axes double from one to the next.
    let axes = [
        Scaled {
            title: &results.sweep.axes[axis].name,
            ends: [-0.5, values.len() as f64 - 0.5],
            is_whole: true,
            names: values,
        },
        Scaled {
            title: &title,
            ends: [-0.04, 1.2].map(|share| share * if top > 0.0 { top / size } else { 1.0 }),
            is_whole: size == 1.0,
            names: &[],
        },
    ];
    let plot = chart::labelled(ui, ui.available_rect_before_wrap(), "Sweep plot", axes, |_| {});
    let (painter, mut placed) = (ui.painter_at(plot.response.rect), Vec::<(usize, Pos2)>::new());
    for (index, line) in lines.iter().enumerate() {
        // A little apart, so that equal values all show.
        let (colour, shift) = (
            palette.series(index),
            (index as f32 - (lines.len() - 1) as f32 / 2.0) * (30.0 / lines.len() as f32).min(5.0),
        );
        let at = |point: usize, value: f64| {
            plot.transform.position_from_point(
                &[results.sweep.points[point].at[axis] as f64, value / size].into(),
            ) + vec2(shift, 0.0)
        };
        let place = |point: usize| {
            at(
                point,
                results.rows[point]
                    .value(quantity)
                    .unwrap_or(1.15 * if top > 0.0 { top } else { size }),
            )
        };
        let is_sound = |point: usize| results.rows[point].fault.is_none();
        painter.line(
            line.points.iter().copied().filter(|&point| is_sound(point)).map(place).collect(),
            Stroke::new(1.5, colour),
        );
        for &point in &line.points {
            placed.push((point, place(point)));
            if let Some(ends) = spread(point) {
                painter.line_segment(
                    ends.map(|end| at(point, end)),
                    Stroke::new(1.0, colour.gamma_multiply(0.6)),
                );
            }
            if is_sound(point) {
                painter.circle_filled(place(point), 3.5, colour);
            }
            for arm in [vec2(4.0, 4.0), vec2(4.0, -4.0)].into_iter().filter(|_| !is_sound(point)) {
                painter.line_segment(
                    [place(point) - arm, place(point) + arm],
                    Stroke::new(2.0, colour),
                );
            }
        }
    }
    for &(point, at) in &placed {
        if let Some(side) = shown.iter().position(|&own| own == Some(point)) {
            painter.circle_stroke(at, 7.0, Stroke::new(2.0, palette.sides[side]));
            painter.text(
                pos2(at.x + GAP, at.y - GAP),
                Align2::LEFT_BOTTOM,
                LETTERS[side],
                theme::strong(SMALL + 1.0),
                palette.sides[side],
            );
        }
    }
    let pointer = plot.response.hover_pos()?;
    let (point, _) = placed
        .into_iter()
        .map(|(point, at)| (point, at.distance(pointer)))
        .min_by(|a, b| a.1.total_cmp(&b.1))
        .filter(|&(_, distance)| distance < 24.0)?;
    let (row, own) = (&results.rows[point], &results.sweep.points[point]);
    let value = row
        .value(quantity)
        .map(|value| format!("{}: `{}`", name(quantity), amount(quantity, value)));
    let fault = row
        .fault
        .iter()
        .flat_map(|fault| fault.lines().take(6))
        .map(|line| text::shortened(line, 120));
    text::tooltip(
        &plot.response,
        &[format!("`{}`", own.name)].into_iter().chain(value).chain(fault).collect::<Vec<_>>(),
    );
    plot.response.clicked().then_some(point)
}
