//! Taints: the loads that a private value may have come from.

use std::collections::{BTreeSet, HashMap};

use lanescope_trace::SiteId;

use crate::front::ast::Id;

/// Which of an item's executions of a load a value came from.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Age {
    Latest,
    Earlier,
    /// The item already had the value when it last executed this store.
    HeldAtStore(SiteId),
    /// The item already had the value when it passed this test of a loop.
    HeldAtTest(SiteId),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Taint {
    Loaded {
        site: SiteId,
        /// The loaded value only chose an address or a branch.
        is_indirect: bool,
        age: Age,
    },
    /// The address of a private variable.
    AddressOf(Id),
}

pub type Taints = BTreeSet<Taint>;

/// The smaller goes into the larger. A long sum would otherwise copy all its loads so far at each term.
pub fn merged(a: Taints, b: Taints) -> Taints {
    let (mut larger, smaller) = if a.len() < b.len() { (b, a) } else { (a, b) };
    larger.extend(smaller);
    larger
}

/// The same loads, for a value that only chooses an address or a branch.
pub fn as_indirect(taints: &Taints) -> Taints {
    let weaken = |taint: &Taint| match *taint {
        Taint::Loaded { site, age, .. } => Some(Taint::Loaded { site, is_indirect: true, age }),
        Taint::AddressOf(_) => None,
    };
    taints.iter().filter_map(weaken).collect()
}

/// The private variables that a pointer with these taints may point to.
pub fn pointees(taints: &Taints) -> Vec<Id> {
    let pointee = |taint: &Taint| if let Taint::AddressOf(id) = *taint { Some(id) } else { None };
    taints.iter().filter_map(pointee).collect()
}

/// The taints of each private variable, and of each value and condition that is still in use. Each
/// has a *slot*, which is its node's id. The state is empty in unreachable code.
#[derive(Clone, Default)]
pub struct State(pub HashMap<Id, Taints>);

impl State {
    pub fn size(&self) -> usize {
        self.0.values().map(|taints| taints.len() + 1).sum()
    }

    pub fn add(&mut self, slot: Id, taints: Taints) {
        let own = self.0.entry(slot).or_default();
        *own = merged(std::mem::take(own), taints);
    }

    pub fn take(&mut self, slot: Id) -> Taints {
        self.0.remove(&slot).unwrap_or_default()
    }

    pub fn of(&self, slots: &[Id]) -> Taints {
        slots.iter().filter_map(|slot| self.0.get(slot)).flatten().copied().collect()
    }

    /// Merges in the state of another path. Returns whether that added anything.
    pub fn join(&mut self, other: Self) -> bool {
        let before = self.size();
        other.0.into_iter().for_each(|(slot, taints)| self.add(slot, taints));
        self.size() > before
    }

    /// Notes that the load executes again, so that its earlier results are no longer the latest.
    pub fn reload(&mut self, site: SiteId) {
        for taints in self.0.values_mut() {
            for is_indirect in [false, true] {
                if taints.remove(&Taint::Loaded { site, is_indirect, age: Age::Latest }) {
                    taints.insert(Taint::Loaded { site, is_indirect, age: Age::Earlier });
                }
            }
        }
    }

    /// Notes that every value was already there at a loop's test.
    pub fn note_held_at_test(&mut self, test: SiteId) {
        for taints in self.0.values_mut() {
            let held = |taint: &Taint| match *taint {
                Taint::Loaded { site, is_indirect, age: Age::Latest | Age::Earlier } => {
                    Some(Taint::Loaded { site, is_indirect, age: Age::HeldAtTest(test) })
                }
                _ => None,
            };
            let held = Vec::from_iter(taints.iter().filter_map(held));
            taints.extend(held);
        }
    }

    /// Notes that every value from this load was already there when the store executed.
    pub fn note_held_at_store(&mut self, site: SiteId, store: SiteId) {
        for taints in self.0.values_mut() {
            for is_indirect in [false, true] {
                let aged = |age| Taint::Loaded { site, is_indirect, age };
                if taints.contains(&aged(Age::Latest)) || taints.contains(&aged(Age::Earlier)) {
                    taints.insert(aged(Age::HeldAtStore(store)));
                }
            }
        }
    }
}
