//! Runs every group of the instrumented kernel, and records a sample of them.
//!
//! The sample, and the room that it needs, depend on how many events each group emits, which only a
//! run can tell. So the first pass assumes that all groups are like its first few. If its census
//! calls for another sample, or the events overflow, another pass is planned from that census.

use lanescope_instrument::abi::UNRECORDED;
use lanescope_regroup::Regrouped;
use lanescope_trace::{Journal, Object};

use super::batches::{Batch, BatchPlanner};
use super::census::Census;
use super::group_events::GroupEvents;
use super::pass::Pass;
use super::runner::{EventStorage, Runner};
use crate::sampling::scatter;
use crate::{Error, Groups, Job};

/// The size of the first pass's events buffer. Pages that go unused are never touched.
const FIRST_PASS_WORDS: u64 = 32 << 20;
const FIRST_CHUNK_WORDS: u64 = 33;
/// For an estimate, the beginning of a long group is enough.
const SAMPLE_ONLY_GROUP_EVENTS: u64 = 8 << 20;
const PREVIEW_EVENTS: u64 = 2 << 20;
const FEWEST_GROUPS_FOR_A_PREVIEW: u64 = 64;
/// Of a kernel that never ends, the trace keeps this many events of each item.
const STUCK_ITEM_EVENTS: u64 = 4096;

pub struct Sample {
    /// Of the first pass.
    pub census: Census,
    /// The recorded groups, by rising id.
    pub groups: Vec<u32>,
    /// How many events each of those emitted, kept or not.
    pub events: Vec<u64>,
    /// A group that emitted more was cut.
    pub max_group_events: u64,
    pub regrouped: Regrouped<Journal>,
    /// Why the plain kernel must not run, if there is a reason.
    pub unsafe_because: Option<&'static str>,
}

pub struct Passes<'a> {
    runner: &'a Runner<'a>,
    objects: &'a [Object],
    groups: Groups,
    /// Groups to record whatever the sample is.
    also: &'a [u32],
    /// A group that emits more is truncated.
    max_group_events: u64,
}

impl<'a> Passes<'a> {
    pub fn new(runner: &'a Runner, objects: &'a [Object], job: &Job) -> Self {
        Self { runner, objects, groups: job.groups, also: &[], max_group_events: job.group_limit }
    }

    pub fn also_recording(self, also: &'a [u32]) -> Self {
        Self { also, ..self }
    }

    fn with_also(&self, mut sample: Vec<u32>) -> Vec<u32> {
        let count = self.runner.space.geometry.group_count();
        sample.extend(self.also.iter().filter(|&&group| u64::from(group) < count));
        sample.sort_unstable();
        sample.dedup();
        sample
    }

    /// `restore` puts the arguments back as they were.
    pub fn record(&self, mut restore: impl FnMut() -> Result<(), Error>) -> Result<Sample, Error> {
        let max_group_events = self.group_limit();
        let geometry = self.runner.space.geometry;
        let (pass, guess) = self.first_pass(max_group_events)?;
        let (census, regrouped) = pass.finish()?;
        let sample = self.with_also(census.sample(self.groups, geometry.groups));
        let events = census.events.clone();
        let mut unsafe_because = census.unsafe_because();
        let mut why_again = match guess == sample {
            true => "the events did not fit the room that was guessed for them",
            false => "the counts of events, or a fault, call for another sample of groups",
        };
        let mut regrouped = regrouped.filter(|_| guess == sample);
        let mut planner =
            BatchPlanner { events: &events, sample: &sample, max_group_events, slack: 1 };
        loop {
            if let Some(regrouped) = regrouped {
                let events = sample.iter().map(|&group| events.of(group)).collect();
                let groups = sample;
                return Ok(Sample {
                    census,
                    groups,
                    events,
                    max_group_events,
                    regrouped,
                    unsafe_because,
                });
            }
            tracing::info!("running every group again, as {why_again}");
            restore()?;
            let batches = planner.plan(self.runner, 0..geometry.group_count() as u32);
            let again;
            (again, regrouped) = self.run(batches, &sample, "recording again")?;
            unsafe_because = unsafe_because.or(again.unsafe_because());
            planner.slack *= 4;
            why_again = "the groups emitted more events than they did before";
        }
    }

