//! Builds and records one instrumented form of a kernel, and makes a launch of what it left.

use lanescope_instrument::Instrumented;
use lanescope_instrument::abi::{PADDING, PATIENCE};
use lanescope_trace::{Gap, GapReason, Launch, LaunchInfo, Location, Object, ObjectId, Space};
use opencl3::kernel::Kernel;

use crate::bindings::Bindings;
use crate::census::Census;
use crate::device::Device;
use crate::launch_file::Spec;
use crate::record::{Recording, Request};
use crate::runner::Runner;
use crate::stopwatch::time;
use crate::worker::Progress;
use crate::{Error, Job};

pub struct Setup<'a> {
    pub job: &'a Job,
    pub spec: &'a Spec,
    pub device: &'a Device,
    pub bindings: Bindings<'a>,
    pub info: LaunchInfo,
    pub progress: &'a Progress,
}

/// A recording, before the plain kernel has run.
pub struct Attempt {
    pub launch: Launch,
    pub checksums: Vec<(ObjectId, u32)>,
    pub hazard: Option<&'static str>,
    /// Accesses that went out of bounds where annotations may have hidden them.
    pub hidden_faults: Vec<Location>,
}

impl Setup<'_> {
    pub fn attempt(&mut self, program: &Instrumented) -> Result<Attempt, Error> {
        let mut objects = program.kernels[0].objects.clone();
        self.bindings.measure(&mut objects);
        let kernel = self.build(program, &objects)?;
        let mut sizes: Vec<_> = objects.iter().map(|object| object.bytes).collect();
        sizes.resize(program.control.objects, 0);
        let first_argument = self.bindings.attach(&kernel, PADDING)?;
        let (device, geometry, progress) = (self.device, self.info.geometry, self.progress);
        let runner = Runner { device, program, kernel, first_argument, geometry, sizes, progress };
        let request = Request {
            runner: &runner,
            objects: &objects,
            groups: self.job.groups,
            most_events: self.job.group_limit,
        };
        self.bindings.restore()?;
        let Recording { census, sample, regrouped, hazard } =
            request.record(|| self.bindings.checksums().and_then(|_| self.bindings.restore()))?;
        let checksums = time("outputs", || self.bindings.keep_outputs(&mut objects))?;
        for (id, shape) in regrouped.shapes {
            objects[usize::from(id.0)].shape = shape.to_vec();
        }

        let launch = Launch::new(
            self.info(program, &census, &sample),
            program.sources.clone(),
            program.sites.clone(),
            objects,
            regrouped.steps.finish().map_err(Error::no_room)?,
        );
        let hidden =
            program.unrecorded.iter().filter(|(probe, _)| census.first_faults.contains_key(probe));
        Ok(Attempt {
            launch,
            checksums,
            hazard,
            hidden_faults: hidden.map(|&(_, at)| at).collect(),
        })
    }

    fn build(&self, program: &Instrumented, objects: &[Object]) -> Result<Kernel, Error> {
        let local = objects.iter().filter(|object| object.space == Space::Local);
        let (needed, limit) =
            (local.map(|object| object.bytes).sum::<u64>(), self.device.limits.local_bytes);
        if needed > limit {
            return Err(Error::Input(format!(
                "the kernel needs {needed} bytes of local memory, and the device has {limit}"
            )));
        }
        let options = self.spec.options.for_instrumented();
        self.device.build(&program.source, &options, &self.spec.kernel)?.map_err(|log| {
            Error::Internal(format!(
                "the kernel builds, but its instrumented form does not; \
                 `lanescope instrument` prints it: {log}"
            ))
        })
    }

    /// With what the steps leave out.
    fn info(&self, program: &Instrumented, census: &Census, sample: &[u32]) -> LaunchInfo {
        let faulty = (0..)
            .zip(&census.groups)
            .filter(|(_, group)| group.overran || group.diverged || group.failed_assertion);
        let unrecorded = faulty.filter(|(index, _)| sample.binary_search(index).is_err());
        let abandoned = program
            .loops
            .iter()
            .filter(|(probe, _)| census.first_faults.contains_key(probe))
            .map(|&(_, at)| Gap {
                at,
                reason: GapReason::Abandoned,
                what: format!("a loop in which an item had gone out of bounds {PATIENCE} times"),
            });
        let mut info = self.info.clone();
        info.unrecorded_faulty_groups = unrecorded.count() as u64;
        info.phases.clone_from(&program.phases);
        info.gaps = program.gaps.iter().cloned().chain(abandoned).collect();
        info
    }
}
