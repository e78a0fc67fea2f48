//! Everything that decides what the window shows. A picture is drawn from a copy of it.

mod naming;
mod programs;
mod scene;
mod selection;
mod stepping;
mod update;

use std::sync::Arc;

use lanescope_analysis::compare::Comparison;
use lanescope_analysis::views::longest_traced_launch;
use lanescope_analysis::{Analysis, Measure, Model};
use lanescope_trace::Launch;

use crate::background::{ByAddress, CachedQuery};
use crate::opened::Opened;
use crate::state::{
    AnalysedLaunch, FilterText, LaunchSlot, Program, Run, Runs, Scope, SelectionHistory,
    SharedQueries, UiState,
};
use crate::view_kit::Subject;
use crate::view_list::View;

pub use scene::DrawTarget;
pub use stepping::StepSize;

/// What to select once every launch is analysed.
#[derive(Clone, Copy)]
enum InitialSelection {
    WorstFinding,
    /// B takes over A's selection.
    AsBefore,
}

#[derive(Clone)]
pub struct Workspace {
    /// The launches that are shown: none, A, or A and B.
    pub slots: Vec<LaunchSlot>,
    /// The timelines of the open traces. A program need not have a launch in `slots`.
    pub programs: Vec<Program>,
    pub runs: Runs,
    /// What a picture or a page is called, and what A and B are, if the user has said.
    pub title: Option<String>,
    pub given_names: [Option<String>; 2],
    pub model: Arc<Model>,
    pub measure: Measure,
    pub view: View,
    pub state: UiState,
    queries: SharedQueries,
    /// The side that was last clicked in. Keys act on it.
    pub active: usize,
    /// The program that was last clicked in.
    pub active_program: usize,
    pub comparison: Option<Arc<Comparison>>,
    /// The filter expressions, which apply to both launches.
    pub filter_text: FilterText,
    pub history: SelectionHistory,
    /// While the cursor is playing, the time of its last step.
    pub playing: Option<f64>,
    comparing: CachedQuery<[ByAddress<Analysis>; 2], Comparison>,
    initial_selection: Option<InitialSelection>,
}

impl Workspace {
    pub fn new(traces: Vec<Opened>, model: Arc<Model>) -> Self {
        Self::with_known_programs(&[], traces, model)
    }

    /// A program that is among `known` keeps its selection and its results.
    fn with_known_programs(known: &[Program], mut traces: Vec<Opened>, model: Arc<Model>) -> Self {
        let has_no_chosen_launch =
            traces.iter().all(|trace| trace.chosen.is_none() || trace.launches.is_empty());
        for trace in &mut traces {
            trace.chosen = trace.chosen.or_else(|| longest_traced_launch(trace.timeline.as_ref()?));
        }
        let mut programs = Program::all(&traces, known);
        programs.iter_mut().for_each(|program| program.is_opening &= has_no_chosen_launch);
        let view = match &traces[..] {
            _ if has_no_chosen_launch && !programs.is_empty() => View::Timeline,
            [only] if has_no_chosen_launch && only.sweep.is_some() => View::Sweep,
            _ => View::Overview,
        };
        Self {
            slots: traces
                .into_iter()
                .filter(|trace| !trace.launches.is_empty())
                .take(2)
                .map(LaunchSlot::new)
                .collect(),
            view,
            programs,
            runs: Runs::default(),
            title: None,
            given_names: [None, None],
            model,
            measure: Measure::Requests,
            state: UiState::default(),
            queries: SharedQueries::default(),
            active: 0,
            active_program: 0,
            comparison: None,
            filter_text: FilterText::default(),
            history: SelectionHistory::default(),
            playing: None,
            comparing: CachedQuery::default(),
            initial_selection: Some(InitialSelection::WorstFinding),
        }
    }

    /// Shows other launches, in the same view.
    pub fn replace(&mut self, traces: Vec<Opened>) {
        let stays =
            |slot: &LaunchSlot| traces.iter().any(|new| new.position(slot.launch()).is_some());
        let is_same_trace = self.slots.iter().any(stays);
        // Until the user chooses a model, a trace from a GPU brings its own.
        let shown = Model::for_launches(self.slots.iter().map(LaunchSlot::launch));
        let model = match Arc::ptr_eq(&self.model, &shown) && !is_same_trace {
            true => Model::for_launches(traces.iter().flat_map(|trace| &trace.launches)),
            false => self.model.clone(),
        };
        let fresh = Self::with_known_programs(&self.programs, traces, model);
        let Self { programs, state, filter_text, queries, view, active_program, runs, .. } =
            std::mem::replace(self, fresh);
        let timelines = |programs: &[Program]| {
            programs.iter().map(|program| Arc::as_ptr(&program.timeline)).collect::<Vec<_>>()
        };
        let are_same_programs = timelines(&programs) == timelines(&self.programs);
        self.runs = runs;
        self.state.layout = state.layout;
        self.state.shows_time = state.shows_time;
        self.state.views = state.views;
        self.state.views.retain(|scope| match scope {
            Scope::Launches => false,
            Scope::Trace => is_same_trace,
            Scope::Programs => are_same_programs,
        });
        if is_same_trace {
            self.filter_text = filter_text;
            self.queries.of_trace = queries.of_trace;
        }
        if are_same_programs {
            self.active_program = active_program;
            self.queries.of_programs = queries.of_programs;
        }

        if self.has(view)
            && self.view == View::Overview
            && (view != View::Compare || self.slots.len() > 1)
        {
            self.view = view;
        }
    }

