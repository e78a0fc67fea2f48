//! The numbers behind each view.

mod banks;
mod counters;
mod dataflow;
mod defaults;
mod element;
mod grid;
mod grid_values;
mod histogram;
mod history;
mod lockstep;
mod memory;
mod readings;
mod request;
mod schedule;
mod slices;
mod snapshots;
mod tasks;
mod trail;

pub use banks::SiteBanks;
pub use counters::counter_columns;
pub use dataflow::{Band, Cone, Dataflow, Edge, Interval, Link, Node, Tie};
pub use defaults::{costliest_request, longest_traced_launch, most_useful_measure, worst_launch};
pub use element::Element;
pub use grid::Grid;
pub use grid_values::{GridValues, Level};
pub use histogram::{Bin, Histogram};
pub use history::{Event, History, Stops};
pub use lockstep::{Cell, Lockstep};
pub use memory::{Sheet, Traffic};
pub use readings::{Probe, Readings, Visit};
pub use request::{Columns, Mark, Request};
pub use schedule::Schedule;
pub use slices::{Matches, SliceSum, Slices};
pub use snapshots::Contents;
pub use tasks::Tasks;
pub use trail::{Stripe, Trail};
