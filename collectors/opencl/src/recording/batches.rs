//! Divides a launch into batches of groups whose events fit one buffer.

use lanescope_instrument::abi::UNRECORDED;

use super::group_events::GroupEvents;
use super::runner::{EventStorage, FullBatch, Runner};

#[derive(Clone)]
pub struct Batch {
    /// Each group's linear id, and its slot in the events buffer or else [`UNRECORDED`].
    pub groups: Vec<(u32, u32)>,
    pub storage: EventStorage,
}

impl Batch {
    /// The groups that have a slot.
    pub fn recorded(&self) -> impl Iterator<Item = (u32, u32)> + '_ {
        self.groups.iter().copied().filter(|&(_, slot)| slot != UNRECORDED)
    }

    /// The size of the events buffer that it needs.
    pub fn words(&self) -> u64 {
        u64::from(self.storage.chunks) * u64::from(self.storage.chunk_words)
    }
}

pub struct BatchPlanner<'a> {
    /// The number of events that each group is expected to emit.
    pub events: &'a GroupEvents,
    /// The groups to record, by rising id.
    pub sample: &'a [u32],
    /// A group that emits more is truncated.
    pub max_group_events: u64,
    /// A safety factor on the expected events. Items that spin on an atomic do a different amount
    /// of work each time.
    pub slack: u64,
}

impl BatchPlanner<'_> {
    /// Plans to run `groups`, which are by rising id. Each batch is made when it is asked for.
    pub fn plan(
        &self,
        runner: &Runner,
        groups: impl Iterator<Item = u32> + Clone,
    ) -> impl Iterator<Item = Batch> + Clone {
        let items = runner.space.geometry.items() as u64;
        let max_events = self.max_group_events;
        let counted = |group: u32| self.events.of(group);
        let total: u64 = self.sample.iter().map(|&group| counted(group)).sum();
        let stored = (total as f64 * runner.stored_share.get()) as u64;
        // Room for the end mark. An odd length keeps neighbouring items out of each other's cache sets.
        let chunk = (stored / (self.sample.len() as u64 * items) + 2).clamp(4, 256) | 1;
        let expected = move |group: u32| {
            (counted(group) + items * (self.slack - 1)).saturating_mul(self.slack)
        };
        let FullBatch { words: full_words, groups: full_groups } = runner.full_batch();
        let max_groups = runner.max_batch_groups();

        let mut groups = groups.peekable();
        let mut wanted = self.sample.iter().peekable();
        std::iter::from_fn(move || {
            let mut batch = None::<Batch>;
            let mut recorded = 0;
            while let Some(&group) = groups.peek() {
                while wanted.next_if(|&&earlier| earlier < group).is_some() {}
                let is_recorded = wanted.peek() == Some(&&group);
                // Each item leaves less than one chunk unused.
                let chunks = if is_recorded {
                    items + expected(group).min(max_events).div_ceil(chunk - 1)
                } else {
                    0
                };
                let is_cut = is_recorded && expected(group) > max_events;
                let limit = if is_cut { (max_events / items).max(1) } else { u64::MAX };
                let fits = |batch: &Batch| {
                    let room = if recorded >= full_groups {
                        full_words.min(max_events)
                    } else {
                        max_events
                    };
                    let has_room = batch.storage.max_item_events == limit
                        && batch.words() + chunks * chunk <= room;
                    batch.groups.len() < max_groups && (!is_recorded || has_room)
                };
                if batch.as_ref().is_some_and(|batch| !fits(batch)) {
                    break;
                }
                let storage =
                    EventStorage { chunk_words: chunk as u32, chunks: 1, max_item_events: limit };
                let batch = batch.get_or_insert(Batch { groups: Vec::new(), storage });
                batch.groups.push((group, if is_recorded { recorded } else { UNRECORDED }));
                recorded += u32::from(is_recorded);
                batch.storage.chunks += chunks as u32;
                groups.next();
            }
            batch
        })
    }
}
