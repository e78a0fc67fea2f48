//! The dialog that saves a picture, with its size, theme and format.

use eframe::egui::{Context, DragValue, Grid, TextEdit, Ui};
use serde::{Deserialize, Serialize};

use crate::commands::{Action, Command};
use crate::export::{RenderSettings, SIDES};
use crate::file_format::Format;
use crate::theme::{self, BODY, GAP, Palette, Theme};
use crate::widgets::menu::menu;
use crate::widgets::pane::LETTERS;
use crate::widgets::text::{capitalised, styled};
use crate::workspace::Workspace;

const PRESETS: [(&str, [u32; 2]); 3] =
    [("Slide", [1920, 1080]), ("Page width", [2100, 1200]), ("Column", [1050, 800])];

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    /// None for the window's size.
    size: Option<[u32; 2]>,
    theme: Option<Theme>,
    with_bars: bool,
    /// The heading of the only pane to draw.
    #[serde(skip)]
    pane: Option<String>,
    /// These are empty unless the user has given them.
    #[serde(skip)]
    title: String,
    #[serde(skip)]
    names: [String; 2],
}

/// The pixels and scale of a picture of the window. It has twice an ordinary screen's density, to
/// look sharp in a document.
fn of_window(ctx: &Context) -> ([u32; 2], f32) {
    let points = ctx.content_rect().size();
    let scale = (8192.0 / points.max_elem()).min(2.0);
    ([points.x, points.y].map(|side| (side * scale) as u32), scale)
}

impl Settings {
    /// A copy of the workspace with the chosen pane, title and names.
    pub fn apply(&self, workspace: &Workspace) -> Workspace {
        let given = |text: &String| Some(text.trim().to_owned()).filter(|own| !own.is_empty());
        let mut workspace = workspace.clone();
        let figure = &mut workspace.state.figure;
        figure.pane =
            self.pane.clone().filter(|own| !self.with_bars && figure.headings.contains(own));
        workspace.title = given(&self.title);
        workspace.given_names = self.names.each_ref().map(given);
        workspace
    }

    pub fn render_settings(&self, ctx: &Context, workspace: &Workspace) -> RenderSettings {
        let theme = self.theme.unwrap_or(Theme::of(ctx));
        let (size, scale) = of_window(ctx);
        match self.size {
            Some(size) => RenderSettings::fitting(workspace, size, theme, self.with_bars),
            None => RenderSettings { size, scale, theme, with_bars: self.with_bars },
        }
    }
}

pub fn show(ui: &mut Ui, settings: &mut Settings, workspace: &Workspace) -> Option<Action> {
    let view = workspace.view;
    let palette = Palette::of(ui);
    ui.label(styled("Save a picture", theme::strong(BODY + 4.0), palette.text));
    ui.add_space(GAP);
    Grid::new("settings").spacing([GAP * 2.0, GAP]).show(ui, |ui| {
        ui.label("Show");
        ui.horizontal(|ui| {
            ui.selectable_value(&mut settings.with_bars, false, format!("The {view} view"));
            ui.selectable_value(&mut settings.with_bars, true, "The whole window");
            let headings = &workspace.state.figure.headings;
            settings.pane.take_if(|own| !headings.contains(own));
            if headings.len() > 1 && !settings.with_bars {
                menu(ui, "Pane", &settings.pane.clone().unwrap_or("Every pane".to_owned()), |ui| {
                    ui.selectable_value(&mut settings.pane, None, "Every pane");
                    headings.iter().for_each(|own| {
                        drop(ui.selectable_value(&mut settings.pane, Some(own.clone()), own))
                    });
                });
            }
        });
        ui.end_row();
        let mut field = |label: &str, text: &mut String, hint: &str| {
            let label = ui.label(label);
            ui.add(TextEdit::singleline(text).hint_text(hint).desired_width(360.0))
                .labelled_by(label.id);
            ui.end_row();
        };
        field("Title", &mut settings.title, "None");
        for ((letter, name), own) in
            LETTERS.into_iter().zip(&mut settings.names).zip(workspace.titles())
        {
            field(&format!("Name for {letter}"), name, &own);
        }
        ui.label("Size");
        ui.horizontal(|ui| {
            ui.selectable_value(&mut settings.size, None, "Same as the window");
            PRESETS.into_iter().for_each(|(name, size)| {
                drop(ui.selectable_value(&mut settings.size, Some(size), name))
            });
        });
        ui.end_row();
        ui.label("Pixels");
        ui.horizontal(|ui| {
            let mut size = settings.size.unwrap_or(of_window(ui.ctx()).0);
            for (side, prefix) in size.iter_mut().zip(["width ", "height "]) {
                ui.add(
                    DragValue::new(side)
                        .range(SIDES)
                        .prefix(prefix)
                        .speed(10)
                        .update_while_editing(false),
                );
            }
            settings.size =
                Some(size).filter(|&size| settings.size.is_some() || size != of_window(ui.ctx()).0);
        });
        ui.end_row();
        ui.label("Theme");
        ui.horizontal(|ui| {
            ui.selectable_value(&mut settings.theme, None, "Same as the window");
            Theme::ALL.iter().for_each(|&theme| {
                drop(ui.selectable_value(
                    &mut settings.theme,
                    Some(theme),
                    capitalised(theme.name()),
                ))
            });
        });
        ui.end_row();
    });
    ui.add_space(GAP * 1.5);
    let buttons = [
        ("Save as PNG…", Action::Save(Format::Png)),
        ("Save as SVG…", Action::Save(Format::Svg)),
        ("Save as PDF…", Action::Save(Format::Pdf)),
        ("Save everything as a page…", Action::Save(Format::Html)),
        ("Copy", Action::Run(Command::CopyPicture)),
    ];
    let clicked = ui
        .horizontal(|ui| {
            buttons.into_iter().filter(|(label, _)| ui.button(*label).clicked()).last()
        })
        .inner;
    clicked.map(|(_, action)| action)
}
