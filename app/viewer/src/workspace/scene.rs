//! Lends the workspace to a view.

use super::Workspace;
use crate::background::QueryRunner;
use crate::view_kit::{PaneHeading, Scene};
use crate::widgets::heatmap::Canvas;
use crate::widgets::text::LANGUAGE;

/// How the window, or an export, draws.
pub struct DrawTarget<'a> {
    pub runner: &'a QueryRunner,
    pub canvas: Canvas,
    /// Whether views have their controls and side panes.
    pub is_interactive: bool,
}

impl<'a> DrawTarget<'a> {
    /// For asking a view for something other than its drawing.
    pub fn none(runner: &'a QueryRunner) -> Self {
        Self { runner, canvas: Canvas::Vector, is_interactive: false }
    }
}

impl Workspace {
    pub fn with_scene<R>(&mut self, target: &DrawTarget, work: impl FnOnce(&mut Scene) -> R) -> R {
        let opened = self.opened();
        let first = self.slots.iter().find_map(|slot| slot.analysed.as_ref());
        LANGUAGE.set(first.map(|own| own.analysis.launch.info.language).unwrap_or_default());
        work(&mut Scene {
            launches: self.slots.iter_mut().filter_map(|slot| slot.analysed.as_mut()).collect(),
            programs: &mut self.programs,
            model: &self.model,
            opened: &opened,
            active: self.active,
            active_program: self.active_program,
            comparison: self.comparison.as_deref(),
            runs: &mut self.runs,
            state: &mut self.state,
            queries: &mut self.queries,
            measure: &mut self.measure,
            runner: target.runner,
            canvas: target.canvas,
            is_interactive: target.is_interactive,
            heading: PaneHeading::default(),
            action: None,
        })
    }
}
