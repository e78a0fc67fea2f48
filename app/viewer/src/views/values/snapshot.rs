//! An array's contents at the cursor, as a `snapshot` annotation recorded them.

use std::sync::Arc;

use eframe::egui::{Button, Rect, Response, Stroke, StrokeKind, Ui};
use lanescope_analysis::views::Contents;
use lanescope_analysis::{Witness, words};
use lanescope_trace::{Launch, SiteKind};

use crate::background::QueryRunner;
use crate::queries::filtered_group;
use crate::state::{AnalysedLaunch, Choice, ViewState};
use crate::theme::Palette;
use crate::view_kit::{Scene, describe};
use crate::widgets::camera::{Camera, Zoom};
use crate::widgets::heatmap::Heatmap;
use crate::widgets::menu::menu;
use crate::widgets::notice::notice;
use crate::widgets::pane::within;
use crate::widgets::plane::{Axis, Plane};
use crate::widgets::scale::{Scale, union_of};
use crate::widgets::{legend, text};

#[derive(Clone, Default)]
pub struct SnapshotState {
    camera: Camera,
    /// The name of the array to show. None for the first.
    pub array: Option<String>,
}

impl ViewState for SnapshotState {}

pub struct SnapshotData {
    pub group: u32,
    pub contents: Contents,
    /// The number of columns and of rows.
    size: [u64; 2],
    /// How many values differ from the previous snapshot.
    changed: u64,
    heatmap: Option<Arc<Heatmap>>,
}

impl SnapshotData {
    pub fn new(launch: &Launch, group: u32, contents: Contents) -> Self {
        let count = contents.bits.len() as u64;
        let width = contents.row_length(launch);
        let size = [width, count.div_ceil(width)];
        let value = |[column, row]: [u64; 2]| {
            Some(contents.scalar.value(contents.bits[(row * width + column) as usize]))
        };
        let changed =
            (0..contents.bits.len()).filter(|&index| contents.has_changed(index)).count() as u64;
        Self { group, heatmap: Heatmap::of_cells(size, count, value), contents, size, changed }
    }

    fn index(&self, [column, row]: [u64; 2]) -> Option<usize> {
        Some((row * self.size[0] + column) as usize)
            .filter(|&index| index < self.contents.bits.len())
    }
}

fn names(launch: &Launch) -> Vec<&str> {
    let mut names = Vec::new();
    for site in launch.sites.iter().filter(|site| matches!(site.kind, SiteKind::Snapshot(_))) {
        if !names.contains(&&*site.text) {
            names.push(&*site.text);
        }
    }
    names
}

/// The latest snapshot at the cursor, or the last if no step is selected. It is of the array
/// `wanted`, or else of the first array.
pub fn query_snapshot(
    analysed: &mut AnalysedLaunch,
    runner: &QueryRunner,
    wanted: Option<&str>,
) -> Option<Arc<SnapshotData>> {
    let launch = analysed.launch();
    let names = names(analysed.launch());
    let name = names.iter().find(|&&name| Some(name) == wanted).or(names.first())?;
    let series = Contents::series(launch, analysed.group(), name);
    let step = analysed.selection.request.map_or(usize::MAX, |cursor| cursor.step);
    let index = series.partition_point(|snapshot| snapshot.step <= step).saturating_sub(1);
    let step = series.get(index)?.step;
    let data =
        analysed.query(runner, (analysed.group_filter(), step), |analysis, (filter, step)| {
            let launch = &analysis.launch;
            let group = filtered_group(analysis, filter);
            Some(Arc::new(SnapshotData::new(
                launch,
                group.index,
                Contents::new(launch, group, *step)?,
            )))
        });
    data.as_deref()?.clone()
}

fn controls(ui: &mut Ui, scene: &mut Scene, side: usize, data: Option<&SnapshotData>) {
    let analysed = &scene.launches[side];
    let mut choice = None;
    let launch = analysed.launch();
    let names = names(analysed.launch());
    let Some(SnapshotData { group, contents, .. }) = data else { return };
    let name = &launch.site(launch.steps.get(contents.step).site).text;
    let series = launch
        .steps
        .group(*group)
        .map(|group| Contents::series(launch, group, name))
        .unwrap_or_default();
    for (label, index) in
        [("Next", contents.place[0] + 1), ("Previous", contents.place[0].wrapping_sub(1))]
    {
        let target = series.get(index).map(|snapshot| Witness {
            group: *group,
            step: snapshot.step,
            item: analysed.item().1,
        });
        if ui.add_enabled(target.is_some(), Button::new(label)).clicked() {
            choice = target.map(|target| Choice::Cursor(target.nearest_active(launch)));
        }
    }
    if names.len() > 1 {
        menu(ui, "Array", name, |ui| {
            names.iter().for_each(|&array| {
                drop(ui.selectable_value(
                    &mut scene.state.view::<SnapshotState>().array,
                    Some(array.to_owned()),
                    array,
                ))
            });
        });
    }
    scene.choose(side, choice);
}

