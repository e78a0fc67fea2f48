//! The numbers behind each view.

mod banks;
mod grid;
mod request;
mod timeline;

pub use banks::SiteBanks;
pub use grid::Grid;
pub use request::{Columns, Mark, Request};
pub use timeline::{Cell, Timeline};
