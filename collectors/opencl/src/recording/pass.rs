//! One run of a launch's groups, batch by batch. On a CPU, a batch is regrouped while the next one runs, as
//! neither keeps all cores busy.

use lanescope_instrument::Instrumented;
use lanescope_regroup::{Regrouped, Regrouper};
use lanescope_trace::{IndexSpace, Journal, Object};
use opencl3::memory::Buffer;
use rayon::prelude::*;

use super::batches::Batch;
use super::census::Census;
use super::gathered::Gathered;
use super::runner::Runner;
use crate::Error;
use crate::timings::timed;

/// A batch of more than this many full ones is regrouped at once, so that only one such is in memory.
const MOST_WAITING_BATCHES: u64 = 2;

pub struct Pass<'a> {
    runner: &'a Runner<'a>,
    objects: &'a [Object],
    words: u64,
    events: Buffer<u8>,
    /// A second buffer, once a batch has had to wait in one.
    earlier_events: Option<Buffer<u8>>,
    /// What that holds.
    waiting: Option<Filled>,
    pub census: Census,
    /// None once this pass cannot record the sample. Its remaining batches only add to the census.
    pub steps: Option<Gathered>,
}

/// The events that a batch left in a buffer.
struct Filled {
    /// Those to regroup, each with its slot.
    groups: Vec<(u32, u32)>,
    chunk_words: usize,
    words: usize,
}

impl<'a> Pass<'a> {
    /// `words` is the size of the events buffer.
    pub fn new(runner: &'a Runner, objects: &'a [Object], words: u64) -> Result<Self, Error> {
        runner.spent.set(None);
        Ok(Self {
            runner,
            objects,
            words,
            events: runner.device.allocate(8 * words as usize)?,
            earlier_events: None,
            waiting: None,
            census: Census::new(runner.space.geometry.group_count()),
            steps: Some(Gathered::default()),
        })
    }

    /// Returns the number of chunks that were used.
    pub fn execute(&mut self, batch: &Batch, doing: &str) -> Result<u32, Error> {
        let Self { runner, objects, events, census, .. } = self;
        runner.progress.percent(doing, census.ran, runner.space.geometry.group_count());
        let recorded = batch.recorded().count();
        let mut run = || runner.run(&batch.groups, recorded, batch.storage, events, census);
        let used = timed("kernel", || {
            match (self.waiting.take(), &self.earlier_events, &mut self.steps) {
                (Some(filled), Some(earlier), Some(steps)) => {
                    let (program, space) = (runner.program, runner.space);
                    runner.device.view(earlier, filled.words, |words| {
                        let mut added = Ok(());
                        let regroup = || filled.regroup(program, objects, space, words);
                        let used = rayon::in_place_scope(|scope| {
                            scope.spawn(|_| added = steps.add(regroup));
                            run()
                        });
                        added.and(used)
                    })?
                }
                _ => run(),
            }
        })?;
        tracing::debug!(groups = batch.groups.len(), recorded, "ran a batch");
        self.steps.take_if(|_| used > batch.storage.chunks);
        Ok(used)
    }

    /// Keeps the steps of the batch that has just run, for its groups that are in `sample`.
    pub fn keep(&mut self, batch: &Batch, used: u32, sample: &[u32]) -> Result<(), Error> {
        let groups = batch.recorded().filter(|(group, _)| sample.binary_search(group).is_ok());
        let chunk_words = batch.storage.chunk_words as usize;
        let words = used as usize * chunk_words;
        let filled = Filled { groups: groups.collect(), chunk_words, words };
        let device = self.runner.device;
        if self.steps.is_none() || filled.groups.is_empty() {
            return Ok(());
        }
        if !device.is_gpu && words as u64 <= MOST_WAITING_BATCHES * self.runner.full_batch().words {
            let other = self.earlier_events.take();
            if let Some(other) = other.or_else(|| device.allocate(8 * self.words as usize).ok()) {
                self.earlier_events = Some(std::mem::replace(&mut self.events, other));
                self.waiting = Some(filled);
                return Ok(());
            }
        }
        self.regroup(&filled)
    }

    /// The steps are None if the pass could not record the sample.
    pub fn finish(mut self) -> Result<(Census, Option<Regrouped<Journal>>), Error> {
        if let Some((filled, earlier)) = self.waiting.take().zip(self.earlier_events.take()) {
            self.events = earlier;
            self.regroup(&filled)?;
        }
        Ok((self.census, timed("regroup", || self.steps.map(Gathered::finish).transpose())?))
    }

    fn regroup(&mut self, filled: &Filled) -> Result<(), Error> {
        let Some(steps) = &mut self.steps else { return Ok(()) };
        let (&Runner { device, program, space, .. }, objects) = (self.runner, self.objects);
        let add = |words: &[u64]| steps.add(|| filled.regroup(program, objects, space, words));
        timed("regroup", || device.view(&self.events, filled.words, add)?)
    }
}

impl Filled {
    fn regroup(
        &self,
        program: &Instrumented,
        objects: &[Object],
        space: IndexSpace,
        words: &[u64],
    ) -> Result<Vec<Regrouped>, Error> {
        let items = space.geometry.items();
        let groups_per_task = self.groups.len().div_ceil(2 * rayon::current_num_threads());
        let tasks = self.groups.par_chunks(groups_per_task).map(|groups| {
            let mut regrouper = Regrouper::new(program, objects, items, words);
            for &(group, slot) in groups {
                let start = |item| (1 + slot as usize * items + item) * self.chunk_words;
                regrouper.add_group(group, (0..space.items_in(group)).map(start))?;
            }
            Ok(regrouper.finish())
        });
        tasks.collect()
    }
}
