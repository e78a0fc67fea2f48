//! The commands that menus and keys offer, each with its label and shortcut.

use eframe::egui::{Context, Key, KeyboardShortcut, Modifiers};

use crate::view_kit::Descriptor;
use crate::view_list::View;
use crate::workspace::{StepSize, Workspace};

#[derive(Clone, Copy, PartialEq)]
pub enum Command {
    Open,
    OpenBeside,
    OpenModel,
    RecordAgain,
    Extract,
    Guesses,
    OpenInEditor,
    AddWatch,
    SavePage,
    SaveTrace,
    Export,
    CopyPicture,
    SaveTable,
    Close,
    Quit,
    Show(View),
    Difference,
    SidePanes,
    SwitchTheme,
    ResetLayout,
    Play,
    /// Moves the cursor: forward if true, and otherwise back.
    Step(StepSize, bool),
    /// Moves through the history of selections: forward if true, and otherwise back.
    Go(bool),
    Filter,
    ClearSelection,
    Palette,
    Help,
    Manual,
}

pub struct Menu {
    pub title: &'static str,
    /// A separator is drawn between groups.
    pub groups: &'static [&'static [Command]],
}

const SHOW_VIEWS: [Command; View::ALL.len()] = {
    let mut commands = [Command::Help; View::ALL.len()];
    let mut index = 0;
    while index < commands.len() {
        commands[index] = Command::Show(View::ALL[index]);
        index += 1;
    }
    commands
};

/// Every command is in one menu.
pub const MENUS: &[Menu] = {
    use Command::*;
    &[
        Menu {
            title: "File",
            groups: &[
                &[Open, OpenBeside, OpenModel, RecordAgain, Extract],
                &[Guesses, OpenInEditor, AddWatch],
                &[SavePage, Export, CopyPicture, SaveTable, SaveTrace],
                &[Close, Quit],
            ],
        },
        Menu {
            title: "View",
            groups: &[&SHOW_VIEWS, &[Difference, SidePanes, SwitchTheme, ResetLayout]],
        },
        Menu {
            title: "Go",
            groups: &[
                &[
                    Play,
                    Step(StepSize::Step, true),
                    Step(StepSize::Step, false),
                    Step(StepSize::Barrier, true),
                    Step(StepSize::Barrier, false),
                    Step(StepSize::Phase, true),
                    Step(StepSize::Phase, false),
                    Step(StepSize::Whole, true),
                    Step(StepSize::Whole, false),
                ],
                &[Go(false), Go(true), Filter, ClearSelection],
            ],
        },
        Menu { title: "Help", groups: &[&[Palette, Help, Manual]] },
    ]
};

impl Command {
    pub fn all() -> impl Iterator<Item = Self> {
        MENUS.iter().flat_map(|menu| menu.groups).flat_map(|group| group.iter().copied())
    }

