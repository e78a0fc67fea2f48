//! The state of the walk along a kernel's paths, and what a load, a store or a jump does to it.

use std::collections::{BTreeMap, HashMap};

use lanescope_trace::{Feed, Op, Reach, SiteId};

use super::taint::{Age, State, Taint, Taints, as_indirect, pointees};
use crate::front::ast::{Id, Kind, Node};
use crate::front::types::Types;
use crate::program::Program;

/// How many taints to visit before giving up on a kernel. Nested loops multiply the work.
const MAX_EFFORT: usize = 2_000_000;

#[derive(Clone, Copy, PartialEq)]
pub enum Jump {
    Break,
    Continue,
    Return,
}

pub struct Walker<'a> {
    pub program: &'a Program<'a>,
    pub types: &'a Types,
    /// The access sites of each node.
    sites: &'a HashMap<Id, Vec<(SiteId, Op)>>,
    pub state: State,
    /// The slots of the conditions that lead here, outermost first.
    conditions: Vec<Id>,
    /// The states of the jumps whose targets have not been reached yet.
    pub jumps: Vec<(Jump, State)>,
    /// The state that jumps bring to each `goto` label, and to the cases of each switch.
    pub arrivals: HashMap<Id, State>,
    pub switch: Id,
    /// The current call. Its id is the slot of its result.
    pub call: Option<Id>,
    pub loops: usize,
    pub effort: usize,
    stored: BTreeMap<SiteId, Taints>,
    /// The site of each loop's condition.
    pub tests: HashMap<Id, SiteId>,
    /// Those of the loops around the current node, outermost first.
    pub enclosing_tests: Vec<SiteId>,
    tests_around_stores: HashMap<SiteId, Vec<SiteId>>,
}

impl<'a> Walker<'a> {
    pub fn new(program: &'a Program<'a>, sites: &'a HashMap<Id, Vec<(SiteId, Op)>>) -> Self {
        Self {
            program,
            types: &program.types,
            sites,
            state: State::default(),
            conditions: Vec::new(),
            jumps: Vec::new(),
            arrivals: HashMap::new(),
            switch: Id::default(),
            call: None,
            loops: 0,
            effort: 0,
            stored: BTreeMap::new(),
            tests: HashMap::new(),
            enclosing_tests: Vec::new(),
            tests_around_stores: HashMap::new(),
        }
    }

    /// The loads that can affect each store. It is empty if the walk gave up.
    pub fn feeds_by_store(&self) -> impl Iterator<Item = (SiteId, Vec<Feed>)> {
        let known = self.stored.iter().filter(|_| !self.has_given_up());
        known.map(|(&store, taints)| (store, feeds(store, taints)))
    }

    /// The test of the innermost loop around the store that no value from this load gets past, on its way there.
    pub fn same_trip(&self, store: SiteId, load: SiteId) -> Option<SiteId> {
        let gets_past = |test, is_indirect| {
            self.stored[&store].contains(&Taint::Loaded {
                site: load,
                is_indirect,
                age: Age::HeldAtTest(test),
            })
        };
        self.tests_around_stores[&store]
            .iter()
            .copied()
            .rfind(|&test| !gets_past(test, false) && !gets_past(test, true))
    }

    pub fn has_given_up(&self) -> bool {
        self.effort > MAX_EFFORT
    }

    /// A copy of the state, for another path to start from.
    pub fn fork(&mut self) -> State {
        self.effort += self.state.size();
        self.state.clone()
    }

    /// The taints of the conditions that lead here.
    pub fn path(&self) -> Taints {
        self.state.of(&self.conditions)
    }

    fn sites_of(&self, node: Id, skipped: Op) -> Vec<SiteId> {
        let sites = self.sites.get(&node).into_iter().flatten();
        sites.filter(|&&(_, op)| op != skipped).map(|&(site, _)| site).collect()
    }

    /// Executes the node's loads and atomics, and returns the taints of their results.
    fn load(&mut self, node: Id) -> Taints {
        let sites = self.sites_of(node, Op::Store);
        self.effort += sites.len() * self.state.0.len();
        sites.iter().for_each(|&site| self.state.reload(site));
        let fresh = |site| Taint::Loaded { site, is_indirect: false, age: Age::Latest };
        sites.into_iter().map(fresh).collect()
    }

