//! A whole program's commands and kernels, for a terminal.

use lanescope_trace::Timeline;

use super::terminal::{TITLE, Terminal, WARNING};
use crate::kernel_times::{KernelRow, kernels, totals_by_kind};
use crate::schedule::names::shortened;
use crate::words::{bytes, count, counted, duration};

pub fn timeline_text(timeline: &Timeline, colour: bool) -> String {
    let mut out = Terminal::new(colour);
    heading(&mut out, timeline);
    tables(&mut out, timeline);
    out.finish()
}

pub(super) fn heading(out: &mut Terminal, timeline: &Timeline) {
    let commands = counted(timeline.commands.len() as u64, "command");
    let program = timeline.program.join(" ");
    out.styled(TITLE, &format!("{program}: {commands} in {}", duration(timeline.end())));
    if let Some(reason) = &timeline.incomplete {
        out.styled(WARNING, &format!("  Incomplete: {reason}."));
    }
    if !timeline.devices.is_empty() {
        out.say(&format!("Measured on {}.", timeline.devices.join(", ")));
    }
    timeline.notes.iter().for_each(|note| out.note(note));
    out.blank_line();
}

pub(super) fn tables(out: &mut Terminal, timeline: &Timeline) {
    command_table(out, timeline);
    kernel_table(out, &kernels(timeline));
}

fn command_table(out: &mut Terminal, timeline: &Timeline) {
    let unless_zero =
        |value, words: fn(u64) -> String| if value > 0 { words(value) } else { String::new() };
    let rows = totals_by_kind(timeline).into_iter().map(|(kind, total)| {
        let host = unless_zero(total.host_ns, duration);
        let device = unless_zero(total.device_ns, duration);
        [kind.to_string(), count(total.count), unless_zero(total.bytes, bytes), host, device]
    });
    out.table(["command", "count", "moved", "in calls", "on devices"], rows);
}

fn kernel_table(out: &mut Terminal, kernels: &[KernelRow]) {
    if kernels.is_empty() {
        return;
    }
    let rows = kernels.iter().map(|row| {
        let median =
            row.timing.as_ref().map_or(String::new(), |timing| duration(timing.median_ns()));
        let traced = count(row.traced.len() as u64);
        [shortened(&row.name), count(row.count), duration(row.total_ns), median, traced]
    });
    out.table(["kernel", "launches", "total", "median", "traced"], rows);
    for row in kernels {
        for reason in &row.untraced {
            out.note(&format!("`{}` was not traced: {reason}", row.name));
        }
    }
}
