//! The details of the selected command, with the buttons that open its launch.

use std::collections::BTreeSet;

use eframe::egui::{Align, Label, Layout, RichText, ScrollArea, Ui, vec2};
use lanescope_analysis::Finding;
use lanescope_analysis::program::{Effect, Evidence};
use lanescope_analysis::words::{bytes, duration};
use lanescope_trace::timeline::{Arguments, CommandId, CommandKind, Tracing};
use lanescope_trace::{Launch, Timeline};

use crate::queries::{ProgramAnalysis, RankedFindings};
use crate::state::Program;
use crate::theme::{self, BODY, GAP, Palette};
use crate::view_kit::ViewAction;
use crate::view_kit::card::{Detail, card, mark};
use crate::widgets::rows::ROW_HEIGHT;
use crate::widgets::text::{capitalised, first_of, paragraph, section, shortened, styled};

/// A C++ kernel's name can fill the pane.
const LONGEST_NAME: usize = 110;
const MAX_ARGUMENTS: usize = 500;

/// Lines of text with a command's name, times and size.
pub fn summary(timeline: &Timeline, id: CommandId) -> Vec<String> {
    let command = timeline.command(id);
    let detail = command.detail.as_ref().map_or(String::new(), |detail| format!(": {detail}"));
    let mut lines =
        vec![format!("`{}`{detail}", shortened(&command.name, LONGEST_NAME).replace('`', "'"))];
    if let Some((queue, run)) = command.queue.zip(command.run) {
        let delay = command.queued.map_or(String::new(), |queued| {
            format!(", {} after it was queued", duration(run.start.saturating_sub(queued)))
        });
        lines.push(format!(
            "Ran for {} on {}{delay}",
            duration(run.duration()),
            timeline.track(queue).name
        ));
    }
    if let Some((thread, call)) = command.call {
        let verb = match command.blocking || command.kind == CommandKind::Wait {
            true => "Blocked",
            false if command.run.is_some() => "Its call took",
            false => "Took",
        };
        lines.push(format!(
            "{verb} {} on {}, at {}",
            duration(call.duration()),
            timeline.track(thread).name,
            duration(call.start)
        ));
    }
    if command.bytes > 0 {
        let is_moved = |_: &_| {
            [CommandKind::Write, CommandKind::Read, CommandKind::Copy].contains(&command.kind)
        };
        let time = command.run.filter(is_moved).map(|run| run.duration()).filter(|&time| time > 0);
        let rate = time.map_or(String::new(), |time| {
            format!(", at {:.2} GB/s", command.bytes as f64 / time as f64)
        });
        lines.push(bytes(command.bytes) + &rate);
    }
    lines.extend(command.failure.as_deref().map(capitalised));
    lines
}

fn effect(analysis: &ProgramAnalysis, effect: &Effect) -> String {
    let parts = [("reads", &effect.reads), ("writes", &effect.writes)]
        .into_iter()
        .filter(|(_, range)| !range.is_empty());
    let parts: Vec<_> =
        parts.map(|(verb, range)| format!("{verb} {}", bytes(range.end - range.start))).collect();
    let (may, grounds) = match effect.evidence {
        Evidence::Call => ("", ""),
        Evidence::Traced => ("", ", as traced"),
        Evidence::Repeat => ("", ", going by a similar launch that was traced"),
        Evidence::Sampled => ("", ", going by a sample"),
        Evidence::Signature => ("at most ", ", going by the signature"),
    };
    format!(
        "It {may}{} of {}{grounds}.",
        parts.join(" and "),
        analysis.program.memory_names[effect.memory.index()]
    )
}

/// The distinct names of the commands, as a list that is cut short if it is long.
fn named(timeline: &Timeline, ids: impl Iterator<Item = CommandId>) -> Option<String> {
    let names: BTreeSet<_> =
        ids.take(64).map(|id| format!("`{}`", timeline.command(id).name)).collect();
    let more = if names.len() > 8 { " and more" } else { "" };
    (!names.is_empty()).then(|| names.into_iter().take(8).collect::<Vec<_>>().join(", ") + more)
}

