//! The source diff, with each line's metric in A and in B.

use std::ops::Range;

use eframe::egui::accesskit::Role;
use eframe::egui::{Align2, Rect, ScrollArea, Sense, Stroke, Ui, WidgetInfo, pos2, vec2};
use lanescope_analysis::Line;
use lanescope_analysis::compare::{Comparison, Edit};

use crate::state::{Choice, ViewState};
use crate::theme::{self, BODY, GAP, Palette, SMALL};
use crate::view_kit::highlight::{Highlighted, ends_in_comment};
use crate::view_kit::line_heat::{LineHeat, measure_menu};
use crate::view_kit::{Scene, code_line};
use crate::widgets::pane::{LETTERS, within};
use crate::widgets::rows::{ROW_HEIGHT, whole_rows};
use crate::widgets::{legend, text};

/// The width of the cell that shows a line's metric.
const CELL: f32 = 46.0;
/// Where the code starts, after both cells, the line's number and its sign.
const GUTTER: f32 = 2.0 * CELL + 30.0 + 2.5 * GAP;

#[derive(Clone, Default)]
struct DiffState {
    /// Whether the diff has scrolled to its first edit.
    has_scrolled: bool,
}

impl ViewState for DiffState {
    fn forget_scrolling(&mut self) {
        self.has_scrolled = false;
    }
}

pub fn show(ui: &mut Ui, scene: &mut Scene, comparison: &Comparison, rect: Rect) {
    let body = scene.pane(ui, rect, "Source diff", None, measure_menu);
    let heat = LineHeat::new(scene, false);
    within(ui, body, "diff", |ui| {
        text::first_of(ui, &comparison.settings, 6, "setting", |ui, setting| {
            text::paragraph(ui, &format!("`{setting}`"), Palette::of(ui).text);
        });
        let room = legend::row(ui, |ui| heat.legend(ui, "in A and in B"));
        within(ui, whole_rows(room), "rows", |ui| rows(ui, scene, comparison, &heat));
    });
}

fn rows(ui: &mut Ui, scene: &mut Scene, comparison: &Comparison, heat: &LineHeat) {
    ui.spacing_mut().item_spacing.y = 0.0;
    let (_, heading) = ui.allocate_space(vec2(ui.available_width(), ROW_HEIGHT));
    for (side, letter) in LETTERS.into_iter().enumerate() {
        let at = heading.left_center() + vec2(CELL * (side as f32 + 0.5), 0.0);
        let colour = Palette::of(ui).sides[side];
        ui.painter().text(at, Align2::CENTER_CENTER, letter, theme::strong(SMALL + 1.0), colour);
    }
    let longest = comparison.diff.iter().map(|row| row.text.len()).max().unwrap_or(0);
    let width = ui.available_width().max(2.0 * CELL + 56.0 + 7.3 * longest as f32);
    if !scene.is_interactive {
        let room = ui.available_size();
        let height = |index: usize| {
            let code = Highlighted::new(&comparison.diff[index].text, &mut false);
            code_line::height(&code_line::layout(
                ui,
                code.layout(Palette::of(ui), false),
                Some(room.x - GUTTER),
            ))
        };
        let first = first_row(
            comparison,
            scene.launches[0].selection.filter.line,
            (room.y / ROW_HEIGHT) as usize / 2,
        );
        let fitting = code_line::fitting(comparison.diff.len(), first, room.y, height);
        return some_rows(ui, scene, comparison, heat, fitting, room.x);
    }
    let mut area = ScrollArea::both().auto_shrink(false);
    if !std::mem::replace(&mut scene.state.view::<DiffState>().has_scrolled, true) {
        let in_sight = (ui.available_height() / ROW_HEIGHT) as usize;
        let top = first_row(comparison, scene.launches[0].selection.filter.line, in_sight);
        area = area.vertical_scroll_offset(top.saturating_sub(1) as f32 * ROW_HEIGHT);
    }
    area.show_rows(ui, ROW_HEIGHT, comparison.diff.len(), |ui, range| {
        some_rows(ui, scene, comparison, heat, range, width)
    });
}

