//! Turns the faults of a kernel's own checks into findings.

use std::collections::BTreeMap;

use lanescope_trace::{Fault, Launch, Location, lanes_in};

use super::facts::Facts;
use super::ids::WorkItem;
use super::launch_search::Found;
use crate::Witness;

/// What every fault's facts start from.
#[derive(Debug)]
pub struct Occasion {
    /// The first item for which the check failed.
    pub item: WorkItem,
    /// The expression.
    pub text: String,
    pub count: u64,
}

/// One finding for each line and cause. `facts` gives the cause, as a key, and the facts of the faults that it knows.
pub fn found<F: Facts>(
    launch: &Launch,
    facts: impl Fn(&Fault, Occasion) -> Option<(String, F)>,
) -> Vec<Found> {
    let mut seen = Vec::new();
    let mut visits = BTreeMap::new();
    let found = |fault: &Fault| {
        let Fault { group, at, count, .. } = *fault;
        let item = fault.item as usize;
        let id = WorkItem::new(launch, Witness { group, step: 0, item });
        let (cause, facts) = facts(fault, Occasion { item: id, text: fault.text.clone(), count })?;
        let key = (cause.clone(), at.file, at.line);
        (!seen.contains(&key)).then(|| seen.push(key))?;
        let visits =
            visits.entry((group, item)).or_insert_with(|| first_visits(launch, group, item));
        let distance = |own: Location| {
            (own.file != at.file, own.line.abs_diff(at.line), own.column.abs_diff(at.column))
        };
        let &(_, witness) = visits.iter().min_by_key(|(own, _)| distance(*own))?;
        Some(Found {
            place: Some((at, fault.length)),
            cause: Some(cause),
            allowed: Some(fault.allowed.clone()),
            ..Found::new(facts, witness, count)
        })
    };
    launch.info.faults.iter().filter_map(found).collect()
}

/// A check has no step, so the views show the item at the nearest site that it reached. If it reached none,
/// any step must do.
fn first_visits(launch: &Launch, group: u32, item: usize) -> Vec<(Location, Witness)> {
    let steps = &launch.steps;
    let mut visits = BTreeMap::new();
    for (index, step) in steps.group(group).into_iter().flat_map(|own| steps.of(own)) {
        if !visits.contains_key(&step.site) && lanes_in(steps.lanes(step)).any(|lane| lane == item)
        {
            visits.insert(
                step.site,
                (launch.site(step.site).at, Witness { group, step: index, item }),
            );
        }
    }
    if visits.is_empty() {
        let mut groups = steps.group(group).into_iter().chain(steps.groups());
        let any = groups.find(|own| !own.steps.is_empty());
        return Vec::from_iter(any.map(|own| {
            (Location::default(), Witness { group: own.index, step: own.steps.start, item })
        }));
    }
    visits.into_values().collect()
}
