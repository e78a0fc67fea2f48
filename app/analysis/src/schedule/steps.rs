//! The step that a program repeats, and the warm-up before it does so steadily.

use std::cmp::Reverse;
use std::hash::BuildHasher;
use std::ops::Range;

use foldhash::HashMap;
use foldhash::quality::FixedState;
use lanescope_trace::timeline::{CommandKind, Span};
use lanescope_trace::{Timeline, Timing};

use super::stretches::{Part, Stretches};
use super::wall_time::WallTime;
use crate::words::{count, counted, duration};

/// Some kernel must be launched at most this often in a step.
const MOST_IN_A_STEP: usize = 8;
/// An early step is warm-up while it takes this many times as long as the later ones.
const SLOW: f64 = 1.5;

/// A step runs from the end of the launches before it to the end of its own. Times are measured.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Steps {
    /// In one step, on the device that computes the most.
    pub(crate) launches: u64,
    /// The first step, and the slow ones that follow it.
    pub(crate) warm_up_steps: u64,
    /// The others. There is at least one.
    pub(crate) steady_steps: u64,
    /// The durations of the steady steps: the least, the 10th percentile, the median, the 90th
    /// percentile and the most.
    pub(crate) spread_ns: [u64; 5],
    /// The step with the median duration.
    pub typical: Span,
    /// From the first steady step to the last. All before it is warm-up.
    pub steady: WallTime,
}

impl Steps {
    pub(crate) fn find(timeline: &Timeline, stretches: &Stretches) -> Option<Self> {
        let launches = of_busiest_device(timeline);
        let repeats = repeats(&Vec::from_iter(launches.iter().map(|&(name, _)| name)))?;
        let ends = launches.iter().scan(0, |end, (_, run)| {
            *end = run.end.max(*end);
            Some(*end)
        });
        let ends = Vec::from_iter(ends);
        // Nothing marks where the first step begins, and it pays for whatever is done once.
        let span =
            |step: &Range<usize>| Span { start: ends[step.start - 1], end: ends[step.end - 1] };
        let mut steps = Vec::from_iter(repeats[1..].iter().map(span));
        let later = by_duration(&steps[steps.len() / 2..]);
        let limit = SLOW * later[(later.len() - 1) / 2].duration() as f64;
        let slow = steps.iter().take_while(|step| step.duration() as f64 > limit).count();
        steps.drain(..slow);
        let sorted = by_duration(&steps);
        let at = |percent: usize| sorted[((sorted.len() - 1) * percent + 49) / 100];
        let [least, low, high, most] = [0, 10, 90, 100].map(|percent| at(percent).duration());
        let durations = Vec::from_iter(sorted.iter().map(|step| step.duration()));
        let median = Timing::try_from(durations).ok()?.median_ns();
        Some(Self {
            launches: repeats[0].len() as u64,
            warm_up_steps: 1 + slow as u64,
            spread_ns: [least, low, median, high, most],
            typical: at(50),
            steady: WallTime::new(stretches, steps[0].hull(steps[steps.len() - 1])),
            steady_steps: steps.len() as u64,
        })
    }

    /// The step, the warm-up and the spread, as sentences.
    pub fn describe(&self) -> String {
        let steady = self.steady_steps;
        let [least, low, median, high, most] = self.spread_ns.map(duration);
        let times = match steady {
            1 => format!("The one step after it takes {median}"),
            2..20 => {
                format!("After it, a step takes {median} at the median, from {least} to {most}")
            }
            _ => format!(
                "After it, a step takes {median} at the median, four in five from {low} to {high}, \
                 and the longest {most}"
            ),
        };
        let paused = match self.steady.of(Part::Recording) {
            0 => "",
            _ => {
                " That includes pauses to copy out inputs, which `record --timeline-only` does not make."
            }
        };
        format!(
            "A step of {} runs {} times. Warm-up takes {}, with the first {}. {times} (measured).{paused}",
            counted(self.launches, "launch"),
            count(self.warm_up_steps + steady),
            duration(self.steady.span.start),
            match self.warm_up_steps {
                1 => "step".to_owned(),
                steps => counted(steps, "step"),
            },
        )
    }
}

fn by_duration(steps: &[Span]) -> Vec<Span> {
    let mut sorted = steps.to_vec();
    sorted.sort_by_key(|step| step.duration());
    sorted
}

/// A hash of each launch's name, and its run, in the order of their calls.
fn of_busiest_device(timeline: &Timeline) -> Vec<(u64, Span)> {
    let launches = || {
        let all = timeline.commands.iter().filter(|command| command.kind == CommandKind::Launch);
        all.filter_map(|launch| Some((timeline.track(launch.queue?).device, launch, launch.run?)))
    };
    let mut busy = HashMap::<_, u128>::default();
    launches()
        .for_each(|(own, _, run)| *busy.entry(own).or_default() += u128::from(run.duration()));
    let busiest = busy.into_iter().max_by_key(|&(device, ns)| (ns, Reverse(device)));
    let own = launches().filter(|&(own, ..)| busiest.is_some_and(|(device, _)| device == own));
    own.map(|(_, launch, run)| (FixedState::default().hash_one(&launch.name), run)).collect()
}

