//! Gathers the faults that a recording's checks found.

use lanescope_instrument::{Instrumented, Probe};
use lanescope_regroup::DifferingCopy;
use lanescope_trace::{Fault, FaultKind, Op, Site, SiteId, Steps};

use super::census::Census;

/// `seconds` is the time-out after which any stuck items were looked for.
pub fn of_checks(program: &Instrumented, census: &Census, seconds: f64) -> Vec<Fault> {
    let mut faults = Vec::from_iter(
        census.failed_checks.values().filter_map(|failed| program.checks.fault(failed)),
    );
    let mut stuck = census.stuck_items.clone();
    stuck.sort_by_key(|own| own.check);
    for in_one_loop in stuck.chunk_by(|a, b| a.check == b.check) {
        let Some(mut fault) = program.checks.fault(&in_one_loop[0]) else { continue };
        if let FaultKind::EndlessLoop { items, seconds: after, .. } = &mut fault.kind {
            *items = in_one_loop.iter().map(|own| own.item).collect();
            *after = seconds;
        }
        fault.count = in_one_loop.len() as u64;
        faults.push(fault);
    }
    faults
}

pub fn in_cut_groups(program: &Instrumented, census: &Census, steps: &Steps) -> Vec<Fault> {
    let fault = |(&probe, &group): (&Probe, &u32)| {
        steps.group(group).filter(|own| own.cut)?;
        let site = program.access_of(probe)?;
        let kind = FaultKind::OverrunInCutGroup { writes: site.access()?.op != Op::Load };
        Some(at_site(kind, site, (group, 0), 1))
    };
    census.first_faults.iter().filter_map(fault).collect()
}

pub fn of_copy(program: &Instrumented, site: SiteId, copy: &DifferingCopy) -> Fault {
    let site = &program.sites[site.index()];
    let kind = FaultKind::CopyArgumentsDiffer { argument: copy.argument.to_owned() };
    at_site(kind, site, (copy.group, copy.item as u32), copy.count)
}

/// `first` is the group and the item that show it.
pub fn at_site(kind: FaultKind, site: &Site, first: (u32, u32), count: u64) -> Fault {
    let mut fault = Fault::new(kind, site.at, site.length, site.text.clone());
    fault.allowed.clone_from(&site.allowed);
    (fault.group, fault.item) = first;
    fault.count = count;
    fault
}
