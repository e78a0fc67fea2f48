//! The dialogs that open over the window.

pub mod export;
mod guesses;
mod help;
mod manual;
pub mod notice;
mod palette;
mod watch;

use eframe::egui::{Context, Frame, Id, Modal};
use lanescope_text::Draft;
use lanescope_trace::Watch;

use crate::commands::Action;
use crate::frame::QuickOpen;
use crate::theme::GAP;
use crate::workspace::Workspace;

pub enum Dialog {
    /// The command palette, with the text typed so far and the row that Enter would choose.
    Palette {
        typed: String,
        row: usize,
    },
    Help,
    Export,
    Manual {
        page: usize,
    },
    Guesses(Draft),
    Watch {
        side: usize,
        watch: Watch,
    },
}

/// Draws the open dialog, if there is one, and closes it when it returns an action.
pub fn show(
    ctx: &Context,
    open: &mut Option<Dialog>,
    workspace: &Workspace,
    quick_open: QuickOpen,
    settings: &mut export::Settings,
) -> Option<Action> {
    let dialog = open.as_mut()?;
    let frame = Frame::popup(&ctx.global_style()).inner_margin(GAP * 2.0);
    let id = Id::unique("dialog").with(std::mem::discriminant(dialog));
    let area = Modal::default_area(id).anchor(eframe::egui::Align2::CENTER_TOP, [0.0, 56.0]);
    let modal = Modal::new(id).area(area).frame(frame).show(ctx, |ui| match dialog {
        Dialog::Palette { typed, row } => palette::show(ui, typed, row, workspace, quick_open),
        Dialog::Help => {
            help::show(ui, workspace.view);
            None
        }
        Dialog::Export => export::show(ui, settings, workspace),
        Dialog::Manual { page } => {
            manual::show(ui, page);
            None
        }
        Dialog::Guesses(draft) => guesses::show(ui, draft),
        Dialog::Watch { side, watch } => watch::show(ui, *side, watch),
    });
    if modal.inner.is_some() || modal.should_close() {
        *open = None;
    }
    modal.inner
}
