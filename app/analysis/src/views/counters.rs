//! A counter's values, for drawing.

use lanescope_trace::timeline::{Counter, Sample};

fn widened([low, high]: [f64; 2], sample: &Sample) -> [f64; 2] {
    [low.min(sample.value), high.max(sample.value)]
}

/// The least and the greatest value, with 0 between them.
pub fn value_range(counter: &Counter) -> [f64; 2] {
    counter.samples.iter().fold([0.0; 2], widened)
}

/// The least and the greatest value in each of `columns` equal parts of the time from `from` to
/// `to`, so that no spike is lost. None before the first sample.
pub fn counter_columns(
    counter: &Counter,
    [from, to]: [f64; 2],
    columns: usize,
) -> Vec<Option<[f64; 2]>> {
    let samples = &counter.samples;
    let edge = |column: usize| from + (to - from) * column as f64 / columns as f64;
    let column = |column: usize| {
        let held = samples.partition_point(|own| own.time as f64 <= edge(column)).saturating_sub(1);
        let end = samples.partition_point(|own| (own.time as f64) < edge(column + 1));
        let (first, rest) = samples.get(held..end)?.split_first()?;
        Some(rest.iter().fold([first.value; 2], widened))
    };
    (0..columns).map(column).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_holds_until_the_next_and_a_spike_shows() {
        let samples = [(10, 3.0), (31, 9.0), (32, 1.0)].map(|(time, value)| Sample { time, value });
        let counter = Counter::new("c".into(), "p".into(), samples.into());
        assert_eq!(
            counter_columns(&counter, [0.0, 50.0], 5),
            [None, Some([3.0; 2]), Some([3.0; 2]), Some([1.0, 9.0]), Some([1.0; 2])]
        );
        assert_eq!(value_range(&counter), [0.0, 9.0]);
    }
}
