//! Queries about a whole program.

use std::sync::Arc;

use lanescope_analysis::program::Operator;
use lanescope_analysis::ranking::{Ranking, Source};
use lanescope_analysis::views::{Matches, Schedule, SliceSum, Slices, Tasks};
use lanescope_analysis::{Analysis, Finding, Model, program};
use lanescope_trace::timeline::{CommandId, Span, TrackId};

use crate::background::{ByAddress, QueryRunner};
use crate::state::Program;

/// The findings and the task graph of a whole program.
pub struct ProgramAnalysis {
    pub program: program::Program,
    pub tasks: Tasks,
}

impl ProgramAnalysis {
    /// The findings, and then the notes.
    pub fn findings(&self) -> impl Iterator<Item = &program::Finding> {
        self.program.findings.iter().chain(&self.program.notes)
    }
}

/// What depends on the hardware model.
pub struct RankedFindings {
    /// The findings of each traced launch, worst first.
    pub of_launches: Vec<Vec<Finding>>,
    pub ranking: Ranking,
}

impl Program {
    pub fn schedule(&mut self, runner: &QueryRunner) -> Option<Arc<Schedule>> {
        let timeline = self.timeline.clone();
        self.queries.get(runner, (), move |()| Schedule::new(&timeline))
    }

    pub fn analysis(&mut self, runner: &QueryRunner) -> Option<Arc<ProgramAnalysis>> {
        let timeline = self.timeline.clone();
        let launches = self.opened.launches.clone();
        self.queries.get(runner, (), move |()| {
            let program = program::Program::new(&timeline, &launches);
            ProgramAnalysis { tasks: Tasks::new(&timeline, &program), program }
        })
    }

    /// A test of whether a command belongs to the selected finding. Without one, every command
    /// passes.
    pub fn involves<'a>(
        &self,
        analysis: Option<&'a ProgramAnalysis>,
    ) -> impl Fn(CommandId) -> bool + use<'a> {
        let finding = match self.finding {
            Some(Source::Program(index)) => analysis.and_then(|own| own.findings().nth(index)),
            _ => None,
        };
        let commands = finding.map_or(&[][..], |finding| &finding.commands);
        move |id| commands.is_empty() || commands.binary_search(&id).is_ok()
    }

    pub fn findings(
        &mut self,
        runner: &QueryRunner,
        model: &Arc<Model>,
    ) -> Option<Arc<RankedFindings>> {
        let whole = self.analysis(runner)?;
        let timeline = self.timeline.clone();
        let launches = self.opened.launches.clone();
        self.queries.get(runner, ByAddress(model.clone()), move |model: &ByAddress<Model>| {
            let analyse = |launch| Analysis::new(launch, model.0.clone());
            let analyses = Vec::from_iter(launches.into_iter().map(analyse));
            RankedFindings {
                ranking: Ranking::new(&timeline, &whole.program, &analyses),
                of_launches: analyses.into_iter().map(|analysis| analysis.findings).collect(),
            }
        })
    }

    pub fn operators(&mut self, runner: &QueryRunner) -> Option<Arc<Vec<Operator>>> {
        let timeline = self.timeline.clone();
        self.queries.get(runner, (), move |()| program::operators(&timeline))
    }

    /// Starts on the index that searches and sums need, so that the first of them does not wait.
    pub fn prepare_slices(&mut self, runner: &QueryRunner) {
        self.query_slices(runner, (), |_, ()| ());
    }

    /// None while the text is blank.
    pub fn matches(&mut self, runner: &QueryRunner, text: &str) -> Option<Arc<Matches>> {
        let text = Some(text.trim()).filter(|text| !text.is_empty())?;
        self.query_slices(runner, text.to_owned(), |slices, text| slices.search(text))
    }

    pub fn sums(
        &mut self,
        runner: &QueryRunner,
        range: Span,
        tracks: &[TrackId],
    ) -> Option<Arc<Vec<SliceSum>>> {
        let key = (range, tracks.to_vec());
        self.query_slices(runner, key, |slices, (range, tracks)| slices.sums(*range, tracks))
    }

    fn query_slices<K: Clone + PartialEq + Send + 'static, V: Send + Sync + 'static>(
        &mut self,
        runner: &QueryRunner,
        key: K,
        compute: impl FnOnce(&Slices, &K) -> V + Send + 'static,
    ) -> Option<Arc<V>> {
        let timeline = self.timeline.clone();
        let slices = self.slices.clone();
        let work = move |key: &K| compute(slices.get_or_init(|| Slices::new(&timeline)), key);
        self.queries.get(runner, key, work)
    }
}
