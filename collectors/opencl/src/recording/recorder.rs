//! Builds and runs an instrumented kernel, and makes a launch of its events.

use std::ops::Range;
use std::time::Instant;

use lanescope_instrument::abi::{PADDING, PATIENCE};
use lanescope_instrument::{Instrumented, Target};
use lanescope_launch::LaunchSpec;
use lanescope_trace::{
    Fault, FaultKind, Gap, GapReason, Launch, LaunchInfo, Location, Object, ObjectId,
};
use opencl3::kernel::Kernel;

use super::census::Census;
use super::passes::{Passes, Sample};
use super::progress::Progress;
use super::runner::Runner;
use super::watchdog::EnqueueSizer;
use super::{faults, non_finite};
use crate::driver::arguments::{Checksum, DeviceArguments};
use crate::driver::device::Device;
use crate::driver::status::status_name;
use crate::timings::timed;
use crate::{Error, Job};

pub struct Recorder<'a> {
    pub job: &'a Job,
    pub spec: &'a LaunchSpec,
    pub device: &'a Device,
    pub target: &'a Target,
    /// The most items that the device allows in a group of the plain kernel.
    pub max_plain_items: usize,
    pub arguments: DeviceArguments<'a>,
    pub info: LaunchInfo,
    /// Groups to record whatever the sample is.
    pub also: Vec<u32>,
    /// Whether the arguments may have changed.
    pub has_run: bool,
    pub progress: &'a Progress,
    /// Is called while the driver seems to be compiling the instrumented kernel at its enqueue.
    pub while_compiling: &'a dyn Fn(),
}

/// A recording, before the plain kernel has run.
pub struct Recording {
    pub launch: Launch,
    /// Of the outputs.
    pub checksums: Vec<Checksum>,
    /// Their contents, in the same order, if the plain kernel may round otherwise.
    pub outputs: Option<Vec<Vec<u8>>>,
    /// Whether they hold a NaN or an infinity that the inputs did not.
    pub stored_non_finite: bool,
    /// Why the plain kernel must not run, if there is a reason.
    pub unsafe_because: Option<&'static str>,
    /// Accesses that went out of bounds where annotations may have hidden them.
    pub hidden_faults: Vec<Location>,
    /// A shuffle, vote or barrier of a warp whose threads should have met others at a different call.
    pub unmet: Option<Location>,
    /// The groups, in parts that each make a short enough enqueue.
    pub parts: Vec<Range<u32>>,
}

