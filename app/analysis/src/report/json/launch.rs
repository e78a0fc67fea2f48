//! One launch.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use lanescope_trace::{Gap, Launch};
use schemars::JsonSchema;
use serde::Serialize;

use super::common::{Counts, Ids, Place, Time};
use super::estimate::{Estimate, OnGpu};
use super::finding::LaunchFinding;
use super::values::Values;
use crate::report::caveats::caveats;
use crate::{Analysis, Breakdown, Line, Metrics, local_bytes, values};

/// What ran.
#[derive(Serialize, JsonSchema)]
pub struct Heading<'a> {
    pub kernel: &'a str,
    pub variant: Option<&'a str>,
    pub device: &'a str,
    /// Work-items in each dimension.
    global: Vec<u64>,
    /// The same for one group.
    local: &'a [u32],
    params: &'a BTreeMap<String, String>,
    defines: &'a BTreeMap<String, String>,
    /// For the driver's compiler.
    options: &'a str,
    /// Those that are passed by value, as a launch file would give them.
    arguments: &'a BTreeMap<String, String>,
    pub groups: Groups,
    /// Whether the instrumented run's outputs equal the plain run's. Null if the plain kernel is
    /// unsafe to run, or differs from itself.
    pub verified: Option<bool>,
    /// True if they are equal only up to the rounding that relaxed maths allows, and otherwise absent.
    #[serde(skip_serializing_if = "Option::is_none")]
    rounds_differently: Option<bool>,
    pub time: Option<Time>,
}

#[derive(Serialize, JsonSchema)]
pub struct Groups {
    pub total: u64,
    pub recorded: u64,
    /// Those of which only the beginning is counted, because of `--group-limit`.
    cut: usize,
}

impl<'a> Heading<'a> {
    pub fn new(launch: &'a Launch) -> Self {
        let info = &launch.info;
        let groups = launch.steps.groups();
        let dimensions = usize::from(info.geometry.dimensions);
        Self {
            kernel: &info.kernel,
            variant: info.variant.as_deref(),
            device: &info.device,
            global: info.index_space().global[..dimensions].to_vec(),
            local: &info.geometry.local[..dimensions],
            params: &info.params,
            defines: &info.defines,
            options: &info.options,
            arguments: &info.arguments,
            groups: Groups {
                total: info.geometry.group_count(),
                recorded: groups.len() as u64,
                cut: groups.iter().filter(|group| group.cut).count(),
            },
            verified: info.verified,
            rounds_differently: info.rounds_differently.then_some(true),
            time: info.timing.as_ref().map(Time::new),
        }
    }
}

#[derive(Serialize, JsonSchema)]
pub struct LaunchReport<'a> {
    #[serde(flatten)]
    pub heading: Heading<'a>,
    /// How long it takes, what bounds it and what to try first, in words.
    verdict: String,
    /// Null under a model that names no GPU.
    pub estimate: Option<Estimate<'a>>,
    /// With `--all-gpus`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gpus: Option<Vec<OnGpu<'a>>>,
    /// The CRC-32 of each buffer and image after the instrumented run.
    #[schemars(with = "BTreeMap<String, u32>")]
    outputs: IndexMap<&'a str, u32>,
    local_memory: LocalMemory,
    /// Of the recorded groups.
    pub totals: Counts,
    /// For a sample: scaled up to the whole launch.
    pub estimated_totals: Option<Counts>,
    pub lines: Vec<LineCounts<'a>>,
    sites: Vec<SiteCounts<'a>>,
    phases: Vec<PhaseCounts<'a>>,
    watches: Vec<Values<'a>>,
    snapshots: Vec<Values<'a>>,
    /// Worst first.
    pub findings: Vec<LaunchFinding<'a>>,
    /// What is harmless or intended, and trips no gate.
    pub notes: Vec<LaunchFinding<'a>>,
    /// Lines whose work is missing.
    unrecorded: Vec<Unrecorded<'a>>,
    /// All that was not looked at, in words.
    caveats: Vec<String>,
    /// With `--per group`.
    #[serde(skip_serializing_if = "Option::is_none")]
    per_group: Option<Vec<PartCounts>>,
    /// With `--per item`.
    #[serde(skip_serializing_if = "Option::is_none")]
    per_item: Option<Vec<PartCounts>>,
}

