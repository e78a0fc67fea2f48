//! Gathers the faults that a recording's checks found.

use lanescope_instrument::Instrumented;
use lanescope_regroup::DifferingCopy;
use lanescope_trace::{Fault, FaultKind, SiteId};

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

pub fn of_copy(program: &Instrumented, site: SiteId, copy: &DifferingCopy) -> Fault {
    let site = &program.sites[site.index()];
    let kind = FaultKind::CopyArgumentsDiffer { argument: copy.argument.to_owned() };
    let mut fault = Fault::new(kind, site.at, site.length, site.text.clone());
    fault.allowed.clone_from(&site.allowed);
    fault.group = copy.group;
    fault.item = copy.item as u32;
    fault.count = copy.count;
    fault
}
