//! Works out all that a launch needs before the driver builds anything: its grid, its inputs and its instrumented code.

use lanescope_instrument::{Focus, Instrumented, LoopLimit, Param, Target};
use lanescope_launch::inputs::{self, Expected, Input};
use lanescope_launch::{LaunchFile, LaunchSpec};
use lanescope_trace::{LaunchInfo, ObjectId, Space};

use super::front::Front;
use super::{argument_facts, host_memory, target};
use crate::driver::device::Device;
use crate::replay::Draft;
use crate::timings::timed;
use crate::{Error, Job};

pub fn read_file(job: &Job) -> Result<LaunchFile, Error> {
    Ok(match &job.text {
        Some(text) => LaunchFile::parse(&job.launch_file, text)?,
        None => LaunchFile::read(&job.launch_file)?,
    })
}

/// What is to be recorded, and where.
#[derive(Clone, Copy)]
pub struct Order<'a> {
    pub job: &'a Job,
    /// The device that the launch is meant for, whose limits decide its groups.
    pub chosen: &'a Device,
    /// The device that records it: the chosen one, or a CPU in its place.
    pub device: &'a Device,
    /// The launch file's text.
    pub text: &'a str,
}

pub struct Setup {
    pub spec: LaunchSpec,
    pub info: LaunchInfo,
    pub inputs: Vec<Input>,
    pub expectations: Vec<Expected>,
    pub target: Target,
    pub program: Instrumented,
}

impl Order<'_> {
    /// `kinds` are the findings that an `allow` annotation may name.
    pub fn read(&self, spec: &mut LaunchSpec, kinds: &[&str]) -> Result<Front, Error> {
        if !spec.language().is_opencl() {
            return Front::lower(spec, kinds);
        }
        let fallback = self.job.fallback;
        let (driver, options) = match fallback.is_some_and(|fallback| !fallback.keeps_macros) {
            true => (self.device, &spec.options.portable()),
            false => (self.chosen, &spec.options),
        };
        let ask =
            |names: &[String]| driver.macros(options, names).map_err(|error| error.to_string());
        Front::opencl(spec, options, &ask, kinds)
    }

    pub fn set_up(
        &self,
        front: &Front,
        mut spec: LaunchSpec,
        draft: Option<&mut Draft>,
    ) -> Result<Setup, Error> {
        let Self { job, device, .. } = *self;
        let guess = target::first_guess(device, job);
        let mut program = front.instrument(&guess, &spec.kernel, &Focus::default())?;
        let kernel = &program.kernels[0];
        if let Some(draft) = draft {
            draft.add_arguments(kernel)?;
            spec = read_file(job)?.resolve(job.variant.as_deref(), &job.sets)?;
        }
        if job.fallback.is_some() {
            spec.options = spec.options.portable();
        }
        let mut info = self.describe(&spec, &program)?;
        host_memory::check(inputs::buffer_bytes(&spec, kernel, device.limits), device.is_gpu)?;
        let mut inputs = timed("inputs", || inputs::make(&spec, kernel, device.limits))?;
        let expectations = inputs::expectations(&spec, kernel, &inputs)?;
        front.round_inputs(&mut inputs);
        argument_facts::add(&mut info, kernel, &inputs);
        spec.check_sets(front.sources(&program))?;
        let mut target = target::for_device(device, job, &program, &inputs, &info)?;
        target.records_values = job.values_of.is_some();
        target.loop_limit =
            job.timed_out_after.map(|_| LoopLimit::for_groups_of(info.geometry.items()));
        if target != guess {
            tracing::debug!("instrumenting again, for this device: {target:?}");
            program = front.instrument(&target, &spec.kernel, &Focus::default())?;
        }
        Ok(Setup { spec, info, inputs, expectations, target, program })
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
}

/// The buffers that have no room for padding.
pub fn unpadded_buffers(program: &Instrumented, target: &Target) -> Vec<ObjectId> {
    let objects = (0..).map(ObjectId).zip(&program.kernels[0].objects);
    let full =
        objects.filter(|(_, object)| object.space == Space::Constant && target.constant_is_full);
    full.map(|(id, _)| id).collect()
}
