//! Another profiler's file as slices on named rows, before it is known which of them are kernels.

use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::HashMap;
use lanescope_trace::Timeline;
use lanescope_trace::timeline::{Arguments, Sample, Span};

use crate::extension;

/// The year 2000, in nanoseconds since 1970. A later timestamp is taken to be a date.
const RECENT: u64 = 946_684_800_000_000_000;

/// PyTorch's categories. Other producers' slices are given them too.
pub mod category {
    pub const KERNEL: &str = "kernel";
    pub const COPY: &str = "gpu_memcpy";
    pub const FILL: &str = "gpu_memset";
    /// A host's wait, or a stream's, drawn again on the device's row.
    pub const SYNC: &str = "cuda_sync";
    /// A barrier or an event on a device. PyTorch has no such slices.
    pub const MARKER: &str = "gpu_marker";
}

/// A counter's timestamps and values.
type Readings = Vec<(i64, f64)>;

#[derive(Default)]
pub struct Slices {
    pub slices: Vec<Slice>,
    pub rows: Vec<Row>,
    /// Indices into `rows`, by `pid` and `tid`.
    places: HashMap<(Arc<str>, Arc<str>), usize>,
    /// The ends of the arrows from calls to their work, where nothing else ties the two.
    pub arrows: Vec<ArrowEnd>,
    /// By `pid` and name.
    pub counters: BTreeMap<(Arc<str>, String), Readings>,
    /// Names by `pid`.
    pub processes: HashMap<Arc<str>, String>,
    /// Kineto's names of devices, by `pid`.
    pub devices: HashMap<String, String>,
    pub rank: Option<u64>,
    /// When the Intercept Layer's clock was 0, in nanoseconds since the machine started.
    pub intercept_start: Option<i64>,
    /// Whether the timestamps count from when the machine started.
    pub counts_uptime: bool,
    /// All but the commands of a timeline that Lanescope exported.
    pub own: Option<Timeline>,
    /// When the timestamps' clock was 0, in nanoseconds since 1970.
    pub base: Option<i64>,
    /// The timestamp that becomes time 0.
    pub zero: i64,
}

pub struct Row {
    pub pid: Arc<str>,
    pub tid: Arc<str>,
    pub name: Option<String>,
    /// For a queue whose `pid` is its process's, and not its device's.
    pub device: Option<String>,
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
    pub rare_args: Option<Box<RareArgs>>,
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

pub struct ArrowEnd {
    /// Both ends have the same.
    pub id: u64,
    pub is_start: bool,
    pub row: usize,
    pub time: i64,
}

/// A launch's sizes in words.
pub fn sizes([x, y, z]: [u64; 3], [i, j, k]: [u64; 3]) -> String {
    format!("{x} × {y} × {z} blocks of {i} × {j} × {k}")
}

impl Row {
    pub fn title(&self) -> String {
        match (&self.name, &*self.tid) {
            (Some(name), _) => name.clone(),
            (None, "") => "thread".to_owned(),
            (None, tid) if tid.parse::<f64>().is_ok() => format!("thread {tid}"),
            (None, tid) => tid.to_owned(),
        }
    }
}

impl Slice {
    pub fn new(row: usize, start: i64, duration: u64, name: Arc<str>) -> Self {
        let (category, link, arguments, rare_args) = Default::default();
        Self { row, start, duration, name, category, link, arguments, rare_args }
    }

    pub fn rare_args(&self) -> Option<&RareArgs> {
        self.rare_args.as_deref()
    }

    pub fn rare_args_mut(&mut self) -> &mut RareArgs {
        self.rare_args.get_or_insert_default()
    }

    pub fn end(&self) -> i64 {
        self.start.saturating_add_unsigned(self.duration)
    }

    pub fn number<T: std::str::FromStr>(&self, argument: &str) -> Option<T> {
        self.arguments.get(argument)?.parse().ok()
    }
}

impl Slices {
    /// The index of a row, which is added if it is new.
    pub fn row(&mut self, pid: Arc<str>, tid: Arc<str>) -> usize {
        *self.places.entry((pid, tid)).or_insert_with_key(|(pid, tid)| {
            self.rows.push(Row { pid: pid.clone(), tid: tid.clone(), name: None, device: None });
            self.rows.len() - 1
        })
    }

    /// As [`Self::row`], for a process's queue on a device.
    pub fn queue(&mut self, pid: Arc<str>, name: &str, device: &str) -> usize {
        let index = self.row(pid, format!("{name} on {device}").into());
        let row = &mut self.rows[index];
        row.name.get_or_insert_with(|| name.to_owned());
        row.device.get_or_insert_with(|| device.to_owned());
        index
    }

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
        let start = self.intercept_start.or(self.counts_uptime.then_some(0))?;
        start.checked_add(self.zero)?.try_into().ok()
    }
}
