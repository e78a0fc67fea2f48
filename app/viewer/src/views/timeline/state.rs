//! What the user has zoomed to, dragged over, sorted and typed in the timeline view.

use super::graph::GraphState;
use super::lanes::Arrangement;
use super::range::DraggedRange;
use super::time_axis::TimeRange;
use crate::state::{Scope, ViewState};
use crate::widgets::table::Sorting;

/// The table below the tracks.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum TableKind {
    #[default]
    Kernels,
    Operators,
    Range,
}

#[derive(Clone, Default)]
pub struct TimelineState {
    /// The visible range, with the side in whose time it is given. Two programs share it, lined up
    /// at their first launches.
    pub(super) time_range: (usize, TimeRange),
    pub(super) origins: [u64; 2],
    /// False until the first frame, which zooms to the kernels unless a range is set. A build can
    /// take far longer than they do.
    pub(super) has_opened: bool,

    /// The rules that map two programs' kernels to each other. `rules_draft` is the text in their
    /// field.
    pub rules: String,
    pub rules_draft: String,
    pub search: String,
    /// With the side that it was dragged in.
    pub(super) range: Option<(usize, DraggedRange)>,
    pub(super) table: TableKind,
    /// By kind of table.
    pub(super) sortings: [Sorting; 3],
    /// Whether the wall time is that of the steady state, and not of the whole program.
    pub(super) shows_steady_state: bool,
    pub(super) arrangements: [Arrangement; 2],
    pub(super) graph: GraphState,
}

impl TimelineState {
    pub fn time_range(&mut self, side: usize) -> &mut TimeRange {
        let (owner, time_range) = &mut self.time_range;
        let shift = self.origins[side] as f64 - self.origins[std::mem::replace(owner, side)] as f64;
        time_range.0 = time_range.0.map(|times| times.map(|time| time + shift));
        time_range
    }

    /// Drops the search and the dragged range.
    pub fn clear(&mut self) {
        self.search.clear();
        self.range = None;
    }

    /// The range's table gives way to the kernels once there is no range.
    pub(super) fn shown_table(&self) -> TableKind {
        match self.table {
            TableKind::Range if self.range.is_none() => TableKind::Kernels,
            table => table,
        }
    }
}

impl ViewState for TimelineState {
    const SCOPE: Scope = Scope::Programs;
}
