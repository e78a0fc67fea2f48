//! Every run of the file that is being edited, and which of them has the outputs to hold the others to.

use std::sync::Arc;

use lanescope_analysis::Model;
use lanescope_analysis::compare::RunSummary;
use lanescope_trace::Launch;

use super::shared_analysis::SharedAnalysis;
use crate::background::{ByAddress, CachedQuery, QueryRunner};
use crate::opened::Opened;

/// Beyond this, the oldest that is no baseline is dropped.
const MOST_RUNS: usize = 200;

#[derive(Clone)]
pub struct Run {
    /// From 1. The variants of one save share it. None for a trace that was opened as a baseline.
    pub number: Option<usize>,
    pub opened: Opened,
    pub(super) analysis: SharedAnalysis,
    summary: CachedQuery<(ByAddress<Model>, ByAddress<Launch>), RunSummary>,
}

#[derive(Clone, Default)]
pub struct Runs {
    /// The oldest first.
    pub all: Vec<Run>,
    pinned: Option<Arc<Launch>>,
}

impl Run {
    fn new(number: Option<usize>, opened: Opened) -> Self {
        Self {
            number,
            opened,
            analysis: SharedAnalysis::default(),
            summary: CachedQuery::default(),
        }
    }

    pub fn launch(&self) -> &Arc<Launch> {
        &self.opened.launches[self.opened.index()]
    }

    /// `run 3`, or a trace's name.
    pub fn name(&self) -> String {
        self.number.map_or(self.opened.name.clone(), |number| format!("run {number}"))
    }

    fn goes_with(&self, launch: &Launch) -> bool {
        self.number.is_none() || self.launch().info.variant == launch.info.variant
    }
}

impl Runs {
    pub fn position(&self, launch: &Arc<Launch>) -> Option<usize> {
        self.all.iter().position(|run| Arc::ptr_eq(run.launch(), launch))
    }

    /// Adds a recording's launches. If one of them is known, the others are of the same save.
    pub fn add(&mut self, opened: &Opened) {
        let known = opened.launches.iter().find_map(|own| self.all[self.position(own)?].number);
        let last = self.all.iter().filter_map(|run| run.number).max();
        let number = known.or(Some(last.unwrap_or(0) + 1));
        for (index, launch) in opened.launches.iter().enumerate() {
            match self.position(launch) {
                Some(place) => self.all[place].opened = opened.at(index),
                None => self.all.push(Run::new(number, opened.at(index))),
            }
        }
        while self.all.len() > MOST_RUNS {
            let spare = (0..self.all.len())
                .find(|&index| self.baseline(index) != index && self.all[index].number != Some(1));
            self.all.remove(spare.unwrap_or(1));
        }
    }

    pub fn replace(&mut self, old: &Arc<Launch>, new: &Opened) {
        let Some(index) = self.position(old) else { return };
        self.all[index].opened = new.clone();
        if self.pinned.as_ref().is_some_and(|own| Arc::ptr_eq(own, old)) {
            self.pin(index);
        }
    }

    /// Makes a launch of another trace the baseline.
    pub fn add_baseline(&mut self, opened: Opened) {
        let run = Run::new(None, opened);
        self.pinned = Some(run.launch().clone());
        self.all.insert(0, run);
    }

    pub fn pin(&mut self, index: usize) {
        self.pinned = Some(self.all[index].launch().clone());
    }

    /// The run whose outputs this one's are held to: the pinned one, or else the first of its variant.
    pub fn baseline(&self, index: usize) -> usize {
        let launch = self.all[index].launch();
        let pinned = self.pinned.as_ref().and_then(|own| self.position(own));
        let first = self.all.iter().position(|run| run.number.is_some() && run.goes_with(launch));
        pinned.filter(|&own| self.all[own].goes_with(launch)).or(first).unwrap_or(index)
    }

    /// The runs of this launch's variant, and the traces.
    pub fn like(&self, launch: &Launch) -> Vec<usize> {
        (0..self.all.len()).filter(|&index| self.all[index].goes_with(launch)).collect()
    }

    /// None until it has been worked out for this model and the current baseline.
    pub fn summary(
        &mut self,
        index: usize,
        runner: &QueryRunner,
        model: &Arc<Model>,
    ) -> Option<Arc<RunSummary>> {
        let key =
            (ByAddress(model.clone()), ByAddress(self.all[self.baseline(index)].launch().clone()));
        let run = &mut self.all[index];
        let launch = run.launch().clone();
        let shared = run.analysis.clone();
        let compute = move |(model, baseline): &(ByAddress<Model>, ByAddress<Launch>)| {
            RunSummary::new(&shared.get(&launch, &model.0), &baseline.0)
        };
        run.summary.get(runner, key.clone(), compute).filter(|_| run.summary.has(&key))
    }
}
