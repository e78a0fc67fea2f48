//! Follows the program's control flow, keeping track of which lanes are active.

use std::ops::Range;

use lanescope_instrument::abi::END;
use lanescope_instrument::{Categories, Flow, Instrumented, Label, Probe, Test};
use lanescope_trace::{Address, Lanes, Object, SiteId};

use crate::lockstep::{Lockstep, Stop};
use crate::steps::{DifferingCopy, GroupCopy, Regrouped, Scope, Shape, StepWriter};

/// Undefined behaviour in the kernel causes this, and so does a driver that cuts loops short.
#[derive(Debug, thiserror::Error)]
#[error("the events of item {item} in group {group} do not follow the kernel's control flow")]
#[non_exhaustive]
pub struct FlowMismatch {
    pub group: u32,
    pub item: usize,
}

type Walk = Result<(), Stop>;

/// Regroups one group after another, of the program's first kernel.
pub struct Regrouper<'a> {
    program: &'a Instrumented,
    lanes: Lockstep<'a>,
    /// The lanes that wait at each label.
    waiting: Vec<Lanes>,
    writer: StepWriter<'a>,
    group: u32,
}

impl<'a> Regrouper<'a> {
    /// `max_items` is the size of a full group, and `events` is the buffer that the kernel filled.
    pub fn new(
        program: &'a Instrumented,
        objects: &'a [Object],
        max_items: usize,
        events: &'a [u64],
    ) -> Self {
        Self {
            program,
            lanes: Lockstep::new(events, max_items),
            waiting: vec![Lanes::none(max_items); program.labels],
            writer: StepWriter::new(program, objects),
            group: 0,
        }
    }

    /// `starts` has the index of each item's first event. A group may have fewer than `max_items`.
    pub fn add_group(
        &mut self,
        group: u32,
        starts: impl Iterator<Item = usize>,
    ) -> Result<(), FlowMismatch> {
        let kernel = &self.program.kernels[0];
        self.group = group;
        self.lanes.start_group(starts);
        self.waiting.iter_mut().for_each(Lanes::clear);
        self.writer.scope = Scope { record: kernel.records, selected: None, phase: 0 };
        let walked = self.walk(&self.program.functions[kernel.function]);
        match walked.and_then(|()| self.lanes.take(END)) {
            Err(Stop::Mismatch { item }) => Err(FlowMismatch { group, item }),
            finished => {
                self.writer.out.steps.end_group(group, finished.is_err());
                Ok(())
            }
        }
    }

    pub fn finish(self) -> Regrouped {
        self.writer.out
    }

    /// A part of the flow is walked even when no lane is active, as lanes may wait at its labels.
    fn walk(&mut self, flow: &'a Flow) -> Walk {
        match flow {
            Flow::Sequence(parts) => return parts.iter().try_for_each(|part| self.walk(part)),
            Flow::Label(label) => self.resume(*label),
            Flow::If { test, then, otherwise } => {
                let mut others = self.test(*test)?;
                self.walk(then)?;
                std::mem::swap(&mut self.lanes.active, &mut others);
                self.walk(otherwise)?;
                self.lanes.active.absorb(&mut others);
            }
            Flow::Loop { condition, test, tests_first, body, exit } => {
                for trip in 0u64.. {
                    if *tests_first || trip > 0 {
                        self.walk(condition)?;
                        if let Some(test) = test {
                            let mut done = self.test(*test)?;
                            self.waiting[exit.0].absorb(&mut done);
                        }
                    }
                    if trip > 0 && self.lanes.active.is_empty() {
                        break;
                    }
                    self.walk(body)?;
                }
                self.resume(*exit);
            }
            Flow::Switch { test, arms, body, exit } => {
                self.lanes.take(test.probe)?;
                if let Some(site) = test.site.filter(|_| !self.lanes.values.is_empty()) {
                    self.writer.step(&self.lanes, site, Some(Categories::BRANCHES));
                }
                for (lane, &arm) in self.lanes.active.iter().zip(&self.lanes.values) {
                    self.waiting[arms.get(arm as usize).unwrap_or(exit).0].insert(lane);
                }
                self.lanes.active.clear();
                self.walk(body)?;
                self.resume(*exit);
            }
            Flow::Repeat { label, body } => {
                let mut done = Lanes::none(self.lanes.max_items);
                self.walk(body)?;
                while !self.waiting[label.0].is_empty() {
                    done.absorb(&mut self.lanes.active);
                    self.walk(body)?;
                }
                self.lanes.active.absorb(&mut done);
            }
            Flow::Scope { record, phase, body } => {
                let outer = self.writer.scope.clone();
                self.writer.scope.record = record.unwrap_or(outer.record);
                self.writer.scope.phase = phase.unwrap_or(outer.phase);
                self.walk(body)?;
                self.writer.scope = outer;
            }
            _ if self.lanes.active.is_empty() => {}
            Flow::Jump(label) => self.waiting[label.0].absorb(&mut self.lanes.active),
            Flow::Call(function) => self.walk(&self.program.functions[*function])?,
            Flow::Operands { operands, last } => self.operands(operands, *last)?,
            Flow::Access { probe, sites, forced } => {
                self.lanes.take(*probe)?;
                self.writer.access(&self.lanes, sites, *forced);
            }
            Flow::Value { probe, site, wide, category } => {
                match self.program.implied.get(probe) {
                    Some(&value) => self.lanes.values.splice(.., [value]).for_each(drop),
                    None => self.lanes.take_value(*probe, *wide)?,
                }
                if let Some(site) = *site {
                    self.writer.step(&self.lanes, site, *category);
                }
            }
            Flow::Copy { probe, load, store, forced } => {
                self.copy(*probe, *load, *store, *forced)?
            }
            Flow::Snapshot { probe, site } => self.snapshot(*probe, *site)?,
            Flow::Shape { probe, object } => {
                self.lanes.take_value(*probe, true)?;
                let extents = self.lanes.values[0] as u64;
                let shape = Shape { height: extents >> 32, width: extents & u64::from(u32::MAX) };
                self.writer.out.shapes.insert(*object, shape);
            }
            Flow::Gate(probe) => {
                self.lanes.take(*probe)?;
                let failing = self.lanes.zeros();
                let items = self.lanes.max_items;
                let selected = &mut self.writer.scope.selected;
                selected.get_or_insert_with(|| Lanes::first(items, items)).remove_all(&failing);
            }
        }
        Ok(())
    }

