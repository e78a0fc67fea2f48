//! Brings the analyses, the comparison and the cursor up to date, once in each frame.

use std::sync::Arc;

use lanescope_analysis::Analysis;
use lanescope_analysis::compare::{Comparison, Tolerance};
use lanescope_analysis::views::most_useful_measure;

use super::{InitialSelection, Workspace};
use crate::background::{ByAddress, QueryRunner};
use crate::state::{Choice, SelectionHistory};

impl Workspace {
    /// Starts the queries that the frame needs, and collects their results. Returns true if there
    /// is enough to draw.
    pub fn update(&mut self, runner: &QueryRunner) -> bool {
        if self.shows_programs() {
            self.open_program(runner);
        }
        self.analyse(runner);
        let analyses: Vec<_> =
            self.analysed().iter().map(|analysed| analysed.analysis.clone()).collect();
        if let Ok([a, b]) = <[_; 2]>::try_from(analyses.clone()) {
            self.comparison = self.comparing.get(runner, [ByAddress(a), ByAddress(b)], |[a, b]| {
                Comparison::new(&a.0, &b.0, Tolerance::DEFAULT)
            });
        }
        if analyses.is_empty() || (analyses.len() == 2 && self.comparison.is_none()) {
            return self.shows_programs();
        }
        if let Some(initial_selection) = self.initial_selection.take() {
            self.open(initial_selection, &analyses);
        }
        let measure = self.measure;
        let names = self.names();
        self.analysed().into_iter().zip(names).for_each(|(analysed, name)| analysed.name = name);
        self.analysed().into_iter().for_each(|analysed| analysed.follow_selection(runner, measure));
        true
    }

    /// A and B switch models in the same frame, since the views draw one's lanes over the other's.
    fn analyse(&mut self, runner: &QueryRunner) {
        let sides = self.slots.iter_mut();
        let ready: Vec<_> =
            sides.filter_map(|side| side.analyse(runner, &self.model, &self.runs)).collect();
        if ready.len() == self.slots.len()
            && ready.iter().all(|analysis| Arc::ptr_eq(&analysis.model, &ready[0].model))
        {
            self.slots.iter_mut().zip(ready).for_each(|(side, analysis)| side.adopt(analysis));
        }
    }

    fn open(&mut self, initial_selection: InitialSelection, analyses: &[Arc<Analysis>]) {
        self.state.filter_draft.clone_from(&self.filter_text.typed);
        self.carry_over_filter(self.filter_text.clone());
        match initial_selection {
            InitialSelection::AsBefore => {
                self.mirror(0);
                self.active = analyses.len() - 1;
            }
            InitialSelection::WorstFinding => {
                self.measure =
                    most_useful_measure(&analyses[0], None, None).unwrap_or(self.measure);
                if let Some(side) =
                    analyses.iter().position(|analysis| !analysis.findings.is_empty())
                {
                    self.choose(side, Choice::Finding(0));
                }
            }
        }
        self.history = SelectionHistory::default();
    }
}
