//! What menus, buttons and keys can ask for.

use std::path::PathBuf;
use std::sync::Arc;

use eframe::egui::{Button, Context, Key, KeyboardShortcut, Modifiers, Ui};
use lanescope_analysis::Model;

use crate::selection::Choice;
use crate::{Opened, View};

pub enum Action {
    Run(Command),
    Open(PathBuf),
    Example(&'static str),
    Show(Vec<Opened>),
    Model(Arc<Model>),
    Choose(Choice),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Command {
    Open,
    OpenBeside,
    OpenModel,
    SaveView,
    SaveWindow,
    Close,
    Quit,
    Show(View),
    SwitchTheme,
    NextBarrier,
    PreviousBarrier,
    NextStep,
    PreviousStep,
    ClearSelection,
}

impl Command {
    pub const FILE: [Self; 6] =
        [Self::Open, Self::OpenBeside, Self::SaveView, Self::SaveWindow, Self::Close, Self::Quit];
    pub const SELECT: [Self; 5] = [
        Self::NextStep,
        Self::PreviousStep,
        Self::NextBarrier,
        Self::PreviousBarrier,
        Self::ClearSelection,
    ];

    fn describe(self) -> (&'static str, Modifiers, Key) {
        const BOTH: Modifiers = Modifiers::COMMAND.plus(Modifiers::SHIFT);
        match self {
            Self::Open => ("Open…", Modifiers::COMMAND, Key::O),
            Self::OpenBeside => ("Compare with a file…", BOTH, Key::O),
            Self::OpenModel => ("From a file…", Modifiers::COMMAND, Key::M),
            Self::SaveView => ("Save a picture of the view…", Modifiers::COMMAND, Key::S),
            Self::SaveWindow => ("Save a picture of the window…", BOTH, Key::S),
            Self::Close => ("Close", Modifiers::COMMAND, Key::W),
            Self::Quit => ("Quit", Modifiers::COMMAND, Key::Q),
            Self::Show(view) => (
                view.title(),
                Modifiers::NONE,
                [Key::Num1, Key::Num2, Key::Num3, Key::Num4, Key::Num5, Key::Num6][view as usize],
            ),
            Self::SwitchTheme => ("Switch between light and dark", Modifiers::COMMAND, Key::T),
            Self::NextBarrier => ("Next barrier", Modifiers::SHIFT, Key::ArrowRight),
            Self::PreviousBarrier => ("Previous barrier", Modifiers::SHIFT, Key::ArrowLeft),
            Self::NextStep => ("Next step", Modifiers::NONE, Key::ArrowRight),
            Self::PreviousStep => ("Previous step", Modifiers::NONE, Key::ArrowLeft),
            Self::ClearSelection => ("Clear the selection", Modifiers::NONE, Key::Escape),
        }
    }

    fn shortcut(self) -> KeyboardShortcut {
        let (_, modifiers, key) = self.describe();
        KeyboardShortcut::new(modifiers, key)
    }

    pub fn needs_trace(self) -> bool {
        !matches!(self, Self::Open | Self::OpenModel | Self::Quit | Self::SwitchTheme)
    }

    pub fn pressed(ctx: &Context) -> Vec<Self> {
        let views = View::ALL.iter().map(|&view| Self::Show(view));
        let mut all: Vec<_> = Self::FILE
            .into_iter()
            .chain(Self::SELECT)
            .chain(views)
            .chain([Self::OpenModel, Self::SwitchTheme])
            .collect();
        // A shortcut also matches with Shift held, so those that need it are tried first.
        all.sort_by_key(|command| !command.shortcut().modifiers.shift);
        let count = |command: &Self| {
            let KeyboardShortcut { modifiers, logical_key } = command.shortcut();
            ctx.input_mut(|input| input.count_and_consume_key(modifiers, logical_key))
        };
        all.into_iter().flat_map(|command| std::iter::repeat_n(command, count(&command))).collect()
    }

    pub fn menu_item(self, ui: &mut Ui, has_trace: bool) -> Option<Action> {
        let button = Button::new(self.describe().0)
            .shortcut_text(ui.ctx().format_shortcut(&self.shortcut()));
        ui.add_enabled(has_trace || !self.needs_trace(), button)
            .clicked()
            .then_some(Action::Run(self))
    }
}
