//! Records one launch from start to finish. This is what the worker process runs.

use std::cell::Cell;
use std::path::Path;
use std::sync::OnceLock;

use lanescope_instrument::{Clang, Instrumented};
use lanescope_launch::LaunchSpec;
use lanescope_trace::{Launch, LaunchInfo, Trace};
use opencl3::kernel::Kernel;

use super::edited_source::EditedSource;
use super::front::Front;
use super::plain::PlainKernel;
use super::progress::{Progress, Update};
use super::recorder::{Recorder, Recording};
use super::runs::{RacingStores, Runs};
use super::setup::{Order, Setup, read_file, unpadded_buffers};
use super::{preview, split};
use crate::driver::arguments::DeviceArguments;
use crate::driver::device::Device;
use crate::driver::installed::other_cpu;
use crate::driver::precompile::{Precompile, StartPrecompile};
use crate::driver::preload::Preload;
use crate::replay::Draft;
use crate::timings::timed;
use crate::{Error, Job};

/// What recording needs from the worker's process, and from the analysis, on which this crate does not depend.
#[derive(Clone, Copy)]
pub struct Services<'a> {
    pub progress: &'a Progress,
    pub precompile: StartPrecompile,
    pub racing_stores: RacingStores,
    /// The kinds of finding that `#pragma lanescope allow(…)` may name.
    pub finding_kinds: &'a [&'a str],
}

struct Pipeline<'a> {
    job: &'a Job,
    device: &'a Device,
    output: &'a Path,
    services: Services<'a>,
    front: &'a Front,
    edited: Option<&'a EditedSource>,
}

/// Writes the trace to `output` before the plain kernel runs, in case that crashes. Returns the
/// launch's description, with the time and the verification that the plain kernel adds.
pub fn record(job: &Job, output: &Path, services: Services) -> Result<LaunchInfo, Error> {
    let mut draft = job.replay.as_ref().map(Draft::new).transpose()?;
    let file = read_file(job)?;
    let mut spec = file.resolve(job.variant.as_deref(), &job.sets)?;
    let edited = EditedSource::new(job, &mut spec)?;
    services.progress.stage("reading the kernel");
    let chosen = timed("driver start", || open_device(job, draft.as_ref().map(Draft::device)))?;
    let preload = Preload::start(&chosen, || fingerprint(&spec));
    let cpu = job.fallback.map(|_| Device::new(other_cpu(chosen.index)?)).transpose()?;
    let device = cpu.as_ref().unwrap_or(&chosen);
    tracing::info!("recording `{}` on device {}, {}", spec.kernel, device.index, device.name);
    let order = Order { job, chosen: &chosen, device, text: file.text() };
    let front = order.read(&mut spec, services.finding_kinds);
    drop(preload);
    let recorded = front.and_then(|front| {
        let setup = order.set_up(&front, spec, draft.as_mut())?;
        Pipeline { job, device, output, services, front: &front, edited: edited.as_ref() }
            .run(setup, draft)
    });
    recorded.map_err(|error| {
        edited.iter().fold(device.vendor.explain(error), |error, own| own.explain(error))
    })
}

/// Differs for most kernels that the driver has not built before.
fn fingerprint(spec: &LaunchSpec) -> u32 {
    let text = std::fs::read(spec.folder.join(&spec.source)).unwrap_or_default();
    let settings = format!("{:?} {}", spec.defines().ok(), spec.options_text);
    crc32fast::hash(&[&text, settings.as_bytes()].concat())
}

/// Unless the job names a device, a replay prefers the one that it was `captured_on`.
fn open_device(job: &Job, captured_on: Option<&str>) -> Result<Device, Error> {
    let preferred = captured_on.filter(|_| job.device.is_none());
    let opened = preferred.and_then(|name| Device::open(Some(name)).ok());
    opened.map_or_else(|| Device::open(job.device.as_deref()), Ok)
}