    const fn label_and_shortcut(self) -> (&'static str, Option<KeyboardShortcut>) {
        const PLAIN: Modifiers = Modifiers::NONE;
        const COMMAND: Modifiers = Modifiers::COMMAND;
        const SHIFT: Modifiers = Modifiers::SHIFT;
        let (label, modifiers, key) = match self {
            Self::Open => ("Open…", COMMAND, Key::O),
            Self::OpenBeside => ("Compare with a trace…", COMMAND.plus(SHIFT), Key::O),
            Self::OpenModel => ("Open a hardware model…", COMMAND, Key::M),
            Self::RecordAgain => ("Record again", PLAIN, Key::F5),
            Self::Extract => return ("Extract the launch, to edit it…", None),
            Self::Guesses => ("Review the guessed launch…", COMMAND, Key::L),
            Self::OpenInEditor => ("Open the line in an editor", PLAIN, Key::E),
            Self::AddWatch => return ("Watch a value after the line…", None),
            Self::SavePage => ("Save as a page…", COMMAND.plus(SHIFT), Key::S),
            Self::SaveTrace => return ("Save the launch as a trace…", None),
            Self::Export => ("Save a picture…", COMMAND, Key::S),
            Self::CopyPicture => ("Copy a picture of the view", COMMAND, Key::C),
            Self::SaveTable => ("Save the view's numbers as CSV…", COMMAND, Key::E),
            Self::Close => ("Close", COMMAND, Key::W),
            Self::Quit => ("Quit", COMMAND, Key::Q),
            Self::Show(view) => match *view.descriptor() {
                Descriptor { title, key: Some(key), .. } => (title, PLAIN, key),
                Descriptor { title, key: None, .. } => return (title, None),
            },
            Self::Difference => ("Show or hide the difference B − A", PLAIN, Key::D),
            Self::SidePanes => ("Show or hide the side panes", COMMAND, Key::B),
            Self::SwitchTheme => ("Switch between light and dark", COMMAND, Key::T),
            Self::ResetLayout => return ("Reset the layout", None),
            Self::Play => ("Play or pause", PLAIN, Key::Space),
            Self::Step(StepSize::Step, true) => ("Next step", PLAIN, Key::ArrowRight),
            Self::Step(StepSize::Step, false) => ("Previous step", PLAIN, Key::ArrowLeft),
            Self::Step(StepSize::Barrier, true) => ("Next barrier", SHIFT, Key::ArrowRight),
            Self::Step(StepSize::Barrier, false) => ("Previous barrier", SHIFT, Key::ArrowLeft),
            Self::Step(StepSize::Phase, true) => ("Next phase", COMMAND, Key::ArrowRight),
            Self::Step(StepSize::Phase, false) => ("Previous phase", COMMAND, Key::ArrowLeft),
            Self::Step(StepSize::Whole, true) => ("Last step", PLAIN, Key::End),
            Self::Step(StepSize::Whole, false) => ("First step", PLAIN, Key::Home),
            Self::Go(true) => ("Forward", Modifiers::ALT, Key::ArrowRight),
            Self::Go(false) => ("Back", Modifiers::ALT, Key::ArrowLeft),
            Self::Filter => ("Filter, or search the timeline…", COMMAND, Key::F),
            Self::ClearSelection => ("Clear the selection", PLAIN, Key::Escape),
            Self::Palette => ("Find a command…", COMMAND, Key::P),
            Self::Manual => {
                (concat!("Manual for version ", env!("CARGO_PKG_VERSION")), SHIFT, Key::F1)
            }
            Self::Help => ("Help on this view", PLAIN, Key::F1),
        };
        (label, Some(KeyboardShortcut::new(modifiers, key)))
    }

    pub const fn label(self) -> &'static str {
        self.label_and_shortcut().0
    }

    pub const fn shortcut(self) -> Option<KeyboardShortcut> {
        self.label_and_shortcut().1
    }

    /// The shortcut as text, such as `Ctrl+O`. Empty if there is none.
    pub fn keys(self, ctx: &Context) -> String {
        self.shortcut().map(|shortcut| ctx.format_shortcut(&shortcut)).unwrap_or_default()
    }

    /// Whether the command applies to what is open.
    pub fn is_enabled(self, workspace: &Workspace) -> bool {
        use Command::*;
        match self {
            Open | OpenModel | RecordAgain | Close | Quit | SwitchTheme | Palette | Help
            | Manual | Guesses => true,
            OpenBeside | SavePage | Export | CopyPicture | SaveTable | ResetLayout | Step(..)
            | Filter | ClearSelection => !workspace.is_empty(),
            OpenInEditor | AddWatch | SaveTrace => {
                workspace.active().is_some() && !workspace.shows_programs()
            }
            Show(view) => workspace.has(view),
            Extract => workspace.extractable().is_some(),
            Difference | SidePanes | Play | Go(_) => {
                !workspace.slots.is_empty() && !workspace.shows_programs()
            }
        }
    }
}