    /// As [`Self::record`], but it runs no other groups than the sample, and a few to size it by.
    pub fn record_sample_only(
        &self,
        restore: impl FnMut() -> Result<(), Error>,
    ) -> Result<Sample, Error> {
        let grid = self.runner.space.geometry.groups;
        let choose = |events| self.with_also(self.groups.choose_alone(events, grid));
        self.record_alone(choose, SAMPLE_ONLY_GROUP_EVENTS, restore)
    }

    /// A small sample, to show while the launch runs. None if all of it would take little longer.
    pub fn record_preview(
        &self,
        restore: impl FnMut() -> Result<(), Error>,
    ) -> Result<Option<Sample>, Error> {
        let geometry = self.runner.space.geometry;
        if geometry.group_count() < FEWEST_GROUPS_FOR_A_PREVIEW
            || self.typical_events()?.saturating_mul(geometry.group_count()) < 8 * PREVIEW_EVENTS
        {
            return Ok(None);
        }
        let choose = |events| Groups::Budget(PREVIEW_EVENTS).choose_alone(events, geometry.groups);
        self.record_alone(choose, PREVIEW_EVENTS, restore).map(Some)
    }

    /// Runs two groups, and gives the events of the busier.
    fn typical_events(&self) -> Result<u64, Error> {
        let total = self.runner.space.geometry.group_count();
        let trial = scatter(total.min(2), total).into_iter().map(|group| (group, UNRECORDED));
        let storage = EventStorage { chunk_words: 2, chunks: 1, max_item_events: 0 };
        let batch = Batch { groups: trial.collect(), storage };
        Ok(self.run([batch].into_iter(), &[], "recording")?.0.events.most())
    }

    /// Runs only the groups that `choose` gives, which is told how many events a group keeps.
    pub fn record_alone(
        &self,
        choose: impl FnOnce(u64) -> Vec<u32>,
        max_group_events: u64,
        mut restore: impl FnMut() -> Result<(), Error>,
    ) -> Result<Sample, Error> {
        let max_group_events = self.group_limit().min(max_group_events);
        let geometry = self.runner.space.geometry;
        let total = geometry.group_count();
        let typical = self.typical_events()?;
        let sample = choose(typical.min(max_group_events));
        let mut expected = GroupEvents::uniform(total, typical);
        let mut slack = 1;
        loop {
            restore()?;
            let planner =
                BatchPlanner { events: &expected, sample: &sample, max_group_events, slack };
            let batches = planner.plan(self.runner, sample.iter().copied());
            let (census, regrouped) = self.run(batches, &sample, "recording")?;
            let events = Vec::from_iter(sample.iter().map(|&group| census.events.of(group)));
            if let Some(regrouped) = regrouped {
                let unsafe_because = census.unsafe_because();
                let groups = sample;
                return Ok(Sample {
                    census,
                    groups,
                    events,
                    max_group_events,
                    regrouped,
                    unsafe_because,
                });
            }
            tracing::info!("running the sample again, as its events did not fit");
            let most = events.iter().copied().max().unwrap_or(0).max(typical);
            sample.iter().for_each(|&group| expected.raise(group, most));
            slack *= 2;
        }
    }

    /// Runs every group, up to one that gets stuck, and records nothing.
    pub fn count(&self) -> Result<Census, Error> {
        let count = self.runner.space.geometry.group_count() as u32;
        let size = self.runner.max_batch_groups();
        let storage = EventStorage { chunk_words: 2, chunks: 1, max_item_events: 0 };
        let batch = |first| Batch {
            groups: (first..count).take(size).map(|own| (own, UNRECORDED)).collect(),
            storage,
        };
        Ok(self.run((0..count).step_by(size).map(batch), &[], "checking")?.0)
    }

