//! The pane of one program's tracks, with its search, its zoom buttons and its legend.

use std::sync::Arc;

use eframe::egui::{Rect, Ui};
use lanescope_analysis::views::Schedule;
use lanescope_analysis::words::{counted, duration};
use lanescope_trace::timeline::{CommandKind, Span};

use super::program_pane::program_pane;
use super::state::{TableKind, TimelineState};
use super::time_axis::TimeRange;
use super::tracks::{Gesture, Tracks};
use super::{colours, search};
use crate::state::Program;
use crate::theme::Palette;
use crate::view_kit::{Scene, ViewAction};
use crate::widgets::pane::{LETTERS, within};
use crate::widgets::scale::union_of;
use crate::widgets::{legend, text};

/// The range that covers the launches of every program, in the time of `reference`.
pub fn kernels_range(programs: &[Program], reference: &Schedule) -> TimeRange {
    let length = programs.iter().filter_map(Program::kernels).map(Span::duration).max();
    let start = reference.first_launch;
    TimeRange::around(length.map(|length| Span { start, end: start.saturating_add(length) }), 0.03)
}

/// The range from the earliest start of a program to the latest end, in the time of `reference`.
fn extent(schedules: &[Arc<Schedule>], reference: &Schedule) -> [f64; 2] {
    let shifted = schedules.iter().map(|other| {
        let shift = reference.first_launch as f64 - other.first_launch as f64;
        Some([shift, shift + other.end as f64])
    });
    union_of(shifted).unwrap_or_default()
}

pub fn show(ui: &mut Ui, scene: &mut Scene, side: usize, rect: Rect, schedules: &[Arc<Schedule>]) {
    let schedule = &*schedules[side];
    let is_active = side == scene.active_program.min(schedules.len() - 1);
    let body = heading(ui, scene, side, rect, schedule, is_active);
    let name =
        if schedules.len() > 1 { format!("Tracks {}", LETTERS[side]) } else { "Tracks".to_owned() };
    let state = scene.state.view::<TimelineState>();
    let program = &mut scene.programs[side];
    let analysis = program.analysis(scene.runner);
    if scene.is_interactive && analysis.is_some() {
        program.prepare_slices(scene.runner);
    }
    let matches = program.matches(scene.runner, &state.search);
    let mut time_range = *state.time_range(side);
    let gesture = within(ui, body, &name, |ui| {
        show_caption(ui, program, schedule);
        let room = legend::row(ui, |ui| show_legend(ui, schedule));
        let tracks = Tracks {
            program,
            schedule,
            analysis: analysis.as_deref(),
            matches: matches.as_deref(),
            range: state.range.as_ref().filter(|(own, _)| *own == side).map(|(_, range)| range),
            extent: extent(schedules, schedule),
            name: &name,
            has_controls: scene.is_interactive,
            takes_keys: is_active,
        };
        tracks.show(ui, room, &mut time_range, &mut state.arrangements[side])
    });
    *state.time_range(side) = time_range;
    match gesture {
        Some(Gesture::Click(command)) => {
            state.range.take_if(|_| command.is_none());
            scene.emit(Some(ViewAction::SelectCommand { side, command }));
        }
        Some(Gesture::Open) => scene.emit(Some(ViewAction::OpenLaunch)),
        Some(Gesture::Drag(range)) => {
            state.range = Some((side, range));
            state.table = TableKind::Range;
        }
        None => {}
    }
}

/// Returns the room below it. Of two programs, the one that was last clicked in has the search.
fn heading(
    ui: &mut Ui,
    scene: &mut Scene,
    side: usize,
    rect: Rect,
    schedule: &Schedule,
    has_search: bool,
) -> Rect {
    let mut text = scene.state.view::<TimelineState>().search.clone();
    let program = &mut scene.programs[side];
    let analysis = program.analysis(scene.runner);
    let steps = analysis.as_ref().and_then(|analysis| analysis.program.steps.as_ref());
    let matches = program.matches(scene.runner, &text);
    let status = matches.map(|matches| search::status(program, schedule, &matches));
    let mut zoom = None;
    let mut direction = None;
    let body = program_pane(ui, scene, Some(side), rect, "Timeline", |ui| {
        if ui.button("All").on_hover_text("Show the whole program").clicked() {
            zoom = Some(TimeRange::default());
        }
        if ui.button("Kernels").on_hover_text("Zoom from the first launch to the last").clicked() {
            zoom = Some(kernels_range(scene.programs, schedule));
        }
        if let Some(steps) = steps
            && ui.button("Step").on_hover_text("Zoom to the step with the median time").clicked()
        {
            zoom = Some(TimeRange::around([steps.typical], 0.03));
        }
        if has_search {
            direction = search::field(ui, &mut text, status.as_deref());
        } else if let Some(status) = &status {
            text::line(ui, status, Palette::of(ui).weak);
        }
    });
    let program = &mut scene.programs[side];
    let next = direction.and_then(|forward| {
        // The first call collects a search for earlier text that may still be running.
        program.matches(&scene.runner.blocking(), &text);
        let matches = program.matches(&scene.runner.blocking(), &text)?;
        search::neighbour(program, schedule, &matches, forward)
    });
    let state = scene.state.view::<TimelineState>();
    state.search = text;
    let time_range = state.time_range(side);
    *time_range = zoom.unwrap_or(*time_range);
    if let Some((_, span)) = next.and_then(|id| schedule.main_bar(&program.timeline, id)) {
        time_range.focus(span);
        scene.emit(Some(ViewAction::SelectCommand { side, command: next }));
    }
    body
}

fn show_caption(ui: &mut Ui, program: &Program, schedule: &Schedule) {
    let palette = Palette::of(ui);
    let timeline = &program.timeline;
    let caption = format!(
        "{} in {}, of `{}`",
        counted(timeline.commands.len() as u64, "command"),
        duration(schedule.end),
        timeline.program.join(" ").replace(['`', '\n'], " ")
    );
    match &timeline.incomplete {
        Some(reason) => {
            text::line(ui, &format!("Incomplete: {reason}. {caption}"), palette.warning)
        }
        None => text::line(ui, &caption, palette.weak),
    };
}

fn show_legend(ui: &mut Ui, schedule: &Schedule) {
    let palette = Palette::of(ui);
    let mut named = Vec::new();
    for &kind in &schedule.kinds {
        let (colour, name) = palette.command(kind);
        if !named.contains(&name) {
            named.push(name);
            legend::swatch(ui, colour, name);
        }
        if kind == CommandKind::Launch && schedule.has_launch_calls {
            legend::swatch(ui, colours::launch_call(palette), "launch call");
        }
    }
    legend::note(
        ui,
        if schedule.chosen.is_empty() { "▁ critical" } else { "▁ critical   ● traced" },
    );
}
