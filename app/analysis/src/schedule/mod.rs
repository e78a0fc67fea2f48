//! A program's commands: which bytes each touches, what orders them, and what depends on what. The
//! work is near-linear in the number of commands.

pub mod activity;
mod commands;
mod dependencies;
mod edge;
mod effect;
mod find_effects;
pub mod flags;
mod host;
pub mod load;
pub mod names;
mod order;
pub mod path;
mod per_command;
mod ranges;
mod repeats;
pub mod spans;
mod steps;
mod stretches;
mod traces;
pub mod unwritten;
mod wall_time;

pub use commands::Schedule;
pub use dependencies::{Dependencies, MOST_LIVE, Unordered};
pub use edge::{Edge, Reason};
pub use effect::{Effect, Evidence};
pub use load::Load;
pub use order::is_in_order;
pub use per_command::{PerCommand, command_ids};
pub use ranges::overlap;
pub use repeats::{Repeat, Repeats};
pub use steps::Steps;
pub use stretches::{Part, Stretches};
pub use wall_time::{HostTime, WallTime};
