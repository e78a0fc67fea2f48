//! One buffer or array as cells, coloured by its reads and writes.

use std::sync::Arc;

use eframe::egui::{Rect, Stroke, Ui, Vec2};
use lanescope_analysis::views::{Element, Sheet};
use lanescope_analysis::words::{self, count, counted};
use lanescope_trace::{Object, Space};

use super::data::AccessHeatmap;
use super::lane_links::{self, LaneLinks};
use super::state::MemoryState;
use crate::state::{AnalysedLaunch, Choice};
use crate::theme::{GAP, Palette};
use crate::view_kit::Scene;
use crate::view_kit::describe::{self, between};
use crate::widgets::camera::{Camera, Zoom};
use crate::widgets::heatmap::Heatmap;
use crate::widgets::plane::{Axis, Plane};
use crate::widgets::scale::{Ramp, Scale};
use crate::widgets::{legend, text};

/// What to colour an object's cells with.
pub struct Cells<'a> {
    pub side: usize,
    /// One launch's counts, or A's and B's for their difference.
    pub heats: Vec<&'a AccessHeatmap>,
    pub heatmap: &'a Arc<Heatmap>,
    pub scale: Scale,
}

/// The columns and rows that it takes to cover all the counts.
pub fn extent(heats: &[&AccessHeatmap]) -> [u64; 2] {
    [0, 1].map(|axis| heats.iter().map(|heat| heat.sheet.size[axis]).max().unwrap_or(1))
}

/// A cell's count, or B's minus A's. None if nothing accesses the cell.
pub fn value(heats: &[&AccessHeatmap], cell: [u64; 2]) -> Option<f64> {
    let mut counts = heats.iter().rev().map(|heat| heat.traffic.of(heat.sheet.at(cell)) as f64);
    let last = counts.next()?;
    let first = counts.next().unwrap_or(0.0);
    (last + first > 0.0).then_some(last - first)
}

/// Zooms in far enough to make out the elements of a request.
fn zoom_to_request(camera: &mut Camera, room: Vec2, sheet: &Sheet, links: &[LaneLinks]) {
    let cells = links.iter().flat_map(|links| {
        links.addresses.iter().flatten().flat_map(|&address| links.cells(sheet, address))
    });
    let bounds = cells.map(|cell| [cell; 2]).reduce(|[low, high], [cell, _]| {
        [
            [0, 1].map(|axis| low[axis].min(cell[axis])),
            [0, 1].map(|axis| high[axis].max(cell[axis])),
        ]
    });
    let Some([low, high]) = bounds else { return };
    let fit = |cells: [f64; 2]| (f64::from(room.x) / cells[0]).min(f64::from(room.y) / cells[1]);
    let whole = fit(sheet.size.map(|cells| cells as f64));
    let size = sheet.size;
    let part = fit([0, 1].map(|axis| (high[axis] - low[axis] + 1) as f64 * 1.3)).min(16.0);
    let centre = [0, 1].map(|axis| (low[axis] + high[axis] + 1) as f64 / 2.0 / size[axis] as f64);
    camera.aim(centre, if whole >= 7.0 { 1.0 } else { part / whole });
}

