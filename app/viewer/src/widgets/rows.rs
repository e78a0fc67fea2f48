//! What lists of code and of steps have in common.

use eframe::egui::{Rect, Response, Ui};

use crate::theme::Palette;

pub const ROW_HEIGHT: f32 = 17.0;

/// The part of `room` that holds whole rows.
pub fn whole_rows(room: Rect) -> Rect {
    room.with_max_y(room.top() + ((room.height() - 2.0) / ROW_HEIGHT).floor() * ROW_HEIGHT)
}

/// Shades a row that is selected or under the pointer.
pub fn shade(ui: &Ui, rect: Rect, response: &Response, is_selected: bool) {
    let palette = Palette::of(ui);
    if is_selected || response.hovered() {
        ui.painter().rect_filled(
            rect,
            3.0,
            if is_selected { palette.selected } else { palette.raised },
        );
    }
}
