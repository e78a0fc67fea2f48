//! Launch files: TOML that names a kernel, with its sizes, arguments and variants.
//!
//! [`LaunchFile::resolve`] gives one launch as a [`LaunchSpec`], and [`inputs::make`] gives the
//! bytes that its arguments start with. Nothing here calls a driver.

mod error;
mod file;
pub mod guess;
pub mod inputs;

pub use error::Error;
pub use file::{Grid, LaunchFile, LaunchSpec};
