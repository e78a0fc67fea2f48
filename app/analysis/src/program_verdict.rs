//! The first thing that is said about a program: where its time went.

use lanescope_trace::Timeline;

use crate::kernel_times::kernels;
use crate::program::{HostTime, Part, Program, WallTime};
use crate::schedule::names::quoted;
use crate::words::{duration, listed, percent};

/// The largest parts of the wall time, the step, and the kernel that takes most of the kernels' time.
pub fn where_time_went(timeline: &Timeline, program: &Program) -> Vec<String> {
    let time = &program.wall_time;
    if time.span.duration() == 0 {
        return vec!["The timeline has nothing that took time.".to_owned()];
    }
    let mut sentences = vec![format!(
        "{} in all (measured): {}.",
        duration(time.span.duration()),
        largest_parts(time)
    )];
    sentences.extend(program.steps.as_ref().map(|steps| {
        let warm_up = duration(steps.steady.span.start);
        format!("After {warm_up} of warm-up, a step takes {}.", duration(steps.spread_ns[2]))
    }));
    let rows = kernels(timeline);
    let total: f64 = rows.iter().map(|row| row.total_ns as f64).sum();
    if let [first, _, ..] = &rows[..]
        && first.total_ns as f64 > total / 2.0
    {
        let share = percent(first.total_ns as f64 / total);
        sentences.push(format!("{} takes {share} of the kernels' time.", quoted(&first.name)));
    }
    sentences
}

/// Such as "87% builds and 11% kernels".
fn largest_parts(time: &WallTime) -> String {
    let mut parts = time.parts.clone();
    parts.sort_by_key(|&(_, ns)| std::cmp::Reverse(ns));
    parts.retain(|&(_, ns)| ns > 0 && ns >= time.span.duration() / 20);
    listed(parts.into_iter().take(3).map(|(part, ns)| {
        let host = time.host.first().filter(|host| part == Part::Idle && host.ns > ns / 2);
        let host = host.map_or(String::new(), |host| {
            let name = host.name.as_deref().map_or(HostTime::OWN_CODE.to_owned(), quoted);
            format!(" (mostly in {name})")
        });
        let is_once = part == Part::LaunchOverhead && time.first_launches_ns > ns / 2;
        let once = if is_once { " (mostly in kernels' first launches)" } else { "" };
        format!("{} {}{host}{once}", time.percent(ns), part.label())
    }))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::TimedProgram;

    #[test]
    fn a_step_takes_the_median_of_an_even_number() {
        let mut program = TimedProgram::on("gpu");
        // After the first, they take 10, 12, 14 and 30 µs.
        for run in [[0, 50], [50, 60], [60, 72], [72, 86], [86, 116]] {
            program.launch("k", [0, 0], run);
        }
        let verdict = where_time_went(&program.timeline, &program.analyse()).join(" ");
        assert!(verdict.contains("a step takes 13.0 µs."), "{verdict}");
    }
}