    /// For a program with a limit on its loops: records some groups up to the first that gets stuck, and the
    /// beginning of that one. Returns None if none does.
    pub fn record_until_stuck(
        &self,
        mut restore: impl FnMut() -> Result<(), Error>,
    ) -> Result<Option<Sample>, Error> {
        let counted = self.count()?;
        let Some(last) = counted.stuck_items.first().map(|stuck| stuck.group) else {
            return Ok(None);
        };
        let max_group_events =
            self.group_limit().min(STUCK_ITEM_EVENTS * self.runner.space.geometry.items() as u64);
        let expected = &counted.events;
        let mut groups =
            self.groups.choose(|group| expected.of(group).min(max_group_events), [last + 1, 1, 1]);
        groups.extend((groups.last() != Some(&last)).then_some(last));
        restore()?;
        let planner =
            BatchPlanner { events: expected, sample: &groups, max_group_events, slack: 4 };
        let (census, regrouped) =
            self.run(planner.plan(self.runner, 0..=last), &groups, "recording")?;
        let events = groups.iter().map(|&group| expected.of(group)).collect();
        let unsafe_because = Some("it did not end");
        let regrouped = regrouped.filter(|_| !census.stuck_items.is_empty());
        Ok(regrouped.map(|regrouped| Sample {
            census,
            groups,
            events,
            max_group_events,
            regrouped,
            unsafe_because,
        }))
    }

    fn group_limit(&self) -> u64 {
        self.max_group_events.min(self.runner.device.limits.buffer_bytes / 32).min(1 << 30)
    }

    /// Stops at a batch whose events overflow.
    fn run(
        &self,
        batches: impl Iterator<Item = Batch> + Clone,
        sample: &[u32],
        doing: &str,
    ) -> Result<(Census, Option<Regrouped<Journal>>), Error> {
        let words = batches.clone().map(|own| own.words()).max().unwrap_or(1);
        let mut pass = Pass::new(self.runner, self.objects, words)?;
        for batch in batches {
            let used = pass.execute(&batch, doing)?;
            pass.keep(&batch, used, sample)?;
            if pass.steps.is_none() {
                break;
            }
        }
        pass.finish()
    }

    /// Returns the pass, and the sample that it guessed.
    fn first_pass(&self, max_group_events: u64) -> Result<(Pass<'_>, Vec<u32>), Error> {
        let count = self.runner.space.geometry.group_count();
        let items = self.runner.space.geometry.items() as u64;
        let min_words = FIRST_CHUNK_WORDS * (items + 1);
        let mut words = FIRST_PASS_WORDS.min(max_group_events).max(min_words);
        // A device that is short of memory gets a smaller guess.
        let mut pass = loop {
            match Pass::new(self.runner, self.objects, words) {
                Err(_) if words > min_words => words = (words / 4).max(min_words),
                pass => break pass?,
            }
        };
        let first = count
            .min(self.runner.full_batch().groups.into())
            .min((words / FIRST_CHUNK_WORDS - 1) / items) as u32;
        let storage = EventStorage {
            chunk_words: FIRST_CHUNK_WORDS as u32,
            chunks: (words / FIRST_CHUNK_WORDS) as u32,
            max_item_events: u64::MAX,
        };
        let batch = Batch { groups: (0..first).zip(0..).collect(), storage };
        let used = pass.execute(&batch, "recording")?;

        let events = GroupEvents::uniform(count, pass.census.total_events / u64::from(first));
        let sample = self.with_also(
            self.groups.choose(|group| events.of(group), self.runner.space.geometry.groups),
        );
        let mut left = if let Groups::Budget(budget) = self.groups { budget } else { u64::MAX };
        let mut keep = |pass: &mut Pass, batch: &Batch, used| {
            let kept = batch.recorded().filter(|(group, _)| sample.binary_search(group).is_ok());
            for events in kept.map(|(group, _)| pass.census.events.of(group)) {
                // Past the budget, a smaller sample is needed, unless this is the smallest.
                pass.steps
                    .take_if(|_| events > max_group_events || events > left && sample.len() > 2);
                left = left.saturating_sub(events);
            }
            pass.keep(batch, used, &sample)
        };
        keep(&mut pass, &batch, used)?;
        let planner = BatchPlanner { events: &events, sample: &sample, max_group_events, slack: 1 };
        for mut batch in planner.plan(self.runner, first..count as u32) {
            pass.steps
                .take_if(|_| batch.words() > words || batch.storage.max_item_events != u64::MAX);
            batch.storage.chunks = (words / u64::from(batch.storage.chunk_words)) as u32;
            if pass.steps.is_none() {
                batch.groups.iter_mut().for_each(|(_, slot)| *slot = UNRECORDED);
            }
            let used = pass.execute(&batch, "recording")?;
            keep(&mut pass, &batch, used)?;
        }
        Ok((pass, sample))
    }
}
