//! Turns the events that each work-item recorded on its own into the steps of its group.
//!
//! The [`Regrouper`] puts a group's items in lock step. It walks the program's
//! [`lanescope_instrument::Flow`] with a set of active lanes, and takes one event from each at every
//! probe. Nothing here calls a driver.

mod events;
mod lockstep;
mod regrouper;
mod steps;

pub use regrouper::{FlowMismatch, Regrouper};
pub use steps::{DifferingCopy, Regrouped, Shape};
