//! A program's slices by name: searching for them, and summing those in a range of time.

use std::cmp::Reverse;
use std::sync::Arc;

use lanescope_trace::Timeline;
use lanescope_trace::timeline::{CommandId, Span, TrackId};

use crate::schedule::{command_ids, names};

/// A call on a thread, or a run on a queue.
#[derive(Clone, Copy)]
struct Slice {
    span: Span,
    command: CommandId,
    track: TrackId,
    name: u32,
    is_run: bool,
    /// Whether it stands for its command: it is the run, or the command has none.
    is_main: bool,
    /// For a call: the name of the call that it lies directly within.
    outer: Option<u32>,
}

pub struct Slices {
    names: Vec<Arc<str>>,
    /// The names in lower case.
    lowered: Vec<String>,
    /// By command: the index of its call's name, and of its own.
    numbers: Arc<[[u32; 2]]>,
    /// By start, with an enclosing one first.
    all: Vec<Slice>,
}

/// The commands that a search found.
pub struct Matches {
    /// With the start of each one's run, or else of its call, in that order.
    pub commands: Vec<(u64, CommandId)>,
    /// By name.
    is_found: Vec<bool>,
    numbers: Arc<[[u32; 2]]>,
}

impl Matches {
    pub fn contains(&self, id: CommandId) -> bool {
        self.numbers[id.index()].iter().any(|&name| self.is_found[name as usize])
    }
}

/// The slices of one name in a range, on the host or on devices. Only their time within it counts.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct SliceSum {
    pub name: Arc<str>,
    pub is_on_device: bool,
    pub count: u64,
    pub total_ns: u64,
    /// The total, less the calls within them.
    pub own_ns: u64,
    pub longest: CommandId,
    pub longest_ns: u64,
}

impl Slices {
    pub fn new(timeline: &Timeline) -> Self {
        let (names, numbers) = names::numbered(timeline);
        let mut all = Vec::with_capacity(timeline.commands.len());
        // Calls and runs are each nearly in order, which the sort makes use of.
        for is_run in [false, true] {
            for (command, own) in command_ids(timeline).zip(&timeline.commands) {
                let Some((track, span)) = (if is_run { own.queue.zip(own.run) } else { own.call })
                else {
                    continue;
                };
                let name = numbers[command.index()][usize::from(is_run)];
                let is_main = is_run || own.run.is_none();
                all.push(Slice { span, command, track, name, is_run, is_main, outer: None });
            }
        }
        all.sort_by_key(|slice| (slice.span.start, Reverse(slice.span.end)));
        let mut open = vec![Vec::<(u64, u32)>::new(); timeline.tracks.len()];
        for call in all.iter_mut().filter(|slice| !slice.is_run) {
            let open = &mut open[call.track.index()];
            while open
                .pop_if(|&mut (end, _)| end < call.span.end || end <= call.span.start)
                .is_some()
            {}
            call.outer = open.last().map(|&(_, name)| name);
            open.push((call.span.end, call.name));
        }
        let lowered = names.iter().map(|name| name.to_lowercase()).collect();
        Self { names, lowered, numbers: numbers.into(), all }
    }