impl Cells<'_> {
    fn heat(&self) -> &AccessHeatmap {
        self.heats[self.heats.len() - 1]
    }

    pub fn show(&self, ui: &mut Ui, scene: &mut Scene) {
        let wanted = scene.launches[self.side].wanted_lanes(scene.runner).unwrap_or(u128::MAX);
        let palette = Palette::of(ui);
        let analysed = &*scene.launches[self.side];
        let sheet = &self.heat().sheet;
        let Some(object) = analysed.launch().object(sheet.object) else { return };
        let is_difference = self.scale.ramp == Ramp::Signed;
        let name = |widget: &str| {
            if is_difference { widget.to_owned() } else { scene.widget_name(widget, self.side) }
        };
        let lanes = name("Lanes of request");
        let name = name("Memory cells");
        let links = if is_difference { Vec::new() } else { LaneLinks::all(analysed, sheet.object) };
        let room = legend::row(ui, |ui| self.show_legend(ui, analysed, object));
        // There is always room for one row of lanes, so that the cells do not jump while stepping.
        let rows = links.len().max(usize::from(!is_difference));
        let (top, room) = room.split_top_bottom_at_y(
            room.top() + rows as f32 * lane_links::HEIGHT + if rows > 0 { 2.5 * GAP } else { 0.0 },
        );

        let camera = &mut scene.state.view::<MemoryState>().camera;
        if self.side == scene.active && camera.follows(analysed.cursor) {
            zoom_to_request(camera, room.size() - Vec2::splat(45.0), sheet, &links);
        }
        let plane = self.plane(ui, room, &name, analysed, object, camera);
        self.heatmap.paint(ui, plane.viewport().binned(sheet.bin), self.scale, scene.canvas);
        self.annotate(&plane, palette, analysed, object);

        let mut choice = self.handle_pointer(&plane, analysed, object);
        for (row, links) in links.iter().enumerate() {
            let strip = top.with_min_y(top.top() + row as f32 * lane_links::HEIGHT);
            let name = if row == 0 { lanes.clone() } else { format!("{lanes}, the second") };
            choice = choice.or(links.show(
                ui,
                strip.with_max_y(strip.top() + lane_links::HEIGHT),
                &plane,
                sheet,
                wanted,
                &name,
            ));
        }
        let brushed = plane.brush().map(|[columns, rows]| {
            let index = |sign| format!("index {sign} {}", sheet.size[0]);
            vec![
                format!("buffer == \"{}\"", object.name),
                between(&index('%'), &columns),
                between(&index('/'), &rows),
            ]
        });
        scene.choose(self.side, choice);
        scene.brush(brushed);
    }

    fn plane(
        &self,
        ui: &mut Ui,
        room: Rect,
        name: &str,
        analysed: &AnalysedLaunch,
        object: &Object,
        camera: &mut Camera,
    ) -> Plane {
        let sheet = &self.heat().sheet;
        let [width, height] = extent(&self.heats);
        let has_shape = object.shape.len() > 1 && object.shape.last() == Some(&sheet.size[0]);
        let is_bank_row = object.space == Space::Local
            && object.element_bytes == 4
            && width == analysed.analysis.model.banks as u64;
        let row_label = |row: u64| Some(if has_shape { row } else { row * width }.to_string());
        let across = match (has_shape, is_bank_row) {
            (true, true) => "column, which is the bank",
            (true, false) => "column",
            (false, true) => "offset in the row, which is the bank",
            (false, false) => "offset in the row",
        };
        let axes = [
            Axis::counting(across, width as usize),
            Axis {
                title: if has_shape { "row" } else { "row's first element" },
                cells: height,
                pitch: 1,
                label: &row_label,
            },
        ];
        Plane::new(ui, room, name, axes, Zoom::Square, camera)
    }

    fn show_legend(&self, ui: &mut Ui, analysed: &AnalysedLaunch, object: &Object) {
        let palette = Palette::of(ui);
        let AccessHeatmap { sheet, traffic, filter, .. } = self.heat();
        let each = if sheet.bin == [1; 2] {
            "element".to_owned()
        } else {
            format!("{} × {} elements", sheet.bin[0], sheet.bin[1])
        };
        let change = if self.scale.ramp == Ramp::Signed { "change in " } else { "" };
        let unit = format!(
            "{change}{} per {each}, in {}",
            traffic.unit(),
            describe::part(analysed.launch(), filter)
        );
        legend::scale(ui, self.scale, &unit);
        if self.heatmap.has_absent {
            let is_sample = analysed.launch().is_sampled() && filter.group.is_none();
            legend::swatch(
                ui,
                palette.absent,
                if is_sample { "not in the sample" } else { "untouched" },
            );
        }
        if object.space == Space::Global {
            legend::note(ui, &format!("│ {}-byte sectors", analysed.analysis.model.sector));
        }
    }

    /// Draws the counts, the sector boundaries and the outline of the selected element.
    fn annotate(
        &self,
        plane: &Plane,
        palette: &Palette,
        analysed: &AnalysedLaunch,
        object: &Object,
    ) {
        let sheet = &self.heat().sheet;
        for cell in plane.legible().filter(|_| sheet.bin == [1; 2]) {
            if let Some(value) = value(&self.heats, cell) {
                plane.write(
                    cell,
                    &format!("{}×", words::number(value)),
                    palette.on(self.scale.colour(palette, value)),
                );
            }
        }
        let sector = analysed.analysis.model.sector as u64;
        let bytes = u64::from(object.element_bytes);
        let is_wide = plane.cell.x * sector as f32 / bytes as f32 >= 14.0 && plane.cell.y >= 3.0;
        for row in plane.visible(1).take_while(|_| object.space == Space::Global && is_wide) {
            let start = sheet.index_of([0, row]) * bytes;
            let columns = plane.visible(0);
            let first = start + columns.start * bytes;
            let end = (start + columns.end * bytes).min(object.bytes);
            for boundary in (first.next_multiple_of(sector)..end).step_by(sector as usize) {
                let top =
                    plane.viewport().point([(boundary - start) as f64 / bytes as f64, row as f64]);
                plane.painter.vline(
                    top.x - 0.5,
                    top.y..=top.y + plane.cell.y,
                    Stroke::new(1.0, palette.weak),
                );
            }
        }
        let selected = analysed.selection.element.filter(|element| element.object == sheet.object);
        if let Some(index) = selected
            .and_then(|element| u64::try_from(element.index).ok())
            .filter(|&index| index < object.elements())
        {
            let colour = if analysed.selection.race(&analysed.analysis).is_some() {
                palette.bug
            } else {
                palette.text
            };
            plane.outline_in(
                palette,
                Rect::shrink(plane.rect(sheet.cell_of(index), [1; 2]), 0.5),
                colour,
            );
        }
    }

    fn handle_pointer(
        &self,
        plane: &Plane,
        analysed: &AnalysedLaunch,
        object: &Object,
    ) -> Option<Choice> {
        let sheet = &self.heat().sheet;
        let model = &analysed.analysis.model;
        let at = |cell: [u64; 2]| {
            let index = Some(sheet.index_of(cell))
                .filter(|&index| cell[0] < sheet.size[0] && index < object.elements())?;
            Some(Element { object: sheet.object, index: index as i64 })
        };
        if let Some((cell, element)) = plane.hovered().and_then(|cell| Some((cell, at(cell)?))) {
            let counts = |heat: &&AccessHeatmap| {
                let [reads, writes] = heat.sheet.at(cell);
                format!("{}, {}", counted(reads, "read"), counted(writes, "write"))
            };
            let shared = if sheet.bin == [1; 2] {
                String::new()
            } else {
                format!(", with {} around it", sheet.bin[0] * sheet.bin[1] - 1)
            };
            let offset = element.address(analysed.launch()).offset() as u64;
            let place = match object.space {
                Space::Local => format!("bank {}", offset / 4 % model.banks as u64),
                _ => format!("sector {}", count(offset / model.sector as u64)),
            };
            let lines = [
                format!("`{}`{shared}", element.name(analysed.launch())),
                self.heats.iter().map(counts).collect::<Vec<_>>().join(" → "),
                format!("Byte {}, in {place}", count(offset)),
            ];
            text::tooltip(&plane.response, &lines);
        }
        let element = at(plane.clicked()?)?;
        Some(Choice::Element(Some(element).filter(|&new| analysed.selection.element != Some(new))))
    }
}
