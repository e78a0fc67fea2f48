//! Records one launch, in the worker process.
//!
//! `pipeline` has the stages. After the `setup`, `runs` decides which recordings are needed. For each, `recorder` builds
//! the instrumented kernel, `passes` runs all groups once or more, in `batches` whose events fit one buffer, and `runner`
//! runs a batch in enqueues that are short enough for a display's `watchdog`. Last, the `plain` kernel is timed.

mod argument_facts;
mod batches;
mod census;
mod edited_source;
mod faults;
mod front;
mod gathered;
mod group_events;
mod host_memory;
mod non_finite;
mod pass;
mod passes;
mod pipeline;
mod plain;
mod preview;
mod progress;
mod recorder;
mod rounding;
mod runner;
mod runs;
mod setup;
mod split;
mod target;
mod watchdog;
mod wrong_outputs;

pub use pipeline::{Services, record};
pub use preview::preview_path;
pub use progress::{InstrumentedCode, Progress, Update};
pub use runs::RacingStores;