    /// By name: whether it has every word of `text`, in any case.
    fn have_words(&self, text: &str) -> impl Iterator<Item = bool> + use<'_> {
        let words = Vec::from_iter(text.split_whitespace().map(str::to_lowercase));
        self.lowered.iter().map(move |name| words.iter().all(|word| name.contains(word)))
    }

    /// The names that have every word of `text`, in any case.
    pub fn names(&self, text: &str) -> impl Iterator<Item = &Arc<str>> + use<'_> {
        let each = self.names.iter().zip(self.have_words(text));
        each.filter_map(|(name, is_found)| is_found.then_some(name))
    }

    /// The commands with one of [`Self::names`]. Text between double quotes must be the whole name.
    pub fn search(&self, text: &str) -> Matches {
        let whole = text.trim().strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
        let is_found: Vec<_> = match whole {
            Some(whole) => self.names.iter().map(|name| **name == *whole).collect(),
            None => self.have_words(text).collect(),
        };
        let matches = Matches { commands: Vec::new(), is_found, numbers: self.numbers.clone() };
        let found =
            self.all.iter().filter(|slice| slice.is_main && matches.contains(slice.command));
        let mut commands = Vec::from_iter(found.map(|slice| (slice.span.start, slice.command)));
        commands.sort();
        Matches { commands, ..matches }
    }

    /// The slices on `tracks` that reach into `range`, the one with the most own time first.
    pub fn sums(&self, range: Span, tracks: &[TrackId]) -> Vec<SliceSum> {
        let mut is_wanted = vec![false; tracks.iter().max().map_or(0, |last| last.index() + 1)];
        tracks.iter().for_each(|track| is_wanted[track.index()] = true);
        let mut sums = Vec::<SliceSum>::new();
        let mut rows = vec![[u32::MAX; 2]; self.names.len()];
        for slice in self.all.iter().take_while(|slice| slice.span.start < range.end) {
            let is_before = slice.span.end <= range.start && slice.span.start < range.start;
            if is_before || is_wanted.get(slice.track.index()) != Some(&true) {
                continue;
            }
            let row = &mut rows[slice.name as usize][usize::from(slice.is_run)];
            if *row == u32::MAX {
                *row = sums.len() as u32;
                sums.push(SliceSum {
                    name: self.names[slice.name as usize].clone(),
                    is_on_device: slice.is_run,
                    count: 0,
                    total_ns: 0,
                    own_ns: 0,
                    longest: slice.command,
                    longest_ns: 0,
                });
            }
            let sum = &mut sums[*row as usize];
            let ns =
                slice.span.end.min(range.end).saturating_sub(slice.span.start.max(range.start));
            sum.count += 1;
            sum.total_ns = sum.total_ns.saturating_add(ns);
            sum.own_ns = sum.own_ns.saturating_add(ns);
            if ns > sum.longest_ns {
                sum.longest = slice.command;
                sum.longest_ns = ns;
            }
            if let Some(outer) =
                slice.outer.and_then(|name| sums.get_mut(rows[name as usize][0] as usize))
            {
                outer.own_ns = outer.own_ns.saturating_sub(ns);
            }
        }
        sums.sort_by_key(|sum| Reverse((sum.own_ns, sum.total_ns)));
        sums
    }
}

#[cfg(test)]
mod tests {
    use lanescope_trace::timeline::CommandKind::Other;

    use super::*;
    use crate::testing::TimedProgram;

    fn slices() -> Slices {
        let mut program = TimedProgram::on("gpu");
        program.launch("ampere_sgemm_tn", [0, 2], [10, 40]).launch("relu", [2, 4], [40, 45]);
        program.call(Other, "SGEMM", [5, 50]).launch("ampere_sgemm_tn", [42, 44], [45, 90]);
        Slices::new(&program.timeline)
    }

    #[test]
    fn a_search_finds_each_command_once_in_the_order_of_time() {
        let found = |text| Vec::from_iter(slices().search(text).commands.iter().map(|own| own.1.0));
        assert_eq!(found("sgemm"), [2, 0, 3]);
        assert_eq!(found("TN ampere"), [0, 3]);
        assert_eq!(found("\"SGEMM\""), [2]);
        assert_eq!(found("dgemm"), [0; 0]);
    }

    #[test]
    fn a_range_sums_what_lies_within_it() {
        let sums = |tracks: &[TrackId]| {
            let sums = slices().sums(Span { start: 30_000, end: 60_000 }, tracks);
            Vec::from_iter(sums.iter().map(|sum| {
                format!("{} {} {} {}", sum.name, sum.count, sum.total_ns / 1000, sum.own_ns / 1000)
            }))
        };
        assert_eq!(sums(&[TrackId(1)]), ["ampere_sgemm_tn 2 25 25", "relu 1 5 5"]);
        assert_eq!(
            sums(&[TrackId(0), TrackId(1)]),
            ["ampere_sgemm_tn 2 25 25", "SGEMM 1 20 18", "relu 1 5 5", "ampere_sgemm_tn 1 2 2"]
        );
    }
}
