//! The command line, which joins the collectors to analysis and the viewer. It is a library only so
//! that the tests and the benchmark can give a window the real [`Host`].

mod child;
mod cli;
mod commands;
mod display;
mod examples;
mod host;
mod output;
mod pick;
mod recording;

use std::path::Path;
use std::process::ExitCode;

use clap::error::ErrorKind;
use clap::{CommandFactory, Parser};

use cli::{Cli, Command};
pub use host::Host;

/// Call it before any other thread starts.
pub fn main() -> ExitCode {
    let Cli { traces, command } = Cli::parse();
    if matches!(command, Some(Command::Export(_) | Command::Doctor))
        || matches!(command, Some(Command::Demo(_))) && !display::exists()
    {
        // Mesa would look for a compositor to choose an adapter by, and print an error.
        // SAFETY: no other thread has started.
        unsafe { std::env::set_var("NODEVICE_SELECT", "1") };
    }
    if let Some(word) =
        traces.first().filter(|word| !word.contains(['.', '/', '@']) && !Path::new(word).exists())
    {
        Cli::command().error(ErrorKind::InvalidSubcommand, format!("`{word}` is neither a command nor a file; `lanescope --help` lists the commands")).exit();
    }
    let outcome = match command {
        None => commands::view::open(&traces),
        Some(Command::Demo(demo)) => commands::demo::run(&demo),
        Some(Command::Run(run)) => commands::run::run(&run),
        Some(Command::Record(record)) => return exit_code(commands::record::run(&record)),
        Some(Command::Extract(extract)) => commands::extract::run(&extract),
        Some(Command::Sweep(sweep)) => commands::sweep::run(&sweep),
        Some(Command::Import(import)) => commands::import::run(&import),
        Some(Command::Report(report)) => commands::report::run(&report),
        Some(Command::Compare(compare)) => commands::compare::run(&compare),
        Some(Command::Export(export)) if commands::data::is_wanted(&export) => {
            commands::data::export(&export)
        }
        Some(Command::Export(export)) => commands::view::export(&export),
        Some(Command::Instrument(instrument)) => commands::instrument::run(&instrument),
        Some(Command::Doctor) => commands::doctor::run(),
        Some(Command::Completions { shell }) => commands::manual::completions(shell),
        Some(Command::Man { folder }) => commands::manual::pages(&folder),
        Some(Command::Probe) => lanescope_opencl::devices().map(drop).map_err(Into::into),
        Some(Command::Worker) => {
            lanescope_opencl::serve(lanescope_analysis::racing_stores);
            Ok(())
        }
    };
    exit_code(outcome.map(|()| ExitCode::SUCCESS))
}

fn exit_code(outcome: anyhow::Result<ExitCode>) -> ExitCode {
    outcome.unwrap_or_else(|error| {
        commands::tell(&format!("error: {error:#}"));
        ExitCode::FAILURE
    })
}
