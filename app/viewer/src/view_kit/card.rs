//! A finding as a card that can be clicked.

use eframe::egui::accesskit::Role;
use eframe::egui::{
    Align, Color32, Frame, Label, Layout, Sense, Stroke, Ui, UiBuilder, WidgetInfo,
};
use lanescope_analysis::{Finding, Kind};
use lanescope_trace::Launch;

use super::describe;
use crate::theme::{self, BODY, GAP, Palette, SMALL};
use crate::widgets::text::{paragraph, styled};

#[derive(Clone, Copy, PartialEq)]
pub enum Detail {
    None,
    Cost,
    /// The cause, the cost and the advice. The selected finding shows them all.
    All,
}

/// The text of a card.
pub struct Card<'a> {
    pub kind: Kind,
    pub place: String,
    pub cause: &'a str,
    pub cost: String,
    pub advice: Option<&'a str>,
}

/// Draws a launch's finding. Returns true if it was clicked.
pub fn card(
    ui: &mut Ui,
    launch: &Launch,
    finding: &Finding,
    name: &str,
    tone: (&str, Color32),
    detail: Detail,
) -> bool {
    let cost = cost_in_words(launch, finding);
    let place = describe::line(launch, finding.at.into());
    Card {
        kind: finding.kind,
        place,
        cause: &finding.cause,
        cost,
        advice: finding.advice.as_deref(),
    }
    .show(ui, name, tone, detail)
}

/// What it costs, and what mending it would save.
pub fn cost_in_words(launch: &Launch, finding: &Finding) -> String {
    let is_of_sample = launch.is_sampled() && finding.counts_the_sample();
    let sample = is_of_sample.then(|| "(In the sample.)".to_owned());
    let parts = [finding.cost.clone()].into_iter().chain(sample).chain(finding.describe_saving());
    Vec::from_iter(parts).join(" ")
}

impl Card<'_> {
    /// Returns true if it was clicked.
    pub fn show(
        &self,
        ui: &mut Ui,
        name: &str,
        (mark, colour): (&str, Color32),
        detail: Detail,
    ) -> bool {
        let palette = Palette::of(ui);
        let Self { kind, place, cause, cost, advice } = self;
        let scope = ui.scope_builder(UiBuilder::new().sense(Sense::click()), |ui| {
            let (fill, border) = match detail {
                Detail::All => (palette.selected, palette.accent),
                _ if ui.response().hovered() => (palette.raised, palette.faint),
                _ => (palette.raised, palette.raised),
            };
            Frame::new()
                .fill(fill)
                .stroke(Stroke::new(1.0, border))
                .corner_radius(5.0)
                .inner_margin(GAP)
                .show(ui, |ui| {
                    ui.horizontal(|ui| {
                        ui.spacing_mut().item_spacing.x = GAP * 0.75;
                        ui.label(styled(mark, theme::text(SMALL), colour));
                        ui.label(styled(kind.label(), theme::strong(BODY), palette.text));
                        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                            ui.add(
                                Label::new(styled(place, theme::text(SMALL + 1.0), palette.weak))
                                    .truncate(),
                            )
                        });
                    });
                    match detail {
                        Detail::None => {}
                        Detail::Cost => drop(paragraph(ui, cost, palette.weak)),
                        Detail::All => {
                            ui.style_mut().interaction.selectable_labels = true;
                            paragraph(ui, cause, palette.text);
                            paragraph(ui, cost, colour.lerp_to_gamma(palette.text, 0.15));
                            advice.iter().for_each(|advice| {
                                drop(paragraph(ui, &format!("→ {advice}"), palette.text))
                            });
                        }
                    }
                });
        });
        scope.response.widget_info(|| {
            WidgetInfo::selected(
                Role::Button,
                true,
                detail == Detail::All,
                format!("{name}: {} at {place}", kind.label()),
            )
        });
        scope.response.context_menu(|ui| {
            if ui.button("Copy the finding").clicked() {
                let advice = advice.unwrap_or_default();
                ui.copy_text(
                    format!("{} at {place}: {cause} {cost} {advice}", kind.label())
                        .trim_end()
                        .to_owned(),
                );
            }
        });
        scope.response.clicked()
    }
}

/// The symbol and colour of a kind. Bugs and performance findings differ in both.
pub fn mark(palette: &Palette, kind: Kind) -> (&'static str, Color32) {
    if kind.is_bug() { ("●", palette.bug) } else { ("▲", palette.warning) }
}

/// A summary such as `▲ Bank conflict +2`, with its colour.
pub fn findings_summary(palette: &Palette, findings: &[Finding]) -> Option<(String, Color32)> {
    let first = findings.first()?;
    if first.is_minor() {
        return Some((format!("{} minor", findings.len()), palette.weak));
    }
    let kind = first.kind;
    let more = findings.iter().filter(|finding| !finding.is_minor()).count() - 1;
    let (mark, colour) = mark(palette, kind);
    let more = if more > 0 { format!(" +{more}") } else { String::new() };
    Some((format!("{mark} {}{more}", kind.label()), colour))
}
