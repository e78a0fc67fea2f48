//! The window, and pictures of it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use lanescope_analysis::Model;
use lanescope_viewer::{Opened, View};

use crate::cli::Export;
use crate::host::Host;
use crate::pick::{Pick, read_trace};
use crate::recording::this_program;

/// If B is A's file with no launch named, it is the launch after A's.
pub fn opened(picks: &[Pick]) -> Vec<Opened> {
    let open = |(side, pick): (usize, &Pick)| {
        let is_again = side == 1 && pick.path == picks[0].path && pick.launches.len() > 1;
        let next = is_again.then(|| (picks[0].chosen.unwrap_or(0) + 1) % pick.launches.len());
        let mut opened = pick.trace.clone();
        opened.chosen = pick.chosen.or(next);
        opened
    };
    picks.iter().enumerate().map(open).collect()
}

fn read(argument: &str) -> Result<Pick> {
    let pick = Pick::read(argument)?;
    ensure!(
        !pick.launches.is_empty() || pick.timeline.is_some(),
        "{argument} holds no launch and no timeline"
    );
    Ok(pick)
}

pub fn open(arguments: &[String]) -> Result<()> {
    let is_launch_file = |argument: &String| argument.to_lowercase().ends_with(".toml");
    if let Some(launch_file) = arguments.iter().find(|argument| is_launch_file(argument)) {
        ensure!(
            arguments.len() == 1,
            "open {launch_file} on its own: it is compared with its own run before"
        );
        std::fs::metadata(launch_file).with_context(|| format!("cannot read {launch_file}"))?;
        return window(Vec::new(), vec![launch_file.into()]);
    }
    show(opened(&arguments.iter().map(|argument| read(argument)).collect::<Result<Vec<_>>>()?))
}

pub fn show(sides: Vec<Opened>) -> Result<()> {
    window(sides, Vec::new())
}

fn window(sides: Vec<Opened>, paths: Vec<PathBuf>) -> Result<()> {
    crate::display::check()?;
    Ok(lanescope_viewer::run(sides, paths, Arc::new(Host::new(this_program()?)))?)
}

pub fn export(export: &Export) -> Result<()> {
    let mut picks = [&export.a]
        .into_iter()
        .chain(&export.b)
        .map(|argument| read(argument))
        .collect::<Result<Vec<_>>>()?;
    if (export.view == View::Compare || export.difference) && picks.len() == 1 {
        ensure!(
            picks[0].launches.len() > 1,
            "a comparison needs two launches; give a second trace"
        );
        picks.push(picks[0].clone());
        picks[1].trace.chosen = None;
    }
    Ok(lanescope_viewer::export(
        opened(&picks),
        Model::find(&export.model.model)?,
        &export.picture(),
        &export.output,
    )?)
}

pub fn open_trace(trace: &Path) -> Result<()> {
    show(vec![Opened::new(trace, read_trace(trace)?)])
}
