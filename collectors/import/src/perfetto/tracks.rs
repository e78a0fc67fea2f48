//! A trace's tracks and their events, which become rows, slices and counters once all are known.

use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::HashMap;
use lanescope_trace::timeline::Arguments;

use super::messages::TrackDescriptor;
use super::sequence::text;
use crate::builder::Builder;
use crate::slices::{Slice, Slices};

/// A longer chain of parents is taken to be a circle.
const DEEPEST: usize = 64;

pub enum Event {
    Begin(Slice),
    Instant(Slice),
    End(Arguments),
    /// With the sequence that wrote it, as each sums its own differences.
    Value(f64, u32),
}

#[derive(Default)]
pub struct Tracks {
    descriptors: HashMap<u64, TrackDescriptor>,
    events: BTreeMap<u64, Vec<(i64, Event)>>,
}

impl Tracks {
    /// A track may be described again, with only a part of what is known.
    pub fn describe(&mut self, mut new: TrackDescriptor) {
        if let Some(old) = self.descriptors.remove(&new.uuid) {
            new.name = new.name.or(old.name);
            new.static_name = new.static_name.or(old.static_name);
            new.parent = new.parent.or(old.parent);
            new.counter = new.counter.or(old.counter);
            let is_named = |name: &Option<Vec<u8>>| name.is_some();
            if !new.process.as_ref().is_some_and(|process| is_named(&process.name)) {
                new.process = old.process.or(new.process);
            }
            if !new.thread.as_ref().is_some_and(|thread| is_named(&thread.name)) {
                new.thread = old.thread.or(new.thread);
            }
        }
        self.descriptors.insert(new.uuid, new);
    }

    pub fn add(&mut self, track: u64, time: i64, event: Event) {
        self.events.entry(track).or_default().push((time, event));
    }

    pub fn finish(mut self, out: &mut Builder) -> Slices {
        let mut file = Slices::default();
        let mut processes: Vec<_> =
            self.descriptors.values().filter_map(|track| track.process.as_ref()).collect();
        processes.sort_by_key(|process| (process.pid, &process.name));
        processes.dedup_by_key(|process| (process.pid, process.name.clone()));
        for process in &processes {
            let name = process.name.as_deref().map(text);
            file.processes.extend(name.map(|name| (process.pid.to_string().into(), name)));
        }
        let only = processes.first().map(|first| first.pid);
        let only = only.filter(|&pid| processes.iter().all(|process| process.pid == pid));
        for (uuid, events) in std::mem::take(&mut self.events) {
            let pid: Arc<str> = self.pid(uuid).or(only).unwrap_or(0).to_string().into();
            let name = self.name(uuid);
            let samples = self.samples(uuid, &events);
            if !samples.is_empty() {
                file.counters.entry((pid.clone(), name.clone())).or_default().extend(samples);
            }
            let row = file.row(pid, format!("track {uuid}").into());
            file.rows[row].name = Some(name);
            add_slices(events, row, &mut file.slices, out);
        }
        file
    }

    fn pid(&self, uuid: u64) -> Option<i32> {
        let parent = |track: &&TrackDescriptor| self.descriptors.get(&track.parent?);
        std::iter::successors(self.descriptors.get(&uuid), parent).take(DEEPEST).find_map(|track| {
            let of_thread = track.thread.as_ref().map(|thread| thread.pid);
            track.process.as_ref().map(|process| process.pid).or(of_thread)
        })
    }

    fn name(&self, uuid: u64) -> String {
        let named = self.descriptors.get(&uuid).and_then(|track| {
            let thread = track.thread.as_ref();
            let given = track.name.as_ref().or(track.static_name.as_ref());
            let name = given.or(thread.and_then(|thread| thread.name.as_ref()));
            (name.map(|name| text(name).trim().to_owned()))
                .or(thread.map(|thread| format!("thread {}", thread.tid)))
        });
        named.unwrap_or_else(|| format!("track {uuid}"))
    }

    fn samples(&self, uuid: u64, events: &[(i64, Event)]) -> Vec<(i64, f64)> {
        let counter = self.descriptors.get(&uuid).and_then(|track| track.counter.as_ref());
        let unit = counter.and_then(|counter| counter.unit_multiplier).filter(|&unit| unit > 0);
        let mut sums = HashMap::default();
        let sample = |(time, event): &(i64, Event)| {
            let &Event::Value(mut value, sequence) = event else { return None };
            if counter.is_some_and(|counter| counter.is_incremental) {
                let sum = sums.entry(sequence).or_insert(0.0);
                *sum += value;
                value = *sum;
            }
            Some((*time, value * unit.unwrap_or(1) as f64))
        };
        events.iter().filter_map(sample).collect()
    }
}

/// As in Perfetto, an end closes the latest slice to begin before it, whatever the order in the file.
fn add_slices(
    mut events: Vec<(i64, Event)>,
    row: usize,
    slices: &mut Vec<Slice>,
    out: &mut Builder,
) {
    events.sort_by_key(|&(time, _)| time);
    let mut open = Vec::new();
    for (time, event) in events {
        match event {
            Event::Begin(slice) => open.push(Slice { row, ..slice }),
            Event::Instant(slice) => slices.push(Slice { row, ..slice }),
            Event::End(arguments) => {
                let Some(mut slice) = open.pop() else {
                    out.not_understood("ending a slice that never began");
                    continue;
                };
                slice.duration = time.abs_diff(slice.start);
                slice.arguments = out.joined(&slice.arguments, arguments.iter());
                slices.push(slice);
            }
            Event::Value(..) => {}
        }
    }
    open.iter().for_each(|_| out.never_ends());
}
