use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use anyhow::{Context, Result};
use lanescope_analysis::{report, words};
use lanescope_opencl::{Application, Recorded, Selection};
use lanescope_trace::timeline::Tracing;
use lanescope_trace::{Launch, Timeline, Trace};

use super::run::summary;
use super::view::open_trace;
use crate::cli::Record;
use crate::output::output_for;
use crate::progress;
use crate::recording::Recorder;
use crate::signals::{self, ProgramExit};
use crate::terminal::tell;

const NOT_LOADED: &str = "\
Nothing was recorded, as the program never loaded Lanescope's OpenCL layer. It may be that
  - it made no OpenCL call, or no OpenCL driver is installed;
  - its OpenCL loader knows no layers, or it calls a driver directly: put ocl-icd 2.3 or later first in LD_LIBRARY_PATH;
  - it ran without this environment, as under sudo, in a container or on another machine: run `lanescope record` there;
  - the temporary folder is full or forbids running code: set TMPDIR.";
const NO_COMMANDS: &str = "\
Nothing was recorded. The program used OpenCL, but built, moved and launched nothing: \
it may have found no device that suits it.";

/// Returns the program's own exit status, unless that is 0 and the trace could not be made.
pub fn run(request: &Record) -> Result<ExitCode> {
    let program = Path::new(&request.program[0]);
    let output = output_for(program, request.output.as_deref())?;
    request.job.device.as_deref().map_or(Ok(()), lanescope_opencl::check_device)?;
    let count = if request.timeline_only { 0 } else { request.count.unwrap_or(1) };
    let application = Application::new(&Selection {
        kernels: request.kernel.clone(),
        skip: request.skip,
        count,
    })?;
    if count == 1 && request.count.is_none() && request.skip == 0 {
        application.capture_longest()?;
    }
    let mut command = Command::new(program);
    application.attach(command.args(&request.program[1..]));
    let exit = signals::run_program(&mut command)
        .with_context(|| format!("cannot run {}", program.display()))?;

    let written = write_traces(request, &application, &exit, &output);
    drop(application);
    if exit.code == 0 && signals::is_interrupted() {
        // What was done has been written, and a script must still see the interrupt.
        written.inspect_err(|error| tell(&format!("error: {error:#}"))).ok();
        return Ok(ExitCode::from(130));
    }
    signals::stop_catching();
    let shown = written.and_then(|traces| {
        traces.first().filter(|_| request.open).map_or(Ok(()), |trace| open_trace(trace))
    });
    match shown {
        Err(error) if exit.code == 0 => return Err(error),
        Err(error) => tell(&format!("error: {error:#}")),
        Ok(()) => {}
    }
    Ok(exit.code.into())
}

fn write_traces(
    request: &Record,
    application: &Application,
    exit: &ProgramExit,
    output: &Path,
) -> Result<Vec<PathBuf>> {
    let mut ranks = application.read(exit.code != 0)?;
    let why_nothing = if ranks.is_empty() { NOT_LOADED } else { NO_COMMANDS };
    ranks.retain(|recorded| !recorded.timeline.commands.is_empty());
    if ranks.is_empty() {
        match &exit.stopped_by {
            Some(reason) => tell(&format!(
                "Nothing was recorded: {reason} before it had built, moved or launched anything."
            )),
            None if exit.code != 0 => {
                tell(&format!("The program failed, with status {}.\n{why_nothing}", exit.code))
            }
            None => tell(why_nothing),
        }
    }
    let write = |mut recorded: Recorded| {
        let path = recorded.rank.map_or(output.to_owned(), |rank| path_of_rank(output, rank));
        let timeline = &mut recorded.timeline;
        timeline.program =
            request.program.iter().map(|word| word.to_string_lossy().into()).collect();
        timeline.incomplete = exit.stopped_by.clone().or(timeline.incomplete.take());
        if exit.stopped_by.is_some() && !recorded.captures.is_empty() {
            // Whatever stopped the program may soon stop this process too, so save the timeline
            // before the replays.
            save(Vec::new(), recorded.timeline.clone(), &path)?;
        }
        let launches = replay(request, application, &mut recorded)?;
        let contents = describe(request, &recorded.timeline);
        save(launches, recorded.timeline, &path)?;
        tell(&format!("Wrote {}: {contents}", path.display()));
        Ok(path)
    };
    ranks.into_iter().map(write).collect()
}

