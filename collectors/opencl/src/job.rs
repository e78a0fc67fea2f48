//! Records one launch from start to finish. This is what the worker process runs.

use std::path::{Path, PathBuf};

use lanescope_instrument::{Clang, Focus, Param, Parsed, Request};
use lanescope_trace::{Launch, LaunchInfo, Location, Trace};
use serde::{Deserialize, Serialize};

use crate::attempt::{Attempt, Setup};
use crate::bindings::Bindings;
use crate::device::Device;
use crate::launch_file::Spec;
use crate::plain::Plain;
use crate::replay::Replay;
use crate::stopwatch::time;
use crate::worker::Progress;
use crate::{Error, Groups, LaunchFile, inputs};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Job {
    pub(crate) launch_file: PathBuf,
    pub variant: Option<String>,
    /// Names and values that override the file's.
    pub sets: Vec<(String, String)>,
    pub groups: Groups,
    /// A group that emits more events than this keeps only its beginning.
    pub group_limit: u64,
    pub device: Option<String>,
    /// Seconds that the kernel may run at a time.
    pub timeout: f64,
    /// The capture from which the launch file is to be made.
    pub(crate) replay: Option<Replay>,
}

impl Job {
    pub const DEFAULT_BUDGET: u64 = 32 << 20;
    pub const DEFAULT_GROUP_LIMIT: u64 = 128 << 20;
    pub const DEFAULT_TIMEOUT: f64 = 60.0;

    pub fn new(launch_file: PathBuf) -> Self {
        Self {
            launch_file,
            variant: None,
            sets: Vec::new(),
            groups: Groups::Budget(Self::DEFAULT_BUDGET),
            group_limit: Self::DEFAULT_GROUP_LIMIT,
            device: None,
            timeout: Self::DEFAULT_TIMEOUT,
            replay: None,
        }
    }

    fn spec(&self) -> Result<Spec, Error> {
        LaunchFile::read(&self.launch_file)?.resolve(self.variant.as_deref(), &self.sets)
    }

    /// A replay prefers the device that the application used.
    fn open_device(&self, captured_on: Option<&str>) -> Result<Device, Error> {
        let same = captured_on
            .filter(|_| self.device.is_none())
            .and_then(|name| Device::open(Some(name)).ok());
        same.map_or_else(|| Device::open(self.device.as_deref()), Ok)
    }
}

/// Finds the stores that race with stores. They are recorded again with their values, to tell
/// writes of one same value from real races.
pub type RacingStores = fn(&Launch) -> Vec<Location>;

/// Leaves the trace in `output` before the plain kernel runs, and gives what that run adds to it.
pub fn record(
    job: &Job,
    output: &Path,
    racing_stores: RacingStores,
    progress: &Progress,
) -> Result<LaunchInfo, Error> {
    let mut draft = job.replay.as_ref().map(Replay::draft).transpose()?;
    let mut spec = job.spec()?;
    progress.stage("reading the kernel");
    let device =
        time("driver start", || job.open_device(draft.as_ref().map(|draft| draft.device())))?;
    let (defines, options) = (spec.defines()?, &spec.options.clone());
    let ask = |names: &[String]| device.macros(options, names).map_err(|error| error.to_string());
    let request = Request {
        path: &spec.source,
        folder: &spec.folder,
        defines: &defines,
        options,
        driver: Some(&ask),
    };
    let parsed = time("clang", || Parsed::new(&Clang::from_environment(), &request))?;
    let program = parsed.instrument(Some(&spec.kernel), &Focus::default())?;
    if let Some(draft) = &mut draft {
        draft.add_arguments(&program.kernels[0])?;
        spec = job.spec()?;
    }

    let mut info = LaunchInfo::default();
    info.kernel = spec.kernel.clone();
    info.variant = job.variant.clone();
    info.device = device.name.clone();
    info.options = spec.options_text.clone();
    info.params = spec.params()?;
    info.defines = defines.iter().cloned().collect();
    info.geometry = spec.geometry(program.kernels[0].required_local.as_ref(), device.max_items)?;
    info.parameters = program.kernels[0].params.iter().map(Param::summary).collect();
    let inputs = time("inputs", || inputs::make(&spec, &program.kernels[0], device.limits))?;
    info.aliased = inputs::aliased(&program.kernels[0], &inputs);
    spec.check_sets(&program.sources)?;
    progress.stage("building the kernel");
    let plain = device.build(parsed.plain(), &options.for_plain(), &spec.kernel)?;
    let plain =
        plain.map_err(|log| Error::Input(format!("the driver cannot build the kernel: {log}")))?;
    let mut setup = Setup {
        job,
        spec: &spec,
        device: &device,
        bindings: time("inputs", || Bindings::new(&device, inputs))?,
        info,
        progress,
    };

    let mut attempt = setup.attempt(&program)?;
    let focus = Focus {
        accesses: attempt.hidden_faults.clone(),
        stores: time("analyse", || racing_stores(&attempt.launch)),
    };
    if focus != Focus::default() {
        attempt = setup.attempt(&parsed.instrument(Some(&spec.kernel), &focus)?)?;
    }

    let Attempt { mut launch, checksums, hazard, .. } = attempt;
    draft.map_or(Ok(()), |draft| draft.attach(&mut launch))?;
    let (mut info, trace) = (launch.info.clone(), Trace::new(vec![launch]));
    time("write", || trace.write(output))?;
    if let Some(hazard) = hazard {
        info.unverified_because = Some(format!("the plain kernel was not run, as {hazard}"));
    } else {
        progress.stage("timing the plain kernel");
        let plain = Plain { device: &device, kernel: plain, progress };
        time("plain kernel", || {
            plain.measure(&mut setup.bindings, &checksums, &trace.launches[0].objects, &mut info)
        })?;
    }
    Ok(info)
}
