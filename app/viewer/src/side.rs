//! One launch in the window: its selection, and the numbers that the views draw from it.

use std::sync::Arc;

use lanescope_analysis::views::{SiteBanks, Timeline};
use lanescope_analysis::{Analysis, Filter, Line, Measure, Model, Profile, Witness};
use lanescope_trace::{Launch, SiteId, SiteKind, Space};

use crate::Opened;
use crate::cached::{Cached, Pace};
use crate::selection::Selection;
use crate::views::grid::GridData;
use crate::views::site_banks::SiteData;
use crate::views::source::Listing;

#[derive(Clone)]
pub struct Side {
    pub opened: Opened,
    analysis: Cached<usize, Analysis>,
    /// None until the first analysis is done.
    pub shown: Option<Shown>,
}

#[derive(Clone)]
pub struct Shown {
    pub name: String,
    pub analysis: Arc<Analysis>,
    pub selection: Selection,
    /// The request that the views show.
    pub cursor: Option<Witness>,
    /// Of the selected group, warp, item and bank; none while that is the whole launch.
    part: Option<Arc<Profile>>,
    profile: Cached<Filter, Profile>,
    listing: Cached<(), Listing>,
    grid: Cached<(Filter, Measure), GridData>,
    site: Cached<(SiteId, Filter), SiteData>,
    timeline: Cached<Filter, Timeline>,
}

impl Side {
    pub fn new(opened: Opened) -> Self {
        Self { opened, analysis: Cached::default(), shown: None }
    }

    pub fn launch(&self) -> &Arc<Launch> {
        &self.opened.launches[self.opened.chosen]
    }

    pub fn analyse(&mut self, pace: &Pace, model: &Arc<Model>) {
        let (launch, earlier, chosen) = (
            self.launch().clone(),
            self.shown.as_ref().map(|shown| shown.analysis.clone()),
            model.clone(),
        );
        let compute = move || {
            earlier.map_or_else(
                || Analysis::new(launch, chosen.clone()),
                |earlier| earlier.under(chosen.clone()),
            )
        };
        let Some(analysis) = self.analysis.get(pace, Arc::as_ptr(model) as usize, compute) else {
            return;
        };
        if self.shown.as_ref().is_some_and(|shown| Arc::ptr_eq(&shown.analysis, &analysis)) {
            return;
        }
        // Under another model, warps and banks are other things.
        let earlier = self.shown.take().map(|shown| shown.selection.filter);
        let Filter { line, group, item, .. } = earlier.unwrap_or_default();
        let filter = Filter {
            line,
            group,
            item,
            warp: item.map(|item| item / analysis.model.warp),
            bank: None,
        };
        let finding = analysis.findings.iter().position(|finding| Some(finding.at.into()) == line);
        self.shown = Some(Shown {
            name: String::new(),
            analysis,
            selection: Selection { filter, request: None, finding },
            cursor: None,
            part: None,
            profile: Cached::default(),
            listing: Cached::default(),
            grid: Cached::default(),
            site: Cached::default(),
            timeline: Cached::default(),
        });
    }

    pub fn is_busy(&self) -> bool {
        let views_busy = |shown: &Shown| {
            shown.profile.is_busy()
                || shown.grid.is_busy()
                || shown.site.is_busy()
                || shown.timeline.is_busy()
                || shown.listing.is_busy()
        };
        self.analysis.is_busy() || self.shown.as_ref().is_none_or(views_busy)
    }
}

impl Shown {
    pub fn launch(&self) -> &Launch {
        &self.analysis.launch
    }

    pub fn profile(&self) -> &Profile {
        self.part.as_deref().unwrap_or(&self.analysis.profile)
    }

    /// Brings the profile and the cursor up to date with the selection.
    pub fn follow_selection(&mut self, pace: &Pace, measure: Measure) {
        let (filter, analysis) =
            (Filter { line: None, ..self.selection.filter }, self.analysis.clone());
        let is_whole = filter == Filter::default();
        self.part = if is_whole {
            None
        } else {
            self.profile
                .get(pace, filter, move || Profile::new(&analysis.launch, &analysis.model, &filter))
        };
        if is_whole || self.profile.has(&filter) || self.selection.request.is_some() {
            let line = self.selection.filter.line;
            self.cursor = self.selection.request.or_else(|| self.worst(line, measure));
        }
    }

