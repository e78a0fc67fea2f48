//! What moved the time from A to B, and under that the change in each metric.

use eframe::egui::accesskit::Role;
use eframe::egui::{CollapsingHeader, Grid, Label, Rect, ScrollArea, Ui, WidgetInfo, vec2};
use lanescope_analysis::compare::{Cause, Change, Comparison};
use lanescope_analysis::words;

use crate::theme::{self, BODY, GAP, Palette, SMALL};
use crate::view_kit::Scene;
use crate::widgets::pane::{LETTERS, within};
use crate::widgets::text::{paragraph, styled};

pub fn show(ui: &mut Ui, scene: &mut Scene, comparison: &Comparison, rect: Rect) {
    let body = scene.pane(ui, rect, "What changed", None, |_, _| {});
    within(ui, body, "metrics", |ui| {
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            let palette = Palette::of(ui);
            let causes = &comparison.causes;
            let longest = causes.iter().flat_map(|own| own.times_ns).max().unwrap_or(1);
            causes.iter().for_each(|own| cause(ui, own, longest));
            if causes.is_empty() && comparison.estimate.is_some() {
                paragraph(ui, "Nothing moved the estimated time much.", palette.text);
            }
            // Those that cost time come first.
            let mut changes = Vec::from_iter(&comparison.changes);
            changes.sort_by_key(|own| (own.direction() == 0, !own.metric.is_cost()));
            let changed = changes.iter().filter(|own| own.direction() != 0).count();
            let all = |ui: &mut Ui, changes: &[&Change]| {
                let [a, b] = [0, 1].map(|side| words::coverage(scene.launches[side].launch()));
                match &comparison.basis {
                    Some(basis) => {
                        paragraph(ui, &format!("Counted, and shown {basis}."), palette.warning)
                    }
                    None => {
                        paragraph(ui, &format!("Counted over {a} of A and {b} of B."), palette.weak)
                    }
                };
                table(ui, changes);
            };
            if scene.is_interactive {
                let title = format!("All {} metrics, of which {changed} changed", changes.len());
                CollapsingHeader::new(title)
                    .id_salt("all metrics")
                    .default_open(causes.is_empty())
                    .show_unindented(ui, |ui| all(ui, &changes));
            } else {
                // A picture cannot scroll, so it has the rows that fit whole.
                let room =
                    ((body.bottom() - ui.cursor().top() - 58.0) / ROW_PITCH).max(0.0) as usize;
                if room.min(changed) > 0 {
                    all(ui, &changes[..room.min(changed)]);
                }
            }
        });
    });
}

const ROW_PITCH: f32 = 20.0;

fn cause(ui: &mut Ui, cause: &Cause, longest: u64) {
    let palette = Palette::of(ui);
    let (mark, colour) = if cause.is_gain() { ("▼", palette.good) } else { ("▲", palette.bug) };
    ui.horizontal_top(|ui| {
        ui.label(styled(mark, theme::text(SMALL), colour));
        ui.vertical(|ui| {
            ui.add(
                Label::new(crate::widgets::text::prose(
                    &cause.to_string(),
                    BODY - 0.5,
                    palette.text,
                ))
                .wrap()
                .selectable(true),
            );
            ui.spacing_mut().item_spacing.y = 0.0;
            for (side, time) in cause.times_ns.into_iter().enumerate() {
                let (_, row) = ui.allocate_space(vec2(ui.available_width() - GAP, 11.0));
                let font = theme::strong(SMALL - 1.5);
                ui.painter().text(
                    row.left_center(),
                    eframe::egui::Align2::LEFT_CENTER,
                    LETTERS[side],
                    font,
                    palette.sides[side],
                );
                let length = ((row.width() - 14.0) * time as f32 / longest.max(1) as f32).max(1.5);
                ui.painter().rect_filled(
                    Rect::from_min_size(row.min + vec2(14.0, 2.5), vec2(length, 6.0)),
                    1.0,
                    palette.sides[side],
                );
            }
        });
    });
    ui.add_space(GAP / 2.0);
}

fn table(ui: &mut Ui, changes: &[&Change]) {
    let palette = Palette::of(ui);
    let cells = |own: &Change| {
        let change = match own.direction() {
            0 if own.values[0] == own.values[1] => "=".to_owned(),
            0 => "≈".to_owned(),
            direction => format!("{} {}", if direction > 0 { "▲" } else { "▼" }, own.relative()),
        };
        let value = |side: usize| {
            if own.values[side] < 1e6 { own.text(side) } else { words::brief(own.values[side]) }
        };
        [own.metric.to_string(), value(0), value(1), change]
    };
    let heading = ["metric", "A", "B", "change"].map(String::from);
    let rows = Vec::from_iter(changes.iter().map(|own| cells(own)));
    let widths = [0, 1, 2, 3].map(|column| {
        rows.iter().chain([&heading]).map(|row| row[column].chars().count()).max().unwrap_or(0)
    });
    let show = |ui: &mut Ui, row: &[String; 4], colours: [_; 4]| {
        let responses = [0, 1, 2, 3].map(|column| {
            let (text, width) = (&row[column], widths[column]);
            let padded = if column == 0 { text.clone() } else { format!("{text:>width$}") };
            ui.add(
                Label::new(styled(padded, theme::code(BODY - 0.5), colours[column]))
                    .selectable(true),
            )
        });
        ui.end_row();
        responses
    };
    Grid::new("metrics")
        .spacing([GAP * 1.5, 0.0])
        .min_row_height(ROW_PITCH)
        .min_col_width(0.0)
        .show(ui, |ui| {
            show(ui, &heading, [palette.weak, palette.sides[0], palette.sides[1], palette.weak]);
            for (change, row) in changes.iter().zip(&rows) {
                let (ink, tone) = match change.direction() {
                    0 => (palette.weak, palette.faint),
                    _ if !change.metric.is_cost() => (palette.text, palette.text),
                    1 => (palette.text, palette.bug),
                    _ => (palette.text, palette.good),
                };
                let [name, ..] = show(ui, row, [ink, ink, ink, tone]);
                let exact = format!("{}: {} to {}", change.metric, change.text(0), change.text(1));
                name.widget_info(|| WidgetInfo::labeled(Role::Label, true, &exact));
                name.on_hover_text(exact);
            }
        });
}
