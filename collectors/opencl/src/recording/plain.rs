//! Runs the uninstrumented kernel, for its time and to check the instrumented run's outputs.

use std::ops::Range;
use std::time::{Duration, Instant};

use lanescope_instrument::BuildOptions;
use lanescope_trace::{LaunchInfo, Object, ObjectId};
use opencl3::kernel::Kernel;

use super::progress::Progress;
use super::watchdog::MAX_ENQUEUE_TIME;
use super::{rounding, split};
use crate::Error;
use crate::driver::arguments::{Checksum, DeviceArguments};
use crate::driver::device::Device;
use crate::driver::enqueue::{Sizes, UNTIMED_NANOSECONDS};

/// The number of timed runs. Past the minimum, they stop at [`TIME_FOR_RUNS`].
const RUNS: std::ops::RangeInclusive<usize> = 3..=15;
const TIME_FOR_RUNS: Duration = Duration::from_millis(100);
/// A CPU's time says little about a GPU's, and is not worth a longer wait.
const TIME_FOR_RUNS_ON_A_CPU: Duration = Duration::from_millis(10);

pub struct PlainKernel<'a> {
    pub device: &'a Device,
    pub source: &'a str,
    /// The kernel's, in `source`.
    pub name: &'a str,
    pub options: &'a BuildOptions,
    pub kernel: Kernel,
    pub progress: &'a Progress,
}

impl PlainKernel<'_> {
    /// Runs the whole launch from the initial arguments, and returns the time on the device.
    fn run(
        &self,
        kernel: &Kernel,
        enqueues: &[Sizes],
        arguments: &mut DeviceArguments,
    ) -> Result<u64, Error> {
        arguments.restore()?;
        let run =
            |sizes| self.progress.on_device(|started| self.device.run(kernel, sizes, started));
        Ok(enqueues.iter().map(run).sum::<Result<_, _>>()?)
    }

    /// If one enqueue of the whole launch would be too long for a GPU, returns a kernel that runs
    /// in `parts`, and its enqueues.
    fn in_parts(
        &self,
        parts: &[Range<u32>],
        arguments: &mut DeviceArguments,
        info: &LaunchInfo,
    ) -> Result<Option<(Kernel, Vec<Sizes>)>, Error> {
        if !self.device.is_gpu || parts.len() < 2 {
            return Ok(None);
        }
        let source = split::prelude(info) + self.source;
        let options = self.options.for_instrumented();
        let kernel = (self.device.build(&source, &options, self.name)?)
            .map_err(|status| Error::Driver { doing: "build it in parts".to_owned(), status })?;
        arguments.set_on(&kernel, 0)?;
        let enqueues: Vec<_> =
            parts.iter().flat_map(|part| split::enqueues(info, part.clone())).collect();
        let took = Duration::from_nanos(self.run(&kernel, &enqueues, arguments)?);
        Ok((took > MAX_ENQUEUE_TIME).then_some((kernel, enqueues)))
    }

    /// Fills in `timing` and `verified`, given the checksums after the instrumented run, and the
    /// parts in which that ran. With its `outputs`, a difference in rounding is no failure.
    pub fn measure(
        &self,
        arguments: &mut DeviceArguments,
        instrumented: &[Checksum],
        outputs: Option<&[Vec<u8>]>,
        parts: &[Range<u32>],
        objects: &[Object],
        info: &mut LaunchInfo,
    ) -> Result<(), Error> {
        let split = self.in_parts(parts, arguments, info)?;
        let whole = split::enqueues(info, 0..info.geometry.group_count() as u32);
        let (kernel, enqueues) = split.as_ref().map_or((&self.kernel, &whole), |(a, b)| (a, b));
        let run = |arguments: &mut DeviceArguments| self.run(kernel, enqueues, arguments);
        let mut times = Vec::new();
        if split.is_some() {
            info.notes.push(format!(
                "The kernel takes over a second, so it ran in {} enqueues that a display's \
                 watchdog does not stop. Its time is their sum.",
                enqueues.len()
            ));
        } else {
            arguments.set_on(kernel, 0)?;
            // A GPU's first run is a warm-up. The instrumented kernel has been that for a CPU.
            times.extend(Some(run(arguments)?).filter(|_| !self.device.is_gpu));
        }
        let first = arguments.checksums()?;
        if let Some(outputs) = outputs.filter(|_| first != instrumented) {
            let agrees = |object: ObjectId, _: &[u8], plain: &[u8]| {
                let mut ours =
                    instrumented.iter().zip(outputs).filter(|(own, _)| own.object == object);
                ours.all(|(_, ours)| {
                    rounding::agree(objects[usize::from(object.0)].scalar, plain, ours)
                })
            };
            info.rounds_differently = !arguments.view_each(agrees)?.contains(&false);
        }
        let instrumented = if info.rounds_differently { &first } else { instrumented };
        let (start, second) = (Instant::now(), times.len() + 1);
        let time_for_runs = if self.device.is_gpu { TIME_FOR_RUNS } else { TIME_FOR_RUNS_ON_A_CPU };
        let mut is_repeatable = true;
        // Outputs may differ because the kernel is not deterministic, so look for that in every run.
        let is_suspect = |is_repeatable: bool| is_repeatable && first != instrumented;
        while times.len() < *RUNS.start()
            || times.len() < *RUNS.end()
                && (start.elapsed() < time_for_runs || is_suspect(is_repeatable))
        {
            times.push(run(arguments)?);
            if times.len() == second || is_suspect(is_repeatable) {
                is_repeatable = arguments.checksums()? == first;
            }
        }
        tracing::info!("timed {} runs of the plain kernel in {:.0?}", times.len(), start.elapsed());
        if times.iter().all(|&time| time <= UNTIMED_NANOSECONDS) {
            info.notes
                .push("This driver does not time its kernels, so there is no time.".to_owned());
        } else {
            info.timing = times.try_into().ok();
        }
        verify(&first, instrumented, is_repeatable, objects, info);
        Ok(())
    }
}

/// Fills in `verified`, and why it is not true.
fn verify(
    plain: &[Checksum],
    instrumented: &[Checksum],
    is_repeatable: bool,
    objects: &[Object],
    info: &mut LaunchInfo,
) {
    let differing = plain.iter().zip(instrumented).filter(|(plain, ours)| plain != ours);
    let differing: Vec<_> = differing
        .map(|(plain, _)| format!("`{}`", objects[usize::from(plain.object.0)].name))
        .collect();
    info.verified = is_repeatable.then_some(differing.is_empty());
    info.unverified_because = match info.verified {
        Some(true) => None,
        Some(false) => {
            Some(format!("{} came out differently from the plain run", differing.join(", ")))
        }
        None => Some("the plain kernel's outputs differ from run to run".to_owned()),
    };
}
