//! Checks that run inside the kernel and emit no events: what they are, and the analyses that decide
//! where one is needed. `rewrite/checks` puts them in.

pub mod alignment;
mod assigned;
pub mod bindings;
pub mod carriers;
pub mod handles;
pub mod indices;
mod list;
pub mod plan;
pub mod private;
pub mod roots;

pub use list::{Checks, PRIVATE_OFFSET_BITS};
