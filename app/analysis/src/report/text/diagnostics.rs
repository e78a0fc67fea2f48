//! A launch's findings, in the manner of a compiler's diagnostics.

use codespan_reporting::diagnostic::{Diagnostic, Label, Severity};
use codespan_reporting::files::{Files, SimpleFiles};
use codespan_reporting::term::termcolor::Buffer;
use codespan_reporting::term::{Chars, Config, emit_to_write_style};
use lanescope_trace::{Launch, Location};

use super::terminal::{GOOD, Terminal, printable};
use crate::report::caveats::caveats;
use crate::{Analysis, Finding, words};

pub fn findings(out: &mut Terminal, analysis: &Analysis, folds_minor: bool) {
    let launch = &analysis.launch;
    let mut files = SimpleFiles::new();
    for source in &launch.sources {
        files.add(printable(&source.name), printable(&source.text));
    }
    let config = Config { chars: Chars::ascii(), ..Config::default() };
    for finding in analysis.findings.iter().filter(|finding| !(folds_minor && finding.is_minor())) {
        let mut text = if out.has_colour { Buffer::ansi() } else { Buffer::no_color() };
        emit_to_write_style(&mut text, &config, &files, &diagnostic(launch, &files, finding))
            .expect("its labels lie inside their files");
        out.formatted(&String::from_utf8_lossy(text.as_slice()));
    }
    if let Some(minor) = minor_findings(launch, &analysis.findings).filter(|_| folds_minor) {
        out.say(&format!("Also found, and {minor} `--minor` shows them."));
        out.blank_line();
    }
    if analysis.findings.is_empty() && !analysis.notes.iter().any(|own| own.may_be_from_guess) {
        out.styled(GOOD, &format!("  No findings, over {}.", words::coverage(launch)));
        out.blank_line();
    }
    let note = |note: &Finding| {
        format!("{}: {}: {}", words::place(launch, note.at), note.kind, note.message())
    };
    let mut notes: Vec<_> = analysis.notes.iter().map(note).chain(caveats(launch)).collect();
    notes.extend(analysis.estimate.iter().flat_map(|estimate| estimate.caveats.clone()));
    notes.iter().for_each(|note| out.note(note));
    if !notes.is_empty() {
        out.blank_line();
    }
}

/// The end of a sentence that names those that are minor, if any are.
pub fn minor_findings(launch: &Launch, findings: &[Finding]) -> Option<String> {
    let minor = findings.iter().filter(|finding| finding.is_minor());
    let names: Vec<_> =
        minor.map(|own| format!("{} at {}", own.kind, words::place(launch, own.at))).collect();
    (!names.is_empty()).then(|| format!("worth under 5% of the time: {}.", words::listed(names)))
}

fn diagnostic(
    launch: &Launch,
    files: &SimpleFiles<String, String>,
    finding: &Finding,
) -> Diagnostic<usize> {
    let label = |at: Location,
                 length: u32,
                 make: fn(usize, std::ops::Range<usize>) -> Label<usize>| {
        let file = at.file.0 as usize;
        let line = files.line_range(file, at.line.checked_sub(1)? as usize).ok()?;
        let text = files.source(file).ok()?;
        let start = text
            .floor_char_boundary((line.start + at.column.saturating_sub(1) as usize).min(line.end));
        Some(make(file, start..text.floor_char_boundary((start + length as usize).min(line.end))))
    };
    let rival = finding.rival.filter(|&(site, _)| launch.site(site).at != finding.at);
    let sample =
        if launch.is_sampled() && finding.counts_the_sample() { " (In the sample.)" } else { "" };
    let mut notes = vec![format!("{}{sample}", finding.cost)];
    notes.extend(finding.describe_saving());
    notes.extend(finding.advice.iter().map(|advice| format!("help: {}", printable(advice))));
    Diagnostic::new(if finding.kind.is_bug() { Severity::Error } else { Severity::Warning })
        .with_code(finding.kind)
        .with_message(printable(&finding.cause))
        .with_labels_iter(label(finding.at, finding.length, Label::primary))
        .with_labels_iter(
            rival
                .and_then(|(site, _)| {
                    label(launch.site(site).at, launch.site(site).length, Label::secondary)
                })
                .map(|label| label.with_message("the other access")),
        )
        .with_notes(notes)
}
