//! The results of instrumenting.

use std::cell::Cell;
use std::collections::BTreeMap;

use lanescope_trace::{Gap, Location, Object, ObjectId, Parameter, Site, Source, Space};

use crate::abi::Control;
use crate::front::ast::Id;
use crate::front::tokens::Span;
use crate::{Categories, Checks, Flow, Probe, Type};

#[non_exhaustive]
pub struct Instrumented {
    /// OpenCL C without includes or macros of the user's. Each kernel has three more parameters,
    /// described in [`crate::abi`].
    pub source: String,
    pub sources: Vec<Source>,
    pub kernels: Vec<Kernel>,
    pub sites: Vec<Site>,
    pub functions: Vec<Flow>,
    pub labels: usize,
    pub phases: Vec<String>,
    pub gaps: Vec<Gap>,
    /// Accesses whose bounds are checked, but which annotations may keep out of the trace.
    pub unrecorded: Vec<(Probe, Location)>,
    /// Loops that an item leaves early after [`crate::abi::PATIENCE`] out-of-bounds accesses. The
    /// loop's probe then reports a fault.
    pub loops: Vec<(Probe, Location)>,
    /// Accesses that cannot be suppressed when out of bounds, because the [`crate::Target`] has no
    /// room for a sink in their space.
    pub unsuppressed: Vec<(Probe, Space)>,
    /// A lowered kernel's shuffles, votes and barriers of a warp. One reports a fault if its threads
    /// should have met others at a different call.
    pub exchanges: Vec<(Probe, Location)>,
    /// Probes whose event is not stored when it has this value. For a test, a lane has that outcome unless its
    /// next event is the probe's. A barrier has no other value. It is empty unless the [`crate::Target`] asks for it.
    pub implied: BTreeMap<Probe, i64>,
    pub checks: Checks,
    pub control: Control,
    /// By site.
    pub(crate) site_nodes: Vec<SiteNode>,
}

impl Instrumented {
    /// The last site of the access that has this probe, which for an update is the store.
    pub fn access_of(&self, probe: Probe) -> Option<&Site> {
        let found = Cell::new(None);
        let is_it = |flow: &Flow| {
            if let Flow::Access { probe: own, sites, .. } = flow
                && *own == probe
            {
                found.set(sites.last().copied());
            }
            found.get().is_some()
        };
        self.functions.iter().find(|flow| flow.any(&is_it))?;
        Some(&self.sites[found.get()?.index()])
    }
}

/// The part of the syntax tree that a site was made for.
#[derive(Clone, Copy)]
pub(crate) struct SiteNode {
    pub id: Id,
    pub span: Span,
    pub is_call: bool,
}

#[non_exhaustive]
pub struct Kernel {
    pub name: String,
    pub params: Vec<Param>,
    /// The three expressions of its `reqd_work_group_size`.
    pub required_local: Option<[String; 3]>,
    /// The buffers, images and arrays, by id. Those passed as arguments have no size yet.
    pub objects: Vec<Object>,
    /// Its index in [`Instrumented::functions`].
    pub function: usize,
    /// What is recorded outside any annotation.
    pub records: Categories,
}

pub struct Param {
    pub name: String,
    /// The type as the source spells it.
    pub declared: String,
    pub kind: ParamKind,
    pub(crate) read_only: bool,
    /// Whether it can change which addresses are accessed.
    pub(crate) steers: bool,
}

impl Param {
    /// The parameter as a trace stores it.
    pub fn summary(&self) -> Parameter {
        let object = match self.kind {
            ParamKind::Pointer { object, .. } | ParamKind::Image { object, .. } => Some(object),
            _ => None,
        };
        Parameter {
            name: self.name.clone(),
            object,
            read_only: self.read_only,
            steers: self.steers,
        }
    }
}

pub enum ParamKind {
    Pointer {
        space: Space,
        element: Type,
        object: ObjectId,
    },
    /// `kind` is the type's name, such as `image2d_t`.
    Image {
        kind: String,
        object: ObjectId,
    },
    Sampler,
    Value(Type),
    /// A pipe or a queue.
    Unsupported,
}
