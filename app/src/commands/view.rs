//! Opens the viewer's window.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use lanescope_trace::Language;
use lanescope_viewer::Opened;

use crate::host::Host;
use crate::recording::this_program;
use crate::trace_argument::{TraceArgument, read_trace};

/// What the viewer shows as A and B. If B is the same file as A and names no launch, it is the
/// launch after A's.
pub fn sides(traces: &[TraceArgument]) -> Vec<Opened> {
    let open = |(side, input): (usize, &TraceArgument)| {
        let is_same_file = side == 1 && input.path == traces[0].path && input.launches.len() > 1;
        let next = is_same_file.then(|| (traces[0].chosen.unwrap_or(0) + 1) % input.launches.len());
        let mut opened = input.opened.clone();
        opened.chosen = input.chosen.or(next);
        opened
    };
    traces.iter().enumerate().map(open).collect()
}

pub fn read_viewable(argument: &str) -> Result<TraceArgument> {
    let input = TraceArgument::read(argument)?;
    ensure!(
        !input.launches.is_empty() || input.timeline.is_some(),
        "{argument} holds no launch and no timeline"
    );
    Ok(input)
}

pub fn open(arguments: &[String], kernel: Option<String>) -> Result<()> {
    let is_recorded = |argument: &&String| {
        argument.to_lowercase().ends_with(".toml") || Language::is_source_file(argument.as_ref())
    };
    ensure!(
        kernel.is_none() || arguments.iter().any(|own| Language::is_source_file(own.as_ref())),
        "--kernel is for a .cl, .cu or .hip file"
    );
    let (files, traces): (Vec<_>, Vec<_>) = arguments.iter().partition(is_recorded);
    if let [file, others @ ..] = &files[..] {
        ensure!(
            others.is_empty(),
            "open {file} on its own, or with a trace to compare each of its runs with"
        );
        std::fs::metadata(file).with_context(|| format!("cannot read {file}"))?;
        let baseline = traces.first().map(|own| read_viewable(own)).transpose()?;
        ensure!(
            baseline.as_ref().is_none_or(|own| !own.launches.is_empty()),
            "a baseline needs a traced launch, and this trace has only a timeline"
        );
        let baseline = Vec::from_iter(baseline.map(|own| own.opened));
        return window(baseline, vec![file.into()], kernel);
    }
    show(sides(
        &arguments.iter().map(|argument| read_viewable(argument)).collect::<Result<Vec<_>>>()?,
    ))
}

pub fn show(sides: Vec<Opened>) -> Result<()> {
    window(sides, Vec::new(), None)
}

fn window(sides: Vec<Opened>, paths: Vec<PathBuf>, kernel: Option<String>) -> Result<()> {
    crate::display::check()?;
    Ok(lanescope_viewer::run(
        sides,
        paths,
        Arc::new(Host::new(this_program()?).preferring(kernel)),
    )?)
}

pub fn open_trace(trace: &Path) -> Result<()> {
    show(vec![Opened::new(trace, read_trace(trace)?)])
}
