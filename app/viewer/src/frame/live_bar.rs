//! The bar of an open launch file: the progress of recording, and fields for its params and
//! defines.

use eframe::egui::accesskit::Role;
use eframe::egui::{Align, Key, Layout, ScrollArea, TextEdit, Ui, WidgetInfo};
use lanescope_text::Draft;
use lanescope_trace::Launch;

use super::run_line;
use crate::background::QueryRunner;
use crate::commands::{Action, Command};
use crate::live::LiveReload;
use crate::theme::{self, BODY, GAP, Palette, SMALL};
use crate::widgets::text::{self, styled};
use crate::workspace::Workspace;

pub fn show(
    ui: &mut Ui,
    live: &mut LiveReload,
    workspace: &mut Workspace,
    runner: &QueryRunner,
) -> Option<Action> {
    let shown = workspace.slots.last().map(|slot| slot.launch().clone());
    let newest = shown.as_ref().and_then(|own| workspace.runs.like(own).pop());
    let launch = newest.map(|own| workspace.runs.all[own].launch().clone()).or(shown);
    let launch = launch.as_deref();
    let mut action = None;
    let palette = Palette::of(ui);
    let mut should_record = false;
    ui.horizontal(|ui| {
        ui.label(styled(live.name(), theme::strong(BODY), palette.text))
            .on_hover_text(live.launch_file.display().to_string());
        if let Some(variant) = launch.and_then(|launch| launch.info.variant.as_ref()) {
            ui.label(styled(format!("variant {variant}:"), theme::text(SMALL + 1.0), palette.weak))
                .on_hover_text("A value that you change here applies to every variant");
        }
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            should_record = status(ui, live);
            action = run_line::show(ui, workspace, runner);
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                ScrollArea::horizontal().show(ui, |ui| {
                    match &live.guess {
                        Some(guess) => action = action.take().or(guess_summary(ui, guess)),
                        None => {
                            if launch.is_some_and(|own| own.info.is_guessed) {
                                ui.label(styled("Guessed launch", theme::text(BODY), palette.warning))
                                    .on_hover_text("Most bugs are only notes until you remove `guessed` from the file");
                            }
                            should_record |= fields(ui, live, launch);
                        }
                    }
                    should_record |= watches(ui, live, launch);
                });
            });
        });
    });
    action.or(should_record.then_some(Action::Run(Command::RecordAgain)))
}

fn guess_summary(ui: &mut Ui, guess: &Draft) -> Option<Action> {
    let [size, group] = [("params", "N"), ("", "local")]
        .map(|(table, key)| guess.value(table, key).unwrap_or_default());
    let group = group.trim_matches(['[', ']']).replace(", ", " × ");
    let summary = format!("Guessed launch: N = {size}, in groups of {group}");
    ui.label(styled(summary, theme::text(BODY), Palette::of(ui).warning));
    ui.button("Review the guesses…").clicked().then_some(Action::Run(Command::Guesses))
}

/// Draws a button for each watch that was added in the window. Returns true if one was removed.
fn watches(ui: &mut Ui, live: &mut LiveReload, launch: Option<&Launch>) -> bool {
    let count = live.watches.len();
    live.watches.retain(|watch| {
        let help = format!("Stop watching this. It is recorded after: {}", watch.after);
        let name = text::shortened(&watch.expression, 24);
        let is_lost = launch.is_some_and(|own| watch.line_in(&own.sources[0].text).is_none());
        !ui.button(if is_lost {
            format!("{name}: its line is gone ✕")
        } else {
            format!("Watching {name} ✕")
        })
        .on_hover_text(help)
        .clicked()
    });
    live.watches.len() < count
}

/// Draws the progress, or the button that records again. Returns true if that was clicked.
fn status(ui: &mut Ui, live: &mut LiveReload) -> bool {
    let palette = Palette::of(ui);
    let Some(progress) = live.progress() else {
        let clicked = ui.button("Record again").clicked();
        match live.is_watching() {
            true => {
                ui.label(styled("Records on every save", theme::text(SMALL + 1.0), palette.weak))
            }
            false => ui.label(styled(
                "Cannot watch this folder for saved files",
                theme::text(SMALL + 1.0),
                palette.warning,
            )),
        };
        return clicked;
    };
    ui.request_repaint_after_secs(0.2);
    if ui.button("Cancel").clicked() {
        live.cancel();
    }
    ui.label(styled(
        format!("{}…", text::shortened(&progress, 60)),
        theme::text(SMALL + 1.0),
        palette.accent,
    ));
    false
}

/// Draws a field for each param and define. Returns true if one was changed.
fn fields(ui: &mut Ui, live: &mut LiveReload, launch: Option<&Launch>) -> bool {
    let palette = Palette::of(ui);
    let mut has_changed = false;
    let mut values: Vec<_> = launch
        .iter()
        .flat_map(|launch| launch.info.params.iter().chain(&launch.info.defines))
        .collect();
    let sets = live.sets.clone();
    values.extend(&sets);
    ui.spacing_mut().item_spacing.x = GAP / 2.0;
    for (index, &(name, recorded)) in values.iter().enumerate() {
        if values[..index].iter().any(|(earlier, _)| *earlier == name) {
            continue;
        }
        let (current, colour) =
            sets.get(name).map_or((recorded, palette.weak), |set| (set, palette.accent));
        let mut draft = live.drafts.remove(name).unwrap_or(current.clone());
        ui.add_space(GAP);
        ui.label(styled(name, theme::code(BODY), colour));
        let width = (7.3 * draft.len() as f32 + 20.0).clamp(34.0, 200.0);
        let response = ui.add(
            TextEdit::singleline(&mut draft)
                .id_salt(name)
                .font(theme::code(BODY))
                .desired_width(width),
        );
        response
            .widget_info(|| WidgetInfo::labeled(Role::TextInput, true, format!("Value of {name}")));
        if response.has_focus() {
            live.drafts.insert(name.clone(), draft);
        } else if response.lost_focus()
            && draft.trim() != current
            && !ui.input(|input| input.key_pressed(Key::Escape))
        {
            has_changed = true;
            match draft.trim() {
                "" => live.sets.remove(name),
                value => live.sets.insert(name.clone(), value.to_owned()),
            };
        }
    }
    ui.add_space(GAP);
    if !sets.is_empty()
        && ui.button("Reset").on_hover_text("Use the launch file's values again").clicked()
    {
        live.sets.clear();
        has_changed = true;
    }
    has_changed
}
