//! Records one launch from start to finish. This is what the worker process runs.

use std::path::Path;
use std::sync::OnceLock;

use lanescope_instrument::{Clang, Focus, Instrumented, LoopLimit, Param, Target};
use lanescope_launch::{LaunchFile, LaunchSpec, inputs};
use lanescope_trace::{FaultKind, Launch, LaunchInfo, Location, ObjectId, Space, Trace};
use opencl3::kernel::Kernel;

use super::edited_source::EditedSource;
use super::front::Front;
use super::plain::PlainKernel;
use super::progress::{Progress, Update};
use super::recorder::{Recorder, Recording};
use super::{argument_facts, host_memory, preview, target, wrong_outputs};
use crate::driver::arguments::DeviceArguments;
use crate::driver::device::Device;
use crate::driver::installed::{POCL, other_cpu};
use crate::driver::preload::Preload;
use crate::replay::Draft;
use crate::timings::timed;
use crate::{Error, Job};

/// Finds the stores that race with stores. They are recorded again with their values, to tell
/// writes of one same value from real races.
pub type RacingStores = fn(&Launch) -> Vec<Location>;

/// What recording needs from the analysis, on which this crate does not depend.
#[derive(Clone, Copy)]
pub struct FromAnalysis<'a> {
    pub racing_stores: RacingStores,
    /// The kinds of finding that `#pragma lanescope allow(…)` may name.
    pub finding_kinds: &'a [&'a str],
}

struct Pipeline<'a> {
    job: &'a Job,
    /// The device that the launch is meant for, whose limits decide its groups.
    chosen: &'a Device,
    /// The device that records it: the chosen one, or a CPU in its place.
    device: &'a Device,
    output: &'a Path,
    analysis: FromAnalysis<'a>,
    progress: &'a Progress,
    /// The launch file's text.
    text: &'a str,
    edited: Option<EditedSource>,
}

/// Writes the trace to `output` before the plain kernel runs, in case that crashes. Returns the
/// launch's description, with the time and the verification that the plain kernel adds.
pub fn record(
    job: &Job,
    output: &Path,
    analysis: FromAnalysis,
    progress: &Progress,
) -> Result<LaunchInfo, Error> {
    let draft = job.replay.as_ref().map(Draft::new).transpose()?;
    let file = read_file(job)?;
    let mut spec = file.resolve(job.variant.as_deref(), &job.sets)?;
    let edited = EditedSource::new(job, &mut spec)?;
    progress.stage("reading the kernel");
    let chosen = timed("driver start", || open_device(job, draft.as_ref().map(Draft::device)))?;
    let preload = Preload::start(&chosen, || fingerprint(&spec));
    let cpu = job.fallback.map(|_| Device::new(other_cpu(chosen.index)?)).transpose()?;
    let device = cpu.as_ref().unwrap_or(&chosen);
    tracing::info!("recording `{}` on device {}, {}", spec.kernel, device.index, device.name);
    let pipeline = Pipeline {
        job,
        chosen: &chosen,
        device,
        output,
        analysis,
        progress,
        text: file.text(),
        edited,
    };
    let explain = |error| pipeline.edited.iter().fold(error, |error, own| own.explain(error));
    let front = pipeline.read(&mut spec);
    drop(preload);
    front
        .and_then(|front| pipeline.run(&front, spec, draft))
        .map_err(|error| explain(device.vendor.explain(error)))
}

/// Differs for most kernels that the driver has not built before.
fn fingerprint(spec: &LaunchSpec) -> u32 {
    let text = std::fs::read(spec.folder.join(&spec.source)).unwrap_or_default();
    let settings = format!("{:?} {}", spec.defines().ok(), spec.options_text);
    crc32fast::hash(&[&text, settings.as_bytes()].concat())
}

fn read_file(job: &Job) -> Result<LaunchFile, Error> {
    Ok(match &job.text {
        Some(text) => LaunchFile::parse(&job.launch_file, text)?,
        None => LaunchFile::read(&job.launch_file)?,
    })
}

