//! The container: a zip of stored, aligned members, with a manifest.

use std::fs::File;
use std::io::{self, BufWriter, Cursor, Read, Seek, Write};
use std::path::Path;

use arrow::buffer::Buffer;
use bytes::Bytes;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use crate::atomic::write_atomically;
use crate::columns::{self, Table};
use crate::discarding_writer::DiscardingWriter;
use crate::error::{Damage, ensure};
use crate::{Attachment, Error, Launch, LaunchInfo, Source, Sweep, Timeline, tables, timeline};

pub const FORMAT_VERSION: u64 = 2;
const FORMAT: &str = "lanescope-trace";
const MANIFEST: &str = "manifest.json";

#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Trace {
    pub launches: Vec<Launch>,
    /// Only a recorded or imported program has a timeline.
    pub timeline: Option<Timeline>,
    pub sweep: Option<Sweep>,
}

#[derive(Serialize, Deserialize)]
struct Manifest<T> {
    format: String,
    version: u64,
    launches: Vec<Entry>,
    timeline: Option<T>,
    sweep: Option<Sweep>,
}

#[derive(Serialize, Deserialize)]
struct Entry {
    #[serde(flatten)]
    info: LaunchInfo,
    sources: Vec<Source>,
    attachments: Vec<Attachment>,
}

impl Trace {
    pub fn new(launches: Vec<Launch>) -> Self {
        Self { launches, timeline: None, sweep: None }
    }

    /// Reads the file, and checks every member's checksum and every index in it. The file may change afterwards.
    pub fn read(path: &Path) -> Result<Self, Error> {
        Self::read_with(path, crate::private_copy::read)
    }

    /// As [`Self::read`], without a copy. It is only for a file of the caller's own, which nothing will change.
    #[doc(hidden)]
    pub fn map_own(path: &Path) -> Result<Self, Error> {
        // SAFETY: the file is never changed in place.
        Self::read_with(path, |file| unsafe { memmap2::Mmap::map(file) }.map(Bytes::from_owner))
    }

    fn read_with(path: &Path, load: fn(&File) -> io::Result<Bytes>) -> Result<Self, Error> {
        let not_a_trace = || Error::NotATrace { path: path.into() };
        let damaged = |Damage(detail)| Error::Damaged { path: path.into(), detail };
        let unreadable = |cause| Error::Read { path: path.into(), cause };
        let file = File::open(path).map_err(unreadable)?;
        if path.is_dir() {
            return Err(not_a_trace());
        }
        let mut start = Vec::new();
        (&file)
            .take(2)
            .read_to_end(&mut start)
            .and_then(|_| (&file).rewind())
            .map_err(unreadable)?;
        if start != b"PK" {
            return Err(not_a_trace());
        }
        let bytes = load(&file).map_err(unreadable)?;
        let zip = ZipArchive::new(Cursor::new(bytes.clone()))
            .map_err(|_| damaged(Damage("its end is missing or unreadable".into())))?;
        if zip.index_for_name(MANIFEST).is_none() {
            return Err(not_a_trace());
        }
        let mut members = Members { zip, unread: bytes.len() as u64, bytes: bytes.into() };
        let manifest = members.get(MANIFEST).map_err(damaged)?;
        let manifest: serde_json::Value = serde_json::from_slice(&manifest).unwrap_or_default();
        match manifest["version"].as_u64().filter(|_| manifest["format"] == FORMAT) {
            None => Err(not_a_trace()),
            Some(version) if version > FORMAT_VERSION => {
                Err(Error::TooNew { path: path.into(), version })
            }
            Some(_) => members.trace(manifest).map_err(damaged),
        }
    }

    pub fn write(&self, path: &Path) -> Result<(), Error> {
        self.write_with(&Vec::from_iter(&self.launches), path)
    }

    /// Writes a trace of launches that are only borrowed.
    pub fn write_launches(launches: &[&Launch], path: &Path) -> Result<(), Error> {
        Self::default().write_with(launches, path)
    }

    fn write_with(&self, launches: &[&Launch], path: &Path) -> Result<(), Error> {
        write_atomically(path, |file| self.write_to(launches, file))
            .map_err(|cause| Error::Write { path: path.into(), cause })
    }

