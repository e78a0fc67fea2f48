//! The start page of a window that has nothing open.

use std::path::PathBuf;

use eframe::egui::accesskit::Role;
use eframe::egui::{
    Button, Frame, Rect, ScrollArea, Sense, Stroke, Ui, UiBuilder, WidgetInfo, vec2,
};

use crate::commands::{Action, Command};
use crate::host::Example;
use crate::theme::{self, BODY, GAP, Palette};
use crate::widgets::pane::within;
use crate::widgets::text::{capitalised, paragraph, section, styled};

pub fn show(ui: &mut Ui, examples: &[Example], recent: &[PathBuf]) -> Option<Action> {
    let palette = Palette::of(ui);
    let room = ui.max_rect();
    let mut action = None;
    let column = Rect::from_center_size(
        room.center(),
        vec2(room.width().min(760.0), room.height().min(680.0)),
    );
    within(ui, column, "start", |ui| {
        ScrollArea::vertical().show(ui, |ui| {
            ui.add_space(GAP * 2.0);
            ui.label(styled("Lanescope", theme::strong(26.0), palette.text));
            paragraph(
                ui,
                "See which line of a kernel is slow or wrong, why, and whether your edit fixed it.",
                palette.weak,
            );
            ui.add_space(GAP);
            ui.horizontal(|ui| {
                let open = Button::new(styled(
                    "Open a kernel, launch file or trace…",
                    theme::strong(BODY),
                    palette.pane,
                ))
                .fill(palette.accent);
                if ui.add(open.min_size(vec2(0.0, 28.0))).clicked() {
                    action = Some(Action::Run(Command::Open));
                }
                ui.label(styled("or drop one here", theme::text(BODY), palette.weak));
            });
            if !recent.is_empty() {
                section(ui, "Recent");
            }
            for path in recent.iter().take(4) {
                if ui.link(path.display().to_string()).clicked() {
                    action = Some(Action::Open(path.clone()));
                }
            }
            section(ui, "Record an example on this machine");
            for pair in examples.chunks(2) {
                ui.columns(2, |columns| {
                    for (ui, example) in columns.iter_mut().zip(pair) {
                        if card(ui, example) {
                            action = Some(Action::Example(example.name));
                        }
                    }
                });
                ui.add_space(GAP / 2.0);
            }
        });
    });
    action
}

fn card(ui: &mut Ui, example: &Example) -> bool {
    let palette = Palette::of(ui);
    let (title, detail) =
        example.description.split_once(": ").unwrap_or((example.name, example.description));
    let layout = eframe::egui::Layout::top_down(eframe::egui::Align::Min);
    let scope = ui.scope_builder(UiBuilder::new().sense(Sense::click()).layout(layout), |ui| {
        let border = if ui.response().hovered() { palette.accent } else { palette.border };
        Frame::new()
            .fill(palette.pane)
            .stroke(Stroke::new(1.0, border))
            .corner_radius(6.0)
            .inner_margin(GAP * 1.25)
            .show(ui, |ui| {
                ui.set_min_size(vec2(ui.available_width(), 56.0));
                ui.label(styled(title, theme::strong(BODY), palette.text));
                paragraph(ui, &capitalised(detail), palette.weak);
            });
    });
    scope.response.widget_info(|| {
        WidgetInfo::labeled(Role::Button, true, format!("Example: {}", example.name))
    });
    scope.response.clicked()
}
