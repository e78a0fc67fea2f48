//! The list of findings, worst first, and then facts about the launch and its recording.

use eframe::egui::{Label, Rect, ScrollArea, Ui};
use lanescope_analysis::{is_gpu, local_bytes, report, short_device_name, words};

use crate::state::{AnalysedLaunch, Choice, findings_and_notes};
use crate::theme::{self, BODY, GAP, Palette, SMALL};
use crate::view_kit::Scene;
use crate::view_kit::card::{Detail, card, mark};
use crate::views::compare;
use crate::widgets::pane::{badge, within};
use crate::widgets::text::{paragraph, prose, section, styled};

pub fn show(ui: &mut Ui, scene: &mut Scene, rect: Rect) {
    let body = scene.pane(ui, rect, "Findings", None, |_, _| {});
    within(ui, body, "findings", |ui| {
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            let palette = Palette::of(ui);
            if !scene.launches[0].selection.filter.condition.text().is_empty() {
                paragraph(
                    ui,
                    "Findings cover the whole launch. The filter does not apply to them.",
                    palette.weak,
                );
            }
            for side in 0..scene.launches.len() {
                if scene.launches.len() > 1 {
                    ui.add_space(GAP / 2.0);
                    ui.horizontal(|ui| {
                        badge(ui, side);
                        ui.add(
                            Label::new(styled(
                                &scene.launches[side].name,
                                theme::strong(BODY),
                                palette.sides[side],
                            ))
                            .truncate(),
                        );
                    });
                }
                if let Some(index) =
                    list(ui, scene.launches[side], &scene.widget_name("Finding", side))
                {
                    scene.choose(side, Choice::Finding(index));
                }
            }
            if let Some(comparison) = scene.comparison {
                section(ui, "A against B");
                compare::show_outputs(ui, comparison);
            }
            for analysed in &scene.launches {
                section(ui, if scene.launches.len() > 1 { &analysed.name } else { "Launch" });
                facts(ui, analysed);
            }
        });
    });
}

fn list(ui: &mut Ui, analysed: &AnalysedLaunch, name: &str) -> Option<usize> {
    let palette = Palette::of(ui);
    let analysis = &analysed.analysis;
    let mut clicked = None;
    if analysis.findings.is_empty() && !analysis.notes.iter().any(|own| own.may_be_from_guess) {
        paragraph(
            ui,
            &format!("✓ No findings, over {}.", words::coverage(analysed.launch())),
            palette.good,
        );
    }
    let major = analysis.findings.iter().take_while(|finding| !finding.is_minor()).count();
    for (index, finding) in findings_and_notes(analysis).enumerate() {
        let previous =
            index.checked_sub(analysis.findings.len() + 1).map(|own| &analysis.notes[own]);
        if index >= analysis.findings.len()
            && previous.is_none_or(|own| own.may_be_from_guess != finding.may_be_from_guess)
        {
            section(
                ui,
                if finding.may_be_from_guess {
                    "Bugs, or else wrong guesses"
                } else {
                    "Harmless or intended"
                },
            );
        } else if index == major {
            section(ui, "Minor: each is worth under 5% of the time");
        }
        let is_selected = analysed.selection.finding == Some(index);
        let tone = if index < major {
            mark(palette, finding.kind)
        } else if index < analysis.findings.len() {
            ("▲", palette.faint)
        } else if finding.may_be_from_guess {
            ("?", palette.warning)
        } else {
            ("◆", palette.faint)
        };
        let detail = if is_selected {
            Detail::All
        } else if index < major {
            Detail::Cost
        } else {
            Detail::None
        };
        clicked =
            clicked.or(card(ui, analysed.launch(), finding, name, tone, detail).then_some(index));
    }
    clicked
}

fn facts(ui: &mut Ui, analysed: &AnalysedLaunch) {
    let palette = Palette::of(ui);
    let launch = analysed.launch();
    let model = &analysed.analysis.model;
    let info = &launch.info;
    let geometry = &launch.info.geometry;
    let local = local_bytes(launch);
    let mut fact = |text: String, colour| {
        ui.add(Label::new(prose(&text, SMALL + 0.5, colour)).wrap().selectable(true))
    };
    let sizes = [
        words::extents(geometry, info.index_space().global),
        words::extents(geometry, geometry.local),
    ];
    fact(
        format!("`{}` on {} items, in groups of {}.", info.kernel, sizes[0], sizes[1]),
        palette.weak,
    );
    let estimate = analysed.analysis.estimate.as_ref();
    if let Some(estimate) = estimate {
        let [low, high] = estimate.range_ns.map(words::about);
        fact(format!("Likely {low} to {high} on {}.", estimate.gpu().with_article()), palette.weak);
        fact(estimate.describe_occupancy(), palette.weak);
    } else if let Some(groups) =
        model.resident_groups(geometry.items(), local).filter(|_| local > 0)
    {
        fact(
            format!(
                "Occupancy: at most {} per compute unit, each with {} of local memory.",
                words::counted(groups, "group"),
                words::bytes(local)
            ),
            palette.weak,
        );
    }
    if let Some(timing) = &info.timing {
        let warning = if is_gpu(info) { "" } else { ", which says nothing about a GPU" };
        fact(
            format!(
                "Measured {} on {}{warning}.",
                words::timing(timing),
                short_device_name(&info.device)
            ),
            palette.weak,
        );
    }
    fact(
        report::verification(launch),
        if info.verified == Some(true) { palette.weak } else { palette.warning },
    );
    let weaknesses = estimate.into_iter().flat_map(|estimate| estimate.caveats.clone());
    report::caveats(launch)
        .into_iter()
        .chain(weaknesses)
        .for_each(|caveat| drop(fact(caveat, palette.warning)));
}
