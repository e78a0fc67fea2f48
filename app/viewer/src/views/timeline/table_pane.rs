//! The pane below the tracks, with the table of kernels, of operators or of a dragged range.

use std::io;
use std::sync::Arc;

use eframe::egui::{Button, Rect, Ui};
use lanescope_analysis::tables::{self, Table};
use lanescope_analysis::views::{Schedule, SliceSum};
use lanescope_analysis::words::duration;
use lanescope_trace::timeline::CommandId;

use super::comparison::{self, Compared};
use super::program_pane::program_pane;
use super::state::{TableKind, TimelineState};
use super::time_axis::TimeRange;
use super::{kernels, operators, range};
use crate::theme::Palette;
use crate::view_kit::{Scene, ViewAction};
use crate::widgets::menu::switch;
use crate::widgets::pane::{LETTERS, within};
use crate::widgets::table::Sorting;
use crate::widgets::text;

/// `side` is the program that was last clicked in.
pub fn show(
    ui: &mut Ui,
    scene: &mut Scene,
    side: usize,
    rect: Rect,
    schedules: &[Arc<Schedule>],
    compared: Option<&Compared>,
) {
    let kind = scene.state.view::<TimelineState>().shown_table();
    let body = heading(ui, scene, side, rect);
    let mut sorting =
        std::mem::take(&mut scene.state.view::<TimelineState>().sortings[kind as usize]);
    let clicked = within(ui, body, ("table", kind as usize), |ui| match kind {
        TableKind::Kernels => kernel_table(ui, scene, side, schedules, compared, &mut sorting),
        TableKind::Operators => {
            let all = scene.programs[side].operators(scene.runner)?;
            Some((side, operators::show(ui, &scene.programs[side], &all, &mut sorting)?))
        }
        TableKind::Range => {
            let (side, sums) = query_sums(scene)?;
            Some((side, range::show(ui, &scene.programs[side], &sums, &mut sorting)?))
        }
    });
    let state = scene.state.view::<TimelineState>();
    state.sortings[kind as usize] = sorting;
    let Some((side, id)) = clicked else { return };
    if let Some((_, span)) = schedules[side].main_bar(&scene.programs[side].timeline, id)
        && kind != TableKind::Range
    {
        *state.time_range(side) = TimeRange::around([span], 1.0);
    }
    scene.emit(Some(ViewAction::SelectCommand { side, command: Some(id) }));
}

/// Returns the room below it.
fn heading(ui: &mut Ui, scene: &mut Scene, side: usize, rect: Rect) -> Rect {
    let state = scene.state.view::<TimelineState>();
    let shown = state.shown_table();
    let range = state.range.as_ref().map(|(side, range)| (*side, range.span));
    let mut draft = state.rules_draft.clone();
    let (side, title) = match (shown, range) {
        (TableKind::Range, Some((side, span))) => {
            (side, format!("Range of {}", duration(span.duration())))
        }
        (TableKind::Operators, _) => (side, "Operators".to_owned()),
        _ => (side, "Kernels".to_owned()),
    };
    let is_pair = scene.programs.len() > 1;
    let title = if is_pair && shown != TableKind::Kernels {
        format!("{title} in {}", LETTERS[side])
    } else {
        title
    };
    let mut chosen = None;
    let mut is_entered = false;
    let mut zooms = false;
    let body = program_pane(ui, scene, None, rect, &title, |ui| {
        let button = Button::new("In range").selected(shown == TableKind::Range);
        let response = ui.add_enabled(range.is_some(), button);
        if response.on_disabled_hover_text("Drag over the tracks to sum their slices").clicked() {
            chosen = Some(TableKind::Range);
        }
        for (kind, label, help) in [
            (
                TableKind::Operators,
                "By operator",
                "The host's calls, with the time on devices that each caused",
            ),
            (TableKind::Kernels, "By kernel", "The launches, summed by kernel"),
        ] {
            chosen = chosen.or(switch(ui, label, shown == kind, help).then_some(kind));
        }
        match shown {
            TableKind::Kernels => is_entered = is_pair && comparison::rules_field(ui, &mut draft),
            TableKind::Range => {
                zooms = ui.button("Zoom").on_hover_text("Zoom to the range").clicked()
            }
            TableKind::Operators => {}
        }
    });
    let state = scene.state.view::<TimelineState>();
    state.table = chosen.unwrap_or(state.table);
    if is_entered {
        state.rules.clone_from(&draft);
    }
    state.rules_draft = draft;
    if zooms {
        *state.time_range(side) = TimeRange::around(range.map(|(_, span)| span), 0.03);
    }
    body
}

/// If a kernel was clicked, returns a side and one of its launches there.
fn kernel_table(
    ui: &mut Ui,
    scene: &mut Scene,
    side: usize,
    schedules: &[Arc<Schedule>],
    compared: Option<&Compared>,
    sorting: &mut Sorting,
) -> Option<(usize, CommandId)> {
    match compared.map(|compared| &**compared) {
        Some(Ok(comparison)) => {
            let (side, name) = comparison::kernels(ui, comparison, side, sorting)?;
            let row = schedules[side].kernels.iter().find(|row| row.name == name)?;
            let findings = scene.programs[side].findings(scene.runner, scene.model);
            Some((side, kernels::launch_of(&scene.programs[side], row, findings.as_deref())))
        }
        Some(Err(error)) => {
            text::paragraph(ui, &text::capitalised(error), Palette::of(ui).bug);
            None
        }
        None => {
            let program = &mut scene.programs[side];
            let findings = program.findings(scene.runner, scene.model);
            Some((
                side,
                kernels::show(ui, program, &schedules[side].kernels, findings.as_deref(), sorting)?,
            ))
        }
    }
}

/// The sums of the dragged range, with its side.
fn query_sums(scene: &mut Scene) -> Option<(usize, Arc<Vec<SliceSum>>)> {
    let (side, range) = scene.state.view::<TimelineState>().range.as_ref()?;
    Some((*side, scene.programs[*side].sums(scene.runner, range.span, &range.tracks)?))
}

/// Writes the table that is shown.
pub fn write_table(table: &mut Table, scene: &mut Scene) -> io::Result<()> {
    let kind = scene.state.view::<TimelineState>().shown_table();
    if kind == TableKind::Range {
        let Some((side, sums)) = query_sums(scene) else { return Ok(()) };
        return range::write(table.of(&scene.programs[side].opened.name), &sums);
    }
    for program in scene.programs.iter_mut() {
        let table = table.of(&program.opened.name);
        if kind == TableKind::Operators {
            program.operators(scene.runner).map_or(Ok(()), |all| operators::write(table, &all))?;
        } else if let Some(schedule) = program.schedule(scene.runner) {
            tables::kernels(table, &schedule.kernels)?;
        }
    }
    Ok(())
}
