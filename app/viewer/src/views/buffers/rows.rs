//! A buffer as a table of exact numbers.

use eframe::egui::{Label, ScrollArea, Sense, Ui};

use super::data::BufferData;
use super::state::BuffersState;
use crate::state::Choice;
use crate::theme::{self, BODY, Palette};
use crate::view_kit::Scene;
use crate::widgets::pane::within;
use crate::widgets::rows::{ROW_HEIGHT, whole_rows};
use crate::widgets::text::styled;

const INDEX_LETTERS: usize = 8;
/// Scroll positions are floats, which cannot tell the rows of a longer table apart.
const MOST_ROWS: u64 = 1 << 19;

/// Scalars go several to a row. Otherwise a row is an element, and a column is one of its numbers.
pub fn show(ui: &mut Ui, scene: &mut Scene, side: usize, data: &BufferData) {
    let palette = Palette::of(ui);
    let values = &data.values;
    let letters = values.components.iter().map(|own| {
        let digits = if own.scalar.is_float() {
            3 * own.scalar.bytes() + 3
        } else {
            5 * own.scalar.bytes() / 2 + 3
        };
        digits.max(own.name.chars().count() + 1)
    });
    let letters = letters.max().unwrap_or(0);
    let letter = ui.fonts_mut(|fonts| fonts.glyph_width(&theme::code(BODY), '0'));
    let room =
        ((ui.available_width() / letter) as usize).saturating_sub(INDEX_LETTERS + 2) / letters;
    let fitting = if values.components.len() == 1 { 1 << room.max(1).ilog2() } else { 1 };
    let across: u64 = values
        .elements
        .div_ceil(MOST_ROWS)
        .next_power_of_two()
        .max(fitting)
        .min(values.elements.max(1));
    let cell = |ui: &mut Ui, text: &str, letters: usize, colour| {
        ui.add(
            Label::new(styled(format!("{text:>letters$}"), theme::code(BODY), colour))
                .selectable(true)
                .sense(Sense::click()),
        )
    };
    let selected = data.selected(scene.launches[side]);
    let scrolled_to = &mut scene.state.view::<BuffersState>().scrolled_to[side];
    let sought = selected.filter(|_| std::mem::replace(scrolled_to, selected) != selected);
    let mut clicked = None;
    ui.spacing_mut().item_spacing = [0.0; 2].into();
    ui.spacing_mut().interact_size.y = ROW_HEIGHT;
    ScrollArea::horizontal().auto_shrink(false).show(ui, |ui| {
        ui.horizontal(|ui| {
            cell(ui, "index", INDEX_LETTERS, palette.weak);
            for offset in 0..across {
                for own in &values.components {
                    let title = if across > 1 {
                        format!("+{offset}{}", own.name)
                    } else {
                        own.name.clone()
                    };
                    cell(
                        ui,
                        if title.is_empty() { "value" } else { &title },
                        letters,
                        palette.weak,
                    );
                }
            }
        });
        let width = (INDEX_LETTERS + 2 + letters * across as usize * values.components.len())
            as f32
            * letter;
        let mut room = whole_rows(ui.available_rect_before_wrap());
        room.set_width(width.max(room.width()));
        within(ui, room, "rows", |ui| {
            let mut area = ScrollArea::vertical().auto_shrink(false);
            if let Some(element) = sought {
                area = area.vertical_scroll_offset(
                    (element / across).saturating_sub(3) as f32 * ROW_HEIGHT,
                );
            }
            area.show_rows(
                ui,
                ROW_HEIGHT,
                values.elements.div_ceil(across) as usize,
                |ui, range| {
                    for first in range.map(|row| row as u64 * across) {
                        ui.horizontal(|ui| {
                            cell(ui, &first.to_string(), INDEX_LETTERS, palette.weak);
                            for element in first..values.elements.min(first + across) {
                                for own in 0..values.components.len() {
                                    let is_same =
                                        values.is_difference() && values.value(element, own) == 0.0;
                                    let colour = if is_same { palette.faint } else { palette.text };
                                    let colour = if selected == Some(element) {
                                        palette.accent
                                    } else {
                                        colour
                                    };
                                    let response =
                                        cell(ui, &values.text(element, own), letters, colour);
                                    clicked = clicked.or(response.clicked().then_some(element));
                                }
                            }
                        });
                    }
                },
            );
        });
    });
    if clicked.is_some() {
        scene.state.view::<BuffersState>().scrolled_to[side] = clicked;
    }
    scene.choose(side, clicked.map(|own| Choice::Element(Some(data.element(own)))));
}
