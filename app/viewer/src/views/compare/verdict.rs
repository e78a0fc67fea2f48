//! Whether B gives the same outputs as A, and which findings it fixes or adds.

use eframe::egui::{Rect, ScrollArea, Ui};
use lanescope_analysis::compare::Comparison;

use crate::state::{Choice, findings_and_notes};
use crate::theme::Palette;
use crate::view_kit::Scene;
use crate::view_kit::card::{Detail, card};
use crate::widgets::pane::within;
use crate::widgets::text::{paragraph, section};

pub fn show(ui: &mut Ui, scene: &mut Scene, comparison: &Comparison, rect: Rect) {
    let body = scene.pane(ui, rect, "Verdict", None, |_, _| {});
    within(ui, body, "verdict", |ui| {
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            let palette = Palette::of(ui);
            show_outputs(ui, comparison);
            let mut classes = [
                ("Fixed in B", 0, &comparison.fixed, ("✓", palette.good)),
                ("Only a note in B", 1, &comparison.reduced, ("–", palette.weak)),
                ("New in B", 1, &comparison.new, ("✗", palette.bug)),
                ("In both", 1, &comparison.unchanged, ("=", palette.warning)),
            ];
            if comparison.new.iter().any(|own| own.kind.is_bug()) {
                classes[..3].rotate_right(1);
            }
            if classes.iter().all(|(_, _, findings, _)| findings.is_empty()) {
                paragraph(ui, "Neither has a finding.", palette.weak);
            }
            for (title, side, findings, tone) in
                classes.into_iter().filter(|(_, _, findings, _)| !findings.is_empty())
            {
                section(ui, title);
                for finding in findings {
                    let analysed = &scene.launches[side];
                    let index = findings_and_notes(&analysed.analysis).position(|other| {
                        (other.kind, other.witness) == (finding.kind, finding.witness)
                    });
                    let detail = if index.is_some() && index == analysed.selection.finding {
                        Detail::All
                    } else if finding.is_minor() {
                        Detail::None
                    } else {
                        Detail::Cost
                    };
                    if let Some(index) =
                        index.filter(|_| card(ui, analysed.launch(), finding, title, tone, detail))
                    {
                        scene.choose(side, Choice::Finding(index));
                    }
                }
            }
            section(ui, "Measured time");
            paragraph(ui, &comparison.time, palette.weak);
        });
    });
}

pub fn show_outputs(ui: &mut Ui, comparison: &Comparison) {
    let palette = Palette::of(ui);
    let verdict = &comparison.outputs.verdict;
    match (comparison.outputs.equal, comparison.mends_a_bug()) {
        _ if !comparison.outputs.is_known() => paragraph(ui, verdict, palette.weak),
        (true, _) => paragraph(ui, &format!("✓ {verdict}"), palette.good),
        (_, true) => paragraph(
            ui,
            &format!("{verdict} That is expected, since B fixes a bug."),
            palette.text,
        ),
        _ => paragraph(ui, &format!("✗ {verdict}"), palette.bug),
    };
}
