//! A program's commands as bars in rows, which can be searched by time with a binary search.

use std::collections::BTreeSet;

use lanescope_trace::Timeline;
use lanescope_trace::timeline::{CommandId, CommandKind, Span, Tracing, TrackId};

use super::counters::value_range;
use crate::report::{KernelRow, kernels};

/// Bars that overlap more deeply than this share a track's last row.
const DEEPEST: usize = 16;

#[derive(Clone, Copy)]
pub struct Bar {
    pub command: CommandId,
    pub span: Span,
    /// The latest end of this bar and those before it in its row.
    reach: u64,
}

#[non_exhaustive]
pub struct Row {
    pub track: TrackId,
    /// Sorted by start.
    pub bars: Vec<Bar>,
}

impl Row {
    /// The index of the first bar that ends at `time` or later.
    fn first_from(&self, time: f64) -> usize {
        self.bars.partition_point(|bar| (bar.reach as f64) < time)
    }

    /// The bars between two times. Of those that start within one `pixel` of time, only the first
    /// is returned.
    pub fn sampled(&self, [from, to]: [f64; 2], pixel: f64) -> impl Iterator<Item = &Bar> {
        let next = move |&index: &usize| {
            let start = (self.bars.get(index)?.span.start as f64).max(from);
            let edge = from + (((start - from) / pixel).floor() + 1.0) * pixel;
            Some(self.first_from(edge).max(index + 1))
        };
        std::iter::successors(Some(self.first_from(from)), next)
            .map_while(move |index| self.bars.get(index).filter(|bar| bar.span.start as f64 <= to))
    }

    /// The bar at a time, or else the nearest within `slack`.
    pub fn near(&self, time: f64, slack: f64) -> Option<&Bar> {
        let after = self.bars.partition_point(|bar| bar.span.start as f64 <= time);
        let distance =
            |bar: &Bar| (bar.span.start as f64 - time).max(time - bar.span.end as f64).max(0.0);
        let candidates = [after.wrapping_sub(1), after, self.first_from(time)];
        let nearest = candidates.into_iter().filter_map(|index| self.bars.get(index));
        nearest
            .min_by(|a, b| distance(a).total_cmp(&distance(b)))
            .filter(|bar| distance(bar) <= slack)
    }
}

pub struct Schedule {
    /// In the order of the tracks. A track has a row for each depth to which its bars overlap.
    pub rows: Vec<Row>,
    pub end: u64,
    /// When the first kernel starts, or else 0.
    pub first_launch: u64,
    pub kernels: Vec<KernelRow>,
    /// The launches that were chosen to be traced, whether or not they could be.
    pub chosen: Vec<CommandId>,
    pub kinds: BTreeSet<CommandKind>,
    /// Whether any launch has its call on the host.
    pub has_launch_calls: bool,
    /// By counter: its least and greatest value, with 0 between them.
    pub counter_ranges: Vec<[f64; 2]>,
    /// By command: the rows of its call and of its run.
    places: Vec<[u32; 2]>,
}

impl Schedule {
    pub fn new(timeline: &Timeline) -> Self {
        let commands = || (0..).map(CommandId).zip(&timeline.commands);
        let mut by_track = vec![Vec::new(); timeline.tracks.len()];
        for (id, command) in commands() {
            for (part, bar) in
                [command.call, command.queue.zip(command.run)].into_iter().enumerate()
            {
                bar.into_iter()
                    .for_each(|(track, span)| by_track[track.index()].push((span, id, part)));
            }
        }
        let mut rows = Vec::<Row>::new();
        let mut places = vec![[0; 2]; timeline.commands.len()];
        for (track, mut spans) in (0..).map(TrackId).zip(by_track) {
            // An enclosing span sorts first, and so gets the higher row.
            spans.sort_by_key(|&(span, ..)| (span.start, std::cmp::Reverse(span.end)));
            let top = rows.len();
            for (span, command, part) in spans {
                let reach = |row: &Row| row.bars.last().map_or(0, |bar| bar.reach);
                // A call goes below those that it lies within, even if a higher row has come free.
                let is_around =
                    |row: &Row| part == 0 && reach(row) >= span.end && reach(row) > span.start;
                let first =
                    rows[top..].iter().rposition(is_around).map_or(top, |depth| top + depth + 1);
                let free = rows[first..].iter().position(|row| reach(row) <= span.start);
                let index = free.map_or(rows.len(), |depth| first + depth).min(top + DEEPEST - 1);
                if index == rows.len() {
                    rows.push(Row { track, bars: Vec::new() });
                }
                let reach = reach(&rows[index]).max(span.end);
                rows[index].bars.push(Bar { command, span, reach });
                places[command.index()][part] = index as u32;
            }
        }
        Self {
            rows,
            end: timeline.end(),
            first_launch: timeline
                .commands
                .iter()
                .filter(|command| command.kind == CommandKind::Launch)
                .filter_map(|command| Some(command.run?.start))
                .min()
                .unwrap_or(0),
            kernels: kernels(timeline),
            chosen: commands()
                .filter(|(_, command)| command.tracing != Tracing::NotChosen)
                .map(|(id, _)| id)
                .collect(),
            kinds: timeline.commands.iter().map(|command| command.kind).collect(),
            has_launch_calls: commands()
                .any(|(_, own)| own.kind == CommandKind::Launch && own.call.is_some()),
            counter_ranges: timeline.counters.iter().map(value_range).collect(),
            places,
        }
    }

    /// The row and span of a command's call, and of its run.
    pub fn bars(&self, timeline: &Timeline, id: CommandId) -> [Option<(usize, Span)>; 2] {
        let command = timeline.command(id);
        let [call, run] = self.places[id.index()];
        [
            command.call.map(|(_, span)| (call as usize, span)),
            command.run.map(|span| (run as usize, span)),
        ]
    }

    /// The bar of a command's run, or else of its call.
    pub fn main_bar(&self, timeline: &Timeline, id: CommandId) -> Option<(usize, Span)> {
        let [call, run] = self.bars(timeline, id);
        run.or(call)
    }

    /// The next or the previous command in the row of [`Self::main_bar`].
    pub fn neighbour(
        &self,
        timeline: &Timeline,
        id: CommandId,
        forward: bool,
    ) -> Option<CommandId> {
        let (row, span) = self.main_bar(timeline, id)?;
        let bars = &self.rows[row].bars;
        let first = bars.partition_point(|bar| bar.span.start < span.start);
        let index = first + bars[first..].iter().position(|bar| bar.command == id)?;
        Some(bars.get(if forward { index + 1 } else { index.checked_sub(1)? })?.command)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::TimedProgram;

    #[test]
    fn a_call_is_below_the_one_that_it_lies_within() {
        let mut program = TimedProgram::on("gpu");
        for (name, span) in
            [("enter", [0, 3]), ("step", [2, 20]), ("inner", [4, 10]), ("next", [21, 22])]
        {
            program.call(CommandKind::Other, name, span);
        }
        let schedule = Schedule::new(&program.timeline);
        assert_eq!(Vec::from_iter(schedule.places.iter().map(|own| own[0])), [0, 1, 2, 0]);
    }
}
