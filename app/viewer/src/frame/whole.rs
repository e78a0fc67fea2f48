//! Arranges the bars, and fills the room between them.

use eframe::egui::{CentralPanel, Frame, Margin, Panel, Ui};

use super::current_view::show_current_view;
use super::quick_open::QuickOpen;
use super::{live_bar, menu_bar, playback_bar, recording_error, selection_bar, start};
use crate::commands::Action;
use crate::live::LiveReload;
use crate::theme::{GAP, Palette};
use crate::widgets::notice::internal_error;
use crate::widgets::pane::split;
use crate::workspace::{DrawTarget, Workspace};

pub fn show(
    ui: &mut Ui,
    workspace: &mut Workspace,
    target: &DrawTarget,
    quick_open: QuickOpen,
    mut live: Option<&mut LiveReload>,
) -> Vec<Action> {
    let is_ready = workspace.update(target.runner);
    let has_trace = !workspace.is_empty();
    let mut actions = Vec::new();
    let fill = Palette::of(ui).window;
    let frame = |top, bottom| {
        Frame::new().fill(fill).inner_margin(Margin {
            left: GAP as i8,
            right: GAP as i8,
            top,
            bottom,
        })
    };
    Panel::top("top").frame(frame(6, 6)).show_separator_line(false).show(ui, |ui| {
        actions.extend(menu_bar::show(ui, workspace, quick_open));
        actions.extend(
            live.as_deref_mut().and_then(|live| live_bar::show(ui, live, workspace, target.runner)),
        );
    });
    if has_trace {
        Panel::bottom("bottom").frame(frame(6, 4)).show_separator_line(false).show(ui, |ui| {
            if !workspace.shows_programs() {
                actions.extend(playback_bar::show(ui, workspace, target.runner));
            }
            actions.extend(selection_bar::show(
                ui,
                workspace,
                !target.runner.is_blocking && target.runner.is_busy(),
            ));
        });
    }
    CentralPanel::no_frame().frame(frame(0, if has_trace { 0 } else { GAP as i8 })).show(
        ui,
        |ui| {
            let mut room = ui.max_rect();
            let is_recording = live.as_ref().is_some_and(|live| live.progress().is_some());
            if let Some(error) = live.and_then(|live| live.error.as_mut()) {
                if !has_trace {
                    return recording_error::show(ui, room, error, false);
                }
                let [above, below] =
                    split(ui, room, 1, &mut workspace.state.layout.problem, "problem");
                recording_error::show(ui, above, error, true);
                room = below;
            }
            // The queries of the workspace and of the bars have no pane of their own.
            let failure = target.runner.take_failure();
            if is_ready {
                actions.extend(show_current_view(ui, workspace, room, target).map(Action::View));
            } else if !has_trace && !is_recording {
                actions.extend(start::show(ui, quick_open.examples, quick_open.recent));
            } else if failure.is_none() {
                ui.centered_and_justified(|ui| {
                    ui.weak(if has_trace { "Analysing the trace…" } else { "Recording…" })
                });
            }
            if let Some(panic) = failure {
                internal_error(ui, room, "Analysing the trace", &panic);
            }
        },
    );
    actions
}
