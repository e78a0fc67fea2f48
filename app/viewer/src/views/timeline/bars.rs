//! A program's commands as bars, with arrows from each call to its run.

use eframe::egui::{Color32, Painter, Pos2, Rect, Shape, Stroke, StrokeKind, pos2, vec2};
use lanescope_analysis::views::{Matches, Schedule};
use lanescope_trace::timeline::{CommandId, CommandKind, Span, Tracing};

use super::colours;
use super::lanes::Lanes;
use super::time_axis::TimeAxis;
use crate::queries::ProgramAnalysis;
use crate::state::Program;
use crate::theme::{self, Palette, SMALL};
use crate::widgets::text;

/// If more runs than this are visible, only the selected one gets an arrow.
const MAX_ARROWS: usize = 120;

pub struct Bars<'a> {
    pub program: &'a Program,
    pub schedule: &'a Schedule,
    pub analysis: Option<&'a ProgramAnalysis>,
    pub palette: &'static Palette,
    pub painter: Painter,
    pub time_axis: TimeAxis,
    pub field: Rect,
    pub lanes: &'a Lanes,
    /// While there is a search, the commands that it did not find are faded.
    pub matches: Option<&'a Matches>,
}

impl Bars<'_> {
    /// A bar's rectangle, which is always wide enough to see.
    fn rect(&self, (row, span): (usize, Span)) -> Rect {
        let left = self.time_axis.x(span.start);
        let middle = self.lanes.middle(row);
        let half = (self.lanes.row_height / 2.0 - 1.5).min(12.0);
        Rect::from_x_y_ranges(
            left..=self.time_axis.x(span.end).max(left + 1.5),
            middle - half..=middle + half,
        )
    }

    /// The same, squeezed against the edge if its row is scrolled out of sight.
    fn shown_rect(&self, bar: (usize, Span)) -> Rect {
        let rect = self.rect(bar);
        let clip = self.lanes.of_row(bar.0).clip;
        Rect::from_x_y_ranges(rect.x_range(), clip.clamp(rect.top())..=clip.clamp(rect.bottom()))
    }

    pub fn at(&self, point: Pos2) -> Option<CommandId> {
        let rows = self.lanes.rows_at(point.y);
        let time = self.time_axis.time(point.x);
        // A traced launch wins over the other commands that share its pixel.
        let is_hit = |&id: &CommandId| {
            let bar = self.schedule.main_bar(&self.program.timeline, id);
            let rect = bar.filter(|bar| rows.contains(&bar.0)).map(|bar| self.rect(bar));
            rect.is_some_and(|rect| rect.width() < 6.0 && (rect.center().x - point.x).abs() <= 4.0)
        };
        let near =
            |row: usize| self.schedule.rows[row].near(time, 4.0 * self.time_axis.per_point());
        let nearest = || Some(rows.clone().find_map(near)?.command);
        self.schedule.chosen.iter().copied().find(is_hit).or_else(nearest)
    }

    pub fn draw(&self, hovered: Option<CommandId>) {
        let runs: Vec<_> = self.lanes.visible_rows().flat_map(|row| self.row(row)).collect();
        if runs.len() <= MAX_ARROWS {
            // Arrows from calls that are out of sight would run along the bars, and hide them.
            let is_in_sight = |&id: &CommandId| {
                let call = self.program.timeline.command(id).call;
                call.is_some_and(|(_, span)| span.start as f64 >= self.time_axis.times[0])
            };
            for id in runs.into_iter().filter(is_in_sight) {
                self.enqueue_arrow(id, Stroke::new(1.0, self.palette.faint));
            }
        }
        self.mark_chosen();
        self.mark_matches();
        hovered.into_iter().for_each(|id| self.highlight(id, self.palette.text));
        self.program.selected.into_iter().for_each(|id| self.highlight(id, self.palette.accent));
    }

    /// Draws a row, and returns the commands whose runs are in it.
    fn row(&self, index: usize) -> Vec<CommandId> {
        let palette = self.palette;
        let row = &self.schedule.rows[index];
        let involves = self.program.involves(self.analysis);
        let is_wanted = |id| self.matches.map_or_else(|| involves(id), |found| found.contains(id));
        let clip = Rect::from_x_y_ranges(self.field.x_range(), self.lanes.of_row(index).clip);
        let painter = self.painter.with_clip_rect(clip);
        // Thin bars of one colour that touch are drawn as one.
        let mut drawn = Vec::<(Rect, Color32, Option<[&str; 2]>)>::new();
        let mut critical = Vec::<Rect>::new();
        let mut runs = Vec::new();
        for bar in row.sampled(self.time_axis.times, self.time_axis.per_point()) {
            let command = self.program.timeline.command(bar.command);
            let rect = self.rect((index, bar.span));
            let is_run = command.run.is_some() && command.queue == Some(row.track);
            runs.extend(is_run.then_some(bar.command));
            let fill =
                palette.dimmed(colours::of_bar(palette, command, is_run), is_wanted(bar.command));
            if is_run
                && self.analysis.is_some_and(|analysis| analysis.tasks.is_critical(bar.command))
            {
                match critical.last_mut() {
                    Some(last) if last.right() >= rect.left() => *last = last.union(rect),
                    _ => critical.push(rect),
                }
            }
            match drawn.last_mut() {
                _ if rect.width() >= 4.0 => {
                    let own = if is_run { &command.name } else { command.call_name() };
                    let is_launch_call =
                        command.kind == CommandKind::Launch && !is_run && *own == *command.name;
                    let name = [if is_launch_call { "launch " } else { "" }, own];
                    drawn.push((rect.with_max_x(rect.right() - 0.7), fill, Some(name)))
                }
                Some((last, colour, None)) if *colour == fill && last.right() >= rect.left() => {
                    *last = last.union(rect)
                }
                _ => drawn.push((rect, fill, None)),
            }
        }
        for rect in critical {
            painter.hline(rect.x_range(), rect.bottom() + 1.0, Stroke::new(2.0, palette.text));
        }
        drawn.into_iter().for_each(|(rect, fill, name)| self.bar(&painter, rect, fill, name));
        runs
    }

    fn bar(&self, painter: &Painter, rect: Rect, fill: Color32, name: Option<[&str; 2]>) {
        let rect = rect.intersect(self.field.expand2(vec2(4.0, 64.0)));
        painter.rect_filled(rect, if name.is_some() { 2.0 } else { 0.0 }, fill);
        let room = rect.intersect(self.field).x_range().shrink(4.0);
        let ink = self.palette.on(fill);
        if let Some(name) = name.filter(|_| room.span() >= 26.0) {
            let galley =
                text::fitted(painter, &name.concat(), theme::text(SMALL), ink, room.span());
            painter.galley(pos2(room.min, rect.center().y - galley.size().y / 2.0), galley, ink);
        }
    }

    /// Marks where the search found something, along the bottom. A match may be too short to see, or
    /// in a row that is out of sight.
    fn mark_matches(&self) {
        let Some(found) = self.matches else { return };
        let [from, to] = self.time_axis.times;
        let mut rest =
            &found.commands[found.commands.partition_point(|own| (own.0 as f64) < from)..];
        while let Some(&(start, _)) = rest.first().filter(|own| own.0 as f64 <= to) {
            let bottom = self.field.bottom();
            let stroke = Stroke::new(2.0, self.palette.accent);
            self.painter.vline(self.time_axis.x(start), bottom - 5.0..=bottom, stroke);
            let next = start as f64 + 2.0 * self.time_axis.per_point();
            rest = &rest[rest.partition_point(|own| (own.0 as f64) < next).max(1)..];
        }
    }

    fn mark_chosen(&self) {
        for &id in &self.schedule.chosen {
            let Some(bar) = self.schedule.main_bar(&self.program.timeline, id) else { continue };
            let rect = self.shown_rect(bar).intersect(self.field);
            let is_traced = matches!(self.program.timeline.command(id).tracing, Tracing::Traced(_));
            if rect.is_positive() {
                let (fill, rim) = if is_traced {
                    (self.palette.text, self.palette.pane)
                } else {
                    (self.palette.pane, self.palette.bug)
                };
                self.painter.circle(rect.center_bottom(), 3.5, fill, Stroke::new(1.3, rim));
            }
        }
    }

    fn arrow(&self, from: Pos2, to: Pos2, stroke: Stroke) {
        let along = (to - from).normalized();
        self.painter.line_segment([from, to - along * 4.0], stroke);
        let head =
            [to, to - along * 6.0 + along.rot90() * 2.6, to - along * 6.0 - along.rot90() * 2.6];
        self.painter.add(Shape::convex_polygon(head.into(), stroke.color, Stroke::NONE));
    }

    fn enqueue_arrow(&self, id: CommandId, stroke: Stroke) {
        if let [Some(call), Some(run)] =
            self.schedule.bars(&self.program.timeline, id).map(|bar| Some(self.shown_rect(bar?)))
        {
            match call.top() < run.top() {
                true => self.arrow(call.left_bottom(), run.left_top(), stroke),
                false => self.arrow(call.left_top(), run.left_bottom(), stroke),
            }
        }
    }

    /// Outlines a command, with its arrow and those from the commands that it waited for.
    fn highlight(&self, id: CommandId, colour: Color32) {
        let timeline = &self.program.timeline;
        for bar in self.schedule.bars(timeline, id).into_iter().flatten() {
            let rect = self.shown_rect(bar).intersect(self.field.expand(4.0));
            self.painter.rect_stroke(
                rect.expand2(vec2(1.0, 0.0)),
                2.0,
                Stroke::new(1.75, colour),
                StrokeKind::Middle,
            );
        }
        self.enqueue_arrow(id, Stroke::new(1.5, colour));
        let main = |id| Some(self.shown_rect(self.schedule.main_bar(timeline, id)?));
        let command = timeline.command(id);
        let Some(bar) = main(id) else { return };
        // A wait on the host ends when the awaited commands end. Work on a queue starts then.
        let target = if command.run.is_some() { bar.left_center() } else { bar.right_center() };
        for awaited in command.waits.iter().take(MAX_ARROWS).filter_map(|&awaited| main(awaited)) {
            self.arrow(awaited.right_center(), target, Stroke::new(1.5, self.palette.warning));
        }
    }
}
