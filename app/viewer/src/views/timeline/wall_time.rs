//! Where one program's time went, over all of it or in its steady state.

use eframe::egui::accesskit::Role;
use eframe::egui::{Align2, Color32, Rect, Response, Sense, Ui, WidgetInfo, pos2, vec2};
use lanescope_analysis::program::{HostTime, Part, WallTime};
use lanescope_analysis::words::duration;
use lanescope_trace::timeline::CommandId;

use super::colours;
use super::stacked_bar::plain_bar;
use super::state::TimelineState;
use super::time_axis::TimeRange;
use crate::theme::{self, BODY, GAP, Palette};
use crate::view_kit::{Scene, ViewAction};
use crate::widgets::menu::switch;
use crate::widgets::rows::{ROW_HEIGHT, shade};
use crate::widgets::text;

/// How many of the host's calls to list under the idle time.
const MAX_CALLS: usize = 3;
const SHARE_WIDTH: f32 = 38.0;
const TIME_WIDTH: f32 = 58.0;

pub fn show(ui: &mut Ui, scene: &mut Scene) {
    let program = &mut scene.programs[0];
    let Some(analysis) = program.analysis(scene.runner) else { return };
    let state = scene.state.view::<TimelineState>();
    let steps = analysis.program.steps.as_ref();
    if steps.is_some() && scene.is_interactive {
        ui.horizontal(|ui| {
            for (label, help, is_steady) in [
                ("Whole program", "From the program's start to its end", false),
                ("Steady state", "The steps after the warm-up", true),
            ] {
                if switch(ui, label, state.shows_steady_state == is_steady, help) {
                    state.shows_steady_state = is_steady;
                }
            }
        });
    }
    let steady = steps.filter(|_| state.shows_steady_state).map(|steps| &steps.steady);
    let clicked = breakdown(ui, steady.unwrap_or(&analysis.program.wall_time));
    if let Some(steps) = steps {
        text::paragraph(ui, &steps.describe(), Palette::of(ui).weak);
    }
    if let Some((_, span)) = clicked.and_then(|id| program.timeline.command(id).call) {
        *state.time_range(0) = TimeRange::around([span], 0.4);
        scene.emit(Some(ViewAction::SelectCommand { side: 0, command: clicked }));
    }
}

/// Describes the step of each of two programs that has one.
pub fn show_steps(ui: &mut Ui, scene: &mut Scene) {
    for (side, program) in scene.programs.iter_mut().enumerate() {
        let analysis = program.analysis(scene.runner);
        if let Some(steps) = analysis.as_ref().and_then(|own| own.program.steps.as_ref()) {
            text::section(ui, ["Steps in A", "Steps in B"][side]);
            text::paragraph(ui, &steps.describe(), Palette::of(ui).weak);
        }
    }
}

/// If one of the host's calls was clicked, returns the longest of that name.
fn breakdown(ui: &mut Ui, time: &WallTime) -> Option<CommandId> {
    let palette = Palette::of(ui);
    let parts =
        time.parts.iter().map(|&(part, ns)| (part.label(), ns, colours::of_part(palette, part)));
    let parts = Vec::from_iter(parts);
    plain_bar(ui, "Wall time", &parts, time.span.duration(), 14.0);
    let rows = ui.scope(|ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        for (&(name, ns, colour), &(part, _)) in parts.iter().zip(&time.parts) {
            row(ui, time, &text::capitalised(name), ns, Some(colour), Sense::hover());
            if part == Part::LaunchOverhead && time.first_launches_ns > ns / 2 {
                row(ui, time, "in first launches", time.first_launches_ns, None, Sense::hover())
                    .on_hover_text("A driver may load or compile a kernel in its first launch");
            }
        }
        let mut clicked = None;
        for HostTime { name, ns, longest, .. } in time.host.iter().take(MAX_CALLS) {
            let name = format!("in {}", name.as_deref().unwrap_or(HostTime::OWN_CODE));
            let sense = if longest.is_some() { Sense::click() } else { Sense::hover() };
            let response = row(ui, time, &name, *ns, None, sense);
            let what = "No device had work while the host was here".to_owned();
            text::tooltip(&response, &[text::shortened(&name, 120), what]);
            clicked = clicked.or(longest.filter(|_| response.clicked()));
        }
        clicked
    });
    rows.inner
}

/// A part has a colour. A row without one belongs to the part above it.
fn row(
    ui: &mut Ui,
    time: &WallTime,
    name: &str,
    ns: u64,
    colour: Option<Color32>,
    sense: Sense,
) -> Response {
    let palette = Palette::of(ui);
    let (rect, response) =
        ui.allocate_exact_size(vec2(ui.available_width() - GAP, ROW_HEIGHT), sense);
    if sense.senses_click() {
        shade(ui, rect, &response, false);
    }
    let painter = ui.painter();
    let middle = rect.center().y;
    let ink = if colour.is_some() && ns > 0 { palette.text } else { palette.weak };
    let swatch = Rect::from_center_size(pos2(rect.left() + 5.0, middle), vec2(10.0, 10.0));
    colour.into_iter().for_each(|colour| _ = painter.rect_filled(swatch, 2.0, colour));
    let left = swatch.right() + if colour.is_some() { 6.0 } else { 14.0 };
    let width = rect.right() - SHARE_WIDTH - TIME_WIDTH - left;
    let galley = text::fitted(painter, name, theme::text(BODY - 1.0), ink, width);
    painter.galley(pos2(left, middle - galley.size().y / 2.0), galley, ink);
    let [length, share] =
        if ns == 0 { ["–".to_owned(), String::new()] } else { [duration(ns), time.percent(ns)] };
    for (cell, right, ink) in
        [(&length, rect.right() - SHARE_WIDTH, ink), (&share, rect.right(), palette.weak)]
    {
        painter.text(pos2(right, middle), Align2::RIGHT_CENTER, cell, theme::code(BODY), ink);
    }
    response.widget_info(|| {
        WidgetInfo::labeled(Role::Label, true, format!("{name}: {length}, {share}"))
    });
    response
}
