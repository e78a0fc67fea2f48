//! Slices' arguments, host operators and counters, from the file to a trace, a merge and an export.

use super::{called, counters, import, named, sample, samples};
use crate::support::Scratch;

const PROFILE: &str = r#"{"baseTimeNanoseconds": 1700000000000000000, "traceEvents": [
{"ph": "X", "cat": "user_annotation", "name": "ProfilerStep#1", "pid": 9, "tid": 9, "ts": 10, "dur": 90},
{"ph": "B", "cat": "cpu_op", "name": "aten::mm", "pid": 9, "tid": 9, "ts": 11, "args": {"Input Dims": [[2, 3], []]}},
{"ph": "X", "cat": "cuda_runtime", "name": "cudaLaunchKernel", "pid": 9, "tid": 9, "ts": 12, "dur": 2,
 "args": {"cbid": 211, "correlation": 5}},
{"ph": "E", "pid": 9, "tid": 9, "ts": 20, "args": {"ok": true}},
{"ph": "X", "cat": "kernel", "name": "sgemm", "pid": 0, "tid": 7, "ts": 30, "dur": 40, "args": {"correlation": 5,
 "registers per thread": 86, "warps per SM": 0.25, "note": "a \"b\"", "bytes": "007", "none": null}},
{"ph": "C", "name": "memory", "pid": 9, "ts": 50, "args": {"used": 2.5, "free": 1}},
{"ph": "C", "name": "memory", "pid": 9, "ts": 5, "args": {"used": 1e3}},
{"ph": "C", "name": "power", "pid": 9, "ts": 15, "args": {"value": -3}}
]}"#;

#[test]
fn a_kernel_has_its_arguments_and_its_calls() {
    let scratch = Scratch::new();
    scratch.write("a.json", PROFILE);
    let timeline = import(&scratch, &["a.json"]);
    let [step, operator, kernel] =
        ["ProfilerStep#1", "aten::mm", "sgemm"].map(|name| named(&timeline, name));
    assert_eq!(
        Vec::from_iter(kernel.arguments.iter()),
        [
            ("correlation", "5"),
            ("registers per thread", "86"),
            ("warps per SM", "0.25"),
            ("note", "a \"b\""),
            ("bytes", "007"),
            ("none", "null"),
            ("call", "cudaLaunchKernel"),
            ("cbid", "211"),
        ]
    );
    assert_eq!(
        Vec::from_iter(operator.arguments.iter()),
        [("Input Dims", "[[2, 3], []]"), ("ok", "true")]
    );
    assert_eq!(
        [step, operator, kernel].map(called),
        [(0, 90_000), (1000, 10_000), (2000, 4000)].map(Some)
    );
    assert!(
        timeline.commands.iter().all(|command| command.call.unwrap().0 == step.call.unwrap().0)
    );
    assert_eq!(
        counters(&timeline),
        [
            ("memory free", vec![(40_000, 1.0)]),
            ("memory used", vec![(0, 1000.0), (40_000, 2.5)]),
            ("power", vec![(5000, -3.0)]),
        ]
    );
}

#[test]
fn a_merge_and_an_export_keep_arguments_and_counters() {
    let scratch = Scratch::new();
    scratch.write("a.json", PROFILE);
    scratch.write("b.json", PROFILE.replace("1700000000000000000", "1700000000000000700"));
    let merged = import(&scratch, &["a.json", "b.json"]);
    assert_eq!(counters(&merged)[5], ("power", vec![(5700, -3.0)]));
    assert_eq!(merged.counters[5].process, "b: process (9)");
    let has_registers =
        merged.commands.iter().filter_map(|command| command.arguments.get("registers per thread"));
    assert_eq!(Vec::from_iter(has_registers), ["86"; 2]);
    scratch.ok(&["export", "k.lanes", "-o", "out.json"]);
    assert_eq!(import(&scratch, &["out.json"]), merged);
}

#[test]
fn paje_has_fields_and_variables() {
    let scratch = Scratch::new();
    let defined = |(event, number)| {
        format!(
            "%EventDef Paje{event}Variable {number}\n% Time date\n% Type string\n% Container string\n% Value double\n%EndEventDef\n"
        )
    };
    let head = [("Set", 13), ("Add", 14), ("Sub", 15)].map(defined).concat();
    let records = "13 1.0 Ready p 4\n14 2.0 Ready p 1.5\n15 3.0 Ready p 2\n";
    scratch.write("k.trace", head + &sample("starpu.trace") + records);
    let timeline = import(&scratch, &["k.trace"]);
    assert_eq!(named(&timeline, "factor tile").arguments.get("Params"), Some("M960 M960"));
    let values = vec![(1_000_000, 4.0), (2_000_000, 5.5), (3_000_000, 3.5)];
    assert_eq!(counters(&timeline), [("Ready of program", values)]);
}

#[test]
fn paravers_hardware_counters_are_rates() {
    let scratch = samples();
    scratch.write(
        "tasks.pcf",
        sample("tasks.pcf") + "\nEVENT_TYPE\n7 42000050 PAPI_TOT_INS [Instr completed]\n",
    );
    scratch.write(
        "tasks.prv",
        sample("tasks.prv") + "2:1:1:1:1:500:42000050:1000\n2:1:1:1:1:1000:42000050:50\n",
    );
    let timeline = import(&scratch, &["tasks.prv"]);
    let [(name, values)] = &counters(&timeline)[..] else { panic!("{:?}", timeline.counters) };
    assert!(name.starts_with("PAPI_TOT_INS a second of "), "{name}");
    assert_eq!(values, &[(0, 2e9), (500, 1e8), (1000, 0.0)]);
}
