//! The bar of menus, launches and tabs above the views, and the selection below them.

use std::path::PathBuf;
use std::sync::Arc;

use eframe::egui::accesskit::Role;
use eframe::egui::{Align, Button, ComboBox, Layout, MenuBar, Ui, WidgetInfo};
use lanescope_analysis::{Filter, Model, words};

use crate::commands::{Action, Command};
use crate::selection::Choice;
use crate::theme::{self, GAP, Palette, SMALL};
use crate::views::describe;
use crate::widgets::pane::badge;
use crate::widgets::text::{self, capitalised, styled};
use crate::workspace::Workspace;
use crate::{Example, Opened, View, layout};

pub fn top(
    ui: &mut Ui,
    workspace: &Workspace,
    examples: &[Example],
    recent: &[PathBuf],
) -> Option<Action> {
    let (has_trace, mut actions) = (!workspace.sides.is_empty(), Vec::new());
    MenuBar::new().ui(ui, |ui| {
        ui.spacing_mut().button_padding.x = GAP * 0.75;
        ui.spacing_mut().item_spacing.x = GAP / 2.0;
        ui.menu_button("File", |ui| {
            let (opening, rest) = Command::FILE.split_at(2);
            actions.extend(opening.iter().filter_map(|command| command.menu_item(ui, has_trace)));
            ui.add_enabled_ui(!recent.is_empty(), |ui| {
                ui.menu_button("Recent", |ui| {
                    actions.extend(
                        recent
                            .iter()
                            .filter(|path| ui.button(path.display().to_string()).clicked())
                            .cloned()
                            .map(Action::Open),
                    );
                })
            });
            ui.menu_button("Examples", |ui| {
                let clicked = examples.iter().filter(|example| {
                    ui.button(example.name).on_hover_text(example.description).clicked()
                });
                actions.extend(clicked.map(|example| Action::Example(example.name)));
            });
            ui.separator();
            actions.extend(rest.iter().filter_map(|command| command.menu_item(ui, has_trace)));
        });
        ui.menu_button("View", |ui| {
            actions.extend(
                View::ALL.iter().filter_map(|&view| Command::Show(view).menu_item(ui, has_trace)),
            );
            ui.separator();
            actions.extend(
                Command::SELECT.into_iter().filter_map(|command| command.menu_item(ui, has_trace)),
            );
            ui.separator();
            actions.extend(Command::SwitchTheme.menu_item(ui, has_trace));
        });
        if !has_trace {
            return;
        }
        ui.separator();
        for &view in View::ALL {
            if ui.selectable_label(workspace.view == view, view.title()).clicked() {
                actions.push(Action::Run(Command::Show(view)));
            }
        }
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            ui.reset_style();
            actions.extend(model_menu(ui, &workspace.model));
            ui.label(styled("Model", theme::text(SMALL + 1.0), Palette::of(ui).weak));
            ui.add_space(GAP);
            for side in [1, 0] {
                actions.extend(launch_menu(ui, workspace, side));
            }
        });
    });
    actions.pop()
}

fn model_menu(ui: &mut Ui, current: &Arc<Model>) -> Option<Action> {
    let menu = ComboBox::from_id_salt("model").selected_text(&current.name).show_ui(ui, |ui| {
        let mut action = None;
        for model in Model::built_in() {
            let facts = format!(
                "{}: warps of {}, {} banks, {}-byte sectors",
                model.description, model.warp, model.banks, model.sector
            );
            if ui
                .selectable_label(Arc::ptr_eq(model, current), &model.name)
                .on_hover_text(facts)
                .clicked()
            {
                action = Some(Action::Model(model.clone()));
            }
        }
        ui.separator();
        action.or(Command::OpenModel.menu_item(ui, true))
    });
    menu.response.widget_info(|| WidgetInfo::labeled(Role::ComboBox, true, "Hardware model"));
    menu.inner.flatten()
}

/// Side B offers the launches of A's trace until it has a trace of its own.
fn launch_menu(ui: &mut Ui, workspace: &Workspace, side: usize) -> Option<Action> {
    let mut sides = workspace.opened();
    let (trace, is_open) = (sides.get(side).unwrap_or(&sides[0]).clone(), side < sides.len());
    let name = workspace.names().into_iter().nth(side).unwrap_or("Compare with…".to_owned());
    let menu = ComboBox::from_id_salt(("launch", side))
        .selected_text(name)
        .width(130.0)
        .truncate()
        .show_ui(ui, |ui| {
            let mut action = None;
            for (chosen, launch) in trace.launches.iter().enumerate() {
                if ui.selectable_label(is_open && chosen == trace.chosen, launch.name()).clicked() {
                    sides.splice(
                        side..sides.len().min(side + 1),
                        [Opened { chosen, ..trace.clone() }],
                    );
                    action = Some(Action::Show(sides.clone()));
                }
            }
            if side == 1 {
                ui.separator();
                action = action.or(Command::OpenBeside.menu_item(ui, true));
                if is_open && ui.button("Stop comparing").clicked() {
                    action = Some(Action::Show(sides[..1].to_vec()));
                }
            }
            action
        });
    menu.response
        .widget_info(|| WidgetInfo::labeled(Role::ComboBox, true, ["Launch A", "Launch B"][side]));
    if sides.len() > 1 {
        badge(ui, side);
    }
    menu.inner.flatten()
}

/// Each part of the selection is a button that clears it.
pub fn bottom(ui: &mut Ui, workspace: &Workspace) -> Option<Action> {
    let (palette, mut action) = (Palette::of(ui), None);
    ui.horizontal(|ui| {
        if let Some(shown) =
            workspace.sides.get(workspace.active).and_then(|side| side.shown.as_ref())
        {
            let (launch, Filter { line, group, warp, item, bank }) =
                (shown.launch(), shown.selection.filter);
            let geometry = &launch.info.geometry;
            let parts = [
                line.map(|line| (describe::line(launch, line), Choice::Line(None))),
                group
                    .map(|group| (describe::group(launch, group), Choice::Place(None, None, None))),
                warp.map(|warp| (format!("warp {warp}"), Choice::Place(group, None, None))),
                item.map(|item| {
                    (
                        format!("item {}", words::id(geometry, geometry.local_id(item))),
                        Choice::Place(group, warp, None),
                    )
                }),
                bank.map(|bank| (format!("bank {bank}"), Choice::Bank(None))),
            ];
            let lead =
                if parts.iter().all(Option::is_none) { "Nothing is selected" } else { "Selected" };
            ui.label(styled(lead, theme::text(SMALL + 1.0), palette.weak));
            for (name, clear) in parts.into_iter().flatten() {
                let chip = Button::new(styled(
                    format!("{}  ×", capitalised(&name)),
                    theme::text(SMALL + 1.0),
                    palette.accent,
                ));
                if ui.add(chip.fill(palette.selected).small()).on_hover_text("Clear").clicked() {
                    action = Some(Action::Choose(clear));
                }
            }
        }
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            let is_sampled = workspace.sides.iter().any(|side| side.launch().is_sampled());
            text::line(
                ui,
                &layout::provenance(workspace),
                if is_sampled { palette.warning } else { palette.weak },
            );
        });
    });
    action
}
