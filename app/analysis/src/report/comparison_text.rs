//! A comparison of two launches, for a terminal.

use std::io::{self, Write};

use codespan_reporting::term::termcolor::{Buffer, Color};

use super::launch_text::title;
use super::terminal::{render, say, styled, table};
use crate::compare::{Comparison, DiffRow, Edit};
use crate::{Analysis, words};

pub fn comparison_text(
    a: &Analysis,
    b: &Analysis,
    comparison: &Comparison,
    colour: bool,
) -> String {
    render(colour, |out| {
        for (side, launch) in [("A", &a.launch), ("B", &b.launch)] {
            styled(out, Some(Color::Cyan), true, &format!("{side}: {}", title(launch)))?;
        }
        say(out, &comparison.outputs.verdict)?;
        say(out, &comparison.time)?;
        let coverage =
            format!("{} of A and {} of B", words::coverage(&a.launch), words::coverage(&b.launch));
        say(out, &format!("Counts are modelled for {}, over {coverage}.", a.model.name))?;
        comparison
            .basis
            .iter()
            .try_for_each(|basis| say(out, &format!("They are shown {basis}.")))?;
        writeln!(out)?;

        let verdicts = [
            ("fixed", Color::Green, a, &comparison.fixed),
            ("new", Color::Red, b, &comparison.new),
            ("unchanged", Color::Yellow, b, &comparison.unchanged),
        ];
        for (word, colour, side, findings) in verdicts {
            for finding in findings {
                styled(
                    out,
                    Some(colour),
                    true,
                    &format!(
                        "  {word}: {} at {}:{}",
                        finding.kind,
                        side.launch.source(finding.at).name,
                        finding.at.line
                    ),
                )?;
                say(out, &format!("  {} {}\n", finding.cause, finding.cost))?;
            }
        }
        let mut rows = vec![["metric", "A", "B", "change"].map(String::from).to_vec()];
        rows.extend(comparison.changes.iter().map(|change| {
            vec![change.metric.to_string(), change.text(0), change.text(1), change.summary()]
        }));
        table(out, &rows)?;

        comparison.settings.iter().try_for_each(|setting| say(out, setting))?;
        diff(out, &comparison.diff)
    })
}

/// The edits, with a line on either side.
fn diff(out: &mut Buffer, rows: &[DiffRow]) -> io::Result<()> {
    let mut header = &None;
    for (index, row) in rows.iter().enumerate() {
        let is_near_edit = rows[index.saturating_sub(1)..]
            .iter()
            .take(2 + index.min(1))
            .any(|row| row.edit != Edit::Same);
        let number =
            |side: usize| row.lines[side].map_or(String::new(), |line| line.number.to_string());
        let (sign, colour) = match row.edit {
            Edit::Same if !is_near_edit => continue,
            Edit::Same => (' ', None),
            Edit::Removed => ('-', Some(Color::Red)),
            Edit::Added => ('+', Some(Color::Green)),
        };
        if std::mem::replace(&mut header, &row.header) != &row.header {
            styled(
                out,
                None,
                true,
                &format!("  In {}:", row.header.as_deref().unwrap_or("the kernel's file")),
            )?;
        }
        styled(
            out,
            colour,
            false,
            format!("  {:>4} {:>4} {sign} {}", number(0), number(1), row.text).trim_end(),
        )?;
    }
    Ok(())
}
