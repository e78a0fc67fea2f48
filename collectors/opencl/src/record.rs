//! The recording run: every group runs once, in rows whose events fit one buffer.

use lanescope_instrument::abi::UNRECORDED;
use lanescope_trace::Object;
use rayon::prelude::*;

use crate::Error;
use crate::census::{Census, hazard};
use crate::regroup::{Regrouped, Regrouper};
use crate::runner::{Runner, Storage};

/// A row's events are regrouped while they are still near the cache.
const ROW_WORDS: u64 = 4 << 20;

pub struct Recording {
    pub regrouped: Regrouped,
    pub hazard: Option<&'static str>,
}

pub struct Request<'a> {
    pub census: &'a Census,
    /// By rising id.
    pub groups: &'a [u32],
    pub objects: &'a [Object],
    /// A group that emits more is cut.
    pub most_events: u64,
    /// How many times the census's count to allow for. Items that spin on an atomic do a
    /// different amount of work each time.
    pub slack: u64,
}

struct Row {
    /// Every group, with its slot.
    groups: Vec<(u32, u32)>,
    recorded: Vec<u32>,
    storage: Storage,
}

/// `None` if the events overflowed, in which case the arguments are left half changed.
pub fn record(runner: &Runner, request: &Request) -> Result<Option<Recording>, Error> {
    let rows = plan(runner, request);
    let words = rows.iter().map(|row| row.storage.chunks as usize * row.storage.chunk as usize);
    let events = runner.device.allocate(8 * words.max().unwrap_or(1))?;
    let mut recording = Recording { regrouped: Regrouped::default(), hazard: None };
    let (program, items) = (runner.program, runner.geometry.items());
    for row in rows {
        let control = runner.run(&row.groups, row.recorded.len(), row.storage, &events)?;
        recording.hazard = recording.hazard.or(hazard(program.control.reports(&control)));
        let (used, chunk) = (control[program.control.counter()], row.storage.chunk as usize);
        if used > row.storage.chunks {
            return Ok(None);
        }
        let batch = row.recorded.len().div_ceil(4 * rayon::current_num_threads()).max(1);
        let regroup = |words: &[u64]| {
            let batches = row.recorded.par_chunks(batch).enumerate().map(|(index, groups)| {
                let mut regrouper = Regrouper::new(program, request.objects, items, words);
                for (slot, &group) in (index * batch..).zip(groups) {
                    regrouper
                        .group(group, (0..items).map(|item| (1 + slot * items + item) * chunk))?;
                }
                Ok(regrouper.finish())
            });
            batches.collect::<Result<Vec<_>, Error>>()
        };
        for batch in runner.device.view(&events, used as usize * chunk, regroup)?? {
            recording.regrouped.append(batch);
        }
    }
    Ok(Some(recording))
}

fn plan(runner: &Runner, request: &Request) -> Vec<Row> {
    let items = runner.geometry.items() as u64;
    let counted = |group: u32| request.census.groups[group as usize].events;
    let mean = request.groups.iter().map(|&group| counted(group)).sum::<u64>()
        / (request.groups.len() as u64 * items);
    // Room for the end mark. An odd length keeps neighbouring items out of each other's cache sets.
    let chunk = (mean + 2).clamp(4, 256) | 1;
    let most = request.most_events.min(runner.device.limits.buffer_bytes / 32).min(1 << 30);
    let expected =
        |group: u32| (counted(group) + items * (request.slack - 1)).saturating_mul(request.slack);

    let mut rows: Vec<Row> = Vec::new();
    let mut wanted = request.groups.iter().peekable();
    for group in 0..runner.geometry.group_count() as u32 {
        let is_recorded = wanted.next_if_eq(&&group).is_some();
        // Each item leaves less than one chunk unused.
        let chunks =
            if is_recorded { items + expected(group).min(most).div_ceil(chunk - 1) } else { 0 };
        let limit =
            if is_recorded && expected(group) > most { (most / items).max(1) } else { u64::MAX };
        let fits = |row: &Row| {
            let words = (u64::from(row.storage.chunks) + chunks) * chunk;
            let is_busy = row.recorded.len() >= rayon::current_num_threads();
            let has_room = row.storage.limit == limit
                && words <= if is_busy { ROW_WORDS.min(most) } else { most };
            row.groups.len() < runner.longest_row() && (!is_recorded || has_room)
        };
        if !rows.last().is_some_and(fits) {
            let storage = Storage { chunk: chunk as u32, chunks: 1, limit };
            rows.push(Row { groups: Vec::new(), recorded: Vec::new(), storage });
        }
        let row = rows.last_mut().expect("one was just added");
        row.groups.push((group, if is_recorded { row.recorded.len() as u32 } else { UNRECORDED }));
        row.recorded.extend(is_recorded.then_some(group));
        row.storage.chunks += chunks as u32;
    }
    rows
}
