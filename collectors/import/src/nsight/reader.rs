//! Turns the rows of an export's tables into slices and counters.

use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::HashMap;

use super::database::{Database, Record};
use super::names::{self, Names};
use crate::builder::{Builder, Outcome};
use crate::slices::{self, Slice, Slices, category};

type Add = fn(&mut Reader, &Record) -> Outcome;

/// Events come before the waits for them.
const TABLES: [(&str, Add); 16] = [
    ("NVTX_EVENTS", Reader::range),
    ("CUPTI_ACTIVITY_KIND_RUNTIME", Reader::cuda_call),
    ("OSRT_API", Reader::call),
    ("CUBLAS_EVENTS", Reader::call),
    ("CUDNN_EVENTS", Reader::call),
    ("MPI_P2P_EVENTS", Reader::call),
    ("MPI_COLLECTIVES_EVENTS", Reader::call),
    ("MPI_START_WAIT_EVENTS", Reader::call),
    ("MPI_OTHER_EVENTS", Reader::call),
    ("CUPTI_ACTIVITY_KIND_KERNEL", Reader::kernel),
    ("CUPTI_ACTIVITY_KIND_GRAPH_TRACE", Reader::graph),
    ("CUPTI_ACTIVITY_KIND_MEMCPY", Reader::copy),
    ("CUPTI_ACTIVITY_KIND_MEMSET", Reader::fill),
    ("CUPTI_ACTIVITY_KIND_CUDA_EVENT", Reader::event),
    ("CUPTI_ACTIVITY_KIND_SYNCHRONIZATION", Reader::wait),
    ("CUDA_GPU_MEMORY_USAGE_EVENTS", Reader::allocation),
];

/// The columns that a slice shows by its place and name, or that only refer to other tables.
const NO_ARGUMENTS: [&str; 13] = [
    "start",
    "end",
    "globalTid",
    "endGlobalTid",
    "globalPid",
    "nameId",
    "text",
    "textId",
    "demangledName",
    "mangledName",
    "eventClass",
    "eventType",
    "callchainId",
];

/// By `copyKind`. The last three are migrations of unified memory.
const DIRECTIONS: [&str; 14] = [
    "",
    " HtoD",
    " DtoH",
    " HtoA",
    " AtoH",
    " AtoA",
    " AtoD",
    " DtoA",
    " DtoD",
    " HtoH",
    " PtoP",
    " HtoD (unified memory)",
    " DtoH (unified memory)",
    " DtoD (unified memory)",
];

#[derive(Default)]
struct Reader {
    file: Slices,
    out: Builder,
    names: Names,
    threads: HashMap<i64, usize>,
    /// By process, device and stream.
    streams: HashMap<(i64, Option<i64>, i64), usize>,
    /// The stream of each recording of an event, by process, event and the call's link.
    events: BTreeMap<(i64, i64, u64), u64>,
}

pub fn read(database: &Database) -> rusqlite::Result<(Slices, Builder)> {
    let mut reader = Reader { names: Names::read(database)?, ..Reader::default() };
    for (table, add) in TABLES {
        database.each(table, |record| {
            add(&mut reader, record).unwrap_or_else(|why| reader.out.not_understood(why))
        })?;
    }
    let Reader { mut file, out, names, .. } = reader;
    // So far each value is a change.
    for samples in file.counters.values_mut() {
        samples.sort_by_key(|&(time, _)| time);
        (1..samples.len()).for_each(|at| samples[at].1 += samples[at - 1].1);
    }
    file.processes = names.processes;
    database.each("TARGET_INFO_SESSION_START_TIME", |row| file.base = row.integer("utcEpochNs"))?;
    Ok((file, out))
}

fn link(record: &Record) -> Option<u64> {
    record.count("correlationId").filter(|&link| link != 0)
}

impl Reader {
    fn add(&mut self, record: &Record, row: usize, name: &str) -> Outcome<&mut Slice> {
        let start = record.integer("start").ok_or("without a valid time")?;
        let end = record.integer("end").unwrap_or(start);
        let duration = if start <= end { end.abs_diff(start) } else { Err("out of order")? };
        let mut slice = Slice::new(row, start, duration, self.out.shared(name));
        let value = |column| match column {
            "shortName" | "jsonTextId" => Some(self.names.text(record, column)?.to_string().into()),
            _ => record.text(column),
        };
        let columns = record.columns().filter(|column| !NO_ARGUMENTS.contains(column));
        slice.arguments =
            self.out.pool.arguments(columns.filter_map(|column| Some((column, value(column)?))));
        Ok(self.file.slices.push_mut(slice))
    }

    fn on_thread(&mut self, record: &Record, name: &str) -> Outcome<&mut Slice> {
        let global = record.integer("globalTid").ok_or("without a thread")?;
        let row = *self.threads.entry(global).or_insert_with(|| {
            let (pid, tid) = names::split(global);
            let row = self.file.row(pid.to_string().into(), format!("thread {tid}").into());
            let name = self.names.threads.get(&global);
            self.file.rows[row].name = name.map(|name| format!("thread {tid} ({name})"));
            row
        });
        self.add(record, row, name)
    }

