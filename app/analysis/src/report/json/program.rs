//! What was worked out about a whole program. Commands and memories go by their rows in the trace.

use std::collections::BTreeSet;
use std::ops::Range;

use lanescope_trace::Timeline;
use lanescope_trace::timeline::{CommandId, CommandKind};
use schemars::JsonSchema;
use serde::Serialize;

use super::common::kind_schema;
use super::wall_time::{Operator, Steps, WallTime};
use crate::Kind;
use crate::findings::Imbalance;
use crate::program::{self, Finding, Program};
use crate::schedule::command_ids;

/// A list of commands stops after this many.
const MOST_IDS: usize = 1000;

fn ids(commands: &[CommandId]) -> Vec<u32> {
    commands.iter().take(MOST_IDS).map(|id| id.0).collect()
}

#[derive(Serialize, JsonSchema)]
pub struct ProgramFinding<'a> {
    #[schemars(schema_with = "kind_schema")]
    kind: Kind,
    /// The cause, the cost and the advice.
    message: String,
    /// Occurrences.
    count: u64,
    kernels: BTreeSet<&'a str>,
    /// The commands of the first occurrence, by their rows in the trace.
    example: Vec<u32>,
    /// Those of all occurrences. It stops after 1,000.
    commands: Vec<u32>,
    saving: Saving,
    /// For an imbalance: one for each device or rank.
    #[serde(skip_serializing_if = "Option::is_none")]
    shares: Option<Vec<Share<'a>>>,
    /// For an imbalance: the fewest of them that would do as well as all do now.
    #[serde(skip_serializing_if = "Option::is_none")]
    enough: Option<usize>,
}

/// What mending would save, over all occurrences. What does not apply is 0.
#[derive(Serialize, JsonSchema)]
struct Saving {
    /// Estimated from measured times.
    ns: u64,
    launches: u64,
    bytes: u64,
}

#[derive(Serialize, JsonSchema)]
struct Share<'a> {
    name: &'a str,
    busy_ns: u64,
    /// Its part of the work, from 0 to 1.
    now: f64,
    /// The part with which all would finish together.
    suggested: f64,
}

impl<'a> ProgramFinding<'a> {
    pub fn all(timeline: &'a Timeline, findings: &'a [Finding]) -> Vec<Self> {
        findings.iter().map(|finding| Self::new(timeline, finding)).collect()
    }

    fn new(timeline: &'a Timeline, finding: &'a Finding) -> Self {
        let commands = finding.commands.iter().map(|&id| timeline.command(id));
        let launches = commands.filter(|command| command.kind == CommandKind::Launch);
        let saving = finding.saving;
        let imbalance = finding.facts.downcast::<Imbalance>();
        let share = |share: &'a program::Share| Share {
            name: &share.name,
            busy_ns: share.busy_ns,
            now: share.now,
            suggested: share.suggested,
        };
        Self {
            kind: finding.kind,
            message: finding.message(),
            count: finding.count,
            kernels: launches.map(|launch| &*launch.name).collect(),
            example: ids(&finding.example),
            commands: ids(&finding.commands),
            saving: Saving { ns: saving.ns, launches: saving.launches, bytes: saving.bytes },
            shares: imbalance.map(|facts| facts.shares.iter().map(share).collect()),
            enough: imbalance.map(Imbalance::enough),
        }
    }
}

#[derive(Serialize, JsonSchema)]
pub struct Schedule<'a> {
    /// Where the whole program's time went.
    wall_time: WallTime<'a>,
    /// Null if the launches do not repeat.
    steps: Option<Steps<'a>>,
    /// The host's calls that caused work on a device, the most first.
    operators: Vec<Operator>,
    load: Loads<'a>,
    critical_path: CriticalPath,
    /// What was not looked at, in words.
    caveats: &'a [String],
    /// With `--per-command`.
    #[serde(skip_serializing_if = "Option::is_none")]
    per_command: Option<Vec<Command<'a>>>,
}