    /// The request that best shows the measure, preferring those that the bank matrix can draw.
    fn worst(&self, line: Option<Line>, measure: Measure) -> Option<Witness> {
        let sites = self.profile().sites().map(|(id, cost)| (id, cost, self.launch().site(id)));
        let (best, ..) = sites
            .filter(|(.., site)| line.is_none_or(|line| line == site.at.into()))
            .max_by_key(|&(id, cost, site)| {
                let is_local = site.access().map(|access| access.space == Space::Local);
                let is_load =
                    site.access().is_some_and(|access| access.op == lanescope_trace::Op::Load);
                (
                    measure.of(site.kind, cost),
                    cost.excess,
                    is_local,
                    matches!(site.kind, SiteKind::Branch(_)),
                    is_load,
                    std::cmp::Reverse(id),
                )
            })?;
        self.profile().worst(best)
    }

    /// The measure that tells most about a line, or the launch, unless `current` tells enough.
    pub fn telling_measure(&self, line: Option<Line>, current: Option<Measure>) -> Option<Measure> {
        let total = |measure| {
            let lines = self.analysis.profile.measured_lines(self.launch(), measure);
            line.map_or_else(
                || lines.values().copied().reduce(|a, b| a + b),
                |line| lines.get(&line).copied(),
            )
        };
        let wasteful = [Measure::Conflicts, Measure::Excess, Measure::Divergent]
            .into_iter()
            .find(|&measure| total(measure) > Some(0));
        let plain =
            [Measure::Passes, Measure::Sectors, Measure::Taken, Measure::Requests, Measure::Visits]
                .into_iter()
                .find(|&measure| total(measure).is_some());
        current.filter(|&measure| total(measure) > wasteful.and(Some(0))).or(wasteful).or(plain)
    }

    pub fn listing(&mut self, pace: &Pace) -> Option<Arc<Listing>> {
        let launch = self.analysis.launch.clone();
        self.listing.get(pace, (), move || Listing::new(&launch))
    }

    pub fn grid(&mut self, pace: &Pace, measure: Measure) -> Option<Arc<GridData>> {
        let (Filter { line, bank, .. }, analysis) = (self.selection.filter, self.analysis.clone());
        let filter = Filter { line, bank, ..Filter::default() };
        self.grid.get(pace, (filter, measure), move || GridData::new(&analysis, measure, filter))
    }

    /// The requests of the cursor's site, if it is a local access.
    pub fn site_banks(&mut self, pace: &Pace) -> Option<Arc<SiteData>> {
        let (cursor, analysis) = (self.cursor?, self.analysis.clone());
        let site = self.launch().steps.get(cursor.step).site;
        self.launch().site(site).access().filter(|access| access.space == Space::Local)?;
        let filter = Filter { group: self.selection.filter.group, ..Filter::default() };
        let compute = move || {
            SiteData::new(
                SiteBanks::new(&analysis.launch, &analysis.model, site, &filter),
                analysis.model.banks,
            )
        };
        self.site.get(pace, (site, filter), compute)
    }

    /// Of the selected group or the cursor's, or else of `fallback`.
    pub fn timeline(&mut self, pace: &Pace, fallback: Option<u32>) -> Option<Arc<Timeline>> {
        let index =
            self.selection.filter.group.or(self.cursor.map(|cursor| cursor.group)).or(fallback);
        let groups = &self.launch().steps;
        let group =
            index.and_then(|index| groups.group(index)).or(groups.groups().first())?.clone();
        let (filter, analysis) = (
            Filter { group: Some(group.index), warp: None, ..self.selection.filter },
            self.analysis.clone(),
        );
        self.timeline.get(pace, filter, move || {
            Timeline::new(&analysis.launch, &analysis.model, &group, &filter)
        })
    }
}
