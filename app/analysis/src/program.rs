//! What a whole program did: where its time went, what each command touched, what depends on what,
//! how busy each device was, and what is wrong with the schedule.

use std::sync::Arc;
use std::time::Instant;

use lanescope_trace::timeline::{CommandId, Span};
use lanescope_trace::{Launch, Timeline};

use crate::findings::{self, ProgramSearch};
pub use crate::findings::{ProgramFinding as Finding, Saving, Share};
pub use crate::operators::{Operator, operators};
use crate::schedule::{
    Dependencies, MOST_LIVE, Repeats, Schedule, Stretches, command_ids, load, path,
};
pub use crate::schedule::{
    Edge, Effect, Evidence, HostTime, Load, Part, PerCommand, Reason, Steps, WallTime,
};
use crate::words::counted;

#[non_exhaustive]
pub struct Program {
    /// From the program's start to its end.
    pub wall_time: WallTime,
    /// None if its launches do not repeat.
    pub steps: Option<Steps>,
    /// What each command reads and writes.
    pub effects: PerCommand<Effect>,
    /// The edges into each command from those whose data it depends on.
    pub dependencies: PerCommand<Edge>,
    /// The edges into each command from those that the program made it wait for.
    pub(crate) orderings: PerCommand<Edge>,
    /// Whether `dependencies` can be known. If not, as in an imported timeline, [`Self::graph`]
    /// falls back on `orderings`.
    pub knows_memories: bool,
    /// Whether the trace has several pieces of work and says nothing of their order, as JAX's on a CPU does.
    pub lacks_dependencies: bool,
    /// By command: the most edges on any path to it in [`Self::graph`].
    pub levels: Vec<u32>,
    /// The path through [`Self::graph`] with the most measured device time, first command first.
    /// It is empty if the trace lacks dependencies.
    pub critical_path: Vec<CommandId>,
    pub critical_ns: u64,
    /// From the first work on any device to the last. Loads are measured within it.
    pub window: Span,
    /// In the order of the timeline's devices.
    pub devices: Vec<Load>,
    /// Processes or ranks, in the order of their tracks.
    pub processes: Vec<Load>,
    /// By memory, such as "buffer 2 (`out` of `scale`)".
    pub memory_names: Vec<String>,
    /// Races first, then by cost.
    pub findings: Vec<Finding>,
    /// What is small, or cannot be told for sure.
    pub notes: Vec<Finding>,
    /// What was not looked at, as sentences.
    pub caveats: Vec<String>,
}

impl Program {
    /// `launches` are those of the timeline's trace.
    pub fn new(timeline: &Timeline, launches: &[Arc<Launch>]) -> Self {
        let start = Instant::now();
        let schedule = Schedule::new(timeline, launches);
        let stretches = Stretches::new(timeline);
        let steps = Steps::find(timeline, &stretches);
        let repeats = Repeats::new(&schedule);
        let dependencies = Dependencies::new(&schedule, &repeats.round_trips);
        let load::Loads { window, devices, processes } = load::loads(timeline);
        let mut all = findings::in_program(&ProgramSearch {
            schedule: &schedule,
            dependencies: &dependencies,
            repeats: &repeats,
            processes: &processes,
            stretches: &stretches,
            steps: steps.as_ref(),
        });
        all.sort_by_key(Finding::rank);
        let (notes, findings) = all.into_iter().partition(|finding| finding.is_note);
        let caveats = caveats(&schedule, &dependencies);
        let Schedule { effects, order, knows_memories, memory_names, .. } = schedule;
        let graph = if knows_memories { &dependencies.edges } else { &order.edges };
        let work = || command_ids(timeline).filter(|&id| timeline.command(id).run.is_some());
        let lacks_dependencies =
            !knows_memories && work().nth(1).is_some() && work().all(|id| graph.of(id).is_empty());
        let (critical_path, critical_ns) = match lacks_dependencies {
            true => Default::default(),
            false => path::longest(timeline, &order.sequence, graph),
        };
        tracing::info!("analysed {} commands in {:.1?}", timeline.commands.len(), start.elapsed());
        Self {
            wall_time: WallTime::new(&stretches, Span { start: 0, end: timeline.end() }),
            steps,
            levels: path::levels(&order.sequence, graph),
            effects,
            dependencies: dependencies.edges,
            orderings: order.edges,
            knows_memories,
            lacks_dependencies,
            critical_path,
            critical_ns,
            window,
            devices,
            processes,
            memory_names,
            findings,
            notes,
            caveats,
        }
    }

    /// The edges of the task graph. It has no cycles.
    pub fn graph(&self) -> &PerCommand<Edge> {
        if self.knows_memories { &self.dependencies } else { &self.orderings }
    }
}

fn caveats(schedule: &Schedule, dependencies: &Dependencies) -> Vec<String> {
    let is_guessed = |&id: &CommandId| {
        schedule.effects.of(id).iter().any(|effect| effect.evidence == Evidence::Signature)
    };
    let guessed = command_ids(schedule.timeline).filter(is_guessed).count() as u64;
    let incomplete = dependencies.is_incomplete.iter().filter(|&&flag| flag).count() as u64;
    let caveats = [
        (guessed > 0).then(|| format!(
            "For {}, what is read and written comes from the signature, so fusion was not looked for there. \
             `record --count` traces more launches.",
            counted(guessed, "launch")
        )),
        (incomplete > 0).then(|| format!(
            "For {}, only the latest {} reads and writes of a memory were looked at for dependencies and races.",
            counted(incomplete, "command"),
            MOST_LIVE
        )),
        schedule.traces.is_exhausted().then(|| {
            "There were too many pairs of launches to compare them all address by address.".to_owned()
        }),
    ];
    caveats.into_iter().flatten().collect()
}
