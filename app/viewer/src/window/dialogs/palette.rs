//! The command palette, which searches everything that can be done.

use eframe::egui::accesskit::Role;
use eframe::egui::{Button, Key, Modifiers, TextEdit, Ui, WidgetInfo, vec2};
use lanescope_analysis::views::Probe;
use lanescope_analysis::{Measure, Model};

use crate::commands::{Action, Command};
use crate::frame::QuickOpen;
use crate::state::Choice;
use crate::view_kit::{ViewAction, describe};
use crate::widgets::pane::LETTERS;
use crate::workspace::Workspace;

const WIDTH: f32 = 520.0;
const ROWS: usize = 14;
/// The most names to take from one timeline.
const MAX_NAMES: usize = 200;

fn entries(workspace: &Workspace, quick_open: QuickOpen) -> Vec<(String, Action)> {
    let analysed = workspace.active();
    let commands = Command::all()
        .filter(|command| *command != Command::Palette && command.is_enabled(workspace));
    let prefix = |command| if matches!(command, Command::Show(_)) { "View: " } else { "" };
    let mut all: Vec<_> = commands
        .map(|command| (format!("{}{}", prefix(command), command.label()), Action::Run(command)))
        .collect();
    if let Some(analysed) = analysed {
        let launch = analysed.launch();
        let side = workspace.active;
        let opened = workspace.opened();
        all.extend(analysed.analysis.findings.iter().enumerate().map(|(index, finding)| {
            let label = format!(
                "Finding: {} at {}",
                finding.kind.label(),
                describe::line(launch, finding.at.into())
            );
            (label, Action::choose(side, Choice::Finding(index)))
        }));
        all.extend(
            Measure::ALL
                .iter()
                .map(|&measure| (format!("Metric: {}", measure.label()), Action::Measure(measure))),
        );
        let probes = analysed
            .analysis
            .profile
            .sites()
            .filter(|&(site, _)| Probe::fits(launch.site(site).kind));
        all.extend(probes.map(|(site, _)| {
            (
                format!("Colour the grid: {}", describe::probe_name(launch, site).replace('`', "")),
                Action::choose(side, Choice::Probe(Some(site))),
            )
        }));
        all.extend(
            Model::built_in()
                .iter()
                .map(|model| (format!("Model: {}", model.name), Action::Model(model.clone()))),
        );
        let trace = &opened[opened.len() - 1];
        for (chosen, launch) in trace.launches.iter().enumerate() {
            let other = trace.at(chosen);
            all.push((format!("Show only: {}", launch.name()), Action::show(vec![other.clone()])));
            all.push((
                format!("Compare with: {}", launch.name()),
                Action::show(vec![opened[0].clone(), other]),
            ));
        }
    }
    all.extend(
        quick_open
            .examples
            .iter()
            .map(|example| (format!("Example: {}", example.name), Action::Example(example.name))),
    );
    all.extend(
        quick_open
            .recent
            .iter()
            .map(|path| (format!("Recent: {}", path.display()), Action::Open(path.clone()))),
    );
    all
}

/// The kernels and calls of the open programs that have the typed words in their names.
fn timeline_entries(workspace: &Workspace, typed: &str) -> Vec<(String, Action)> {
    let mut all = Vec::new();
    for (side, program) in
        workspace.programs.iter().enumerate().filter(|_| !typed.trim().is_empty())
    {
        let place = if workspace.programs.len() > 1 { LETTERS[side] } else { "the timeline" };
        all.extend(program.slices().names(typed).take(MAX_NAMES).map(|name| {
            let action = ViewAction::FindCommand { side, name: name.clone() };
            (format!("Find in {place}: {name}"), Action::View(action))
        }));
    }
    all
}

pub fn show(
    ui: &mut Ui,
    typed: &mut String,
    row: &mut usize,
    workspace: &Workspace,
    quick_open: QuickOpen,
) -> Option<Action> {
    let [down, up, enter] = [Key::ArrowDown, Key::ArrowUp, Key::Enter]
        .map(|key| ui.input_mut(|input| input.count_and_consume_key(Modifiers::NONE, key)));
    let field = ui.add(
        TextEdit::singleline(typed)
            .hint_text("A command, view, finding, metric, model, launch, or name in the timeline")
            .desired_width(WIDTH)
            .margin(vec2(8.0, 6.0)),
    );
    field.widget_info(|| WidgetInfo::labeled(Role::TextInput, true, "Command"));
    field.request_focus();
    let words = typed.to_lowercase();
    let mut found = entries(workspace, quick_open);
    found.retain(|(label, _)| {
        words.split_whitespace().all(|word| label.to_lowercase().contains(word))
    });
    // The shortest label is the closest match.
    found.sort_by_key(|(label, _)| if words.trim().is_empty() { 0 } else { label.len() });
    let mut names = timeline_entries(workspace, typed);
    names.sort_by_key(|(label, _)| label.len());
    found.extend(names);
    *row = (if field.changed() { 0 } else { *row } + down)
        .saturating_sub(up)
        .min(found.len().saturating_sub(1));
    if found.is_empty() {
        ui.weak("No match.");
    }
    let mut taken = (enter > 0).then_some(*row);
    for (index, (label, action)) in
        found.iter().enumerate().skip((*row + 1).saturating_sub(ROWS)).take(ROWS)
    {
        let keys =
            if let Action::Run(command) = action { command.keys(ui.ctx()) } else { String::new() };
        let button = Button::selectable(index == *row, label).shortcut_text(keys).truncate();
        taken = taken.or(ui.add_sized([WIDTH, 24.0], button).clicked().then_some(index));
    }
    found.into_iter().nth(taken?).map(|(_, action)| action)
}
