//! Reads the events of a group's active lanes side by side.

use lanescope_instrument::Probe;
use lanescope_instrument::abi::CUT;
use lanescope_trace::{Lanes, lanes_in};

use crate::events::{find, next, peek, take_all, take_some};

/// Why a group's events could not be read to their end.
pub enum Stop {
    /// An item reached its limit of events, and recorded no more.
    Truncated,
    /// This item's next event is not the one that the flow calls for.
    Mismatch { item: usize },
}

impl Stop {
    fn new(found: Option<Probe>, item: usize) -> Self {
        if found == Some(CUT) { Self::Truncated } else { Self::Mismatch { item } }
    }
}

pub struct Lockstep<'a> {
    events: &'a [u64],
    /// For each item, the index of its next event.
    cursors: Vec<u32>,
    /// The items in a group of full size.
    pub max_items: usize,
    pub active: Lanes,
    /// The values of the last events that were taken, one for each active lane. A single one
    /// may stand for all.
    pub values: Vec<i64>,
}

impl<'a> Lockstep<'a> {
    pub fn new(events: &'a [u64], max_items: usize) -> Self {
        Self {
            events,
            cursors: Vec::new(),
            max_items,
            active: Lanes::none(max_items),
            values: Vec::with_capacity(max_items),
        }
    }

    /// `starts` has the index of each item's first event. All of those items become active.
    pub fn start_group(&mut self, starts: impl Iterator<Item = usize>) {
        self.cursors.clear();
        self.cursors.extend(starts.map(|start| start as u32));
        self.active = Lanes::first(self.cursors.len(), self.max_items);
    }

    /// The items in the current group.
    pub fn items(&self) -> usize {
        self.cursors.len()
    }

    /// The probe of the first active lane's next event.
    pub fn peek(&mut self) -> Option<Probe> {
        let lane = self.active.iter().next()?;
        peek(self.events, &mut self.cursors[lane]).map(|event| Probe(event as u16))
    }

    /// Takes the value of one lane's next event.
    pub fn take_from(&mut self, lane: usize, probe: Probe) -> Result<i64, Stop> {
        next(self.events, &mut self.cursors[lane], probe).map_err(|found| Stop::new(found, lane))
    }

    /// Takes the next event of each active lane into `values`.
    pub fn take(&mut self, probe: Probe) -> Result<(), Stop> {
        self.values.clear();
        for (index, &word) in self.active.words().iter().enumerate() {
            let cursors = self.cursors.get_mut(index * 64..).unwrap_or_default();
            let is_taken = match word {
                0 => true,
                u64::MAX => take_all(self.events, &mut cursors[..64], probe, &mut self.values),
                _ => take_some(self.events, cursors, word, probe, &mut self.values),
            };
            if is_taken {
                continue;
            }
            let mut rest = word;
            while rest != 0 {
                let lane = index * 64 + rest.trailing_zeros() as usize;
                rest &= rest - 1;
                self.values.push(
                    next(self.events, &mut self.cursors[lane], probe)
                        .map_err(|found| Stop::new(found, lane))?,
                );
            }
        }
        Ok(())
    }

    /// For a test that stores no event if its outcome is `implied`: takes the events that there are, and returns the
    /// lanes that fail.
    pub fn take_failing(&mut self, probe: Probe, implied: i64) -> Result<Lanes, Stop> {
        let mut failing = self.active.clone();
        for (index, word) in failing.words_mut().iter_mut().enumerate() {
            let cursors = self.cursors.get_mut(index * 64..).unwrap_or_default();
            let mut stored = find(self.events, cursors, *word, probe);
            if stored.is_none() {
                for item in lanes_in(&[*word]) {
                    let own = peek(self.events, &mut cursors[item]).map(|own| Probe(own as u16));
                    if own.is_none_or(|own| own == CUT) {
                        return Err(Stop::new(own, index * 64 + item));
                    }
                    *stored.get_or_insert(0) |= u64::from(own == Some(probe)) << item;
                }
            }
            let stored = stored.unwrap_or(0);
            lanes_in(&[stored]).for_each(|item| cursors[item] += 1);
            *word = if implied == 0 { *word & !stored } else { stored };
        }
        Ok(failing)
    }

    /// As [`Self::take`]. A `wide` value has 64 bits, and comes as two events, low half first.
    pub fn take_value(&mut self, probe: Probe, wide: bool) -> Result<(), Stop> {
        self.take(probe)?;
        if wide {
            let low = self.values.clone();
            self.take(probe)?;
            self.values.iter_mut().zip(low).for_each(|(high, low)| *high = *high << 32 | low);
        }
        Ok(())
    }

    /// The active lanes whose value is 0.
    pub fn zeros(&self) -> Lanes {
        match self.values.iter().fold([0, 1], |[any, all], &value| [any | value, all & value]) {
            [0, _] => self.active.clone(),
            [_, 1] => Lanes::none(self.max_items),
            _ => self.active.with_zero(&self.values),
        }
    }
}
