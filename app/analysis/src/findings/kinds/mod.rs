//! The kinds of finding. To add one:
//!
//! 1. Write `NAME.rs` or `NAME/mod.rs` in this folder, with a `pub const RULE: Rule`.
//! 2. Add `pub mod NAME;` at the end of this file, after a blank line.
//!
//! `build.rs` makes a variant of `Kind` from each line here, and fails if a file has no line. The order
//! is that of the public enum and of the bugs in a report, so never change it. The blank lines keep
//! rustfmt from sorting it.

pub mod out_of_bounds;

pub mod barrier_divergence;

pub mod race;

pub mod uninitialized_read;

pub mod assertion;

pub mod bank_conflict;

pub mod uncoalesced;

pub mod divergence;

pub mod redundant_transfer;

pub mod fusable;

pub mod needless_wait;

pub mod imbalance;

pub mod exceeds_limit;

pub mod low_occupancy;

pub mod repeated_loads;

pub mod atomic_contention;

pub mod constant_conflict;

pub mod double_precision;

pub mod register_spill;

pub mod misaligned;

pub mod undefined_behavior;

pub mod endless_loop;

pub mod non_finite;

pub mod layout_mismatch;

pub mod failed_call;

pub mod repeated_build;

pub mod wrong_output;

pub mod host_bound;

pub mod short_launches;
