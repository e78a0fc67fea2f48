//! The lines of a listing, beside a gutter that does not scroll sideways.

use std::sync::Arc;

use eframe::egui::accesskit::Role;
use eframe::egui::text::CCursor;
use eframe::egui::{
    Align2, Galley, Painter, Pos2, Rect, Response, ScrollArea, Sense, Stroke, Ui, WidgetInfo, vec2,
};
use lanescope_analysis::{Line, words};

use super::listing::{Listing, Row};
use crate::state::{AnalysedLaunch, Choice};
use crate::theme::{self, BODY, GAP, Palette, SMALL};
use crate::view_kit::card::mark;
use crate::view_kit::highlight::Highlighted;
use crate::view_kit::line_heat::LineHeat;
use crate::view_kit::{ViewAction, code_line, describe};
use crate::widgets::rows::{ROW_HEIGHT, shade};
use crate::widgets::text;

const HEAT_WIDTH: f32 = 50.0;

pub struct Rows<'a> {
    pub analysed: &'a AnalysedLaunch,
    pub listing: &'a Listing,
    pub heat: &'a LineHeat,
    pub side: usize,
    pub name: &'a str,
    /// The selected line, or else the one that the cursor has stepped to.
    pub current: Option<Line>,
    /// False in a picture, where long lines wrap.
    pub is_interactive: bool,
}