#[derive(Serialize, JsonSchema)]
struct Loads<'a> {
    /// From the first work on any device to the last.
    window_ns: u64,
    devices: Vec<Load<'a>>,
    processes: Vec<Load<'a>>,
}

/// The three times add up to `window_ns`.
#[derive(Serialize, JsonSchema)]
struct Load<'a> {
    name: &'a str,
    busy_ns: u64,
    transfer_ns: u64,
    idle_ns: u64,
}

/// The chain of dependencies with the most measured time.
#[derive(Serialize, JsonSchema)]
struct CriticalPath {
    ns: u64,
    count: usize,
    /// It stops after 1,000.
    commands: Vec<u32>,
}

#[derive(Serialize, JsonSchema)]
struct Command<'a> {
    kind: &'static str,
    name: &'a str,
    /// The most edges on any path to it in the task graph.
    level: u32,
    uses: Vec<Use>,
    /// The commands whose data it depends on.
    depends_on: Vec<Edge>,
    /// The commands that the program made it wait for.
    waits_for: Vec<Edge>,
}

#[derive(Serialize, JsonSchema)]
struct Use {
    memory: u32,
    /// The outermost memory that `memory` is part of.
    root: u32,
    /// For a launch: the parameter's index.
    argument: Option<u32>,
    /// `read`, `write` or `read-write`.
    usage: &'static str,
    /// The start and the end, in bytes of `root`.
    reads: Option<[u64; 2]>,
    writes: Option<[u64; 2]>,
    /// `call`, `traced`, `repeat`, `sampled` or `signature`.
    evidence: &'static str,
}

#[derive(Serialize, JsonSchema)]
struct Edge {
    command: u32,
    /// Such as `read-after-write` or `queue`.
    reason: &'static str,
    memory: Option<u32>,
    /// False for a dependency that nothing enforces.
    ordered: bool,
}

impl<'a> Schedule<'a> {
    pub fn new(timeline: &'a Timeline, program: &'a Program, per_command: bool) -> Self {
        let load = |load: &'a program::Load| Load {
            name: &load.name,
            busy_ns: load.busy_ns,
            transfer_ns: load.transfer_ns,
            idle_ns: load.idle_ns,
        };
        let commands = command_ids(timeline).map(|id| Command::new(timeline, program, id));
        Self {
            wall_time: WallTime::new(&program.wall_time),
            steps: program.steps.as_ref().map(Steps::new),
            operators: program::operators(timeline).iter().map(Operator::new).collect(),
            load: Loads {
                window_ns: program.window.duration(),
                devices: program.devices.iter().map(load).collect(),
                processes: program.processes.iter().map(load).collect(),
            },
            critical_path: CriticalPath {
                ns: program.critical_ns,
                count: program.critical_path.len(),
                commands: ids(&program.critical_path),
            },
            caveats: &program.caveats,
            per_command: per_command.then(|| commands.collect()),
        }
    }
}

impl<'a> Command<'a> {
    fn new(timeline: &'a Timeline, program: &Program, id: CommandId) -> Self {
        let bounds = |range: &Range<u64>| (!range.is_empty()).then_some([range.start, range.end]);
        let used = |effect: &program::Effect| Use {
            memory: effect.memory.0,
            root: effect.root.0,
            argument: effect.argument,
            usage: effect.usage().name(),
            reads: bounds(&effect.reads),
            writes: bounds(&effect.writes),
            evidence: effect.evidence.name(),
        };
        let edge = |edge: &program::Edge| Edge {
            command: edge.from.0,
            reason: edge.reason.name(),
            memory: edge.memory.map(|memory| memory.0),
            ordered: edge.is_ordered,
        };
        let command = timeline.command(id);
        Self {
            kind: command.kind.name(),
            name: &command.name,
            level: program.levels[id.index()],
            uses: program.effects.of(id).iter().map(used).collect(),
            depends_on: program.dependencies.of(id).iter().map(edge).collect(),
            waits_for: program.orderings.of(id).iter().map(edge).collect(),
        }
    }
}
