//! Runs the uninstrumented kernel, for its time and to check the instrumented run's outputs.

use std::time::{Duration, Instant};

use lanescope_trace::{LaunchInfo, Object, ObjectId};
use opencl3::kernel::Kernel;

use crate::Error;
use crate::bindings::Bindings;
use crate::device::Device;
use crate::worker::Progress;

/// After one warm-up, this many timed runs: the fewest always, and more while they are quick.
const RUNS: std::ops::RangeInclusive<usize> = 3..=15;
const QUICK: Duration = Duration::from_millis(100);

pub struct Plain<'a> {
    pub device: &'a Device,
    pub kernel: Kernel,
    pub progress: &'a Progress,
}

impl Plain<'_> {
    /// Fills in `timing` and `verified`, given the checksums after the instrumented run.
    pub fn measure(
        &self,
        bindings: &mut Bindings,
        instrumented: &[(ObjectId, u32)],
        objects: &[Object],
        info: &mut LaunchInfo,
    ) -> Result<(), Error> {
        bindings.attach(&self.kernel, 0)?;
        let geometry = info.geometry;
        let sizes = |extents: [u64; 3]| {
            extents.map(|extent| extent as usize)[..geometry.dimensions.into()].to_vec()
        };
        let (offset, global, local) = (
            sizes(geometry.offset),
            sizes(geometry.global()),
            sizes(geometry.local.map(u64::from)),
        );
        let run = |bindings: &mut Bindings| {
            bindings.restore()?;
            self.progress.on_device(|started| {
                self.device.run(&self.kernel, Some(&offset), &global, &local, started)
            })
        };
        run(bindings)?;
        let first = bindings.checksums()?;
        let (start, mut times, mut steady) = (Instant::now(), Vec::new(), true);
        // A mismatch may be the kernel's own doing, so it gets every chance to differ from itself.
        let in_doubt = |steady: bool| steady && first != instrumented;
        while times.len() < *RUNS.start()
            || times.len() < *RUNS.end() && (start.elapsed() < QUICK || in_doubt(steady))
        {
            times.push(run(bindings)?);
            if times.len() == 1 || in_doubt(steady) {
                steady = bindings.checksums()? == first;
            }
        }
        info.timing = times.try_into().ok();
        let differing = first.iter().zip(instrumented).filter(|(plain, ours)| plain != ours);
        let differing: Vec<_> = differing
            .map(|((id, _), _)| format!("`{}`", objects[usize::from(id.0)].name))
            .collect();
        info.verified = steady.then_some(differing.is_empty());
        info.unverified_because = match info.verified {
            Some(true) => None,
            Some(false) => {
                Some(format!("{} came out differently from the plain run", differing.join(", ")))
            }
            None => Some("the plain kernel's outputs differ from run to run".to_owned()),
        };
        Ok(())
    }
}
