use anyhow::{Result, anyhow, ensure};
use lanescope_analysis::{report, words};
use lanescope_opencl::{Job, LaunchFile};
use lanescope_trace::{FaultKind, Language, Launch, Trace};

use super::view::open_trace;
use crate::cli::Run;
use crate::output::output_for;
use crate::progress;
use crate::recording::Recorder;
use crate::signals::defer_interrupts;
use crate::terminal::tell;

pub fn run(run: &Run) -> Result<()> {
    let is_kernel = Language::is_source_file(&run.launch_file);
    ensure!(
        is_kernel || run.kernel.is_none(),
        "--kernel is for a kernel's file; a launch file has `kernel`"
    );
    ensure!(
        !is_kernel || run.variant.is_empty(),
        "--variant needs a launch file; `lanescope init` writes one"
    );
    let variants = match is_kernel {
        true => vec![None],
        false => LaunchFile::read(&run.launch_file)?.select(&run.variant)?,
    };
    let output = output_for(&run.launch_file, run.output.as_deref())?;
    let mut job = run.job.job(run.launch_file.clone());
    let recorder = Recorder::new()?;
    if is_kernel {
        let text = super::init::guess(&recorder, &job, run.kernel.as_deref())?.to_toml();
        let lines = text.lines().map(|line| format!("    {line}").trim_end().to_owned() + "\n");
        tell(&format!(
            "Guessed this launch. `lanescope init` writes it to a file, where you can change it.\n\n{}",
            String::from_iter(lines)
        ));
        job.text = Some(text);
    }
    job.sets.clone_from(&run.set);
    job.sample_only = run.sample_only;

    let count = variants.len();
    let (launches, failures) = record_variants(&recorder, job, variants)?;
    let ending = std::thread::spawn(|| drop(recorder));
    let is_whole = launches.len() == count;
    if !launches.is_empty() {
        defer_interrupts(|| Trace::new(launches).write(&output))?;
        tell(&format!(
            "Wrote {}{}",
            output.display(),
            if is_whole { "" } else { ", without what failed" }
        ));
    }
    let _ = ending.join();
    ensure!(failures.is_empty(), "{}", failures.join("\nerror: "));
    if run.open { open_trace(&output) } else { Ok(()) }
}

/// Returns the launches, and a message for each variant that failed. After a fault, a crash or an
/// endless loop the other variants still run. A mistake in the user's files is an error at once.
pub fn record_variants(
    recorder: &Recorder,
    mut job: Job,
    variants: Vec<Option<String>>,
) -> Result<(Vec<Launch>, Vec<String>)> {
    let mut launches = Vec::new();
    let mut failures = Vec::new();
    for variant in variants {
        job.variant = variant;
        let name =
            job.variant.as_ref().map_or(String::new(), |variant| format!("variant {variant}: "));
        match progress::show_until_interrupted(|on_stage| recorder.record(&job, on_stage)) {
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
        format!("Verified.{}", report::expectations(launch))
    } else {
        report::verification(launch)
    };
    let warning =
        launch.info.fallback.as_ref().map_or(String::new(), |why| format!("warning: {why}\n"));
    let is_wrong =
        launch.info.faults.iter().any(|own| matches!(own.kind, FaultKind::WrongOutput { .. }));
    let verdict =
        if is_wrong { "The outputs are not as expected; `report` says where." } else { &verdict };
    let outcome = format!("{}{time} on {}. {verdict}", words::coverage(launch), launch.info.device);
    format!(
        "{warning}{}: recorded {}",
        launch.name(),
        lanescope_analysis::in_language(launch.info.language, &outcome)
    )
}
