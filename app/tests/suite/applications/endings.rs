//! Programs that crash, are stopped, or never reach a device.

use std::io::{BufRead, BufReader};
use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;

use super::{record, report, with_host};
use crate::support::{BINARY, Scratch, assert_says, bugs, checksum};

#[test]
fn a_crash_leaves_an_incomplete_trace() {
    let scratch = with_host("schedules");
    let cases: [(&[_], _); 2] = [
        (&["./host", "aborts"], "SIGABRT"),
        (&["sh", "-c", "./host aborts; exit $?"], "ended abruptly"),
    ];
    for (program, reason) in cases {
        assert_eq!(record(&scratch, &[], program).status, 128 + libc::SIGABRT);
        let report = report(&scratch);
        assert_says(report["timeline"]["incomplete"].as_str().unwrap(), &[reason]);
        assert_eq!(report["launches"][0]["outputs"]["a"], checksum(1..65));
    }
    assert_says(&scratch.ok(&["report", "k.lanes"]), &["Incomplete: host ("]);
}

#[test]
fn the_kernel_that_crashes_its_program_is_traced() {
    let scratch = with_host("schedules");
    assert_eq!(record(&scratch, &[], &["./host", "overruns"]).status, 128 + libc::SIGSEGV);
    assert_eq!(bugs(&report(&scratch)["launches"][0]["findings"]), [("out-of-bounds", 1)]);
}

#[test]
fn an_interrupt_reaches_the_program_and_the_private_folder_goes() {
    for signal in [libc::SIGINT, libc::SIGTERM] {
        let scratch = with_host("schedules");
        std::fs::create_dir(scratch.path("tmp")).unwrap();
        let folders = || std::fs::read_dir(scratch.path("tmp")).unwrap().map(Result::unwrap);
        // A shell that runs the tests in the background has them ignore SIGINT.
        let mut recorder = scratch.command_to_signal("env");
        recorder.args(["--default-signal", BINARY, "record", "-o", "k.lanes", "./host", "sleeps"]);
        let mut recorder =
            recorder.env("TMPDIR", scratch.path("tmp")).stdout(Stdio::piped()).spawn().unwrap();
        BufReader::new(recorder.stdout.take().unwrap()).read_line(&mut String::new()).unwrap();
        let modes: Vec<_> =
            folders().map(|folder| folder.metadata().unwrap().permissions().mode()).collect();

        // SAFETY: it takes only numbers.
        unsafe { libc::kill(recorder.id() as i32, signal) };
        assert_eq!(recorder.wait().unwrap().code(), Some(128 + signal));
        assert_eq!((modes, folders().count()), (vec![0o40700], 0));
        let report = report(&scratch);
        assert_eq!(report["timeline"]["incomplete"], "the program was interrupted");
        assert_eq!(report["launches"][0]["verified"], true);
    }
}

#[test]
fn an_interrupt_during_the_replays_keeps_the_timeline_and_fails() {
    let scratch = with_host("schedules");
    // The replay's preprocessor tells the test that it has begun, and then waits.
    let waiting =
        "case \"$*\" in *-dD*) touch \"$0.began\"; exec sleep 30;; esac; exec clang \"$@\"";
    scratch.write("slow", format!("#!/bin/sh\n{waiting}\n"));
    std::fs::set_permissions(scratch.path("slow"), PermissionsExt::from_mode(0o755)).unwrap();
    let mut recorder = scratch.command_to_signal("env");
    recorder.args(["--default-signal", BINARY, "record", "-o", "k.lanes", "./host", "once"]);
    let mut recorder = recorder.env("LANESCOPE_CLANG", scratch.path("slow")).spawn().unwrap();
    while !scratch.path("slow.began").exists() {
        assert!(recorder.try_wait().unwrap().is_none());
        std::thread::sleep(std::time::Duration::from_millis(5));
    }
    // SAFETY: it takes only numbers.
    unsafe { libc::kill(recorder.id() as i32, libc::SIGINT) };
    assert_eq!(recorder.wait().unwrap().code(), Some(128 + libc::SIGINT));
    assert_eq!(report(&scratch)["timeline"]["incomplete"], "the replays were interrupted");
}

#[test]
fn an_empty_recording_says_why() {
    let scratch = with_host("schedules");
    let ran = record(&scratch, &[], &["env", "-u", "OPENCL_LAYERS", "./host", "once"]);
    assert_says(&ran.errors, &["never loaded", "without this environment"]);
    assert_says(&record(&scratch, &[], &["./host", "nothing"]).errors, &["used OpenCL, but"]);
    assert_eq!((ran.status, record(&scratch, &[], &["sh", "-c", "exit 9"]).status), (0, 9));
    assert!(!scratch.path("k.lanes").exists());
}

#[test]
fn mistakes_are_refused_before_the_program_runs() {
    let scratch = Scratch::new();
    scratch.fails(&["record", "./absent"], &["cannot run ./absent"]);
    scratch.fails(&["record", "-o", "no/k.lanes", "touch", "ran"], &["there is no folder"]);
    scratch.fails(&["record", "--device", "abacus", "touch", "ran"], &["no device matches"]);
    assert_eq!(
        scratch.run(&["record", "--timeline-only", "--skip", "1", "touch", "ran"]).status,
        2
    );
    assert!(!scratch.path("ran").exists());
}

#[test]
fn a_replay_that_fails_costs_only_its_launch() {
    let scratch = with_host("schedules").env("LANESCOPE_CLANG", "absent-clang");
    assert_eq!(record(&scratch, &[], &["./host", "once"]).status, 0);
    let kernel = &report(&scratch)["kernels"][0];
    assert_eq!(kernel["count"], 1);
    assert_says(&kernel["untraced"].to_string(), &["cannot run `absent-clang`"]);
}