/// `name.lanes` becomes `name.rank3.lanes`.
fn path_of_rank(output: &Path, rank: u32) -> PathBuf {
    let mut name = output.file_stem().unwrap_or_default().to_owned();
    name.push(format!(".rank{rank}."));
    name.push(output.extension().unwrap_or("lanes".as_ref()));
    output.with_file_name(name)
}

fn save(launches: Vec<Launch>, timeline: Timeline, path: &Path) -> Result<()> {
    let mut trace = Trace::new(launches);
    trace.timeline = Some(timeline);
    Ok(trace.write(path)?)
}

/// Runs each captured launch again, instrumented. One that fails is skipped, and an interrupt keeps
/// those that are done.
fn replay(
    request: &Record,
    application: &Application,
    recorded: &mut Recorded,
) -> Result<Vec<Launch>> {
    let input_limit = if request.no_inputs { 0 } else { u64::from(request.input_limit) << 20 };
    let mut launches = Vec::new();
    let mut job = request.job.job(PathBuf::new());
    let recorder = Recorder::new()?;
    for (number, capture) in (1..).zip(&recorded.captures) {
        let first = capture
            .first_of_kernel
            .map(|first| recorded.timeline.commands[first.index()].tracing.clone());
        let command = &mut recorded.timeline.commands[capture.command.index()];
        let heading = format!("{} ({number} of {})", command.name, recorded.captures.len());
        application.replay(capture, input_limit, &mut job);
        let outcome = progress::show(|on_stage| {
            recorder.record(&job, &mut |stage| {
                on_stage(&format!("{heading}: {stage}")) && !signals::is_interrupted()
            })
        });
        let outcome = match first {
            Some(first) => {
                match outcome.ok().and_then(|launch| as_longest(launch, &first, &launches)) {
                    Some(launch) => Ok(launch),
                    None => continue,
                }
            }
            None => outcome,
        };
        match outcome {
            _ if signals::is_interrupted() => {
                recorded.timeline.incomplete.get_or_insert("the replays were interrupted".into());
                break;
            }
            Ok(launch) => {
                tell(&summary(&launch));
                command.tracing = Tracing::Traced(launches.len());
                launches.push(launch);
            }
            Err(error) => {
                command.tracing = Tracing::Failed(application.explain(capture, &error).into())
            }
        }
    }
    Ok(launches)
}

/// Names a kernel's longest launch. None if it did no more than the first, and was only slow by chance.
fn as_longest(mut launch: Launch, first: &Tracing, launches: &[Launch]) -> Option<Launch> {
    const UNLIKE: f64 = 1.25;
    let work = |launch: &Launch| {
        let groups = launch.info.geometry.group_count() as f64;
        launch.steps.len() as f64 * groups / launch.steps.groups().len() as f64
    };
    let is_alike = matches!(*first, Tracing::Traced(first) if work(&launch) <= UNLIKE * work(&launches[first]));
    launch.info.variant = Some(format!("{}-longest", launch.info.kernel));
    (!is_alike).then_some(launch)
}

/// Says what the trace holds, and why any kernel is missing from it.
fn describe(request: &Record, timeline: &Timeline) -> String {
    let kernels = report::kernels(timeline);
    let traced: usize = kernels.iter().map(|row| row.traced.len()).sum();
    let launches = words::counted(kernels.iter().map(|row| row.count).sum(), "launch");
    let mut lines = vec![format!(
        "{launches} of {}, {traced} traced",
        words::counted(kernels.len() as u64, "kernel")
    )];
    lines.extend(timeline.incomplete.iter().map(|reason| format!("It is incomplete: {reason}.")));
    lines.extend(timeline.notes.iter().cloned());
    for row in &kernels {
        lines.extend(
            row.untraced.iter().map(|reason| format!("`{}` was not traced: {reason}", row.name)),
        );
    }
    let none_chosen = kernels.iter().all(|row| row.traced.is_empty() && row.untraced.is_empty());
    if none_chosen && !kernels.is_empty() && !request.timeline_only {
        let seen = kernels
            .iter()
            .map(|row| format!("{} ({})", row.name, words::counted(row.count, "launch")));
        lines.push(format!(
            "--kernel and --skip chose no launch. The program ran: {}",
            seen.collect::<Vec<_>>().join(", ")
        ));
    }
    lines.join("\n")
}
