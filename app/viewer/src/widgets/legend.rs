//! Keys to colours, in a row.

use eframe::egui::{Color32, Mesh, Rect, Stroke, Ui, pos2, vec2};
use lanescope_analysis::words;

use super::text::styled;
use crate::theme::{self, GAP, Palette, SMALL};

pub const HEIGHT: f32 = 18.0;

/// Lays a legend out along the bottom of `ui`, and gives the room above it.
pub fn row(ui: &mut Ui, contents: impl FnOnce(&mut Ui)) -> Rect {
    let room = ui.available_rect_before_wrap();
    let (above, strip) = room.split_top_bottom_at_y(room.bottom() - HEIGHT);
    super::pane::within(ui, strip, "legend", |ui| {
        ui.spacing_mut().item_spacing.x = GAP / 2.0;
        ui.horizontal_centered(contents);
    });
    above
}

pub fn note(ui: &mut Ui, text: &str) {
    ui.label(styled(text, theme::text(SMALL), Palette::of(ui).weak));
}

/// The heat scale, from `low` to `high` of `unit`.
pub fn scale(ui: &mut Ui, low: f64, high: f64, unit: &str) {
    let palette = Palette::of(ui);
    if high <= low {
        return swatch(ui, palette.heat(0.0), &format!("{low}: {unit}"));
    }
    let number = |ui: &mut Ui, value: f64| {
        ui.label(styled(words::brief(value), theme::code(SMALL + 1.0), palette.weak))
    };
    number(ui, low);
    let (_, rect) = ui.allocate_space(vec2((ui.available_width() * 0.25).clamp(30.0, 120.0), 9.0));
    let mut mesh = Mesh::default();
    for stop in 0..=16 {
        let share = stop as f32 / 16.0;
        for y in [rect.top(), rect.bottom()] {
            mesh.colored_vertex(pos2(rect.left() + share * rect.width(), y), palette.heat(share));
        }
        if stop > 0 {
            mesh.add_triangle(2 * stop - 2, 2 * stop - 1, 2 * stop);
            mesh.add_triangle(2 * stop - 1, 2 * stop, 2 * stop + 1);
        }
    }
    ui.painter().add(mesh);
    number(ui, high);
    note(ui, unit);
    ui.add_space(GAP);
}

pub fn swatch(ui: &mut Ui, colour: Color32, text: &str) {
    let rect = entry(ui, text);
    ui.painter().rect_filled(rect, 2.0, colour);
}

/// Gives the square that goes before the text.
fn entry(ui: &mut Ui, text: &str) -> Rect {
    let (_, rect) = ui.allocate_space(vec2(10.0, 10.0));
    note(ui, text);
    ui.add_space(GAP / 2.0);
    rect
}

/// The hatching of what was not recorded.
pub fn hatched(ui: &mut Ui, text: &str) {
    let palette = Palette::of(ui);
    let rect = entry(ui, text);
    for shift in [-5.0, 0.0, 5.0].map(|shift| vec2(shift, 0.0)) {
        ui.painter_at(rect).line_segment(
            [rect.left_bottom() + shift, rect.right_top() + shift],
            Stroke::new(1.0, palette.faint),
        );
    }
}
