//! Hashes what transfers carry, at moments when the host's copy is known to be valid.
//!
//! That is before its call returns, except for a read that does not block. Such a read is hashed
//! within the wait or poll from which its thread learns that it has finished, and so before the
//! application may touch the data. Whenever that is in doubt, there is no hash.
//!
//! The source of a write that does not block is hashed again just before the application first waits or polls.
//! Until then it cannot know that the write is done, so a change is a mistake.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use super::cl::{self, COMPLETE, EXECUTION_STATUS, Handle, Opaque, SUCCESS};
use super::hash::{BLOCK, Hasher};
use super::state::process::{process, thread};
use super::state::reads::{PendingReads, Read};
use super::state::writes::PendingWrite;
use super::system::copy_if_mapped;
use crate::protocol::{Note, Record};

/// Every wait asks about each read in flight, so only this many are tracked.
const MAX_READS: usize = 64;
const MAX_WRITES: usize = 1024;
const CHUNK: usize = 2048 * BLOCK;

/// A callback can tell the application at any moment that a read has finished.
static HAS_CALLBACKS: AtomicBool = AtomicBool::new(false);
/// One may fill the source of a later write.
static HAS_UNTRACKED_READS: AtomicBool = AtomicBool::new(false);
/// How many waits and polls have ended, on any thread.
static WAITS_ENDED: AtomicU64 = AtomicU64::new(0);

fn log_hash(command: u32, hasher: Hasher) -> u64 {
    let hash = hasher.finish();
    process().log.append(&Record::Hashed { command, hash });
    hash
}

/// For data that is the driver's to read, or that it has just written.
pub unsafe fn hash_now(command: u32, host: Opaque, bytes: usize) -> u64 {
    let mut hasher = Hasher::new(bytes);
    hasher.add(cl::slice(host as *const u8, bytes));
    log_hash(command, hasher)
}

/// For a write from `host` that the driver has accepted.
pub unsafe fn on_write(command: u32, blocking: bool, host: Opaque, bytes: usize) {
    let overlaps = |target: &Range<usize>| target.start < host + bytes && host < target.end;
    let (is_being_filled, source) = {
        let PendingReads { reads, untracked } = &mut process().pending_reads;
        let is_unknown = untracked.as_ref().is_some_and(overlaps);
        let last = reads.iter_mut().rfind(|read| overlaps(&read.target));
        let is_being_filled = is_unknown || last.is_some();
        let source =
            last.filter(|read| !blocking && !is_unknown && read.target == (host..host + bytes));
        (
            is_being_filled,
            source.map(|read| {
                read.has_hash = true;
                read.command
            }),
        )
    };
    if blocking || !is_being_filled {
        let hash = hash_now(command, host, bytes);
        let source = host..host + bytes;
        let mut process = process();
        // A write that a user event holds back may be meant to get its data later.
        if !blocking
            && process.unset_events.is_empty()
            && process.pending_writes.len() < MAX_WRITES
            && !process.memories.can_reach(&source)
        {
            process.pending_writes.push(PendingWrite { command, source, hash });
        }
    } else if let Some(read) = source {
        // The write sends whatever the read brings, so any hash will do if both get the same one.
        [read, command]
            .into_iter()
            .for_each(|command| _ = log_hash(command, Hasher::new(!(read as usize))));
    }
}

/// For a read into `host` that the driver has accepted.
pub unsafe fn on_read(command: u32, event: Handle, blocking: bool, host: Opaque, bytes: usize) {
    if blocking {
        hash_now(command, host, bytes);
        return;
    }
    let target = host..host + bytes;
    let has_room = process().pending_reads.reads.len() < MAX_READS;
    if has_room && cl::clRetainEvent(event) == SUCCESS {
        let waits_ended = WAITS_ENDED.load(Ordering::SeqCst);
        process().pending_reads.reads.push(Read {
            command,
            thread: thread(),
            event,
            target,
            waits_ended,
            has_hash: false,
        });
    } else {
        let untracked = &mut process().pending_reads.untracked;
        let all = untracked.get_or_insert(target.clone());
        *all = all.start.min(target.start)..all.end.max(target.end);
    }
}

/// Called before a read into `target`, after which the driver may change those sources itself.
pub fn check_writes_from(target: Range<usize>) {
    let overlaps = |write: &mut PendingWrite| {
        write.source.start < target.end && target.start < write.source.end
    };
    let writes = process().pending_writes.extract_if(.., overlaps).collect();
    check(writes);
}

/// Called before a command that changes the host's memory somewhere that is not tracked.
pub fn note_untracked_read(blocking: u32) {
    check_pending_writes();
    HAS_UNTRACKED_READS.fetch_or(blocking == 0, Ordering::SeqCst);
}

/// Called at the start of every call that may tell the application that a command has finished.
pub fn check_pending_writes() {
    let writes = std::mem::take(&mut process().pending_writes);
    check(writes);
}

fn check(writes: Vec<PendingWrite>) {
    let is_sure =
        !HAS_CALLBACKS.load(Ordering::SeqCst) && !HAS_UNTRACKED_READS.load(Ordering::SeqCst);
    for write in writes.into_iter().filter(|_| is_sure) {
        if hash_if_mapped(write.source).is_some_and(|hasher| hasher.finish() != write.hash) {
            process().log.append(&Note::SourceChanged { command: write.command });
        }
    }
}

pub fn note_callback() {
    HAS_CALLBACKS.store(true, Ordering::SeqCst);
}

/// Called at the end of every call that may tell the application that a command has finished.
pub unsafe fn hash_finished_reads() {
    let waits_ended = WAITS_ENDED.fetch_add(1, Ordering::SeqCst) + 1;
    let mut reads = std::mem::take(&mut process().pending_reads.reads);
    reads.retain_mut(|read| {
        let status: i32 = cl::query(cl::clGetEventInfo, read.event, EXECUTION_STATUS);
        if status > COMPLETE {
            read.waits_ended = waits_ended;
            return true;
        }
        let is_untouched = || {
            read.waits_ended + 1 == waits_ended
                && WAITS_ENDED.load(Ordering::SeqCst) == waits_ended
                && !HAS_CALLBACKS.load(Ordering::SeqCst)
        };
        if status == COMPLETE
            && !read.has_hash
            && read.thread == thread()
            && is_untouched()
            && let Some(hasher) = hash_if_mapped(read.target.clone())
            && is_untouched()
        {
            log_hash(read.command, hasher);
        }
        cl::clReleaseEvent(read.event);
        false
    });
    if !reads.is_empty() {
        process().pending_reads.reads.append(&mut reads);
    }
}

/// A program that frees the target without waiting must not crash because of the layer.
fn hash_if_mapped(target: Range<usize>) -> Option<Hasher> {
    let mut hasher = Hasher::new(target.len());
    let mut chunk = vec![0; target.len().min(CHUNK)];
    for start in target.clone().step_by(CHUNK) {
        let part = &mut chunk[..CHUNK.min(target.end - start)];
        copy_if_mapped(start, part).then(|| hasher.add(part))?;
    }
    Some(hasher)
}
