//! The pictures of a page, as SVG.

use eframe::egui::Context;
use lanescope_analysis::{Finding, Measure};

use crate::background::QueryRunner;
use crate::error::Error;
use crate::export::settings::RenderSettings;
use crate::export::svg;
use crate::state::Choice;
use crate::theme::Theme;
use crate::view_list::View;
use crate::workspace::Workspace;

/// Narrow, so that its text can still be read on a phone.
const SIZE: [u32; 2] = [620, 400];

pub struct Pictures<'a> {
    pub workspace: &'a Workspace,
    pub theme: Theme,
}

impl Pictures<'_> {
    pub fn current(&self, size: [u32; 2]) -> Result<Vec<u8>, Error> {
        self.draw(self.workspace.clone(), size)
    }

    fn draw(&self, mut workspace: Workspace, size: [u32; 2]) -> Result<Vec<u8>, Error> {
        workspace.state.figure.is_bare = true;
        svg::picture(
            workspace,
            &RenderSettings { size, scale: 1.0, theme: self.theme, with_bars: false },
        )
    }

    /// One pane of a view, for one launch.
    pub fn pane(&self, side: usize, view: View, pane: &str, height: u32) -> Result<Vec<u8>, Error> {
        let mut workspace = self.workspace.with_only(side);
        workspace.view = view;
        workspace.state.figure.pane = Some(pane.to_owned());
        self.draw(workspace, [SIZE[0], height])
    }

    /// The view that explains a finding. None if that would only repeat the picture of the estimate.
    pub fn finding(
        &self,
        side: usize,
        index: usize,
        finding: &Finding,
    ) -> Result<Option<(Vec<u8>, View)>, Error> {
        let mut workspace = self.workspace.with_only(side);
        QueryRunner::run_blocking(Context::default(), |runner| {
            workspace.update(runner);
            workspace.choose(0, Choice::Finding(index));
        })?;
        let has_element = workspace.active().is_some_and(|own| own.selection.element.is_some());
        let launch = workspace.slots[0].launch();
        let is_at_access = Some(finding.witness.site(launch))
            .is_some_and(|own| own.at == finding.at && own.access().is_some());
        workspace.view = match finding.kind.measure() {
            Some(Measure::Divergent | Measure::Taken) => View::Warps,
            Some(Measure::Conflicts | Measure::Excess) => View::Banks,
            _ if has_element || is_at_access => View::Memory,
            _ if finding.kind.is_bug() => View::Warps,
            _ => return Ok(None),
        };
        let view = workspace.view;
        Ok(Some((self.draw(workspace, SIZE)?, view)))
    }
}
