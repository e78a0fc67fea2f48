//! The numbers behind each view.

mod banks;
mod grid;
mod timeline;

pub use crate::banks::{Schedule, Touch};
pub use banks::{RequestBanks, SiteBanks};
pub use grid::Grid;
pub use timeline::{Cell, Timeline};
