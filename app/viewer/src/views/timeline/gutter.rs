//! The names of the tracks and counters, with the buttons that fold and pin them.

use eframe::egui::accesskit::Role;
use eframe::egui::{
    Color32, Painter, Pos2, Rect, Sense, Shape, Stroke, Ui, WidgetInfo, pos2, vec2,
};
use lanescope_trace::Timeline;
use lanescope_trace::timeline::{DeviceId, Track};

use super::lanes::{Arrangement, Lane, LaneId, Lanes};
use crate::theme::{self, BODY, Palette, SMALL};
use crate::widgets::text;

const FOLD_WIDTH: f32 = 13.0;
const PIN_WIDTH: f32 = 16.0;
const SCROLL_BAR_WIDTH: f32 = 7.0;

pub struct Gutter<'a> {
    pub timeline: &'a Timeline,
    pub lanes: &'a Lanes,
    pub rect: Rect,
    /// The lines between lanes run to here.
    pub right: f32,
    pub has_controls: bool,
}

/// What a lane is called.
struct Names {
    own: String,
    /// If there are several.
    process: Option<String>,
    device: Option<String>,
}

impl Gutter<'_> {
    pub fn show(&self, ui: &Ui, arrangement: &mut Arrangement) {
        let palette = Palette::of(ui);
        let tracks = &self.timeline.tracks;
        let has_processes = tracks.iter().any(|track| track.process != tracks[0].process);
        for lane in &self.lanes.all {
            let Some(visible) = lane.visible() else { continue };
            let band = Rect::from_x_y_ranges(self.rect.x_range(), visible);
            let names = self.names(lane.id, has_processes);
            let painter = ui.painter_at(band.with_max_x(self.right).expand2(vec2(0.0, 0.5)));
            let is_edge = lane.is_pinned && lane.band.max == self.lanes.scrolling.min;
            let stroke = Stroke::new(1.0, if is_edge { palette.faint } else { palette.border });
            painter.hline(band.left()..=self.right, lane.band.max - 0.5, stroke);
            // A lane that is partly out of sight has its name in the part that is left.
            let room = if band.height() < 15.0 {
                band.with_min_y(lane.band.min).with_max_y(lane.band.max)
            } else {
                band
            };
            let middle = write_names(&painter, palette, room, &names);
            self.controls(ui, &painter, lane, (band, middle), &names, arrangement);
        }
        self.scroll_bar(ui, arrangement);
    }

    fn names(&self, id: LaneId, has_processes: bool) -> Names {
        let (name, process, device) = match id {
            LaneId::Track(id) => {
                let Track { name, process, device, .. } = self.timeline.track(id);
                (name, process, *device)
            }
            LaneId::Counter(index) => {
                let counter = &self.timeline.counters[index];
                (&counter.name, &counter.process, None)
            }
        };
        Names {
            own: name.clone(),
            process: has_processes.then(|| process.clone()),
            device: device.map(|id| device_name(self.timeline, id)),
        }
    }

    /// `middle` is the height of the lane's name.
    fn controls(
        &self,
        ui: &Ui,
        painter: &Painter,
        lane: &Lane,
        (band, middle): (Rect, f32),
        names: &Names,
        arrangement: &mut Arrangement,
    ) {
        let palette = Palette::of(ui);
        let name = &names.own;
        let band = band.with_max_x(band.right() - SCROLL_BAR_WIDTH);
        let (label, pin) = band.split_left_right_at_x(band.right() - PIN_WIDTH);
        let can_fold = lane.depth > 1;
        let id = ui.scope_id().with(lane.id);
        let response = ui.interact(label, id, if can_fold { Sense::CLICK } else { Sense::hover() });
        response.widget_info(|| {
            let noun = if matches!(lane.id, LaneId::Track(_)) { "Track" } else { "Counter" };
            let folded = if lane.is_folded { ", folded" } else { "" };
            WidgetInfo::labeled(Role::Label, true, format!("{noun} {name}{folded}"))
        });
        let hint = can_fold
            .then(|| format!("Click to {}", if lane.is_folded { "unfold" } else { "fold" }));
        let lines = [Some(name.clone()), names.process.clone(), names.device.clone(), hint];
        text::tooltip(&response, &Vec::from_iter(lines.into_iter().flatten()));
        if response.clicked() {
            arrangement.fold_or_unfold(lane.id);
        }
        if can_fold && (self.has_controls || lane.is_folded) {
            let colour = if response.hovered() { palette.text } else { palette.faint };
            fold_arrow(painter, pos2(label.left() + 4.5, middle), lane.is_folded, colour);
        }
        if !self.has_controls {
            return;
        }
        let verb = if lane.is_pinned { "Unpin" } else { "Pin" };
        let response = ui.interact(pin, id.with("pin"), Sense::CLICK);
        response.widget_info(|| WidgetInfo::labeled(Role::Button, true, format!("{verb} {name}")));
        if lane.is_pinned || ui.rect_contains_pointer(band) {
            let colour = match response.hovered() {
                true => palette.accent,
                false if lane.is_pinned => palette.weak,
                false => palette.faint,
            };
            pin_icon(painter, pos2(pin.center().x, middle), colour);
        }
        if response.on_hover_text(if lane.is_pinned { "Unpin" } else { "Pin to the top" }).clicked()
        {
            arrangement.pin_or_unpin(lane.id);
        }
    }

    fn scroll_bar(&self, ui: &Ui, arrangement: &mut Arrangement) {
        let Lanes { scrolling, scrolled_height, .. } = *self.lanes;
        if scrolled_height <= scrolling.span() {
            return;
        }
        let right = self.rect.right();
        let scale = scrolling.span() / scrolled_height;
        let top = scrolling.min + scale * arrangement.offset;
        let thumb = Rect::from_x_y_ranges(
            right - 5.0..=right - 2.0,
            top..=top + (scale * scrolling.span()).max(4.0),
        );
        ui.painter().rect_filled(thumb, 1.5, Palette::of(ui).faint);
        let groove = Rect::from_x_y_ranges(right - SCROLL_BAR_WIDTH..=right, scrolling);
        let response = ui.interact(groove, ui.scope_id().with("scroll bar"), Sense::DRAG);
        arrangement.offset += response.drag_delta().y / scale.max(1e-6);
    }
}

