//! Files with the flaws that real profilers write. Those in `flawed/` state their right answers.

use serde_json::{Value, json};

use super::{import, kernels, named, profile, sample};
use crate::support::{Scratch, assert_says};

fn flawed(name: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.write("k.json", sample(&format!("flawed/{name}.json")));
    scratch
}

fn critical_ns(scratch: &Scratch) -> Value {
    scratch.json(&["report", "k.json"])["timeline"]["critical_path"]["ns"].clone()
}

#[test]
fn a_control_byte_in_a_name_is_kept() {
    let scratch = flawed("control-byte");
    assert_eq!(kernels(&scratch, "k.json"), json!([["scale", 2, 200_000]]));
    named(&import(&scratch, &["k.json"]), "lib/setup.py(0): \x03");
}

#[test]
fn stray_backslashes_stand_for_themselves() {
    let names = [
        (r"C:\Users\new\train.py(7): step", None),
        (r"lib\utils\b.py", None),
        (r"C:\data\", None),
        (r"folder\", None),
        ("two\nlines\t", None),
        ("\x01 \\\"quoted\\\" \\u00e9", Some("\x01 \"quoted\" é")),
    ];
    // So many that some lie across the ends of the reader's windows.
    let events = (0..18_000).map(|ts| {
        let name = names[ts % names.len()].0;
        format!(r#"{{"ph": "X", "name": "{name}", "ts": {ts}, "dur": 1, "args": {{"loss": NaN, "in": "D:\x\"}}}}"#)
    });
    let scratch = Scratch::new();
    let events = Vec::from_iter(events).join(",\n");
    scratch.write(
        "k.json",
        format!(r#"{{"traceEvents": [{events}], "traceName": "C:\logs\a.json"}}"#),
    );
    let timeline = import(&scratch, &["k.json"]);
    assert_eq!((timeline.commands.len(), &timeline.incomplete), (18_000, &None));
    for (command, (written, meant)) in timeline.commands.iter().zip(names.iter().cycle()) {
        assert_eq!(&*command.name, meant.unwrap_or(written));
        assert_eq!(command.arguments.get("in"), Some(r"D:\x\"));
    }
}

#[test]
fn a_missing_quote_is_still_an_error() {
    let scratch = Scratch::new();
    scratch.write("k.json", "[{\"name\": \"a,\n\"ph\": \"X\", \"ts\": 1, \"dur\": 1}]");
    scratch.fails(&["report", "k.json"], &["this is not valid JSON"]);
}

#[test]
fn a_stamp_of_0_is_set_aside_only_if_it_is_far_from_the_rest() {
    let scratch = flawed("zero-stamp");
    assert_eq!(import(&scratch, &["k.json"]).end(), 405_000);
    assert_eq!(kernels(&scratch, "k.json"), json!([["scale", 2, 200_000]]));
    assert_says(&scratch.ok(&["report", "k.json"]), &["stamp of 0", "`lost`"]);
    for (first, second) in [(5, 10), (5, 2_000_000), (119_000_000, 120_000_000)] {
        scratch.write(
            "k.json",
            profile(&[("kernel", "a", 7, 0, first), ("kernel", "b", 7, second, 1)]),
        );
        let timeline = import(&scratch, &["k.json"]);
        assert_eq!((timeline.end(), timeline.notes.len()), ((second + 1) * 1000, 0));
    }
}

#[test]
fn an_impossible_duration_is_set_aside() {
    let scratch = flawed("overlong-kernel");
    assert_eq!(kernels(&scratch, "k.json"), json!([["gemm", 1, 900_000], ["attn", 3, 300_000]]));
    assert_says(&scratch.ok(&["report", "k.json"]), &["impossible", "`attn`"]);
    assert_eq!(critical_ns(&scratch), 1_200_000);

    // The duration is a date: the end was written, and the start was not taken from it.
    let dated = ("kernel", "b", 7, 30, 1_700_000_000_000_000);
    scratch.write("k.json", profile(&[("kernel", "a", 7, 10, 5), dated]));
    let timeline = import(&scratch, &["k.json"]);
    assert_eq!(timeline.end(), 5000);
    assert_says(&timeline.notes.concat(), &["impossible duration", "`b`"]);
}

#[test]
fn kernels_that_overlap_on_a_stream_count_once_on_the_critical_path() {
    let scratch = Scratch::new();
    let runs = [("a", 0, 100), ("b", 10, 20), ("c", 40, 20), ("d", 90, 30), ("e", 130, 10)];
    scratch.write("k.json", profile(&runs.map(|(name, ts, dur)| ("kernel", name, 7, ts, dur))));
    assert_eq!(critical_ns(&scratch), 130_000);
    assert_eq!(kernels(&scratch, "k.json")[0], json!(["a", 1, 100_000]));
}

#[test]
fn the_imitations_of_rocprof_and_unitrace_show_their_kernels() {
    for (name, expected, copy) in [
        ("rocprof", json!([["blur(float*, int)", 1, 300_000]]), "CopyHostToDevice"),
        ("unitrace", json!([["blur", 2, 300_000]]), "zeCommandListAppendMemoryCopy(H2D)"),
    ] {
        let scratch = flawed(name);
        assert_eq!(kernels(&scratch, "k.json"), expected);
        let timeline = import(&scratch, &["k.json"]);
        assert_eq!((named(&timeline, copy).kind.name(), timeline.devices.len()), ("write", 1));
    }
}
