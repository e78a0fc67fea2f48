//! Writes the steps of the active lanes, leaving out what annotations exclude.

use std::collections::BTreeMap;

use lanescope_instrument::{Categories, Instrumented};
use lanescope_trace::{Access, Address, Journal, Lanes, Object, ObjectId, Recorder, SiteId, Space};

use crate::lockstep::Lockstep;

/// The steps of some groups: in memory, or in a [`Journal`] that may spill to temporary files.
#[derive(Default)]
#[non_exhaustive]
pub struct Regrouped<T = Recorder> {
    pub steps: T,
    /// From `shape` annotations.
    pub shapes: BTreeMap<ObjectId, Shape>,
    /// By the site of the copy's load.
    pub differing_copies: BTreeMap<SiteId, DifferingCopy>,
}

/// An async copy whose arguments are not the same for all items, with the first item that differs.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct DifferingCopy {
    pub argument: &'static str,
    pub group: u32,
    pub item: usize,
    /// Executions.
    pub count: u64,
}

impl<T> Regrouped<T> {
    pub(crate) fn add_differing_copy(&mut self, site: SiteId, copy: DifferingCopy) {
        self.differing_copies.entry(site).or_insert(DifferingCopy { count: 0, ..copy }).count +=
            copy.count;
    }
}

#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Shape {
    pub height: u64,
    pub width: u64,
}

impl Regrouped<Journal> {
    pub fn append(&mut self, later: Regrouped) -> std::io::Result<()> {
        self.shapes.extend(later.shapes);
        later
            .differing_copies
            .into_iter()
            .for_each(|(site, copy)| self.add_differing_copy(site, copy));
        self.steps.append(later.steps)
    }
}

/// What the annotations around the current statement say.
#[derive(Clone)]
pub struct Scope {
    pub record: Categories,
    /// The lanes that pass every `when`. None if there is no `when`.
    pub selected: Option<Lanes>,
    pub phase: u16,
}

/// An asynchronous copy between global and local memory.
pub struct GroupCopy {
    pub load: SiteId,
    pub store: SiteId,
    pub from: Address,
    pub to: Address,
    pub count: i64,
    /// In elements, on the side of global memory.
    pub stride: i64,
}

pub struct StepWriter<'a> {
    program: &'a Instrumented,
    objects: &'a [Object],
    pub scope: Scope,
    pub out: Regrouped,
}

impl<'a> StepWriter<'a> {
    pub fn new(program: &'a Instrumented, objects: &'a [Object]) -> Self {
        let scope = Scope { record: Categories::NONE, selected: None, phase: 0 };
        Self { program, objects, scope, out: Regrouped::default() }
    }

    /// Writes the active lanes' values as a step. Without a `category`, no annotation can exclude it.
    pub fn step(&mut self, lanes: &Lockstep, site: SiteId, category: Option<Categories>) {
        self.step_in_space(lanes, site, category, None);
    }

    /// Writes the outcomes of an `if` or of a loop's condition.
    pub fn test(&mut self, active: &Lanes, site: SiteId, failing: &Lanes) {
        let Scope { record, selected, phase } = &self.scope;
        if !record.meets(Categories::BRANCHES) {
            return;
        }
        let Some(selected) = selected else {
            return self.out.steps.push_test(site, *phase, active, failing);
        };
        let [kept, failing] = [active, failing].map(|lanes| {
            let mut kept = lanes.clone();
            kept.words_mut()
                .iter_mut()
                .zip(selected.words())
                .for_each(|(own, other)| *own &= other);
            kept
        });
        if !kept.is_empty() {
            self.out.steps.push_test(site, *phase, &kept, &failing);
        }
    }

    /// As [`Self::step`], but with a `space`, only for the lanes whose address lies in it.
    /// Returns false if no lane was left.
    fn step_in_space(
        &mut self,
        lanes: &Lockstep,
        site: SiteId,
        category: Option<Categories>,
        space: Option<Space>,
    ) -> bool {
        if category.is_some_and(|category| !self.scope.record.meets(category)) {
            return false;
        }
        let selected = self.scope.selected.as_ref().filter(|_| category.is_some());
        if selected.is_none() && space.is_none() {
            self.out.steps.push(site, self.scope.phase, &lanes.active, &lanes.values);
            return true;
        }
        let mut kept = Lanes::none(lanes.max_items);
        let mut values = Vec::new();
        for (lane, &value) in lanes.active.iter().zip(lanes.values.iter().cycle()) {
            let object = self.objects.get(usize::from(Address(value).object().0));
            if selected.is_none_or(|selected| selected.contains(lane))
                && (space.is_none() || object.map(|object| object.space) == space)
            {
                kept.insert(lane);
                values.push(value);
            }
        }
        if !values.is_empty() {
            self.out.steps.push(site, self.scope.phase, &kept, &values);
        }
        !values.is_empty()
    }

    fn access_at(&self, site: SiteId) -> Access {
        self.program.sites[site.index()].access().expect("the flow names an access")
    }

    /// Writes the lanes' addresses at each of `sites`, such as the load and the store of `+=`.
    /// Through a generic pointer, each half of `sites` is for one address space. A `forced` access
    /// is recorded whatever the annotations say.
    pub fn access(&mut self, lanes: &Lockstep, sites: &[SiteId], forced: bool) {
        let is_generic =
            self.access_at(sites[0]).space != self.access_at(sites[sites.len() - 1]).space;
        for same_space in sites.chunks(if is_generic { sites.len() / 2 } else { sites.len() }) {
            let space = self.access_at(same_space[0]).space;
            let category = (!forced).then(|| Categories::of(space));
            if self.step_in_space(lanes, same_space[0], category, is_generic.then_some(space)) {
                same_space[1..].iter().for_each(|&site| self.out.steps.repeat_as(site));
            }
        }
    }

    /// The whole group makes the copy, so its elements are dealt out to all the items in turn.
    pub fn copy(&mut self, lanes: &mut Lockstep, copy: &GroupCopy, forced: bool) {
        let callers = lanes.active.clone();
        for first in (0..copy.count).step_by(lanes.items()) {
            let elements = first..copy.count.min(first + lanes.items() as i64);
            lanes.active = Lanes::first(elements.clone().count(), lanes.max_items);
            for (site, start) in [(copy.load, copy.from), (copy.store, copy.to)] {
                let Access { space, span, .. } = self.access_at(site);
                let pitch = i64::from(span) * if space == Space::Global { copy.stride } else { 1 };
                let address = |index: i64| {
                    let offset = start.offset().saturating_add(index.saturating_mul(pitch));
                    Address::new(start.object(), offset).0
                };
                lanes.values = elements.clone().map(address).collect();
                self.step(lanes, site, (!forced).then(|| Categories::of(space)));
            }
        }
        lanes.active = callers;
    }
}