pub fn show(ui: &mut Ui, scene: &mut Scene, rects: &[Rect]) {
    let wanted = scene.state.view::<SnapshotState>().array.clone();
    let all =
        scene.query_each(|analysed, runner| query_snapshot(analysed, runner, wanted.as_deref()));
    let scale =
        Scale::values(union_of(all.iter().flatten().map(|data| data.heatmap.as_ref()?.range)));
    for (side, &rect) in rects.iter().enumerate() {
        let body = scene.pane(ui, rect, "Snapshot", Some(side), |ui, scene| {
            controls(ui, scene, side, all[side].as_deref())
        });
        match &all[side] {
            Some(data) => {
                within(ui, body, ("snapshot", side), |ui| draw(ui, scene, side, data, scale))
            }
            None => notice(ui, body, "This group has no snapshot."),
        }
    }
}

fn draw(ui: &mut Ui, scene: &mut Scene, side: usize, data: &SnapshotData, scale: Scale) {
    let palette = Palette::of(ui);
    let analysed = &*scene.launches[side];
    let contents = &data.contents;
    let name = scene.widget_name("Snapshot cells", side);
    let launch = analysed.launch();
    let Some(heatmap) = &data.heatmap else { return };
    let site = launch.site(launch.steps.get(contents.step).site);
    let [place, count] = contents.place;

    let caption = format!(
        "`{}` at {} in {}: snapshot {} of {count}{}",
        site.text,
        describe::line(launch, site.at.into()),
        describe::group(launch, data.group),
        place + 1,
        if place > 0 {
            format!(", with {} changed", words::counted(data.changed, "value"))
        } else {
            String::new()
        },
    );
    text::line(ui, &caption, palette.text);
    let room = legend::row(ui, |ui| {
        legend::scale(ui, scale, contents.scalar.name());
        legend::non_finite(ui, heatmap.has_nan, heatmap.has_infinity);
        legend::note(ui, "□ changed since the snapshot before");
    });
    let label = |row: u64| Some((row * data.size[0]).to_string());
    let axes = [
        Axis::counting("offset in the row", data.size[0] as usize),
        Axis { title: "row's first value", cells: data.size[1], pitch: 1, label: &label },
    ];
    let plane = Plane::new(
        ui,
        room,
        &name,
        axes,
        Zoom::Free,
        &mut scene.state.view::<SnapshotState>().camera,
    );
    heatmap.paint(ui, plane.viewport(), scale, scene.canvas);
    let cells = plane.visible(1).flat_map(|row| plane.visible(0).map(move |column| [column, row]));
    for (cell, index) in cells
        .take_while(|_| plane.cell.min_elem() >= 5.0)
        .filter_map(|cell| Some((cell, data.index(cell)?)))
    {
        let value = contents.scalar.value(contents.bits[index]);
        let ink = palette.on(scale.colour(palette, value));
        plane.write_number(cell, value, ink);
        if contents.has_changed(index) {
            plane.painter.rect_stroke(
                plane.tile(cell).shrink(1.0),
                0.0,
                Stroke::new(1.5, ink),
                StrokeKind::Inside,
            );
        }
    }
    if let Some(index) = analysed.selection.element.and_then(|own| contents.index_of(launch, own)) {
        plane.outline(palette, plane.rect([index % data.size[0], index / data.size[0]], [1, 1]));
    }
    let hovered = plane.hovered().and_then(|cell| data.index(cell));
    let choice = hovered.and_then(|index| handle_pointer(&plane.response, launch, contents, index));
    scene.choose(side, choice);
}

/// Shows the tooltip for the value under the pointer, and selects its element on a click.
fn handle_pointer(
    response: &Response,
    launch: &Launch,
    contents: &Contents,
    index: usize,
) -> Option<Choice> {
    let scalar = contents.scalar;
    let element = contents.element(launch, index);
    let place =
        element.map_or(format!("Value {index}"), |element| format!("`{}`", element.name(launch)));
    let mut lines = vec![format!("{place} is `{}`", scalar.format(contents.bits[index]))];
    if contents.has_changed(index) {
        lines.push(format!("It was `{}`", scalar.format(contents.before[index])));
    }
    text::tooltip(response, &lines);
    element.filter(|_| response.clicked()).map(|element| Choice::Element(Some(element)))
}
