//! The parts of a page other than the findings.

use std::collections::BTreeMap;

use lanescope_analysis::compare::{Comparison, Edit};
use lanescope_analysis::{Analysis, Line, report, words};

use super::html::Html;
use super::pictures::Pictures;
use crate::error::Error;
use crate::view_list::View;
use crate::views::performance::BUSY_TITLE;

/// Unchanged lines on either side of an edit.
const CONTEXT: usize = 3;
const MOST_LINES: usize = 8;

pub fn comparison(html: &mut Html, comparison: &Comparison) {
    html.prose("p", "verdict", &comparison.verdict);
    let outputs = &comparison.outputs;
    match (outputs.is_known(), outputs.equal) {
        (false, _) => html.prose("p", "", &outputs.verdict),
        (_, true) => html.prose("p", "good", &format!("✓ {}", outputs.verdict)),
        _ if comparison.mends_a_bug() => html.prose(
            "p",
            "",
            &format!("{} That is expected, since B fixes a bug.", outputs.verdict),
        ),
        _ => html.prose("p", "bad", &format!("✗ {}", outputs.verdict)),
    }
    html.markup("<ul>\n");
    comparison.causes.iter().for_each(|cause| html.prose("li", "", &cause.to_string()));
    for (title, findings) in [("Fixed in B", &comparison.fixed), ("New in B", &comparison.new)] {
        let major = findings.iter().filter(|own| !own.is_minor());
        let names = Vec::from_iter(
            major.map(|own| format!("{} at line {}", own.kind.label().to_lowercase(), own.at.line)),
        );
        if !names.is_empty() {
            html.prose("li", "", &format!("{title}: {}.", names.join(", ")));
        }
    }
    html.markup("</ul>\n");
    html.element("h2", "", "The edit from A to B");
    comparison.settings.iter().for_each(|setting| html.prose("p", "", &format!("`{setting}`")));
    let rows = &comparison.diff;
    if rows.iter().all(|row| row.edit == Edit::Same) {
        return html.prose("p", "", "The sources are the same.");
    }
    html.markup("<div class=\"listing\">\n");
    let mut is_skipping = false;
    for (index, row) in rows.iter().enumerate() {
        let near = &rows[index.saturating_sub(CONTEXT)..rows.len().min(index + CONTEXT + 1)];
        let is_far = near.iter().all(|own| own.edit == Edit::Same);
        let was_skipping = std::mem::replace(&mut is_skipping, is_far);
        let number = row.lines[1].or(row.lines[0]).map_or(0, |line| line.number);
        match row.edit {
            _ if is_far && was_skipping => {}
            _ if is_far => html.code_line("", "⋯", ""),
            Edit::Same => html.code_line("", &format!("{number}  "), &row.text),
            Edit::Removed => html.code_line("removed", &format!("{number} −"), &row.text),
            Edit::Added => html.code_line("added", &format!("{number} +"), &row.text),
        }
    }
    html.markup("</div>\n");
}

/// The plot of an edit loop that had more runs than the two that are shown.
pub fn runs(html: &mut Html, pictures: &Pictures) -> Result<(), Error> {
    let workspace = pictures.workspace;
    if workspace.latest().is_some_and(|launch| workspace.runs.like(launch).len() > 2) {
        html.element("h2", "", "Every run");
        let plot = pictures.pane(
            workspace.slots.len() - 1,
            View::History,
            crate::views::history::PLOT_TITLE,
            280,
        )?;
        html.figure(&plot, "The estimated time of each run");
    }
    Ok(())
}

pub fn changes(html: &mut Html, comparison: &Comparison) {
    html.element("h2", "", "Counts in A and in B");
    comparison
        .basis
        .iter()
        .for_each(|basis| html.prose("p", "weak", &format!("They are shown {basis}.")));
    let (changed, same): (Vec<_>, Vec<_>) =
        comparison.changes.iter().partition(|own| own.direction() != 0);
    for (title, changes) in
        [("Changed", changed), ("Unchanged", same)].into_iter().filter(|own| !own.1.is_empty())
    {
        html.fold(&format!("{title} ({})", changes.len()));
        let rows = changes.into_iter().map(|own| {
            let change = if own.direction() == 0 { "=".to_owned() } else { own.relative() };
            vec![own.metric.to_string(), own.text(0), own.text(1), change]
        });
        html.table(&["Metric", "A", "B", "Change"], rows);
        html.end_fold();
    }
}

pub fn launch(
    html: &mut Html,
    pictures: &Pictures,
    side: usize,
    analysis: &Analysis,
) -> Result<(), Error> {
    let launch = &analysis.launch;
    let info = &launch.info;
    let code = |line: Line| {
        let text = &launch.sources[line.file.0 as usize].text;
        text.lines().nth(line.number.saturating_sub(1) as usize).unwrap_or_default().trim()
    };
    let [global, local] = [
        words::extents(&info.geometry, info.index_space().global),
        words::extents(&info.geometry, info.geometry.local),
    ];
    html.prose(
        "p",
        "",
        &format!(
            "`{}` on {global} items, in groups of {local}. {}",
            info.kernel,
            report::verification(launch)
        ),
    );
    if let Some(estimate) = &analysis.estimate {
        let [low, high] = estimate.range_ns.map(words::about);
        let gpu = estimate.gpu().with_article();
        html.prose(
            "p",
            "",
            &format!(
                "Likely {low} to {high} on {gpu} (estimated). {}",
                estimate.describe_occupancy()
            ),
        );
        html.figure(
            &pictures.pane(side, View::Performance, BUSY_TITLE, 330)?,
            "How busy each part of the GPU is",
        );
        let slowest =
            estimate.slowest_lines().into_iter().take(MOST_LINES).filter(|own| own.1 >= 0.01);
        let rows = slowest.map(|(line, share)| {
            vec![format!("{}: {}", line.number, code(line)), words::percent(share)]
        });
        html.table(&["Line", "Estimated share"], rows);
    }
    let estimated = analysis.estimate.iter().flat_map(|own| own.caveats.clone());
    report::caveats(launch)
        .into_iter()
        .chain(estimated)
        .for_each(|caveat| html.prose("p", "weak", &caveat));
    let mut totals = BTreeMap::new();
    for (metric, value) in analysis.profile.lines(launch).values().flat_map(|own| own.iter()) {
        *totals.entry(metric).or_insert(0) += value;
    }
    html.fold(&format!("Counts over {}", words::coverage(launch)));
    html.table(
        &["Metric", "Count"],
        totals.into_iter().map(|(metric, value)| vec![metric.to_string(), words::count(value)]),
    );
    html.end_fold();
    if let Some(text) =
        info.recipe.as_ref().and_then(|own| own.text.as_ref()).filter(|own| own.len() < 1 << 14)
    {
        html.fold(if info.is_guessed { "The guessed launch" } else { "The launch file" });
        html.element("pre", "report", text);
        html.end_fold();
    }
    html.fold("The source");
    html.markup("<div class=\"listing\">\n");
    let source = &launch.sources[0];
    let used = (1..).zip(source.text.lines()).filter(|(number, _)| source.is_used(*number));
    used.for_each(|(number, code)| html.code_line("", &number.to_string(), code));
    html.markup("</div>\n");
    html.end_fold();
    Ok(())
}
