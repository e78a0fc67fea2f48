//! The views. To add one:
//!
//! 1. Write `NAME.rs` or `NAME/mod.rs` in this folder, with a `pub const VIEW: Descriptor`.
//! 2. Add `pub mod NAME;` at the end of this file, after a blank line.
//!
//! `build.rs` makes a variant of `View` from each line here, and fails if a file has no line. The
//! order is that of the tabs and of the public enum, so never change it. The blank lines keep
//! rustfmt from sorting it.

pub mod overview;

pub mod source;

pub mod grid;

pub mod banks;

pub mod memory;

pub mod warps;

pub mod dataflow;

pub mod values;

pub mod compare;

pub mod variants;

pub mod inspector;

pub mod timeline;

pub mod sweep;

pub mod gpus;

pub mod performance;

pub mod buffers;

pub mod history;
