//! The kernel as one function. Each group of modules uses only those above it.

mod program;

mod arithmetic;
mod builtins;
mod pointers;

mod inliner;
mod slots;

mod inline;

pub use inliner::Inliner;
pub use pointers::{Pointers, Targets};
pub use program::{Action, Atom, Effect, Kind, Memory, ObjectId, Program, Step};
pub use slots::Slots;
