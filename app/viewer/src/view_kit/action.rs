//! What a view asks the window to do once the frame is drawn.

use std::sync::Arc;

use lanescope_analysis::ranking::Source;
use lanescope_analysis::{Line, Model};
use lanescope_trace::Launch;
use lanescope_trace::timeline::CommandId;

use crate::opened::Opened;
use crate::state::Choice;

#[derive(Clone)]
pub enum ViewAction {
    /// Changes the selection in a launch.
    Choose {
        side: usize,
        choice: Choice,
    },
    /// Applies the filter expression that a dragged rectangle stands for. An empty one clears it.
    Brush(String),
    /// Shows these launches in place of the current ones.
    Show(Vec<Opened>),
    OpenInEditor {
        side: usize,
        line: Line,
    },
    /// Asks for an expression to watch after this line.
    AskForWatch {
        side: usize,
        line: Line,
    },
    /// Runs the launch again, for the numbers that the current group's accesses read and wrote.
    RunForValues {
        side: usize,
    },
    SaveTrace(Arc<Launch>),
    /// Writes a run's sources back to their files.
    RestoreSource(Arc<Launch>),
    /// Chooses the hardware model.
    Model(Arc<Model>),
    /// Selects a command of a program's timeline.
    SelectCommand {
        side: usize,
        command: Option<CommandId>,
    },
    /// Selects a finding about a program, or about one of its kernels.
    SelectProgramFinding {
        side: usize,
        source: Source,
    },
    /// Searches a program's timeline for one name, and selects the first command with it.
    FindCommand {
        side: usize,
        name: Arc<str>,
    },
    /// Switches to the overview of the selected command's launch.
    OpenLaunch,
    /// Extracts the selected command's launch, so that it can be edited.
    ExtractLaunch,
}