impl<'a> Recorder<'a> {
    /// Builds the program, and puts the arguments back as they were. Returns the kernel's objects too.
    fn prepare<'p>(&mut self, program: &'p Instrumented) -> Result<(Runner<'p>, Vec<Object>), Error>
    where
        'a: 'p,
    {
        let mut objects = program.kernels[0].objects.clone();
        self.arguments.describe(&mut objects);
        let kernel = self.build(program)?;
        let mut sizes: Vec<_> = objects.iter().map(|object| object.bytes).collect();
        sizes.resize(program.control.objects, 0);
        let local_padding = if self.target.local_is_full { 0 } else { PADDING };
        let runner = Runner {
            device: self.device,
            program,
            first_argument: self.arguments.set_on(&kernel, local_padding)?,
            kernel,
            space: self.info.index_space(),
            sizes,
            max_plain_items: self.max_plain_items,
            sizer: EnqueueSizer::new(self.device.compute_units).into(),
            timeout: self.job.timeout,
            progress: self.progress,
            while_compiling: self.while_compiling,
            spent: None.into(),
            enqueues: 0.into(),
            stored_share: 1.0.into(),
        };
        if self.target.has_gate {
            self.building(program, || runner.warm_up())?;
        }
        if std::mem::replace(&mut self.has_run, true) {
            self.arguments.reset()?;
        }
        Ok((runner, objects))
    }

    /// Runs every group for the program's checks alone.
    pub fn check(&mut self, program: &Instrumented) -> Result<Vec<Fault>, Error> {
        let (runner, objects) = self.prepare(program)?;
        let census = Passes::new(&runner, &objects, self.job).count();
        self.arguments.checksums()?;
        Ok(faults::of_checks(program, &census?, self.job.timeout))
    }

    /// Runs and records these groups, and no others.
    pub fn record_alone(
        &mut self,
        program: &Instrumented,
        groups: &[u32],
    ) -> Result<Launch, Error> {
        let (runner, objects) = self.prepare(program)?;
        let restore = || self.arguments.reset();
        let passes = Passes::new(&runner, &objects, self.job);
        let sample = passes.record_alone(|_| groups.to_vec(), self.job.group_limit, restore)?;
        let steps = sample.regrouped.steps.finish().map_err(Error::cannot_spill)?;
        Ok(Launch::new(self.info.clone(), Vec::new(), program.sites.clone(), objects, steps))
    }

    pub fn record(&mut self, program: &Instrumented) -> Result<Recording, Error> {
        let (runner, objects) = self.prepare(program)?;
        self.record_with(runner, objects)
    }

    /// As [`Self::record`]. If that takes long, `show` is first given a few groups, which ran alone.
    pub fn record_with_preview(
        &mut self,
        program: &Instrumented,
        show: impl FnOnce(Recording) -> Result<(), Error>,
    ) -> Result<Recording, Error> {
        let (runner, objects) = self.prepare(program)?;
        let restore = || self.arguments.reset();
        if let Some(sample) = Passes::new(&runner, &objects, self.job).record_preview(restore)? {
            show(self.recording(program, objects.clone(), sample, true)?)?;
        }
        self.arguments.reset()?;
        runner.sizer.replace(EnqueueSizer::new(self.device.compute_units));
        self.record_with(runner, objects)
    }

    fn record_with(&mut self, runner: Runner, objects: Vec<Object>) -> Result<Recording, Error> {
        let passes = Passes::new(&runner, &objects, self.job).also_recording(&self.also);
        let start = Instant::now();
        let restore = || self.arguments.reset();
        let sample = match self.job.timed_out_after {
            Some(seconds) => {
                passes.record_until_stuck(restore)?.ok_or(Error::Timeout { seconds })?
            }
            None if self.job.sample_only => passes.record_sample_only(restore)?,
            None => passes.record(restore)?,
        };
        tracing::info!(
            groups = sample.census.ran,
            recorded = sample.groups.len(),
            enqueues = runner.enqueues.get(),
            "ran the instrumented kernel in {:.0?}",
            start.elapsed()
        );
        let recording = self.recording(runner.program, objects, sample, self.job.sample_only)?;
        Ok(Recording { parts: runner.sizer.into_inner().parts(), ..recording })
    }

    /// With `sample_only`, no other groups ran.
    fn recording(
        &mut self,
        program: &Instrumented,
        mut objects: Vec<Object>,
        sample: Sample,
        sample_only: bool,
    ) -> Result<Recording, Error> {
        let Sample { census, groups: sample, events, max_group_events, regrouped, unsafe_because } =
            sample;
        let is_whole = !sample_only && self.job.timed_out_after.is_none();
        let checksums = timed("outputs", || match is_whole {
            true => self.arguments.keep_outputs(&mut objects),
            false => self.arguments.checksums(),
        })?;
        let is_non_finite = |object: ObjectId, before: &[u8], after: &[u8]| {
            let object = &objects[usize::from(object.0)];
            object.changed && non_finite::was_stored(object.scalar, before, after)
        };
        let stored_non_finite =
            is_whole && self.arguments.view_each(is_non_finite)?.contains(&true);
        let keeps_outputs = is_whole && self.spec.options.allow_other_rounding();
        let outputs = keeps_outputs
            .then(|| self.arguments.view_each(|_, _, after| after.to_vec()))
            .transpose()?;
        for (id, shape) in regrouped.shapes {
            objects[usize::from(id.0)].shape = vec![shape.height, shape.width];
        }

        let mut launch = Launch::new(
            self.info(program, &census, &sample, sample_only),
            program.sources.clone(),
            program.sites.clone(),
            objects,
            regrouped.steps.finish().map_err(Error::cannot_spill)?,
        );
        // The limit is on those that are stored.
        let most_kept = if program.implied.is_empty() { max_group_events } else { u64::MAX };
        launch.info.cut_events = cut_events(&launch, &events, most_kept);
        let copies = regrouped
            .differing_copies
            .iter()
            .map(|(&site, copy)| faults::of_copy(program, site, copy));
        launch.info.faults.extend(copies);
        if !launch.info.was_stopped() {
            launch.info.faults.extend(faults::in_cut_groups(program, &census, &launch.steps));
        }
        let unsafe_because = unsafe_reason(&launch.info).or(unsafe_because);
        let hidden =
            program.unrecorded.iter().filter(|(probe, _)| census.first_faults.contains_key(probe));
        Ok(Recording {
            launch,
            checksums,
            outputs,
            stored_non_finite,
            unsafe_because,
            hidden_faults: hidden.map(|&(_, at)| at).collect(),
            unmet: program
                .exchanges
                .iter()
                .find(|(probe, _)| census.first_faults.contains_key(probe))
                .map(|&(_, at)| at),
            parts: Vec::new(),
        })
    }

    fn building<T>(&self, program: &Instrumented, build: impl FnOnce() -> T) -> T {
        let options = self.spec.options.for_instrumented();
        self.progress.building_instrumented(self.device, &program.source, &options, build)
    }

    fn build(&self, program: &Instrumented) -> Result<Kernel, Error> {
        let options = self.spec.options.for_instrumented();
        self.building(program, || {
            let built = self.device.compile(&program.source, &options)?.map_err(Error::rejected)?;
            // Some drivers finish compiling only when the kernel is asked for.
            Kernel::create(&built, &self.spec.kernel)
                .map_err(|status| Error::rejected(status_name(status)))
        })
    }

    /// The launch's description, with the faults and gaps that its steps do not show.
    fn info(
        &self,
        program: &Instrumented,
        census: &Census,
        sample: &[u32],
        sample_only: bool,
    ) -> LaunchInfo {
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
        info.faults =
            faults::of_checks(program, census, self.job.timed_out_after.unwrap_or_default());
        info.sample_only = sample_only || info.was_stopped();
        info.unrecorded_faulty_groups =
            if info.sample_only { 0 } else { census.faulty_outside(sample) };
        let overrun = program
            .unsuppressed
            .iter()
            .filter(|(probe, _)| census.first_faults.contains_key(probe));
        info.unsuppressed = overrun.map(|&(_, space)| space).collect();
        info.unsuppressed.dedup();
        info.phases.clone_from(&program.phases);
        info.gaps = program.gaps.iter().cloned().chain(abandoned).collect();
        info
    }
}

/// Why the plain kernel must not run, where that is not an overrun or a barrier.
fn unsafe_reason(info: &LaunchInfo) -> Option<&'static str> {
    info.faults.iter().filter(|_| !info.was_stopped()).find_map(|fault| match fault.kind {
        FaultKind::Misaligned { .. } => Some("it makes a misaligned access"),
        FaultKind::CopyArgumentsDiffer { .. } => {
            Some("its items differ on the arguments of an async copy")
        }
        _ => None,
    })
}

/// For the groups that were cut: the events that they kept, and all that they had.
fn cut_events(launch: &Launch, events: &[u64], most_kept: u64) -> Option<[u64; 2]> {
    let steps = &launch.steps;
    let cut = steps.groups().iter().zip(events).filter(|(group, _)| group.cut);
    let sizes = cut.map(|(group, &all)| {
        // Each item has an equal part of the limit, which only busy items use up.
        let lanes: usize = steps.of(group).map(|(_, step)| steps.lane_count(step)).sum();
        [(lanes as u64).min(most_kept).min(all), all]
    });
    sizes.reduce(|a, b| [a[0] + b[0], a[1] + b[1]])
}
