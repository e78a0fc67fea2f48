use serde::{Deserialize, Serialize};

/// Errors cross from the worker to its parent, so they hold only text.
#[derive(Debug, thiserror::Error, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Error {
    /// Something that the user can mend in the launch file, the kernel or the set-up.
    #[error("{0}")]
    Input(String),
    #[error(
        "the OpenCL loader cannot be loaded. Install it: `sudo apt-get install ocl-icd-libopencl1`"
    )]
    NoLoader,
    #[error(
        "no OpenCL device was found. Install your GPU's OpenCL driver or, to run on the CPU, \
         `sudo apt-get install pocl-opencl-icd`"
    )]
    NoDevice,
    #[error("the driver failed to {doing}: {status}")]
    Driver { doing: String, status: String },
    #[error(
        "the kernel was still running after {seconds} s, and was stopped. \
         Look for a loop that never ends, raise --timeout, or run fewer groups with --sample-only"
    )]
    Timeout { seconds: f64 },
    #[error(
        "the driver crashed while {doing} ({status}). Private arrays that are too large for the stack can cause this, \
         or an overrun through a private pointer that was kept in memory, which is not checked{output}"
    )]
    Crash { doing: String, status: String, output: String },
    #[error("out of memory: {0}. Try smaller sizes, or record fewer groups")]
    OutOfMemory(String),
    /// An item's events cannot be put in lock step with its group's.
    #[error(
        "the events of item {item} in group {group} do not follow the kernel's control flow. Undefined \
         behaviour causes this: an overrun through a private pointer that was kept in memory, say"
    )]
    Astray { group: u32, item: usize },
    #[error("the driver's compiler crashed on the kernel as it was written ({status}){output}")]
    CompilerCrash { status: String, output: String },
    /// The plain kernel builds, but the device cannot build or start the instrumented one.
    #[error("{0}")]
    Instrumented(String),
    /// A limit of the device keeps it from recording this launch correctly.
    #[error("{0}")]
    DeviceLimit(String),
    #[error("{0}")]
    Internal(String),
    /// Lanescope's own code panicked in the worker. `output` has the panic's message.
    #[error("Lanescope's worker process failed while {doing}{output}")]
    WorkerPanic { doing: String, output: String },
}

impl Error {
    /// For steps that could not be written to a temporary file.
    pub(crate) fn cannot_spill(cause: std::io::Error) -> Self {
        let folder = std::env::temp_dir();
        Self::Input(format!(
            "cannot keep the steps in {}: {cause}. TMPDIR names another folder",
            folder.display()
        ))
    }

    /// For a build of instrumented code that failed with this log.
    pub(crate) fn rejected(log: String) -> Self {
        let lines: Vec<_> = log.lines().filter(|line| !line.trim().is_empty()).take(6).collect();
        Self::Instrumented(format!("rejected the instrumented kernel\n  {}", lines.join("\n  ")))
    }

    /// Whether the failure came from running this launch, and not from the user's files or set-up.
    /// Other launches may then still succeed.
    pub fn is_run_failure(&self) -> bool {
        !matches!(self, Self::Input(_) | Self::NoLoader | Self::NoDevice | Self::Internal(_))
    }

    #[deprecated = "use `is_run_failure`"]
    pub fn is_of_the_run(&self) -> bool {
        self.is_run_failure()
    }
}

impl From<lanescope_instrument::Error> for Error {
    fn from(error: lanescope_instrument::Error) -> Self {
        Self::Input(error.to_string())
    }
}

impl From<lanescope_trace::Error> for Error {
    fn from(error: lanescope_trace::Error) -> Self {
        Self::Internal(error.to_string())
    }
}

impl From<lanescope_launch::Error> for Error {
    fn from(error: lanescope_launch::Error) -> Self {
        Self::Input(error.to_string())
    }
}

impl From<lanescope_regroup::FlowMismatch> for Error {
    fn from(mismatch: lanescope_regroup::FlowMismatch) -> Self {
        Self::Astray { group: mismatch.group, item: mismatch.item }
    }
}
