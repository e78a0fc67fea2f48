//! Where each track and counter lies: the pinned ones on top, and the rest scrolling below them.

use std::collections::BTreeSet;
use std::ops::Range;

use eframe::egui::Rangef;
use lanescope_analysis::views::Schedule;
use lanescope_trace::Timeline;
use lanescope_trace::timeline::{TrackId, TrackKind};

const MIN_ROW_HEIGHT: f32 = 16.0;
const MAX_ROW_HEIGHT: f32 = 48.0;
/// Queues are pinned at first, while they have no more rows than this.
const PINNED_ROWS: usize = 4;
/// The most of the height that stays in place. Further pinned lanes scroll, ahead of the others.
const PINNED_SHARE: f32 = 0.7;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum LaneId {
    Track(TrackId),
    Counter(usize),
}

/// What the user has folded, pinned and scrolled to.
#[derive(Clone, Default)]
pub struct Arrangement {
    folded: BTreeSet<LaneId>,
    /// None until the first frame.
    pinned: Option<BTreeSet<LaneId>>,
    /// How far the lanes that scroll are moved up.
    pub offset: f32,
    /// The row that was last scrolled to.
    revealed_row: Option<usize>,
}

impl Arrangement {
    pub fn fold_or_unfold(&mut self, id: LaneId) {
        toggle(&mut self.folded, id);
    }

    pub fn pin_or_unpin(&mut self, id: LaneId) {
        toggle(self.pinned.get_or_insert_default(), id);
    }
}

fn toggle(set: &mut BTreeSet<LaneId>, id: LaneId) {
    if !set.remove(&id) {
        set.insert(id);
    }
}

pub struct Lane {
    pub id: LaneId,
    /// A track's rows in the schedule. A folded track draws them over each other.
    pub rows: Range<usize>,
    /// How many rows high it is when it is not folded.
    pub depth: usize,
    pub is_folded: bool,
    pub is_pinned: bool,
    pub band: Rangef,
    /// The part of the field in which it can be seen.
    pub clip: Rangef,
}

impl Lane {
    fn shown_depth(&self) -> f32 {
        if self.is_folded { 1.0 } else { self.depth as f32 }
    }

    /// The part of it that is in sight.
    pub fn visible(&self) -> Option<Rangef> {
        Some(self.band.intersection(self.clip)).filter(|part| part.span() > 0.0)
    }
}

pub struct Lanes {
    /// From top to bottom.
    pub all: Vec<Lane>,
    pub row_height: f32,
    /// The part of the field that scrolls, and the height of what it holds.
    pub scrolling: Rangef,
    pub scrolled_height: f32,
    /// By row of the schedule: an index into `all`.
    by_row: Vec<usize>,
}

impl Lanes {
    /// `wanted_rows` are scrolled to when they change: the first of them that is not pinned.
    pub fn new(
        timeline: &Timeline,
        schedule: &Schedule,
        arrangement: &mut Arrangement,
        field: Rangef,
        wanted_rows: impl IntoIterator<Item = usize>,
    ) -> Self {
        let mut all = in_order(timeline, schedule, arrangement);
        let depth: f32 = all.iter().map(Lane::shown_depth).sum();
        let row_height =
            (field.span() / depth.max(1.0)).clamp(MIN_ROW_HEIGHT, MAX_ROW_HEIGHT).floor();
        let mut by_row = vec![0; schedule.rows.len()];
        let mut top = field.min;
        let mut scrolling = field;
        for (index, lane) in all.iter_mut().enumerate() {
            by_row[lane.rows.clone()].fill(index);
            lane.band = Rangef::new(top, top + lane.shown_depth() * row_height);
            top = lane.band.max;
            if lane.is_pinned && top - field.min <= PINNED_SHARE * field.span() {
                scrolling.min = top;
            }
        }
        let scrolled_height = top - scrolling.min;
        let mut lanes = Self { all, row_height, scrolling, scrolled_height, by_row };
        lanes.reveal(arrangement, wanted_rows);
        arrangement.offset = arrangement.offset.min(scrolled_height - scrolling.span()).max(0.0);
        for lane in &mut lanes.all {
            lane.clip = field;
            if lane.band.min >= scrolling.min {
                lane.clip = scrolling;
                lane.band = Rangef::new(
                    lane.band.min - arrangement.offset,
                    lane.band.max - arrangement.offset,
                );
            }
        }
        lanes
    }