impl Rows<'_> {
    /// `sought` is a line to scroll to, with the first byte and the length of the part that must show.
    pub fn show(&self, ui: &mut Ui, sought: Option<(Line, [u32; 2])>) -> Option<ViewAction> {
        let rows = &self.listing.rows;
        let mut clicked = None;
        let letter = ui.fonts_mut(|fonts| fonts.glyph_width(&theme::code(BODY), '0'));
        let gutter = HEAT_WIDTH + GAP * 2.5 + letter * self.listing.digits as f32;
        let width = ui.available_width().max(gutter + letter * self.listing.longest as f32 + GAP);
        let sought = sought.and_then(|(wanted, [first, length])| {
            rows.iter().enumerate().find_map(|(index, row)| match row {
                Row::Code { line, code, .. } if *line == wanted => Some((
                    index,
                    [first, first.saturating_add(length)]
                        .map(|byte| letter * text::columns(&code.text, byte as usize) as f32),
                )),
                _ => None,
            })
        });
        ui.spacing_mut().item_spacing.y = 0.0;
        if !self.is_interactive {
            let sight = ui.available_rect_before_wrap();
            let height = |index: usize| match &rows[index] {
                Row::Code { code, .. } => {
                    code_line::height(&self.layout(ui, code, true, sight.width() - gutter))
                }
                Row::Note(_) => ROW_HEIGHT,
            };
            let fitting = code_line::fitting(
                rows.len(),
                sought.map_or(0, |own| own.0),
                sight.height(),
                height,
            );
            rows[fitting]
                .iter()
                .for_each(|row| drop(self.row(ui, row, sight, gutter, sight.width())));
            return None;
        }
        let area = ScrollArea::both().auto_shrink(false).animated(false);
        area.show_rows(ui, ROW_HEIGHT, rows.len(), |ui, range| {
            let sight = ui.clip_rect().shrink2(vec2(2.0, 0.0));
            if let Some((row, [from, to])) = sought {
                let top = ui.cursor().top() + (row as f32 - range.start as f32) * ROW_HEIGHT;
                let is_near =
                    top >= sight.top() + ROW_HEIGHT && top + 2.0 * ROW_HEIGHT <= sight.bottom();
                let down =
                    if is_near { 0.0 } else { ((top - sight.center().y) / ROW_HEIGHT).round() };
                let hidden = (sight.left() - ui.cursor().left()).max(0.0);
                let across = (to + 2.0 * GAP - (sight.width() - gutter)).clamp(0.0, from) - hidden;
                ui.scroll_with_delta(-vec2(across, down * ROW_HEIGHT));
            }
            for row in &rows[range] {
                clicked = clicked.take().or(self.row(ui, row, sight, gutter, width));
            }
        });
        clicked
    }

    fn layout(&self, ui: &Ui, code: &Highlighted, is_used: bool, width: f32) -> Arc<Galley> {
        code_line::layout(
            ui,
            code.layout(Palette::of(ui), !is_used),
            (!self.is_interactive).then_some(width),
        )
    }

    fn row(
        &self,
        ui: &mut Ui,
        row: &Row,
        sight: Rect,
        gutter: f32,
        width: f32,
    ) -> Option<ViewAction> {
        let (line, code, is_used) = match row {
            Row::Code { line, code, is_used } => (*line, code, *is_used),
            Row::Note(note) => {
                let (_, rect) = ui.allocate_space(vec2(width, ROW_HEIGHT));
                let start = rect.left_center() + vec2(gutter, 0.0);
                ui.painter().text(
                    start,
                    Align2::LEFT_CENTER,
                    format!("··· {note}"),
                    theme::text(SMALL),
                    Palette::of(ui).faint,
                );
                return None;
            }
        };
        let galley = self.layout(ui, code, is_used, width - gutter);
        let (rect, response) = ui
            .allocate_exact_size(vec2(width, code_line::height(&galley)), Sense::click_and_drag());
        let left = sight.left().max(rect.left());
        let clip = sight.with_min_x(left + gutter - 1.0);
        let corner = rect.min + vec2(gutter, 0.0);
        self.gutter(ui, &response, line, left, gutter);
        code_line::paint(ui, &response, corner, galley.clone(), clip);
        self.underline(&ui.painter_at(clip), line, &galley, corner);
        self.tooltip_lines(&response, line, self.current == Some(line));
        let is_selected = self.analysed.selection.filter.line == Some(line);
        let choice = Choice::Line((!is_selected).then_some(line));
        self.context_menu(&response, line)
            .or(response.clicked().then_some(ViewAction::Choose { side: self.side, choice }))
    }

    fn context_menu(&self, response: &Response, line: Line) -> Option<ViewAction> {
        let side = self.side;
        let text = &self.analysed.launch().sources[line.file.0 as usize].text;
        let mut action = None;
        response.context_menu(|ui| {
            if ui.button("Open in an editor").clicked() {
                action = Some(ViewAction::OpenInEditor { side, line });
            }
            if ui.button("Watch a value after this line…").clicked() {
                action = Some(ViewAction::AskForWatch { side, line });
            }
            if ui.button("Copy the whole file").clicked() {
                ui.copy_text(text.clone());
            }
        });
        action
    }

    fn gutter(&self, ui: &Ui, response: &Response, line: Line, left: f32, width: f32) {
        let palette = Palette::of(ui);
        let painter = ui.painter();
        let rect = response.rect.with_min_x(left);
        let is_selected = self.current == Some(line);
        shade(ui, rect, response, is_selected);
        let rect = rect.with_max_y(rect.top() + ROW_HEIGHT);
        let cell = Rect::from_min_size(rect.min, vec2(HEAT_WIDTH, ROW_HEIGHT));
        self.heat.cell(ui, cell, self.side, line);
        let mut found = self.analysed.analysis.findings.iter();
        let (mark, colour) = match found.find(|finding| Line::from(finding.at) == line) {
            _ if is_selected && self.analysed.selection.filter.line.is_none() => {
                ("▶", palette.accent)
            }
            Some(finding) => mark(palette, finding.kind),
            None => ("", palette.faint),
        };
        let at = |gaps: f32| rect.left_center() + vec2(width - GAP * gaps, 0.0);
        painter.text(at(1.75), Align2::RIGHT_CENTER, line.number, theme::code(BODY), colour);
        painter.text(at(1.0), Align2::CENTER_CENTER, mark, theme::text(SMALL - 3.0), colour);
    }

    fn tooltip_lines(&self, response: &Response, line: Line, is_selected: bool) {
        let analysed = self.analysed;
        let launch = self.analysed.launch();
        response.widget_info(|| {
            let value = self.heat.values[self.side].get(&line);
            let number = value
                .map_or(String::new(), |value| format!(": {}", words::count(value.round() as u64)));
            let label = format!("{} {}{number}", self.name, describe::line(launch, line));
            WidgetInfo::selected(Role::Button, true, is_selected, label)
        });
        if response.hovered()
            && let Some(metrics) = analysed.profile().lines(launch).get(&line)
        {
            let heading = format!(
                "{}, in {}",
                text::capitalised(&describe::line(launch, line)),
                describe::part(launch, &analysed.selection.filter)
            );
            let rows = metrics
                .iter()
                .map(|(metric, value)| format!("`{metric:<24}{:>14}`", words::count(value)));
            text::tooltip(response, &std::iter::once(heading).chain(rows).collect::<Vec<_>>());
        }
    }

    /// Marks the site of the request that the other views show, and both sites of a race.
    fn underline(&self, painter: &Painter, line: Line, code: &Galley, start: Pos2) {
        let analysed = self.analysed;
        let palette = Palette::for_context(painter.ctx());
        let racing = analysed.selection.race(&analysed.analysis).into_iter().flatten();
        let cursor = analysed.cursor.map(|cursor| (cursor, palette.accent));
        // Some characters are wider than the fixed font's, so positions come from the laid-out
        // text.
        let place = |byte: u32| {
            let before = &code.text()[..code.text().floor_char_boundary(byte as usize)];
            start
                + code.pos_from_cursor(CCursor::new(before.chars().count())).left_bottom().to_vec2()
        };
        for (witness, colour) in cursor.into_iter().chain(racing.map(|side| (side, palette.bug))) {
            let site = witness.site(analysed.launch());
            let first = site.at.column.saturating_sub(1);
            if Line::from(site.at) == line {
                let [from, to] = [first, first.saturating_add(site.length)].map(place);
                let end = if to.y > from.y { start.x + code.size().x } else { to.x };
                painter.hline(from.x..=end, from.y - 1.0, Stroke::new(1.5, colour));
            }
        }
    }
}
