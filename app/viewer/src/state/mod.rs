//! What is open and selected, and how the user has arranged the views.
//!
//! Up to two launches are shown at once, A and B. Throughout the crate, `side` is 0 for A and 1 for B.

mod figure;
mod history;
mod launch;
mod layout;
mod program;
mod runs;
mod selection;
mod shared_analysis;
mod shared_queries;
mod ui;
mod view_state;

pub use figure::Figure;
pub use history::{FilterText, HistoryEntry, SelectionHistory};
pub use launch::{AnalysedLaunch, LaunchSlot};
pub use layout::Layout;
pub use program::Program;
pub use runs::{Run, Runs};
pub use selection::{Choice, Selection, findings_and_notes};
pub use shared_queries::SharedQueries;
pub use ui::UiState;
pub use view_state::{Scope, ViewState};
