//! The banks view: the cursor's request and, for local memory, all of its site's.

use eframe::egui::{Rect, Ui};
use lanescope_analysis::views::{Columns, Request};

use super::request::Matrix;
use super::{Scene, View, describe};
use crate::theme::Palette;
use crate::widgets::pane::{divide, within};
use crate::widgets::text;

pub fn show(ui: &mut Ui, scene: &mut Scene, rects: &[Rect]) {
    let pace = scene.pace;
    let sites: Vec<_> = scene.sides.iter_mut().map(|shown| shown.site_banks(pace)).collect();
    let requests: Vec<_> = scene
        .sides
        .iter()
        .map(|shown| Some(Request::new(shown.launch(), &shown.analysis.model, shown.cursor?)))
        .collect();
    let site_top = sites.iter().flatten().map(|site| site.top).max().unwrap_or(0);
    for (side, &rect) in rects.iter().enumerate() {
        let title = match requests[side].as_ref().map(|request| &request.columns) {
            Some(Columns::Sectors(_)) => "Sectors",
            Some(Columns::Values(_)) => "Lanes",
            _ => "Banks",
        };
        let body = scene.pane(ui, rect, View::Banks, title, Some(side), |_, _| {});
        let (name, analysis) =
            (scene.name("Request matrix", side), scene.sides[side].analysis.clone());
        within(ui, body, &name, |ui| {
            let (palette, launch, shown) = (Palette::of(ui), &analysis.launch, &scene.sides[side]);
            let (Some(request), Some(cursor)) = (&requests[side], shown.cursor) else {
                let filter = shown.selection.filter;
                let place = filter
                    .line
                    .map_or(String::new(), |line| format!(" at {}", describe::line(launch, line)));
                let message = format!(
                    "Nothing is recorded{place} in {}. Esc clears the selection.",
                    describe::part(launch, &filter)
                );
                return drop(text::paragraph(ui, &message, palette.weak));
            };
            let (site, filter) = (launch.site(request.site), shown.selection.filter);
            let answer = describe::request(&analysis, site.kind, request.cost);
            text::line(
                ui,
                &format!(
                    "{answer}, at {}: `{}`",
                    describe::line(launch, site.at.into()),
                    site.text
                ),
                palette.text,
            );

            let in_banks =
                requests.iter().flatten().filter(|other| other.columns == Columns::Banks);
            let top = in_banks.map(|other| other.cost.work as u32).fold(site_top, u32::max);
            let room = ui.available_rect_before_wrap();
            let axis = usize::from(room.height() > room.width() * 1.15);
            let [first, second] = if sites[side].is_some() {
                divide(room, axis, room.size()[axis] * 0.55)
            } else {
                [room; 2]
            };
            let matrix = Matrix { analysis: &analysis, request, cursor, filter, top, name: &name };
            let choice = within(ui, first, "request", |ui| {
                let place = format!(
                    "warp {} of {}",
                    cursor.item / analysis.model.warp,
                    describe::group(launch, cursor.group)
                );
                text::line(
                    ui,
                    &format!("One {} by {place}", describe::kind(site.kind)),
                    palette.weak,
                );
                matrix.show(ui)
            });
            choice.into_iter().for_each(|choice| scene.choose(side, choice));
            if let Some(site) = &sites[side] {
                within(
                    ui,
                    second.with_min_x(
                        second.left() + if axis == 0 { crate::theme::GAP } else { 0.0 },
                    ),
                    "site",
                    |ui| site.show(ui, scene, side, top),
                );
            }
        });
    }
}
