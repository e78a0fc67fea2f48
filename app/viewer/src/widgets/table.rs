//! A long table whose rows can be clicked, and their text selected. The first column is a name, and takes the room that is left.

use std::borrow::Cow;
use std::sync::Arc;

use eframe::egui::accesskit::Role;
use eframe::egui::text::LayoutJob;
use eframe::egui::text_selection::LabelSelectionState;
use eframe::egui::{
    Align, Color32, FontId, Galley, Pos2, Rect, ScrollArea, Sense, Stroke, TextFormat, Ui,
    WidgetInfo, pos2, vec2,
};

use super::rows::shade;
use super::text;
use crate::theme::{self, BODY, GAP, Palette, SMALL};

const ROW_HEIGHT: f32 = 23.0;
const MIN_NAME: f32 = 130.0;

pub struct Column<'a> {
    pub title: &'a str,
    pub width: f32,
    /// Numbers are right-aligned, in the fixed font.
    pub is_number: bool,
}

impl<'a> Column<'a> {
    pub const fn number(title: &'a str, width: f32) -> Self {
        Self { title, width, is_number: true }
    }

    pub const fn words(title: &'a str, width: f32) -> Self {
        Self { title, width, is_number: false }
    }
}

#[derive(Default)]
pub struct Row {
    pub name: String,
    pub cells: Vec<(String, Color32)>,
    /// Bars to draw under the name, each with its length as a share of the name's column.
    pub bars: Vec<(f32, Color32)>,
    pub is_selected: bool,
}

/// What a cell sorts by.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub enum SortKey<'a> {
    Number(i128),
    Text(Cow<'a, str>),
}

impl From<u64> for SortKey<'_> {
    fn from(number: u64) -> Self {
        Self::Number(number.into())
    }
}

impl From<f64> for SortKey<'_> {
    fn from(number: f64) -> Self {
        Self::Number((number * 1e9) as i128)
    }
}

impl<'a> From<&'a str> for SortKey<'a> {
    fn from(text: &'a str) -> Self {
        Self::Text(text.into())
    }
}

/// How the user has sorted a table.
#[derive(Clone, Default)]
pub struct Sorting {
    /// The column's title, and whether the largest comes first. None keeps the rows' own order.
    by: Option<(String, bool)>,
    /// The rows as they were last sorted.
    order: Vec<usize>,
}

impl Sorting {
    /// Numbers start with the largest, and words with A. A second click turns that round.
    fn click(&mut self, title: &str, is_number: bool) {
        let current = self.by.take().filter(|(own, _)| own == title);
        self.by = Some((title.to_owned(), current.map_or(is_number, |(_, falls)| !falls)));
    }

    fn update<'k>(&mut self, rows: usize, key: impl Fn(usize, &str) -> SortKey<'k>) {
        if self.order.len() != rows {
            self.order = (0..rows).collect();
        }
        let Some((title, falls)) = &self.by else { return };
        // This takes one pass over rows that are already in order.
        self.order.sort_by(|&a, &b| {
            let rising = key(a, title).cmp(&key(b, title));
            (if *falls { rising.reverse() } else { rising }).then(a.cmp(&b))
        });
    }

    fn marked(&self, title: &str) -> String {
        match self.by.as_ref().filter(|(own, _)| own == title) {
            Some((_, true)) => format!("{title} ↓"),
            Some((_, false)) => format!("{title} ↑"),
            None => title.to_owned(),
        }
    }
}

pub struct Table<'a> {
    /// The heading of the first column. It also starts each row's name for screen readers and
    /// tests.
    pub title: &'a str,
    /// The last ones are left out where there is no room.
    pub columns: &'a [Column<'a>],
    pub rows: usize,
}

fn heading_room(ui: &mut Ui) -> Rect {
    ui.spacing_mut().item_spacing.y = 0.0;
    ui.allocate_space(vec2(ui.available_width(), ROW_HEIGHT)).1
}

