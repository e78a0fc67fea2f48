//! Memories that a program uses in ways whose results are undefined.

use std::collections::BTreeMap;

use lanescope_trace::Op;
use lanescope_trace::timeline::{Command, CommandId, MemoryId, MemoryKind};

use super::mapped::Mappings;
use super::misuse::{How, Misuse};
use crate::findings::facts::Facts;
use crate::findings::manual::{Example, ManualEntry};
use crate::findings::program_search::{CommandSets, FoundInProgram, ProgramSearch, Saving};
use crate::findings::rule::{Check, Finder};
use crate::schedule::flags::{READ_ONLY, WRITE_ONLY};
use crate::schedule::{Effect, Schedule, command_ids, names};

pub const CHECK: Check = Check { find: Finder::Program(find), manual: MANUAL };

const MANUAL: ManualEntry = ManualEntry {
    found_when: "A program breaks one of these rules:

- A traced launch writes a memory that is `CL_MEM_READ_ONLY`, or reads one that is `CL_MEM_WRITE_ONLY`.
- A command writes what the host has mapped, or reads what it has mapped for writing.
- One image is both an input and an output of a launch.
- The source of a `clEnqueueWriteBuffer` that does not block has changed when the host first waits or polls. That \
        is not looked for once a program uses callbacks.",
    note_when: Some("Only a launch's signature shows that it may touch what is mapped."),
    example: Example::Program {
        diff: "
 float *view = clEnqueueMapBuffer(queue, values, CL_TRUE, CL_MAP_READ, 0, bytes, 0, NULL, NULL, NULL);
+clEnqueueUnmapMemObject(queue, values, view, 0, NULL, NULL);
 clEnqueueNDRangeKernel(queue, step, 1, NULL, &n, NULL, 0, NULL, NULL);",
        message: || {
            let how = How::WhileMapped { writes: true, is_mapped_for_writing: false, is_sure: true };
            let memory = "buffer 0 (`values` of `step`)".to_owned();
            Misuse { how, command: "`step`".to_owned(), memory, commands: 1 }.wording().for_manual()
        },
    },
};

fn find(search: &ProgramSearch) -> Vec<FoundInProgram> {
    let schedule = search.schedule;
    let timeline = schedule.timeline;
    let mut mappings = Mappings::default();
    // Each is named with its first memory, as a loop may make a new one each time.
    let mut found = BTreeMap::<_, (MemoryId, Vec<CommandId>)>::new();
    for (id, command) in command_ids(timeline).zip(&timeline.commands) {
        let effects = schedule.effects.of(id);
        for effect in effects {
            let kind = timeline.memories[effect.memory.index()].kind;
            let is_read_too =
                |other: &Effect| other.memory == effect.memory && other.writes.is_empty();
            let is_in_and_out = kind == MemoryKind::Image
                && effect.argument.is_some()
                && !effect.writes.is_empty()
                && effects.iter().any(is_read_too);
            let hows = [
                against_flags(schedule, command, effect),
                // Shared memory that is fine-grained may be used while it is mapped.
                (kind != MemoryKind::Shared).then(|| mappings.follow(command, effect)).flatten(),
                is_in_and_out.then_some(How::ImageInAndOut),
                command.source_changed.then_some(How::SourceChanged),
            ];
            for how in hows.into_iter().flatten() {
                let (_, commands) = found
                    .entry((how, names::of_command(command)))
                    .or_insert((effect.memory, Vec::new()));
                commands.extend((commands.last() != Some(&id)).then_some(id));
            }
        }
    }
    let describe = |((how, command), (memory, commands)): (_, (MemoryId, Vec<_>))| {
        let memory = schedule.memory_names[memory.index()].clone();
        let facts = Misuse { how, command, memory, commands: commands.len() as u64 };
        FoundInProgram::new(facts, CommandSets::new(commands.chunks(1)), Saving::default())
    };
    found.into_iter().map(describe).collect()
}

fn against_flags(schedule: &Schedule, command: &Command, effect: &Effect) -> Option<How> {
    let (index, object) = effect.own_accesses(command)?;
    let writes = match schedule.timeline.memory_flags.get(effect.memory.index())?
        & (READ_ONLY | WRITE_ONLY)
    {
        READ_ONLY => true,
        WRITE_ONLY => false,
        _ => return None,
    };
    let traces = &schedule.traces;
    let in_image =
        || traces.first_image_access(index, object, if writes { Op::Store } else { Op::Load });
    let witness = traces.first_access(index, object, writes).or_else(in_image)?;
    Some(How::AgainstFlags { writes, access: names::of_access(traces.launch(index), witness) })
}
