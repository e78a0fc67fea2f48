//! Small traces built in memory, for the rules' unit tests.

mod kernel;
mod program;
mod timed;

pub use kernel::TestKernel;
pub use program::TestProgram;
pub use timed::TimedProgram;