#[derive(Serialize, JsonSchema)]
struct LocalMemory {
    /// For one group.
    bytes: u64,
    /// Occupancy: how many groups a compute unit holds, leaving registers aside.
    groups_per_unit: Option<u64>,
}

#[derive(Serialize, JsonSchema)]
pub struct LineCounts<'a> {
    #[serde(flatten)]
    pub place: Place<'a>,
    pub metrics: Counts,
    /// Its part of the estimate. The lines' parts add up to that.
    #[serde(skip_serializing_if = "Option::is_none")]
    time_ns: Option<u64>,
}

/// One access, branch or barrier.
#[derive(Serialize, JsonSchema)]
struct SiteCounts<'a> {
    #[serde(flatten)]
    place: Place<'a>,
    column: u32,
    /// After macro expansion.
    text: &'a str,
    metrics: Counts,
}

#[derive(Serialize, JsonSchema)]
struct PhaseCounts<'a> {
    name: &'a str,
    metrics: Counts,
}

/// One group, or one work-item.
#[derive(Serialize, JsonSchema)]
struct PartCounts {
    #[serde(flatten)]
    ids: Ids,
    metrics: Counts,
}

#[derive(Serialize, JsonSchema)]
struct Unrecorded<'a> {
    #[serde(flatten)]
    place: Place<'a>,
    /// `untraceable`, `abandoned`, `narrowed` or `narrowed-local`.
    reason: &'static str,
    what: &'a str,
}

impl<'a> LaunchReport<'a> {
    pub fn new(analysis: &'a Analysis, breakdowns: &[Breakdown]) -> Self {
        let Analysis { launch, profile, model, .. } = analysis;
        let totals = profile.totals(launch);
        let local_bytes = local_bytes(launch);
        let line = |(line, metrics): (Line, Metrics)| LineCounts {
            place: Place { file: &launch.sources[line.file.0 as usize].name, line: line.number },
            metrics: Counts(metrics),
            time_ns: analysis.time_of(line),
        };
        let phase = |(name, metrics)| PhaseCounts { name, metrics: Counts(metrics) };
        let unrecorded = |gap: &'a Gap| Unrecorded {
            place: Place::new(launch, gap.at),
            reason: gap.reason.name(),
            what: &gap.what,
        };
        let if_asked =
            |breakdown| breakdowns.contains(&breakdown).then(|| parts(analysis, breakdown));
        Self {
            heading: Heading::new(launch),
            verdict: analysis.verdict(),
            estimate: analysis.estimate.as_ref().map(Estimate::new),
            gpus: None,
            outputs: launch
                .objects
                .iter()
                .filter_map(|object| Some((&*object.name, object.crc32?)))
                .collect(),
            local_memory: LocalMemory {
                bytes: local_bytes,
                groups_per_unit: model.resident_groups(launch.info.geometry.items(), local_bytes),
            },
            estimated_totals: launch.is_sampled().then(|| Counts(totals.scaled(analysis.scale()))),
            totals: Counts(totals),
            lines: analysis.lines().into_iter().map(line).collect(),
            sites: sites(analysis),
            phases: profile.phases(launch).into_iter().map(phase).collect(),
            watches: Values::all(launch, &values::watches(launch)),
            snapshots: Values::all(launch, &values::snapshots(launch)),
            findings: LaunchFinding::all(launch, &analysis.findings),
            notes: LaunchFinding::all(launch, &analysis.notes),
            unrecorded: launch.info.gaps.iter().map(unrecorded).collect(),
            caveats: caveats(launch),
            per_group: if_asked(Breakdown::Group),
            per_item: if_asked(Breakdown::Item),
        }
    }
}

/// Those that have any metric.
fn sites(analysis: &Analysis) -> Vec<SiteCounts<'_>> {
    let launch = &analysis.launch;
    let counts = |(id, cost)| {
        let site = launch.site(id);
        let mut metrics = Metrics::default();
        metrics.add(site.kind, cost);
        (!metrics.is_empty()).then(|| SiteCounts {
            place: Place::new(launch, site.at),
            column: site.at.column,
            text: &site.text,
            metrics: Counts(metrics),
        })
    };
    analysis.profile.sites().filter_map(counts).collect()
}

fn parts(analysis: &Analysis, breakdown: Breakdown) -> Vec<PartCounts> {
    let parts = breakdown.parts(analysis).map(|part| PartCounts {
        ids: Ids::new(&analysis.launch, part.group, part.item),
        metrics: Counts(part.metrics),
    });
    parts.collect()
}