/// Unless the job names a device, a replay prefers the one that it was `captured_on`.
fn open_device(job: &Job, captured_on: Option<&str>) -> Result<Device, Error> {
    let preferred = captured_on.filter(|_| job.device.is_none());
    let opened = preferred.and_then(|name| Device::open(Some(name)).ok());
    opened.map_or_else(|| Device::open(job.device.as_deref()), Ok)
}

impl Pipeline<'_> {
    fn run(
        &self,
        front: &Front,
        mut spec: LaunchSpec,
        mut draft: Option<Draft>,
    ) -> Result<LaunchInfo, Error> {
        let Self { job, device, progress, .. } = *self;
        let parsed = &front.parsed;
        let source =
            if job.fallback.is_some() { parsed.expanded() } else { parsed.plain().to_owned() };
        let mut program =
            front.instrument(&target::first_guess(device, job), &spec.kernel, &Focus::default())?;
        if let Some(draft) = &mut draft {
            draft.add_arguments(&program.kernels[0])?;
            spec = read_file(job)?.resolve(job.variant.as_deref(), &job.sets)?;
        }
        if job.fallback.is_some() {
            spec.options = spec.options.portable();
        }
        let mut info = self.describe(&spec, &program)?;
        host_memory::check(
            inputs::buffer_bytes(&spec, &program.kernels[0], device.limits),
            device.is_gpu,
        )?;
        let mut inputs =
            timed("inputs", || inputs::make(&spec, &program.kernels[0], device.limits))?;
        let expectations = inputs::expectations(&spec, &program.kernels[0], &inputs)?;
        front.round_inputs(&mut inputs);
        argument_facts::add(&mut info, &program.kernels[0], &inputs);
        spec.check_sets(front.sources(&program))?;
        let mut target = target::for_device(device, job, &program, &inputs, &info)?;
        target.records_values = job.values_of.is_some();
        target.loop_limit =
            job.timed_out_after.map(|_| LoopLimit::for_groups_of(info.geometry.items()));
        let instrument =
            |target: &Target, focus: &Focus| front.instrument(target, &spec.kernel, focus);
        if target != target::first_guess(device, job) {
            tracing::debug!("instrumenting again, for this device: {target:?}");
            program = instrument(&target, &Focus::default())?;
        }

        progress.stage("building the kernel");
        let items = info.geometry.items();
        let compile = || {
            let clang = Clang::from_environment();
            timed("compile", || parsed.compile(&clang, &spec.kernel, &spec.options, items))
        };
        let compiled = OnceLock::new();
        std::thread::scope(|scope| {
            scope.spawn(|| compiled.get_or_init(compile));
            let complete = |launch: &mut Launch, program: &Instrumented| {
                let compiled = compiled.get_or_init(compile).as_ref();
                let code = compiled.map_err(ToString::to_string).and_then(|own| {
                    parsed.weigh(own, program, launch).map_err(|error| error.to_string())
                });
                launch.info.code = code
                    .inspect_err(|error| {
                        tracing::info!("clang gave no GPU code for the estimate: {error}")
                    })
                    .ok();
                front.restore(launch);
                self.edited.iter().for_each(|own| own.restore(launch));
            };
            let runs_plain =
                !job.sample_only && job.timed_out_after.is_none() && job.values_of.is_none();
            // Otherwise it is built first, so that what the driver says of the user's own code comes first.
            let builds_plain_last = job.shows_early && !device.is_gpu;
            let build_plain = |now: bool| {
                (runs_plain && now).then(|| self.build_plain(&source, &spec)).transpose()
            };
            let kernel = build_plain(!builds_plain_last)?;
            let unpadded = unpadded_buffers(&program, &target);
            let own_max_items = kernel.as_ref().map_or(0, |kernel| device.max_items_of(kernel));
            let mut recorder = Recorder {
                job,
                spec: &spec,
                device,
                target: &target,
                max_plain_items: device.max_items.max(own_max_items),
                arguments: timed("inputs", || DeviceArguments::new(device, inputs, &unpadded))?,
                info,
                also: Vec::from_iter(job.values_of),
                progress,
            };
            let mut target = target.clone();
            let show = |mut preview: Recording| {
                if !self.is_final(&preview) {
                    return Ok(());
                }
                complete(&mut preview.launch, &program);
                preview::write(preview.launch, self.output, progress)
            };
            let recorded =
                match builds_plain_last && runs_plain && preview::groups_run_alone(&program) {
                    true => recorder.record_with_preview(&program, show),
                    false => recorder.record(&program),
                };
            let mut recording = match recorded {
                Err(Error::Astray { .. }) if device.name.contains(POCL) => {
                    tracing::info!("recording again, with hooks that are not inlined");
                    (target.calls_hooks, target.implies_events) = (true, false);
                    // It notes what the failed run has changed, which is then put back.
                    recorder.arguments.checksums()?;
                    program = instrument(&target, &Focus::default())?;
                    recorder.record(&program)?
                }
                Err(error @ Error::Instrumented(_)) => {
                    return build_plain(builds_plain_last).and(Err(error));
                }
                recording => recording?,
            };
            front.check_meetings(recording.unmet)?;
            self.check_overruns_were_suppressed(&recording.launch)?;
            if let Some(focus) = self.focus(&recording) {
                program = instrument(&target, &focus)?;
                recording = recorder.record(&program)?;
            }
            if job.values_of.is_none() {
                wrong_outputs::check(&mut recorder, &program, &expectations, &mut recording)?;
            }
            if recording.stored_non_finite && job.values_of.is_none() {
                target.finds_non_finite = true;
                let program = instrument(&target, &Focus::default())?;
                self.find_non_finite(&mut recorder, &program, &mut recording.launch.info);
            }
            progress.stage("compiling the kernel for a GPU");
            complete(&mut recording.launch, &program);
            draft.map_or(Ok(()), |draft| draft.attach(&mut recording.launch))?;
            let Recording { launch, checksums, outputs, unsafe_because, parts, .. } = recording;
            let trace = Trace::new(vec![launch]);
            timed("write", || trace.write(self.output))?;
            (progress.report)(Update::Written);
            let kernel = kernel.or(build_plain(builds_plain_last)?);
            let options = &spec.options;
            let plain = kernel.map(|kernel| PlainKernel {
                device,
                source: &source,
                name: &spec.kernel,
                options,
                kernel,
                progress,
            });
            let launch = &trace.launches[0];
            let mut info = launch.info.clone();
            if let Some(plain) = self.if_safe(plain.as_ref(), unsafe_because, &mut info) {
                progress.stage("timing the plain kernel");
                let arguments = &mut recorder.arguments;
                timed("plain kernel", || {
                    plain.measure(
                        arguments,
                        &checksums,
                        outputs.as_deref(),
                        &parts,
                        &launch.objects,
                        &mut info,
                    )
                })?;
            }
            if device.is_gpu && front.imitates_warps() && info.timing.take().is_some() {
                info.notes.push("OpenCL has to imitate this kernel's shuffles and votes, so its time is left out.".to_owned());
            }
            Ok(info)
        })
    }

    fn build_plain(&self, source: &str, spec: &LaunchSpec) -> Result<Kernel, Error> {
        let build = || self.device.build(source, &spec.options.for_plain(), &spec.kernel);
        (self.progress.building_plain(build)?)
            .map_err(|log| Error::Input(format!("the driver cannot build the kernel: {log}")))
    }

    fn find_non_finite(
        &self,
        recorder: &mut Recorder,
        program: &Instrumented,
        info: &mut LaunchInfo,
    ) {
        tracing::info!("running again, to find where a NaN or an infinity in the outputs was made");
        self.progress.stage("looking for the origin of a NaN or an infinity");
        match recorder.check(program) {
            Ok(faults) => info.faults.extend(
                faults.into_iter().filter(|own| matches!(own.kind, FaultKind::NonFinite { .. })),
            ),
            Err(error) => {
                tracing::info!("that run failed: {error}");
                info.notes.push("The outputs hold a NaN or an infinity, and the run that looks for its origin failed.".to_owned());
            }
        }
    }

    /// Whether no further run could take back what it shows.
    fn is_final(&self, recording: &Recording) -> bool {
        recording.unmet.is_none()
            && recording.launch.info.unsuppressed.is_empty()
            && self.focus(recording).is_none()
    }

    /// What a second recording must add, if anything.
    fn focus(&self, recording: &Recording) -> Option<Focus> {
        let focus = Focus {
            accesses: recording.hidden_faults.clone(),
            stores: timed("analyse", || (self.analysis.racing_stores)(&recording.launch)),
        };
        (focus != Focus::default()).then(|| {
            tracing::info!(
                racing_stores = focus.stores.len(),
                hidden_overruns = focus.accesses.len(),
                "recording again, with the values of racing stores and the overruns that annotations hid"
            );
            focus
        })
    }

    /// An access out of bounds is suppressed by sending it to spare memory. If the device had none
    /// to spare, the access has changed the kernel's data, and a CPU device should record instead.
    fn check_overruns_were_suppressed(&self, launch: &Launch) -> Result<(), Error> {
        let may_fall_back = self.job.may_fall_back && self.job.fallback.is_none();
        match launch.info.unsuppressed.first() {
            Some(space) if may_fall_back && other_cpu(self.device.index).is_ok() => {
                Err(Error::DeviceLimit(format!(
                    "the kernel fills the {space} memory of {}, which leaves no room to suppress \
                     its accesses that are out of bounds.",
                    self.device.name
                )))
            }
            _ => Ok(()),
        }
    }

    fn read(&self, spec: &mut LaunchSpec) -> Result<Front, Error> {
        if !spec.language().is_opencl() {
            return Front::lower(spec, self.analysis.finding_kinds);
        }
        let fallback = self.job.fallback;
        let (driver, options) = match fallback.is_some_and(|fallback| !fallback.keeps_macros) {
            true => (self.device, &spec.options.portable()),
            false => (self.chosen, &spec.options),
        };
        let ask =
            |names: &[String]| driver.macros(options, names).map_err(|error| error.to_string());
        Front::opencl(spec, options, &ask, self.analysis.finding_kinds)
    }

    fn describe(&self, spec: &LaunchSpec, program: &Instrumented) -> Result<LaunchInfo, Error> {
        let kernel = &program.kernels[0];
        let chosen = self.chosen;
        let mut info = LaunchInfo::default();
        info.kernel = spec.kernel.clone();
        info.language = spec.language();
        info.is_guessed = spec.is_guessed()?;
        info.recipe = self.job.recipe(self.text);
        info.variant = self.job.variant.clone();
        info.device = self.device.name.clone();
        info.is_gpu = Some(self.device.is_gpu);
        info.options = spec.options_text.clone();
        info.params = spec.params()?;
        info.defines = spec.defines()?.into_iter().collect();
        let grid =
            spec.grid(kernel.required_local.as_ref(), chosen.max_items, chosen.has_smaller_groups)?;
        info.geometry = grid.geometry;
        info.uneven_global = grid.uneven_global;
        info.parameters = kernel.params.iter().map(Param::summary).collect();
        Ok(info)
    }

    /// The plain kernel, if there is one and it is safe to run. Otherwise `info` is told why not.
    fn if_safe<'p>(
        &self,
        plain: Option<&'p PlainKernel<'p>>,
        unsafe_because: Option<&str>,
        info: &mut LaunchInfo,
    ) -> Option<&'p PlainKernel<'p>> {
        let is_too_uneven = info.uneven_global.is_some() && !self.device.has_smaller_groups;
        let obstacle =
            unsafe_because.or(is_too_uneven.then_some("this device has no smaller last group"));
        let plain = obstacle.map_or(plain.ok_or("only a sample was asked for"), Err);
        if let Err(reason) = plain {
            tracing::info!("not running the plain kernel, as {reason}");
            info.unverified_because = Some(format!("the plain kernel was not run, as {reason}"));
        }
        plain.ok()
    }
}

/// The buffers that have no room for padding.
fn unpadded_buffers(program: &Instrumented, target: &Target) -> Vec<ObjectId> {
    let objects = (0..).map(ObjectId).zip(&program.kernels[0].objects);
    let full =
        objects.filter(|(_, object)| object.space == Space::Constant && target.constant_is_full);
    full.map(|(id, _)| id).collect()
}
