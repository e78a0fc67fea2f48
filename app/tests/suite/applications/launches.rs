//! A replay must give what the program itself got, wherever its source and arguments came from.

use lanescope_trace::timeline::{CommandKind, Tracing};
use serde_json::{Value, json};

use super::{
    assert_runs_again, of_kind, printed, record, record_unchanged, report, timeline, with_host,
};
use crate::support::{
    ONE_WARP, Scratch, assert_says, at_line, checksum, fixture, kernel, rows, total,
};

#[track_caller]
fn replayed(scene: &str) -> (Scratch, Value) {
    let scratch = with_host("launches");
    let ran = record_unchanged(&scratch, &[], &["./host", scene]);
    let launch = report(&scratch)["launches"][0].take();
    assert_eq!(launch["verified"], true, "{}", ran.errors);
    assert_eq!(launch["outputs"]["out"], printed(&ran, 0));
    assert_runs_again(&scratch, "0");
    (scratch, launch)
}

fn read(scratch: &Scratch, name: &str) -> String {
    std::fs::read_to_string(scratch.path(name)).unwrap()
}

#[test]
fn values_keep_every_bit() {
    let (scratch, launch) = replayed("values");
    assert_eq!(total(&launch, "local.store.bytes"), 64 * 4);
    assert_says(
        &read(&scratch, "out/launch.toml"),
        &[
            "s = { tag = -3, scale = 0.1, pair = [4, 5] }",
            "scratch = { len = 64 }",
            "absent = \"null\"",
        ],
    );
}

#[test]
fn buffers_that_overlap_still_do() {
    let (_, launch) = replayed("aliases");
    let expected = (0..64).map(|i| 1000 + i).chain((0..64).map(|i| 64 + i + 1000 + i));
    assert_eq!(launch["outputs"]["out"], checksum(expected));
    assert_eq!(crate::support::bugs(&launch["findings"]), []);
}

#[test]
fn images_and_samplers_are_captured_and_numpy_reads_them() {
    let (scratch, _) = replayed("images");
    let script =
        "import numpy; a = numpy.load('out/picture.npy'); print(a.dtype, a.shape, a[3, 7, 2])";
    let output =
        scratch.command(fixture("pyopencl").join("bin/python")).args(["-c", script]).output();
    assert_eq!(output.unwrap().stdout, b"uint8 (4, 8, 4) 126\n");
}

#[test]
fn included_files_are_kept_as_they_were_at_the_build() {
    let (_, launch) = replayed("includes");
    assert_eq!(launch["outputs"]["out"], checksum((0..64).map(|i| if i < 16 { i } else { 3 * i })));
    assert_eq!(at_line(&launch, "part.h", 2, "global.load.accesses"), 48);
    assert_eq!(at_line(&launch, "includes.cl", 3, "global.store.accesses"), 48);
}

#[test]
fn linked_units_keep_their_own_macros() {
    let (_, launch) = replayed("linked");
    assert_eq!(launch["outputs"]["out"], checksum([5 + 20 + 100].into_iter().chain(1..64)));
}

#[test]
fn units_that_would_change_when_joined_are_not_replayed() {
    let ran = record_unchanged(&with_host("launches"), &[], &["./host", "unfaithful"]);
    assert_says(&ran.errors, &["0 traced", "include step.h with different values of `STEP`"]);
}

#[test]
fn a_header_that_a_macro_names_is_found_where_it_lies() {
    assert_eq!(replayed("computed").1["outputs"]["out"], checksum([12; 64]));
}

#[test]
fn a_binary_is_traced_only_if_its_source_was_seen() {
    let scratch = with_host("launches");
    record_unchanged(&scratch, &[], &["sh", "-c", "./host saves-binary && ./host loads-binary"]);
    assert_eq!(report(&scratch)["launches"][0]["outputs"]["out"], checksum((0..64).map(|i| 7 * i)));

    let ran = record_unchanged(&scratch, &[], &["./host", "loads-binary"]);
    assert_says(&ran.errors, &["`cached` was not traced", "binary whose source was not seen"]);
    let timeline = timeline(&scratch);
    let [launch] = of_kind(&timeline, CommandKind::Launch)[..] else { panic!() };
    assert!(launch.run.is_some() && matches!(launch.tracing, Tracing::Failed(_)));
    scratch.fails(&["extract", "k.lanes", "-o", "out"], &["only a timeline"]);
}

