//! A field of cells with labelled axes, and the one transform from cells to the screen.

use std::f32::consts::FRAC_PI_2;

use eframe::egui::accesskit::{self, Role};
use eframe::egui::epaint::TextShape;
use eframe::egui::{
    Align2, Painter, Pos2, Rect, Response, Sense, Stroke, StrokeKind, Ui, Vec2, WidgetInfo, pos2,
    vec2,
};

use crate::theme::{self, Palette, SMALL};

const BOTTOM_MARGIN: f32 = 31.0;
const LARGEST_CELL: f32 = 48.0;

/// Pan and zoom, as shares of the content, so that two sides of different sizes can share one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    centre: [f64; 2],
    zoom: f64,
}

impl Default for Camera {
    fn default() -> Self {
        Self { centre: [0.5; 2], zoom: 1.0 }
    }
}

impl Camera {
    /// Close enough to tell rows apart, with `row` in sight.
    pub fn on_row(row: usize, rows: usize) -> Self {
        const IN_SIGHT: f64 = 64.0;
        Self {
            centre: [0.5, (row as f64 + 0.5) / rows as f64],
            zoom: (rows as f64 / IN_SIGHT).max(1.0),
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Zoom {
    Fixed,
    /// Along this axis only.
    Along(usize),
    /// Along both, with square cells.
    Square,
}

pub struct Axis<'a> {
    pub title: &'a str,
    pub cells: u64,
    /// Ticks are at this many cells, times a power of two.
    pub pitch: u64,
    pub label: &'a dyn Fn(u64) -> Option<String>,
}

impl<'a> Axis<'a> {
    pub fn counting(title: &'a str, cells: usize) -> Self {
        Self { title, cells: cells as u64, pitch: 1, label: &|cell| Some(cell.to_string()) }
    }
}

pub struct Plane {
    pub response: Response,
    /// Clipped to the field.
    pub painter: Painter,
    /// The part of the screen that has cells.
    pub field: Rect,
    /// A cell's size in points.
    pub cell: Vec2,
    /// The cell at the field's top left corner.
    pub origin: [f64; 2],
    cells: [u64; 2],
}

impl Plane {
    /// Takes `room` for the field and its axes, handles the pointer, and draws the axes. Dragging
    /// pans, scrolling zooms, and a double click resets.
    pub fn new(
        ui: &mut Ui,
        room: Rect,
        name: &str,
        axes: [Axis; 2],
        zoom: Zoom,
        camera: &mut Camera,
    ) -> Self {
        let cells = [0, 1].map(|axis| axes[axis].cells.max(1));
        let widest = (axes[1].label)((cells[1] - 1) / axes[1].pitch * axes[1].pitch)
            .map_or(2, |label| label.len().max(2));
        let frame = Rect::from_min_max(
            room.min + vec2(23.0 + 6.2 * widest as f32, 4.0),
            room.max - vec2(2.0, BOTTOM_MARGIN),
        );
        let frame = Rect::from_min_size(frame.min, frame.size().max(Vec2::splat(4.0)));
        let response = ui.interact(
            frame,
            ui.scope_id().with(name),
            if zoom == Zoom::Fixed { Sense::click() } else { Sense::click_and_drag() },
        );
        let moves = |axis: usize| zoom == Zoom::Square || zoom == Zoom::Along(axis);
        let fit = frame.size() / vec2(cells[0] as f32, cells[1] as f32);
        let fit = match zoom {
            Zoom::Square => Vec2::splat(fit.min_elem().min(LARGEST_CELL)),
            _ => vec2(fit.x, fit.y.min(LARGEST_CELL * 1.5)),
        };
        let extent = |camera: &Camera, axis: usize| {
            f64::from(fit[axis]) * cells[axis] as f64 * if moves(axis) { camera.zoom } else { 1.0 }
        };

        let before = *camera;
        if let Some(pointer) = response.hover_pos().filter(|_| zoom != Zoom::Fixed) {
            let factor =
                ui.input(|input| input.zoom_delta() * (input.smooth_scroll_delta.y * 0.004).exp());
            let smallest =
                (0..2).filter(|&axis| moves(axis)).map(|axis| fit[axis]).fold(f32::MAX, f32::min);
            if factor != 1.0 {
                camera.zoom = (camera.zoom * f64::from(factor))
                    .clamp(1.0, f64::from(LARGEST_CELL / smallest).max(1.0));
            }
            for axis in (0..2).filter(|&axis| moves(axis)) {
                let offset = f64::from(pointer[axis] - frame.center()[axis]);
                camera.centre[axis] +=
                    offset / extent(&before, axis) - offset / extent(camera, axis);
            }
        }
        if response.double_clicked() {
            *camera = Camera::default();
        }
        let (mut field, mut origin, mut cell) = (frame, [0.0; 2], fit);
        for axis in 0..2 {
            let (whole, window) = (extent(camera, axis), f64::from(frame.size()[axis]));
            let half = (window / whole).min(1.0) / 2.0;
            let centre = (camera.centre[axis] - f64::from(response.drag_delta()[axis]) / whole)
                .clamp(half, 1.0 - half);
            if moves(axis) && (response.dragged() || *camera != before) {
                camera.centre[axis] = centre;
            }
            (origin[axis], cell[axis]) =
                ((centre - half) * cells[axis] as f64, (whole / cells[axis] as f64) as f32);
            let spare = (window - whole).max(0.0) as f32;
            field.min[axis] += if zoom == Zoom::Square { (spare / 2.0).floor() } else { 0.0 };
            field.max[axis] = field.min[axis] + window as f32 - spare;
        }
        response.widget_info(|| WidgetInfo::labeled(Role::Image, true, name));
        ui.ctx().accesskit_node_builder(response.id, |node| {
            node.set_bounds(accesskit::Rect::new(
                field.left().into(),
                field.top().into(),
                field.right().into(),
                field.bottom().into(),
            ))
        });
        let plane = Self {
            response,
            painter: ui.painter_at(field.expand(1.0)),
            field,
            cell,
            origin,
            cells,
        };
        plane.draw_axes(ui, &axes, frame.left() - room.left());
        plane
    }

    fn draw_axes(&self, ui: &Ui, axes: &[Axis; 2], margin: f32) {
        let (palette, painter, field) = (Palette::of(ui), ui.painter(), self.field);
        for (index, axis) in axes.iter().enumerate() {
            let visible = self.visible(index);
            let digits = (axis.label)((visible.end - 1) / axis.pitch * axis.pitch)
                .map_or(3, |label| label.len());
            let needed = [6.2 * digits as f32 + 9.0, 14.0][index];
            let every = axis.pitch
                * ((needed / (self.cell[index] * axis.pitch as f32)).ceil() as u64)
                    .next_power_of_two();
            for cell in (visible.start.next_multiple_of(every)..visible.end).step_by(every as usize)
            {
                let at = self.rect([cell, cell], [axis.pitch; 2]).center()[index];
                let Some(label) = (axis.label)(cell)
                    .filter(|_| (field.min[index]..=field.max[index]).contains(&at))
                else {
                    continue;
                };
                let (anchor, align) = [
                    (pos2(at, field.bottom() + 3.0), Align2::CENTER_TOP),
                    (pos2(field.left() - 5.0, at), Align2::RIGHT_CENTER),
                ][index];
                painter.text(anchor, align, label, theme::code(SMALL), palette.weak);
            }
        }
        let [x_title, y_title] = [0, 1].map(|axis| {
            painter.layout_no_wrap(axes[axis].title.to_owned(), theme::text(SMALL), palette.weak)
        });
        let left = (field.center().x - x_title.size().x / 2.0).max(field.left());
        painter.galley(pos2(left, field.bottom() + 16.0), x_title, palette.weak);
        let start = pos2(
            field.left() - margin,
            (field.center().y + y_title.size().x / 2.0).max(field.top() + y_title.size().x),
        );
        painter.add(TextShape::new(start.round(), y_title, palette.weak).with_angle(-FRAC_PI_2));
    }

    /// The cells along an axis that show.
    pub fn visible(&self, axis: usize) -> std::ops::Range<u64> {
        let end = self.origin[axis] + f64::from(self.field.size()[axis] / self.cell[axis]);
        let start = (self.origin[axis] as u64).min(self.cells[axis] - 1);
        start..(end.ceil() as u64).clamp(start + 1, self.cells[axis])
    }

    pub fn rect(&self, first: [u64; 2], size: [u64; 2]) -> Rect {
        let along = |axis: usize, cell: u64| {
            self.field.min[axis]
                + ((cell as f64 - self.origin[axis]) * f64::from(self.cell[axis])) as f32
        };
        Rect::from_min_max(
            pos2(along(0, first[0]), along(1, first[1])),
            pos2(along(0, first[0] + size[0]), along(1, first[1] + size[1])),
        )
    }

    /// A cell's rectangle less a hairline, where there is room for one.
    pub fn tile(&self, cell: [u64; 2]) -> Rect {
        let rect = self.rect(cell, [1, 1]);
        Rect::from_min_max(
            rect.min,
            rect.max - vec2(f32::from(self.cell.x >= 5.0), f32::from(self.cell.y >= 5.0)),
        )
    }

    fn cell_at(&self, position: Pos2) -> Option<[u64; 2]> {
        let along = |axis: usize| {
            (self.origin[axis]
                + f64::from((position[axis] - self.field.min[axis]) / self.cell[axis]))
                as u64
        };
        Some([along(0), along(1)]).filter(|cell| {
            self.field.contains(position) && cell[0] < self.cells[0] && cell[1] < self.cells[1]
        })
    }

    pub fn hovered(&self) -> Option<[u64; 2]> {
        self.cell_at(self.response.hover_pos().filter(|_| !self.response.dragged())?)
    }

    pub fn clicked(&self) -> Option<[u64; 2]> {
        self.cell_at(self.response.interact_pointer_pos().filter(|_| self.response.clicked())?)
    }

    /// Marks what is selected, so that it shows on any colour and at any size.
    pub fn outline(&self, palette: &Palette, rect: Rect) {
        let rect =
            Rect::from_center_size(rect.center(), rect.size().max(Vec2::splat(2.0))).expand(1.5);
        let painter = self.painter.clone().with_clip_rect(self.field.expand(3.5));
        painter.rect_stroke(rect, 0.0, Stroke::new(3.5, palette.pane), StrokeKind::Middle);
        painter.rect_stroke(rect, 0.0, Stroke::new(1.75, palette.accent), StrokeKind::Middle);
    }
}