    /// A workspace in which `newer` is B. A stays, if it is a baseline or an earlier run of that variant.
    /// So do the selection and the zoom.
    pub fn with_newer_run(&self, newer: Opened) -> Self {
        let is_of_a_trace = |slot: &&LaunchSlot| {
            slot.opened.timeline.is_some() || slot.opened.launch_file.is_none()
        };
        let original = self.slots.first().filter(is_of_a_trace);
        // Another variant may have been chosen as B while this one was being recorded.
        let variant = &newer.launches[newer.index()].info.variant;
        let same_variant = self.slots.iter().find(|slot| slot.launch().info.variant == *variant);
        let before = original.or(same_variant).or(self.slots.last()).cloned();
        let mut runs = self.runs.clone();
        runs.add(&newer);
        let slots = before.into_iter().chain([LaunchSlot::new(newer)]).collect();
        let mut state = self.state.clone();
        state.views.forget_scrolling();
        Self {
            slots,
            programs: self.programs.clone(),
            active_program: self.active_program,
            runs,
            view: self.view,
            state,
            measure: self.measure,
            filter_text: self.filter_text.clone(),
            initial_selection: Some(InitialSelection::AsBefore),
            ..Self::new(Vec::new(), self.model.clone())
        }
    }

    pub fn without_run(&self, launch: &Arc<Launch>) -> Self {
        let mut rest = self.clone();
        rest.runs.all.retain(|run| !Arc::ptr_eq(run.launch(), launch));
        rest.slots.retain(|slot| !Arc::ptr_eq(slot.launch(), launch));
        rest
    }

    /// A workspace without this run, which shows the newest other run of its variant.
    pub fn before_run(&self, launch: &Arc<Launch>) -> Self {
        let rest = self.without_run(launch);
        let newest = rest.runs.like(launch).pop().map(|own| &rest.runs.all[own]);
        let is_a = |run: &&Run| {
            rest.slots.first().is_some_and(|own| Arc::ptr_eq(own.launch(), run.launch()))
        };
        match newest.filter(|run| !is_a(run)) {
            _ if rest.slots.len() == self.slots.len() => rest,
            Some(run) => rest.with_newer_run(run.opened.clone()),
            None if rest.slots.is_empty() => self.clone(),
            None => rest.with_only(0),
        }
    }

    /// Puts a launch in the place of one that has the same steps. The selection stays.
    pub fn replace_launch(&mut self, old: &Arc<Launch>, new: &Opened) {
        self.runs.replace(old, new);
        self.slots
            .iter_mut()
            .filter(|slot| Arc::ptr_eq(slot.launch(), old))
            .for_each(|slot| slot.opened = new.clone());
    }

    /// A workspace with one of the launches alone, which keeps its analysis.
    pub fn with_only(&self, side: usize) -> Self {
        Self { slots: vec![self.slots[side].clone()], active: 0, comparison: None, ..self.clone() }
    }

    pub fn is_empty(&self) -> bool {
        self.slots.is_empty() && self.programs.is_empty()
    }

    /// Whether the view is available for what is open.
    pub fn has(&self, view: View) -> bool {
        match view.descriptor().subject {
            Subject::Launches | Subject::Trace => !self.slots.is_empty(),
            Subject::Sweep => self.slots.iter().any(|slot| slot.opened.sweep.is_some()),
            Subject::Programs => !self.programs.is_empty(),
        }
    }

    /// Whether the current view is about whole programs, and so has no cursor, selection or filter.
    pub fn shows_programs(&self) -> bool {
        self.view.descriptor().subject == Subject::Programs
    }

    pub fn set_view(&mut self, view: View) {
        self.view = view;
        self.state.views.forget_scrolling();
    }

    pub fn set_model(&mut self, model: Arc<Model>) {
        // The history is dropped, since its warps, banks and findings belong to the previous model.
        self.model = model;
        self.history = SelectionHistory::default();
    }

    /// The traces that the current view shows.
    pub fn traces(&self) -> Vec<Opened> {
        if self.shows_programs() {
            self.programs.iter().map(|program| program.opened.clone()).collect()
        } else {
            self.opened()
        }
    }

    /// The trace of each launch.
    pub fn opened(&self) -> Vec<Opened> {
        self.slots.iter().map(|slot| slot.opened.clone()).collect()
    }

    /// The launches, indexed by side. Empty until all of them are analysed.
    pub fn analysed(&mut self) -> Vec<&mut AnalysedLaunch> {
        self.slots
            .iter_mut()
            .map(|slot| slot.analysed.as_mut())
            .collect::<Option<_>>()
            .unwrap_or_default()
    }

    /// The last launch, which under live reload is the newest run.
    pub fn latest(&self) -> Option<&Launch> {
        Some(self.slots.last()?.launch())
    }

    pub fn active(&self) -> Option<&AnalysedLaunch> {
        self.slots.get(self.active)?.analysed.as_ref()
    }
}
