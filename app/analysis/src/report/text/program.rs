//! What was worked out about a whole program, for a terminal.

use std::collections::{BTreeMap, BTreeSet};

use lanescope_trace::Timeline;
use lanescope_trace::timeline::{CommandId, CommandKind, MemoryId};

use super::terminal::{BAD, GOOD, Terminal, WARNING};
use crate::program::{Finding, Load, Program};
use crate::words::{count, counted, duration};

/// The JSON report has them all.
const MOST_FINDINGS: usize = 30;
const MOST_IDS: usize = 8;

pub fn program_text(timeline: &Timeline, program: &Program, colour: bool) -> String {
    let mut out = Terminal::new(colour);
    // One device's load would only repeat the wall time, over another stretch of it.
    let has_devices = program.devices.len() > 1;
    let has_processes = program.processes.len() > 1 || program.devices.is_empty();
    if has_devices || has_processes {
        let window = duration(program.window.duration());
        out.say(&format!("Over the {window} from the first work to the last:"));
        loads(&mut out, "device", &program.devices);
    }
    if has_processes {
        loads(&mut out, "process", &program.processes);
    }
    memories(&mut out, timeline, program);
    if program.lacks_dependencies {
        out.say(
            "The trace shows no dependencies between commands, so the critical path is unknown.",
        );
        out.blank_line();
    } else if !program.critical_path.is_empty() {
        out.say(&format!(
            "The critical path by {} has {}, and takes {} of the {} from the first work to the last.",
            if program.knows_memories { "data" } else { "queues and events" },
            counted(program.critical_path.len() as u64, "command"),
            duration(program.critical_ns),
            duration(program.window.duration()),
        ));
        out.blank_line();
    }
    program.findings.iter().take(MOST_FINDINGS).for_each(|found| finding(&mut out, found));
    if program.findings.is_empty() {
        out.styled(GOOD, "  No findings in the program's schedule.");
        out.blank_line();
    }
    for note in program.notes.iter().take(MOST_FINDINGS) {
        out.note(&format!("{}: {}", note.kind, note.message()));
    }
    let more_findings = program.findings.len().saturating_sub(MOST_FINDINGS);
    let more_notes = program.notes.len().saturating_sub(MOST_FINDINGS);
    if more_findings + more_notes > 0 {
        out.note(&format!("--json has {more_findings} more findings and {more_notes} more notes."));
    }
    program.caveats.iter().for_each(|caveat| out.note(caveat));
    out.finish()
}

fn loads(out: &mut Terminal, noun: &str, loads: &[Load]) {
    let row = |load: &Load| {
        [
            load.name.clone(),
            duration(load.busy_ns),
            duration(load.transfer_ns),
            duration(load.idle_ns),
        ]
    };
    if !loads.is_empty() {
        out.table([noun, "busy", "transfer", "idle"], loads.iter().map(row));
    }
}

fn numbers(all: impl ExactSizeIterator<Item = u32>) -> String {
    let more = if all.len() > MOST_IDS { ", …" } else { "" };
    all.take(MOST_IDS).map(|number| number.to_string()).collect::<Vec<_>>().join(", ") + more
}

#[derive(Default)]
struct MemoryUse {
    launches: u64,
    reads: BTreeSet<MemoryId>,
    writes: BTreeSet<MemoryId>,
}

/// Which memories each kernel reads and writes, by the weakest evidence of each launch.
fn memories(out: &mut Terminal, timeline: &Timeline, program: &Program) {
    let mut kernels: BTreeMap<_, MemoryUse> = BTreeMap::new();
    for (id, command) in (0..).map(CommandId).zip(&timeline.commands) {
        let effects = program.effects.of(id);
        let evidence = effects.iter().map(|effect| effect.evidence).max();
        let Some(evidence) = evidence.filter(|_| command.kind == CommandKind::Launch) else {
            continue;
        };
        let used = kernels.entry((&*command.name, evidence)).or_default();
        used.launches += 1;
        for effect in effects {
            used.reads.extend((!effect.reads.is_empty()).then_some(effect.memory));
            used.writes.extend((!effect.writes.is_empty()).then_some(effect.memory));
        }
    }
    if kernels.is_empty() {
        return;
    }
    let rows = kernels.into_iter().map(|((name, evidence), used)| {
        let [reads, writes] =
            [used.reads, used.writes].map(|set| numbers(set.iter().map(|memory| memory.0)));
        [name.to_owned(), count(used.launches), evidence.to_string(), reads, writes]
    });
    out.table(["kernel", "launches", "evidence", "reads memories", "writes memories"], rows);
}

/// In the manner of a launch's findings.
fn finding(out: &mut Terminal, finding: &Finding) {
    let (severity, style) =
        if finding.kind.is_bug() { ("error", BAD) } else { ("warning", WARNING) };
    out.styled(style, &format!("{severity}[{}]: {}", finding.kind, finding.cause));
    if !finding.example.is_empty() {
        let noun = if finding.example.len() == 1 { "command" } else { "commands" };
        out.say(&format!("--> {noun} {}", numbers(finding.example.iter().map(|id| id.0))));
    }
    out.say(&format!("= {}", finding.cost));
    finding.advice.iter().for_each(|advice| out.say(&format!("= help: {advice}")));
    out.blank_line();
}
