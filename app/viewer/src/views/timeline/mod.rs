//! The timeline view: what a whole program did, on its threads and queues.

mod bars;
mod colours;
mod comparison;
mod counters;
mod details;
mod findings;
mod graph;
mod gutter;
mod kernels;
mod keys;
mod lanes;
mod operators;
mod program_pane;
mod range;
mod search;
mod stacked_bar;
mod state;
mod table_pane;
mod time_axis;
mod tracks;
mod tracks_pane;
mod wall_time;

use eframe::egui::text::{LayoutJob, TextWrapping};
use eframe::egui::{Key, Label, Rect, ScrollArea, Ui, vec2};

use crate::theme::{BODY, GAP, Palette};
use crate::view_kit::{Descriptor, Draw, ExportFlags, Scene, Subject, Tab, ViewAction};
use crate::widgets::notice::notice;
use crate::widgets::pane::{divide, split, within};
use crate::widgets::text;
use comparison::{Compared, query_comparison};
use program_pane::program_pane;
use tracks_pane::kernels_range;

pub use search::search_id;
pub use state::TimelineState;
pub use time_axis::TimeRange;

const HELP: &str = "Every call of the program on its thread, and the work that it put on a queue. Click a bar \
    for its details, and press ← or → for its neighbours. Click a traced launch to load it into \
    the other views, or double-click to go there. Ctrl+F searches by name. Here, dragging over \
    tracks sums their slices, and Shift-dragging zooms. W and S zoom, and A and D pan, as does \
    dragging the axis or with the right button. Click a track's name to fold it, and its pin to \
    keep it on top. The task graph puts each command below those whose data it needs. An edge that \
    two other edges imply is drawn only for the selected command.";

pub const VIEW: Descriptor = Descriptor {
    key: Some(Key::T),
    subject: Subject::Programs,
    tab: Tab::First,
    has_side_panes: false,
    min_size: |_| [1280.0, 720.0],
    apply_flags,
    ..Descriptor::new("Timeline", HELP, Draw::Whole(show), table_pane::write_table)
};

fn show(ui: &mut Ui, scene: &mut Scene, rect: Rect) {
    let schedules: Option<Vec<_>> =
        scene.programs.iter_mut().map(|program| program.schedule(scene.runner)).collect();
    let Some(schedules) = schedules.filter(|all| !all.is_empty()) else {
        return notice(ui, rect, "Laying out the timeline…");
    };
    let rect = show_verdict(ui, scene, rect);
    let layout = &mut scene.state.layout;
    let [left, rest] = split(ui, rect, 0, &mut layout.findings, "findings");
    let [top, bottom] =
        split(ui, rest, 1, &mut layout.tracks_over_kernels[schedules.len() - 1], "tracks");
    let [table, command] = split(ui, bottom, 0, &mut layout.kernels_beside_details, "kernels");
    let [first, second] = match schedules.len() {
        1 => split(ui, top, 0, &mut layout.tracks_beside_tasks, "tasks"),
        _ => divide(top, 1, top.height() / 2.0),
    };

    for (origin, schedule) in scene.state.view::<TimelineState>().origins.iter_mut().zip(&schedules)
    {
        *origin = schedule.first_launch;
    }
    if !std::mem::replace(&mut scene.state.view::<TimelineState>().has_opened, true) {
        let time_range = scene.state.view::<TimelineState>().time_range(0);
        time_range.0 = time_range.0.or_else(|| kernels_range(scene.programs, &schedules[0]).0);
    }
    for (side, rect) in [first, second].into_iter().enumerate().take(schedules.len()) {
        tracks_pane::show(ui, scene, side, rect, &schedules);
    }
    let side = scene.active_program.min(schedules.len() - 1);
    let analysis = scene.programs[side].analysis(scene.runner);
    let findings = scene.programs[side].findings(scene.runner, scene.model);
    if schedules.len() == 1 {
        let body = program_pane(ui, scene, None, second, "Task graph", |_| {});
        let graph = |ui: &mut Ui| {
            graph::show(
                ui,
                &scene.programs[0],
                analysis.as_ref()?,
                &mut scene.state.view::<TimelineState>().graph,
            )
        };
        if let Some(id) = within(ui, body, "graph", graph) {
            schedules[0].main_bar(&scene.programs[0].timeline, id).into_iter().for_each(
                |(_, span)| scene.state.view::<TimelineState>().time_range(0).reveal(span),
            );
            scene.emit(Some(ViewAction::SelectCommand { side: 0, command: Some(id) }));
        }
    }
    let compared = query_comparison(scene);
    show_summary(ui, scene, left, compared.as_ref());
    table_pane::show(ui, scene, side, table, &schedules, compared.as_ref());
    let body = program_pane(ui, scene, Some(side), command, "Command", |_| {});
    let program = &scene.programs[side];
    let action = within(ui, body, "details", |ui| {
        details::show(ui, program, analysis.as_deref(), findings.as_deref(), scene.is_interactive)
    });
    scene.emit(action);
}

