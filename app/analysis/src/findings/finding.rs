//! A finding about one launch.

use std::cmp::Reverse;
use std::sync::Arc;

use lanescope_trace::{Launch, Location, SiteId};

use super::facts::{Facts, Wording, message};
use super::guessed::{WHY_NOTE, may_be_from_guess};
use super::kind::Kind;
use super::launch_search::Found;
use crate::Witness;
use crate::dialect::in_language;
use crate::estimate::Saving;
use crate::words::{about, counted, listed, percent, place_from};

const INTENDED: &str = "An `allow` annotation says that this is intended.";

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Finding {
    pub kind: Kind,
    pub(crate) site: SiteId,
    pub at: Location,
    /// How many bytes of the line it covers.
    pub(crate) length: u32,
    /// What happens, and why.
    pub cause: String,
    /// How much, against the ideal.
    pub cost: String,
    /// For a note: why it needs no action.
    pub advice: Option<String>,
    /// Passes, sectors or divergent executions; for a bug, how often it happened.
    pub count: u64,
    /// For wasted work: what `count` would be at best.
    pub(crate) ideal: Option<u64>,
    /// For a finding about speed: what mending it alone would save, by the estimate.
    pub saving: Option<Saving>,
    pub witness: Witness,
    /// The other access of a race.
    pub rival: Option<(SiteId, Witness)>,
    /// Further places with the same cause, in the source's order.
    pub other_places: Vec<Location>,
    /// Whether it is a note only because the launch was guessed.
    pub may_be_from_guess: bool,
    pub(crate) is_note: bool,
    is_of_whole_launch: bool,
    weight: u64,
    /// What `cause`, `cost` and `advice` were worded from.
    pub(crate) facts: Arc<dyn Facts>,
}

impl Finding {
    /// It is a note if it is harmless, or if an annotation allows it.
    pub(super) fn new(launch: &Launch, kind: Kind, found: Found) -> Self {
        let (at, length) = found.place(launch);
        let is_intended = found.is_intended(launch, kind.name());
        let Found {
            facts,
            witness,
            count,
            ideal,
            saving,
            weight,
            other,
            mut other_places,
            allowed,
            ..
        } = found;
        other_places.sort_unstable();
        let line = |place: &Location| (place.file, place.line);
        other_places.dedup_by_key(|place| line(place));
        other_places.retain(|place| line(place) != line(&at));
        let site_of = |witness: Witness| launch.steps.get(witness.step).site;
        let site = site_of(witness);
        let why_note = facts.why_harmless().or(is_intended.then(|| INTENDED.to_owned()));
        let may_be_from_guess =
            why_note.is_none() && may_be_from_guess(launch, kind, witness, other);
        let why_note = why_note.or(may_be_from_guess.then(|| WHY_NOTE.to_owned()));
        let Wording { cause, cost, advice } = facts.wording();
        let say = |text: String| in_language(launch.info.language, &text);
        Self {
            kind,
            site,
            at,
            length,
            cause: say(cause),
            cost: say(cost) + &describe_others(launch, at, &other_places),
            may_be_from_guess,
            is_note: why_note.is_some(),
            advice: why_note.or(advice).map(say),
            count,
            ideal,
            saving,
            witness,
            rival: other.map(|other| (site_of(other), other)),
            other_places,
            is_of_whole_launch: allowed.is_some() || kind == Kind::ExceedsLimit,
            weight,
            facts,
        }
    }

    /// Sorts the worst first: bugs in the order of their kinds, as the earlier kinds tend to cause the
    /// later ones, and then the rest by what they would save.
    pub(crate) fn rank(&self) -> impl Ord + use<> {
        let bug = self.kind.is_bug().then_some(self.kind);
        let saving = self.saving.map_or(u64::MAX, |saving| saving.ns);
        (bug.is_none(), bug, Reverse((saving, self.weight)), self.at, self.kind)
    }

    /// Whether mending it would save under 5% of the time.
    pub fn is_minor(&self) -> bool {
        self.saving.is_some_and(Saving::is_minor)
    }

    /// Whether its figures are of the recorded groups, and not scaled to the whole launch.
    pub fn counts_the_sample(&self) -> bool {
        self.ideal.is_some() || self.saving.is_none() && !self.is_of_whole_launch
    }

    /// What mending it would save, as a sentence.
    pub fn describe_saving(&self) -> Option<String> {
        let Saving { ns, share } = self.saving?;
        Some(match share < 0.005 {
            true => "Mending it would save next to no time (estimated).".to_owned(),
            false => format!(
                "Mending it would save about {}, or {} (estimated).",
                about(ns),
                percent(share)
            ),
        })
    }

    /// To go before "would save".
    pub(crate) fn remedy(&self) -> String {
        let general =
            || format!("Mending the {} at line {}", self.kind.label().to_lowercase(), self.at.line);
        self.facts.remedy().unwrap_or_else(general)
    }

    pub(crate) fn message(&self) -> String {
        message(&self.cause, &self.cost, self.advice.as_deref())
    }
}

/// A sentence to follow another, or nothing.
fn describe_others(launch: &Launch, at: Location, others: &[Location]) -> String {
    let lines = Vec::from_iter(others.iter().map(|&other| place_from(launch, at, other)));
    match others.len() as u64 {
        0 => String::new(),
        count => {
            format!(" The same cause shows on {}: {}.", counted(count, "more line"), listed(lines))
        }
    }
}

pub(super) fn is_allowed(launch: &Launch, site: SiteId, kind: Kind) -> bool {
    launch.site(site).allowed.iter().any(|allowed| allowed == kind.name())
}
