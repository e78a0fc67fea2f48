//! The buffers through which the host and the runtime talk to each other.
//!
//! An instrumented kernel takes three more buffers:
//!
//! - **events** (`ulong`): the events, in chunks.
//! - **control** (`uint`): what the kernel tells the host, laid out by [`Control`].
//! - **plan** (`ulong`): what the host tells the kernel, laid out by [`Plan`].
//!
//! Chunk 0 receives the events that do not fit. Next, each item of each recorded group has a chunk
//! to start in. The other chunks are handed out by an atomic counter. The last word of a chunk
//! links to the item's next chunk.
//!
//! The host enqueues the kernel as a *row*: some of the launch's groups, side by side along x. The
//! plan says which group of the whole launch each one stands for, and the work-item functions
//! return that group's ids.

use lanescope_trace::Geometry;

use crate::{Error, Probe};

/// An event is a probe in its low 16 bits and a value above them.
pub const VALUE_SHIFT: u32 = 16;
/// The value is the index of the item's next event.
pub const LINK: Probe = Probe(0xffff);
/// The item finished.
pub const END: Probe = Probe(0xfffe);
/// The item reached its limit of events, and recorded no more.
pub const CUT: Probe = Probe(0xfffd);

pub(crate) const MOST_PROBES: usize = CUT.0 as usize;

pub(crate) fn too_many_probes() -> Error {
    Error::TooLarge { what: "accesses and branches", limit: MOST_PROBES }
}

/// The slot of a group that runs without recording.
pub const UNRECORDED: u32 = u32::MAX;

/// After this many out-of-bounds accesses, an item leaves every loop that has no barrier. Those
/// accesses were suppressed, so a loop that depends on them might never end.
pub const PATIENCE: u32 = 8192;

/// Bytes to allocate past the end of each buffer and local argument. An access to one component
/// moves its whole vector, and a pointer one past the end must not lead into the next object.
pub const PADDING: usize = 128;

pub struct Plan<'a> {
    /// Words in a chunk, at least 2.
    pub chunk: u32,
    /// Chunks in the events buffer.
    pub chunks: u32,
    /// The most events that one item records.
    pub limit: u64,
    pub geometry: &'a Geometry,
    /// The size in bytes of each of [`Control::objects`], by id. Only the sizes of arguments are
    /// read.
    pub sizes: &'a [u64],
}

impl Plan<'_> {
    pub(crate) const SIZES: usize = 9;

    /// The buffer's contents for a row of groups. Each group is given as its linear id and its slot
    /// among the recorded groups.
    pub fn encode(&self, groups: impl Iterator<Item = (u32, u32)>) -> Vec<u64> {
        let mut words = vec![self.chunk.into(), self.chunks.into(), self.limit];
        words.extend(self.geometry.groups.map(u64::from));
        words.extend(self.geometry.offset);
        words.extend(self.sizes);
        for (group, slot) in groups {
            words.extend(self.geometry.group_id(group).map(u64::from));
            words.extend([slot, group].map(u64::from));
        }
        words
    }
}

/// The layout of the control buffer, in words. In order, it holds the *sinks* (scratch memory that
/// out-of-bounds accesses go to instead), the chunk counter, the *gate* (which can stop further
/// groups from starting), a word for each probe, four for each check, the stuck items, and a report for each group of the row.
#[derive(Clone, Copy, Debug)]
pub struct Control {
    pub(crate) sink_bytes: usize,
    pub(crate) probes: usize,
    pub objects: usize,
    pub(crate) checks: usize,
    /// With a [`crate::LoopLimit`], the items in a group. Otherwise 0.
    pub(crate) limited_items: usize,
}

/// A check that failed in one enqueue. [`crate::Checks::fault`] says what that means.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct FailedCheck {
    pub check: usize,
    /// The first item for which it did.
    pub group: u32,
    pub item: u32,
    pub count: u64,
    pub(crate) value: u32,
}

/// What one group reported.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct GroupReport {
    pub events: u64,
    /// An access was out of bounds.
    pub overran: bool,
    pub failed_assertion: bool,
    /// Its items did not all reach the same barriers.
    pub diverged: bool,
}

impl Control {
    pub(crate) const GROUP_WORDS: usize = 8;
    pub(crate) const GATE_CLOSED: u32 = 1 << 31;

    pub fn counter(&self) -> usize {
        2 * self.sink_bytes / 4
    }

    /// The gate's two words: how many groups have started, and the limit of [`Self::set_ceiling`].
    pub(crate) fn gate(&self) -> usize {
        self.counter() + 16
    }

