//! The work-item grid: the whole index space, coloured by a measure.

use std::sync::Arc;

use eframe::egui::accesskit::Role;
use eframe::egui::{Align2, ComboBox, Rect, Ui, WidgetInfo};
use lanescope_analysis::views::Grid;
use lanescope_analysis::{Analysis, Filter, Measure, words};

use super::grid_layout::GridLayout;
use super::{Scene, View, describe};
use crate::selection::Choice;
use crate::theme::{self, Palette, SMALL};
use crate::widgets::heatmap::Heatmap;
use crate::widgets::pane::within;
use crate::widgets::plane::{Axis, Plane, Zoom};
use crate::widgets::{legend, text};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    Group,
    Warp,
    Item,
}

impl Level {
    const ALL: [Self; 3] = [Self::Group, Self::Warp, Self::Item];

    fn noun(self) -> &'static str {
        ["group", "warp", "item"][self as usize]
    }

    /// The finest that can be made out with cells this large.
    fn for_cell(points: f32) -> Self {
        match points {
            4.0.. => Self::Item,
            0.45.. => Self::Warp,
            _ => Self::Group,
        }
    }
}

pub struct GridData {
    measure: Measure,
    filter: Filter,
    values: Grid,
    layout: GridLayout,
    warp: usize,
    /// By level. One that is too large for a texture is missing.
    heatmaps: [Option<Arc<Heatmap>>; 3],
    tops: [u64; 3],
    has_absent: [bool; 3],
}

impl GridData {
    pub fn new(analysis: &Analysis, measure: Measure, filter: Filter) -> Self {
        let Analysis { launch, model, .. } = analysis;
        let values = Grid::new(launch, model, measure, &filter);
        let (layout, items) =
            (GridLayout::new(launch.info.geometry, model.warp), launch.info.geometry.items());
        let [across, down] = layout.tiles;
        let tiles =
            (0..down).flat_map(|row| (0..across).map(move |column| [column, row])).take(1 << 26);
        let mut slots: Vec<_> = tiles
            .map(|tile| layout.group_at(tile).map_or(Heatmap::EMPTY, |_| Heatmap::UNRECORDED))
            .collect();
        for (slot, group) in (0..).zip(launch.steps.groups()) {
            let [column, row] = layout.tile_of(group.index);
            slots
                .get_mut(row as usize * across as usize + column as usize)
                .into_iter()
                .for_each(|tile| *tile = slot);
        }
        let mut data = Self {
            measure,
            filter,
            values,
            layout,
            warp: model.warp,
            heatmaps: Default::default(),
            tops: [0; 3],
            has_absent: [false; 3],
        };
        for (level, divisor) in Level::ALL.into_iter().zip([items, model.warp, 1]) {
            let values = (0..launch.steps.groups().len() * items.div_ceil(divisor))
                .map(|index| data.value(level, index));
            let (top, has_absent) = (
                values.clone().flatten().max().unwrap_or(0),
                values.clone().any(|value| value.is_none()),
            );
            let values = values.map(|value| value.map_or(Heatmap::ABSENT, |value| value as f32));
            let heatmap =
                Heatmap::new([layout.tiles, layout.tile], [items, divisor], &slots, values);
            (
                data.heatmaps[level as usize],
                data.tops[level as usize],
                data.has_absent[level as usize],
            ) = (heatmap, top, has_absent);
        }
        data
    }

    fn value(&self, level: Level, index: usize) -> Option<u64> {
        match level {
            Level::Group => Some(self.values.groups[index]).filter(|&value| value != Grid::ABSENT),
            Level::Warp => Some(self.values.warps[index]).filter(|&value| value != Grid::ABSENT),
            Level::Item => Some(self.values.items[index])
                .filter(|&value| value != Grid::ABSENT_ITEM)
                .map(u64::from),
        }
    }

