//! What was worked out about a whole program, for a terminal.

use std::collections::{BTreeMap, BTreeSet};
use std::io;

use codespan_reporting::term::termcolor::{Buffer, Color};
use lanescope_trace::Timeline;
use lanescope_trace::timeline::{CommandId, CommandKind, MemoryId};

use super::terminal::{render, say, styled, table};
use crate::program::{Finding, Load, Program};
use crate::words::{count, counted, duration};

/// The JSON report has them all.
const MOST_FINDINGS: usize = 30;
const MOST_IDS: usize = 8;

pub fn program_text(timeline: &Timeline, program: &Program, colour: bool) -> String {
    render(colour, |out| {
        loads(out, "device", &program.devices)?;
        if program.processes.len() > 1 || program.devices.is_empty() {
            loads(out, "process", &program.processes)?;
        }
        memories(out, timeline, program)?;
        if !program.critical_path.is_empty() {
            let path = format!(
                "The critical path by {} has {}, and takes {} of the {} from the first work to the last.\n",
                if program.knows_memories { "data" } else { "queues and events" },
                counted(program.critical_path.len() as u64, "command"),
                duration(program.critical_ns),
                duration(program.window.duration()),
            );
            say(out, &path)?;
        }
        program.findings.iter().take(MOST_FINDINGS).try_for_each(|found| finding(out, found))?;
        if program.findings.is_empty() {
            styled(out, Some(Color::Green), true, "  No findings in the program's schedule.\n")?;
        }
        for note in program.notes.iter().take(MOST_FINDINGS) {
            say(out, &format!("note: {}: {}", note.kind, note.message()))?;
        }
        let unshown =
            [&program.findings, &program.notes].map(|all| all.len().saturating_sub(MOST_FINDINGS));
        if unshown != [0, 0] {
            say(
                out,
                &format!(
                    "note: --json has {} more findings and {} more notes.",
                    unshown[0], unshown[1]
                ),
            )?;
        }
        program.caveats.iter().try_for_each(|caveat| say(out, &format!("note: {caveat}")))
    })
}

fn loads(out: &mut Buffer, noun: &str, loads: &[Load]) -> io::Result<()> {
    let mut rows = vec![[noun, "busy", "transfer", "idle"].map(String::from).to_vec()];
    rows.extend(loads.iter().map(|load| {
        let times = [load.busy_ns, load.transfer_ns, load.idle_ns].map(duration);
        std::iter::once(load.name.clone()).chain(times).collect()
    }));
    if loads.is_empty() { Ok(()) } else { table(out, &rows) }
}

fn numbers(all: impl ExactSizeIterator<Item = u32>) -> String {
    let more = if all.len() > MOST_IDS { ", …" } else { "" };
    all.take(MOST_IDS).map(|number| number.to_string()).collect::<Vec<_>>().join(", ") + more
}

/// Which memories each kernel reads and writes, by the weakest evidence of each launch.
fn memories(out: &mut Buffer, timeline: &Timeline, program: &Program) -> io::Result<()> {
    let mut kernels: BTreeMap<_, (u64, [BTreeSet<MemoryId>; 2])> = BTreeMap::new();
    for (id, command) in (0..).map(CommandId).zip(&timeline.commands) {
        let effects = program.effects.of(id);
        let evidence = effects.iter().map(|effect| effect.evidence).max();
        let Some(evidence) = evidence.filter(|_| command.kind == CommandKind::Launch) else {
            continue;
        };
        let (launches, [reads, writes]) = kernels.entry((&*command.name, evidence)).or_default();
        *launches += 1;
        reads.extend(
            effects.iter().filter(|effect| !effect.reads.is_empty()).map(|effect| effect.memory),
        );
        writes.extend(
            effects.iter().filter(|effect| !effect.writes.is_empty()).map(|effect| effect.memory),
        );
    }
    let mut rows = vec![
        ["kernel", "launches", "evidence", "reads memories", "writes memories"]
            .map(String::from)
            .to_vec(),
    ];
    rows.extend(kernels.into_iter().map(|((name, evidence), (launches, memories))| {
        let [reads, writes] = memories.map(|set| numbers(set.iter().map(|memory| memory.0)));
        vec![name.to_owned(), count(launches), evidence.to_string(), reads, writes]
    }));
    if rows.len() == 1 { Ok(()) } else { table(out, &rows) }
}

/// In the manner of a launch's findings.
fn finding(out: &mut Buffer, finding: &Finding) -> io::Result<()> {
    let (severity, colour) =
        if finding.kind.is_bug() { ("error", Color::Red) } else { ("warning", Color::Yellow) };
    styled(out, Some(colour), true, &format!("{severity}[{}]: {}", finding.kind, finding.cause))?;
    if !finding.example.is_empty() {
        say(out, &format!("--> commands {}", numbers(finding.example.iter().map(|id| id.0))))?;
    }
    say(out, &format!("= {}", finding.cost))?;
    finding.advice.iter().try_for_each(|advice| say(out, &format!("= help: {advice}")))?;
    styled(out, None, false, "")
}