    /// For a [`crate::Target`] that has a gate: once a group has emitted more than this many events,
    /// no further group starts. Those that ran are always the enqueue's first ones.
    pub fn set_ceiling(&self, words: &mut [u32], events: u64) {
        words[self.gate() + 1] = events.clamp(1, u32::MAX.into()) as u32;
    }

    /// Closes the gate from the start, so that an enqueue runs no group.
    pub fn close_gate(&self, words: &mut [u32]) {
        words[self.gate()] = Self::GATE_CLOSED;
    }

    /// How many groups ran, if the gate closed.
    pub fn stopped_after(&self, words: &[u32]) -> Option<usize> {
        Some(words[self.gate()].checked_sub(Self::GATE_CLOSED)? as usize)
    }

    pub(crate) fn faults(&self) -> usize {
        // A cache line away from the counter.
        self.counter() + 32
    }

    /// Each check has the lowest *key* that failed, a count, and a key with its value, which are stored as one. A key is
    /// an item's position in the row of groups.
    pub(crate) fn checks(&self) -> usize {
        (self.faults() + self.probes).next_multiple_of(2)
    }

    /// The first position in the row with a stuck item. Then for each item, its position above its loop's check.
    pub(crate) fn stuck(&self) -> usize {
        self.checks() + 4 * self.checks
    }

    pub(crate) fn groups(&self) -> usize {
        self.stuck() + 1 + self.limited_items
    }

    /// The buffer's contents before a row of `groups` runs. `first_free` is the first chunk that no
    /// item starts in.
    pub fn initial(&self, groups: usize, first_free: u32) -> Vec<u32> {
        let mut words = vec![0; self.groups() + groups * Self::GROUP_WORDS];
        words[self.counter()] = first_free;
        words[self.faults()..self.groups()].fill(u32::MAX);
        words[self.checks()..self.stuck()].chunks_exact_mut(4).for_each(|check| check[1] = 0);
        words
    }

    /// Each probe whose check failed, with the first group in which it did.
    pub fn first_faults<'a>(&self, words: &'a [u32]) -> impl Iterator<Item = (Probe, u32)> + 'a {
        let faults = words[self.faults()..self.checks()].iter().enumerate();
        faults
            .filter(|&(_, &group)| group != u32::MAX)
            .map(|(probe, &group)| (Probe(probe as u16), group))
    }

    /// `row` has the ids of the groups that ran, and `items` is the size that they were enqueued with.
    pub fn failed_checks(&self, words: &[u32], row: &[u32], items: u32) -> Vec<FailedCheck> {
        let failed = |(check, words): (usize, &[u32])| {
            let group = *row.get((words[2] / items) as usize).filter(|_| words[1] > 0)?;
            Some(FailedCheck {
                check,
                group,
                item: words[2] % items,
                count: words[1].into(),
                value: words[3],
            })
        };
        words[self.checks()..self.stuck()].chunks_exact(4).enumerate().filter_map(failed).collect()
    }

    /// The items that a [`crate::LoopLimit`] stopped, in the first group that has any. Each check is a loop's.
    /// The groups after that one were stopped too.
    pub fn stuck_items(&self, words: &[u32], row: &[u32]) -> Vec<FailedCheck> {
        let first = words[self.stuck()];
        let Some(&group) = row.get(first as usize) else { return Vec::new() };
        let items = (0..).zip(&words[self.stuck() + 1..self.groups()]);
        let stuck = items.filter(|&(_, &word)| word != u32::MAX && word >> 16 == first);
        stuck
            .map(|(item, &word)| FailedCheck {
                check: (word as u16).into(),
                group,
                item,
                count: 1,
                value: 0,
            })
            .collect()
    }

    /// The share of its events that the row's first group stored, or would have. The others were implied.
    #[doc(hidden)]
    pub fn stored_share(&self, words: &[u32]) -> f64 {
        let events = self.reports(words).next().map_or(0, |report| report.events);
        1.0 - f64::from(words[self.groups() + 7]) / events.max(1) as f64
    }

    pub fn reports<'a>(&self, words: &'a [u32]) -> impl Iterator<Item = GroupReport> + 'a {
        words[self.groups()..].chunks_exact(Self::GROUP_WORDS).map(|record| GroupReport {
            events: u64::from(record[0]) | u64::from(record[1]) << 32,
            overran: record[2] != 0,
            failed_assertion: record[3] != 0,
            // These are the OR of a hash of each item's barriers, and the OR of its complement.
            // They share a bit only if two items' hashes differ.
            diverged: record[4] & record[5] != 0,
        })
    }
}