impl Pipeline<'_> {
    fn run(&self, setup: Setup, draft: Option<Draft>) -> Result<LaunchInfo, Error> {
        let Self { job, device, front, .. } = *self;
        let Services { progress, precompile, racing_stores, .. } = self.services;
        let Setup { spec, info, inputs, expectations, target, program } = setup;
        let parsed = &front.parsed;
        let source =
            if job.fallback.is_some() { parsed.expanded() } else { parsed.plain().to_owned() };
        let runs_plain =
            !job.sample_only && job.timed_out_after.is_none() && job.values_of.is_none();
        // Otherwise it is built first, so that what the driver says of the user's own code comes first.
        let builds_plain_last = job.shows_early && !device.is_gpu;
        let build_plain =
            |now: bool| (runs_plain && now).then(|| self.build_plain(&source, &spec)).transpose();
        let items = info.geometry.items();
        let compile = || {
            let clang = Clang::from_environment();
            timed("compile", || parsed.compile(&clang, &spec.kernel, &spec.options, items))
        };
        let compiled = OnceLock::new();
        let weigh = |program: &Instrumented, launch: &Launch| {
            let compiled = compiled.get_or_init(compile).as_ref().map_err(ToString::to_string);
            let code = compiled.and_then(|own| {
                parsed.weigh(own, program, launch).map_err(|error| error.to_string())
            });
            code.inspect_err(|error| {
                tracing::info!("clang gave no GPU code for the estimate: {error}")
            })
            .ok()
        };

        progress.stage("building the kernel");
        std::thread::scope(|scope| {
            scope.spawn(|| compiled.get_or_init(compile));
            let kernel = build_plain(!builds_plain_last)?;
            let sizes = split::enqueues(&info, 0..info.geometry.group_count() as u32)[0];
            let task = kernel
                .as_ref()
                .and_then(|_| Precompile::new(device, &source, &spec, &inputs, sizes));
            let (task, precompiling) = (Cell::new(task), Cell::new(None));
            let while_compiling = || {
                if let Some(task) = task.take() {
                    precompiling.set(precompile(task));
                }
            };
            let unpadded = unpadded_buffers(&program, &target);
            let own_max_items = kernel.as_ref().map_or(0, |kernel| device.max_items_of(kernel));
            let recorder = Recorder {
                job,
                spec: &spec,
                device,
                target: &target,
                max_plain_items: device.max_items.max(own_max_items),
                arguments: timed("inputs", || DeviceArguments::new(device, inputs, &unpadded))?,
                info,
                also: Vec::from_iter(job.values_of),
                has_run: false,
                while_compiling: &while_compiling,
                progress,
            };
            let mut runs = Runs {
                front,
                recorder,
                target: target.clone(),
                program,
                racing_stores,
                weigh: &weigh,
            };
            let show = |launch| preview::write(self.as_written(launch), self.output, progress);
            let first = match runs.first((builds_plain_last && runs_plain).then_some(&show)) {
                Err(error @ Error::Instrumented(_)) => {
                    build_plain(builds_plain_last).and(Err(error))
                }
                first => first,
            };
            let Recording { launch, checksums, outputs, unsafe_because, parts, .. } =
                runs.follow_up(first?, &expectations)?;
            let launch = self.write(launch, draft)?;

            let plain = kernel.or(build_plain(builds_plain_last)?).map(|kernel| PlainKernel {
                device,
                source: &source,
                name: &spec.kernel,
                options: &spec.options,
                kernel,
                progress,
            });
            let mut info = launch.info.clone();
            if let Some(plain) = self.if_safe(plain, unsafe_because, &mut info) {
                progress.stage("timing the plain kernel");
                if let Some(wait) = precompiling.take() {
                    // It stands for a first enqueue, and has as long as that would.
                    timed("precompile", || progress.on_device(|_| wait()));
                }
                let (arguments, outputs) = (&mut runs.recorder.arguments, outputs.as_deref());
                timed("plain kernel", || {
                    plain.measure(
                        arguments,
                        &checksums,
                        outputs,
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
        (self.services.progress.building_plain(build)?)
            .map_err(|log| Error::Input(format!("the driver cannot build the kernel: {log}")))
    }

    /// The launch in terms of the user's own source.
    fn as_written(&self, mut launch: Launch) -> Launch {
        self.front.restore(&mut launch);
        self.edited.iter().for_each(|own| own.restore(&mut launch));
        launch
    }

    fn write(&self, launch: Launch, draft: Option<Draft>) -> Result<Launch, Error> {
        let mut launch = self.as_written(launch);
        draft.map_or(Ok(()), |draft| draft.attach(&mut launch))?;
        timed("write", || Trace::write_launches(&[&launch], self.output))?;
        (self.services.progress.report)(Update::Written);
        Ok(launch)
    }

    /// The plain kernel, if there is one and it is safe to run. Otherwise `info` is told why not.
    fn if_safe<'p>(
        &self,
        plain: Option<PlainKernel<'p>>,
        unsafe_because: Option<&str>,
        info: &mut LaunchInfo,
    ) -> Option<PlainKernel<'p>> {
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