    fn write_to(&self, all: &[&Launch], file: &mut File) -> io::Result<()> {
        if !self.timeline.iter().all(Timeline::fits_tables) {
            return Err(io::Error::other(
                "its commands' names or arguments come to more than 2 GiB",
            ));
        }
        let options = SimpleFileOptions::default()
            .compression_method(CompressionMethod::Stored)
            .with_alignment(64)
            .large_file(true);
        let entry = |launch: &Launch| Entry {
            info: launch.info.clone(),
            sources: launch.sources.clone(),
            attachments: launch.attachments.clone(),
        };
        let launches = all.iter().copied().map(entry).collect();
        let manifest = Manifest {
            format: FORMAT.into(),
            version: FORMAT_VERSION,
            launches,
            timeline: self.timeline.as_ref(),
            sweep: self.sweep.clone(),
        };
        let mut zip = ZipWriter::new(DiscardingWriter::new(BufWriter::new(file)));
        zip.start_file(MANIFEST, options)?;
        serde_json::to_writer_pretty(&mut zip, &manifest)?;
        for (index, launch) in all.iter().enumerate() {
            for (file, source) in launch.sources.iter().enumerate() {
                zip.start_file(source_member(index, file), options)?;
                zip.write_all(source.text.as_bytes())?;
            }
            for (file, attachment) in launch.attachments.iter().enumerate() {
                zip.start_file(attachment_member(index, file), options)?;
                zip.write_all(&attachment.contents)?;
            }
            for (name, table) in tables::encode(launch) {
                zip.start_file(table_member(index, name), options)?;
                columns::write(table, &mut zip)?;
            }
        }
        for (name, table) in self.timeline.iter().flat_map(timeline::tables::encode) {
            zip.start_file(timeline_member(name), options)?;
            columns::write(table, &mut zip)?;
        }
        zip.finish()?.flush()
    }
}

fn table_member(launch: usize, table: &str) -> String {
    format!("launches/{launch}/{table}.arrow")
}

fn source_member(launch: usize, file: usize) -> String {
    format!("launches/{launch}/sources/{file}.cl")
}

fn attachment_member(launch: usize, file: usize) -> String {
    format!("launches/{launch}/attachments/{file}")
}

fn timeline_member(table: &str) -> String {
    format!("timeline/{table}.arrow")
}

fn checksum(bytes: &[u8]) -> u32 {
    let part = |bytes| {
        let mut hasher = crc32fast::Hasher::new();
        hasher.update(bytes);
        hasher
    };
    let parts = bytes.par_chunks(1 << 20).map(part);
    let whole = parts.reduce(crc32fast::Hasher::new, |mut first, second| {
        first.combine(&second);
        first
    });
    whole.finalize()
}

struct Members {
    zip: ZipArchive<Cursor<Bytes>>,
    bytes: Buffer,
    /// How many more bytes may be read. Without this limit, members that overlap could make a small
    /// file cost any amount of memory.
    unread: u64,
}

impl Members {
    fn get(&mut self, name: &str) -> Result<Buffer, Damage> {
        let index =
            self.zip.index_for_name(name).ok_or_else(|| Damage(format!("{name} is missing")))?;
        let member =
            self.zip.by_index_raw(index).map_err(|error| Damage(format!("{name}: {error}")))?;
        ensure(
            member.compression() == CompressionMethod::Stored,
            &format!("{name} is compressed, and members must be stored as they are"),
        )?;
        let start = member.data_start().unwrap_or(u64::MAX);
        let length = member.size();
        ensure(start.saturating_add(length) <= self.bytes.len() as u64, "it is cut short")?;
        self.unread =
            self.unread.checked_sub(length).ok_or(Damage("its members overlap".into()))?;
        let contents = self.bytes.slice_with_length(start as usize, length as usize);
        ensure(checksum(&contents) == member.crc32(), &format!("{name} fails its checksum"))?;
        Ok(contents)
    }

    fn table(&mut self, name: String) -> Result<Table, Damage> {
        Table::read(&self.get(&name)?, name)
    }

    fn trace(&mut self, manifest: serde_json::Value) -> Result<Trace, Damage> {
        let Manifest { launches, mut timeline, sweep, .. } = serde_json::from_value(manifest)?;
        sweep.iter().try_for_each(|sweep| sweep.validate(launches.len()))?;
        if let Some(timeline) = &mut timeline {
            let has_arguments = self.zip.index_for_name(&timeline_member("arguments")).is_some();
            let table = |name: &str| self.table(timeline_member(name));
            timeline::tables::decode(timeline, has_arguments, table)?;
            timeline.validate(launches.len())?;
        }
        let launches = launches.into_iter().enumerate().map(|(at, entry)| self.launch(at, entry));
        Ok(Trace { launches: launches.collect::<Result<_, _>>()?, timeline, sweep })
    }

    fn launch(&mut self, index: usize, entry: Entry) -> Result<Launch, Damage> {
        entry.info.geometry.validate()?;
        let mut sources = entry.sources;
        for (file, source) in sources.iter_mut().enumerate() {
            source.text = String::from_utf8(self.get(&source_member(index, file))?.to_vec())?;
        }
        let mut attachments = entry.attachments;
        for (file, attachment) in attachments.iter_mut().enumerate() {
            attachment.contents = self.get(&attachment_member(index, file))?;
        }
        let mut table = |name: &str| self.table(table_member(index, name));
        let launch = Launch {
            info: entry.info,
            sources,
            sites: tables::decode_sites(&table("sites")?, &table("feeds")?)?,
            objects: tables::decode_objects(&table("objects")?)?,
            steps: tables::decode_steps(table)?,
            attachments,
        };
        launch.validate()?;
        Ok(launch)
    }
}
