//! Turns a captured launch into an ordinary launch file, with its sources and inputs beside it.

mod arguments;
mod capture;
mod draft;
mod files;
mod sources;
#[cfg(test)]
mod tests;
mod values;

pub use capture::{FOLDER, Replay};
pub use draft::Draft;
pub use values::to_toml;
