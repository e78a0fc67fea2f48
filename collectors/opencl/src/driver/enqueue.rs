//! One enqueue of a kernel, run to its end.

use std::time::{Duration, Instant};

use opencl3::error_codes::ClError;
use opencl3::event::{CL_RUNNING, Event};
use opencl3::kernel::Kernel;
use opencl3::types::cl_event;
use serde::{Deserialize, Serialize};

use super::device::Device;
use super::status::status_name;
use crate::Error;

/// A duration of up to this many nanoseconds means that the driver does not time its commands.
/// Mesa 22's rusticl gives it for every command.
pub const UNTIMED_NANOSECONDS: u64 = 1;

/// A kernel that waits longer to start is most likely being compiled.
const USUAL_START: Duration = Duration::from_millis(20);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sizes {
    pub dimensions: u8,
    pub offset: [u64; 3],
    pub global: [u64; 3],
    pub local: [u32; 3],
}

impl Sizes {
    pub const ONE_ITEM: Self =
        Self { dimensions: 1, offset: [0; 3], global: [1; 3], local: [1; 3] };
}

pub enum Failure {
    /// The driver did not take the enqueue.
    Refused(ClError),
    /// The kernel started, and failed.
    Faulted(ClError),
}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        let (doing, status) = match failure {
            Failure::Refused(status) => ("start the kernel", status),
            Failure::Faulted(status) => ("run the kernel", status),
        };
        Self::Driver { doing: doing.to_owned(), status: status_name(status) }
    }
}

impl Device {
    /// Returns the time on the device, in nanoseconds. `started` is called once the driver says
    /// that the kernel is running.
    pub fn run(&self, kernel: &Kernel, sizes: &Sizes, started: &dyn Fn()) -> Result<u64, Failure> {
        self.run_or_wait(kernel, sizes, started, &|| {})
    }

    /// As [`Self::run`]. `delayed` is called, again and again, while the kernel is slow to start.
    pub fn run_or_wait(
        &self,
        kernel: &Kernel,
        sizes: &Sizes,
        started: &dyn Fn(),
        delayed: &dyn Fn(),
    ) -> Result<u64, Failure> {
        let event = self.enqueue(kernel, sizes, &[]).map_err(Failure::Refused)?;
        let wait = || {
            self.queue.flush()?;
            let start = Instant::now();
            while event.command_execution_status()?.0 > CL_RUNNING {
                let is_delayed = start.elapsed() > USUAL_START;
                if is_delayed {
                    delayed();
                }
                std::thread::sleep(Duration::from_micros(if is_delayed { 1000 } else { 100 }));
            }
            started();
            let waited = event.wait();
            // The wait says only that the command failed, and its status says how.
            if let Ok(status @ ..0) = event.command_execution_status().map(|status| status.0) {
                return Err(ClError(status));
            }
            waited?;
            Ok(event.profiling_command_end()?.saturating_sub(event.profiling_command_start()?))
        };
        wait().map_err(Failure::Faulted)
    }

    pub fn enqueue(
        &self,
        kernel: &Kernel,
        sizes: &Sizes,
        after: &[cl_event],
    ) -> opencl3::Result<Event> {
        let [offset, global, local] = [sizes.offset, sizes.global, sizes.local.map(u64::from)]
            .map(|extents| extents.map(|extent| extent as usize));
        // SAFETY: each list has three entries, and the driver refuses more dimensions than that.
        unsafe {
            self.queue.enqueue_nd_range_kernel(
                kernel.get(),
                sizes.dimensions.into(),
                offset.as_ptr(),
                global.as_ptr(),
                local.as_ptr(),
                after,
            )
        }
    }
}

/// Unlike `exit`, it does not wait for the driver's kernels.
pub fn end_process(status: i32) -> ! {
    // SAFETY: it may be called at any time.
    unsafe { libc::_exit(status) }
}
