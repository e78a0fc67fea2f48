//! The performance view: why the estimate is what it is.

mod busy;
mod memory;
mod occupancy;
mod roofline;
mod side;

use std::io;

use eframe::egui::{Key, Rect, Ui};
use lanescope_analysis::tables::{self, Table};

use super::gpus;
use crate::state::{Choice, ViewState};
use crate::theme::Palette;
use crate::view_kit::{Descriptor, Draw, Scene, Tab};
use crate::widgets::menu::switch;
use crate::widgets::notice::notice;
use crate::widgets::pane::{divide, within};
use side::{Clicked, Side};

const HELP: &str = "Why the launch takes as long as it does on the chosen GPU. All of this is estimated. Point at a \
    part to list the lines behind it, and click to select the first of them.";

pub const VIEW: Descriptor = Descriptor {
    key: Some(Key::P),
    tab: Tab::Early,
    is_about_time: true,
    min_size: |_| [900.0, 640.0],
    ..Descriptor::new("Performance", HELP, Draw::Whole(show), write_table)
};

#[derive(Clone, Default)]
struct PerformanceState {
    shows_all_gpus: bool,
}

impl ViewState for PerformanceState {}

/// How the first pane's heading starts.
pub const BUSY_TITLE: &str = "How busy";

type Part = fn(&mut Ui, &[Side]) -> Option<Clicked>;

fn show(ui: &mut Ui, scene: &mut Scene, rect: Rect) {
    let analyses: Vec<_> = scene.launches.iter().map(|side| side.analysis.clone()).collect();
    let Some(sides) = Side::all(&analyses, Palette::of(ui)) else {
        let body = scene.pane(ui, rect, "Performance", None, |_, _| {});
        return notice(ui, body, "There is no estimate, as this model names no GPU.");
    };
    let [top, bottom] = divide(rect, 1, rect.height() * 0.54);
    let [top_left, top_right] = divide(top, 0, top.width() * 0.46);
    let [bottom_left, bottom_right] = divide(bottom, 0, bottom.width() * 0.46);
    let busy = format!("{BUSY_TITLE} {} is", sides[0].estimate.gpu().with_article());
    let parts: [(&str, Rect, Part); 4] = [
        (&busy, top_left, busy::show),
        ("Memory", top_right, memory::show),
        ("Roofline", bottom_left, roofline::show),
        ("Occupancy", bottom_right, occupancy::show),
    ];
    let shows_all_gpus = scene.state.view::<PerformanceState>().shows_all_gpus;
    for (title, rect, show) in parts.into_iter().take(if shows_all_gpus { 2 } else { 4 }) {
        let body = scene.pane(ui, rect, title, None, |ui, scene| {
            if rect == top_left {
                scene.state.view::<PerformanceState>().shows_all_gpus ^= switch(
                    ui,
                    "All GPUs",
                    shows_all_gpus,
                    "Estimate for every GPU (G shows only that)",
                );
            }
        });
        if let Some(Clicked { side, line }) = within(ui, body, title, |ui| show(ui, &sides)) {
            scene.choose(side, Choice::Line(Some(line)));
        }
    }
    if shows_all_gpus {
        gpus::VIEW.show(ui, scene, bottom);
    }
}

fn write_table(table: &mut Table, scene: &mut Scene) -> io::Result<()> {
    scene.write_each(table, |table, analysed, _| {
        Some(tables::estimate(table, analysed.launch(), analysed.analysis.estimate.as_ref()?))
    })
}
