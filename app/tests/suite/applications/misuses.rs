//! Mistakes in host code, from `hosts/misuses.py`. Each has a correct twin, which must be silent.

use serde_json::Value;

use super::{record, report};
use crate::support::{BUGS, Scratch, assert_says, fixture, message, repository, rows};

fn report_of(name: &str, variant: &str) -> Value {
    let scratch = Scratch::new().env("PYOPENCL_NO_CACHE", "1");
    let [python, host] = [fixture("pyopencl/bin/python"), repository("app/tests/hosts/misuses.py")];
    let program = [python.to_str().unwrap(), host.to_str().unwrap(), name, variant];
    let ran = record(&scratch, &[], &program);
    assert_eq!(ran.status, 0, "{}", ran.errors);
    report(&scratch)
}

/// Those of the program and of its launches, except about speed.
fn mistakes(report: &Value) -> Vec<&Value> {
    let owners = [report].into_iter().chain(rows(&report["launches"]));
    let kinds = [&BUGS[..], &["failed-call", "repeated-build", "layout-mismatch"]].concat();
    let findings = owners.flat_map(|owner| rows(&owner["findings"]));
    findings.filter(|finding| kinds.contains(&finding["kind"].as_str().unwrap())).collect()
}

#[track_caller]
fn assert_found(name: &str, kind: &str, words: &[&str]) -> Value {
    let report = report_of(name, "bug");
    let [finding] = mistakes(&report)[..] else { panic!("{:#?}", mistakes(&report)) };
    assert_eq!(finding["kind"], kind);
    assert_says(message(finding), words);
    assert_eq!(mistakes(&report_of(name, "fixed")), Vec::<&Value>::new());
    report
}

#[test]
fn a_buffer_is_read_where_nothing_wrote_it() {
    assert_found("half_written", "uninitialized-read", &["`out[64]`"]);
}

#[test]
fn an_access_goes_against_the_flags() {
    assert_found(
        "writes_read_only",
        "undefined-behavior",
        &["writes `out[0]`", "CL_MEM_READ_ONLY"],
    );
    assert_found("reads_write_only", "undefined-behavior", &["reads `in[0]`", "CL_MEM_WRITE_ONLY"]);
}

#[test]
fn a_kernel_writes_what_is_mapped() {
    assert_found("still_mapped", "undefined-behavior", &["`out`", "mapped for reading"]);
}

#[test]
fn one_memory_is_input_and_output() {
    assert_found("buffer_in_place", "race", &["share memory"]);
    assert_found("image_in_place", "undefined-behavior", &["image"]);
}

#[test]
fn the_source_of_a_pending_write_is_changed() {
    assert_found("changed_source", "undefined-behavior", &["changed"]);
}

#[test]
fn a_refused_call_is_shown_with_its_cause() {
    let words = ["100 items in groups of 64", "CL_INVALID_WORK_GROUP_SIZE", "no multiple"];
    assert_found("refused_launch", "failed-call", &words);
}

#[test]
fn repeated_builds_are_counted() {
    assert_found("rebuilt", "repeated-build", &["3 repeated builds"]);
}

#[test]
fn a_buffer_of_packed_structs_shows_the_kernels_layout() {
    let words = ["60 bytes", "32 bytes", "`kind` at 0", "`colour` at 16"];
    let report = assert_found("packed_struct", "layout-mismatch", &words);
    let launch = &report["launches"][0];
    assert_eq!(launch["arguments"]["gain"], "2.5");
    assert_says(launch["options"].as_str().unwrap(), &["-DLIGHTS=3"]);
}

#[test]
fn a_crash_before_any_call_is_called_a_crash() {
    let ran = record(&Scratch::new(), &[], &["sh", "-c", "kill -SEGV $$"]);
    assert_says(&ran.errors, &["crashed", "SIGSEGV"]);
    assert!(!ran.errors.contains("never loaded"), "{}", ran.errors);
}
