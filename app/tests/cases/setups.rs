//! The drivers and clangs that the cases run with.

use crate::support::{Driver, Scratch, build_layer, fixture};

pub struct Setup {
    /// The first part of each test's name.
    pub name: &'static str,
    pub prepare: fn(Scratch) -> Scratch,
    /// The folders, and the cases as `FOLDER::NAME`, that do not run with it.
    pub left_out: &'static [&'static str],
    /// What the device's name must contain, to show that the right one ran.
    pub device: Option<&'static str>,
    /// Whether every count at every site must also equal PoCL's.
    pub must_match_pocl: bool,
}

/// `optional` has the features of OpenCL that only PoCL 7 offers.
const POCL: Setup = Setup {
    name: "pocl",
    prepare: |scratch| scratch,
    left_out: &["optional"],
    device: None,
    must_match_pocl: false,
};

/// Those whose names end in `_from_conda` are ignored, except by `make test-conda`.
pub const SETUPS: &[Setup] = &[
    POCL,
    Setup {
        name: "clang_14",
        prepare: |scratch| scratch.env("LANESCOPE_CLANG", "clang-14"),
        ..POCL
    },
    Setup {
        name: "clang_19",
        prepare: |scratch| scratch.env("LANESCOPE_CLANG", "clang-19"),
        ..POCL
    },
    Setup {
        name: "clang_23_from_conda",
        prepare: |scratch| {
            scratch.env("LANESCOPE_CLANG", fixture("clang23/bin/clang-23").to_str().unwrap())
        },
        ..POCL
    },
    Setup {
        name: "oclgrind",
        prepare: |scratch| scratch.on(Driver::Oclgrind),
        left_out: &[
            "optional",
            // Oclgrind is an interpreter, and would take many minutes over these million items.
            "advice",
            "counters::offset-read",
            // It lacks OpenCL C 3.0.
            "constructs::opencl3",
        ],
        device: Some("Oclgrind"),
        ..POCL
    },
    // Oclgrind as its users run it. It can execute only some of the instructions that its optimiser
    // produces.
    Setup {
        name: "oclgrind_optimised",
        prepare: |scratch| scratch.on(Driver::Oclgrind).env("OCLGRIND_BUILD_OPTIONS", ""),
        left_out: &["optional", "advice", "barriers", "constructs", "counters", "cuda", "flow"],
        device: Some("Oclgrind"),
        ..POCL
    },
    Setup {
        name: "rusticl",
        prepare: |scratch| scratch.on(Driver::Rusticl),
        left_out: &[
            "optional",
            // Rusticl has no `double`, so it cannot build these kernels as they are meant.
            "advice::double-literal",
            "constructs::positions",
            // It has too little local memory.
            "advice::too-much-local",
            // How often a group spins for another depends on timing, so the counts need not be PoCL's.
            "pitfalls::lock",
            "pitfalls::look-back",
        ],
        device: Some("rusticl"),
        must_match_pocl: true,
    },
    Setup {
        name: "pocl_7_from_conda",
        prepare: |scratch| scratch.on(Driver::Pocl7),
        left_out: &["advice", "counters", "flow"],
        ..POCL
    },
    // A GPU gets different instrumented code than a CPU does.
    #[cfg(target_os = "linux")]
    Setup {
        name: "pretend_gpu",
        prepare: |scratch| {
            let layer = build_layer(&scratch);
            let temporary = scratch.path("").display().to_string();
            scratch.env("OPENCL_LAYERS", &layer).env("TMPDIR", &temporary)
        },
        left_out: &["optional", "advice", "constructs", "flow", "language"],
        device: Some("Pretend GPU"),
        ..POCL
    },
];
