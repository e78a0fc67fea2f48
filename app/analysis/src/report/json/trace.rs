//! A whole trace.

use std::collections::BTreeMap;

use lanescope_trace::Timeline;
use lanescope_trace::timeline::CommandKind;
use schemars::JsonSchema;
use serde::Serialize;

use super::estimate::OnGpu;
use super::kernels::Kernel;
use super::launch::LaunchReport;
use super::program::{ProgramFinding, Schedule};
use super::ranking::Ranked;
use super::sweep::Sweep;
use crate::compare::GpuRow;
use crate::kernel_times::{KindTotal, totals_by_kind};
use crate::program::Program;
use crate::ranking::Ranking;
use crate::sweep::Results;
use crate::{Analysis, Breakdown, Model};

/// What `lanescope report --json` prints.
#[derive(Serialize, JsonSchema)]
pub struct Report<'a> {
    /// The hardware model under which everything but time is counted.
    model: &'a str,
    launches: Vec<LaunchReport<'a>>,
    kernels: Vec<Kernel>,
    /// About the whole program. Empty for a launch file, or when `@NAME` picks a launch.
    findings: Vec<ProgramFinding<'a>>,
    notes: Vec<ProgramFinding<'a>>,
    /// Null for a launch file.
    timeline: Option<TimelineReport<'a>>,
    /// For a trace of a sweep, unless `@NAME` picks a point.
    #[serde(skip_serializing_if = "Option::is_none")]
    sweep: Option<Sweep<'a>>,
}

/// When `@NAME` picks a launch, it has only the keys from `program` to `commands`.
#[derive(Serialize, JsonSchema)]
struct TimelineReport<'a> {
    /// The command line.
    program: &'a [String],
    /// Why the end may be missing.
    incomplete: Option<&'a str>,
    notes: &'a [String],
    devices: &'a [String],
    duration_ns: u64,
    /// By kind, such as `launch` or `write`.
    #[schemars(with = "BTreeMap<String, KindTotal>")]
    commands: BTreeMap<CommandKind, KindTotal>,
    /// Where the time went and what to try first, in words.
    #[serde(skip_serializing_if = "Option::is_none")]
    verdict: Option<&'a str>,
    /// The program's findings and its kernels' together: bugs first, and then by time saved.
    #[serde(skip_serializing_if = "Option::is_none")]
    ranking: Option<Vec<Ranked<'a>>>,
    #[serde(flatten)]
    schedule: Option<Schedule<'a>>,
}

impl<'a> Report<'a> {
    pub fn new(
        analyses: &'a [Analysis],
        timeline: Option<&'a Timeline>,
        model: &'a Model,
        breakdowns: &[Breakdown],
    ) -> Self {
        Self {
            model: &model.name,
            launches: analyses
                .iter()
                .map(|analysis| LaunchReport::new(analysis, breakdowns))
                .collect(),
            kernels: Kernel::all(analyses.iter().map(|analysis| &*analysis.launch), timeline),
            findings: Vec::new(),
            notes: Vec::new(),
            timeline: timeline.map(|timeline| TimelineReport {
                program: &timeline.program,
                incomplete: timeline.incomplete.as_deref(),
                notes: &timeline.notes,
                devices: &timeline.devices,
                duration_ns: timeline.end(),
                commands: totals_by_kind(timeline),
                verdict: None,
                ranking: None,
                schedule: None,
            }),
            sweep: None,
        }
    }

    /// Adds what was worked out about the timeline that the report was made with.
    pub fn add_program(&mut self, timeline: &'a Timeline, program: &'a Program, per_command: bool) {
        self.findings = ProgramFinding::all(timeline, &program.findings);
        self.notes = ProgramFinding::all(timeline, &program.notes);
        if let Some(report) = &mut self.timeline {
            report.schedule = Some(Schedule::new(timeline, program, per_command));
        }
    }

    /// `ranking` must be of the analyses and the program that the report has.
    pub fn add_ranking(&mut self, ranking: &'a Ranking) {
        if let Some(report) = &mut self.timeline {
            report.verdict = Some(&ranking.verdict);
            report.ranking = Some(ranking.entries.iter().map(Ranked::new).collect());
        }
    }

    /// `tables` has one for each launch.
    pub fn add_gpus(&mut self, tables: &'a [Vec<GpuRow>]) {
        for (launch, rows) in self.launches.iter_mut().zip(tables) {
            launch.gpus = Some(rows.iter().map(OnGpu::new).collect());
        }
    }

    pub fn add_sweep(&mut self, results: &'a Results, model: &'a Model) {
        self.sweep = Some(Sweep::new(results, model));
    }
}
