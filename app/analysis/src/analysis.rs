//! Everything that is worked out about a whole launch.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Instant;

use lanescope_trace::Launch;

use crate::estimate::Estimate;
use crate::findings::{self, Finding};
use crate::words::counted;
use crate::{Filter, Line, Metrics, Model, Profile};

pub struct Analysis {
    pub launch: Arc<Launch>,
    pub model: Arc<Model>,
    pub profile: Profile,
    /// None under a model that names no GPU.
    pub estimate: Option<Estimate>,
    /// Worst first.
    pub findings: Vec<Finding>,
    /// What is harmless or intended.
    pub notes: Vec<Finding>,
    /// The findings and notes that hold under any model, kept for [`Self::under`].
    for_any_model: Arc<[Finding]>,
}

impl Analysis {
    pub fn new(launch: Arc<Launch>, model: Arc<Model>) -> Self {
        Self::with(launch, model, |launch| {
            let start = Instant::now();
            let found = findings::in_trace(launch).into();
            tracing::info!("checked `{}` for bugs in {:.1?}", launch.name(), start.elapsed());
            found
        })
    }

    /// The same launch under another model, without looking for its bugs again.
    pub fn under(&self, model: Arc<Model>) -> Self {
        self.of_same_steps(self.launch.clone(), model)
    }

    /// As [`Self::under`], for this launch with only its time and its verification changed.
    pub fn of_same_steps(&self, launch: Arc<Launch>, model: Arc<Model>) -> Self {
        Self::with(launch, model, |_| self.for_any_model.clone())
    }

    fn with(
        launch: Arc<Launch>,
        model: Arc<Model>,
        find_bugs: impl FnOnce(&Launch) -> Arc<[Finding]> + Send,
    ) -> Self {
        let start = Instant::now();
        // The estimate takes one thread, so it starts first.
        let (estimate, (for_any_model, profile)) = rayon::join(
            || Estimate::new(&launch, &model),
            || (find_bugs(&launch), Profile::new(&launch, &model, &Filter::default())),
        );
        let mut all = findings::in_costs(&launch, &model, &profile, estimate.as_ref());
        tracing::info!("counted `{}` for {} in {:.1?}", launch.name(), model.name, start.elapsed());
        all.extend(for_any_model.iter().cloned());
        all.sort_by_key(Finding::rank);
        let (mut notes, findings): (Vec<_>, _) =
            all.into_iter().partition(|finding| finding.is_note);
        notes.sort_by_key(|note| !note.may_be_from_guess);
        Self { launch, model, profile, estimate, findings, notes, for_any_model }
    }

    /// How long it takes, what bounds it and what to try first, in a few sentences.
    pub fn verdict(&self) -> String {
        let verdict = crate::verdict::verdict(&self.launch, self.estimate.as_ref(), &self.findings);
        match self.notes.iter().filter(|note| note.may_be_from_guess).count() as u64 {
            0 => verdict,
            count => {
                format!(
                    "{verdict} The launch is guessed, and may be the cause of {}.",
                    counted(count, "possible bug")
                )
            }
        }
    }

    /// The lines that have counts or take time.
    pub(crate) fn lines(&self) -> BTreeMap<Line, Metrics> {
        let mut lines = self.profile.lines(&self.launch);
        for &line in self.estimate.iter().flat_map(|estimate| estimate.lines.keys()) {
            lines.entry(line).or_default();
        }
        lines
    }

    /// A line's part of the estimate, in nanoseconds.
    pub(crate) fn time_of(&self, line: Line) -> Option<u64> {
        Some(self.estimate.as_ref()?.lines.get(&line).copied().unwrap_or(0))
    }

    /// What to multiply a count by to estimate it for the whole launch.
    pub(crate) fn scale(&self) -> f64 {
        crate::launch::scale(&self.launch)
    }
}

#[cfg(test)]
mod tests {
    use crate::Kind;
    use crate::testing::TestKernel;

    #[test]
    fn bugs_come_first_and_then_the_most_waste() {
        let mut kernel = TestKernel::new(32);
        let data = kernel.global("data", 1024);
        kernel
            .load(data, |item| 2 * item)
            .load(data, |item| 32 * item)
            .assert(|_| false)
            .load(data, |_| -1);
        let order: Vec<_> =
            kernel.analyse().findings.iter().map(|found| (found.kind, found.at.line)).collect();
        assert_eq!(
            order,
            [
                (Kind::OutOfBounds, 4),
                (Kind::Assertion, 3),
                (Kind::Uncoalesced, 2),
                (Kind::Uncoalesced, 1)
            ]
        );
    }
}
