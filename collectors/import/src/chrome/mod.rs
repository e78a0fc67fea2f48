//! Chrome trace JSON. The format only gives named slices on rows; which of them are kernels is a
//! convention of each producer.

mod assembly;
mod burst;
mod event;
mod intercept;
mod kineto;
mod non_finite;
mod openmp;
mod own;
mod slices;
mod stream;
mod write;
mod xla;

use assembly::Assembly;

pub use write::write_chrome;

use crate::Imported;
use crate::builder::Builder;
use crate::error::Problem;
use crate::source::Source;

pub fn read(source: &mut Source) -> Result<Imported, Problem> {
    let mut out = Builder::default();
    // Names of rows may come last, so nothing is interpreted until all has been read.
    let file = slices::read(source, &mut out)?;
    if own::wrote(&file) {
        own::add(file, &mut out);
        return Ok(out.finish().into());
    }
    let add = if intercept::wrote(&file) {
        intercept::add
    } else if openmp::wrote(&file) {
        openmp::add
    } else if xla::wrote(&file) {
        xla::add
    } else {
        kineto::add
    };
    let mut assembly = Assembly::new(&file, &mut out);
    add(&mut assembly);
    assembly.finish();
    out.timeline.origin = file.origin();
    let uptime = file.uptime();
    drop(file);
    if !out.has_launches() && !out.timeline.commands.is_empty() {
        out.note("No slice is marked as a kernel in a way that Lanescope knows. Was the profiler's timing of devices on?");
    }
    out.sort_tracks();
    Ok(Imported { uptime, ..out.finish().into() })
}
