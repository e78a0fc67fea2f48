//! A launch's report, for a terminal.

use std::iter::once;

use lanescope_trace::Launch;

use super::diagnostics::findings;
use super::terminal::{BOLD, TITLE, Terminal};
use crate::estimate::{Estimate, Resource};
use crate::report::caveats::verification;
use crate::values::{self, Summary};
use crate::words::{self, count, counted};
use crate::{Analysis, Breakdown, Measure, Metrics, is_gpu, local_bytes};

const COLUMNS: [Measure; 7] = [
    Measure::Accesses,
    Measure::Requests,
    Measure::Sectors,
    Measure::Excess,
    Measure::Passes,
    Measure::Conflicts,
    Measure::Divergent,
];

/// Minor findings are only named.
pub fn text(analyses: &[Analysis], breakdowns: &[Breakdown], colour: bool) -> String {
    write(analyses, breakdowns, colour, true)
}

/// As [`text`], with the minor findings in full.
pub fn unfolded_text(analyses: &[Analysis], breakdowns: &[Breakdown], colour: bool) -> String {
    write(analyses, breakdowns, colour, false)
}

fn write(
    analyses: &[Analysis],
    breakdowns: &[Breakdown],
    colour: bool,
    folds_minor: bool,
) -> String {
    let mut out = Terminal::new(colour);
    for analysis in analyses {
        out.language = analysis.launch.info.language;
        heading(&mut out, analysis);
        findings(&mut out, analysis, folds_minor);
        tables_by_place(&mut out, analysis, breakdowns);
        totals(&mut out, analysis);
        watched_values(&mut out, &analysis.launch);
    }
    out.finish()
}

pub fn title(launch: &Launch) -> String {
    let info = &launch.info;
    let variant = info.variant.as_ref().filter(|&variant| *variant != info.kernel);
    format!(
        "{}{}: {} items in groups of {}",
        info.kernel,
        variant.map_or(String::new(), |variant| format!(", variant {variant}")),
        words::extents(&info.geometry, info.index_space().global),
        words::extents(&info.geometry, info.geometry.local),
    )
}

/// The build options, and the arguments that are passed by value.
fn given(launch: &Launch) -> Vec<String> {
    const LONGEST_VALUE: usize = 60;
    let info = &launch.info;
    let argument = |(name, value): (&String, &String)| {
        let end = value.floor_char_boundary(LONGEST_VALUE);
        format!("`{name} = {}{}`", &value[..end], if end < value.len() { "…" } else { "" })
    };
    let arguments = Vec::from_iter(info.arguments.iter().map(argument));
    let options = (!info.options.is_empty()).then(|| format!("Built with `{}`.", info.options));
    options
        .into_iter()
        .chain((!arguments.is_empty()).then(|| format!("Arguments: {}.", arguments.join(", "))))
        .collect()
}

/// Where local memory takes its cycles from L1, the two are one.
fn busiest(estimate: &Estimate) -> String {
    let mut busy = Vec::from_iter(estimate.busy.iter().map(|&(own, share)| (own.label(), share)));
    let [l1, local] = [Resource::L1, Resource::Local].map(|resource| resource as usize);
    if estimate.gpu().memory.l1_holds_local && busy[l1].1.min(busy[local].1) >= 0.05 {
        busy[l1] = ("local memory with L1", (busy[l1].1 + busy[local].1).min(1.0));
        busy.remove(local);
    }
    busy.sort_by(|a, b| b.1.total_cmp(&a.1));
    let shares =
        busy[..3].iter().map(|(label, share)| format!("{label} {}", words::percent(*share)));
    Vec::from_iter(shares).join(", ")
}

fn heading(out: &mut Terminal, analysis: &Analysis) {
    let Analysis { launch, model, estimate, .. } = analysis;
    out.styled(BOLD, &analysis.verdict());
    out.styled(TITLE, &title(launch));
    given(launch).iter().for_each(|line| out.say(line));
    let local = local_bytes(launch);
    let resident = model.resident_groups(launch.info.geometry.items(), local).filter(|_| local > 0);
    if let Some(estimate) = estimate {
        let [low, high] = estimate.range_ns.map(words::about);
        out.say(&format!("Likely {low} to {high}. Busiest: {}.", busiest(estimate)));
        out.say(&estimate.describe_occupancy());
    } else if let Some(groups) = resident {
        out.say(&format!(
            "Occupancy: a group uses {} of local memory; a compute unit holds at most {}.",
            words::bytes(local),
            counted(groups, "group")
        ));
    }
    out.say(&format!("Counts are modelled for {}, over {}.", model.name, words::coverage(launch)));
    out.say(&verification(launch));
    if let Some(timing) = &launch.info.timing {
        let warning = if is_gpu(&launch.info) { "" } else { ", which says nothing about a GPU" };
        out.say(&format!(
            "Measured on {}{warning}: {}.",
            launch.info.device,
            words::timing(timing)
        ));
    }
    out.blank_line();
}

