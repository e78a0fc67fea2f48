//! Whether a run has bugs and whether its outputs are right, in words and in a colour.

use eframe::egui::Color32;
use lanescope_analysis::compare::{Correctness, RunSummary};
use lanescope_analysis::words::counted;

use crate::theme::Palette;

/// `baseline` is the name of the run that it is held to.
pub fn outputs_status(
    palette: &Palette,
    correctness: Correctness,
    baseline: &str,
) -> (String, Color32) {
    match correctness {
        Correctness::AsExpected => ("✓ Outputs as expected".to_owned(), palette.good),
        Correctness::NotAsExpected => ("✗ Outputs not as expected".to_owned(), palette.bug),
        Correctness::Baseline => ("The baseline for outputs".to_owned(), palette.weak),
        Correctness::Same => (format!("✓ Same outputs as {baseline}"), palette.good),
        Correctness::Different => (format!("✗ Outputs differ from {baseline}"), palette.bug),
        Correctness::OtherInputs => {
            (format!("Not checked: {baseline} had other inputs"), palette.warning)
        }
        _ => ("The outputs are unknown".to_owned(), palette.warning),
    }
}

/// None if it has none.
pub fn bugs_status(palette: &Palette, summary: &RunSummary) -> Option<(String, Color32)> {
    match (summary.bugs as u64, summary.possible_bugs as u64) {
        (0, 0) => None,
        (0, possible) => Some((counted(possible, "possible bug"), palette.warning)),
        (bugs, _) => Some((counted(bugs, "bug"), palette.bug)),
    }
}
