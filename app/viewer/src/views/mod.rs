//! The views. Each takes a rectangle for each side, and draws the sides on shared scales.

pub mod banks;
mod card;
pub mod compare;
pub mod dataflow;
pub mod describe;
pub mod findings;
pub mod grid;
mod highlight;
pub mod inspector;
mod kinds;
mod line_heat;
pub mod memory;
pub mod problem;
pub mod source;
pub mod start;
mod state;
pub mod sweep;
pub mod timeline;
pub mod values;
pub mod variants;
pub mod warps;

use std::sync::Arc;

use eframe::egui::{Rect, Ui};
use lanescope_analysis::compare::Comparison;
use lanescope_analysis::{Measure, Model};

pub use kinds::View;
pub use state::{Joint, Layout, ViewState};

use crate::Opened;
use crate::cached::Pace;
use crate::commands::Action;
use crate::program::Program;
use crate::selection::Choice;
use crate::side::Shown;
use crate::widgets::heatmap::Canvas;
use crate::widgets::menu::switch;
use crate::widgets::pane::{Heading, LETTERS, pane};

/// Each side that is to be drawn, with its room.
pub type Rooms<'a> = &'a [(usize, Rect)];

/// What the views draw from in one frame, and what they ask for in return.
pub struct Scene<'a> {
    pub sides: Vec<&'a mut Shown>,
    pub programs: &'a mut [Program],
    pub model: &'a Arc<Model>,
    pub opened: &'a [Opened],
    pub active: usize,
    pub comparison: Option<&'a Comparison>,
    pub state: &'a mut ViewState,
    pub joint: &'a mut Joint,
    pub measure: &'a mut Measure,
    pub pace: &'a Pace,
    pub canvas: Canvas,
    /// A picture has no controls.
    pub is_interactive: bool,
    pub action: Option<Action>,
}

impl Scene<'_> {
    pub fn ask(&mut self, action: Option<Action>) {
        self.action = action.or(self.action.take());
    }

    pub fn choose(&mut self, side: usize, choice: impl Into<Option<Choice>>) {
        self.ask(choice.into().map(|choice| Action::Choose(side, choice)));
    }

    /// Shows a launch of a trace on a side, or without one closes that side.
    fn put(&mut self, side: usize, launch: Option<Opened>) {
        let mut sides: Vec<_> = self.opened.iter().map(|own| own.at(own.index())).collect();
        sides.splice(side..sides.len().min(side + 1), launch);
        self.action = Some(Action::Show(sides));
    }

    /// Takes the terms of a filter expression.
    pub fn brush(&mut self, terms: Option<Vec<String>>) {
        self.ask(terms.map(|terms| Action::Brush(terms.join(" && "))));
    }

    /// Draws the frame of a view's pane, for one side or for all, and gives the room inside.
    fn pane(
        &mut self,
        ui: &mut Ui,
        rect: Rect,
        view: View,
        title: &str,
        side: Option<usize>,
        controls: impl FnOnce(&mut Ui, &mut Self),
    ) -> Rect {
        let is_pair = self.sides.len() > 1;
        let side = side.filter(|_| is_pair).map(|side| (side, self.sides[side].name.clone()));
        let help = if self.is_interactive { view.help() } else { "" };
        let heading =
            Heading { title, side: side.as_ref().map(|(side, name)| (*side, name.as_str())), help };
        // Two sides share their controls, so A's pane has those of the view and B's those of the pair.
        let is_b = side.as_ref().map(|&(side, _)| side == 1);
        pane(ui, rect, &heading, |ui| {
            if !self.is_interactive {
                return;
            }
            let has_switch = is_pair && view.has_difference() && is_b != Some(false);
            if has_switch {
                self.state.difference ^=
                    switch(ui, "B − A", self.state.difference, "Show the difference (D)");
            }
            if !has_switch || is_b.is_none() {
                controls(ui, self);
            }
        })
    }

    /// The name of a side's widget, for screen readers and tests.
    fn name(&self, widget: &str, side: usize) -> String {
        if self.sides.len() > 1 { format!("{widget} {}", LETTERS[side]) } else { widget.to_owned() }
    }

    /// An answer from each side.
    fn gather<T>(&mut self, mut ask: impl FnMut(&mut Shown, &Pace) -> Option<T>) -> Vec<Option<T>> {
        self.sides.iter_mut().map(|shown| ask(shown, self.pace)).collect()
    }
}
