//! How a launch B differs from a launch A.

use std::collections::BTreeSet;

use super::basis::Basis;
use super::causes::{Cause, causes};
use super::change::Change;
use super::diff::{self, DiffRow};
use super::estimates::EstimatedChange;
use super::outputs::{Outputs, Tolerance};
use super::regression::Regression;
use super::settings::ChangedSetting;
use super::time::TimeChange;
use crate::{Analysis, Finding, Line};

#[non_exhaustive]
pub struct Comparison {
    /// Whether B looks wrong, and then which is faster: by a GPU's measurements if there are any, and by the
    /// estimates.
    pub verdict: String,
    /// None under a model that names no GPU.
    pub estimate: Option<EstimatedChange>,
    pub outputs: Outputs,
    /// Measured times, as a sentence.
    pub time: String,
    /// How the counts were made comparable, if they had to be. It completes "They are shown …".
    pub basis: Option<String>,
    /// What each side's counts are multiplied by, to be on that basis.
    pub scales: [f64; 2],
    pub changes: Vec<Change>,
    /// The few things that moved the estimate, the largest first.
    pub causes: Vec<Cause>,
    /// A's findings that B lacks.
    pub fixed: Vec<Finding>,
    /// B's notes that were findings in A: still there, but too small or harmless to need action.
    pub reduced: Vec<Finding>,
    /// B's findings that A lacks.
    pub new: Vec<Finding>,
    /// B's findings that A has too.
    pub unchanged: Vec<Finding>,
    /// Kernel names, sizes, params, defines and options that differ.
    pub settings: Vec<String>,
    /// The lines that each launch uses.
    pub diff: Vec<DiffRow>,
    /// Why B is worse than A, if it is.
    pub regressions: Vec<String>,
    /// What the texts above were worded from.
    pub(crate) facts: ComparisonFacts,
}

pub(crate) struct ComparisonFacts {
    pub time: TimeChange,
    pub basis: Option<Basis>,
    pub settings: Vec<ChangedSetting>,
}

impl Comparison {
    /// Both must be under one model.
    pub fn new(a: &Analysis, b: &Analysis, tolerance: Tolerance) -> Self {
        let facts = ComparisonFacts {
            time: TimeChange::new(&a.launch, &b.launch),
            basis: Basis::of(&[a, b]),
            settings: ChangedSetting::between(&a.launch, &b.launch),
        };
        let scales = [a, b].map(|side| Basis::scale(facts.basis, side));
        let estimate =
            a.estimate.as_ref().zip(b.estimate.as_ref()).map(|(a, b)| EstimatedChange::new(a, b));
        let measured = facts.time.is_verdict().then(|| facts.time.to_string());
        let verdict =
            Vec::from_iter(measured.into_iter().chain(estimate.as_ref().map(ToString::to_string)));
        let changes = changes([a, b], scales);
        let mut comparison = Self {
            verdict: match verdict.is_empty() {
                true => "There is no estimate, as the model names no GPU.".to_owned(),
                false => verdict.join(" "),
            },
            estimate,
            outputs: Outputs::new(&a.launch, &b.launch, tolerance),
            time: facts.time.to_string(),
            basis: facts.basis.map(|basis| basis.to_string()),
            scales,
            causes: causes([a, b], &changes),
            changes,
            fixed: a.findings.clone(),
            reduced: Vec::new(),
            new: Vec::new(),
            unchanged: Vec::new(),
            settings: facts.settings.iter().map(ChangedSetting::to_string).collect(),
            diff: diff::rows(&a.launch, &b.launch),
            regressions: Vec::new(),
            facts,
        };
        comparison.pair_findings(a, b);
        comparison.verdict.insert_str(0, &comparison.warnings(a, b));
        comparison.regressions =
            comparison.find_regressions(a).map(|found| found.to_string()).collect();
        comparison
    }