    fn on_stream(&mut self, record: &Record, name: &str, category: &str) -> Outcome<&mut Slice> {
        let (pid, stream) = (names::pid(record), record.integer("streamId").unwrap_or(0));
        let key = (pid, record.integer("deviceId"), stream);
        let row = *self.streams.entry(key).or_insert_with(|| {
            let (pid, device) = (Arc::<str>::from(pid.to_string()), self.names.device(record));
            let row = self.file.row(pid.clone(), stream.to_string().into());
            // A stream's number is unique in its process, but for 0, which migrations have.
            match *self.file.rows[row].device.get_or_insert(device.clone()) == device {
                true => row,
                false => self.file.queue(pid, &format!("stream {stream}"), &device),
            }
        });
        let category = self.out.shared(category);
        let slice = self.add(record, row, name)?;
        slice.category = Some(category);
        slice.link = link(record);
        Ok(slice)
    }

    fn name(&self, record: &Record, columns: [&str; 2]) -> Outcome<Arc<str>> {
        let name = columns.into_iter().find_map(|column| self.names.text(record, column));
        name.ok_or("without a name")
    }

    fn call(&mut self, record: &Record) -> Outcome {
        self.on_thread(record, &self.name(record, ["nameId", "textId"])?).map(drop)
    }

    /// A name ends in the version that last changed the function, as in `cudaMalloc_v3020`.
    fn cuda_call(&mut self, record: &Record) -> Outcome {
        let whole = self.name(record, ["nameId", "textId"])?;
        let parts = whole.rsplit_once("_v").filter(|(_, version)| version.parse::<u32>().is_ok());
        self.on_thread(record, parts.map_or(&whole, |(name, _)| name))?.link = link(record);
        Ok(())
    }

    /// A mark or a range of NVTX. The table's other rows name things.
    fn range(&mut self, record: &Record) -> Outcome {
        match record.integer("eventType") {
            Some(59 | 60 | 70 | 71) if record.integer("end").is_none() => {
                self.out.leave_out("ranges that never end");
            }
            Some(34 | 65 | 59 | 60 | 70 | 71) => {
                let name = record.text("text").map(Arc::from);
                let name = name.or_else(|| self.names.text(record, "textId"));
                self.on_thread(record, name.as_deref().unwrap_or("unnamed"))?;
            }
            _ => {}
        }
        Ok(())
    }

    fn kernel(&mut self, record: &Record) -> Outcome {
        let name = self.name(record, ["demangledName", "shortName"])?;
        let [grid, block] = [["gridX", "gridY", "gridZ"], ["blockX", "blockY", "blockZ"]]
            .map(|[x, y, z]| Some([record.count(x)?, record.count(y)?, record.count(z)?]));
        let sizes =
            grid.zip(block).map(|(grid, block)| self.out.shared(&slices::sizes(grid, block)));
        self.on_stream(record, &name, category::KERNEL)?.rare_args_mut().detail = sizes;
        Ok(())
    }

    /// A graph that was traced as a whole, without its kernels.
    fn graph(&mut self, record: &Record) -> Outcome {
        let name = format!("CUDA graph {}", record.integer("graphId").unwrap_or(0));
        self.on_stream(record, &name, category::KERNEL).map(drop)
    }

    fn copy(&mut self, record: &Record) -> Outcome {
        let direction = record.count("copyKind").and_then(|kind| DIRECTIONS.get(kind as usize));
        self.transfer(record, &format!("Memcpy{}", direction.unwrap_or(&"")), category::COPY)
    }

    fn fill(&mut self, record: &Record) -> Outcome {
        self.transfer(record, "Memset", category::FILL)
    }

    fn transfer(&mut self, record: &Record, name: &str, category: &str) -> Outcome {
        let slice = self.on_stream(record, name, category)?;
        slice.rare_args_mut().bytes = record.count("bytes").unwrap_or(0);
        Ok(())
    }

    fn event(&mut self, record: &Record) -> Outcome {
        let key = record.integer("eventId").zip(link(record));
        let key = key.map(|(event, link)| (names::pid(record), event, link));
        self.events.extend(key.zip(record.count("streamId")));
        Ok(())
    }

    /// A wait for an event is for its latest recording. One for the whole device adds nothing to
    /// its call.
    fn wait(&mut self, record: &Record) -> Outcome {
        let name = match record.integer("syncType") {
            Some(1) => "Event Sync",
            Some(2) => "Stream Wait Event",
            Some(3) => "Stream Sync",
            _ => return Ok(()),
        };
        let pid = names::pid(record);
        let awaits = record.integer("eventId").zip(link(record)).and_then(|(event, link)| {
            let latest = self.events.range((pid, event, 0)..(pid, event, link)).next_back();
            latest.map(|(&(.., recorded), &stream)| (stream, recorded))
        });
        self.on_stream(record, name, category::SYNC)?.rare_args_mut().awaits = awaits;
        Ok(())
    }

    fn allocation(&mut self, record: &Record) -> Outcome {
        let time = record.integer("start").ok_or("without a valid time")?;
        let bytes = record.count("bytes").unwrap_or(0) as f64;
        let change = if record.integer("memoryOperationType") == Some(0) { bytes } else { -bytes };
        let name = format!("bytes allocated for {}", self.names.device(record));
        let key = (names::pid(record).to_string().into(), name);
        self.file.counters.entry(key).or_default().push((time, change));
        Ok(())
    }
}
