//! How to run a query, and the queries that several views share. A query that only one view needs
//! is in that view's file.
//!
//! A query runs on another thread. Until it finishes, its previous result is shown, so a result
//! carries whatever is needed to label it, such as its group.

mod launch;
mod program;

pub use launch::filtered_group;
pub use program::{ProgramAnalysis, RankedFindings};