fn some_rows(
    ui: &mut Ui,
    scene: &mut Scene,
    comparison: &Comparison,
    heat: &LineHeat,
    range: Range<usize>,
    width: f32,
) {
    let mut in_comment = [0, 1].map(|side| {
        let above =
            comparison.diff[..range.start].iter().filter(|entry| entry.lines[side].is_some());
        ends_in_comment(above.map(|entry| &*entry.text))
    });
    for index in range.clone() {
        let entry = &comparison.diff[index];
        let top = ui.cursor().top();
        let [a, b] = [0, 1].map(|side| {
            entry.lines[side].map(|_| Highlighted::new(&entry.text, &mut in_comment[side]))
        });
        let Some(code) = b.or(a) else { continue };
        row(ui, scene, entry.edit, entry.lines, &code, heat, width);
        if let Some(name) = &entry.header
            && (index == 0 || comparison.diff[index - 1].header != entry.header)
        {
            name_header(ui, top, name);
        }
    }
}

/// Marks where an included file begins.
fn name_header(ui: &Ui, top: f32, name: &str) {
    let palette = Palette::of(ui);
    let painter = ui.painter();
    let sight = ui.clip_rect();
    let galley = painter.layout_no_wrap(name.to_owned(), theme::strong(SMALL), palette.text);
    let tab = Align2::RIGHT_TOP
        .anchor_size(pos2(sight.right() - GAP, top), galley.size() + vec2(GAP, 2.0));
    painter.hline(sight.x_range(), top, Stroke::new(1.0, palette.faint));
    painter.rect_filled(tab, 2.0, palette.raised);
    painter.galley(tab.center() - galley.size() / 2.0, galley, palette.text);
}

/// The row to scroll to: the first edit, moved as little as it takes to keep A's selected line
/// visible.
fn first_row(comparison: &Comparison, selected: Option<Line>, in_sight: usize) -> usize {
    let first_edit = comparison.diff.iter().position(|row| row.edit != Edit::Same).unwrap_or(0);
    let row =
        selected.and_then(|line| comparison.diff.iter().position(|row| row.lines[0] == Some(line)));
    row.map_or(first_edit, |row| first_edit.clamp((row + 4).saturating_sub(in_sight).min(row), row))
}

fn row(
    ui: &mut Ui,
    scene: &mut Scene,
    edit: Edit,
    lines: [Option<Line>; 2],
    code: &Highlighted,
    heat: &LineHeat,
    width: f32,
) {
    let palette = Palette::of(ui);
    let galley = code_line::layout(
        ui,
        code.layout(palette, false),
        (!scene.is_interactive).then_some(width - GUTTER),
    );
    let (rect, response) =
        ui.allocate_exact_size(vec2(width, code_line::height(&galley)), Sense::click_and_drag());
    let painter = ui.painter();
    let side = usize::from(edit != Edit::Removed);
    let (sign, colour) = match edit {
        Edit::Same => ("", palette.pane),
        Edit::Removed => ("−", palette.bug),
        Edit::Added => ("+", palette.good),
    };
    let is_selected = lines[side] == scene.launches[side].selection.filter.line;
    let fill = match is_selected && edit == Edit::Same {
        true => palette.selected,
        false => palette.pane.lerp_to_gamma(colour, if is_selected { 0.3 } else { 0.13 }),
    };
    painter.rect_filled(rect.with_min_x(rect.left() + 2.0 * CELL), 0.0, fill);
    for (side, line) in (0..2).filter_map(|side| Some((side, lines[side]?))) {
        let corner = rect.min + vec2(CELL * side as f32, 0.0);
        heat.cell(ui, Rect::from_min_size(corner, vec2(CELL - 2.0, ROW_HEIGHT)), side, line);
    }
    let at = |gaps: f32| rect.min + vec2(GUTTER + GAP * (gaps - 2.5), ROW_HEIGHT / 2.0);
    let number = lines[side].map_or(0, |line| line.number);
    painter.text(at(0.0), Align2::RIGHT_CENTER, number, theme::code(BODY), palette.faint);
    painter.text(at(1.25), Align2::CENTER_CENTER, sign, theme::strong(BODY), colour);
    code_line::paint(ui, &response, rect.min + vec2(GUTTER, 0.0), galley, rect);
    response.widget_info(|| {
        WidgetInfo::selected(Role::Button, true, is_selected, format!("Diff {sign}{number}"))
    });
    scene.choose(side, response.clicked().then_some(Choice::Line(lines[side])));
}
