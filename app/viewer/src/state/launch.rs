//! Launch A or B: its analysis, its selection and its cached queries.

use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::Arc;

use lanescope_analysis::views::{Request, StepValues, costliest_request};
use lanescope_analysis::{Analysis, Filter, Measure, Model, Profile, Witness};
use lanescope_trace::{Group, Launch};

use super::runs::Runs;
use super::selection::Selection;
use crate::background::{ByAddress, CachedQuery, Queries, QueryRunner};
use crate::opened::Opened;

/// A launch that is shown as A or B, from the moment that it is opened.
#[derive(Clone)]
pub struct LaunchSlot {
    pub opened: Opened,
    analysis: CachedQuery<(ByAddress<Launch>, ByAddress<Model>), Arc<Analysis>>,
    /// None until the first analysis is done.
    pub analysed: Option<AnalysedLaunch>,
}

/// A launch whose analysis is done, so that the views can draw it.
#[derive(Clone)]
pub struct AnalysedLaunch {
    pub name: String,
    pub analysis: Arc<Analysis>,
    pub selection: Selection,
    /// The request that the views show: the selected one, or else the costliest in the selection.
    pub cursor: Option<Witness>,
    /// The profile of the selection, over all lines. None if nothing narrows the launch.
    selection_profile: Option<Arc<Profile>>,
    profile: CachedQuery<Filter, Profile>,
    /// The numbers that accesses read and wrote, for each group that has been run again.
    pub values: HashMap<u32, Arc<StepValues>>,
    /// Emptied when the model changes.
    pub queries: Queries,
    /// Recently computed requests, by step and warp.
    pub requests: RefCell<HashMap<[usize; 2], Arc<Request>>>,
}

impl LaunchSlot {
    pub fn new(opened: Opened) -> Self {
        Self { opened, analysis: CachedQuery::default(), analysed: None }
    }

    pub fn launch(&self) -> &Arc<Launch> {
        &self.opened.launches[self.opened.index()]
    }

    /// Returns the analysis under `model` or, until that is ready, under the previous model.
    pub fn analyse(
        &mut self,
        runner: &QueryRunner,
        model: &Arc<Model>,
        runs: &Runs,
    ) -> Option<Arc<Analysis>> {
        let key = (ByAddress(self.launch().clone()), ByAddress(model.clone()));
        let earlier = self.analysed.as_ref().map(|analysed| analysed.analysis.clone());
        let earlier = earlier.filter(|own| Arc::ptr_eq(&own.launch, self.launch()));
        let of_run = runs.position(self.launch()).map(|index| runs.all[index].analysis.clone());
        let analysis =
            self.analysis.get(runner, key, move |(launch, model)| match (of_run, earlier) {
                (Some(shared), _) => shared.get(&launch.0, &model.0),
                (_, Some(earlier)) => Arc::new(earlier.under(model.0.clone())),
                _ => Arc::new(Analysis::new(launch.0.clone(), model.0.clone())),
            });
        analysis.as_deref().cloned()
    }

    pub fn adopt(&mut self, analysis: Arc<Analysis>) {
        if self.analysed.as_ref().is_some_and(|analysed| Arc::ptr_eq(&analysed.analysis, &analysis))
        {
            return;
        }
        if let Some(analysed) =
            self.analysed.as_mut().filter(|own| Arc::ptr_eq(&own.analysis.model, &analysis.model))
        {
            // Only its verification is new.
            analysed.analysis = analysis;
            return;
        }
        // Warps and banks mean something else under a new model, so the selection is adjusted.
        let (mut selection, values) =
            self.analysed.take().map(|own| (own.selection, own.values)).unwrap_or_default();
        let filter = &mut selection.filter;
        filter.warp = filter.item.map(|item| item / analysis.model.warp);
        filter.bank = None;
        selection.finding =
            analysis.findings.iter().position(|finding| Some(finding.at.into()) == filter.line);
        selection.request =
            selection.stepped_to().filter(|request| request.value(&analysis.launch).is_some());
        self.analysed = Some(AnalysedLaunch {
            name: String::new(),
            analysis,
            selection,
            values,
            cursor: None,
            selection_profile: None,
            profile: CachedQuery::default(),
            queries: Queries::default(),
            requests: RefCell::default(),
        });
    }
}

impl AnalysedLaunch {
    pub fn launch(&self) -> &Launch {
        &self.analysis.launch
    }

    pub fn profile(&self) -> &Profile {
        self.selection_profile.as_deref().unwrap_or(&self.analysis.profile)
    }

    /// The group that the views of a single group show: the selected one, else the cursor's, else
    /// the first.
    pub fn group(&self) -> &Group {
        let steps = &self.launch().steps;
        let cursor = self.selection.request.or(self.cursor);
        let index = self.selection.filter.group.or(cursor.map(|cursor| cursor.group));
        index.and_then(|index| steps.group(index)).unwrap_or(&steps.groups()[0])
    }

    /// The current group and item. The item is the selected one, or else the cursor's first active
    /// one.
    pub fn item(&self) -> (u32, usize) {
        let active = self.cursor.and_then(|cursor| {
            let mut lanes = self.launch().steps.values(self.launch().steps.get(cursor.step));
            lanes.find(|&(item, _)| item >= cursor.item).map(|(item, _)| item)
        });
        (self.group().index, self.selection.filter.item.or(active).unwrap_or(0))
    }

    /// Brings the profile and the cursor up to date with the selection.
    pub fn follow_selection(&mut self, runner: &QueryRunner, measure: Measure) {
        let filter = Filter { line: None, ..self.selection.filter.clone() };
        let analysis = self.analysis.clone();
        let is_whole = filter == Filter::default();
        self.selection_profile = if is_whole {
            None
        } else {
            self.profile.get(runner, filter.clone(), move |filter| {
                Profile::new(&analysis.launch, &analysis.model, filter)
            })
        };
        if is_whole || self.profile.has(&filter) || self.selection.request.is_some() {
            let line = self.selection.filter.line;
            self.cursor = self
                .selection
                .request
                .or_else(|| costliest_request(self.launch(), self.profile(), line, measure));
        }
    }
}
