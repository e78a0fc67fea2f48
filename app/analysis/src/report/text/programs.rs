//! A comparison of two programs, for a terminal.

use lanescope_trace::Timeline;

use super::terminal::{TITLE, Terminal};
use crate::compare::{Activity, KernelPair, ProgramComparison};
use crate::schedule::names::shortened;
use crate::words::{bytes, count, duration};

pub fn programs_text(
    timelines: [&Timeline; 2],
    comparison: &ProgramComparison,
    colour: bool,
) -> String {
    let mut out = Terminal::new(colour);
    for (side, timeline) in ["A", "B"].into_iter().zip(timelines) {
        out.styled(TITLE, &format!("{side}: {}", timeline.program.join(" ")));
    }
    out.say(&comparison.verdict);
    if comparison.bytes_moved != [0; 2] {
        let [a, b] = comparison.bytes_moved;
        out.say(&format!("A moves {}, and B {}.", bytes(a), bytes(b)));
    }
    comparison.caveats.iter().for_each(|caveat| out.note(caveat));
    out.blank_line();
    let parts = comparison.parts.iter().map(|part| {
        let counts = (part.activity != Activity::Idle).then_some(part.count);
        row(part.activity.name(), counts, part.elapsed_ns)
    });
    out.table(heading("elapsed"), parts.chain([row("whole", None, comparison.duration_ns)]));
    kernel_table(&mut out, &comparison.kernels);
    out.finish()
}

fn heading(first: &str) -> [&str; 6] {
    [first, "in A", "in B", "A", "B", "change"]
}

fn row(name: &str, counts: Option<[u64; 2]>, times: [u64; 2]) -> [String; 6] {
    let [in_a, in_b] = counts.map(|counts| counts.map(count)).unwrap_or_default();
    let [a, b] = times.map(|time| if time == 0 { "-".to_owned() } else { duration(time) });
    [shortened(name), in_a, in_b, a, b, ProgramComparison::change(times)]
}

fn kernel_table(out: &mut Terminal, kernels: &[KernelPair]) {
    if kernels.is_empty() {
        return;
    }
    let rows = kernels.iter().map(|pair| row(&pair.name, Some(pair.count), pair.total_ns));
    out.table(heading("kernel"), rows);
    for pair in kernels {
        for (side, members) in ["A", "B"].into_iter().zip(&pair.members) {
            if members.iter().any(|name| **name != pair.name) {
                let names: Vec<_> = members.iter().map(|name| shortened(name)).collect();
                out.say(&format!(
                    "In {side}, `{}` is `{}`.",
                    shortened(&pair.name),
                    names.join("`, `")
                ));
            }
        }
    }
}
