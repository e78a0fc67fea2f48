//! Builds [`Steps`], storing each pattern of lanes and values once.

use std::hash::BuildHasher;

use foldhash::HashMap;
use foldhash::quality::FixedState;

use crate::steps::Lists;
use crate::{Group, Lanes, PatternId, SiteId, Snapshot, Step, Steps, lanes_in};

#[derive(Default)]
pub struct Recorder {
    groups: Vec<Group>,
    snapshots: Vec<Snapshot>,
    steps: Vec<Step>,
    lanes: GrowingLists<u64>,
    near: GrowingLists<i32>,
    far: GrowingLists<i64>,
    /// For a test on which the lanes differ, those that fail. Its `near` is made only by [`Self::append`], for a new one.
    failing: GrowingLists<u64>,
    hashes: Vec<u64>,
    by_hash: HashMap<u64, PatternId>,
    /// The tests that were appended, by their lanes and those that fail. Kept apart, they stay in the processor's cache.
    tests: HashMap<Vec<u64>, PatternId>,
    test: Vec<u64>,
    scratch: Vec<i32>,
}

#[derive(Clone, Copy, Default, Hash, PartialEq)]
struct Pattern<'a> {
    lanes: &'a [u64],
    failing: &'a [u64],
    near: &'a [i32],
    far: &'a [i64],
}

impl Recorder {
    /// Adds a step to the open group. `values` has one value for each of `lanes`, in order, or one for all.
    pub fn push(&mut self, site: SiteId, phase: u16, lanes: &Lanes, values: &[i64]) {
        let base = values[0];
        let mut near = std::mem::take(&mut self.scratch);
        near.clear();
        let mut differs = 0;
        let mut too_wide = 0;
        near.extend(values.iter().map(|value| {
            let delta = value.wrapping_sub(base);
            differs |= delta;
            too_wide |= delta.wrapping_add(1 << 31) >> 32;
            delta as i32
        }));
        let mut far = Vec::new();
        if too_wide != 0 {
            far.extend(values.iter().map(|value| value.wrapping_sub(base)));
        }
        if differs == 0 || too_wide != 0 {
            near.clear();
        }
        let pattern = Pattern { lanes: lanes.words(), failing: &[], near: &near, far: &far };
        self.push_pattern(site, phase, base, pattern);
        self.scratch = near;
    }

    /// As [`Self::push`], with the value 0 for those of the lanes that are `failing`, and 1 for the others.
    #[doc(hidden)]
    pub fn push_test(&mut self, site: SiteId, phase: u16, lanes: &Lanes, failing: &Lanes) {
        let is_uniform = failing.is_empty() || failing == lanes;
        let base = lanes.iter().next().is_some_and(|first| !failing.contains(first)).into();
        let failing = if is_uniform { &[] } else { failing.words() };
        let pattern = Pattern { lanes: lanes.words(), failing, ..Pattern::default() };
        self.push_pattern(site, phase, base, pattern);
    }

    fn push_pattern(&mut self, site: SiteId, phase: u16, base: i64, pattern: Pattern) {
        let pattern = self.intern(FixedState::default().hash_one(pattern), pattern);
        self.steps.push(Step { site, pattern, base, phase });
    }

    /// Adds the last step again under another site, as for the store of `a[i] += x`.
    pub fn repeat_as(&mut self, site: SiteId) {
        self.steps.extend(self.steps.last().map(|&last| Step { site, ..last }));
    }

    /// Attaches an array's contents to the last step.
    pub fn attach(&mut self, contents: Vec<u8>) {
        self.snapshots.push(Snapshot { step: self.steps.len() - 1, contents: contents.into() });
    }

    pub fn step_count(&self) -> usize {
        self.steps.len()
    }

    /// Among the steps from index `since` on, moves that of `site` to the end.
    pub fn move_to_end(&mut self, site: SiteId, since: usize) {
        let Some(found) = self.steps[since..].iter().rposition(|step| step.site == site) else {
            return;
        };
        self.steps[since + found..].rotate_left(1);
        let moved = self.snapshots.iter_mut().rev().take_while(|later| later.step > since + found);
        moved.for_each(|snapshot| snapshot.step -= 1);
    }

    /// Closes the open group. Groups must come by rising index.
    pub fn end_group(&mut self, index: u32, cut: bool) {
        let start = self.groups.last().map_or(0, |group| group.steps.end);
        self.groups.push(Group { index, steps: start..self.steps.len(), cut });
    }

