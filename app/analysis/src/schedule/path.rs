//! Depths and the longest path in a task graph. `sequence` has each command after its predecessors.

use lanescope_trace::Timeline;
use lanescope_trace::timeline::{CommandId, Span};

use super::edge::Edge;
use super::per_command::PerCommand;

pub fn levels(sequence: &[CommandId], graph: &PerCommand<Edge>) -> Vec<u32> {
    let mut levels = vec![0; sequence.len()];
    for edge in sequence.iter().flat_map(|&id| graph.of(id)) {
        levels[edge.to.index()] = levels[edge.to.index()].max(levels[edge.from.index()] + 1);
    }
    levels
}

/// The heaviest path that ends in a command.
#[derive(Clone, Copy, Default)]
struct Path {
    length: u64,
    /// When the last of its work ended.
    reached: u64,
    previous: Option<CommandId>,
}

impl Path {
    /// Kernels of one stream may overlap, and the time that they share counts once. Commands that
    /// race count in full, as they would if they were ordered.
    fn extended(self, work: Option<Span>, is_ordered: bool) -> Self {
        let Some(Span { start, end }) = work else { return self };
        let added = end.saturating_sub(if is_ordered { start.max(self.reached) } else { start });
        Self { length: self.length.saturating_add(added), reached: self.reached.max(end), ..self }
    }
}

/// The critical path: its commands that ran on a device, and their time there in all.
pub fn longest(
    timeline: &Timeline,
    sequence: &[CommandId],
    graph: &PerCommand<Edge>,
) -> (Vec<CommandId>, u64) {
    let work = |id| super::load::work(timeline.command(id));
    let mut paths = vec![Path::default(); sequence.len()];
    for &id in sequence {
        let through = |edge: &Edge| {
            let before = Path { previous: Some(edge.from), ..paths[edge.from.index()] };
            before.extended(work(id), edge.is_ordered)
        };
        let heaviest = graph.of(id).iter().map(through).max_by_key(|path| path.length);
        paths[id.index()] = heaviest.unwrap_or_else(|| Path::default().extended(work(id), true));
    }
    let last = sequence.iter().copied().max_by_key(|id| paths[id.index()].length);
    let backwards = std::iter::successors(last, |id| paths[id.index()].previous);
    let mut path: Vec<_> = backwards.filter(|&id| work(id).is_some()).collect();
    path.reverse();
    (path, last.map_or(0, |id| paths[id.index()].length))
}
