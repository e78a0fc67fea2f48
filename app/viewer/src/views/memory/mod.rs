//! The memory view: a thumbnail of every buffer and array, and one of them in full, as cells or
//! over time.

mod cells;
mod controls;
mod data;
mod difference;
mod lane_links;
mod objects;
mod over_time;
mod state;
mod thumbnails;

use std::io;

use eframe::egui::{Key, Ui};
use lanescope_analysis::tables::{self, Table};

use crate::state::AnalysedLaunch;
use crate::theme::Palette;
use crate::view_kit::{Descriptor, Draw, ExportFlags, PaneRects, Scene, describe};
use crate::widgets::notice::notice;
use crate::widgets::pane::within;
use crate::widgets::scale::{Scale, union_of};
use crate::widgets::text;
use cells::Cells;
use controls::show_controls;
use data::{query_heat, query_heats};
use objects::choose_objects;
use over_time::query_trail;
use state::MemoryState;

const HELP: &str = "How often each element is read and written; the Buffers view has its values. A line leads from each lane of the request at \
    the cursor to its element. Click a buffer to keep showing it, and an element to list the \
    items that accessed it. Over time shows the addresses that one group accesses at each step.";

pub const VIEW: Descriptor = Descriptor {
    key: Some(Key::Num5),
    draw_difference: Some(difference::show),
    apply_flags,
    ..Descriptor::new("Memory", HELP, Draw::PerLaunch(show), write_table)
};

/// Describes the request at the cursor, or the bug there.
fn caption(ui: &mut Ui, analysed: &AnalysedLaunch) {
    let palette = Palette::of(ui);
    let launch = analysed.launch();
    let bug = analysed.selection.finding(&analysed.analysis).filter(|finding| {
        let sides = [Some(finding.witness), finding.rival.map(|(_, rival)| rival)];
        finding.kind.is_bug() && sides.contains(&analysed.cursor)
    });
    match (bug, analysed.cursor) {
        (Some(bug), _) => text::paragraph(ui, &bug.cause, palette.bug),
        (_, Some(cursor)) => {
            let site = cursor.site(launch);
            let cost = analysed.request(cursor).cost;
            let place = text::capitalised(&describe::line(launch, site.at.into()));
            text::line(
                ui,
                &format!(
                    "{place}, `{}`: {}",
                    site.text,
                    describe::request(&analysed.analysis, site.kind, cost)
                ),
                palette.text,
            )
        }
        _ => text::line(ui, "Nothing is recorded in the selection.", palette.weak),
    };
}

fn show(ui: &mut Ui, scene: &mut Scene, panes: PaneRects) {
    let objects = choose_objects(scene);
    let over_time = scene.state.view::<MemoryState>().over_time;
    let runner = scene.runner;
    let heats = if over_time { Vec::new() } else { query_heats(scene, &objects) };
    let sides = scene.launches.iter_mut().zip(&objects).filter(|_| over_time);
    let trails: Vec<_> = sides.map(|(analysed, &id)| query_trail(analysed, runner, id?)).collect();
    let range = union_of(heats.iter().flatten().map(|heat| heat.heatmap.as_ref()?.range));
    let drawn = || trails.iter().flatten().filter(|trail| !trail.stripes.is_empty());
    let steps = drawn().map(|trail| trail.group.steps.len()).max().unwrap_or(0);
    let elements = drawn()
        .map(|trail| trail.extent.clone())
        .reduce(|a, b| a.start.min(b.start)..a.end.max(b.end));

    for &(side, rect) in panes {
        let lead = objects[scene.active];
        let body = scene.pane(ui, rect, "Memory: access counts", Some(side), |ui, scene| {
            show_controls(ui, scene, lead, true)
        });
        let Some(id) = objects[side] else {
            notice(
                ui,
                body,
                "This launch has no buffer or array. Accesses to images have no addresses to draw.",
            );
            continue;
        };
        within(ui, body, ("memory", side), |ui| {
            thumbnails::show(ui, scene, side, id);
            caption(ui, scene.launches[side]);
            if let Some(Some(trail)) = trails.get(side) {
                over_time::show(ui, scene, side, trail, steps, elements.clone().unwrap_or(0..1));
            } else if let Some(Some(heat)) = heats.get(side)
                && let Some(heatmap) = &heat.heatmap
            {
                let scale = Scale::traffic(range);
                Cells { side, heats: vec![heat], heatmap, scale }.show(ui, scene);
            }
        });
    }
}

fn write_table(table: &mut Table, scene: &mut Scene) -> io::Result<()> {
    let mut objects = choose_objects(scene).into_iter();
    let state = scene.state.view::<MemoryState>().clone();
    scene.write_each(table, |table, analysed, runner| {
        let heat = query_heat(analysed, runner, &state, objects.next()??)?;
        Some(tables::memory(table, analysed.launch(), &heat.sheet))
    })
}

fn apply_flags(scene: &mut Scene, flags: &ExportFlags) -> Result<(), String> {
    let state = scene.state.view::<MemoryState>();
    state.over_time = flags.over_time;
    state.pinned = flags.buffer.map(str::to_owned);
    state.traffic = flags.traffic;
    Ok(())
}
