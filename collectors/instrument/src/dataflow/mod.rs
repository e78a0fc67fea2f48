//! Finds the loads that can affect each store. A trace has only addresses, so this is what connects
//! an item's reads to its writes.
//!
//! It is a taint analysis. Each private value carries the set of loads that it came from, down
//! every path and round each loop until nothing changes. It may find a dependence that no real run
//! has, but misses none within one item.

mod taint;
mod tree;
mod walker;

use std::collections::HashMap;

use lanescope_trace::{BranchKind, Feed, Site, SiteId, SiteKind};

use crate::front::ast::Id;
use crate::program::Program;
use taint::{State, Taints};
use walker::Walker;

/// Sets [`Site::feeds`] for each store and atomic. `nodes` has the node of each site.
pub fn add_feeds(program: &Program, sites: &mut [Site], nodes: &[Id]) {
    let mut by_node = HashMap::<_, Vec<_>>::new();
    for ((id, site), &node) in (0..).map(SiteId).zip(&*sites).zip(nodes) {
        by_node.entry(node).or_default().extend(site.access().map(|access| (id, access.op)));
    }
    let mut walker = Walker::new(program, &by_node);
    let numbered = (0..).map(SiteId).zip(&*sites).zip(nodes);
    let tests = numbered.filter(|((_, site), _)| site.kind == SiteKind::Branch(BranchKind::Loop));
    walker.tests = tests.map(|((id, _), &node)| (node, id)).collect();
    for function in program.functions.iter().filter(|function| function.is_entry) {
        walker.state = State(function.params().map(|param| (param.id, Taints::new())).collect());
        walker.function(function);
    }
    for (store, feeds) in walker.feeds_by_store() {
        let same_trip = |feed: &Feed| Some((feed.from, walker.same_trip(store, feed.from)?));
        sites[store.index()].same_trip = feeds.iter().filter_map(same_trip).collect();
        sites[store.index()].feeds = Some(feeds);
    }
}
