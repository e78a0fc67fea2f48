//! Reads of a buffer or an image that no earlier command of the program has written.

use std::collections::BTreeMap;
use std::ops::Range;

use lanescope_trace::timeline::{Command, CommandId, CommandKind, MemoryKind};
use lanescope_trace::{Op, Timeline};

use crate::findings::facts::{Facts, Wording};
use crate::findings::manual::{Example, ManualEntry};
use crate::findings::program_search::{CommandSets, FoundInProgram, ProgramSearch, Saving};
use crate::findings::rule::{Check, Finder};
use crate::schedule::flags::{COPY_HOST_PTR, USE_HOST_PTR};
use crate::schedule::{Effect, Schedule, command_ids, names, overlap, unwritten};
use crate::words::counted;

pub const CHECK: Check = Check { find: Finder::Program(find), manual: MANUAL };

const MANUAL: ManualEntry = ManualEntry {
    found_when: "A traced launch reads a part of a buffer or an image that neither it nor an earlier command has \
        written, or the host reads back a range of which nothing has been written.",
    note_when: None,
    example: Example::Program {
        diff: "
 cl_mem sums = clCreateBuffer(context, CL_MEM_READ_WRITE, bytes, NULL, NULL);
+clEnqueueFillBuffer(queue, sums, &zero, sizeof zero, 0, bytes, 0, NULL, NULL);
 clEnqueueNDRangeKernel(queue, add_up, 1, NULL, &n, NULL, 0, NULL, NULL);",
        message: || {
            let facts = NeverWritten {
                reader: "`add_up`".to_owned(),
                memory: "buffer 1 (`sums` of `add_up`)".to_owned(),
                read: Some("`sums[0]` at add_up.cl:3".to_owned()),
                commands: 1,
            };
            facts.wording().for_manual()
        },
    },
};

/// Past this many separate ranges, all between them counts as written.
const MOST_RANGES: usize = 256;

#[derive(Debug)]
struct NeverWritten {
    reader: String,
    memory: String,
    /// For a launch: what it reads, and where.
    read: Option<String>,
    commands: u64,
}

/// Whether something may write to memories without the timeline showing it.
fn has_unseen_writers(timeline: &Timeline) -> bool {
    timeline.memory_flags.len() != timeline.memories.len()
        || timeline.notes.iter().any(|note| note.ends_with("are not recorded."))
        || timeline.commands.iter().any(|command| &*command.name == "clEnqueueNativeKernel")
}

fn find(search: &ProgramSearch) -> Vec<FoundInProgram> {
    let schedule = search.schedule;
    let timeline = schedule.timeline;
    if has_unseen_writers(timeline) {
        return Vec::new();
    }
    let at_start = timeline.memories.iter().zip(&timeline.memory_flags).map(|(memory, flags)| {
        let is_filled =
            memory.kind == MemoryKind::Shared || flags & (USE_HOST_PTR | COPY_HOST_PTR) != 0;
        Vec::from_iter(is_filled.then_some(0..u64::MAX))
    });
    let mut written = Vec::from_iter(at_start);
    let mut found = BTreeMap::<_, (Option<String>, Vec<CommandId>)>::new();
    for (id, command) in command_ids(timeline).zip(&timeline.commands) {
        let effects = schedule.effects.of(id);
        // One that waits for a user event may run after later commands.
        let runs_in_turn = command.waits.iter().all(|&earlier| earlier < id);
        for effect in effects.iter().filter(|_| runs_in_turn) {
            // Two arguments may be one memory.
            let is_shared = effects.iter().filter(|other| other.root == effect.root).count() > 1;
            if let Some(read) =
                unwritten_read(schedule, command, effect, &written[effect.root.index()])
                    .filter(|_| !is_shared)
            {
                found
                    .entry((effect.memory, names::of_command(command)))
                    .or_insert((read, Vec::new()))
                    .1
                    .push(id);
            }
        }
        for effect in effects {
            add(
                &mut written[effect.root.index()],
                if command.is_writable { effect.range() } else { effect.writes.clone() },
            );
        }
    }
    let describe = |((memory, reader), (read, commands)): (
        (lanescope_trace::timeline::MemoryId, _),
        (_, Vec<_>),
    )| {
        let memory = schedule.memory_names[memory.index()].clone();
        let facts = NeverWritten { reader, memory, read, commands: commands.len() as u64 };
        FoundInProgram::new(facts, CommandSets::new(commands.chunks(1)), Saving::default())
    };
    found.into_iter().map(describe).collect()
}

/// The outer None is that there is none, and the inner one that it is the host's.
fn unwritten_read(
    schedule: &Schedule,
    command: &Command,
    effect: &Effect,
    written: &[Range<u64>],
) -> Option<Option<String>> {
    let reads = &effect.reads;
    if reads.is_empty()
        || written.iter().any(|own| own.start <= reads.start && reads.end <= own.end)
    {
        return None;
    }
    let is_untouched = !written.iter().any(|own| overlap(own, reads));
    if command.kind == CommandKind::Read {
        return is_untouched.then_some(None);
    }
    let (index, object) = effect.own_accesses(command)?;
    let traces = &schedule.traces;
    let is_written = |bytes: Range<u64>| {
        written.iter().any(|own| {
            overlap(
                own,
                &(effect.base.saturating_add(bytes.start)..effect.base.saturating_add(bytes.end)),
            )
        })
    };
    let witness = match traces.first_image_access(index, object, Op::Load) {
        Some(read) => Some(read).filter(|_| {
            is_untouched && traces.first_image_access(index, object, Op::Store).is_none()
        }),
        None => unwritten::first_read(
            traces.launch(index),
            traces.footprints(index),
            object,
            is_written,
        ),
    };
    witness.map(|witness| Some(names::of_access(traces.launch(index), witness)))
}

fn add(ranges: &mut Vec<Range<u64>>, mut new: Range<u64>) {
    if new.is_empty() {
        return;
    }
    let is_full = ranges.len() >= MOST_RANGES;
    let touched = new.clone();
    for own in
        ranges.extract_if(.., |own| is_full || own.start <= touched.end && touched.start <= own.end)
    {
        new = new.start.min(own.start)..new.end.max(own.end);
    }
    ranges.push(new);
}

impl Facts for NeverWritten {
    fn wording(&self) -> Wording {
        let Self { reader, memory, read, commands } = self;
        let cause = match read {
            Some(read) => {
                format!("{reader} reads {read}, but nothing has written that part of {memory}.")
            }
            None => {
                format!("The host reads back {memory}, but nothing has written that part of it.")
            }
        };
        Wording {
            cause,
            cost: format!(
                "This affects {}. New memory holds whatever was there before, and is not always zeros.",
                counted(*commands, "command")
            ),
            advice: Some(
                "Fill or write it first, or have the kernel set each element before it reads it."
                    .to_owned(),
            ),
        }
    }
}
