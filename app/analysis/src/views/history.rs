//! The steps of one item, the accesses to one element, and the steps that the cursor can stop at.

use lanescope_trace::{Group, Launch, SiteKind, Space, lanes_in};

use super::Element;
use crate::filter::StepFilter;
use crate::{Filter, Model, Witness};

#[derive(Clone, Copy)]
pub struct Event {
    pub witness: Witness,
    pub value: i64,
}

/// In the order of groups, steps and items.
#[derive(Default)]
#[non_exhaustive]
pub struct History {
    pub events: Vec<Event>,
    /// The number of events, including those beyond the limit on `events`.
    pub count: u64,
}

impl History {
    const MAX_EVENTS: usize = 1 << 20;

    /// Every step of the filter's item.
    pub fn of_item(launch: &Launch, model: &Model, filter: &Filter) -> Self {
        Self::gather(StepFilter::new(launch, model, filter), filter.groups(launch), |_, _| true)
    }

    /// Every access to an element. For local memory, the filter should name a group.
    pub fn of_element(launch: &Launch, model: &Model, filter: &Filter, element: Element) -> Self {
        let Some(object) = launch.object(element.object) else { return Self::default() };
        let is_local = |space| space == Space::Local;
        let step_filter = StepFilter::new(launch, model, filter).only(|kind| {
            matches!(kind, SiteKind::Access(access) if is_local(access.space) == is_local(object.space))
        });
        let first = element.address(launch).0;
        let last = first + i64::from(object.element_bytes) - 1;
        Self::gather(step_filter, filter.groups(launch), |kind, address| match kind {
            SiteKind::Access(access) => {
                address <= last && address.saturating_add(access.span.into()) > first
            }
            _ => false,
        })
    }

    fn gather(
        mut step_filter: StepFilter,
        groups: &[Group],
        is_wanted: impl Fn(SiteKind, i64) -> bool,
    ) -> Self {
        let mut history = Self::default();
        for group in groups {
            step_filter.walk(group, |kept| {
                let kind = kept.kind();
                for (item, value) in kept.values().filter(|&(_, value)| is_wanted(kind, value)) {
                    history.count += 1;
                    if history.events.len() < Self::MAX_EVENTS {
                        let witness = Witness { group: group.index, step: kept.index, item };
                        history.events.push(Event { witness, value });
                    }
                }
            });
        }
        history
    }
}

/// The steps of a group in which some lane passes a filter. Steps are counted from the group's
/// first.
#[non_exhaustive]
pub struct Stops {
    pub group: Group,
    /// Each step, with the first item that passes.
    pub steps: Vec<(usize, usize)>,
    /// The steps that are barriers, whatever the filter.
    pub barriers: Vec<usize>,
    /// The steps at which a phase starts, including step 0.
    pub phases: Vec<usize>,
}

impl Stops {
    pub fn new(launch: &Launch, model: &Model, group: &Group, filter: &Filter) -> Self {
        let start = group.steps.start;
        let mut steps = Vec::new();
        StepFilter::new(launch, model, filter).walk(group, |kept| {
            steps.extend(lanes_in(kept.lanes).next().map(|item| (kept.index - start, item)));
        });
        let phase = |step: usize| launch.steps.get(start + step).phase;
        let phases =
            (0..group.steps.len()).filter(|&step| step == 0 || phase(step) != phase(step - 1));
        Self {
            group: group.clone(),
            steps,
            barriers: barriers(launch, group),
            phases: phases.collect(),
        }
    }
}

pub(super) fn barriers(launch: &Launch, group: &Group) -> Vec<usize> {
    let kinds = launch.steps.of(group).map(|(_, step)| launch.site(step.site).kind).enumerate();
    kinds.filter(|(_, kind)| matches!(kind, SiteKind::Barrier(own) if *own != lanescope_trace::BarrierKind::Fence)).map(|(step, _)| step).collect()
}
