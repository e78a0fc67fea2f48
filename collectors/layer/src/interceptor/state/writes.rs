//! The writes that do not block, and that the application cannot yet know to have finished.

use std::ops::Range;

pub struct PendingWrite {
    pub command: u32,
    pub source: Range<usize>,
    /// Of the source, when the write was enqueued.
    pub hash: u64,
}
