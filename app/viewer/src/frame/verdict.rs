//! The line above a view that says how long the launch takes, why, and what to try first.

use eframe::egui::text::{LayoutJob, TextWrapping};
use eframe::egui::{Label, Rect, Ui, vec2};

use crate::theme::{BODY, GAP, Palette};
use crate::view_kit::Scene;
use crate::widgets::pane::within;
use crate::widgets::text::prose;

/// Returns the room that is left below it.
pub fn show(ui: &mut Ui, scene: &Scene, rect: Rect) -> Rect {
    let verdict = match scene.comparison.filter(|_| scene.launches.len() > 1) {
        Some(comparison) => comparison.verdict.clone(),
        None => scene.launches[0].analysis.verdict(),
    };
    let room = rect.shrink2(vec2(GAP * 0.75, 0.0));
    let galley = ui.painter().layout_job(LayoutJob {
        wrap: TextWrapping {
            max_rows: if scene.is_interactive { 2 } else { 6 },
            ..TextWrapping::wrap_at_width(room.width())
        },
        ..prose(&verdict, BODY + 1.5, Palette::of(ui).text)
    });
    let bottom = rect.top() + galley.size().y;
    within(ui, room.with_max_y(bottom), "verdict line", |ui| {
        ui.add(Label::new(galley).selectable(true))
    });
    rect.with_min_y((bottom + GAP * 0.75).round())
}
