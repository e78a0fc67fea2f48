//! Gathers the steps of a whole launch in bounded memory. What does not fit goes to temporary files,
//! which are mapped at the end.

use std::fs::File;
use std::io::{Result, Write};

use arrow::buffer::{Buffer, ScalarBuffer};
use arrow::datatypes::ArrowNativeType;
use bytes::Bytes;

use crate::steps::Lists;
use crate::{Group, Recorder, Snapshot, Steps};

const MOST_HELD: usize = 128 << 20;

pub struct Journal {
    /// The steps that are still in memory. Only these share their patterns.
    recent: Recorder,
    earlier: Option<Spilled>,
    most_held: usize,
}

impl Default for Journal {
    fn default() -> Self {
        Self { recent: Recorder::default(), earlier: None, most_held: MOST_HELD }
    }
}

impl Journal {
    /// Adds groups that come after all those so far.
    pub fn append(&mut self, later: Recorder) -> Result<()> {
        self.recent.append(later);
        if self.recent.bytes() > self.most_held {
            let steps = std::mem::take(&mut self.recent).finish();
            self.earlier.get_or_insert_default().add(steps)?;
        }
        Ok(())
    }

    pub fn finish(self) -> Result<Steps> {
        let Some(mut all) = self.earlier else { return Ok(self.recent.finish()) };
        all.add(self.recent.finish())?;
        let Spilled { groups, snapshots, site, pattern, base, phase, lanes, near, far } = all;
        Ok(Steps {
            groups,
            snapshots,
            site: site.map()?,
            pattern: pattern.map()?,
            base: base.map()?,
            phase: phase.map()?,
            lanes: lanes.map()?,
            near: near.map()?,
            far: far.map()?,
        })
    }
}

/// The columns of [`Steps`], in temporary files.
#[derive(Default)]
struct Spilled {
    groups: Vec<Group>,
    snapshots: Vec<Snapshot>,
    site: Column,
    pattern: Column,
    base: Column,
    phase: Column,
    lanes: ListColumn,
    near: ListColumn,
    far: ListColumn,
}

impl Spilled {
    fn add(&mut self, steps: Steps) -> Result<()> {
        let before = self.site.rows;
        let patterns = self.lanes.offsets.rows.saturating_sub(1) as u32;
        let moved = |group: Group| Group {
            steps: group.steps.start + before..group.steps.end + before,
            ..group
        };
        self.groups.extend(steps.groups.into_iter().map(moved));
        self.snapshots.extend(
            steps.snapshots.into_iter().map(|own| Snapshot { step: own.step + before, ..own }),
        );
        self.site.add(&steps.site)?;
        self.pattern.add(&steps.pattern.iter().map(|row| row + patterns).collect())?;
        self.base.add(&steps.base)?;
        self.phase.add(&steps.phase)?;
        self.lanes.add(&steps.lanes)?;
        self.near.add(&steps.near)?;
        self.far.add(&steps.far)
    }
}

#[derive(Default)]
struct Column {
    file: Option<File>,
    rows: usize,
}

impl Column {
    fn add<T: ArrowNativeType>(&mut self, values: &ScalarBuffer<T>) -> Result<()> {
        self.rows += values.len();
        match &mut self.file {
            _ if values.is_empty() => Ok(()),
            Some(file) => file.write_all(values.inner()),
            none => none.insert(tempfile::tempfile()?).write_all(values.inner()),
        }
    }

    fn map<T: ArrowNativeType>(self) -> Result<ScalarBuffer<T>> {
        let Some(file) = self.file else { return Ok(Vec::new().into()) };
        // SAFETY: the file has no name, and is not written again.
        Ok(Buffer::from(Bytes::from_owner(unsafe { memmap2::Mmap::map(&file) }?)).into())
    }
}

#[derive(Default)]
struct ListColumn {
    offsets: Column,
    values: Column,
}

impl ListColumn {
    fn add<T: ArrowNativeType>(&mut self, lists: &Lists<T>) -> Result<()> {
        // The first list starts where the last one ended.
        let offsets = lists.offsets.iter().skip(usize::from(self.offsets.rows > 0));
        self.offsets.add(&offsets.map(|offset| offset + self.values.rows as i64).collect())?;
        self.values.add(&lists.values)
    }

    fn map<T: ArrowNativeType>(self) -> Result<Lists<T>> {
        Ok(Lists { offsets: self.offsets.map()?, values: self.values.map()? })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Lanes, SiteId};

    #[test]
    fn a_test_comes_back_as_an_outcome_for_each_lane() {
        let active = [1, 2, 64, 69];
        let set = |lanes: &mut dyn Iterator<Item = &usize>| {
            let mut set = Lanes::none(70);
            lanes.for_each(|&lane| set.insert(lane));
            set
        };
        let outcomes =
            |failing: usize| [0, 1, 2, 3].map(|at| (active[at], 1 - (failing >> at & 1) as i64));
        let mut journal = Journal::default();
        for group in 0..2 {
            let mut recorder = Recorder::default();
            for failing in 0..16 {
                let outcomes = outcomes(failing);
                let failing = set(&mut outcomes.iter().filter(|own| own.1 == 0).map(|own| &own.0));
                recorder.push_test(SiteId(0), 0, &set(&mut active.iter()), &failing);
            }
            recorder.end_group(group, false);
            journal.append(recorder).unwrap();
        }
        let steps = journal.finish().unwrap();
        // The two tests on which the lanes agree share one.
        assert_eq!((steps.len(), steps.pattern_count()), (32, 15));
        for index in 0..32 {
            assert_eq!(Vec::from_iter(steps.values(steps.get(index))), outcomes(index % 16));
        }
    }

    #[test]
    fn steps_come_back_from_the_files_as_they_went_in() {
        let values = |group: i64| [vec![group; 3], vec![1, group * group], vec![0, group << 40, 5]];
        for most_held in [0, 300, usize::MAX] {
            let mut journal = Journal { most_held, ..Journal::default() };
            for group in 0..9 {
                let mut recorder = Recorder::default();
                for (site, values) in (0..).map(SiteId).zip(values(group.into())) {
                    recorder.push(site, 0, &Lanes::first(values.len(), 70), &values);
                }
                recorder.attach(vec![group as u8]);
                recorder.end_group(group, false);
                journal.append(recorder).unwrap();
            }
            let steps = journal.finish().unwrap();
            assert_eq!(steps.groups().len(), 9);
            for (group, snapshot) in steps.groups().iter().zip(steps.snapshots()) {
                let found = steps.of(group).map(|(_, step)| {
                    steps.values(step).map(|(_, value)| value).collect::<Vec<_>>()
                });
                assert_eq!(Vec::from_iter(found), values(group.index.into()));
                assert_eq!(
                    (snapshot.step + 1, snapshot.contents[0]),
                    (group.steps.end, group.index as u8)
                );
            }
        }
    }
}