/// The left pane: where the time went, or how two programs compare, and then the findings.
fn show_summary(ui: &mut Ui, scene: &mut Scene, rect: Rect, compared: Option<&Compared>) {
    let is_pair = scene.programs.len() > 1;
    let title = if is_pair { "Verdict" } else { "Where the time went" };
    let body = program_pane(ui, scene, None, rect, title, |_| {});
    within(ui, body, "findings", |ui| {
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            if let Some(Ok(comparison)) = compared.map(|compared| &**compared) {
                comparison::verdict(ui, scene.programs, comparison);
                wall_time::show_steps(ui, scene);
            } else if !is_pair {
                wall_time::show(ui, scene);
            }
            for side in 0..scene.programs.len() {
                text::section(
                    ui,
                    if is_pair { ["Findings in A", "Findings in B"][side] } else { "Findings" },
                );
                let action = findings::list(ui, scene, side);
                scene.emit(action);
            }
        })
    });
}

/// Draws one program's verdict, and returns the room below it. That is the same whatever it says,
/// so that the panes do not move once it is known.
fn show_verdict(ui: &mut Ui, scene: &mut Scene, rect: Rect) -> Rect {
    const SIZE: f32 = BODY + 1.0;
    let [program] = scene.programs else { return rect };
    let rows = if rect.width() < 2000.0 { 2 } else { 1 };
    let bottom = (rect.top() + rows as f32 * SIZE * 1.35).ceil();
    let room = rect.shrink2(vec2(GAP * 0.75, 0.0)).with_max_y(bottom);
    let findings = program.findings(scene.runner, scene.model);
    let verdict = findings.as_ref().map_or("Analysing the program…", |own| &own.ranking.verdict);
    let galley = ui.painter().layout_job(LayoutJob {
        wrap: TextWrapping { max_rows: rows, ..TextWrapping::wrap_at_width(room.width()) },
        ..text::prose(verdict, SIZE, Palette::of(ui).text)
    });
    let room = room.with_min_y((room.center().y - galley.size().y / 2.0).round());
    within(ui, room, "verdict line", |ui| ui.add(Label::new(galley)));
    rect.with_min_y(bottom + GAP * 0.75)
}

fn apply_flags(scene: &mut Scene, flags: &ExportFlags) -> Result<(), String> {
    let state = scene.state.view::<TimelineState>();
    *state.time_range(0) = TimeRange(flags.time.or(state.time_range(0).0));
    state.rules = flags.map.join("; ");
    state.rules_draft = state.rules.clone();
    let has_rules = !state.rules.is_empty();
    match query_comparison(scene).as_deref() {
        Some(Err(message)) => Err(message.clone()),
        None if has_rules => Err("kernels can be mapped only between two programs".to_owned()),
        _ => Ok(()),
    }
}
