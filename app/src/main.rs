//! The `lanescope` binary: the command line, which joins the collectors to analysis and the viewer.

mod cli;
mod commands;
mod examples;
mod pick;
mod recording;

use std::io::Write;
use std::process::ExitCode;

use clap::Parser;

use cli::{Cli, Command};

fn main() -> ExitCode {
    let Cli { traces, command } = Cli::parse();
    let outcome = match command {
        None => commands::view::open(&traces),
        Some(Command::Demo(demo)) => commands::demo::run(&demo),
        Some(Command::Run(run)) => commands::run::run(&run),
        Some(Command::Report(report)) => commands::report::run(&report),
        Some(Command::Compare(compare)) => commands::compare::run(&compare),
        Some(Command::Export(export)) => commands::view::export(&export),
        Some(Command::Instrument(instrument)) => commands::instrument::run(&instrument),
        Some(Command::Worker) => {
            lanescope_opencl::serve(lanescope_analysis::racing_stores);
            Ok(())
        }
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            let _ = writeln!(std::io::stderr(), "error: {error:#}");
            ExitCode::FAILURE
        }
    }
}