    /// Notes that these taints reach the node's stores and atomics.
    fn store(&mut self, node: Id, taints: &Taints) {
        for store in self.sites_of(node, Op::Load) {
            self.tests_around_stores.entry(store).or_insert_with(|| self.enclosing_tests.clone());
            let stored = self.stored.entry(store).or_default();
            stored.extend(taints);
            if self.loops > 0 || self.call.is_some() {
                for feed in feeds(store, stored) {
                    self.effort += self.state.0.len();
                    self.state.note_held_at_store(feed.from, store);
                }
            }
        }
    }

    /// Walks code that a condition controls. If a path jumps out of that code, what follows depends
    /// on the condition too.
    pub fn under_condition(&mut self, slot: Id, condition: &Taints, run: impl FnOnce(&mut Self)) {
        let waiting = self.jumps.len();
        self.state.0.insert(slot, as_indirect(condition));
        self.conditions.push(slot);
        run(self);
        self.conditions.pop();
        let taints = self.state.take(slot);
        if let Some(&outer) = self.conditions.last().filter(|_| self.jumps.len() > waiting) {
            self.state.add(outer, taints);
        }
    }

    /// Walks both arms from the same state, and merges the results. A missing arm does nothing.
    pub fn either(
        &mut self,
        first: Option<&Node>,
        second: Option<&Node>,
        run: impl Fn(&mut Self, &Node),
    ) {
        let mut other = self.fork();
        first.into_iter().for_each(|arm| run(self, arm));
        std::mem::swap(&mut self.state, &mut other);
        second.into_iter().for_each(|arm| run(self, arm));
        self.state.join(other);
    }

    /// Walks code, and then merges in the paths that left it by this kind of jump.
    pub fn catch_jumps(&mut self, kind: Jump, run: impl FnOnce(&mut Self)) {
        let waiting = self.jumps.len();
        run(self);
        for (_, state) in self.jumps.extract_if(waiting.., |(jump, _)| *jump == kind) {
            self.state.join(state);
        }
    }

    pub fn jump(&mut self, kind: Jump) {
        self.jumps.push((kind, std::mem::take(&mut self.state)));
    }

    pub fn read_at(&mut self, place: &Node, address: &Taints) -> Taints {
        self.read_into(Taints::new(), place, address)
    }

    /// `held` and the address may come from an earlier execution of this same load.
    pub fn read_into(&mut self, mut held: Taints, place: &Node, address: &Taints) -> Taints {
        held.extend(self.state.of(&pointees(address)));
        held.extend(as_indirect(address));
        self.state.add(Id::default(), held);
        let loaded = self.load(place.id);
        let mut all = self.state.take(Id::default());
        all.extend(loaded);
        all
    }

    /// Returns the taints of what was written, including those of its address and its conditions.
    pub fn write_at(&mut self, place: &Node, address: &Taints, mut taints: Taints) -> Taints {
        taints.extend(self.path());
        taints.extend(as_indirect(address));
        let is_whole = place.without_parens().is(Kind::DeclRefExpr);
        for variable in pointees(address) {
            if is_whole {
                self.state.take(variable);
            }
            self.state.add(variable, taints.clone());
        }
        self.store(place.id, &taints);
        taints
    }
}

fn feeds(store: SiteId, taints: &Taints) -> Vec<Feed> {
    let mut all = Vec::new();
    for taint in taints {
        let Taint::Loaded { site, is_indirect, age: Age::Latest | Age::Earlier } = *taint else {
            continue;
        };
        let has = |age| taints.contains(&Taint::Loaded { site, is_indirect, age });
        let reach = match (has(Age::Earlier), has(Age::HeldAtStore(store))) {
            (false, _) => Reach::Latest,
            (true, false) => Reach::Recent,
            (true, true) => Reach::All,
        };
        all.push(Feed { from: site, steers: is_indirect, reach });
    }
    all.dedup();
    all
}