    /// Of the group, warp or item that holds an item of the group in `slot`.
    fn value_at(&self, level: Level, slot: usize, item: usize) -> Option<u64> {
        let items = self.layout.geometry.items();
        let divisor = [items, self.warp, 1][level as usize];
        self.value(level, slot * items.div_ceil(divisor) + item / divisor)
    }
}

fn level_menu(ui: &mut Ui, level: &mut Option<Level>) {
    let label = |level: Option<Level>| {
        level.map_or("By zoom".to_owned(), |level| format!("By {}", level.noun()))
    };
    let menu =
        ComboBox::from_id_salt("level").selected_text(label(*level)).width(0.0).show_ui(ui, |ui| {
            for choice in [None].into_iter().chain(Level::ALL.map(Some)) {
                ui.selectable_value(level, choice, label(choice));
            }
        });
    menu.response.widget_info(|| WidgetInfo::labeled(Role::ComboBox, true, "Detail"));
}

pub fn show(ui: &mut Ui, scene: &mut Scene, rects: &[Rect]) {
    let (pace, measure) = (scene.pace, *scene.measure);
    let all: Vec<_> = scene.sides.iter_mut().map(|shown| shown.grid(pace, measure)).collect();
    // The first side's zoom settles the level, so that both are on one scale.
    let mut level = scene.state.level;
    for (side, &rect) in rects.iter().enumerate() {
        let body = scene.pane(ui, rect, View::Grid, "Work-items", Some(side), |ui, scene| {
            level_menu(ui, &mut scene.state.level);
            if ui.available_width() > 180.0 {
                super::source::measure_menu(ui, scene.measure);
            }
        });
        let Some(data) = &all[side] else { continue };
        let (name, analysis, layout) =
            (scene.name("Work-item grid", side), scene.sides[side].analysis.clone(), data.layout);
        within(ui, body, &name, |ui| {
            let (palette, launch) = (Palette::of(ui), &analysis.launch);
            let of_line = data
                .filter
                .line
                .map_or("all lines".to_owned(), |line| describe::line(launch, line));
            text::line(
                ui,
                &format!(
                    "{} of {of_line}, in {}",
                    data.measure.label(),
                    describe::part(launch, &data.filter)
                ),
                palette.weak,
            );
            let mut room = ui.available_rect_before_wrap();
            room.max.y -= legend::HEIGHT;
            let labels = [0, 1].map(|axis| move |cell| Some(layout.label(axis, cell)));
            let axes = [0, 1].map(|axis| Axis {
                title: layout.titles()[axis],
                cells: layout.cells(axis),
                pitch: layout.pitch(axis),
                label: &labels[axis],
            });
            let plane = Plane::new(ui, room, &name, axes, Zoom::Square, &mut scene.state.grid);

            let wanted = *level.get_or_insert(Level::for_cell(plane.cell.x));
            let Some((level, heatmap)) = Level::ALL
                .into_iter()
                .zip(&data.heatmaps)
                .rfind(|&(level, map)| level <= wanted && map.is_some())
            else {
                return drop(text::paragraph(
                    ui,
                    "This launch has too many groups to draw.",
                    palette.warning,
                ));
            };
            let top = all.iter().flatten().map(|data| data.tops[level as usize]).max().unwrap_or(0);
            heatmap.iter().for_each(|heatmap| heatmap.paint(ui, &plane, [0, top], scene.format));
            legend::row(ui, |ui| {
                legend::scale(
                    ui,
                    0.0,
                    top as f64,
                    &format!("{} per {}", data.measure.unit(), level.noun()),
                );
                if data.has_absent[level as usize] {
                    legend::swatch(ui, palette.absent, "no part");
                }
                if launch.is_sampled() {
                    legend::hatched(ui, "not recorded");
                }
            });
            let grid = GridPlane { plane: &plane, data, analysis: &analysis, level };
            grid.annotate(palette, top.max(1), &scene.sides[side].selection.filter);
            if let Some(choice) = grid.respond(&scene.sides[side].selection.filter) {
                scene.choose(side, choice);
            }
        });
    }
}

