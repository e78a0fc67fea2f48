//! Which groups to record.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Groups {
    All,
    /// This many, spread evenly over the launch.
    Count(u64),
    /// As many groups as emit about this many events in all, with their neighbours where there is room.
    Budget(u64),
}

/// A sample of fewer groups has no room for neighbours.
const FEWEST_WITH_NEIGHBOURS: u64 = 6;
/// Even a group without events takes room in a trace.
const MOST_IN_A_BUDGET: u64 = 1 << 20;
/// More groups than this do not make an estimate better.
const MOST_FOR_AN_ESTIMATE: u64 = 2048;

impl Groups {
    /// Chooses evenly spaced groups, including the first and the last. `events` gives a group's count,
    /// and `grid` the number of groups along each axis.
    pub(crate) fn choose(self, events: impl Fn(u32) -> u64, grid: [u32; 3]) -> Vec<u32> {
        let total = grid.iter().map(|&extent| u64::from(extent)).product();
        let budget = match self {
            Self::All => return spread(total, total),
            Self::Count(count) => return spread(count.clamp(1, total), total),
            Self::Budget(budget) => budget,
        };
        let mut count = total.min(MOST_IN_A_BUDGET);
        loop {
            let clusters = count / cluster_size(grid);
            // In a dense sample, many groups have their neighbours anyway.
            let sample =
                match count >= FEWEST_WITH_NEIGHBOURS && clusters >= 2 && 2 * count <= total {
                    true => with_neighbours(spread(clusters, total), grid),
                    false => spread(count, total),
                };
            let sum: u64 = sample.iter().map(|&group| events(group)).sum();
            if sum <= budget || count <= 2 {
                return sample;
            }
            count = ((u128::from(count) * u128::from(budget) / u128::from(sum)) as u64).max(2);
        }
    }

    /// Chooses the groups to run, when no others will be. Each is taken to keep this many `events`.
    pub(crate) fn choose_alone(self, events: u64, grid: [u32; 3]) -> Vec<u32> {
        let total = grid.iter().map(|&extent| u64::from(extent)).product();
        let count = match self {
            Self::All => return spread(total, total),
            Self::Count(count) => return spread(count.clamp(1, total), total),
            Self::Budget(budget) => (budget / events.max(1)).min(MOST_FOR_AN_ESTIMATE),
        };
        if count >= total {
            return spread(total, total);
        }
        let mut sample = with_neighbours(scatter((count / cluster_size(grid)).max(1), total), grid);
        // Most overruns happen at the two ends.
        sample.extend(spread(2, total));
        sample.sort_unstable();
        sample.dedup();
        sample
    }
}

fn cluster_size(grid: [u32; 3]) -> u64 {
    1 + grid.iter().filter(|&&extent| extent > 1).count() as u64
}

/// Adds each group's neighbour along each axis. What neighbours share tells what L2 saves.
fn with_neighbours(groups: Vec<u32>, grid: [u32; 3]) -> Vec<u32> {
    let mut sample = groups.clone();
    let mut stride = 1u32;
    for extent in grid.into_iter().filter(|&extent| extent > 1) {
        let neighbour = |&group: &u32| match group / stride % extent + 1 < extent {
            true => group + stride,
            false => group - stride,
        };
        sample.extend(groups.iter().map(neighbour));
        stride *= extent;
    }
    sample.sort_unstable();
    sample.dedup();
    sample
}

/// One group from each of `count` equal parts. Steps of the golden ratio keep them from lining up
/// along an edge of the grid.
pub(crate) fn scatter(count: u64, total: u64) -> Vec<u32> {
    let place = |part: u64| part as f64 + ((part + 1) as f64 * 0.618_033_988_75).fract();
    (0..count).map(|part| (place(part) * total as f64 / count as f64) as u32).collect()
}

fn spread(count: u64, total: u64) -> Vec<u32> {
    let gaps = (count - 1).max(1);
    (0..count).map(|index| ((index * (total - 1) + gaps / 2) / gaps) as u32).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sample_is_even_and_has_both_ends() {
        assert_eq!(Groups::Count(5).choose(|_| 1, [101, 1, 1]), [0, 25, 50, 75, 100]);
        assert_eq!(Groups::Count(9).choose(|_| 1, [3, 1, 1]), [0, 1, 2]);
        assert_eq!(Groups::Count(1).choose(|_| 1, [3, 1, 1]), [0]);
        assert_eq!(Groups::Budget(30).choose(|_| 10, [11, 1, 1]), [0, 5, 10]);
        assert_eq!(Groups::Budget(1).choose(|_| 10, [11, 1, 1]), [0, 10]);
        assert_eq!(Groups::Budget(110).choose(|_| 10, [11, 1, 1]).len(), 11);
    }

    #[test]
    fn a_budget_takes_neighbours_along_each_axis() {
        // The first and the last of 10 × 10 groups, each with the one beside it and above or below it.
        assert_eq!(Groups::Budget(60).choose(|_| 10, [10, 10, 1]), [0, 1, 10, 89, 98, 99]);
        assert_eq!(Groups::Budget(1).choose_alone(10, [10, 10, 1]), [0, 61, 62, 71, 99]);
        assert_eq!(Groups::Budget(60).choose_alone(10, [3, 1, 1]), [0, 1, 2]);
    }
}
