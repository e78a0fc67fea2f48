use anyhow::{Result, anyhow, ensure};
use lanescope_analysis::{report, words};
use lanescope_opencl::{Job, LaunchFile};
use lanescope_trace::{Launch, Trace};

use super::view::open_trace;
use crate::cli::Run;
use crate::output::output_for;
use crate::progress;
use crate::recording::record;
use crate::signals::defer_interrupts;
use crate::terminal::tell;

pub fn run(run: &Run) -> Result<()> {
    let variants = LaunchFile::read(&run.launch_file)?.select(&run.variant)?;
    let output = output_for(&run.launch_file, run.output.as_deref())?;
    let mut job = run.job.job(run.launch_file.clone());
    job.sets.clone_from(&run.set);
    job.sample_only = run.sample_only;

    let count = variants.len();
    let (launches, failures) = record_variants(job, variants)?;
    let is_whole = launches.len() == count;
    if !launches.is_empty() {
        defer_interrupts(|| Trace::new(launches).write(&output))?;
        tell(&format!(
            "Wrote {}{}",
            output.display(),
            if is_whole { "" } else { ", without what failed" }
        ));
    }
    ensure!(failures.is_empty(), "{}", failures.join("\nerror: "));
    if run.open { open_trace(&output) } else { Ok(()) }
}

/// Returns the launches, and a message for each variant that failed. After a fault, a crash or an
/// endless loop the other variants still run. A mistake in the user's files is an error at once.
pub fn record_variants(
    mut job: Job,
    variants: Vec<Option<String>>,
) -> Result<(Vec<Launch>, Vec<String>)> {
    let mut launches = Vec::new();
    let mut failures = Vec::new();
    for variant in variants {
        job.variant = variant;
        let name =
            job.variant.as_ref().map_or(String::new(), |variant| format!("variant {variant}: "));
        match progress::show_until_interrupted(|on_stage| record(&job, on_stage))? {
            Ok(launch) => {
                tell(&summary(&launch));
                failures.extend(
                    report::endless_loops(&launch).iter().map(|own| format!("{name}{own}")),
                );
                launches.push(launch);
            }
            Err(error) if error.is_run_failure() => failures.push(format!("{name}{error}")),
            Err(error) => return Err(anyhow!("{name}{error}")),
        }
    }
    Ok((launches, failures))
}

pub fn summary(launch: &Launch) -> String {
    let time = launch.info.timing.as_ref().map_or(String::new(), |timing| {
        format!(", measured {}", words::duration(timing.median_ns()))
    });
    let verdict = if launch.info.verified == Some(true) {
        "Verified.".to_owned()
    } else {
        report::verification(launch)
    };
    let warning =
        launch.info.fallback.as_ref().map_or(String::new(), |why| format!("warning: {why}\n"));
    let outcome = format!("{}{time} on {}. {verdict}", words::coverage(launch), launch.info.device);
    format!(
        "{warning}{}: recorded {}",
        launch.name(),
        lanescope_analysis::in_language(launch.info.language, &outcome)
    )
}
