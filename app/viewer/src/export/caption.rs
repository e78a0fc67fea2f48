//! The caption that a picture has in place of the window's bars.

use eframe::egui::text::{LayoutJob, TextWrapping};
use eframe::egui::{Align, Layout, Ui, vec2};

use crate::frame::show_current_view;
use crate::theme::{self, BODY, GAP, Palette};
use crate::widgets::pane::{badge, within};
use crate::widgets::text::{self, prose, styled};
use crate::workspace::{DrawTarget, Workspace};

/// Draws the current view, with the names of its launches and the source of its numbers.
pub fn show(ui: &mut Ui, workspace: &mut Workspace, target: &DrawTarget) {
    workspace.update(target.runner);
    let palette = Palette::of(ui);
    let whole = ui.max_rect();
    ui.painter().rect_filled(whole, 0.0, palette.window);
    if workspace.state.figure.is_bare {
        show_current_view(ui, workspace, whole.shrink(2.0), target);
        return;
    }
    let mut room = whole.shrink(GAP);
    if let Some(title) = &workspace.title {
        let galley = ui.painter().layout(
            title.clone(),
            theme::strong(BODY + 5.0),
            palette.text,
            room.width(),
        );
        let corner = room.min;
        room.min.y += galley.size().y + GAP / 2.0;
        ui.painter().galley(corner, galley, palette.text);
    }
    let (top, rest) = room.split_top_bottom_at_y(room.top() + 32.0 - GAP);
    let mut provenance = workspace.provenance();
    let in_timeline = workspace.shows_programs();
    let condition = workspace
        .active()
        .filter(|_| !in_timeline)
        .map_or("", |analysed| analysed.selection.filter.condition.text());
    let is_narrow = whole.width() < 1100.0 || !condition.is_empty();
    if !condition.is_empty() {
        provenance = format!("Only where `{}` · {provenance}", condition.replace('`', ""));
    }
    // The text wraps, since a picture has no tooltip to show the rest.
    let lines = ui.painter().layout_job(LayoutJob {
        wrap: TextWrapping::wrap_at_width(rest.width()),
        ..prose(&provenance, BODY - 1.0, palette.weak)
    });
    let (views, bottom) = rest.split_top_bottom_at_y(
        rest.bottom() - if is_narrow { lines.size().y + GAP / 2.0 } else { 0.0 },
    );
    within(ui, top.with_max_y(top.bottom() - GAP / 2.0), "caption", |ui| {
        ui.horizontal_centered(|ui| {
            let titles = workspace.titles();
            for (index, title) in titles.iter().enumerate() {
                if titles.len() > 1 {
                    badge(ui, index);
                }
                ui.label(styled(title, theme::strong(BODY + 1.0), palette.text));
                ui.add_space(GAP);
            }
            if !is_narrow {
                ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                    text::line(ui, &provenance, palette.weak)
                });
            }
        });
    });
    if is_narrow {
        ui.painter().galley(bottom.min + vec2(0.0, GAP / 2.0), lines, palette.weak);
    }
    show_current_view(ui, workspace, views, target);
}
