//! A buffer as a field of cells: a heatmap, or a picture.

use eframe::egui::{Color32, Rect, Ui, pos2};
use lanescope_analysis::words;

use super::data::BufferData;
use super::image;
use super::state::BuffersState;
use crate::state::Choice;
use crate::theme::Palette;
use crate::view_kit::Scene;
use crate::widgets::camera::Zoom;
use crate::widgets::plane::{Axis, Plane};
use crate::widgets::scale::Scale;
use crate::widgets::{legend, text};

/// Without a `scale`, it draws the picture.
pub fn show(ui: &mut Ui, scene: &mut Scene, side: usize, data: &BufferData, scale: Option<Scale>) {
    let palette = Palette::of(ui);
    let BufferData { values, size: [width, height], component, .. } = data;
    let Some(heatmap) = &data.heatmap else { return };
    let picture = data.image.as_ref().filter(|_| scale.is_none());
    let room = legend::row(ui, |ui| match (scale, picture) {
        (Some(scale), _) => {
            let own = &values.components[*component];
            let noun = if values.is_difference() { "difference" } else { "value" };
            let of = if own.name.is_empty() { String::new() } else { format!(" of {}", own.name) };
            legend::scale(ui, scale, &format!("{noun}{of}, {}", own.scalar));
            legend::non_finite(ui, heatmap.has_nan, heatmap.has_infinity);
        }
        (_, Some((_, ends))) => {
            let [low, high] = ends.map(words::number);
            legend::note(ui, &format!("Black is {low}, and full brightness is {high}"));
        }
        _ => {}
    });
    let axes = [Axis::counting("column", *width as usize), Axis::counting("row", *height as usize)];
    let name = scene.widget_name("Buffer cells", side);
    let zoom = if picture.is_some() { Zoom::Square } else { Zoom::Free };
    let plane =
        Plane::new(ui, room, &name, axes, zoom, &mut scene.state.view::<BuffersState>().camera);
    let index =
        |[column, row]: [u64; 2]| Some(row * width + column).filter(|&own| own < values.elements);
    if let Some(scale) = scale {
        heatmap.paint(ui, plane.viewport(), scale, scene.canvas);
        for (cell, element) in plane.legible().filter_map(|cell| Some((cell, index(cell)?))) {
            let value = values.value(element, *component);
            plane.write_number(cell, value, palette.on(scale.colour(palette, value)));
        }
    } else if let Some((pixels, _)) = picture {
        let whole = Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0));
        let texture = image::texture(ui.ctx(), side, pixels);
        plane.painter.image(texture.id(), plane.rect([0, 0], data.size), whole, Color32::WHITE);
    }
    let analysed = &*scene.launches[side];
    if let Some(selected) = data.selected(analysed) {
        plane.outline(palette, plane.rect([selected % width, selected / width], [1, 1]));
    }
    if let Some(element) = plane.hovered().and_then(index) {
        let name = data.element(element).name(analysed.launch());
        let line = |(own, part): (usize, &lanescope_trace::Component)| {
            let operands = values
                .operands(element, own)
                .map(|[from, to]| format!(", from `{from}` to `{to}`"));
            format!(
                "`{name}{}`: `{}`{}",
                part.name,
                values.text(element, own),
                operands.unwrap_or_default()
            )
        };
        text::tooltip(
            &plane.response,
            &Vec::from_iter(values.components.iter().enumerate().take(16).map(line)),
        );
    }
    let clicked = plane.clicked().and_then(index);
    scene.choose(side, clicked.map(|own| Choice::Element(Some(data.element(own)))));
}
