//! The numbers behind each view.

mod banks;
mod dataflow;
mod element;
mod grid;
mod histogram;
mod history;
mod lockstep;
mod memory;
mod readings;
mod request;
mod schedule;
mod snapshots;
mod tasks;
mod trail;

pub use banks::SiteBanks;
pub use dataflow::{Band, Cone, Dataflow, Edge, Interval, Link, Node, Tie};
pub use element::Element;
pub use grid::Grid;
pub use histogram::{Bin, Histogram};
pub use history::{Event, History, Stops};
pub use lockstep::{Cell, Lockstep};
pub use memory::{Sheet, Traffic};
pub use readings::{Probe, Readings, Visit};
pub use request::{Columns, Mark, Request};
pub use schedule::Schedule;
pub use snapshots::Contents;
pub use tasks::Tasks;
pub use trail::{Stripe, Trail};
