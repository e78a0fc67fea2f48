//! Brings the timestamps of a trace's many clocks onto one.

use foldhash::HashMap;

use super::messages::ClockSnapshot;

const REALTIME: u32 = 1;
const BOOTTIME: u32 = 6;
/// Each sequence of packets has its own clocks of these ids.
const PRIVATE: std::ops::Range<u32> = 64..128;

#[derive(Default)]
pub struct Clocks {
    /// The clock that the others are converted to, once a snapshot has fixed it.
    primary: Option<u32>,
    known: HashMap<(Option<u32>, u32), Clock>,
}

struct Clock {
    /// What to add to its nanoseconds to get the primary clock's.
    offset: i64,
    unit_ns: u64,
    /// The last reading of a clock whose timestamps are differences.
    last: Option<u64>,
}

fn key(sequence: u32, id: u32) -> (Option<u32>, u32) {
    (PRIVATE.contains(&id).then_some(sequence), id)
}

fn nanoseconds(reading: u64, unit_ns: u64) -> Option<i64> {
    reading.checked_mul(unit_ns.max(1))?.try_into().ok()
}

impl Clocks {
    /// Takes the readings of several clocks at one moment.
    pub fn add(&mut self, sequence: u32, snapshot: &ClockSnapshot) -> Option<()> {
        let primary = *self.primary.get_or_insert(snapshot.primary.unwrap_or(BOOTTIME));
        let readings = || {
            let clocks = snapshot.clocks.iter();
            clocks
                .filter_map(|clock| Some((clock.id, nanoseconds(clock.timestamp, clock.unit_ns)?)))
        };
        let converted =
            |(id, time): (u32, i64)| time.checked_add(self.known.get(&(None, id))?.offset);
        let now = (readings().find(|&(id, _)| id == primary).map(|(_, time)| time))
            .or_else(|| readings().find_map(converted))
            .or_else(|| readings().min().map(|(_, time)| time))?;
        for clock in &snapshot.clocks {
            let offset = now.checked_sub(nanoseconds(clock.timestamp, clock.unit_ns)?)?;
            let last = clock.is_incremental.then_some(clock.timestamp);
            let new = Clock { offset, unit_ns: clock.unit_ns, last };
            self.known.insert(key(sequence, clock.id), new);
        }
        Some(())
    }

    /// Must see each timestamp of a sequence once, in order.
    pub fn time(&mut self, sequence: u32, id: Option<u32>, mut reading: u64) -> Option<i64> {
        let Some(clock) = id.and_then(|id| self.known.get_mut(&key(sequence, id))) else {
            return nanoseconds(reading, 1).filter(|_| id.is_none_or(|id| !PRIVATE.contains(&id)));
        };
        if let Some(last) = &mut clock.last {
            *last = last.checked_add(reading)?;
            reading = *last;
        }
        nanoseconds(reading, clock.unit_ns)?.checked_add(clock.offset)
    }

    /// When the primary clock was 0, in nanoseconds since 1970.
    pub fn base(&self) -> Option<i64> {
        self.known.get(&(None, REALTIME))?.offset.checked_neg()
    }

    pub fn counts_uptime(&self) -> bool {
        self.primary == Some(BOOTTIME)
    }
}
