//! The flags of `import`.

use std::path::PathBuf;

use clap::Args;

#[derive(Args)]
pub struct Import {
    /// Chrome trace JSON, Perfetto, Paraver or Paje (plain or gzipped), Nsight Systems' SQLite, or .lanes. Several files are merged
    /// into one timeline
    #[arg(value_name = "FILE", required = true)]
    pub files: Vec<PathBuf>,
    /// Where to write the trace
    #[arg(short, long, value_name = "TRACE")]
    pub output: PathBuf,
}
