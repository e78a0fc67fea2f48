//! What Lanescope adds to the Chrome JSON that it writes, so that it can read the same timeline back.

use lanescope_trace::timeline::{CommandId, CommandKind, TrackId};
use serde::{Deserialize, Serialize};

/// The metadata event that holds the tracks and devices.
pub const HEAD: &str = "lanescope_timeline";

/// The category of the arrows.
pub const FLOWS: &str = "lanescope";

/// Under `args.lanescope` of each slice.
#[derive(Deserialize, Serialize)]
pub struct CommandArgs {
    pub command: CommandId,
    pub kind: CommandKind,
    pub part: Part,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub thread: Option<TrackId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub queue: Option<TrackId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub queued: Option<u64>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub blocking: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub waits: Vec<CommandId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub failure: Option<String>,
}

#[derive(Clone, Copy, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Part {
    Call,
    Run,
    /// The instant at which a command with neither was queued.
    Unfinished,
}