pub fn show(
    ui: &mut Ui,
    program: &Program,
    analysis: Option<&ProgramAnalysis>,
    findings: Option<&RankedFindings>,
    has_controls: bool,
) -> Option<ViewAction> {
    let palette = Palette::of(ui);
    let mut action = None;
    ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        let Some(id) = program.selected else {
            return drop(paragraph(ui, "No command is selected.", palette.weak));
        };
        let command = program.timeline.command(id);
        for (index, line) in summary(&program.timeline, id).iter().enumerate() {
            let response =
                paragraph(ui, line, if index == 0 { palette.text } else { palette.weak });
            if index == 0 && command.name.len() > LONGEST_NAME {
                response.on_hover_text(&*command.name);
            }
        }
        match program.launch_of(id) {
            Some(index) => {
                let found = findings.map_or(&[][..], |findings| &findings.of_launches[index]);
                action = traced(ui, &program.opened.launches[index], found, has_controls);
            }
            None => untraced(ui, &program.timeline, id),
        }
        show_dependencies(ui, &program.timeline, analysis, id);
        show_arguments(ui, &command.arguments);
    });
    action
}

/// What the profiler wrote beside the slice. A text that is cut short has a tooltip.
fn show_arguments(ui: &mut Ui, arguments: &Arguments) {
    if arguments.is_empty() {
        return;
    }
    let palette = Palette::of(ui);
    section(ui, "Arguments");
    ui.spacing_mut().item_spacing = vec2(GAP, 0.0);
    ui.spacing_mut().interact_size.y = ROW_HEIGHT;
    let width = (ui.available_width() * 0.5).min(200.0);
    first_of(ui, arguments.iter(), MAX_ARGUMENTS, "argument", |ui, (name, value)| {
        ui.horizontal(|ui| {
            ui.allocate_ui_with_layout(
                vec2(width, ROW_HEIGHT),
                Layout::left_to_right(Align::Center),
                |ui| {
                    ui.set_min_width(width);
                    let name =
                        RichText::new(name).font(theme::text(BODY - 1.0)).color(palette.weak);
                    ui.add(Label::new(name).truncate());
                },
            );
            ui.add(
                Label::new(styled(value, theme::code(BODY), palette.text))
                    .truncate()
                    .selectable(true),
            );
        });
    });
}

fn traced(
    ui: &mut Ui,
    launch: &Launch,
    findings: &[Finding],
    has_controls: bool,
) -> Option<ViewAction> {
    let palette = Palette::of(ui);

    let mut asked = None;
    if has_controls {
        ui.horizontal(|ui| {
            if ui.button("Open this launch").clicked() {
                asked = Some(ViewAction::OpenLaunch);
            }
            if launch.can_extract() && ui.button("Extract…").clicked() {
                asked = Some(ViewAction::ExtractLaunch);
            }
        });
    }
    first_of(ui, findings, 4, "finding", |ui, finding| {
        let tone = mark(palette, finding.kind);
        asked = asked.take().or(card(ui, launch, finding, "Finding", tone, Detail::Cost)
            .then_some(ViewAction::OpenLaunch));
    });
    asked
}

fn untraced(ui: &mut Ui, timeline: &Timeline, id: CommandId) {
    let palette = Palette::of(ui);
    let command = timeline.command(id);
    if let Tracing::Failed(reason) = &command.tracing {
        paragraph(ui, &format!("Not traced: {reason}"), palette.warning);
    } else if command.kind == CommandKind::Launch && !timeline.memories.is_empty() {
        let advice = format!(
            "Not traced. `record --kernel {}` with `--skip` and `--count` chooses launches.",
            command.name
        );
        paragraph(ui, &advice, palette.weak);
    }
}

/// Lists the memory that a command accesses, and the commands that it depends on.
fn show_dependencies(
    ui: &mut Ui,
    timeline: &Timeline,
    analysis: Option<&ProgramAnalysis>,
    id: CommandId,
) {
    let weak = Palette::of(ui).weak;
    if let Some(analysis) = analysis {
        first_of(ui, analysis.program.effects.of(id), 32, "buffer", |ui, access| {
            paragraph(ui, &effect(analysis, access), weak);
        });
        let sources = analysis.program.dependencies.of(id).iter().map(|edge| edge.from);
        if let Some(names) = named(timeline, sources) {
            paragraph(ui, &format!("It depends on {names}."), weak);
        }
    }
    if let Some(names) = named(timeline, timeline.command(id).waits.iter().copied()) {
        paragraph(ui, &format!("It waited for the events of {names}."), weak);
    }
}
