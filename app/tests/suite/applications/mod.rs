//! `record` and `extract`, on the programs in `tests/hosts`.

mod endings;
mod launches;
mod libraries;
mod misuses;
mod timelines;

use lanescope_trace::{Timeline, Trace};
use serde_json::Value;

use crate::imports::of_kind;
use crate::support::{Ran, Scratch, checksum, repository};

/// A scratch folder with one of the programs as `./host`.
pub fn with_host(name: &str) -> Scratch {
    let scratch = Scratch::new();
    let libraries: &[_] = if name == "libraries" { &["-lclblast", "-lclFFT"] } else { &[] };
    let mut cc = scratch.command("cc");
    cc.arg(repository(&format!("app/tests/hosts/{name}.c"))).arg("-o").arg(scratch.path("host"));
    assert!(cc.args(libraries).args(["-lOpenCL", "-pthread"]).status().unwrap().success());
    scratch
}

/// Records `program` as `k.lanes`.
pub fn record(scratch: &Scratch, flags: &[&str], program: &[&str]) -> Ran {
    scratch.run(&[&["record", "-o", "k.lanes"], flags, &["--"], program].concat())
}

/// The same, and checks that the program prints and gives what it does on its own.
#[track_caller]
fn record_unchanged(scratch: &Scratch, flags: &[&str], program: &[&str]) -> Ran {
    let plain = scratch.command(program[0]).args(&program[1..]).output().unwrap();
    let complaints = String::from_utf8(plain.stderr).unwrap();
    assert!(!plain.stdout.is_empty(), "{program:?}: {complaints}");
    let ran = record(scratch, flags, program);
    assert_eq!(Some(ran.status), plain.status.code(), "{}", ran.errors);
    assert_eq!(ran.out.as_bytes(), plain.stdout);
    ran
}

fn report(scratch: &Scratch) -> Value {
    scratch.json(&["report", "k.lanes"])
}

fn timeline(scratch: &Scratch) -> Timeline {
    Trace::read(&scratch.path("k.lanes")).unwrap().timeline.unwrap()
}

/// The checksum of the buffer that a program printed on this line.
fn printed(ran: &Ran, line: usize) -> u32 {
    checksum(
        ran.out.lines().nth(line).unwrap().split_whitespace().map(|word| word.parse().unwrap()),
    )
}

/// Extracts a launch to `out/` and runs it: counts and outputs must be those of the recording.
#[track_caller]
fn assert_runs_again(scratch: &Scratch, name: &str) {
    let launch = format!("k.lanes@{name}");
    scratch.ok(&["extract", &launch, "-o", "out"]);
    scratch.ok(&["run", "out/launch.toml", "-o", "again.lanes"]);
    let [first, again] = [&launch, "again.lanes"]
        .map(|trace| scratch.json(&["report", trace])["launches"][0].take());
    assert!(first["totals"]["global.store.accesses"].as_u64() > Some(0));
    for key in ["global", "local", "totals", "lines", "outputs", "verified"] {
        assert_eq!(first[key], again[key], "{key}");
    }
}
