//! The notice at the bottom: a background task's progress with a Cancel button, or its result.

use eframe::egui::{Align2, Area, Frame, Id, Ui, vec2};

use crate::theme::{GAP, Palette};
use crate::widgets::text::{capitalised, first_of, paragraph};

/// Returns true if Cancel or Dismiss was clicked. `progress` is empty while a file dialog is open.
pub fn show(ui: &Ui, progress: Option<String>, ending: Option<&Result<String, String>>) -> bool {
    if progress.is_some() {
        ui.request_repaint_after_secs(0.2);
    }
    let palette = Palette::of(ui);
    let progress = progress.filter(|progress| !progress.is_empty());
    if progress.is_none()
        && ending.is_none()
        && ui.input(|input| input.raw.hovered_files.is_empty())
    {
        return false;
    }
    let contents = |ui: &mut Ui| {
        ui.set_max_width(720.0);
        match (progress, ending) {
            (Some(progress), _) => {
                ui.horizontal(|ui| {
                    ui.label(format!("{}…", capitalised(&progress)));
                    ui.button("Cancel").clicked()
                })
                .inner
            }
            (_, Some(ending)) => {
                let (text, colour) = ending
                    .as_ref()
                    .map_or_else(|error| (error, palette.bug), |text| (text, palette.text));
                let (first, log) = text.split_once('\n').unwrap_or((text, ""));
                paragraph(ui, first, colour);
                first_of(ui, log.lines(), 18, "line", |ui, line| drop(ui.monospace(line)));
                ui.button("Dismiss").clicked()
            }
            _ => {
                ui.label("Drop a kernel, a launch file or a trace to open it, or two traces to compare them");
                false
            }
        }
    };
    let area = Area::new(Id::unique("notice")).anchor(Align2::CENTER_BOTTOM, vec2(0.0, -72.0));
    area.show(ui.ctx(), |ui| {
        Frame::popup(ui.style()).inner_margin(GAP * 1.5).show(ui, contents).inner
    })
    .inner
}
