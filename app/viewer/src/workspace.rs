//! Everything that decides what the window shows. A picture is drawn from a copy of it.

use std::sync::Arc;

use lanescope_analysis::compare::{Comparison, Tolerance};
use lanescope_analysis::{Kind, Measure, Model, Witness};
use lanescope_trace::SiteKind;

use crate::Opened;
use crate::cached::{Cached, Pace};
use crate::selection::{Choice, Selection, findings_and_notes};
use crate::side::{Shown, Side};
use crate::views::{View, ViewState};

#[derive(Clone)]
pub struct Workspace {
    /// None, one, or A and B.
    pub sides: Vec<Side>,
    pub model: Arc<Model>,
    pub measure: Measure,
    pub view: View,
    pub state: ViewState,
    /// The side that was last chosen in. Keys act on it.
    pub active: usize,
    pub comparison: Option<Arc<Comparison>>,
    comparing: Cached<[usize; 2], Comparison>,
    /// Whether the worst finding is still to be selected.
    is_fresh: bool,
}

impl Workspace {
    pub fn new(sides: Vec<Opened>, model: Arc<Model>) -> Self {
        Self {
            sides: sides.into_iter().take(2).map(Side::new).collect(),
            model,
            measure: Measure::Requests,
            view: View::Overview,
            state: ViewState::default(),
            active: 0,
            comparison: None,
            comparing: Cached::default(),
            is_fresh: true,
        }
    }

    /// Shows other launches, in the same view and under the same model.
    pub fn replace(&mut self, sides: Vec<Opened>) {
        let view =
            if self.view == View::Compare && sides.len() < 2 { View::Overview } else { self.view };
        let state = ViewState { splits: self.state.splits, ..ViewState::default() };
        *self = Self { view, state, ..Self::new(sides, self.model.clone()) };
    }

    pub fn opened(&self) -> Vec<Opened> {
        self.sides.iter().map(|side| side.opened.clone()).collect()
    }

    /// Each launch's name, with its file's where the two come from different ones.
    pub fn names(&self) -> Vec<String> {
        let two_files =
            self.sides.windows(2).any(|pair| pair[0].opened.path != pair[1].opened.path);
        let name = |side: &Side| {
            if two_files {
                format!("{}@{}", side.opened.name, side.launch().name())
            } else {
                side.launch().name().to_owned()
            }
        };
        self.sides.iter().map(name).collect()
    }

    /// Empty until every side is ready.
    pub fn shown(&mut self) -> Vec<&mut Shown> {
        self.sides
            .iter_mut()
            .map(|side| side.shown.as_mut())
            .collect::<Option<_>>()
            .unwrap_or_default()
    }

    pub fn is_busy(&self) -> bool {
        self.comparing.is_busy() || self.sides.iter().any(Side::is_busy)
    }

    /// Starts and collects what the frame needs, and says whether there is enough to draw.
    pub fn update(&mut self, pace: &Pace) -> bool {
        self.sides.iter_mut().for_each(|side| side.analyse(pace, &self.model));
        let analyses: Vec<_> = self.shown().iter().map(|shown| shown.analysis.clone()).collect();
        if let Ok([a, b]) = <[_; 2]>::try_from(analyses.clone())
            && Arc::ptr_eq(&a.model, &b.model)
        {
            let key = [&a, &b].map(|analysis| Arc::as_ptr(analysis) as usize);
            self.comparison =
                self.comparing.get(pace, key, move || Comparison::new(&a, &b, Tolerance::DEFAULT));
        }
        if analyses.is_empty() || (analyses.len() == 2 && self.comparison.is_none()) {
            return false;
        }
        if std::mem::take(&mut self.is_fresh) {
            self.measure = self.shown()[0].telling_measure(None, None).unwrap_or(self.measure);
            if let Some(side) = analyses.iter().position(|analysis| !analysis.findings.is_empty()) {
                self.choose(side, Choice::Finding(0));
            }
        }
        let (measure, names) = (self.measure, self.names());
        self.shown().into_iter().zip(names).for_each(|(shown, name)| shown.name = name);
        self.shown().into_iter().for_each(|shown| shown.follow_selection(pace, measure));
        true
    }

    /// Applies a choice to its side, and as nearly as it can to the other.
    pub fn choose(&mut self, side: usize, choice: Choice) {
        let (comparison, current) = (self.comparison.clone(), self.measure);
        let mut shown = self.shown();
        let Some(own) = shown.get_mut(side) else { return };
        own.selection.apply(choice, &own.analysis);
        let (Selection { filter, request, .. }, launch) =
            (own.selection, own.analysis.launch.clone());
        let measure = match choice {
            Choice::Finding(index) => {
                findings_and_notes(&own.analysis).nth(index).map(|finding| match finding.kind {
                    Kind::Assertion => Measure::Taken,
                    kind => kind.measure().unwrap_or(Measure::Visits),
                })
            }
            Choice::Line(Some(_)) | Choice::Request(_) => {
                own.telling_measure(filter.line, Some(current))
            }
            Choice::Bank(Some(_))
                if ![Measure::Conflicts, Measure::Passes, Measure::Accesses].contains(&current) =>
            {
                Some(Measure::Accesses)
            }
            _ => None,
        };
        if let (Some(other), Some(comparison)) = (shown.get_mut(1 - side), comparison) {
            let line = filter.line.and_then(|line| comparison.counterpart(side, line));
            for choice in [
                Choice::Line(line),
                Choice::Place(filter.group, filter.warp, filter.item),
                Choice::Bank(filter.bank),
            ] {
                other.selection.apply(choice, &other.analysis);
            }
            if let Some(request) = request.and_then(|request| {
                comparison.counterpart_request(side, &launch, request, &other.analysis)
            }) {
                other.selection.mirror(request, &other.analysis);
            }
        }
        (self.measure, self.active) = (measure.unwrap_or(current), side);
    }

    /// Moves the cursor to its warp's next or previous step, or barrier.
    pub fn step(&mut self, forward: bool, to_barrier: bool) {
        let side = self.active;
        let shown = self.shown();
        let Some((shown, cursor)) = shown
            .get(side)
            .and_then(|shown| Some((shown, shown.selection.request.or(shown.cursor)?)))
        else {
            return;
        };
        let (launch, width) = (shown.launch(), shown.analysis.model.warp);
        let Some(group) = launch.steps.group(cursor.group) else { return };
        let fits = |&index: &usize| {
            let step = launch.steps.get(index);
            (!to_barrier || matches!(launch.site(step.site).kind, SiteKind::Barrier(_)))
                && launch.steps.values(step).any(|(item, _)| item / width == cursor.item / width)
        };
        let found = if forward {
            (cursor.step + 1..group.steps.end).find(fits)
        } else {
            (group.steps.start..cursor.step).rfind(fits)
        };
        if let Some(step) = found {
            self.choose(side, Choice::Request(Witness { step, ..cursor }));
        }
    }
}
