//! Turns key presses and clicks on menu items into commands.

use eframe::egui::text_selection::LabelSelectionState;
use eframe::egui::{Button, Context, Event, Modifiers, PointerButton, Ui};

use super::action::Action;
use super::command::Command;
use crate::workspace::Workspace;

impl Command {
    /// The commands whose keys were pressed, in order. Their key events are removed from the input.
    pub fn pressed(ctx: &Context) -> Vec<Self> {
        let is_typing = ctx.text_edit_focused();
        let mut pressed = Vec::new();
        // Space presses a button that has the focus.
        let has_focus = ctx.memory(|memory| memory.focused().is_some());
        let has_selected_text = ctx.plugin::<LabelSelectionState>().lock().has_selection();
        let applies = |command: &Self| match command {
            Self::CopyPicture => !is_typing && !has_selected_text,
            Self::Step(..) | Self::Go(_) => !is_typing,
            Self::Play => !has_focus,
            _ => {
                !is_typing
                    || command.shortcut().is_some_and(|shortcut| shortcut.modifiers.command)
                    || matches!(command, Self::Help | Self::RecordAgain)
            }
        };
        let command = |event: &Event| match *event {
            Event::Copy => Some(Self::CopyPicture),
            Event::PointerButton { button: PointerButton::Extra1, pressed: true, .. } => {
                Some(Self::Go(false))
            }
            Event::PointerButton { button: PointerButton::Extra2, pressed: true, .. } => {
                Some(Self::Go(true))
            }
            Event::Key { key, modifiers, pressed: true, .. } => {
                let find = |fits: &dyn Fn(Self, Modifiers) -> bool| {
                    Self::all().find(|&command| {
                        command.shortcut().is_some_and(|shortcut| {
                            shortcut.logical_key == key && fits(command, shortcut.modifiers)
                        })
                    })
                };
                // Some keyboards need Shift for their digits.
                find(&|_, wanted| modifiers.matches_exact(wanted)).or_else(|| {
                    find(&|command, _| modifiers.shift_only() && matches!(command, Self::Show(_)))
                })
            }
            _ => None,
        };
        ctx.input_mut(|input| {
            input.events.retain(|event| {
                pressed.last().is_some_and(Self::opens_a_field)
                    || command(event).filter(applies).map(|command| pressed.push(command)).is_none()
            })
        });
        pressed
    }

    pub fn opens_a_field(&self) -> bool {
        matches!(self, Self::Filter | Self::Palette)
    }

    pub fn menu_item(self, ui: &mut Ui, workspace: &Workspace) -> Option<Action> {
        let button = Button::new(self.label()).shortcut_text(self.keys(ui.ctx()));
        ui.add_enabled(self.is_enabled(workspace), button).clicked().then_some(Action::Run(self))
    }
}
