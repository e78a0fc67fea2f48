//! Runs every rule.

use lanescope_trace::Launch;
use rayon::prelude::*;

use super::finding::{Finding, is_allowed};
use super::fold::fold;
use super::kind::Kind;
use super::launch_search::{CostSearch, TraceSearch};
use super::program_finding::Finding as ProgramFinding;
use super::program_search::ProgramSearch;
use super::rule::Finder;
use crate::estimate::Estimate;
use crate::footprint::Footprints;
use crate::{Model, Profile};

fn finders() -> Vec<(Kind, Finder)> {
    let of_kind = |&kind: &Kind| kind.rule().checks.iter().map(move |check| (kind, check.find));
    Kind::ALL.iter().flat_map(of_kind).collect()
}

/// The findings and notes that hold on any hardware.
pub fn in_trace(launch: &Launch) -> Vec<Finding> {
    let search = TraceSearch { launch, footprints: &Footprints::new(launch) };
    let run = |(kind, finder): (Kind, Finder)| {
        let found = if let Finder::Trace(find) = finder { find(&search) } else { Vec::new() };
        let found = fold(launch, found, |found| found.is_intended(launch, kind.name()));
        found.into_iter().map(move |found| Finding::new(launch, kind, found))
    };
    finders().into_par_iter().flat_map_iter(run).collect()
}

/// The findings and notes that depend on the model.
pub fn in_costs(
    launch: &Launch,
    model: &Model,
    profile: &Profile,
    estimate: Option<&Estimate>,
) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (kind, finder) in finders() {
        let Finder::Costs(find) = finder else { continue };
        let is_allowed = &|site| is_allowed(launch, site, kind);
        let found = find(&CostSearch { launch, model, profile, estimate, is_allowed });
        findings.extend(found.into_iter().map(|found| Finding::new(launch, kind, found)));
    }
    findings
}

/// The findings and notes about a program's commands.
pub fn in_program(search: &ProgramSearch) -> Vec<ProgramFinding> {
    let mut findings = Vec::new();
    for (kind, finder) in finders() {
        let Finder::Program(find) = finder else { continue };
        findings.extend(find(search).into_iter().map(|found| ProgramFinding::new(kind, found)));
    }
    findings
}
