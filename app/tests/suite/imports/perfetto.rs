//! Perfetto's protobuf, and imports and exports held against Perfetto's own trace processor.

use lanescope_trace::Timeline;
use serde_json::Value;

use super::{
    BINARY_SAMPLES, SAMPLES, binary_samples, called, counters, import, named, python, sample,
};
use crate::support::{Scratch, fixture, rows};

#[test]
fn clocks_interned_texts_and_compressed_packets_are_read() {
    let timeline = import(&binary_samples(), &["clocks.pftrace"]);
    let [outer, inner, mark] = ["outer", "inner", "mark"].map(|name| named(&timeline, name));
    assert_eq!([outer, inner, mark].map(called), [(0, 9000), (2000, 5000), (6500, 6500)].map(Some));
    assert_eq!(outer.arguments.get("file"), Some("a.cc"));
    assert_eq!(inner.arguments.get("shape"), Some("[-1, 0.5]"));
    assert_eq!(counters(&timeline), [("queued", vec![(6000, 5.0), (7000, 3.0)])]);
    assert_eq!(timeline.origin, Some(1_700_000_000_000_002_000));
}

#[test]
fn a_cut_packet_is_noticed_and_a_line_break_is_no_packet() {
    let scratch = binary_samples();
    let whole = std::fs::read(scratch.path("rocprofv3.pftrace")).unwrap();
    scratch.write("cut", &whole[..whole.len() - 1]);
    assert_eq!(import(&scratch, &["cut"]).incomplete.unwrap(), "the file stops inside a packet");
    scratch.write("more", [&whole[..], b"text"].concat());
    scratch.fails(&["report", "more"], &[&format!("starts at byte {}", whole.len())]);
    scratch.write("text", format!("\n{}", sample("flawed/control-byte.json")));
    assert_eq!(import(&scratch, &["text"]).commands.len(), 3);
}

fn ask_perfetto(scratch: &Scratch, files: &[&str]) -> Vec<Value> {
    let folder = fixture("trace-processor");
    let words = [&[folder.to_str().unwrap()], files].concat();
    let answers: Vec<_> =
        serde_json::from_slice(&python(scratch, "trace_processor.py", &words)).unwrap();
    assert_eq!(answers.len(), files.len());
    answers
}

fn sorted<T: PartialOrd>(items: impl Iterator<Item = T>) -> Vec<T> {
    let mut items: Vec<_> = items.collect();
    items.sort_by(|a, b| a.partial_cmp(b).unwrap());
    items
}

/// Each slice's start, duration and name.
fn our_slices(timeline: &Timeline) -> Vec<(u64, u64, &str)> {
    sorted(timeline.commands.iter().flat_map(|command| {
        let call = command.call.map(|(_, span)| (span, command.call_name()));
        let parts = call.into_iter().chain(command.run.map(|span| (span, &*command.name)));
        parts.map(|(span, name)| (span.start, span.duration(), name))
    }))
}

fn their_slices(answer: &Value, zero: u64) -> Vec<(u64, u64, &str)> {
    sorted(rows(&answer["slices"]).iter().map(|slice| {
        let [start, duration] = [1, 2].map(|at| slice[at].as_u64().unwrap());
        (start - zero, duration, slice[0].as_str().unwrap())
    }))
}

#[track_caller]
fn assert_same_counters(timeline: &Timeline, answer: &Value, zero: u64) {
    let ours = counters(timeline).into_iter().flat_map(|(_, samples)| samples);
    let theirs = rows(&answer["values"])
        .iter()
        .map(|sample| (sample[0].as_u64().unwrap() - zero, sample[1].as_f64().unwrap()));
    assert_eq!(sorted(ours), sorted(theirs));
}

#[test]
fn perfetto_finds_every_slice_of_an_export() {
    let scratch = binary_samples();
    for name in SAMPLES.into_iter().chain(["tasks.pcf", "tasks.row"]) {
        scratch.write(name, sample(name));
    }
    let mut random = fastrand::Rng::with_seed(3);
    let tangle = (0..600)
        .map(|at| (["kernel", "cpu_op"][at % 2], "k", 7, random.u64(..400), random.u64(..60)));
    scratch.write("tangle.json", super::profile(&Vec::from_iter(tangle)));
    let names = [&SAMPLES[..], &BINARY_SAMPLES, &["tangle.json"]].concat();
    let exports: Vec<_> = names.iter().map(|name| format!("{name}.out.json")).collect();
    for (name, export) in names.iter().zip(&exports) {
        scratch.ok(&["export", name, "-o", export]);
    }
    let answers = ask_perfetto(&scratch, &Vec::from_iter(exports.iter().map(String::as_str)));
    for ((name, export), answer) in names.iter().zip(&exports).zip(&answers) {
        let timeline = import(&scratch, &[name]);
        assert_eq!(our_slices(&timeline), their_slices(answer, 0), "{name}");
        assert_same_counters(&timeline, answer, 0);
        let text = std::fs::read_to_string(scratch.path(export)).unwrap();
        assert_eq!(answer["arrows"], text.matches(r#""ph":"s""#).count(), "{name}");
        assert_eq!(rows(&answer["errors"]), [""; 0], "{name}");
    }
}

/// Names are not compared, as some are rewritten. No slices of these files cross
/// on a row, as Perfetto would drop one.
#[test]
fn an_import_has_the_slices_that_perfetto_finds() {
    let scratch = binary_samples();
    scratch.write("unitrace.json", sample("unitrace.json"));
    scratch.write("jax-gpu.json", sample("jax-gpu.json"));
    let names = ["rocprofv3.pftrace", "clocks.pftrace", "unitrace.json", "jax-gpu.json"];
    for (name, answer) in names.iter().zip(ask_perfetto(&scratch, &names)) {
        let timeline = import(&scratch, &[name]);
        let zero = their_slices(&answer, 0)[0].0;
        let times = |slices: Vec<(u64, u64, &str)>| {
            Vec::from_iter(slices.iter().map(|&(start, duration, _)| (start, duration)))
        };
        assert_eq!(times(our_slices(&timeline)), times(their_slices(&answer, zero)), "{name}");
        assert_same_counters(&timeline, &answer, zero);
    }
}
