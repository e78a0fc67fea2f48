//! The buffers view: the numbers in a buffer or an image, before the launch and after it.

mod cells;
mod controls;
mod data;
mod image;
mod rows;
mod state;

use std::io;

use eframe::egui::{Key, Rect, Ui};
use lanescope_analysis::tables::{self, Table};
use lanescope_analysis::views::Moment;
use lanescope_analysis::words;

use crate::theme::Palette;
use crate::view_kit::{Descriptor, Draw, ExportFlags, Form, PaneRects, Scene};
use crate::widgets::notice::notice;
use crate::widgets::pane::within;
use crate::widgets::scale::{Scale, union_of};
use crate::widgets::text;
use data::{Loaded, query_difference, query_each};
use state::BuffersState;

const HELP: &str = "The numbers in a buffer or an image: before the launch, after it, or the change. Click an \
    element to list the items that read and wrote it.";

pub const VIEW: Descriptor = Descriptor {
    key: Some(Key::B),
    draw_difference: Some(show_difference),
    apply_flags,
    ..Descriptor::new("Buffers", HELP, Draw::PerLaunch(show), write_table)
};

fn show(ui: &mut Ui, scene: &mut Scene, panes: PaneRects) {
    let all = query_each(scene);
    let ranges =
        all.iter().flatten().map(|own| own.as_ref().as_ref().ok()?.heatmap.as_ref()?.range);
    let range = union_of(ranges);
    for &(side, rect) in panes {
        draw(ui, scene, Some(side), rect, all[side].as_ref(), range);
    }
}

fn show_difference(ui: &mut Ui, scene: &mut Scene, rect: Rect) {
    let loaded = query_difference(scene);
    let range = loaded.as_ref().and_then(|own| own.as_ref().as_ref().ok()?.heatmap.as_ref()?.range);
    draw(ui, scene, None, rect, loaded.as_ref(), range);
}

/// `side` is None for B minus A.
fn draw(
    ui: &mut Ui,
    scene: &mut Scene,
    side: Option<usize>,
    rect: Rect,
    loaded: Option<&Loaded>,
    range: Option<[f64; 2]>,
) {
    let data = loaded.and_then(|own| own.as_ref().as_ref().ok());
    let body = scene.pane(ui, rect, "Contents", side, |_, _| {});
    within(ui, body, ("buffers", side), |ui| {
        if scene.is_interactive {
            controls::show(ui, scene, side, data);
        }
        let Some(data) = data else {
            let why = loaded.and_then(|own| own.as_ref().as_ref().err());
            return notice(ui, ui.available_rect_before_wrap(), why.map_or("", String::as_str));
        };
        let state = scene.state.view::<BuffersState>();
        let when = match (side, state.moment) {
            (None, Moment::Before) => "as B minus A, before the launch",
            (None, _) => "as B minus A, after the launch",
            (_, Moment::Before) => "before the launch",
            (_, Moment::Change) => "after the launch, less before it",
            _ => "after the launch",
        };
        let differing = data.nonzero.map_or(String::new(), |count| match count {
            0 => "; none differs".to_owned(),
            1 => "; 1 differs".to_owned(),
            count => format!("; {} differ", words::count(count)),
        });
        let count = words::counted(data.values.elements, "element");
        text::paragraph(
            ui,
            &format!("`{}` {when}: {count}{differing}", data.values.name),
            Palette::of(ui).text,
        );
        let scale =
            if data.values.is_difference() { Scale::signed(range) } else { Scale::values(range) };
        let side = side.unwrap_or(1);
        match state.form.unwrap_or(data.natural_form()) {
            Form::Table => rows::show(ui, scene, side, data),
            Form::Heatmap => cells::show(ui, scene, side, data, Some(scale)),
            Form::Image => cells::show(ui, scene, side, data, None),
        }
    });
}

fn write_table(table: &mut Table, scene: &mut Scene) -> io::Result<()> {
    let is_difference = scene.state.shows_difference && scene.launches.len() > 1;
    let all = if is_difference { vec![query_difference(scene)] } else { query_each(scene) };
    for (loaded, analysed) in all.iter().zip(&scene.launches) {
        let Some(loaded) = loaded else { continue };
        let data = loaded.as_ref().as_ref().map_err(|why| io::Error::other(why.clone()))?;
        tables::buffer(
            table.of(if is_difference { "B - A" } else { &analysed.name }),
            &data.values,
        )?;
    }
    Ok(())
}

fn apply_flags(scene: &mut Scene, flags: &ExportFlags) -> Result<(), String> {
    let state = scene.state.view::<BuffersState>();
    state.name = flags.buffer.map(str::to_owned);
    state.moment = flags.moment.unwrap_or_default();
    state.form = flags.form;
    Ok(())
}
