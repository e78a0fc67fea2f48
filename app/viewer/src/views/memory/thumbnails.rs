//! A card for each buffer and array, with thumbnails of its reads and writes.

use eframe::egui::accesskit::Role;
use eframe::egui::{
    Align2, Rect, ScrollArea, Sense, Stroke, StrokeKind, Ui, Vec2, WidgetInfo, vec2,
};
use lanescope_analysis::words::{self, brief, counted};
use lanescope_trace::{Object, ObjectId};

use super::data::{Thumbnail, query_thumbnails};
use super::state::MemoryState;
use crate::theme::{self, BODY, GAP, Palette, SMALL};
use crate::view_kit::Scene;
use crate::widgets::camera::Viewport;
use crate::widgets::heatmap::Canvas;
use crate::widgets::scale::{Scale, union_of};
use crate::widgets::text;

const CARD: Vec2 = vec2(164.0, 58.0);
const MIN_WIDTH: f32 = 130.0;

/// A click pins an object, so that it stays shown. A second click lets the cursor choose again.
pub fn show(ui: &mut Ui, scene: &mut Scene, side: usize, current: ObjectId) {
    let thumbnails = query_thumbnails(scene.launches[side], scene.runner).unwrap_or_default();
    let launch = scene.launches[side].analysis.launch.clone();
    let both = scene.query_each(|analysed, runner| {
        Some((analysed.analysis.launch.clone(), query_thumbnails(analysed, runner)?))
    });
    // A buffer has one scale, in A and in B.
    let scale_of = |name: &str| {
        let alike = both.iter().flatten().flat_map(|(launch, all)| {
            all.iter().filter(move |own| {
                launch.object(own.sheet.object).is_some_and(|own| own.name == name)
            })
        });
        Scale::traffic(union_of(alike.flat_map(|own| &own.heatmaps).map(|own| own.as_ref()?.range)))
    };
    let width =
        (ui.available_width() / thumbnails.len() as f32 - GAP / 2.0).clamp(MIN_WIDTH, CARD.x);
    let id = ui.scope_id().with("shown");
    let place = (current, thumbnails.len());
    let is_new = ui.data_mut(|data| {
        data.get_temp_mut_or_default::<Option<_>>(id).replace(place) != Some(place)
    });
    ScrollArea::horizontal().animated(false).auto_shrink([false, true]).show(ui, |ui| {
        ui.horizontal(|ui| {
            ui.set_min_height(CARD.y);
            ui.spacing_mut().item_spacing.x = GAP / 2.0;
            for thumbnail in thumbnails.iter() {
                let Some(object) = launch.object(thumbnail.sheet.object) else { continue };
                let is_current = thumbnail.sheet.object == current;
                let [reads, writes] = thumbnail.sheet.totals;
                let (rect, response) = ui.allocate_exact_size(vec2(width, CARD.y), Sense::click());
                if is_current && is_new {
                    response.scroll_to_me(None);
                }
                card(
                    ui,
                    rect,
                    object,
                    thumbnail,
                    is_current,
                    response.hovered(),
                    (scale_of(&object.name), scene.canvas),
                );
                let counts = format!("{}, {}", counted(reads, "read"), counted(writes, "write"));
                let name =
                    format!("{} {}: {counts}", scene.widget_name("Buffer", side), object.name);
                response
                    .widget_info(|| WidgetInfo::selected(Role::Button, true, is_current, &name));
                let size = format!(
                    "{} of `{}`, {}",
                    counted(object.elements(), "element"),
                    object.element,
                    words::bytes(object.bytes)
                );
                text::tooltip(
                    &response,
                    &[format!("`{}`, in {} memory", object.name, object.space), size, counts],
                );
                if response.clicked() {
                    let pinned = &mut scene.state.view::<MemoryState>().pinned;
                    *pinned =
                        Some(object.name.clone()).filter(|name| pinned.as_ref() != Some(name));
                }
            }
        });
    });
}

fn card(
    ui: &Ui,
    rect: Rect,
    object: &Object,
    thumbnail: &Thumbnail,
    is_current: bool,
    is_hovered: bool,
    (scale, canvas): (Scale, Canvas),
) {
    let palette = Palette::of(ui);
    let painter = ui.painter_at(rect);
    let border = if is_current {
        palette.accent
    } else if is_hovered {
        palette.faint
    } else {
        palette.border
    };
    let fill = if is_current { palette.selected } else { palette.pane };
    painter.rect(rect, 5.0, fill, Stroke::new(1.0, border), StrokeKind::Inside);
    let inner = rect.shrink(6.0);
    let picture = (inner.width() / 2.0 - 37.0).min(30.0);
    let space = painter.text(
        inner.right_top(),
        Align2::RIGHT_TOP,
        object.space,
        theme::text(SMALL),
        palette.space(object.space),
    );
    let name = ui.painter_at(inner.expand(2.0).with_max_x(space.left() - 4.0));
    name.text(inner.left_top(), Align2::LEFT_TOP, &object.name, theme::code(BODY), palette.text);
    for (kind, noun) in ["reads", "writes"].into_iter().enumerate() {
        let corner = inner.left_bottom() + vec2(kind as f32 * inner.width() / 2.0, -picture);
        let field = Rect::from_min_size(corner, Vec2::splat(picture));
        let bins = thumbnail.sheet.bins();
        if let Some(heatmap) =
            thumbnail.heatmaps[kind].as_ref().filter(|_| ui.is_rect_visible(field))
        {
            let view = Viewport {
                field,
                origin: [0.0; 2],
                cell: field.size() / vec2(bins[0] as f32, bins[1] as f32),
            };
            heatmap.paint(ui, view, scale, canvas);
        }
        let beside = field.right_center() + vec2(4.0, 0.0);
        let total = thumbnail.sheet.totals[kind];
        painter.text(
            beside,
            Align2::LEFT_BOTTOM,
            brief(total as f64),
            theme::code(SMALL),
            palette.text,
        );
        painter.text(beside, Align2::LEFT_TOP, noun, theme::text(SMALL - 1.0), palette.weak);
    }
}
