//! What the recorded groups did, step by step, as if each group's items ran in lock step.

use std::ops::Range;

use arrow::buffer::{Buffer, ScalarBuffer};

use crate::error::{Damage, ensure};
use crate::values::Values;
use crate::{Geometry, SiteId};

/// Steps with the same pattern have the same lanes, and values that differ by a constant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PatternId(pub u32);

/// Tells the patterns that a walk through the steps has surely not met yet. Those of an irregular kernel never
/// come again, and are not worth remembering.
#[derive(Default)]
#[doc(hidden)]
pub struct NewPatterns(u32);

impl NewPatterns {
    /// Patterns are numbered in the order of their first steps, so this is seldom false of a new one.
    #[inline]
    pub fn is_new(&mut self, step: Step) -> bool {
        let is_new = step.pattern.0 >= self.0;
        self.0 = self.0.max(step.pattern.0 + 1);
        is_new
    }
}

/// One execution of a site by the items of a group that reach it together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Step {
    pub site: SiteId,
    pub pattern: PatternId,
    /// The value of the first lane.
    pub base: i64,
    pub phase: u16,
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Group {
    /// The linear group id, x fastest.
    pub index: u32,
    pub steps: Range<usize>,
    /// Whether the group did more than fits in memory, so that these steps are only its beginning.
    pub cut: bool,
}

#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Snapshot {
    pub step: usize,
    pub contents: Buffer,
}

/// Lists of numbers, end to end.
#[derive(Debug)]
pub(crate) struct Lists<T: arrow::datatypes::ArrowNativeType> {
    pub offsets: ScalarBuffer<i64>,
    pub values: ScalarBuffer<T>,
}

impl<T: arrow::datatypes::ArrowNativeType> Lists<T> {
    pub fn of(rows: impl Iterator<Item = impl Iterator<Item = T>>) -> Self {
        let mut offsets = vec![0];
        let mut values = Vec::new();
        for row in rows {
            values.extend(row);
            offsets.push(values.len() as i64);
        }
        Self { offsets: offsets.into(), values: values.into() }
    }

    #[inline]
    pub fn get(&self, row: usize) -> &[T] {
        &self.values[self.offsets[row] as usize..self.offsets[row + 1] as usize]
    }
}

#[derive(Debug)]
pub struct Steps {
    pub(crate) groups: Vec<Group>,
    pub(crate) snapshots: Vec<Snapshot>,
    pub(crate) site: ScalarBuffer<u32>,
    pub(crate) pattern: ScalarBuffer<u32>,
    pub(crate) base: ScalarBuffer<i64>,
    pub(crate) phase: ScalarBuffer<u16>,
    pub(crate) lanes: Lists<u64>,
    pub(crate) near: Lists<i32>,
    pub(crate) far: Lists<i64>,
}

impl Steps {
    /// The recorded groups, by rising index.
    pub fn groups(&self) -> &[Group] {
        &self.groups
    }

    pub fn group(&self, index: u32) -> Option<&Group> {
        let row = self.groups.binary_search_by_key(&index, |group| group.index).ok()?;
        Some(&self.groups[row])
    }

    /// By rising step.
    pub fn snapshots(&self) -> &[Snapshot] {
        &self.snapshots
    }

    pub fn len(&self) -> usize {
        self.site.len()
    }

    pub fn is_empty(&self) -> bool {
        self.site.is_empty()
    }

    pub fn pattern_count(&self) -> usize {
        self.lanes.offsets.len() - 1
    }

    #[inline]
    pub fn get(&self, index: usize) -> Step {
        Step {
            site: SiteId(self.site[index]),
            pattern: PatternId(self.pattern[index]),
            base: self.base[index],
            phase: self.phase[index],
        }
    }

    /// A group's steps, each with its index.
    pub fn of<'a>(
        &'a self,
        group: &Group,
    ) -> impl DoubleEndedIterator<Item = (usize, Step)> + use<'a> {
        group.steps.clone().map(|index| (index, self.get(index)))
    }

    /// The bitmap of the items that take part.
    #[inline]
    pub fn lanes(&self, step: Step) -> &[u64] {
        self.lanes.get(step.pattern.0 as usize)
    }

    #[inline]
    pub fn lane_count(&self, step: Step) -> usize {
        self.lanes(step).iter().map(|word| word.count_ones() as usize).sum()
    }

    /// Whether every lane's value is the step's base.
    #[inline]
    pub fn is_uniform(&self, step: Step) -> bool {
        let row = step.pattern.0 as usize;
        self.near.get(row).is_empty() && self.far.get(row).is_empty()
    }

    /// Each item that takes part, in rising order, with its value.
    #[inline]
    pub fn values(&self, step: Step) -> impl Iterator<Item = (usize, i64)> + '_ {
        let row = step.pattern.0 as usize;
        Values::new(self.lanes.get(row), step.base, self.near.get(row), self.far.get(row))
    }

    /// Each lane's value less the step's base, in order. A uniform step has none.
    #[doc(hidden)]
    #[inline(always)]
    pub fn differences(&self, step: Step) -> impl Iterator<Item = i64> + '_ {
        let row = step.pattern.0 as usize;
        self.near.get(row).iter().map(|&own| own.into()).chain(self.far.get(row).iter().copied())
    }

    pub(crate) fn validate(
        &self,
        geometry: &Geometry,
        phases: usize,
        sites: usize,
    ) -> Result<(), Damage> {
        let items = geometry.items();
        for row in 0..self.pattern_count() {
            let words = self.lanes.get(row);
            ensure(words.len() == items.div_ceil(64), "a lane set has the wrong size")?;
            let spare = (words.len() * 64 - items) as u32;
            let lanes: usize = words.iter().map(|word| word.count_ones() as usize).sum();
            let deltas = (self.near.get(row).len(), self.far.get(row).len());
            ensure(
                lanes > 0
                    && words[words.len() - 1].leading_zeros() >= spare
                    && [(0, 0), (lanes, 0), (0, lanes)].contains(&deltas),
                "a pattern's lanes and values disagree",
            )?;
        }
        ensure(
            self.site.iter().all(|&site| (site as usize) < sites)
                && self.pattern.iter().all(|&row| (row as usize) < self.pattern_count())
                && self.phase.iter().all(|&phase| usize::from(phase) <= phases),
            "a step refers to a site, pattern or phase that is missing",
        )?;
        let last = self.groups.last();
        ensure(
            self.groups.is_sorted_by(|a, b| a.index < b.index)
                && last.is_some_and(|last| {
                    u64::from(last.index) < geometry.group_count() && last.steps.end == self.len()
                }),
            "the groups do not match the steps",
        )?;
        ensure(
            self.snapshots.is_sorted_by_key(|snapshot| snapshot.step)
                && self.snapshots.iter().all(|snapshot| snapshot.step < self.len()),
            "a snapshot belongs to no step",
        )
    }
}
