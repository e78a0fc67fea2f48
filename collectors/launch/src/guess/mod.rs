//! Guesses a launch for a kernel that has no launch file: first from its source, and then from small
//! trial runs.

mod extents;
mod groups;
mod names;
mod outline;
mod proposal;
mod repairs;
mod saving;
mod signature;
mod trials;

pub use outline::Outline;
pub use saving::saved_at;
pub use trials::{RunTrial, Trial, guess};
