//! Reports for a terminal.

mod comparison;
mod diagnostics;
mod gpus;
mod launch;
mod program;
mod programs;
mod sweep;
mod terminal;
mod timeline;
mod whole_program;

pub use comparison::comparison_text;
pub use gpus::{gpus_text, models_text};
pub use launch::{text, unfolded_text};
pub use program::program_text;
pub use programs::programs_text;
pub use sweep::sweep_text;
pub use timeline::timeline_text;
pub use whole_program::{program_details_text, whole_program_text};
