//! What is worked out about whole programs: recorded ones, and timelines made up for the arithmetic.

mod arithmetic;
mod examples;
mod ranking;
mod schedules;
pub mod wall_time;

use serde_json::Value;

use crate::support::{Scratch, repository, rows};

/// A scratch folder with a C program as `./host`.
pub fn with_program(source: &str) -> Scratch {
    let scratch = Scratch::new();
    let mut cc = scratch.command("cc");
    cc.arg(repository(source)).args(["-o", "host", "-lOpenCL", "-pthread"]);
    assert!(cc.status().unwrap().success());
    scratch
}

/// Records `./host` as `k.lanes`, and gives its output and the report. Words that start with `--`
/// are for `record`.
#[track_caller]
fn record(scratch: &Scratch, words: &str) -> (String, Value) {
    let (flags, arguments): (Vec<_>, Vec<_>) =
        words.split(' ').partition(|word| word.starts_with("--"));
    let out = scratch.ok(&[
        &["record", "-o", "k.lanes"],
        &flags[..],
        &["--", "./host"],
        &arguments,
    ]
    .concat());
    (out, scratch.json(&["report", "k.lanes", "--per-command"]))
}

/// Sorted.
fn kinds(findings: &Value) -> Vec<&str> {
    let mut kinds: Vec<_> =
        rows(findings).iter().map(|finding| finding["kind"].as_str().unwrap()).collect();
    kinds.sort_unstable();
    kinds
}

fn launches(report: &Value) -> Vec<&Value> {
    rows(&report["timeline"]["per_command"])
        .iter()
        .filter(|command| command["kind"] == "launch")
        .collect()
}