/// By line and phase, and then by group or item if that is asked for.
fn tables_by_place(out: &mut Terminal, analysis: &Analysis, breakdowns: &[Breakdown]) {
    let Analysis { launch, profile, .. } = analysis;
    let totals = profile.totals(launch);
    let columns: Vec<_> =
        COLUMNS.into_iter().filter(|&measure| totals.sum(measure).is_some()).collect();
    let heading = |first| once(first).chain(columns.iter().map(|measure| measure.name()));
    let row = |name: String, metrics: &Metrics| -> Vec<String> {
        let cell = |&measure| metrics.sum(measure).map_or(String::new(), count);
        once(name).chain(columns.iter().map(cell)).collect()
    };

    let mut rows = Vec::new();
    let time_ns = analysis.estimate.as_ref().map(|estimate| estimate.time_ns);
    for (line, metrics) in analysis.lines() {
        let share = analysis.time_of(line).zip(time_ns).map(|(own, all)| own as f64 / all as f64);
        if share >= Some(0.005) || columns.iter().any(|&measure| metrics.sum(measure).is_some()) {
            let file = &launch.sources[line.file.0 as usize].name;
            let mut cells = row(format!("{file}:{}", line.number), &metrics);
            cells.extend(share.map(words::percent));
            rows.push(cells);
        }
    }
    for (name, metrics) in profile.phases(launch) {
        rows.push(row(format!("phase \"{name}\""), &metrics));
    }
    let first = if launch.is_sampled() { "line (sample)" } else { "line" };
    out.table(heading(first).chain(time_ns.map(|_| "estimated time")), rows);

    let geometry = &launch.info.geometry;
    for breakdown in breakdowns {
        let rows = breakdown.parts(analysis).map(|part| {
            let id = match part.item {
                Some(item) => {
                    words::id(geometry, launch.info.index_space().global_id(part.group, item))
                }
                None => words::id(geometry, geometry.group_id(part.group)),
            };
            row(id, &part.metrics)
        });
        out.table(heading(breakdown.name()), rows);
    }
}

fn totals(out: &mut Terminal, analysis: &Analysis) {
    let totals = analysis.profile.totals(&analysis.launch);
    if analysis.launch.is_sampled() {
        let estimated = totals.scaled(analysis.scale());
        let rows = totals.iter().map(|(metric, value)| {
            [metric.to_string(), count(value), format!("~{}", count(estimated.get(metric)))]
        });
        out.table(["metric", "in the sample", "estimated total"], rows);
    } else {
        let rows = totals.iter().map(|(metric, value)| [metric.to_string(), count(value)]);
        out.table(["metric", "total"], rows);
    }
}

fn watched_values(out: &mut Terminal, launch: &Launch) {
    let watches = values::watches(launch);
    let snapshots = values::snapshots(launch);
    watches.iter().for_each(|watch| summary(out, launch, "watch", watch));
    snapshots.iter().for_each(|snapshot| summary(out, launch, "snapshot", snapshot));
    if !watches.is_empty() || !snapshots.is_empty() {
        out.blank_line();
    }
}

fn summary(out: &mut Terminal, launch: &Launch, kind: &str, summary: &Summary) {
    const MOST_VALUES: usize = 8;
    let site = launch.site(summary.site);
    let scalar = summary.scalar;
    let mut facts = vec![format!(
        "{} in {}",
        counted(summary.count, "value"),
        counted(summary.visits, "visit")
    )];
    facts.extend(
        summary
            .range
            .map(|[min, max]| format!("from {} to {}", scalar.format(min), scalar.format(max))),
    );
    facts.extend(
        [(summary.nan, "NaN"), (summary.infinite, "infinite")]
            .iter()
            .filter(|(n, _)| *n > 0)
            .map(|(n, what)| format!("{} {what}", count(*n))),
    );
    let first: Vec<_> =
        summary.first.iter().take(MOST_VALUES).map(|&bits| scalar.format(bits)).collect();
    let more = if summary.count > first.len() as u64 { ", …" } else { "" };
    let place = words::place(launch, site.at);
    out.say(&format!(
        "{kind} `{}` at {place}: {}: {}{more}",
        site.text,
        facts.join(", "),
        first.join(", ")
    ));
}
