//! The `.lanes` file: what a trace holds, and how it is written and read.
//!
//! `docs/trace-format.md` specifies the bytes. This crate knows nothing of OpenCL or of any
//! hardware model.

mod address;
mod archive;
mod arguments;
mod atomic;
mod attachment;
mod batches;
mod code;
mod columns;
mod discarding_writer;
mod error;
mod extract;
mod fault;
mod geometry;
mod index_space;
mod journal;
mod lanes;
mod launch;
mod names;
mod object;
mod object_id;
mod passages;
mod private_copy;
mod recipe;
mod recorder;
mod scalar;
mod site;
mod steps;
pub mod sweep;
mod tables;
pub mod timeline;
mod values;

pub use address::Address;
pub use archive::Trace;
pub use arguments::{Alias, Component, Layout, Member};
pub use atomic::write_atomically;
pub use attachment::Attachment;
pub use code::{Allocation, Code, DoubleLiteral, Guard, Indirect, Work, WorkKind};
pub use error::Error;
pub use fault::{Fault, FaultKind, Mismatch, SamplerRule, Variable};
pub use geometry::Geometry;
pub use index_space::IndexSpace;
pub use journal::Journal;
pub use lanes::{Lanes, lanes_in};
pub use launch::{Gap, GapReason, Language, Launch, LaunchInfo, Parameter, Source, Timing};
pub use object::Object;
pub use object_id::ObjectId;
pub use passages::{Passage, Passages};
pub use recipe::{Recipe, Watch};
pub use recorder::Recorder;
pub use scalar::Scalar;
pub use site::{
    Access, BarrierKind, BranchKind, Feed, Fence, FileId, Location, Op, Order, Reach, Role, Site,
    SiteId, SiteKind, Space,
};
pub use steps::{Group, NewPatterns, PatternId, Snapshot, Step, Steps};
pub use sweep::Sweep;
pub use timeline::Timeline;
