//! Something for the window to do once the frame is drawn.

use std::path::PathBuf;
use std::sync::Arc;

use lanescope_analysis::{Measure, Model};
use lanescope_text::Draft;
use lanescope_trace::Watch;

use super::command::Command;
use crate::file_format::Format;
use crate::opened::Opened;
use crate::state::Choice;
use crate::view_kit::ViewAction;

#[derive(Clone)]
pub enum Action {
    Run(Command),
    Open(PathBuf),
    Example(&'static str),
    /// What a view can ask for too.
    View(ViewAction),
    Model(Arc<Model>),
    Measure(Measure),

    /// Applies the filter expression that the user typed.
    Filter(String),

    /// Moves the cursor to this step, counted from the group's first.
    Seek(usize),
    Save(Format),

    UseGuesses(Draft),
    SaveGuesses(Draft),
    /// For the kernel of this name.
    GuessAgain(String),
    AddWatch {
        side: usize,
        watch: Watch,
    },
}

impl Action {
    pub fn choose(side: usize, choice: Choice) -> Self {
        Self::View(ViewAction::Choose { side, choice })
    }

    pub fn show(launches: Vec<Opened>) -> Self {
        Self::View(ViewAction::Show(launches))
    }
}
