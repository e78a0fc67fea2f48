//! Turns slices into commands. Each producer has its own convention for which slices are kernels.
//!
//! A producer's module has `is_producer`, which recognises its files, and one of two functions.
//! `add` turns the slices into commands. `translate` only rewrites them in PyTorch's terms.

mod arrows;
mod converter;
mod flaws;
mod intercept;
mod kineto;
mod openmp;
mod rocprof;
mod rocprofv3;
mod unitrace;
mod xla;

use converter::Converter;

use crate::builder::Builder;
use crate::imported::Imported;
use crate::slices::Slices;

type Add = fn(&mut Converter);

/// Finds the producer, and interprets the slices by its conventions.
pub fn interpret(mut file: Slices, mut out: Builder) -> Imported {
    let (producer, add): (_, Add) = if unitrace::is_producer(&file) {
        unitrace::translate(&mut file, &mut out);
        ("unitrace", kineto::add)
    } else if rocprof::is_producer(&file) {
        rocprof::translate(&mut file, &mut out);
        ("rocprof", kineto::add)
    } else if rocprofv3::is_producer(&file) {
        rocprofv3::translate(&mut file, &mut out);
        ("rocprofv3", kineto::add)
    } else if intercept::is_producer(&file) {
        ("the OpenCL Intercept Layer", intercept::add)
    } else if openmp::is_producer(&file) {
        ("LLVM's OpenMP runtime", openmp::add)
    } else if xla::is_producer(&file) {
        ("XLA", xla::add)
    } else {
        ("PyTorch (the default)", kineto::add)
    };
    tracing::info!("interpreting {} slices by the conventions of {producer}", file.slices.len());
    convert(file, out, add)
}

/// For a reader whose slices are in PyTorch's terms already.
pub fn interpret_translated(file: Slices, out: Builder) -> Imported {
    convert(file, out, kineto::add)
}

fn convert(mut file: Slices, mut out: Builder, add: Add) -> Imported {
    file.arrows.iter().for_each(|_| out.leave_out("ends of arrows"));
    flaws::set_aside(&mut file.slices, &mut out);
    file.zero = file.slices.iter().map(|slice| slice.start).min().unwrap_or(0);
    let mut converter = Converter::new(&file, &mut out);
    add(&mut converter);
    converter.finish();
    out.timeline.origin = file.origin();
    let uptime = file.uptime();
    drop(file);
    flaws::cut_overlong_kernels(&mut out);
    if !out.has_launches() && !out.timeline.commands.is_empty() {
        out.note("No slice is marked as a kernel in a way that Lanescope knows. Was the profiler's timing of devices on?");
    }
    out.sort_tracks();
    Imported { uptime, ..out.finish().into() }
}
