//! Guesses a launch for a kernel's file, with trial runs in worker processes.

use lanescope_analysis::{Analysis, Model};
use lanescope_launch::guess::{self, Trial};
use lanescope_opencl::{Groups, Job};
use lanescope_text::Draft;

use crate::progress::OnStage;
use crate::recording::{Recorder, allowable_kinds};

/// The first, the last, and a few between.
const TRIAL_GROUPS: u64 = 6;
const TRIAL_SECONDS: f64 = 8.0;

/// `job` names the kernel's file and the device.
pub fn guess_launch(
    recorder: &Recorder,
    job: &Job,
    kernel: Option<&str>,
    earlier: Option<&Draft>,
    on_stage: OnStage,
) -> Result<Draft, String> {
    on_stage("reading the kernel");
    let read = |kernel| lanescope_opencl::outline(job.file(), kernel, &allowable_kinds());
    // A kernel that was renamed is no error.
    let followed =
        earlier.filter(|_| kernel.is_none()).and_then(|own| read(Some(&own.kernel)).ok());
    let outline = followed.map_or_else(|| read(kernel), Ok).map_err(|error| error.to_string())?;
    let mut job = job.clone();
    job.sets.clear();
    job.watches.clear();
    job.groups = Groups::Count(TRIAL_GROUPS);
    job.sample_only = true;
    job.keeps_endless = false;
    job.timeout = job.timeout.min(TRIAL_SECONDS);
    let mut count = 0;
    guess::guess(&outline, earlier, &mut |text| {
        count += 1;
        tracing::debug!("trial run {count}:\n{text}");
        job.text = Some(text.to_owned());
        let stage = format!("guessing the launch: trial run {count}");
        let recorded = recorder.record(&job, &mut |_| on_stage(&stage));
        if !on_stage(&stage) {
            return Err("guessing was cancelled".to_owned());
        }
        Ok(recorded.map_err(|error| error.to_string()).map(|launch| {
            let analysis = Analysis::new(launch.into(), Model::built_in()[0].clone());
            let bugs = analysis.findings.iter().filter(|own| own.kind.is_bug()).count();
            Trial { launch: analysis.launch, bugs }
        }))
    })
}
