//! Chrome trace JSON: named slices on rows.

mod event;
mod non_finite;
mod own;
mod parallel;
mod raw_strings;
mod reader;
mod rows;
mod stream;
mod write;

pub use write::write_chrome;

use crate::builder::Builder;
use crate::error::FileProblem;
use crate::imported::Imported;
use crate::producers;
use crate::source::Source;

pub fn read(source: &mut Source) -> Result<Imported, FileProblem> {
    let mut out = Builder::default();
    // Names of rows may come last, so nothing is interpreted until all has been read.
    let file = reader::read(source, &mut out)?;
    if own::is_producer(&file) {
        tracing::info!("the file was exported by Lanescope");
        own::add(file, &mut out);
        return Ok(out.finish().into());
    }
    Ok(producers::interpret(file, out))
}
