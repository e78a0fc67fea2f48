//! A program's threads, queues and counters as rows, and what the pointer does there.

use eframe::egui::accesskit::Role;
use eframe::egui::{CursorIcon, PointerButton, Rect, Response, Sense, Ui, Vec2, WidgetInfo};
use lanescope_analysis::views::{Matches, Schedule};
use lanescope_trace::timeline::CommandId;

use super::bars::Bars;
use super::gutter::Gutter;
use super::lanes::{Arrangement, Lanes};
use super::range::DraggedRange;
use super::time_axis::TimeRange;
use super::{counters, details, keys};
use crate::queries::ProgramAnalysis;
use crate::state::Program;
use crate::theme::Palette;
use crate::widgets::camera::is_brushing;
use crate::widgets::text;

const AXIS_HEIGHT: f32 = 19.0;

pub enum Gesture {
    Click(Option<CommandId>),
    /// A double click on a traced launch.
    Open,
    Drag(DraggedRange),
}

pub struct Tracks<'a> {
    pub program: &'a Program,
    pub schedule: &'a Schedule,
    pub analysis: Option<&'a ProgramAnalysis>,
    pub matches: Option<&'a Matches>,
    pub range: Option<&'a DraggedRange>,
    /// The range that covers all open programs, in this program's time.
    pub extent: [f64; 2],
    pub name: &'a str,
    pub has_controls: bool,
    /// Two programs share their zoom, so only one of them follows the keys.
    pub takes_keys: bool,
}

impl Tracks<'_> {
    pub fn show(
        &self,
        ui: &mut Ui,
        room: Rect,
        time_range: &mut TimeRange,
        arrangement: &mut Arrangement,
    ) -> Option<Gesture> {
        let timeline = &self.program.timeline;
        let (gutter, field) = room.with_max_y(room.bottom() - AXIS_HEIGHT).split_left_right_at_x(
            (room.left() + (room.width() * 0.17).clamp(132.0, 260.0)).round(),
        );
        if !field.is_positive() {
            return None;
        }
        let response = ui.interact(field, ui.scope_id().with(self.name), Sense::click_and_drag());
        response.widget_info(|| WidgetInfo::labeled(Role::Image, true, self.name));
        self.navigate(ui, &response, gutter, time_range, arrangement);

        let selected = self.program.selected.map(|id| self.schedule.bars(timeline, id));
        let rows = selected.into_iter().flatten().flatten().rev().map(|(row, _)| row);
        let lanes = Lanes::new(timeline, self.schedule, arrangement, field.y_range(), rows);
        let bars = Bars {
            program: self.program,
            schedule: self.schedule,
            analysis: self.analysis,
            palette: Palette::of(ui),
            painter: ui.painter_at(field),
            time_axis: time_range.time_axis(field.x_range(), self.extent),
            field,
            lanes: &lanes,
            matches: self.matches,
        };
        bars.time_axis.draw(ui, gutter, field);
        Gutter {
            timeline,
            lanes: &lanes,
            rect: gutter,
            right: field.right(),
            has_controls: self.has_controls,
        }
        .show(ui, arrangement);
        let pointer = response.hover_pos().filter(|_| !response.dragged());
        let hovered = pointer.and_then(|at| bars.at(at));
        counters::draw(&bars);
        bars.draw(hovered);
        let is_dragging = response.dragged_by(PointerButton::Primary)
            || response.drag_stopped_by(PointerButton::Primary);
        let dragged = (is_dragging && !is_brushing(&response))
            .then(|| DraggedRange::dragged(&response, &bars));
        let dragged = dragged.flatten();
        dragged.as_ref().or(self.range).into_iter().for_each(|range| range.draw(&bars));

        let summary = hovered.map(|id| details::summary(timeline, id));
        if let Some(lines) = summary.or_else(|| counters::describe(&bars, pointer?)) {
            text::tooltip(&response, &lines);
        }
        match hovered {
            _ if dragged.is_some() => dragged.map(Gesture::Drag),
            _ if !response.double_clicked() => {
                response.clicked().then_some(Gesture::Click(hovered))
            }
            Some(id) if self.program.launch_of(id).is_some() => Some(Gesture::Open),
            _ => {
                *time_range = TimeRange::default();
                None
            }
        }
    }

    /// Zooms, pans and scrolls.
    fn navigate(
        &self,
        ui: &Ui,
        response: &Response,
        gutter: Rect,
        time_range: &mut TimeRange,
        arrangement: &mut Arrangement,
    ) {
        let field = response.rect;
        let time_axis = |time_range: &TimeRange| time_range.time_axis(field.x_range(), self.extent);
        let panned = if response.dragged_by(PointerButton::Primary) {
            Vec2::ZERO
        } else {
            response.drag_delta()
        };
        time_range.handle_pointer(ui, response, self.extent, panned.x);
        let strip = field.with_min_y(field.bottom()).with_max_y(field.bottom() + AXIS_HEIGHT);
        let axis = ui
            .interact(strip, response.id.with("axis"), Sense::DRAG)
            .on_hover_cursor(CursorIcon::Grab);
        time_range.change(time_axis(time_range), field.left(), 1.0, axis.drag_delta().x);
        if self.takes_keys {
            keys::navigate(ui, time_range, time_axis(time_range));
        }
        let wheel = ui.input(|input| input.smooth_scroll_delta.y);
        arrangement.offset -= panned.y + if ui.rect_contains_pointer(gutter) { wheel } else { 0.0 };
    }
}