    /// Call it before the lanes are moved by the offset.
    fn reveal(&self, arrangement: &mut Arrangement, rows: impl IntoIterator<Item = usize>) {
        let Some(row) = rows.into_iter().find(|&row| self.middle(row) > self.scrolling.min) else {
            return;
        };
        let is_new = arrangement.revealed_row.replace(row) != Some(row);
        let in_sight = self.scrolling.shrink(self.row_height / 2.0);
        if is_new && !in_sight.contains(self.middle(row) - arrangement.offset) {
            let rows = (self.middle(row) - self.scrolling.center()) / self.row_height;
            arrangement.offset = rows.round() * self.row_height;
        }
    }

    pub fn of_row(&self, row: usize) -> &Lane {
        &self.all[self.by_row[row]]
    }

    pub fn middle(&self, row: usize) -> f32 {
        let lane = self.of_row(row);
        let depth = if lane.is_folded { 0 } else { row - lane.rows.start };
        lane.band.min + (depth as f32 + 0.5) * self.row_height
    }

    pub fn at(&self, y: f32) -> Option<&Lane> {
        self.all.iter().find(|lane| lane.visible().is_some_and(|part| part.contains(y)))
    }

    /// The row at a height, or all rows of a folded track.
    pub fn rows_at(&self, y: f32) -> Range<usize> {
        let Some(lane) = self.at(y) else { return 0..0 };
        let row = lane.rows.start + ((y - lane.band.min) / self.row_height) as usize;
        if lane.is_folded { lane.rows.clone() } else { row..lane.rows.end.min(row + 1) }
    }

    /// In the order to draw them: a track's outermost row comes last.
    pub fn visible_rows(&self) -> impl Iterator<Item = usize> {
        let lanes = self.all.iter().filter(|lane| lane.visible().is_some());
        let rows = lanes.flat_map(|lane| lane.rows.clone().rev());
        rows.filter(|&row| {
            self.of_row(row).clip.expand(self.row_height / 2.0).contains(self.middle(row))
        })
    }
}

/// The lanes from top to bottom, without their places.
fn in_order(timeline: &Timeline, schedule: &Schedule, arrangement: &mut Arrangement) -> Vec<Lane> {
    let mut start = 0;
    let tracks = schedule.rows.chunk_by(|a, b| a.track == b.track).map(|rows| {
        start += rows.len();
        (LaneId::Track(rows[0].track), start - rows.len()..start, rows.len())
    });
    let counters = (0..timeline.counters.len()).map(|index| (LaneId::Counter(index), 0..0, 2));
    let pinned = arrangement.pinned.get_or_insert_with(|| first_pins(timeline, schedule));
    let mut all = Vec::from_iter(tracks.chain(counters).map(|(id, rows, depth)| Lane {
        id,
        rows,
        depth,
        is_folded: arrangement.folded.contains(&id),
        is_pinned: pinned.contains(&id),
        band: Rangef::NOTHING,
        clip: Rangef::NOTHING,
    }));
    all.sort_by_key(|lane| !lane.is_pinned);
    all
}

/// The devices' work matters more than the calls, so it starts pinned: the queue of the longest
/// kernel, and then the others as far as there is room.
fn first_pins(timeline: &Timeline, schedule: &Schedule) -> BTreeSet<LaneId> {
    let main = schedule.kernels.first().and_then(|row| timeline.command(row.first).queue);
    let tracks =
        schedule.rows.chunk_by(|a, b| a.track == b.track).map(|rows| (rows[0].track, rows.len()));
    let mut queues =
        Vec::from_iter(tracks.filter(|&(id, _)| timeline.track(id).kind != TrackKind::Thread));
    queues.sort_by_key(|&(id, _)| Some(id) != main);
    let mut rows = 0;
    let fitting = queues.into_iter().take_while(|&(id, depth)| {
        rows += depth;
        Some(id) == main || rows <= PINNED_ROWS
    });
    fitting.map(|(id, _)| LaneId::Track(id)).collect()
}
