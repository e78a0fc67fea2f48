//! What a command's time counts as.

use lanescope_trace::name_methods;
use lanescope_trace::timeline::{Command, CommandKind, Span};

use super::load::is_transfer;

/// An instant counts for the first of these that goes on anywhere in the program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[derive(serde::Serialize, serde::Deserialize)]
#[derive(strum::Display, strum::EnumString, strum::IntoStaticStr, strum::VariantArray)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
pub enum Activity {
    Kernels,
    Transfers,
    Compilation,
    Idle,
}

name_methods!(Activity);

/// What a command does, and when. A transfer that no device timed took as long as its call.
pub fn activity(command: &Command) -> Option<(Activity, Option<Span>)> {
    use CommandKind::*;
    let call = command.call.map(|(_, span)| span);
    match command.kind {
        Launch => command.queue.map(|_| (Activity::Kernels, command.run)),
        kind if is_transfer(kind) => Some((Activity::Transfers, command.run.or(call))),
        // A rank that computes, in a trace that names no kernel.
        Other => command.run.map(|run| (Activity::Kernels, Some(run))),
        Build => Some((Activity::Compilation, call)),
        _ => None,
    }
}

/// When the host began to hand a command to its queue, if that is known.
pub fn issued(command: &Command) -> Option<u64> {
    command.call.map(|(_, call)| call.start).or(command.queued)
}