    /// Adds the groups of a recorder that worked on later ones.
    pub(crate) fn append(&mut self, later: Self) {
        let shift = self.steps.len();
        let patterns: Vec<_> = (later.hashes.iter().enumerate())
            .map(|(row, &hash)| match later.pattern(row) {
                test if !test.failing.is_empty() => self.intern_test(hash, test),
                pattern => self.intern(hash, pattern),
            })
            .collect();
        let renumber = |step: &Step| Step { pattern: patterns[step.pattern.0 as usize], ..*step };
        self.steps.extend(later.steps.iter().map(renumber));
        self.groups.extend(later.groups.into_iter().map(|group| Group {
            steps: group.steps.start + shift..group.steps.end + shift,
            ..group
        }));
        let shifted = |snapshot: Snapshot| Snapshot { step: snapshot.step + shift, ..snapshot };
        self.snapshots.extend(later.snapshots.into_iter().map(shifted));
    }

    /// Roughly how much memory it takes.
    pub(crate) fn bytes(&self) -> usize {
        let lists = size_of_val(&*self.lanes.values)
            + (48 + size_of_val(&*self.test)) * self.tests.len()
            + size_of_val(&*self.near.values)
            + size_of_val(&*self.far.values);
        size_of_val(&*self.steps) + 56 * self.hashes.len() + lists
    }

    /// For one that was filled by [`Self::append`].
    pub(crate) fn finish(self) -> Steps {
        Steps {
            groups: self.groups,
            snapshots: self.snapshots,
            site: self.steps.iter().map(|step| step.site.0).collect(),
            pattern: self.steps.iter().map(|step| step.pattern.0).collect(),
            base: self.steps.iter().map(|step| step.base).collect(),
            phase: self.steps.iter().map(|step| step.phase).collect(),
            lanes: self.lanes.finish(),
            near: self.near.finish(),
            far: self.far.finish(),
        }
    }

    fn pattern(&self, row: usize) -> Pattern<'_> {
        let (lanes, failing) = (self.lanes.get(row), self.failing.get(row));
        Pattern { lanes, failing, near: self.near.get(row), far: self.far.get(row) }
    }

    fn intern_test(&mut self, hash: u64, test: Pattern) -> PatternId {
        self.test.clear();
        self.test.extend(test.lanes.iter().chain(test.failing));
        if let Some(&known) = self.tests.get(&self.test) {
            return known;
        }
        let near = Vec::from_iter(test.differences_of_test());
        let fresh = self.add(hash, Pattern { near: &near, failing: &[], ..test });
        self.tests.insert(self.test.clone(), fresh);
        fresh
    }

    fn intern(&mut self, hash: u64, pattern: Pattern) -> PatternId {
        let fresh = PatternId(self.hashes.len() as u32);
        let known = *self.by_hash.entry(hash).or_insert(fresh);
        if known != fresh && self.pattern(known.0 as usize) == pattern {
            return known;
        }
        self.add(hash, pattern)
    }

    fn add(&mut self, hash: u64, pattern: Pattern) -> PatternId {
        self.hashes.push(hash);
        self.lanes.push(pattern.lanes);
        self.failing.push(pattern.failing);
        self.near.push(pattern.near);
        self.far.push(pattern.far);
        PatternId(self.hashes.len() as u32 - 1)
    }
}

impl Pattern<'_> {
    /// Each lane's outcome less the first one's.
    fn differences_of_test(&self) -> impl Iterator<Item = i32> {
        let fails = |lane: usize| (self.failing[lane / 64] >> (lane % 64) & 1) as i32;
        let first = lanes_in(self.lanes).next().map_or(0, fails);
        lanes_in(self.lanes).map(move |lane| first - fails(lane))
    }
}

struct GrowingLists<T> {
    offsets: Vec<i64>,
    values: Vec<T>,
}

impl<T> Default for GrowingLists<T> {
    fn default() -> Self {
        Self { offsets: vec![0], values: Vec::new() }
    }
}

impl<T: arrow::datatypes::ArrowNativeType> GrowingLists<T> {
    fn get(&self, row: usize) -> &[T] {
        &self.values[self.offsets[row] as usize..self.offsets[row + 1] as usize]
    }

    fn push(&mut self, list: &[T]) {
        self.values.extend_from_slice(list);
        self.offsets.push(self.values.len() as i64);
    }

    fn finish(self) -> Lists<T> {
        Lists { offsets: self.offsets.into(), values: self.values.into() }
    }
}
