//! The task graph: each command below those that it depends on, with the critical path.

use eframe::egui::{Pos2, Rect, Stroke, StrokeKind, Ui, pos2, vec2};
use lanescope_analysis::program::{Edge, Reason};
use lanescope_analysis::views::Tasks;
use lanescope_analysis::words::{counted, duration};
use lanescope_trace::timeline::CommandId;

use super::details;
use crate::queries::ProgramAnalysis;
use crate::state::Program;
use crate::theme::{self, Palette, SMALL};
use crate::widgets::camera::{Camera, Zoom};
use crate::widgets::plane::{Axis, Plane};
use crate::widgets::{legend, text};

/// The most tasks, and the most edges, to draw. Beyond that, only some are drawn.
const MAX_SHAPES: usize = 1500;
/// A row's height when the graph is first shown.
const INITIAL_ROW_HEIGHT: f32 = 40.0;
/// A narrower task has no room for its name.
const MIN_NAMED_WIDTH: f32 = 30.0;
#[derive(Clone, Default)]
pub struct GraphState {
    camera: Camera,
    /// The selection that the camera last moved for.
    followed: Option<Option<CommandId>>,
}

struct Graph<'a> {
    plane: Plane,
    program: &'a Program,
    analysis: &'a ProgramAnalysis,
    palette: &'static Palette,
}

/// Returns the task that was clicked.
pub fn show(
    ui: &mut Ui,
    program: &Program,
    analysis: &ProgramAnalysis,
    state: &mut GraphState,
) -> Option<CommandId> {
    let palette = Palette::of(ui);
    let whole = &analysis.program;
    let rows = analysis.tasks.rows.len();
    if rows == 0 {
        text::paragraph(ui, "The program gave no device any work.", palette.weak);
        return None;
    }
    if whole.lacks_dependencies {
        text::paragraph(ui, "The trace shows no dependencies between commands.", palette.weak);
        return None;
    }
    let caption = format!(
        "Critical path: {}, {} of {}",
        counted(whole.critical_path.len() as u64, "task"),
        duration(whole.critical_ns),
        duration(whole.window.duration())
    );
    text::line(ui, &caption, palette.text);
    let room = legend::row(ui, |ui| {
        legend::line(ui, palette.text, "critical");
        if whole.findings.iter().chain(&whole.notes).any(|finding| finding.kind.is_bug()) {
            legend::line(ui, palette.bug, "unordered");
        }
        legend::line(ui, palette.faint, if whole.knows_memories { "data" } else { "waits for" });
        if whole.knows_memories {
            legend::line(ui, palette.border, "overwrites");
        }
    });
    if state.followed.replace(program.selected) != Some(program.selected) {
        let row = program
            .selected
            .and_then(|id| analysis.tasks.place(id))
            .map(|(row, _)| (row as f64 + 0.5) / rows as f64);
        if state.camera == Camera::default() {
            state.camera.aim(
                [0.5, row.unwrap_or(0.0)],
                rows as f64
                    * f64::from(
                        INITIAL_ROW_HEIGHT / (room.height() - 35.0).max(INITIAL_ROW_HEIGHT),
                    ),
            );
        }
        row.into_iter().for_each(|row| state.camera.reveal(1, row));
    }
    let axes = [
        Axis { title: "tasks that could run at once", cells: 1, pitch: 1, label: &|_| None },
        Axis::counting("depth", rows),
    ];
    let graph = Graph {
        plane: Plane::new(ui, room, "Tasks", axes, Zoom::Along(1), &mut state.camera),
        program,
        analysis,
        palette,
    };
    graph.draw();
    let hovered = graph.plane.response.hover_pos().and_then(|point| graph.at(point))?;
    text::tooltip(&graph.plane.response, &details::summary(&program.timeline, hovered));
    graph.plane.response.clicked().then_some(hovered)
}

