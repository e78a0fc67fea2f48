//! Draws the current view, with its side panes, in the room between the bars.

use eframe::egui::{Rect, Ui};

use super::verdict;
use crate::view_kit::{Scene, Subject, ViewAction};
use crate::view_list::View;
use crate::views::{inspector, source};
use crate::widgets::pane::split;
use crate::workspace::{DrawTarget, Workspace};

/// Call it only after [`Workspace::update`] has returned true.
pub fn show_current_view(
    ui: &mut Ui,
    workspace: &mut Workspace,
    rect: Rect,
    target: &DrawTarget,
) -> Option<ViewAction> {
    let view = workspace.view;
    let descriptor = view.descriptor();
    workspace.with_scene(target, |scene| {
        let figure = &mut scene.state.figure;
        figure.room = rect;
        figure.headings.clear();
        let is_wanted =
            scene.is_interactive || descriptor.is_about_time || !descriptor.has_side_panes;
        let has_verdict = descriptor.subject == Subject::Launches
            && is_wanted
            && figure.pane.is_none()
            && !figure.is_bare;
        let rect = if has_verdict { verdict::show(ui, scene, rect) } else { rect };
        let rect = if descriptor.has_side_panes { side_panes(ui, scene, view, rect) } else { rect };
        descriptor.show_along(ui, scene, rect, usize::from(descriptor.stacks_launches));
        scene.action.take()
    })
}

/// Puts the active side's source and inspector on the right, and returns the room that is left.
fn side_panes(ui: &mut Ui, scene: &mut Scene, view: View, rect: Rect) -> Rect {
    let layout = &mut scene.state.layout;
    let side = scene.active;
    if !scene.is_interactive || !layout.has_side_panes {
        return rect;
    }
    let [main, beside] = split(ui, rect, 0, &mut layout.view_beside_panes, "side panes");
    let [source, inspector] = match view {
        View::Source | View::Inspector | View::Performance => [beside; 2],
        _ => split(ui, beside, 1, &mut layout.source_over_inspector, "inspector"),
    };
    if view != View::Source {
        let chosen = scene.state.shows_time;
        let is_about_time = view.descriptor().is_about_time;
        scene.state.shows_time |= is_about_time;
        source::VIEW.show_launch(ui, scene, side, source);
        if is_about_time {
            scene.state.shows_time = chosen;
            return main;
        }
    }
    if view != View::Inspector {
        inspector::VIEW.show_launch(ui, scene, side, inspector);
    }
    main
}
