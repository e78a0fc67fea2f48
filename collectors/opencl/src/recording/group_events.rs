//! How many events each group emits, in memory that does not grow with the launch.

/// Up to this many groups each have a count of their own.
const MOST_COUNTS: u64 = 1 << 20;

/// In a larger launch, neighbouring groups share one count, which is the largest of theirs.
#[derive(Clone)]
pub struct GroupEvents {
    counts: Vec<u64>,
    groups_per_count: u64,
}

impl GroupEvents {
    /// Each of this many `groups` starts with `events`.
    pub fn uniform(groups: u64, events: u64) -> Self {
        let groups_per_count = groups.div_ceil(MOST_COUNTS).max(1);
        Self { counts: vec![events; groups.div_ceil(groups_per_count) as usize], groups_per_count }
    }

    pub fn of(&self, group: u32) -> u64 {
        self.counts[(u64::from(group) / self.groups_per_count) as usize]
    }

    pub fn raise(&mut self, group: u32, events: u64) {
        let count = &mut self.counts[(u64::from(group) / self.groups_per_count) as usize];
        *count = events.max(*count);
    }

    pub fn most(&self) -> u64 {
        self.counts.iter().copied().max().unwrap_or(0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_huge_launch_keeps_an_upper_bound_for_each_group() {
        let mut events = GroupEvents::uniform(1 << 30, 0);
        events.raise(5000, 7);
        events.raise(5001, 3);
        assert_eq!(events.counts.len(), 1 << 20);
        assert_eq!([4095, 5000, 5001, (1 << 30) - 1].map(|group| events.of(group)), [0, 7, 7, 0]);
    }
}
