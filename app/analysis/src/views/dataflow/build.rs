//! Replays a group's accesses into values and the edges between them.

use foldhash::HashMap;
use lanescope_trace::{
    Access, Address, BarrierKind, BranchKind, Feed, Group, Launch, Op, Reach, Role, SiteId,
    SiteKind, Step,
};

use super::graph::{Dataflow, Edge, Interval, Link, Node};
use super::layout;
use crate::filter::StepFilter;
use crate::footprint::writes;
use crate::views::Element;
use crate::{Filter, Model, Witness};

/// The most reads, values and edges, in total. The steps after that are left out.
const MAX_SIZE: usize = 1 << 20;

struct Read {
    step: usize,
    node: usize,
    is_unordered: bool,
    is_used: bool,
}

struct Builder<'a> {
    launch: &'a Launch,
    flow: Dataflow,
    current: HashMap<Element, usize>,
    /// The reads so far, by site and item, in order.
    reads: HashMap<(SiteId, usize), Vec<Read>>,
    read_count: usize,
    /// By site and item: the step of its last store, or its last test of a loop, there.
    latest_steps: HashMap<(SiteId, usize), usize>,
    /// The first step of the current barrier interval.
    interval_start: usize,
    /// The feeds of a store for which the compiler recorded none: every load in the kernel.
    every_load: Vec<Feed>,
}

impl Dataflow {
    pub fn new(launch: &Launch, model: &Model, group: &Group, filter: &Filter) -> Self {
        let mut flow = build_graph(launch, model, group, filter);
        layout::place(&mut flow, launch);
        flow
    }
}

/// Each node's `row` is left as its depth within its interval. The layout turns that into a row.
fn build_graph(launch: &Launch, model: &Model, group: &Group, filter: &Filter) -> Dataflow {
    let mut builder = Builder::new(launch, group);
    let mut end = group.steps.start;
    for (index, step) in launch.steps.of(group) {
        let flow = &mut builder.flow;
        flow.is_truncated = builder.read_count + flow.nodes.len() + flow.edges.len() > MAX_SIZE;
        if flow.is_truncated {
            break;
        }
        end = index + 1;
        match launch.site(step.site).kind {
            SiteKind::Access(access) => builder.access(index, step, access),
            SiteKind::Barrier(BarrierKind::Collective | BarrierKind::Fence) => {}
            SiteKind::Barrier(_) => builder.end_interval(end),
            SiteKind::Branch(BranchKind::Loop) => builder.loop_test(index, step),
            _ => {}
        }
    }
    builder.end_interval(end);
    let mut flow = builder.finish();
    StepFilter::new(launch, model, filter).walk(group, |kept| {
        let first = flow.nodes.partition_point(|node| node.witness.step < kept.index);
        let at_step =
            flow.nodes[first..].iter_mut().take_while(|node| node.witness.step == kept.index);
        at_step.for_each(|node| node.is_wanted = kept.has(node.witness.item));
    });
    flow
}

impl<'a> Builder<'a> {
    fn new(launch: &'a Launch, group: &Group) -> Self {
        let flow = Dataflow {
            group: group.clone(),
            nodes: Vec::new(),
            edges: Vec::new(),
            glances: Vec::new(),
            intervals: Vec::new(),
            bands: Vec::new(),
            size: [0; 2],
            is_truncated: false,
            is_guessed: false,
        };
        let sites = (0..).map(SiteId).zip(&launch.sites);
        let loads =
            sites.filter(|(_, site)| site.access().is_some_and(|access| access.op != Op::Store));
        Self {
            launch,
            flow,
            current: HashMap::default(),
            reads: HashMap::default(),
            read_count: 0,
            latest_steps: HashMap::default(),
            interval_start: group.steps.start,
            every_load: loads
                .map(|(from, _)| Feed { from, steers: false, reach: Reach::Recent })
                .collect(),
        }
    }

    fn end_interval(&mut self, end: usize) {
        self.flow.intervals.push(Interval { steps: self.interval_start..end, rows: 0..0 });
        self.interval_start = end;
    }

    fn loop_test(&mut self, index: usize, step: Step) {
        self.latest_steps
            .extend(self.launch.steps.values(step).map(|(item, _)| ((step.site, item), index)));
    }

    fn access(&mut self, index: usize, step: Step, access: Access) {
        for (item, value) in self.launch.steps.values(step) {
            let address = Address(value);
            let witness = Witness { group: self.flow.group.index, step: index, item };
            let object = self.launch.object(address.object());
            let Some(object) = object.filter(|object| object.holds(address.offset(), access.span))
            else {
                continue;
            };
            let sources =
                if writes(access) { self.sources(step.site, witness) } else { Vec::new() };
            for covered in Element::covered(object, access, address) {
                let element = Element { object: address.object(), index: covered };
                let start = element.address(self.launch).offset() - address.offset();
                let is_whole = start >= 0
                    && access.components == 1
                    && start + i64::from(object.element_bytes) <= access.span.into();
                let keeps =
                    !is_whole || (access.op == Op::Atomic && access.role != Role::Overwrite);
                if access.op != Op::Store {
                    self.read(step.site, witness, element, access);
                }
                if writes(access) {
                    self.write(witness, element, access, &sources, keeps);
                }
            }
        }
    }

