//! A Chrome trace's events, reduced to slices on named rows.

mod reader;

use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::HashMap;
use lanescope_trace::Timeline;
use lanescope_trace::timeline::{Arguments, Sample, Span};

use super::extension;
pub use reader::read;

/// The year 2000, in nanoseconds since 1970. A later timestamp is taken to be a date.
const RECENT: u64 = 946_684_800_000_000_000;

#[derive(Default)]
pub struct Slices {
    pub slices: Vec<Slice>,
    pub rows: Vec<Row>,
    /// The timestamps and values of each counter, by its `pid` and name.
    counters: BTreeMap<(Arc<str>, String), Vec<(i64, f64)>>,
    /// Names by `pid`.
    pub processes: HashMap<Arc<str>, String>,
    /// Kineto's names of devices, by `pid`.
    pub devices: HashMap<String, String>,
    pub rank: Option<u64>,
    /// When the Intercept Layer's clock was 0, in nanoseconds since the machine started.
    pub intercept_start: Option<i64>,
    /// All but the commands of a timeline that Lanescope exported.
    pub own: Option<Timeline>,
    /// When the timestamps' clock was 0, in nanoseconds since 1970.
    base: Option<i64>,
    /// The earliest timestamp, which becomes time 0.
    zero: i64,
}

pub struct Row {
    pub pid: Arc<str>,
    pub tid: Arc<str>,
    pub name: Option<String>,
}

pub struct Slice {
    pub row: usize,
    pub start: i64,
    pub duration: u64,
    pub name: Arc<str>,
    pub category: Option<Arc<str>>,
    /// What ties a call to the work that it starts.
    pub link: Option<u64>,
    pub arguments: Arguments,
    rare_args: Option<Box<RareArgs>>,
}

/// Arguments that few slices have.
#[derive(Default)]
pub struct RareArgs {
    pub detail: Option<Arc<str>>,
    pub bytes: u64,
    /// For an operation of XLA, its device's ordinal.
    pub operation_on: Option<u64>,
    /// How many slices one of LLVM's totals stands for.
    pub count: Option<u64>,
    /// The stream that is waited for, and the link of the call that marked how far.
    pub awaits: Option<(u64, u64)>,
    pub own: Option<Box<extension::CommandArgs>>,
}

impl Slice {
    pub fn rare_args(&self) -> Option<&RareArgs> {
        self.rare_args.as_deref()
    }
}

impl Slices {
    pub fn span(&self, slice: &Slice) -> Span {
        let start = slice.start.abs_diff(self.zero);
        Span { start, end: start.saturating_add(slice.duration) }
    }

    /// Each counter's `pid`, name and samples. A value from before time 0 is moved there.
    pub fn counters(&self) -> impl Iterator<Item = (&str, &str, Vec<Sample>)> {
        self.counters.iter().map(|((pid, name), values)| {
            let mut values = values.clone();
            values.sort_by_key(|&(time, _)| time);
            let sample = |(time, value): (i64, f64)| Sample {
                time: time.max(self.zero).abs_diff(self.zero),
                value,
            };
            (&**pid, &**name, values.into_iter().map(sample).collect())
        })
    }

    pub fn origin(&self) -> Option<u64> {
        let date = |base: i64| u64::try_from(self.zero.checked_add(base)?).ok();
        date(0).filter(|&date| date >= RECENT).or_else(|| date(self.base?))
    }

    pub fn uptime(&self) -> Option<u64> {
        self.intercept_start?.checked_add(self.zero)?.try_into().ok()
    }
}
