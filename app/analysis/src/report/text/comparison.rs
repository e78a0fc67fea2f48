//! A comparison of two launches, for a terminal.

use super::diagnostics::minor_findings;
use super::launch::title;
use super::terminal::{ADDED, BAD, BOLD, GOOD, PLAIN, REMOVED, TITLE, Terminal, WARNING};
use crate::compare::{Comparison, DiffRow, Edit};
use crate::{Analysis, words};

pub fn comparison_text(
    a: &Analysis,
    b: &Analysis,
    comparison: &Comparison,
    colour: bool,
) -> String {
    let mut out = Terminal::new(colour);
    out.language = a.launch.info.language;
    out.styled(BOLD, &comparison.verdict);
    comparison.causes.iter().for_each(|cause| out.say(&cause.to_string()));
    out.styled(TITLE, &format!("A: {}", title(&a.launch)));
    out.styled(TITLE, &format!("B: {}", title(&b.launch)));
    out.say(&comparison.outputs.verdict);
    out.say(&format!(
        "Counts are modelled for {}, over {} of A and {} of B.",
        a.model.name,
        words::coverage(&a.launch),
        words::coverage(&b.launch)
    ));
    if let Some(basis) = comparison.facts.basis {
        out.say(&format!("They are shown {basis}."));
    }
    if !comparison.facts.time.is_verdict() {
        out.say(&comparison.time);
    }
    out.blank_line();

    let lists = [
        ("fixed", GOOD, a, &comparison.fixed),
        ("now only a note", PLAIN, b, &comparison.reduced),
        ("new", BAD, b, &comparison.new),
        ("unchanged", WARNING, b, &comparison.unchanged),
    ];
    for (word, style, side, findings) in lists {
        for finding in findings.iter().filter(|finding| !finding.is_minor()) {
            let place = words::place(&side.launch, finding.at);
            out.styled(style, &format!("  {word}: {} at {place}", finding.kind));
            out.say(&format!("  {} {}", finding.cause, finding.cost));
            finding.describe_saving().iter().for_each(|saving| out.say(&format!("  {saving}")));
            out.blank_line();
        }
    }
    for (word, _, side, findings) in lists {
        if let Some(minor) = minor_findings(&side.launch, findings) {
            out.say(&format!("{word}, and {minor}"));
            out.blank_line();
        }
    }
    let rows = (comparison.changes.iter()).map(|change| {
        [change.metric.to_string(), change.text(0), change.text(1), change.summary()]
    });
    out.table(["metric", "A", "B", "change"], rows);

    comparison.facts.settings.iter().for_each(|setting| out.say(&setting.to_string()));
    diff(&mut out, &comparison.diff);
    out.finish()
}

/// The edits, with a line on either side.
fn diff(out: &mut Terminal, rows: &[DiffRow]) {
    let mut header = &None;
    for (index, row) in rows.iter().enumerate() {
        let neighbours = &rows[index.saturating_sub(1)..rows.len().min(index + 2)];
        let (sign, style) = match row.edit {
            Edit::Same if neighbours.iter().all(|row| row.edit == Edit::Same) => continue,
            Edit::Same => (' ', PLAIN),
            Edit::Removed => ('-', REMOVED),
            Edit::Added => ('+', ADDED),
        };
        if *header != row.header {
            header = &row.header;
            out.styled(
                BOLD,
                &format!("  In {}:", header.as_deref().unwrap_or("the kernel's file")),
            );
        }
        let [a, b] =
            row.lines.map(|line| line.map_or(String::new(), |line| line.number.to_string()));
        out.styled(style, format!("  {a:>4} {b:>4} {sign} {}", row.text).trim_end());
    }
}