impl Graph<'_> {
    fn rect(&self, id: CommandId) -> Option<Rect> {
        let (row, across) = self.analysis.tasks.place(id)?;
        let field = self.plane.field;
        let pitch = field.width() / self.analysis.tasks.rows[row].len() as f32;
        // A task that is too narrow for its name is drawn small, to leave room for the edges.
        let most = match pitch - 6.0 {
            width @ MIN_NAMED_WIDTH.. => vec2(width.min(104.0), 18.0),
            _ => vec2((pitch * 0.6).clamp(1.5, 11.0), 11.0),
        };
        let y = self
            .plane
            .rect([0, row as u64], [1, 1])
            .center()
            .y
            .clamp(field.top() - 1e4, field.bottom() + 1e4);
        let size = vec2(most.x, (self.plane.cell.y * 0.6).clamp(1.0, most.y));
        Some(Rect::from_center_size(pos2(field.left() + across * field.width(), y), size))
    }

    fn at(&self, point: Pos2) -> Option<CommandId> {
        let row = self.analysis.tasks.rows.get(self.plane.hovered()?[1] as usize)?;
        let field = self.plane.field;
        let id =
            *row.get(((point.x - field.left()) / field.width() * row.len() as f32) as usize)?;
        self.rect(id)?.expand(3.0).contains(point).then_some(id)
    }

    /// An edge that skips rows is bent, so that their tasks do not hide it.
    fn edge(&self, edge: &Edge, stroke: Stroke) {
        let (Some(from), Some(to)) = (self.rect(edge.from), self.rect(edge.to)) else { return };
        let start = from.center_bottom();
        let end = to.center_top();
        let passed = ((end.y - start.y) / self.plane.cell.y).floor();
        let side =
            if start.x + end.x < 2.0 * self.plane.field.center().x - 1.0 { -1.0 } else { 1.0 };
        let bend = if passed < 1.0 {
            0.0
        } else {
            side * (from.width().max(to.width()) / 2.0 + 4.0 * passed.min(12.0))
        };
        let parts = if bend == 0.0 { 1 } else { 14u8 };
        let point = |part| {
            let along = f32::from(part) / f32::from(parts);
            let point = start.lerp(end, along) + vec2(bend * 4.0 * along * (1.0 - along), 0.0);
            pos2(self.plane.field.x_range().clamp(point.x), point.y)
        };
        self.plane.painter.line((0..=parts).map(point).collect(), stroke);
    }

    fn draw(&self) {
        let Self { plane, program, analysis, palette } = self;
        let rows = self.plane.visible(1);
        let rows = &analysis.tasks.rows
            [rows.start as usize..(rows.end as usize + 1).min(analysis.tasks.rows.len())];
        let rows = rows.iter().step_by(rows.len().div_ceil(plane.field.height() as usize + 1));
        let each = (MAX_SHAPES / rows.len()).max(1);
        let tasks: Vec<_> = rows
            .flat_map(|row| row.iter().step_by(row.len().div_ceil(each).max(1)))
            .copied()
            .collect();
        if plane.cell.y >= 4.0 {
            self.edges(&tasks);
        }
        let involves = program.involves(Some(analysis));
        tasks.into_iter().for_each(|id| self.task(id, involves(id)));
        if let Some(rect) = program
            .selected
            .and_then(|id| self.rect(id))
            .filter(|rect| rect.intersects(plane.field))
        {
            plane.outline(palette, rect);
        }
    }

    /// Draws the edges into these tasks, with the most important on top.
    fn edges(&self, tasks: &[CommandId]) {
        let palette = self.palette;
        let program = &self.analysis.program;
        let selected = self.program.selected;
        let style = |edge: &Edge| match edge.reason {
            _ if !edge.is_ordered => Some((4, palette.bug)),
            _ if selected.is_some_and(|id| id == edge.from || id == edge.to) => {
                Some((3, palette.accent))
            }
            _ if self.analysis.tasks.is_critical_edge(program, edge) => Some((2, palette.text)),
            _ if Tasks::is_implied(program, edge) => None,
            Reason::WriteAfterRead | Reason::WriteAfterWrite => Some((0, palette.border)),
            _ => Some((1, palette.faint)),
        };
        let edges = tasks.iter().flat_map(|&id| Tasks::edges_to(program, id));
        let mut styled: Vec<_> = edges.filter_map(|edge| Some((style(edge)?, edge))).collect();
        styled.sort_by_key(|&((rank, _), _)| rank);
        for &((rank, colour), edge) in &styled[styled.len().saturating_sub(MAX_SHAPES)..] {
            self.edge(edge, Stroke::new(if rank >= 2 { 1.6 } else { 1.0 }, colour));
        }
    }

    fn task(&self, id: CommandId, is_involved: bool) {
        let palette = self.palette;
        let painter = &self.plane.painter;
        let Some(rect) = self.rect(id) else {
            return;
        };
        let command = self.program.timeline.command(id);
        let fill = palette.dimmed(palette.command(command.kind).0, is_involved);
        let is_marked = self.analysis.tasks.is_critical(id) && rect.size().min_elem() >= 5.0;
        let rim = if is_marked { Stroke::new(1.5, palette.text) } else { Stroke::NONE };
        let radius = if rect.height() >= 8.0 { 3.0 } else { 0.0 };
        painter.rect(rect, radius, fill, rim, StrokeKind::Inside);
        if rect.height() >= 12.0 && rect.width() >= MIN_NAMED_WIDTH {
            let name = command.name.trim_start_matches("clEnqueue");
            let font = theme::text(SMALL - 0.5);
            let galley = text::fitted(painter, name, font, palette.on(fill), rect.width() - 6.0);
            painter.galley(rect.center() - galley.size() / 2.0, galley, fill);
        }
    }
}
