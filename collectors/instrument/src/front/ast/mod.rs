//! Clang's syntax tree, with every node tied to a span of our tokens.

mod dump;
mod kinds;
mod node;
mod parser;

pub use kinds::{CastKind, Kind, Operator};
pub use node::{Id, Node};
pub use parser::{accepts, parse};
