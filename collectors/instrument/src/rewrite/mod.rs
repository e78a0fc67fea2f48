//! Walks each function once, splicing in calls to the runtime and building its [`crate::Flow`].
//!
//! Expressions are wrapped, and never split into temporaries: that would change how the driver fuses
//! floating-point operations.
//!
//! A *place* is an lvalue. A *hook* is a call of the runtime. A *helper* is a function of the
//! user's that the host does not launch. Each group of modules below uses only those above it.

// What is known before the walk.
mod components;
mod constants;
mod expected_values;
mod facts;
mod unset_flows;
mod uses;

// What the walk builds up or keeps track of, and `Rewriter`, which holds all of that.
mod declarations;
mod edits;
mod jumps;
mod operands;
mod origins;
mod output;
mod probes;
mod problems;
mod rewriter;
mod scopes;
mod sites;

// The rules for each construct. `statements` and `expressions` choose among them.
mod access;
mod accessed_values;
mod assembly;
mod barriers;
mod bounds;
mod branches;
mod calls;
mod checks;
mod expressions;
mod hooks;
mod markers;
mod ordering;
mod statements;
mod values;
mod warps;
mod wrappers;

// Whole functions, and the whole program.
mod attributes;
mod functions;
mod in_step;
mod predication;
mod whole_program;

pub use edits::unchanged;
pub use in_step::plain_in_step;
pub use whole_program::instrument;