struct GridPlane<'a> {
    plane: &'a Plane,
    data: &'a GridData,
    analysis: &'a Analysis,
    level: Level,
}

impl GridPlane<'_> {
    fn slot(&self, group: u32) -> Option<usize> {
        self.analysis.launch.steps.groups().binary_search_by_key(&group, |group| group.index).ok()
    }

    /// Numbers in large cells, and the selection.
    fn annotate(&self, palette: &Palette, top: u64, filter: &Filter) {
        let (plane, layout) = (self.plane, &self.data.layout);
        if self.level == Level::Item && plane.cell.x >= 26.0 {
            for cell in plane.visible(1).flat_map(|y| plane.visible(0).map(move |x| [x, y])) {
                let value = layout.item_at(cell).and_then(|(group, item)| {
                    self.data.value_at(Level::Item, self.slot(group)?, item)
                });
                if let Some(value) = value {
                    let colour = palette.on(palette.heat(value as f32 / top as f32));
                    plane.painter.text(
                        plane.tile(cell).center(),
                        Align2::CENTER_CENTER,
                        words::brief(value as f64),
                        theme::code(SMALL),
                        colour,
                    );
                }
            }
        }
        let Some(group) = filter.group else { return };
        let items = |first: usize, last: usize| {
            let (start, end) = (layout.cell_of(group, first), layout.cell_of(group, last));
            match start[1] == end[1] {
                true => plane.rect(start, [end[0] - start[0] + 1, 1]),
                false => plane.rect(
                    [layout.cell_of(group, 0)[0], start[1]],
                    [layout.tile[0].into(), end[1] - start[1] + 1],
                ),
            }
        };
        let (warp, last) = (self.data.warp, layout.geometry.items() - 1);
        plane.outline(
            palette,
            match (filter.warp, filter.item) {
                (_, Some(item)) if self.level == Level::Item => items(item, item),
                (Some(index), _) if self.level >= Level::Warp => {
                    items((index * warp).min(last), (index * warp + warp - 1).min(last))
                }
                _ => items(0, last),
            },
        );
    }

    fn respond(&self, filter: &Filter) -> Option<Choice> {
        let (data, launch) = (self.data, &self.analysis.launch);
        let geometry = &launch.info.geometry;
        if let Some((group, item)) = self.plane.hovered().and_then(|cell| data.layout.item_at(cell))
        {
            let names = [
                describe::group(launch, group),
                format!("warp {}", item / data.warp),
                format!(
                    "item {}, global id {}",
                    words::id(geometry, geometry.local_id(item)),
                    words::id(geometry, geometry.global_id(group, item))
                ),
            ];
            let line = |level: Level| {
                let value = match self.slot(group).map(|slot| data.value_at(level, slot, item)) {
                    Some(Some(value)) => {
                        format!("`{}` {}", words::count(value), data.measure.unit())
                    }
                    Some(None) => "takes no part".to_owned(),
                    None => "not recorded".to_owned(),
                };
                format!("{}: {value}", text::capitalised(&names[level as usize]))
            };
            text::tooltip(
                &self.plane.response,
                &Level::ALL[..=self.level as usize]
                    .iter()
                    .rev()
                    .copied()
                    .map(line)
                    .collect::<Vec<_>>(),
            );
        }
        let (group, item) = data
            .layout
            .item_at(self.plane.clicked()?)
            .filter(|&(group, _)| self.slot(group).is_some())?;
        let place = (
            Some(group),
            (self.level >= Level::Warp).then_some(item / data.warp),
            (self.level == Level::Item).then_some(item),
        );
        Some(if place == (filter.group, filter.warp, filter.item) {
            Choice::Place(None, None, None)
        } else {
            Choice::Place(place.0, place.1, place.2)
        })
    }
}
