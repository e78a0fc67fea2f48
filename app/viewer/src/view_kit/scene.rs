//! What a view draws from in one frame.

use std::io;
use std::sync::Arc;

use eframe::egui::{Rect, Ui};
use lanescope_analysis::compare::Comparison;
use lanescope_analysis::tables::Table;
use lanescope_analysis::{Measure, Model};

use super::action::ViewAction;
use crate::background::QueryRunner;
use crate::opened::Opened;
use crate::state::{AnalysedLaunch, Choice, Program, Runs, SharedQueries, UiState};
use crate::widgets::heatmap::Canvas;
use crate::widgets::menu::switch;
use crate::widgets::pane::{Heading, LETTERS, pane};

/// What the pane headings take from the view that is being drawn.
#[derive(Clone, Copy, Default)]
pub struct PaneHeading {
    pub help: &'static str,
    pub has_difference: bool,
}

/// What the views draw from in one frame, and what they ask for in return.
pub struct Scene<'a> {
    /// A, and B if two are compared.
    pub launches: Vec<&'a mut AnalysedLaunch>,
    pub programs: &'a mut [Program],
    pub model: &'a Arc<Model>,
    /// The trace of each launch.
    pub opened: &'a [Opened],
    /// The side that was last clicked in.
    pub active: usize,
    /// The program that was last clicked in.
    pub active_program: usize,
    pub comparison: Option<&'a Comparison>,
    /// Empty unless a file is being edited.
    pub runs: &'a mut Runs,
    pub state: &'a mut UiState,
    pub queries: &'a mut SharedQueries,
    /// The metric that the views colour by.
    pub measure: &'a mut Measure,
    pub runner: &'a QueryRunner,
    pub canvas: Canvas,
    /// False for a picture, which has no controls.
    pub is_interactive: bool,
    pub heading: PaneHeading,
    pub action: Option<ViewAction>,
}

impl Scene<'_> {
    pub fn emit(&mut self, action: Option<ViewAction>) {
        self.action = action.or(self.action.take());
    }

    pub fn choose(&mut self, side: usize, choice: impl Into<Option<Choice>>) {
        self.emit(choice.into().map(|choice| ViewAction::Choose { side, choice }));
    }

    /// Shows `launch` as A or B. None closes that side.
    pub fn show_launch(&mut self, side: usize, launch: Option<Opened>) {
        let mut launches: Vec<_> =
            self.opened.iter().map(|trace| trace.at(trace.index())).collect();
        launches.splice(side..launches.len().min(side + 1), launch);
        self.action = Some(ViewAction::Show(launches));
    }

    /// Applies the filter expression whose terms must all hold, if there is one.
    pub fn brush(&mut self, terms: Option<Vec<String>>) {
        self.emit(terms.map(|terms| ViewAction::Brush(terms.join(" && "))));
    }

    /// Draws a pane's frame and heading, and returns the room inside. `side` is None for a pane
    /// about both launches. `controls` adds widgets to the heading.
    pub fn pane(
        &mut self,
        ui: &mut Ui,
        rect: Rect,
        title: &str,
        side: Option<usize>,
        controls: impl FnOnce(&mut Ui, &mut Self),
    ) -> Rect {
        let is_pair = self.launches.len() > 1;
        let rect = self.state.figure.place(title, side.filter(|_| is_pair), rect);
        let side = side.filter(|_| is_pair).map(|side| (side, self.launches[side].name.clone()));
        let help = if self.is_interactive { self.heading.help } else { "" };
        let heading =
            Heading { title, side: side.as_ref().map(|(side, name)| (*side, name.as_str())), help };
        // A and B share their controls. A's pane shows the view's, and B's shows the "B − A"
        // switch.
        let is_b = side.as_ref().map(|&(side, _)| side == 1);
        pane(ui, rect, &heading, |ui| {
            if !self.is_interactive {
                return;
            }
            let has_switch = is_pair && self.heading.has_difference && is_b != Some(false);
            if has_switch {
                self.state.shows_difference ^=
                    switch(ui, "B − A", self.state.shows_difference, "Show the difference (D)");
            }
            if !has_switch || is_b.is_none() {
                controls(ui, self);
            }
        })
    }

    /// Adds "A" or "B" to a widget's name if two launches are shown. Screen readers and tests use
    /// the name.
    pub fn widget_name(&self, widget: &str, side: usize) -> String {
        if self.launches.len() > 1 {
            format!("{widget} {}", LETTERS[side])
        } else {
            widget.to_owned()
        }
    }

    /// Calls `query` for each launch. The results are indexed by side.
    pub fn query_each<T>(
        &mut self,
        mut query: impl FnMut(&mut AnalysedLaunch, &QueryRunner) -> Option<T>,
    ) -> Vec<Option<T>> {
        self.launches.iter_mut().map(|analysed| query(analysed, self.runner)).collect()
    }

    /// Writes the rows of each launch under its name. `rows` returns None for a launch that has none.
    pub fn write_each(
        &mut self,
        table: &mut Table,
        mut rows: impl FnMut(&mut Table, &mut AnalysedLaunch, &QueryRunner) -> Option<io::Result<()>>,
    ) -> io::Result<()> {
        self.launches.iter_mut().try_for_each(|analysed| {
            rows(table.of(&analysed.name), analysed, self.runner).unwrap_or(Ok(()))
        })
    }
}
