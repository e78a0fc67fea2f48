//! A comparison of two programs, for scripts and for a terminal.

use std::io;

use codespan_reporting::term::termcolor::{Buffer, Color};
use lanescope_trace::Timeline;
use serde_json::{Map, Value, json};

use super::terminal::{render, say, styled, table};
use crate::compare::{Activity, KernelPair, ProgramComparison, ProgramPart};
use crate::words::{bytes, count, duration};

/// A C++ kernel's name can fill a screen. The JSON has all of it.
const LONGEST_NAME: usize = 64;

pub fn programs_json(timelines: [&Timeline; 2], comparison: &ProgramComparison) -> Value {
    let pair = |[a, b]: [u64; 2]| json!({ "a": a, "b": b });
    let [a, b] = timelines.map(|timeline| {
        json!({ "program": timeline.program, "devices": timeline.devices, "incomplete": timeline.incomplete })
    });
    let part = |part: &ProgramPart| {
        let ProgramPart { activity, elapsed_ns, summed_ns, count } = *part;
        let fields = json!({ "elapsed_ns": pair(elapsed_ns), "summed_ns": pair(summed_ns), "count": pair(count) });
        (activity.to_string(), fields)
    };
    let kernel = |row: &KernelPair| {
        let [a, b] =
            row.members.each_ref().map(|names| names.iter().map(|name| &**name).collect::<Value>());
        json!({ "name": row.name, "count": pair(row.count), "total_ns": pair(row.total_ns), "members": { "a": a, "b": b } })
    };
    json!({
        "a": a,
        "b": b,
        "verdict": comparison.verdict,
        "duration_ns": pair(comparison.duration_ns),
        "parts": comparison.parts.iter().map(part).collect::<Map<_, _>>(),
        "bytes_moved": pair(comparison.bytes_moved),
        "kernels": comparison.kernels.iter().map(kernel).collect::<Value>(),
        "caveats": comparison.caveats,
        "regressions": comparison.regressions,
    })
}

pub fn programs_text(
    timelines: [&Timeline; 2],
    comparison: &ProgramComparison,
    colour: bool,
) -> String {
    render(colour, |out| {
        for (side, timeline) in ["A", "B"].into_iter().zip(timelines) {
            styled(
                out,
                Some(Color::Cyan),
                true,
                &format!("{side}: {}", timeline.program.join(" ")),
            )?;
        }
        say(out, &comparison.verdict)?;
        if comparison.bytes_moved != [0; 2] {
            let [a, b] = comparison.bytes_moved;
            say(out, &format!("A moves {}, and B {}.", bytes(a), bytes(b)))?;
        }
        comparison.caveats.iter().try_for_each(|caveat| say(out, &format!("note: {caveat}")))?;
        styled(out, None, false, "")?;
        let parts = comparison.parts.iter().map(|part| {
            row(
                part.activity.name(),
                Some(part.count).filter(|_| part.activity != Activity::Idle),
                part.elapsed_ns,
            )
        });
        let whole = row("whole", None, comparison.duration_ns);
        table(
            out,
            &[heading("elapsed")].into_iter().chain(parts).chain([whole]).collect::<Vec<_>>(),
        )?;
        kernel_table(out, &comparison.kernels)
    })
}

fn heading(first: &str) -> Vec<String> {
    [first, "in A", "in B", "A", "B", "change"].map(String::from).into()
}

fn row(name: &str, counts: Option<[u64; 2]>, times: [u64; 2]) -> Vec<String> {
    let time = |time| if time == 0 { "-".to_owned() } else { duration(time) };
    let counts = counts.map(|counts| counts.map(count)).unwrap_or_default();
    [short(name)]
        .into_iter()
        .chain(counts)
        .chain(times.map(time))
        .chain([ProgramComparison::change(times)])
        .collect()
}

fn short(name: &str) -> String {
    name.char_indices()
        .nth(LONGEST_NAME)
        .map_or(name.to_owned(), |(at, _)| format!("{}…", &name[..at]))
}

fn kernel_table(out: &mut Buffer, kernels: &[KernelPair]) -> io::Result<()> {
    if kernels.is_empty() {
        return Ok(());
    }
    let rows = kernels.iter().map(|pair| row(&pair.name, Some(pair.count), pair.total_ns));
    table(out, &[heading("kernel")].into_iter().chain(rows).collect::<Vec<_>>())?;
    for pair in kernels {
        for (side, members) in ["A", "B"].into_iter().zip(&pair.members) {
            if members.iter().any(|name| **name != pair.name) {
                let names: Vec<_> = members.iter().map(|name| short(name)).collect();
                say(
                    out,
                    &format!("In {side}, `{}` is `{}`.", short(&pair.name), names.join("`, `")),
                )?;
            }
        }
    }
    Ok(())
}
