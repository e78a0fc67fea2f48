//! The command line, which joins the collectors to analysis and the viewer. It is a library only so
//! that the tests and the benchmark can give a window the real [`Host`].

mod cli;
mod commands;
mod display;
mod examples;
mod guessing;
mod host;
mod log;
mod output;
mod panic_message;
mod progress;
mod recording;
mod signals;
mod terminal;
mod trace_argument;

use std::path::Path;
use std::process::ExitCode;

use clap::error::ErrorKind;
use clap::{CommandFactory, Parser};

use cli::{Cli, Command};
pub use host::Host;

/// Runs the command line. Call it before any other thread starts.
pub fn main() -> ExitCode {
    panic_message::install();
    let Cli { traces, kernel, verbose, command } = Cli::parse();
    if matches!(command, Some(Command::Export(_) | Command::Doctor))
        || matches!(command, Some(Command::Demo(_))) && !display::exists()
    {
        // Mesa would look for a compositor to choose an adapter by, and print an error.
        // SAFETY: no other thread has started.
        unsafe { std::env::set_var("NODEVICE_SELECT", "1") };
    }
    check_usage(&traces, command.is_some());
    log::start(verbose).and_then(|()| run(command, &traces, kernel)).unwrap_or_else(|error| {
        terminal::tell(&format!("error: {error:#}"));
        ExitCode::FAILURE
    })
}

/// Exits with status 2 on the mistakes that clap cannot see, as it takes any word for a trace.
fn check_usage(traces: &[String], has_command: bool) {
    let Some(word) = traces.first() else { return };
    let message = if has_command {
        format!("`{word}` is before the command; write the command first")
    } else if !word.contains(['.', '/', '@']) && !Path::new(word).exists() {
        format!("`{word}` is neither a command nor a file; `lanescope --help` lists the commands")
    } else {
        return;
    };
    Cli::command().error(ErrorKind::InvalidSubcommand, message).exit();
}

fn run(
    command: Option<Command>,
    traces: &[String],
    kernel: Option<String>,
) -> anyhow::Result<ExitCode> {
    tracing::debug!(
        "Lanescope {}, started as {:?}",
        env!("CARGO_PKG_VERSION"),
        std::env::args_os().collect::<Vec<_>>()
    );
    let outcome = match command {
        None => commands::view::open(traces, kernel),
        Some(Command::Demo(demo)) => commands::demo::run(&demo),
        Some(Command::Run(run)) => commands::run::run(&run),
        Some(Command::Init(init)) => commands::init::run(&init),
        Some(Command::Record(record)) => return commands::record::run(&record),
        Some(Command::Extract(extract)) => commands::extract::run(&extract),
        Some(Command::Sweep(sweep)) => commands::sweep::run(&sweep),
        Some(Command::Import(import)) => commands::import::run(&import),
        Some(Command::Report(report)) => commands::report::run(&report),
        Some(Command::Compare(compare)) => commands::compare::run(&compare),
        Some(Command::Export(export)) => commands::export::run(&export),
        Some(Command::Instrument(instrument)) => commands::instrument::run(&instrument),
        Some(Command::Models { json }) => commands::models::run(json),
        Some(Command::Doctor) => commands::doctor::run(),
        Some(Command::Completions { shell }) => commands::manual::completions(shell),
        Some(Command::Man { folder }) => commands::manual::pages(&folder),
        Some(Command::Probe) => lanescope_opencl::devices().map(drop).map_err(Into::into),
        Some(Command::Worker) => {
            lanescope_opencl::serve_with_finding_kinds(
                lanescope_analysis::racing_stores,
                &recording::allowable_kinds(),
            );
            Ok(())
        }
    };
    outcome.map(|()| ExitCode::SUCCESS)
}
