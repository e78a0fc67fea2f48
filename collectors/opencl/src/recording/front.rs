//! Reads a launch's kernel, in whichever language it is. CUDA and HIP are first lowered to OpenCL C.

use lanescope_cuda::{ArgumentKind, Launch, Lowered};
use lanescope_instrument::{
    AskDriver, BuildOptions, Clang, Focus, Instrumented, Parsed, Request, Target,
};
use lanescope_launch::LaunchSpec;
use lanescope_launch::inputs::Input;
use lanescope_trace::{Geometry, Location, Source};

use crate::Error;
use crate::timings::timed;

const UNMET: &str = "the threads that this call's mask names are at different calls. Only threads at the same call can meet here: \
    move it out of the condition, or give each side a mask of its own";

pub struct Front {
    pub parsed: Parsed,
    lowered: Option<Lowered>,
}

impl Front {
    /// `kinds` are those that an `allow` annotation may name.
    pub fn opencl(
        spec: &LaunchSpec,
        options: &BuildOptions,
        driver: AskDriver,
        kinds: &[&str],
    ) -> Result<Self, Error> {
        spec.shared()?;
        spec.warp()?;
        let request = Request {
            path: &spec.source,
            folder: &spec.folder,
            defines: &spec.defines()?,
            options,
            driver: Some(driver),
        };
        let parsed = timed("clang", || {
            Parsed::for_kernel(&Clang::from_environment(), &request, kinds, Some(&spec.kernel))
        })?;
        Ok(Self { parsed, lowered: None })
    }

    /// Changes `spec` to describe the lowered kernel.
    pub fn lower(spec: &mut LaunchSpec, kinds: &[&str]) -> Result<Self, Error> {
        let clang = Clang::from_environment();
        let mut launch = Launch::new(spec.language(), spec.kernel.clone());
        launch.shared = spec.shared()?;
        launch.warp = spec.warp()?.unwrap_or(launch.warp);
        let threads = spec.grid(None, Geometry::MAX_ITEMS, false)?.geometry.items();
        let request = Request {
            path: &spec.source,
            folder: &spec.folder,
            defines: &spec.defines()?,
            options: &spec.options,
            driver: None,
        };
        let lowered = timed("lower", || Lowered::new(&clang, &request, launch))?;
        let parsed = timed("clang", || lowered.parse(&clang, threads, kinds))?;
        spec.kernel = Lowered::KERNEL.to_owned();
        spec.options = BuildOptions::default();
        for argument in lowered.arguments() {
            match &argument.kind {
                ArgumentKind::Variable(bytes) => spec.add_variable(&argument.name, bytes.clone()),
                _ => spec.lift_field(&argument.name),
            }
        }
        Ok(Self { parsed, lowered: Some(lowered) })
    }

    pub fn instrument(
        &self,
        target: &Target,
        kernel: &str,
        focus: &Focus,
    ) -> Result<Instrumented, Error> {
        let program = self.parsed.instrument_for(target, Some(kernel), focus);
        let Some(lowered) = &self.lowered else { return Ok(program?) };
        let mut program = program.map_err(|error| lowered.explain(error))?;
        lowered.rename(&mut program);
        Ok(program)
    }

    /// The user's files.
    pub fn sources<'a>(&'a self, program: &'a Instrumented) -> &'a [Source] {
        self.lowered.as_ref().map_or(&program.sources, Lowered::sources)
    }

    /// A launch file gives `bfloat16` as floats. This rounds them, to the nearest and on a tie to even.
    pub fn round_inputs(&self, inputs: &mut [Input]) {
        let round = |float: &[u8; 4]| {
            let bits = u32::from_le_bytes(*float);
            let rounded = if f32::from_bits(bits).is_nan() {
                0x7fff
            } else {
                (bits + 0x7fff + (bits >> 16 & 1)) >> 16
            };
            (rounded as u16).to_le_bytes()
        };
        let arguments = self.lowered.iter().flat_map(Lowered::arguments);
        for (_, input) in arguments.zip(inputs).filter(|(argument, _)| argument.is_bfloat16) {
            if let Input::Buffer { contents: bytes, .. } | Input::Value(bytes) = input {
                *bytes = bytes.as_chunks().0.iter().flat_map(round).collect();
            }
        }
    }

    /// Fails if threads should have met from different calls, at this place. They did not, so the results are wrong.
    pub fn check_meetings(&self, unmet: Option<Location>) -> Result<(), Error> {
        match self.lowered.as_ref().zip(unmet) {
            Some((lowered, at)) => {
                Err(lanescope_instrument::Error::Untraceable(lowered.diagnostic(at, UNMET)).into())
            }
            None => Ok(()),
        }
    }

    pub fn restore(&self, launch: &mut lanescope_trace::Launch) {
        self.lowered.iter().for_each(|lowered| lowered.restore(launch));
    }

    pub fn imitates_warps(&self) -> bool {
        self.lowered.as_ref().is_some_and(Lowered::imitates_warps)
    }
}