/// The steps, as ranges of `names`. Steps are alike if they have the same names in any order, since
/// concurrent kernels change places. Each kernel is tried as the one that begins a step, and the
/// one whose steps cover the most launches wins.
fn repeats(names: &[u64]) -> Option<Vec<Range<usize>>> {
    let mut sums = vec![0u64];
    let mut places = HashMap::<u64, Vec<usize>>::default();
    for (at, &name) in names.iter().enumerate() {
        sums.push(sums[at].wrapping_add(name));
        places.entry(name).or_default().push(at);
    }
    let covered = |steps: &[Range<usize>]| steps.first().map_or(0, |step| step.len() * steps.len());
    let mut best = Vec::new();
    for stride in 1..=MOST_IN_A_STEP {
        // A longer step must explain clearly more, or chance would make two steps into one.
        let to_beat = covered(&best) + covered(&best) / 4;
        if to_beat >= names.len() {
            break;
        }
        let tried = places.values().filter_map(|places| alike(&sums, places, stride));
        let winner =
            tried.max_by_key(|steps| (covered(steps), steps.len(), Reverse(steps[0].start)));
        best = winner.filter(|steps| covered(steps) > to_beat).unwrap_or(best);
    }
    // A few launches that come twice are no loop.
    let is_loop = best.len() > 2 || covered(&best) >= 8;
    (is_loop && 2 * covered(&best) >= names.len()).then_some(best)
}

/// The steps that begin at every `stride`th of `places`, and are like most of those. There are at
/// least two.
fn alike(sums: &[u64], places: &[usize], stride: usize) -> Option<Vec<Range<usize>>> {
    let starts = || places.iter().copied().step_by(stride);
    let between = || starts().zip(starts().skip(1)).map(|(start, end)| start..end);
    let contents = |step: &Range<usize>| {
        Some((step.len(), sums.get(step.end)?.wrapping_sub(sums[step.start])))
    };
    // Boyer and Moore's majority vote.
    let (usual, _) = between().fold((None, 0), |(usual, lead), step| match contents(&step) {
        own if lead == 0 || own == usual => (own, lead + 1),
        _ => (usual, lead - 1),
    });
    let last = starts().next_back()?;
    let all = between().chain(std::iter::once(last..last + usual?.0));
    let steps = Vec::from_iter(all.filter(|step| contents(step) == usual));
    (steps.len() > 1).then_some(steps)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::TimedProgram;

    /// Each letter is a launch. They run back to back, for `time(index)` microseconds each.
    fn steps(letters: &str, time: impl Fn(usize) -> u64) -> Option<Steps> {
        let mut program = TimedProgram::on("gpu");
        let mut now = 0;
        for (index, name) in letters.replace(' ', "").chars().enumerate() {
            program.launch(&name.to_string(), [0, 0], [now, now + time(index)]);
            now += time(index);
        }
        program.analyse().steps
    }

    #[test]
    fn the_step_is_the_repeat_that_covers_the_most() {
        for (letters, expected) in [
            ("aaaaa", Some((1, 5))),
            ("xy abc abc abc z", Some((3, 3))),
            ("e ababab f e ababab f", Some((8, 2))),
            ("abcd acbd abcd acbd", Some((4, 4))),
            ("abc abc xyz abc abc", Some((3, 3))),
            ("aabb aabb aabb aabb", Some((4, 4))),
            ("abcdefgh", None),
            ("ab ab", None),
            ("aaa bcdefghij", None),
            ("", None),
        ] {
            let found = steps(letters, |_| 10);
            let found = found.map(|own| (own.launches, own.warm_up_steps + own.steady_steps));
            assert_eq!(found, expected, "{letters}");
        }
    }

    #[test]
    fn the_median_of_an_even_number_of_steps_lies_between_two() {
        let steps = steps("aaaaa", |index| [50, 10, 12, 14, 30][index]).unwrap();
        assert_eq!(steps.spread_ns[2], 13_000);
    }

    #[test]
    fn slow_early_steps_are_warm_up_and_a_slow_late_one_is_spread() {
        let times = [500, 90, 10, 12, 40, 11, 9];
        let steps = steps(&"ab".repeat(7), |index| times[index / 2]).unwrap();
        assert_eq!(steps.steady.span, Span { start: 1_180_000, end: 1_344_000 });
        assert_eq!(
            steps.describe(),
            "A step of 2 launches runs 7 times. Warm-up takes 1.18 ms, with the first 2 steps. After it, \
             a step takes 22.0 µs at the median, from 18.0 µs to 80.0 µs (measured)."
        );
    }
}
