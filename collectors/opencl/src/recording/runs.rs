//! The runs of the instrumented kernel: a first recording, and the further ones that it calls for.

use lanescope_instrument::{Focus, Instrumented, Target};
use lanescope_launch::inputs::Expected;
use lanescope_trace::{Code, FaultKind, Launch, LaunchInfo, Location};

use super::front::Front;
use super::recorder::{Recorder, Recording};
use super::{preview, wrong_outputs};
use crate::Error;
use crate::driver::installed::{POCL, other_cpu};
use crate::timings::timed;

/// Finds the stores that race with stores. They are recorded again with their values, to tell
/// writes of one same value from real races.
pub type RacingStores = fn(&Launch) -> Vec<Location>;

pub struct Runs<'a> {
    pub front: &'a Front,
    pub recorder: Recorder<'a>,
    pub target: Target,
    /// The one that was last recorded.
    pub program: Instrumented,
    pub racing_stores: RacingStores,
    /// Sums up the kernel's GPU code, by how often a launch ran each part.
    pub weigh: &'a (dyn Fn(&Instrumented, &Launch) -> Option<Code> + Sync),
}

impl Runs<'_> {
    /// If it takes long, `show` may first be given a few groups.
    pub fn first(
        &mut self,
        show: Option<&dyn Fn(Launch) -> Result<(), Error>>,
    ) -> Result<Recording, Error> {
        let Self { recorder, program, racing_stores, weigh, .. } = self;
        let recorded = match show.filter(|_| preview::groups_run_alone(program)) {
            Some(show) => recorder.record_with_preview(program, |mut preview| {
                // A further run could take back what it shows.
                if preview.unmet.is_some()
                    || !preview.launch.info.unsuppressed.is_empty()
                    || focus(&preview, *racing_stores) != Focus::default()
                {
                    return Ok(());
                }
                preview.launch.info.code = weigh(program, &preview.launch);
                show(preview.launch)
            }),
            None => recorder.record(program),
        };
        match recorded {
            Err(Error::Astray { .. }) if self.recorder.device.name.contains(POCL) => {
                tracing::info!("recording again, with hooks that are not inlined");
                (self.target.calls_hooks, self.target.implies_events) = (true, false);
                self.again(&Focus::default())
            }
            recorded => recorded,
        }
    }

    /// Makes the runs that the first `recording` calls for, and gives the last recording with its GPU code.
    pub fn follow_up(
        &mut self,
        mut recording: Recording,
        expectations: &[Expected],
    ) -> Result<Recording, Error> {
        self.front.check_meetings(recording.unmet)?;
        self.check_overruns_were_suppressed(&recording.launch)?;
        self.recorder.progress.stage("compiling the kernel for a GPU");
        let Self { program, racing_stores, weigh, .. } = &*self;
        // The first recording is most often the last.
        let (focus, code) = std::thread::scope(|scope| {
            let code = scope.spawn(|| weigh(program, &recording.launch));
            (focus(&recording, *racing_stores), code.join().expect("its panic was reported"))
        });
        recording.launch.info.code = code;
        if focus != Focus::default() {
            tracing::info!(
                racing_stores = focus.stores.len(),
                hidden_overruns = focus.accesses.len(),
                "recording again, with the values of racing stores and the overruns that annotations hid"
            );
            recording = self.again(&focus)?;
        }
        if self.recorder.job.values_of.is_none() {
            wrong_outputs::check(&mut self.recorder, &self.program, expectations, &mut recording)?;
            if recording.stored_non_finite {
                self.find_non_finite(&mut recording.launch.info)?;
            }
        }
        if recording.launch.info.code.is_none() {
            recording.launch.info.code = (self.weigh)(&self.program, &recording.launch);
        }
        Ok(recording)
    }

    fn instrument(&self, focus: &Focus) -> Result<Instrumented, Error> {
        self.front.instrument(&self.target, &self.recorder.spec.kernel, focus)
    }

    fn again(&mut self, focus: &Focus) -> Result<Recording, Error> {
        self.program = self.instrument(focus)?;
        self.recorder.record(&self.program)
    }

    fn find_non_finite(&mut self, info: &mut LaunchInfo) -> Result<(), Error> {
        self.target.finds_non_finite = true;
        let program = self.instrument(&Focus::default())?;
        tracing::info!("running again, to find where a NaN or an infinity in the outputs was made");
        self.recorder.progress.stage("looking for the origin of a NaN or an infinity");
        match self.recorder.check(&program) {
            Ok(faults) => info.faults.extend(
                faults.into_iter().filter(|own| matches!(own.kind, FaultKind::NonFinite { .. })),
            ),
            Err(error) => {
                tracing::info!("that run failed: {error}");
                info.notes.push("The outputs hold a NaN or an infinity, and the run that looks for its origin failed.".to_owned());
            }
        }
        Ok(())
    }

    /// An access out of bounds is suppressed by sending it to spare memory. If the device had none
    /// to spare, the access has changed the kernel's data, and a CPU device should record instead.
    fn check_overruns_were_suppressed(&self, launch: &Launch) -> Result<(), Error> {
        let Recorder { job, device, .. } = self.recorder;
        let may_fall_back = job.may_fall_back && job.fallback.is_none();
        match launch.info.unsuppressed.first() {
            Some(space) if may_fall_back && other_cpu(device.index).is_ok() => {
                Err(Error::DeviceLimit(format!(
                    "the kernel fills the {space} memory of {}, which leaves no room to suppress \
                     its accesses that are out of bounds.",
                    device.name
                )))
            }
            _ => Ok(()),
        }
    }
}

/// What a second recording must add.
fn focus(recording: &Recording, racing_stores: RacingStores) -> Focus {
    Focus {
        accesses: recording.hidden_faults.clone(),
        stores: timed("analyse", || racing_stores(&recording.launch)),
    }
}
