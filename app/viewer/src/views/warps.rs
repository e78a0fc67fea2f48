//! The warp timeline: a row for each warp of one group, over lock-step time.

use eframe::egui::{Align2, Rect, Stroke, Ui, Vec2, pos2};
use egui_plot::{Bar, BarChart};
use lanescope_analysis::views::{Cell, Timeline};
use lanescope_analysis::{Witness, words};
use lanescope_trace::SiteKind;

use super::{Scene, View, describe};
use crate::selection::{Choice, findings_and_notes};
use crate::side::Shown;
use crate::theme::{self, Palette, SMALL};
use crate::widgets::pane::within;
use crate::widgets::plane::{Axis, Plane, Zoom};
use crate::widgets::{legend, text};

/// Of the steps that share a pixel, this many in a row are looked at for the one to draw.
/// A stride could fall in time with a loop, and always meet the same site.
const STEPS_PER_PIXEL: usize = 16;

pub fn show(ui: &mut Ui, scene: &mut Scene, rects: &[Rect]) {
    let pace = scene.pace;
    let fallback = scene.sides.iter().find_map(|shown| shown.cursor).map(|cursor| cursor.group);
    let timelines: Vec<_> =
        scene.sides.iter_mut().map(|shown| shown.timeline(pace, fallback)).collect();
    let longest =
        timelines.iter().flatten().map(|timeline| timeline.sites.len()).max().unwrap_or(0);
    for (side, &rect) in rects.iter().enumerate() {
        let body = scene.pane(ui, rect, View::Warps, "Warps", Some(side), |_, _| {});
        let Some(timeline) = &timelines[side] else { continue };
        let (shown, name) = (&*scene.sides[side], scene.name("Warp timeline", side));
        let choice = within(ui, body, &name, |ui| {
            let (palette, group) = (Palette::of(ui), &timeline.group);
            let steps = words::counted(group.steps.len() as u64, "step");
            let extent = match timeline.sites.len() < group.steps.len() {
                true => {
                    format!("the first {} of {steps}", words::count(timeline.sites.len() as u64))
                }
                false => format!("{steps}{}", if group.cut { ", cut short" } else { "" }),
            };
            text::line(
                ui,
                &format!(
                    "{}: {extent}",
                    text::capitalised(&describe::group(shown.launch(), group.index))
                ),
                palette.weak,
            );
            if timeline.sites.is_empty() {
                text::paragraph(
                    ui,
                    "It makes no access, and meets no branch or barrier.",
                    palette.weak,
                );
                return None;
            }
            let room = legend::row(ui, |ui| key(ui, shown));
            let chart_height =
                if room.height() > 170.0 { (room.height() * 0.15).min(100.0) } else { 0.0 };
            let (chart, room) = room.split_top_bottom_at_y(room.top() + chart_height);
            let axes = [
                Axis::counting("step, in lock step", longest),
                Axis::counting("warp", timeline.warps),
            ];
            let plane = Plane::new(ui, room, &name, axes, Zoom::Along(0), &mut scene.state.warps);
            let rows = Rows { plane: &plane, timeline, shown, palette };
            rows.columns().for_each(|(step, span)| rows.draw(step, span));
            rows.mark_selection();
            if chart_height > 0.0 {
                rows.chart(
                    ui,
                    Rect::from_x_y_ranges(plane.field.x_range(), chart.y_range()),
                    chart.left(),
                );
            }
            rows.respond()
        });
        choice.into_iter().for_each(|choice| scene.choose(side, choice));
    }
}

fn key(ui: &mut Ui, shown: &Shown) {
    let palette = Palette::of(ui);
    let mut kinds: Vec<_> = shown
        .analysis
        .profile
        .sites()
        .map(|(site, _)| palette.step(shown.launch().site(site).kind))
        .collect();
    kinds.sort_by_key(|&(_, name)| name);
    kinds.dedup();
    kinds.into_iter().for_each(|(colour, name)| legend::swatch(ui, colour, name));
    legend::swatch(ui, palette.warning, "waste");
    legend::note(ui, "height: active lanes");
}

