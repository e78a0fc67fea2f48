//! Draws a line of source, in a listing or a diff.

use std::sync::Arc;

use eframe::egui::text::LayoutJob;
use eframe::egui::text_selection::LabelSelectionState;
use eframe::egui::{Galley, Pos2, Rect, Response, Stroke, Ui, UiBuilder};

use crate::theme::Palette;
use crate::widgets::rows::ROW_HEIGHT;

/// A picture cannot scroll, so there a line wraps at `wrap_width`.
pub fn layout(ui: &Ui, mut job: LayoutJob, wrap_width: Option<f32>) -> Arc<Galley> {
    job.wrap.max_width = wrap_width.map_or(f32::INFINITY, |width| width.max(40.0));
    job.sections.iter_mut().for_each(|section| section.format.line_height = Some(ROW_HEIGHT));
    job.sections.iter_mut().for_each(|section| section.format.valign = eframe::egui::Align::Center);
    ui.painter().layout_job(job)
}

pub fn height(galley: &Galley) -> f32 {
    galley.rows.len().max(1) as f32 * ROW_HEIGHT
}

/// Paints it within `clip`. Dragging over `response` selects its text.
pub fn paint(ui: &mut Ui, response: &Response, corner: Pos2, galley: Arc<Galley>, clip: Rect) {
    let mut inner = ui.new_child(UiBuilder::new().max_rect(response.rect));
    inner.shrink_clip_rect(clip);
    LabelSelectionState::label_text_selection(
        &inner,
        response,
        corner,
        galley,
        Palette::of(ui).text,
        Stroke::NONE,
    );
}

/// For a picture: the rows that fit `room`, with `sought` among them and near the top. `height` gives a row's.
pub fn fitting(
    count: usize,
    sought: usize,
    room: f32,
    height: impl Fn(usize) -> f32,
) -> std::ops::Range<usize> {
    let mut rows = sought.min(count)..sought.min(count);
    let mut used = 0.0;
    let mut takes = |index: usize, limit: f32| {
        let fits = used + height(index) <= limit;
        used += if fits { height(index) } else { 0.0 };
        fits
    };
    for (limit, is_upward) in [(room / 3.0, true), (room, false), (room, true)] {
        while is_upward && rows.start > 0 && takes(rows.start - 1, limit) {
            rows.start -= 1;
        }
        while !is_upward && rows.end < count && takes(rows.end, limit) {
            rows.end += 1;
        }
    }
    rows
}