impl Table<'_> {
    /// Returns the row that was clicked.
    pub fn show(&self, ui: &mut Ui, row: impl Fn(usize) -> Row) -> Option<usize> {
        let heading = heading_room(ui);
        self.heading(ui, heading, &Sorting::default());
        self.body(ui, row)
    }

    /// Like [`Self::show`], where a click on a heading sorts the rows. `key` is given a row and a
    /// column's title.
    pub fn show_sorted<'k>(
        &self,
        ui: &mut Ui,
        sorting: &mut Sorting,
        key: impl Fn(usize, &str) -> SortKey<'k>,
        row: impl Fn(usize) -> Row,
    ) -> Option<usize> {
        let heading = heading_room(ui);
        let edges = self.edges(heading);
        let name = (self.title, false, [heading.left(), edges[0]]);
        let others = self.columns.iter().zip(edges.windows(2));
        let others =
            others.map(|(own, ends)| (own.title, own.is_number, [ends[0] + 4.0, ends[1] + 4.0]));
        for (title, is_number, [left, right]) in [name].into_iter().chain(others) {
            let rect = Rect::from_x_y_ranges(left..=right, heading.top()..=heading.bottom() - 3.0);
            let response = ui.interact(rect, ui.scope_id().with(title), Sense::click());
            response.widget_info(|| {
                WidgetInfo::labeled(Role::Button, true, format!("Sort by {title}"))
            });
            shade(ui, rect, &response, false);
            if response.clicked() {
                sorting.click(title, is_number);
            }
        }
        self.heading(ui, heading, sorting);
        sorting.update(self.rows, key);
        self.body(ui, |place| row(sorting.order[place])).map(|place| sorting.order[place])
    }

    fn heading(&self, ui: &Ui, rect: Rect, sorting: &Sorting) {
        let weak = Palette::of(ui).weak;
        let titles =
            Vec::from_iter(self.columns.iter().map(|own| (sorting.marked(own.title), weak)));
        let font = theme::strong(SMALL + 1.0);
        let (corner, galley) =
            self.layout(ui, rect, &sorting.marked(self.title), weak, &titles, Some(font));
        ui.painter().galley(corner, galley, weak);
    }

    /// Where the name's column ends, and then each other one that has room.
    fn edges(&self, rect: Rect) -> Vec<f32> {
        let ends = self.columns.iter().scan(0.0, |end, column| {
            *end += column.width;
            Some(*end)
        });
        let ends: Vec<f32> = ends.take_while(|end| end + MIN_NAME <= rect.width()).collect();
        let left = rect.right() - GAP - ends.last().unwrap_or(&0.0);
        [0.0].into_iter().chain(ends).map(|end| left + end).collect()
    }

    fn body(&self, ui: &mut Ui, row: impl Fn(usize) -> Row) -> Option<usize> {
        let width = ui.available_width();
        let mut clicked = None;
        let area = ScrollArea::vertical().auto_shrink(false);
        area.show_rows(ui, ROW_HEIGHT, self.rows, |ui, range| {
            clicked = range.filter(|&index| self.row(ui, row(index), width)).last();
        });
        clicked
    }

    /// Returns true if it was clicked.
    fn row(&self, ui: &mut Ui, Row { name, cells, bars, is_selected }: Row, width: f32) -> bool {
        let (rect, response) =
            ui.allocate_exact_size(vec2(width, ROW_HEIGHT), Sense::click_and_drag());
        shade(ui, rect, &response, is_selected);
        let ink = Palette::of(ui).text;
        let (corner, galley) = self.layout(ui, rect, &name, ink, &cells, None);
        LabelSelectionState::label_text_selection(ui, &response, corner, galley, ink, Stroke::NONE);
        let room = self.edges(rect)[0] - rect.left() - 4.0;
        for (place, &(share, colour)) in bars.iter().rev().enumerate() {
            let corner = rect.left_bottom() + vec2(4.0, -3.0 - 2.0 * place as f32);
            ui.painter().rect_filled(
                Rect::from_min_size(corner, vec2(room * share, 2.0)),
                0.0,
                colour,
            );
        }
        let described = || {
            let each = self.columns.iter().zip(&cells);
            Vec::from_iter(each.map(|(column, (cell, _))| format!("{}: {cell}", column.title)))
        };
        response.widget_info(|| {
            let label = format!("{} {name}; {}", self.title, described().join("; "));
            WidgetInfo::selected(Role::Button, true, is_selected, label)
        });
        if response.hovered() {
            text::tooltip(
                &response,
                &[vec![format!("`{}`", text::shortened(&name, 120))], described()].concat(),
            );
        }
        response.clicked()
    }

    /// A row's text and its corner. It is one line, with tabs between the cells, so that a selection can span them.
    fn layout(
        &self,
        ui: &Ui,
        rect: Rect,
        name: &str,
        ink: Color32,
        cells: &[(String, Color32)],
        font: Option<FontId>,
    ) -> (Pos2, Arc<Galley>) {
        let edges = self.edges(rect);
        let left = edges[0];
        let mut job = LayoutJob::default();
        let mut reached = rect.left();
        let mut put = |text: &str,
                       cell_font: FontId,
                       colour,
                       [from, to]: [f32; 2],
                       is_right: bool| {
            let font = font.clone().unwrap_or(cell_font);
            let fitted = text::fitted(ui.painter(), text, font.clone(), colour, to - from);
            let x = if is_right { to - fitted.size().x } else { from };
            let shown = String::from_iter(fitted.rows.iter().map(|row| row.text())) + "\t";
            let format =
                TextFormat { valign: Align::Center, ..TextFormat::simple(font.clone(), colour) };
            job.append(&shown, x - reached, format);
            reached = x + fitted.size().x + ui.fonts_mut(|fonts| fonts.glyph_width(&font, '\t'));
        };
        put(name, theme::code(BODY), ink, [rect.left() + 4.0, left], false);
        for ((column, (cell, colour)), &end) in self.columns.iter().zip(cells).zip(&edges[1..]) {
            let (cell_font, indent) = if column.is_number {
                (theme::code(BODY), 0.0)
            } else {
                (theme::text(BODY - 1.0), 2.0 * GAP)
            };
            put(cell, cell_font, *colour, [end - column.width + indent, end], column.is_number);
        }
        let galley = ui.painter().layout_job(job);
        (pos2(rect.left(), rect.center().y - 2.0 - galley.size().y / 2.0), galley)
    }
}