    fn add(&mut self, element: Element, witness: Witness, depth: Option<usize>) -> usize {
        let is_written = depth.is_some();
        let row = depth.unwrap_or(0);
        let node =
            Node { element, witness, is_written, is_wanted: false, row, column: 0.0, lasts_to: 0 };
        self.flow.nodes.push(node);
        self.current.insert(element, self.flow.nodes.len() - 1);
        self.flow.nodes.len() - 1
    }

    fn is_of_this_interval(&self, node: usize) -> bool {
        self.flow.nodes[node].witness.step >= self.interval_start
    }

    fn is_atomic(&self, node: usize) -> bool {
        let node = &self.flow.nodes[node];
        node.is_written
            && node.witness.site(self.launch).access().is_some_and(|access| access.op == Op::Atomic)
    }

    fn read(&mut self, site: SiteId, witness: Witness, element: Element, access: Access) {
        let known = self.current.get(&element).copied();
        let node = known.unwrap_or_else(|| self.add(element, witness, None));
        let source = &self.flow.nodes[node];
        let is_unordered = source.is_written
            && source.witness.item != witness.item
            && self.is_of_this_interval(node)
            && access.op != Op::Atomic;
        let read =
            Read { step: witness.step, node, is_unordered, is_used: access.op == Op::Atomic };
        self.reads.entry((site, witness.item)).or_default().push(read);
        self.read_count += 1;
    }

    /// The edges into the value that the witness writes. Their `to` is not set yet.
    fn sources(&mut self, site: SiteId, witness: Witness) -> Vec<Edge> {
        let known = self.launch.site(site).feeds.as_ref();
        self.flow.is_guessed |= known.is_none();
        let previous = self.latest_steps.insert((site, witness.item), witness.step);
        let mut edges = Vec::new();
        for feed in known.unwrap_or(&self.every_load) {
            let Some(reads) = self.reads.get_mut(&(feed.from, witness.item)) else { continue };
            let latest = reads.last().map_or(0, |read| read.step);
            let from = match feed.reach {
                _ if known.is_none() => previous.unwrap_or(0).max(self.interval_start),
                Reach::Latest => latest,
                Reach::Recent => previous.unwrap_or(0).min(latest),
                Reach::All => 0,
            };
            let test = self.launch.site(site).same_trip.get(&feed.from);
            let trip_start = test.and_then(|&test| self.latest_steps.get(&(test, witness.item)));
            let from = from.max(trip_start.copied().unwrap_or(0));
            let link = if feed.steers { Link::Steers } else { Link::Value };
            for read in reads.iter_mut().rev().take_while(|read| read.step >= from) {
                read.is_used = true;
                edges.push(Edge { to: 0, from: read.node, link, is_unordered: read.is_unordered });
            }
        }
        edges
    }

    /// `keeps` says whether the element's old value is part of its new one.
    fn write(
        &mut self,
        witness: Witness,
        element: Element,
        access: Access,
        sources: &[Edge],
        keeps: bool,
    ) {
        let old = self.current.get(&element).copied();
        // Atomics have no defined order, so all those on an element in one interval make one value.
        let shared = old.filter(|&old| {
            access.op == Op::Atomic && self.is_atomic(old) && self.is_of_this_interval(old)
        });
        let to = shared.unwrap_or_else(|| {
            let earlier = sources.iter().map(|edge| edge.from).chain(old);
            let depth = earlier
                .filter(|&node| self.is_of_this_interval(node))
                .map(|node| self.flow.nodes[node].row)
                .max();
            self.add(element, witness, Some(depth.unwrap_or(0) + 1))
        });
        let kept = old.filter(|_| keeps).map(|from| Edge {
            to,
            from,
            link: Link::Value,
            is_unordered: false,
        });
        let edges = sources.iter().map(|&edge| Edge { to, ..edge }).chain(kept);
        self.flow.edges.extend(edges.filter(|edge| edge.from != to));
    }

    fn finish(mut self) -> Dataflow {
        self.flow.edges.sort_unstable();
        self.flow.edges.dedup_by_key(|edge| (edge.to, edge.from));
        let intervals = &self.flow.intervals;
        let mut idle = Vec::new();
        for (&(_, item), reads) in &self.reads {
            for read in reads.iter().filter(|read| !read.is_used) {
                let interval =
                    intervals.partition_point(|interval| interval.steps.end <= read.step);
                idle.push((interval, item, read.node));
            }
        }
        idle.sort_unstable();
        idle.dedup();
        for reads in idle.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
            if let [(interval, _, first), (.., second)] = *reads {
                self.flow.glances.push(([first, second], interval));
            }
        }
        self.flow
    }
}
