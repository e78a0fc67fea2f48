//! In the live bar: whether the newest run's outputs are right.

use eframe::egui::Ui;

use crate::background::QueryRunner;
use crate::commands::{Action, Command};
use crate::theme::{self, BODY, Palette};
use crate::view_kit::run_status::{bugs_status, outputs_status};
use crate::view_list::View;
use crate::widgets::text::{capitalised, styled};
use crate::workspace::Workspace;

/// It is laid out from right to left.
pub fn show(ui: &mut Ui, workspace: &mut Workspace, runner: &QueryRunner) -> Option<Action> {
    let like = workspace.runs.like(workspace.latest()?);
    let &newest = like.last().filter(|_| like.len() > 1)?;
    let clicked =
        ui.button("History").on_hover_text("Every run, with its time and its source (H)").clicked();
    let model = workspace.model.clone();
    if let Some(summary) = workspace.runs.summary(newest, runner, &model) {
        let runs = &workspace.runs;
        let palette = Palette::of(ui);
        let baseline = runs.all[runs.baseline(newest)].name();
        let (status, colour) = match runs.all[newest].launch().info.is_preview {
            true => ("A few groups so far".to_owned(), palette.weak),
            false => outputs_status(palette, summary.correctness, &baseline),
        };
        ui.label(styled(status, theme::strong(BODY), colour))
            .on_hover_text(format!("With the baseline as A: {}", summary.details));
        if let Some((bugs, colour)) = bugs_status(palette, &summary) {
            ui.label(styled(format!("✗ {bugs}"), theme::strong(BODY), colour));
        }
        ui.label(styled(
            format!("{}:", capitalised(&runs.all[newest].name())),
            theme::text(BODY),
            palette.weak,
        ));
    }
    clicked.then_some(Action::Run(Command::Show(View::History)))
}
