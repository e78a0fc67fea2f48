//! `import`, comparing programs, and exports for other tools. The files are in `tests/timelines`,
//! and the expected times are worked out from their text.

mod amd_and_intel;
mod arguments;
mod chrome;
mod comparing;
mod damage;
mod exports;
mod flaws;
mod merging;
mod nsight;
mod perfetto;
mod runtimes;

use std::io::Write;

use lanescope_trace::timeline::{Command, CommandKind, Sample};
use lanescope_trace::{Timeline, Trace};
use serde_json::{Value, json};

use crate::support::{Scratch, fixture, repository, rows};

const SAMPLES: [&str; 9] = [
    "kineto.json",
    "intercept.json",
    "jax.json",
    "jax-gpu.json",
    "openmp.json",
    "rocprof.json",
    "unitrace.json",
    "tasks.prv",
    "starpu.trace",
];

/// A scratch folder with the samples.
fn samples() -> Scratch {
    let scratch = Scratch::new();
    for name in SAMPLES.into_iter().chain(["tasks.pcf", "tasks.row"]) {
        scratch.write(name, sample(name));
    }
    scratch
}

fn sample(name: &str) -> String {
    std::fs::read_to_string(repository("app/tests/timelines").join(name)).unwrap()
}

/// Runs a script of `tests/timelines`, and returns what it printed.
#[track_caller]
fn python(scratch: &Scratch, script: &str, words: &[&str]) -> Vec<u8> {
    let mut python = scratch.command(fixture("python").join("bin/python"));
    let script = repository("app/tests/timelines").join(script);
    let output = python.arg(script).args(words).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

/// The samples in binary formats, which Perfetto's and SQLite's own libraries write.
pub const BINARY_SAMPLES: [&str; 3] = ["rocprofv3.pftrace", "clocks.pftrace", "nsight.sqlite"];

pub fn binary_samples() -> Scratch {
    let scratch = Scratch::new();
    python(&scratch, "binary.py", &[]);
    scratch
}

/// The one command of this name.
#[track_caller]
fn named<'a>(timeline: &'a Timeline, name: &str) -> &'a Command {
    let found: Vec<_> = timeline.commands.iter().filter(|command| &*command.name == name).collect();
    assert_eq!(found.len(), 1, "{name}");
    found[0]
}

/// The start and end of a command's call.
fn called(command: &Command) -> Option<(u64, u64)> {
    command.call.map(|(_, span)| (span.start, span.end))
}

/// The name, times and values of each counter.
fn counters(timeline: &Timeline) -> Vec<(&str, Vec<(u64, f64)>)> {
    let points = |samples: &[Sample]| samples.iter().map(|at| (at.time, at.value)).collect();
    timeline.counters.iter().map(|counter| (&*counter.name, points(&counter.samples))).collect()
}

fn gzipped(text: &str) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
    encoder.write_all(text.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

/// Imports the files as `k.lanes`.
#[track_caller]
fn import(scratch: &Scratch, files: &[&str]) -> Timeline {
    scratch.ok(&[&["import", "-o", "k.lanes"], files].concat());
    Trace::read(&scratch.path("k.lanes")).unwrap().timeline.unwrap()
}

/// The name, count and total of each kernel in the file's report.
#[track_caller]
fn kernels(scratch: &Scratch, file: &str) -> Value {
    let report = scratch.json(&["report", file]);
    rows(&report["kernels"])
        .iter()
        .map(|row| json!([row["name"], row["count"], row["total_ns"]]))
        .collect()
}

pub fn of_kind(timeline: &Timeline, kind: CommandKind) -> Vec<&Command> {
    timeline.commands.iter().filter(|command| command.kind == kind).collect()
}

/// The device, bytes, start and end of each run of this kind.
fn runs(timeline: &Timeline, kind: CommandKind) -> Vec<(&str, u64, u64, u64)> {
    let described = of_kind(timeline, kind).into_iter().filter_map(|command| {
        let device = timeline.track(command.queue?).device?;
        let run = command.run?;
        Some((&*timeline.devices[device.index()], command.bytes, run.start, run.end))
    });
    described.collect()
}

/// A made-up profile in PyTorch's form. Each slice is its category, name, stream, start and duration.
fn profile(slices: &[(&str, &str, u32, u64, u64)]) -> String {
    let event = |&(cat, name, tid, ts, dur): &(&str, &str, u32, u64, u64)| {
        let args = if cat == "gpu_memcpy" { json!({ "bytes": 1000 }) } else { json!({}) };
        json!({ "ph": "X", "cat": cat, "name": name, "pid": 0, "tid": tid, "ts": ts, "dur": dur, "args": args })
    };
    json!({ "traceEvents": slices.iter().map(event).collect::<Value>() }).to_string()
}

/// A scratch folder with these scenes of `hosts/schedules.c`, each recorded as `SCENE.lanes`.
#[cfg(target_os = "linux")]
fn recorded(scenes: &[&str]) -> Scratch {
    let scratch = crate::applications::with_host("schedules");
    for scene in scenes {
        let ran = scratch.run(&["record", "-o", &format!("{scene}.lanes"), "--", "./host", scene]);
        assert!(ran.errors.contains("Wrote"), "{}", ran.errors);
    }
    scratch
}
