//! What is slow or wrong, where, and why.
//!
//! Each kind of finding is one file or folder in `kinds/`, with a `RULE` that says how to find it, a
//! struct of `Facts`, and the one place that puts those in words. The other files here run the rules,
//! or serve several of them.

pub(crate) mod facts;
mod faults;
mod finding;
mod fold;
mod guessed;
mod ids;
mod kind;
mod kinds;
mod launch_search;
mod manual;
mod occurrences;
mod program_finding;
mod program_search;
mod request;
mod rule;
mod run;
mod waste;

pub use finding::Finding;
pub use kind::Kind;
pub(crate) use kinds::bank_conflict::BankConflict;
pub(crate) use kinds::imbalance::Imbalance;
pub use kinds::imbalance::Share;
pub use kinds::race::racing_stores;
pub use manual::{Example, ManualEntry};
pub use program_finding::Finding as ProgramFinding;
pub(crate) use program_search::ProgramSearch;
pub use program_search::Saving;
pub(crate) use run::{in_costs, in_program, in_trace};