/// Returns the height of the first line's middle.
fn write_names(painter: &Painter, palette: &Palette, band: Rect, names: &Names) -> f32 {
    let Names { own, process, device } = names;
    let more = Vec::from_iter(process.iter().chain(device).map(String::as_str)).join(", ");
    let lines = match process {
        _ if !more.is_empty() && band.height() >= 30.0 => {
            vec![(own.clone(), BODY - 1.0, palette.text), (more, SMALL, palette.weak)]
        }
        Some(process) => vec![(format!("{process}: {own}"), SMALL, palette.text)],
        None => vec![(own.clone(), BODY - 1.0, palette.text)],
    };
    let top = band.center().y - 7.5 * lines.len() as f32;
    let width = band.width() - FOLD_WIDTH - PIN_WIDTH - SCROLL_BAR_WIDTH;
    for (index, (line, size, colour)) in lines.into_iter().enumerate() {
        let galley = text::fitted(painter, &line, theme::text(size), colour, width);
        painter.galley(pos2(band.left() + FOLD_WIDTH, top + 15.0 * index as f32), galley, colour);
    }
    top + 7.5
}

fn fold_arrow(painter: &Painter, at: Pos2, is_folded: bool, colour: Color32) {
    let down = [vec2(-4.0, -2.5), vec2(4.0, -2.5), vec2(0.0, 3.0)];
    let corners = down.map(|corner| at + if is_folded { corner.rot90() } else { corner });
    painter.add(Shape::convex_polygon(corners.into(), colour, Stroke::NONE));
}

fn pin_icon(painter: &Painter, at: Pos2, colour: Color32) {
    painter.rect_filled(
        Rect::from_min_max(at + vec2(-2.0, -5.0), at + vec2(2.0, 0.5)),
        1.0,
        colour,
    );
    painter.hline(at.x - 4.0..=at.x + 4.0, at.y + 1.0, Stroke::new(1.5, colour));
    painter.vline(at.x, at.y + 1.0..=at.y + 5.5, Stroke::new(1.2, colour));
}

/// A device's name, with its number if another device has the same name.
fn device_name(timeline: &Timeline, id: DeviceId) -> String {
    let name = &timeline.devices[id.index()];
    match timeline.devices.iter().filter(|&other| other == name).count() {
        1 => name.clone(),
        _ => format!("device {}, {name}", id.0),
    }
}
