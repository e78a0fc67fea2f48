//! What a rule about one launch is given, and what it gives back.

use std::sync::Arc;

use lanescope_trace::{Launch, Location, SiteId, Step};

use super::facts::Facts;
use crate::estimate::{Estimate, Saving};
use crate::footprint::Footprints;
use crate::{Line, Model, Profile, Witness};

pub struct TraceSearch<'a> {
    pub launch: &'a Launch,
    /// Where each step reaches in memory.
    pub footprints: &'a Footprints<'a>,
}

impl TraceSearch<'_> {
    /// Every step of every recorded group. Each witness's item is 0, for the caller to replace.
    pub fn steps(&self) -> impl Iterator<Item = (Witness, Step)> {
        let steps = &self.launch.steps;
        steps.groups().iter().flat_map(|group| {
            let witness = |step| Witness { group: group.index, step, item: 0 };
            steps.of(group).map(move |(index, step)| (witness(index), step))
        })
    }
}

pub struct CostSearch<'a> {
    pub launch: &'a Launch,
    pub model: &'a Model,
    /// Each site's cost under the model.
    pub profile: &'a Profile,
    /// None under a model that names no GPU.
    pub estimate: Option<&'a Estimate>,
    /// Whether an `allow` annotation says that this rule's finding is intended at a site.
    pub is_allowed: &'a dyn Fn(SiteId) -> bool,
}

impl CostSearch<'_> {
    /// An item in the site's costliest request, if the site ran.
    pub fn witness(&self, site: SiteId) -> Option<Witness> {
        Some(self.profile.worst(site)?.nearest_active(self.launch))
    }

    /// A finding about a whole line, which may have no site. The nearest site is its witness.
    pub fn found_on_line(
        &self,
        facts: impl Facts,
        line: Line,
        count: u64,
        saving: Saving,
    ) -> Option<Found> {
        let distance = |&site: &SiteId| {
            let at = self.launch.site(site).at;
            (at.file != line.file, at.line.abs_diff(line.number))
        };
        let witness =
            self.witness(self.profile.sites().map(|(site, _)| site).min_by_key(distance)?)?;
        let source = &self.launch.sources[line.file.0 as usize].text;
        let text = source.lines().nth((line.number as usize).saturating_sub(1)).unwrap_or_default();
        let column = (1 + text.len() - text.trim_start().len()) as u32;
        let at = Location { file: line.file, line: line.number, column };
        let place = Some((at, text.trim().len() as u32));
        Some(Found { saving: Some(saving), place, ..Found::new(facts, witness, count) })
    }
}

/// One finding, before it is put in words.
pub struct Found {
    pub facts: Arc<dyn Facts>,
    /// The item and step that show it best. Its site is where the finding is reported.
    pub witness: Witness,
    /// How often it happened; for wasted work, the passes, sectors or divergent executions.
    pub count: u64,
    /// For wasted work: what `count` would be at best.
    pub ideal: Option<u64>,
    /// For a finding about speed, from [`Estimate::saving`]. It orders those findings.
    pub saving: Option<Saving>,
    /// Where it is reported and for how many bytes, if not at the witness's site.
    pub place: Option<(Location, u32)>,
    /// Orders findings of equal saving. Larger is worse.
    pub weight: u64,
    /// The other access of a race.
    pub other: Option<Witness>,
    /// The same for findings that may well have one cause. Many of those fold into one.
    pub cause: Option<String>,
    /// Further places with the same cause.
    pub other_places: Vec<Location>,
    /// For what holds of the whole launch, and not of a step: the kinds that annotations allow there.
    pub allowed: Option<Vec<String>>,
}

impl Found {
    pub fn new(facts: impl Facts, witness: Witness, count: u64) -> Self {
        Self {
            facts: Arc::new(facts),
            witness,
            count,
            ideal: None,
            saving: None,
            place: None,
            weight: 0,
            other: None,
            cause: None,
            other_places: Vec::new(),
            allowed: None,
        }
    }

    /// Where it is reported, and for how many bytes.
    pub fn place(&self, launch: &Launch) -> (Location, u32) {
        let site = self.witness.site(launch);
        self.place.unwrap_or((site.at, site.length))
    }

    /// Whether an annotation says that a finding of the kind with this name is intended here.
    pub fn is_intended(&self, launch: &Launch, kind: &str) -> bool {
        let names = |allowed: &Vec<String>| allowed.iter().any(|own| own == kind);
        match &self.allowed {
            Some(allowed) => names(allowed),
            None => self
                .other
                .into_iter()
                .chain([self.witness])
                .any(|own| names(&own.site(launch).allowed)),
        }
    }
}