    /// Activates the lanes that wait at `label`.
    fn resume(&mut self, label: Label) {
        self.lanes.active.absorb(&mut self.waiting[label.0]);
    }

    /// Deactivates the lanes that fail the test, and returns them.
    fn test(&mut self, test: Test) -> Result<Lanes, Stop> {
        let failing = match self.program.implied.get(&test.probe) {
            _ if self.lanes.active.is_empty() => return Ok(self.lanes.active.clone()),
            Some(&outcome) => self.lanes.take_failing(test.probe, outcome)?,
            None => self.lanes.take(test.probe).map(|()| self.lanes.zeros())?,
        };
        if let Some(site) = test.site {
            self.writer.test(&self.lanes.active, site, &failing);
        }
        self.lanes.active.remove_all(&failing);
        Ok(failing)
    }

    /// C leaves the order of operands open. All lanes run the same compiled code, so the first
    /// lane's events show the order that the compiler chose.
    fn operands(&mut self, operands: &'a [(Range<Probe>, Flow)], last: Option<SiteId>) -> Walk {
        let first_step = self.writer.out.steps.step_count();
        let mut left: Vec<_> = operands.iter().collect();
        while !left.is_empty() {
            let coming = self.lanes.peek();
            let chosen = left
                .iter()
                .position(|(probes, _)| coming.is_some_and(|probe| probes.contains(&probe)));
            self.walk(&left.remove(chosen.unwrap_or(0)).1)?;
        }
        if let Some(site) = last {
            self.writer.out.steps.move_to_end(site, first_step);
        }
        Ok(())
    }

    /// The first lane's arguments stand for all.
    fn copy(&mut self, probe: Probe, load: SiteId, store: SiteId, forced: bool) -> Walk {
        let mut differing = None;
        let mut field = |argument| {
            self.lanes.take(probe)?;
            let first = self.lanes.values[0];
            let other = self
                .lanes
                .active
                .iter()
                .zip(&self.lanes.values)
                .find(|&(_, &value)| value != first);
            differing = differing.or(other.map(|(item, _)| DifferingCopy {
                argument,
                group: self.group,
                item,
                count: 1,
            }));
            Ok(first)
        };
        let to = Address(field("destination")?);
        let from = Address(field("source")?);
        let count = field("number of elements")?;
        let stride = field("stride")?;
        differing.into_iter().for_each(|copy| self.writer.out.add_differing_copy(load, copy));
        self.writer.copy(
            &mut self.lanes,
            &GroupCopy { load, store, from, to, count, stride },
            forced,
        );
        Ok(())
    }

    fn snapshot(&mut self, probe: Probe, site: SiteId) -> Walk {
        self.lanes.take(probe)?;
        // One lane reports the size, and then the contents in words of 32 bits.
        let Some((lane, &bytes)) =
            self.lanes.active.iter().zip(&self.lanes.values).find(|&(_, &bytes)| bytes > 0)
        else {
            return Ok(());
        };
        let mut contents = Vec::new();
        while contents.len() < bytes as usize {
            contents.extend((self.lanes.take_from(lane, probe)? as u32).to_le_bytes());
        }
        contents.truncate(bytes as usize);
        self.lanes.values.fill(0);
        self.writer.step(&self.lanes, site, None);
        self.writer.out.steps.attach(contents);
        Ok(())
    }
}