#[test]
fn shared_memory_is_replayed_unless_it_holds_pointers() {
    let (scratch, launch) = replayed("shared");
    assert_eq!(launch["outputs"]["out"], checksum(500..564));
    let report = report(&scratch);
    let chased = rows(&report["kernels"]).iter().find(|row| row["name"] == "chased").unwrap();
    assert_eq!(
        chased["untraced"],
        json!(["its argument `in` holds pointers into shared virtual memory"])
    );
}

#[test]
fn inputs_are_kept_only_up_to_the_limit() {
    const SECRET: u32 = 0x5ec4e7;
    let scratch = with_host("launches");
    let holds = |first: u32| {
        let bytes = [first.to_le_bytes(), [0; 4]].concat();
        std::fs::read(scratch.path("k.lanes")).unwrap().windows(8).any(|window| window == bytes)
    };
    let holds_output = || {
        let trace = lanescope_trace::Trace::read(&scratch.path("k.lanes")).unwrap();
        trace.launches[0].objects.iter().any(|object| object.contents.is_some())
    };
    let cases: [(&[_], _, _); 3] = [
        (&[], "", [true; 2]),
        (&["--input-limit", "1"], "`large`", [false, true]),
        (&["--no-inputs"], "`out`, `large`", [false; 2]),
    ];
    for (index, (flags, omitted, kept)) in cases.into_iter().enumerate() {
        record(&scratch, flags, &["./host", "sizes"]);
        assert_eq!(
            report(&scratch)["launches"][0]["outputs"]["out"],
            checksum(SECRET..SECRET + 64)
        );
        assert_eq!([holds(SECRET), holds_output()], kept, "{flags:?}");
        let folder = index.to_string();
        let said = scratch.run(&["extract", "k.lanes", "-o", &folder]).errors;
        assert_eq!(
            said.contains(&format!("lacks the contents of {omitted},")),
            !omitted.is_empty(),
            "{said}"
        );
        assert_eq!(
            ["large", "out"].map(|name| scratch.path(&format!("{folder}/{name}.npy")).exists()),
            kept
        );
    }
    scratch.ok(&["run", "2/launch.toml"]);
    assert_eq!(
        scratch.json(&["report", "launch.lanes"])["launches"][0]["outputs"]["out"],
        checksum([0; 64])
    );
}

#[test]
fn extract_replaces_nothing_and_stays_in_its_folder() {
    let scratch = with_host("launches");
    record(&scratch, &[], &["./host", "aliases"]);
    scratch.write("mine/same.npy", "my own");
    scratch.fails(&["extract", "k.lanes", "-o", "mine"], &["same.npy is there already"]);
    assert_eq!(read(&scratch, "mine/same.npy"), "my own");
    assert_eq!(std::fs::read_dir(scratch.path("mine")).unwrap().count(), 1);

    let mut trace = lanescope_trace::Trace::read(&scratch.path("k.lanes")).unwrap();
    trace.launches[0].attachments[1].name = "../outside.cl".to_owned();
    trace.write(&scratch.path("bad.lanes")).unwrap();
    scratch.fails(&["extract", "bad.lanes", "-o", "out"], &["not a plain file name"]);
    assert!(!scratch.path("outside.cl").exists());

    let scratch = Scratch::with_kernel(&kernel("out[i] = 1;"), ONE_WARP);
    scratch.ok(&["run", "k.toml"]);
    scratch.fails(&["extract", "k.lanes", "-o", "out"], &["only those that `record` captured"]);
}

#[test]
fn a_kernels_longest_launch_is_traced_besides_its_first() {
    let scratch = with_host("launches");
    record_unchanged(&scratch, &[], &["./host", "frontier"]);
    let tests_of = |name: &str| {
        total(
            &scratch.json(&["report", &format!("k.lanes@{name}")])["launches"][0],
            "branch.executions",
        )
    };
    // Each of two warps runs a select and a test for each trip, and once more.
    assert_eq!([tests_of("visit"), tests_of("visit-longest")], [2 * 2 * 2, 2 * 2 * 400_001]);
    record_unchanged(&scratch, &["--count", "1"], &["./host", "frontier"]);
    assert_eq!(rows(&report(&scratch)["launches"]).len(), 1);
}