    /// Takes each finding of A that B has too out of `fixed`, and sorts B's into the other lists.
    fn pair_findings(&mut self, a: &Analysis, b: &Analysis) {
        // Waste that moves from a store to a load is other waste. Either side may stand for a race.
        let key = |side: &Analysis, finding: &Finding| {
            let access = side.launch.site(finding.site).access().filter(|_| !finding.kind.is_bug());
            (finding.kind, access.map(|access| access.op))
        };
        for finding in b.findings.iter().chain(&b.notes) {
            let lines = diff::counterparts(&self.diff, 1, finding.at.into());
            let is_same =
                |old: &Finding| key(a, old) == key(b, finding) && lines.contains(&old.at.into());
            let old = self.fixed.iter().position(is_same).map(|index| self.fixed.remove(index));
            let list = match (old, finding.is_note) {
                (Some(_), false) => &mut self.unchanged,
                (Some(_), true) => &mut self.reduced,
                (None, false) => &mut self.new,
                (None, true) => continue,
            };
            list.push(finding.clone());
        }
    }

    /// The line of the other launch that best stands for a line of `side`, 0 or 1.
    pub fn counterpart(&self, side: usize, line: Line) -> Option<Line> {
        diff::counterparts(&self.diff, side, line).first().copied()
    }

    /// Whether B lacks a bug that A has. Its outputs are then expected to differ.
    pub fn mends_a_bug(&self) -> bool {
        self.fixed.iter().chain(&self.reduced).any(|finding| finding.kind.is_bug())
    }

    fn breaks_outputs(&self) -> bool {
        !self.outputs.equal && self.outputs.is_comparable() && !self.mends_a_bug()
    }

    /// What to know before trusting B's speed. Each sentence ends in a space.
    fn warnings(&self, a: &Analysis, b: &Analysis) -> String {
        let is_new_doubt = |note: &&Finding| {
            note.may_be_from_guess
                && a.notes.iter().chain(&a.findings).all(|old| old.kind != note.kind)
        };
        let bug = self.new.iter().find(|own| own.kind.is_bug()).map(|own| ("has", own));
        let bug = bug.or_else(|| Some(("may have", b.notes.iter().find(is_new_doubt)?)));
        let bug = bug.map(|(verb, own)| {
            format!("B {verb} a new bug: {} at line {}. ", own.kind, own.at.line)
        });
        bug.unwrap_or_default()
            + if self.breaks_outputs() { "B's outputs differ from A's. " } else { "" }
    }

    fn find_regressions(&self, a: &Analysis) -> impl Iterator<Item = Regression> {
        let outputs =
            self.breaks_outputs().then(|| Regression::Outputs(self.outputs.agreement.clone()));
        let is_new_kind = |finding: &&Finding| {
            finding.kind.is_bug() || a.findings.iter().all(|old| old.kind != finding.kind)
        };
        let findings = (self.new.iter().filter(is_new_kind))
            .map(|finding| Regression::NewFinding { kind: finding.kind, line: finding.at.line });
        let metrics = (self.changes.iter())
            .filter(|change| change.metric.is_gated() && change.direction() > 0)
            .map(|change| Regression::MetricRose { metric: change.metric, values: change.values });
        outputs.into_iter().chain(findings).chain(metrics)
    }
}

/// One for each metric that either launch has.
fn changes(sides: [&Analysis; 2], scales: [f64; 2]) -> Vec<Change> {
    let totals = sides.map(|side| side.profile.totals(&side.launch));
    let metrics: BTreeSet<_> =
        totals.iter().flat_map(|totals| totals.iter().map(|(metric, _)| metric)).collect();
    let change = |metric| {
        let recorded = totals.each_ref().map(|totals| totals.get(metric));
        Change { metric, recorded, values: [0, 1].map(|side| recorded[side] as f64 * scales[side]) }
    };
    metrics.into_iter().map(change).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Kind;
    use crate::testing::TestKernel;

    fn strided(stride: i64) -> Analysis {
        let mut kernel = TestKernel::new(32);
        let data = kernel.global("data", 1024);
        kernel.load(data, |item| stride * item).analyse()
    }

    #[test]
    fn a_fix_is_no_regression_and_undoing_it_is() {
        let fix = Comparison::new(&strided(2), &strided(1), Tolerance::DEFAULT);
        assert_eq!(fix.fixed[0].kind, Kind::Uncoalesced);
        assert!(fix.regressions.is_empty());
        let undone = Comparison::new(&strided(1), &strided(2), Tolerance::DEFAULT);
        let expected = [
            "A new uncoalesced at line 1.",
            "global.load.sectors rose from 4 to 8.",
            "global.load.excess rose from 0 to 4.",
        ];
        assert_eq!(undone.regressions, expected);
    }
}
