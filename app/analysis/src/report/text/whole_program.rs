//! The report on a whole program, for a terminal: first where the time went and what to try.

use lanescope_trace::Timeline;

use super::program::program_text;
use super::terminal::{BOLD, Terminal};
use super::timeline;
use crate::program::{HostTime, Part, Program, WallTime, operators};
use crate::ranking::{Entry, Ranking};
use crate::schedule::names::shortened;
use crate::words::{about, count, duration};

/// The JSON report has more of each.
const MOST_CALLS: usize = 4;
const MOST_ROWS: usize = 10;

/// It includes [`super::timeline_text`] and [`program_text`].
pub fn whole_program_text(
    timeline: &Timeline,
    program: &Program,
    ranking: &Ranking,
    colour: bool,
) -> String {
    let mut out = Terminal::new(colour);
    timeline::heading(&mut out, timeline);
    out.styled(BOLD, &format!("  {}", ranking.verdict));
    out.blank_line();
    with_details(out, timeline, program, ranking, colour)
}

/// As [`whole_program_text`], without the verdict or colour.
pub fn program_details_text(timeline: &Timeline, program: &Program, ranking: &Ranking) -> String {
    let mut out = Terminal::new(false);
    timeline::heading(&mut out, timeline);
    with_details(out, timeline, program, ranking, false)
}

fn with_details(
    mut out: Terminal,
    timeline: &Timeline,
    program: &Program,
    ranking: &Ranking,
    colour: bool,
) -> String {
    wall_time(&mut out, "wall time", &program.wall_time);
    if let Some(steps) = &program.steps {
        out.say(&steps.describe());
        out.blank_line();
        wall_time(&mut out, "steady state", &steps.steady);
    }
    ranked(&mut out, &ranking.entries);
    timeline::tables(&mut out, timeline);
    operator_table(&mut out, timeline);
    format!("{}\n\n{}", out.finish(), program_text(timeline, program, colour))
}

fn wall_time(out: &mut Terminal, title: &str, time: &WallTime) {
    let parts = time.parts.iter().flat_map(|&(part, ns)| {
        let has_first = part == Part::LaunchOverhead && time.first_launches_ns > 0;
        let first = has_first.then(|| ("  in first launches".to_owned(), time.first_launches_ns));
        [(part.label().to_owned(), ns)].into_iter().chain(first)
    });
    let host = time.host.iter().take(MOST_CALLS).map(|own| {
        (format!("  in {}", shortened(own.name.as_deref().unwrap_or(HostTime::OWN_CODE))), own.ns)
    });
    let rows = parts.chain(host).map(|(name, ns)| match ns {
        0 => [name, "-".to_owned(), String::new()],
        _ => [name, duration(ns), time.percent(ns)],
    });
    out.table([title, "measured", "share"], rows);
}

fn ranked(out: &mut Terminal, entries: &[Entry]) {
    if entries.is_empty() {
        return;
    }
    let rows = entries.iter().take(MOST_ROWS).map(|entry| {
        let place = if entry.place.is_empty() { "the program" } else { &entry.place };
        let basis = entry
            .gpu()
            .map_or("from measured times".to_owned(), |gpu| format!("for {}", gpu.with_article()));
        let [saving, basis] = match entry.saving_ns {
            _ if entry.kind.is_bug() => ["a bug".to_owned(), String::new()],
            Some(ns) => [about(ns), basis],
            None => Default::default(),
        };
        [format!("{} in {place}", entry.kind), saving, basis]
    });
    out.table(["what to mend first", "saves", "estimated"], rows);
    more(out, entries.len(), "findings");
}

fn operator_table(out: &mut Terminal, timeline: &Timeline) {
    let all = operators(timeline);
    if all.is_empty() {
        return;
    }
    let rows = all.iter().take(MOST_ROWS).map(|own| {
        let [host, device, direct] = [own.host_ns, own.device_ns, own.own_device_ns].map(duration);
        [shortened(&own.name), count(own.calls), direct, device, host]
    });
    out.table(["operator", "calls", "device, own", "device, all", "host"], rows);
    more(out, all.len(), "operators");
}

fn more(out: &mut Terminal, rows: usize, noun: &str) {
    if rows > MOST_ROWS {
        out.note(&format!("--json has all {} {noun}.", count(rows as u64)));
        out.blank_line();
    }
}
