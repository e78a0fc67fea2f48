//! A comparison of two launches, of two programs, or of both.

use std::collections::BTreeMap;

use lanescope_trace::Timeline;
use schemars::JsonSchema;
use serde::Serialize;

use super::common::Pair;
use super::estimate::EstimatedPair;
use super::finding::LaunchFinding;
use super::launch::Heading;
use super::programs::Programs;
use crate::compare::{Change, Comparison, GpuRow, ProgramComparison};
use crate::{Analysis, Metric, Model};

/// What `lanescope compare --json` prints. Without two launches, it has only `model`, `outputs_equal`,
/// `totals` and `programs`.
#[derive(Serialize, JsonSchema)]
pub struct ComparisonReport<'a> {
    model: &'a str,
    /// Null without two launches, or if one ran only a sample.
    outputs_equal: Option<bool>,
    /// By metric, as recorded.
    #[schemars(with = "BTreeMap<String, Pair<u64>>")]
    totals: BTreeMap<Metric, Pair<u64>>,
    #[serde(flatten)]
    launches: Option<Launches<'a>>,
    /// For two traces with timelines.
    #[serde(skip_serializing_if = "Option::is_none")]
    programs: Option<Programs<'a>>,
}

#[derive(Serialize, JsonSchema)]
struct Launches<'a> {
    a: Heading<'a>,
    b: Heading<'a>,
    /// Which is faster, in words.
    verdict: &'a str,
    /// Null under a model that names no GPU.
    estimate: Option<EstimatedPair<'a>>,
    /// With `--all-gpus`.
    #[serde(skip_serializing_if = "Option::is_none")]
    gpus: Option<Vec<EstimatedPair<'a>>>,
    /// Whether they computed the same, in words.
    outputs: &'a str,
    /// If samples or sizes differ.
    normalised: Option<Normalised<'a>>,
    /// The measured times, in words.
    time: &'a str,
    findings: Findings<'a>,
    /// Why B is worse than A, if it is.
    regressions: &'a [String],
}

#[derive(Serialize, JsonSchema)]
struct Normalised<'a> {
    /// How the counts were made comparable, in words.
    basis: &'a str,
    #[schemars(with = "BTreeMap<String, Pair<f64>>")]
    totals: BTreeMap<Metric, Pair<f64>>,
}

#[derive(Serialize, JsonSchema)]
struct Findings<'a> {
    /// A's that B lacks.
    fixed: Vec<LaunchFinding<'a>>,
    /// B's notes that were findings in A.
    reduced: Vec<LaunchFinding<'a>>,
    /// B's that A lacks.
    new: Vec<LaunchFinding<'a>>,
    /// B's that A has too.
    unchanged: Vec<LaunchFinding<'a>>,
}

impl<'a> ComparisonReport<'a> {
    pub fn without_launches(model: &'a Model) -> Self {
        Self {
            model: &model.name,
            outputs_equal: None,
            totals: BTreeMap::new(),
            launches: None,
            programs: None,
        }
    }

    pub fn of_launches(a: &'a Analysis, b: &'a Analysis, comparison: &'a Comparison) -> Self {
        let launches = Launches {
            a: Heading::new(&a.launch),
            b: Heading::new(&b.launch),
            verdict: &comparison.verdict,
            estimate: a
                .estimate
                .as_ref()
                .zip(b.estimate.as_ref())
                .map(|(a, b)| EstimatedPair::new(a, b)),
            gpus: None,
            outputs: &comparison.outputs.verdict,
            normalised: (comparison.basis.as_deref()).map(|basis| Normalised {
                basis,
                totals: by_metric(comparison, |change| change.values),
            }),
            time: &comparison.time,
            findings: Findings {
                fixed: LaunchFinding::all(&a.launch, &comparison.fixed),
                reduced: LaunchFinding::all(&b.launch, &comparison.reduced),
                new: LaunchFinding::all(&b.launch, &comparison.new),
                unchanged: LaunchFinding::all(&b.launch, &comparison.unchanged),
            },
            regressions: &comparison.regressions,
        };
        Self {
            model: &a.model.name,
            outputs_equal: comparison.outputs.is_known().then_some(comparison.outputs.equal),
            totals: by_metric(comparison, |change| change.recorded),
            launches: Some(launches),
            programs: None,
        }
    }

    /// `rows` must be of A and B.
    pub fn add_gpus(&mut self, rows: &'a [GpuRow]) {
        let pairs = rows.iter().map(|row| EstimatedPair::new(&row.estimates[0], &row.estimates[1]));
        if let Some(launches) = &mut self.launches {
            launches.gpus = Some(pairs.collect());
        }
    }

    pub fn add_programs(
        &mut self,
        timelines: [&'a Timeline; 2],
        comparison: &'a ProgramComparison,
    ) {
        self.programs = Some(Programs::new(timelines, comparison));
    }
}

fn by_metric<T>(comparison: &Comparison, pair: fn(&Change) -> [T; 2]) -> BTreeMap<Metric, Pair<T>> {
    comparison.changes.iter().map(|change| (change.metric, pair(change).into())).collect()
}
