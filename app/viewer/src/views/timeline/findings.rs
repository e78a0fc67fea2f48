//! What is wrong with a program and its kernels, and how busy each of several devices was.

use eframe::egui::Ui;
use lanescope_analysis::Kind;
use lanescope_analysis::program::{Finding, Load};
use lanescope_analysis::ranking::{Entry, Source};
use lanescope_analysis::words::{counted, duration};
use lanescope_trace::timeline::CommandKind;

use super::stacked_bar::stacked_bar;
use crate::queries::{ProgramAnalysis, RankedFindings};
use crate::state::Program;
use crate::theme::{GAP, Palette};
use crate::view_kit::card::{Card, Detail, mark};
use crate::view_kit::{Scene, ViewAction};
use crate::widgets::text::{self, paragraph, section};

/// The most findings, and the most devices, to list.
const MAX_LISTED: usize = 64;

pub fn list(ui: &mut Ui, scene: &mut Scene, side: usize) -> Option<ViewAction> {
    let palette = Palette::of(ui);
    let program = &mut scene.programs[side];
    let ranked = program.findings(scene.runner, scene.model);
    let Some((analysis, ranked)) = program.analysis(scene.runner).zip(ranked) else {
        paragraph(ui, "Analysing the program…", palette.weak);
        return None;
    };
    let entries = &ranked.ranking.entries;
    let notes = &analysis.program.notes;
    let mut clicked = None;
    if entries.is_empty() {
        paragraph(ui, "✓ No findings in the schedule.", palette.good);
    }
    for entry in entries.iter().take(MAX_LISTED) {
        let Some(mut card) = card_of(program, &analysis, &ranked, entry) else { continue };
        let is_selected = program.finding == Some(entry.source);
        let saving = entry.describe_saving().filter(|_| !entry.kind.is_bug());
        card.cost = match saving {
            Some(saving) if is_selected => format!("{} {saving}", card.cost),
            None if is_selected => card.cost,
            _ => saving.unwrap_or_else(|| card.cause.to_owned()),
        };
        let detail = if is_selected { Detail::All } else { Detail::Cost };
        if card.show(ui, "Finding", mark(palette, entry.kind), detail) {
            clicked = Some(entry.source);
        }
    }
    if !notes.is_empty() {
        section(ui, "Small or uncertain");
    }
    for (index, note) in (analysis.program.findings.len()..).zip(notes).take(MAX_LISTED) {
        let source = Source::Program(index);
        let detail = if program.finding == Some(source) { Detail::All } else { Detail::None };
        if program_card(program, note).show(ui, "Finding", ("◆", palette.faint), detail) {
            clicked = Some(source);
        }
    }
    let unlisted =
        entries.len().saturating_sub(MAX_LISTED) + notes.len().saturating_sub(MAX_LISTED);
    if unlisted > 0 {
        let more = counted(unlisted as u64, "more finding");
        paragraph(ui, &format!("`report --json` has {more}."), palette.weak);
    }
    loads(ui, &analysis);
    let caveats = program.timeline.notes.iter().chain(&analysis.program.caveats);
    ui.add_space(GAP / 2.0);
    text::first_of(ui, caveats, MAX_LISTED, "note", |ui, caveat| {
        paragraph(ui, caveat, palette.weak);
    });
    clicked.map(|source| ViewAction::SelectProgramFinding { side, source })
}

fn card_of<'a>(
    program: &Program,
    analysis: &'a ProgramAnalysis,
    ranked: &'a RankedFindings,
    entry: &Entry,
) -> Option<Card<'a>> {
    match entry.source {
        Source::Program(index) => Some(program_card(program, &analysis.program.findings[index])),
        Source::Kernel { launch, finding } => {
            let finding = &ranked.of_launches[launch][finding];
            let traced = &program.opened.launches[launch];
            let is_of_sample = traced.is_sampled() && finding.counts_the_sample();
            Some(Card {
                kind: finding.kind,
                place: traced.info.kernel.clone(),
                cause: &finding.cause,
                cost: finding.cost.clone() + if is_of_sample { " (In the sample.)" } else { "" },
                advice: finding.advice.as_deref(),
            })
        }
        _ => None,
    }
}

fn program_card<'a>(program: &Program, finding: &'a Finding) -> Card<'a> {
    let place = match finding.example.last() {
        // These are about many commands alike.
        _ if matches!(finding.kind, Kind::HostBound | Kind::ShortLaunches) => {
            counted(finding.count, "time")
        }
        Some(&id) => program.timeline.command(id).name.to_string(),
        None => String::new(),
    };
    Card {
        kind: finding.kind,
        place,
        cause: &finding.cause,
        cost: finding.cost.clone(),
        advice: finding.advice.as_deref(),
    }
}

/// One device's load would only repeat the wall time, over another stretch of it.
fn loads(ui: &mut Ui, analysis: &ProgramAnalysis) {
    let palette = Palette::of(ui);
    let whole = &analysis.program;
    let has_processes = whole.processes.len() > 1 || whole.devices.is_empty();
    let processes: &[_] = if has_processes { &whole.processes } else { &[] };
    let devices: &[_] = if whole.devices.len() > 1 { &whole.devices } else { &[] };
    for (title, noun, loads) in
        [("Devices", "device", devices), ("Processes", "process", processes)]
    {
        if !loads.is_empty() {
            section(
                ui,
                &format!("{title}, over the {} of work", duration(whole.window.duration())),
            );
        }
        text::first_of(ui, loads, MAX_LISTED, noun, |ui, load| {
            let Load { name, busy_ns, transfer_ns, idle_ns, .. } = load;
            text::line(ui, name, palette.text);
            let parts = [
                ("busy", *busy_ns, palette.command(CommandKind::Launch).0),
                ("transfer", *transfer_ns, palette.command(CommandKind::Write).0),
                ("idle", *idle_ns, palette.neutral),
            ];
            stacked_bar(ui, name, &parts, whole.window.duration());
        });
    }
}
