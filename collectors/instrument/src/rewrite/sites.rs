//! The sites that the trace will list.

use lanescope_trace::{Op, Site, SiteId};

use crate::dataflow;
use crate::front::ast::{Kind, Node};
use crate::kernel::SiteNode;
use crate::program::Program;

#[derive(Default)]
pub struct Sites {
    list: Vec<Site>,
    /// The node that each site was made for.
    pub nodes: Vec<SiteNode>,
}

impl Sites {
    pub fn add(&mut self, site: Site, node: &Node) -> SiteId {
        self.list.push(site);
        self.nodes.push(SiteNode {
            id: node.id,
            span: node.span,
            is_call: node.is(Kind::CallExpr),
        });
        SiteId(self.list.len() as u32 - 1)
    }

    pub fn get_mut(&mut self, site: SiteId) -> &mut Site {
        &mut self.list[site.index()]
    }

    pub fn is_store(&self, site: SiteId) -> bool {
        self.list[site.index()].access().is_some_and(|access| access.op == Op::Store)
    }

    /// Returns the sites, in which each store lists the loads that can affect it.
    pub fn finish(mut self, program: &Program) -> Vec<Site> {
        let ids: Vec<_> = self.nodes.iter().map(|node| node.id).collect();
        dataflow::add_feeds(program, &mut self.list, &ids);
        self.list
    }
}
