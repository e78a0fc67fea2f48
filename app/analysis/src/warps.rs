//! Divides a step among the warps of its group.

use lanescope_trace::{Launch, Step, lanes_in};

/// One warp's part of a step.
pub struct Warp<'a> {
    pub index: usize,
    /// A bitmap of its active lanes.
    lanes: [u64; 2],
    /// One for each of those.
    pub values: &'a [i64],
}

impl Warp<'_> {
    /// Each active lane with its value, written into `room`.
    pub fn with_lanes<'r>(&self, room: &'r mut Vec<(usize, i64)>) -> &'r [(usize, i64)] {
        room.clear();
        room.extend(lanes_in(&self.lanes).zip(self.values.iter().copied()));
        room
    }
}

/// Calls `visit` with each warp of this `size` that takes part. `values` is room for the step's.
#[inline]
pub fn for_each_warp(
    launch: &Launch,
    size: usize,
    step: Step,
    values: &mut Vec<i64>,
    mut visit: impl FnMut(Warp),
) {
    let items = launch.steps.lanes(step);
    values.clear();
    values.extend(launch.steps.differences(step).map(|own| step.base.wrapping_add(own)));
    values.resize(launch.steps.lane_count(step), step.base);
    let mut rest = values.as_slice();
    for (index, first) in (0..64 * items.len()).step_by(size).enumerate() {
        let lanes =
            [0, 64].map(|skipped| bits(items, first + skipped, size.saturating_sub(skipped)));
        let (values, later) =
            rest.split_at((lanes[0].count_ones() + lanes[1].count_ones()) as usize);
        rest = later;
        if !values.is_empty() {
            visit(Warp { index, lanes, values });
        }
    }
}

/// `count` bits of a bitmap from `first` on, and at most 64.
fn bits(words: &[u64], first: usize, count: usize) -> u64 {
    let word = |index: usize| u128::from(words.get(index).copied().unwrap_or(0));
    let both = word(first / 64) | word(first / 64 + 1) << 64;
    (both >> (first % 64) & ((1 << count.min(64)) - 1)) as u64
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::TestKernel;

    #[test]
    fn warps_of_any_size_get_their_own_lanes() {
        let is_active = |item: i64| item % 3 != 0 && !(64..140).contains(&item);
        let mut kernel = TestKernel::new(300);
        kernel.only(is_active).step(lanescope_trace::SiteKind::Assert, |item| item * item);
        let launch = kernel.analyse().launch;
        for size in [1, 32, 48, 64, 100, 128] {
            let mut found = Vec::new();
            for_each_warp(&launch, size, launch.steps.get(0), &mut Vec::new(), |warp| {
                let lanes = warp.with_lanes(&mut Vec::new()).to_vec();
                found.extend(lanes.into_iter().map(|(lane, value)| (warp.index, lane, value)));
            });
            let items = (0..300).filter(|&item| is_active(item as i64));
            let expected = items.map(|item| (item / size, item % size, (item * item) as i64));
            assert_eq!(found, Vec::from_iter(expected));
        }
    }
}