struct Rows<'a> {
    plane: &'a Plane,
    timeline: &'a Timeline,
    shown: &'a Shown,
    palette: &'a Palette,
}

impl Rows<'_> {
    fn kind(&self, step: usize) -> SiteKind {
        self.shown.launch().site(self.timeline.sites[step]).kind
    }

    fn cells(&self, step: usize) -> impl Iterator<Item = Cell> + '_ {
        (0..self.timeline.warps).map(move |warp| self.timeline.cell(step, warp))
    }

    /// The steps to draw, no more than there are pixels, each with the steps that it stands for.
    fn columns(&self) -> impl Iterator<Item = (usize, std::ops::Range<usize>)> + '_ {
        let (visible, each) = (self.plane.visible(0), (1.0 / self.plane.cell.x).ceil() as usize);
        let end = (visible.end as usize).min(self.timeline.sites.len());
        (visible.start as usize / each * each..end).step_by(each).filter_map(move |first| {
            let span = first..(first + each).min(end);
            let interest = |&step: &usize| {
                let (wanted, waste) = self.cells(step).fold((false, 0), |(wanted, waste), cell| {
                    (wanted || cell.is_wanted, waste + cell.cost.excess)
                });
                (wanted, waste, matches!(self.kind(step), SiteKind::Access(_)))
            };
            Some((span.clone().take(STEPS_PER_PIXEL).max_by_key(interest)?, span))
        })
    }

    fn draw(&self, step: usize, span: std::ops::Range<usize>) {
        let (plane, kind, width) = (
            self.plane,
            self.kind(step),
            self.shown.analysis.model.warp.min(self.shown.launch().info.geometry.items()) as f32,
        );
        for (warp, cell) in self.cells(step).enumerate() {
            let slot = if span.len() == 1 {
                plane.tile([step as u64, warp as u64])
            } else {
                plane
                    .rect([span.start as u64, warp as u64], [span.len() as u64, 1])
                    .expand2(Vec2::X * 0.3)
            };
            let slot = slot.with_min_y(slot.top() + (slot.height() * 0.12).floor());
            plane.painter.rect_filled(slot, 0.0, self.palette.raised);
            if cell.cost.requests == 0 {
                continue;
            }
            let tone = |colour: eframe::egui::Color32| {
                if cell.is_wanted { colour } else { colour.lerp_to_gamma(self.palette.pane, 0.62) }
            };
            let mut bar = slot.with_min_y(
                slot.bottom() - (slot.height() * cell.cost.lanes as f32 / width).max(1.5),
            );
            if matches!(kind, SiteKind::Barrier(_)) {
                bar = Rect::from_center_size(
                    bar.center(),
                    Vec2::new(bar.width().min(3.0), bar.height()),
                );
            }
            let fill = tone(self.palette.step(kind).0);
            plane.painter.rect_filled(bar, 0.0, fill);
            let is_branch = matches!(kind, SiteKind::Branch(_));
            if cell.cost.excess > 0 || (is_branch && cell.cost.work > 0) {
                plane.painter.rect_filled(
                    slot.with_max_y(slot.top() + (slot.height() * 0.22).clamp(1.5, 6.0)),
                    0.0,
                    tone(self.palette.warning),
                );
                if !is_branch && cell.is_wanted && bar.width() >= 15.0 && bar.height() >= 15.0 {
                    plane.painter.text(
                        bar.center_bottom(),
                        Align2::CENTER_BOTTOM,
                        cell.cost.work,
                        theme::code(SMALL),
                        self.palette.on(fill),
                    );
                }
            }
        }
    }

    fn mark_selection(&self) {
        let (plane, selection, group) = (self.plane, &self.shown.selection, &self.timeline.group);
        if let Some(warp) = selection.filter.warp {
            let row = plane.rect([0, warp as u64], [1, 1]);
            plane.painter.hline(
                plane.field.x_range(),
                row.bottom() - 0.5,
                Stroke::new(1.5, self.palette.accent),
            );
        }
        let finding =
            selection.finding.and_then(|index| findings_and_notes(&self.shown.analysis).nth(index));
        let rival = finding.and_then(|finding| finding.rival).map(|(_, witness)| witness);
        for witness in [self.shown.cursor, rival]
            .into_iter()
            .flatten()
            .filter(|witness| group.steps.contains(&witness.step))
        {
            let cell =
                [witness.step - group.steps.start, witness.item / self.shown.analysis.model.warp];
            plane.outline(self.palette, plane.tile(cell.map(|index| index as u64)));
        }
    }

    /// The share of the group's items that are active at each step.
    fn chart(&self, ui: &mut Ui, rect: Rect, left: f32) {
        let (plane, items) = (self.plane, self.shown.launch().info.geometry.items() as f64);
        let bar = |(step, span): (usize, std::ops::Range<usize>)| {
            let share = self.cells(step).map(|cell| cell.cost.lanes).sum::<u64>() as f64 / items;
            let bar = Bar::new((span.start + span.end) as f64 / 2.0, share)
                .width(span.len() as f64 + f64::from(0.5 / plane.cell.x));
            bar.fill(self.palette.border).stroke((0.0, self.palette.border))
        };
        let chart = BarChart::new("", self.columns().map(bar).collect()).allow_hover(false);
        let steps = [plane.origin[0], plane.origin[0] + f64::from(rect.width() / plane.cell.x)];
        let plot = super::still_plot(rect.size(), steps, 1.0);
        within(ui, rect, "chart", |ui| plot.show(ui, |plot| plot.bar_chart(chart)));
        ui.painter().text(
            pos2(left, rect.top()),
            Align2::LEFT_TOP,
            "100%",
            theme::code(SMALL),
            self.palette.weak,
        );
        ui.painter().text(
            pos2(left, rect.bottom()),
            Align2::LEFT_BOTTOM,
            "active",
            theme::text(SMALL - 1.5),
            self.palette.weak,
        );
    }

    fn respond(&self) -> Option<Choice> {
        let (analysis, group) = (&self.shown.analysis, &self.timeline.group);
        let at = |[step, warp]: [u64; 2]| {
            Some((step as usize, warp as usize))
                .filter(|&(step, _)| step < self.timeline.sites.len())
        };
        if let Some((step, warp)) = self.plane.hovered().and_then(at) {
            let (launch, cost) = (&analysis.launch, self.timeline.cell(step, warp).cost);
            let (site, phase) = (
                launch.site(self.timeline.sites[step]),
                launch.steps.get(group.steps.start + step).phase,
            );
            let phase = usize::from(phase)
                .checked_sub(1)
                .map_or(String::new(), |phase| format!(", in \"{}\"", launch.info.phases[phase]));
            text::tooltip(
                &self.plane.response,
                &[
                    text::capitalised(&format!(
                        "{}, `{}`",
                        describe::line(launch, site.at.into()),
                        site.text
                    )),
                    format!("Step {step}{phase}: {}", describe::kind(site.kind)),
                    format!(
                        "Warp {warp}: {}",
                        if cost.requests == 0 {
                            "sits it out".to_owned()
                        } else {
                            describe::request(analysis, site.kind, cost)
                        }
                    ),
                ],
            );
        }
        let (step, warp) = self.plane.clicked().and_then(at)?;
        Some(match self.timeline.cell(step, warp).cost.requests {
            0 => Choice::Place(Some(group.index), Some(warp), None),
            _ => Choice::Request(Witness {
                group: group.index,
                step: group.steps.start + step,
                item: warp * analysis.model.warp,
            }),
        })
    }
}
