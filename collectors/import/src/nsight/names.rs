//! What an export's numbers stand for: texts, processes, threads and GPUs.

use std::sync::Arc;

use foldhash::HashMap;

use super::database::{Database, Record};

#[derive(Default)]
pub struct Names {
    texts: HashMap<i64, Arc<str>>,
    /// By `globalTid`.
    pub threads: HashMap<i64, Arc<str>>,
    pub processes: HashMap<Arc<str>, String>,
    gpus: HashMap<i64, String>,
    /// The GPU behind a process's number for a device, which `CUDA_VISIBLE_DEVICES` may change.
    visible: HashMap<(i64, i64), i64>,
}

/// A `globalTid` or a `globalPid` has the thread in its lowest 24 bits, and the process in the next.
pub fn split(global: i64) -> (i64, i64) {
    (global >> 24 & 0xff_ffff, global & 0xff_ffff)
}

/// The process of a record on a device.
pub fn pid(record: &Record) -> i64 {
    split(record.integer("globalPid").unwrap_or(0)).0
}

impl Names {
    pub fn read(database: &Database) -> rusqlite::Result<Self> {
        let mut names = Self::default();
        database.each("StringIds", |row| {
            names.texts.extend(row.integer("id").zip(row.text("value").map(Arc::from)));
        })?;
        database.each("ThreadNames", |row| {
            let name = names.text(row, "nameId").filter(|name| !name.is_empty());
            names.threads.extend(row.integer("globalTid").zip(name));
        })?;
        database.each("PROCESSES", |row| {
            names
                .processes
                .extend(row.text("pid").map(Arc::from).zip(row.text("name").map(String::from)));
        })?;
        database.each("TARGET_INFO_GPU", |row| {
            names.gpus.extend(row.integer("id").zip(row.text("name").map(String::from)));
        })?;
        database.each("TARGET_INFO_CUDA_DEVICE", |row| {
            let seen = row.integer("pid").zip(row.integer("cudaId"));
            names.visible.extend(seen.zip(row.integer("gpuId")));
        })?;
        Ok(names)
    }

    /// The text whose id is in this column.
    pub fn text(&self, record: &Record, column: &str) -> Option<Arc<str>> {
        self.texts.get(&record.integer(column)?).cloned()
    }

    pub fn device(&self, record: &Record) -> String {
        let seen = record.integer("deviceId").unwrap_or(0);
        let id = self.visible.get(&(pid(record), seen)).unwrap_or(&seen);
        self.gpus.get(id).map_or_else(|| format!("GPU {id}"), |name| format!("{name} (GPU {id})"))
    }
}
