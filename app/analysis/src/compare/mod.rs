//! How B differs from A, for two launches or two programs. Each part of a comparison is worked out as
//! facts, which its own file puts in words.

mod basis;
mod causes;
mod change;
mod diff;
mod estimates;
mod gpus;
mod launches;
mod lineup;
mod outputs;
mod programs;
mod regression;
mod requests;
mod runs;
mod settings;
mod time;

pub use causes::Cause;
pub use change::Change;
pub use diff::{DiffRow, Edit};
pub use estimates::EstimatedChange;
pub use gpus::GpuRow;
pub use launches::Comparison;
pub use lineup::{Entry, Lineup};
pub use outputs::{Outputs, Tolerance};
pub use programs::{Activity, KernelPair, Mapping, MappingError, ProgramComparison, ProgramPart};
pub use runs::{Correctness, RunSummary};
pub(crate) use time::NOISE;
