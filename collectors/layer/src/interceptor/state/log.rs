//! A process's log. Only a window of it is in memory, and appending takes no system call.

use std::path::PathBuf;
use std::sync::atomic::{Ordering, fence};

use crate::Wire;
use crate::interceptor::system::Mapping;
use crate::protocol::Record;

/// A multiple of every page size.
const STEP: usize = 256 << 10;

pub struct Log {
    path: PathBuf,
    /// None once the file could not grow.
    window: Option<Mapping>,
    /// The window's place in the file.
    start: usize,
    /// Where the next record goes, within the window. There is always room for `Record::Full`.
    end: usize,
    encoded: Vec<u8>,
}

impl Log {
    pub fn new(path: PathBuf) -> Self {
        let window = Mapping::new(&path, 0, STEP).ok();
        Self { path, window, start: 0, end: 0, encoded: Vec::new() }
    }

    pub fn append(&mut self, record: &impl Wire) {
        self.encoded.clear();
        record.put(&mut self.encoded);
        let length = self.encoded.len();
        if self.window.as_mut().is_some_and(|window| self.end + length >= window.bytes().len()) {
            self.slide(length);
        }
        let Some(window) = &mut self.window else { return };
        // The tag goes last, so that a record is whole or absent.
        let room = &mut window.bytes()[self.end..][..length];
        room[1..].copy_from_slice(&self.encoded[1..]);
        fence(Ordering::Release);
        room[0] = self.encoded[0];
        self.end += length;
    }

    /// Moves the window on, so that `needed` bytes fit.
    fn slide(&mut self, needed: usize) {
        let passed = self.end / STEP * STEP;
        let end = self.end % STEP;
        let length = (end + needed).next_multiple_of(STEP) + STEP;
        let moved = Mapping::new(&self.path, self.start + passed, length).ok();
        if let (None, Some(old)) = (&moved, &mut self.window) {
            old.bytes()[self.end] = Record::Full.to_bytes()[0];
        }
        self.window = moved;
        self.start += passed;
        self.end = end;
    }
}
