//! The frame and heading of a pane about a program.

use eframe::egui::{Rect, Ui};

use crate::view_kit::Scene;
use crate::widgets::pane::{Heading, pane};

/// Like [`Scene::pane`], where the sides are programs.
pub fn program_pane(
    ui: &mut Ui,
    scene: &Scene,
    side: Option<usize>,
    rect: Rect,
    title: &str,
    controls: impl FnOnce(&mut Ui),
) -> Rect {
    let side = side
        .filter(|_| scene.programs.len() > 1)
        .map(|side| (side, scene.programs[side].opened.name.as_str()));
    let help = if scene.is_interactive { scene.heading.help } else { "" };
    pane(ui, rect, &Heading { title, side, help }, |ui| {
        if scene.is_interactive {
            controls(ui)
        }
    })
}
