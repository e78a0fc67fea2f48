//! Reads what users type, for both the collectors and the analysis.

mod draft;
pub mod expression;
mod spelling;

pub use draft::{Draft, Guess};
pub use spelling::{did_you_mean, edit_distance, nearest};
