//! Times as the parts of one bar.

use eframe::egui::accesskit::Role;
use eframe::egui::{Color32, Label, Rect, Sense, Ui, WidgetInfo, vec2};
use lanescope_analysis::words::duration;

use crate::theme::GAP;
use crate::widgets::text;

/// A part's name, nanoseconds and colour.
pub type BarPart<'a> = (&'a str, u64, Color32);

fn in_words((name, time, _): &BarPart) -> String {
    format!("{name} {}", if *time == 0 { "0".to_owned() } else { duration(*time) })
}

/// Draws a bar whose full width is `whole`.
pub fn plain_bar(ui: &mut Ui, name: &str, parts: &[BarPart], whole: u64, height: f32) {
    let (rect, response) =
        ui.allocate_exact_size(vec2(ui.available_width() - GAP, height), Sense::hover());
    let mut left = rect.left();
    for &(_, time, colour) in parts {
        let width = rect.width() * (time as f64 / whole.max(1) as f64) as f32;
        ui.painter().rect_filled(
            Rect::from_x_y_ranges(left..=left + width, rect.y_range()),
            0.0,
            colour,
        );
        left += width;
    }
    response.widget_info(|| {
        let words = Vec::from_iter(parts.iter().map(in_words));
        WidgetInfo::labeled(Role::Image, true, format!("{name}: {}", words.join(", ")))
    });
}

/// Like [`plain_bar`], with a legend below.
pub fn stacked_bar(ui: &mut Ui, name: &str, parts: &[BarPart], whole: u64) {
    plain_bar(ui, name, parts, whole, 9.0);
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing = vec2(GAP, 0.0);
        for part in parts {
            ui.add(Label::new(text::with_swatch(ui, part.2, &in_words(part))).extend());
        }
    });
}
