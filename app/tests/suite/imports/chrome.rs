use lanescope_trace::timeline::CommandKind::{Barrier, Build, Launch, Other, Read, Wait, Write};
use lanescope_trace::timeline::{Span, TrackKind};
use serde_json::{Value, json};

use super::{SAMPLES, gzipped, import, kernels, of_kind, profile, runs, sample, samples};
use crate::support::{Scratch, assert_says, rows};

#[test]
fn kineto_keeps_nanoseconds_and_ties_calls_to_kernels() {
    let scratch = samples();
    let timeline = import(&scratch, &["kineto.json"]);
    assert_eq!(
        kernels(&scratch, "k.lanes"),
        json!([["sum", 2, 45_000], ["void scale<float, 4>(float*)", 1, 10_003]])
    );
    assert_eq!(timeline.origin, Some(1_700_000_000_000_000_000));
    assert!(timeline.tracks.iter().all(|track| track.process == "python3 (rank 3)"));
    assert_eq!((timeline.notes.len(), &timeline.incomplete), (0, &None));
    let gpu = "Test GPU (GPU 0)";
    assert_eq!(runs(&timeline, Write), [(gpu, 4096, 15_000, 45_000)]);
    assert_eq!(runs(&timeline, Read), [(gpu, 16, 110_000, 120_000)]);

    let launches = of_kind(&timeline, Launch);
    assert_eq!(launches[0].run, Some(Span { start: 50_001, end: 60_004 }));
    assert_eq!(launches[0].detail.as_deref(), Some("8 × 2 × 1 blocks of 128 × 1 × 1"));
    // The graph's one call is counted once.
    let calls: Vec<_> =
        launches.iter().map(|launch| launch.call.map(|(_, span)| span.start)).collect();
    assert_eq!(calls, [Some(20_000), Some(30_000), None]);
    let barrier = of_kind(&timeline, Barrier)[0];
    assert_eq!(
        (timeline.command(barrier.waits[0]), barrier.queue),
        (launches[0], launches[1].queue)
    );
    assert_eq!(of_kind(&timeline, Build).len(), 1);
    assert!(timeline.commands.iter().any(|command| &*command.name == "step \"é\""));
}

#[test]
fn a_stream_sync_on_its_own_row_waits_for_its_stream() {
    for tid in [7, 1_000_007] {
        let slice = |category, name, pid, tid, link| {
            json!({"ph": "X", "cat": category, "name": name, "pid": pid, "tid": tid,
                "ts": 10 * link, "dur": 5, "args": {"correlation": link}})
        };
        let events = [
            slice("cuda_runtime", "cudaLaunchKernel", 40, 40, 1),
            slice("kernel", "sum", 0, 7, 1),
            slice("cuda_runtime", "cudaStreamSynchronize", 40, 40, 2),
            slice("cuda_sync", "Stream Sync", 0, tid, 2),
            json!({"ph": "M", "name": "thread_name", "pid": 0, "tid": 7, "args": {"name": "stream 7 "}}),
            json!({"ph": "M", "name": "thread_name", "pid": 0, "tid": 1_000_007, "args": {"name": "stream 7 (sync)"}}),
        ];
        let scratch = Scratch::new();
        scratch.write("sync.json", json!({ "traceEvents": events }).to_string());
        let timeline = import(&scratch, &["sync.json"]);
        let queues = timeline.tracks.iter().filter(|track| track.kind == TrackKind::Queue);
        assert_eq!(queues.count(), 1, "{tid}");
        assert_eq!(of_kind(&timeline, Wait)[0].queue, of_kind(&timeline, Launch)[0].queue);
    }
}

#[test]
fn the_intercept_layer_counts_only_execution() {
    let scratch = samples();
    let timeline = import(&scratch, &["intercept.json"]);
    assert_eq!(kernels(&scratch, "k.lanes"), json!([["relax", 2, 70_500], ["clear", 1, 7_125]]));
    assert_eq!(
        runs(&timeline, Launch),
        [
            ("First (0.0)", 0, 80_000, 87_125),
            ("Second (R) (0.1)", 0, 100_000, 140_000),
            ("device", 0, 150_000, 180_500)
        ]
    );
    let staged = of_kind(&timeline, Launch)[1];
    assert_eq!((staged.call.unwrap().1.start, staged.queued), (72_000, Some(72_500)));
    assert_eq!(timeline.track(staged.queue.unwrap()).kind, TrackKind::UnorderedQueue);
    assert_eq!(runs(&timeline, Write), [("First (0.0)", 512, 62_000, 68_000)]);
    assert!(of_kind(&timeline, Write)[0].blocking);
    assert_eq!([Build, Wait].map(|kind| of_kind(&timeline, kind).len()), [1, 1]);

    // Without the timing of devices, only the call says what moved.
    scratch.write(
        "host.json",
        r#"[{"ph":"X","tid":5,"name":"clEnqueueReadBuffer( blocking; 64 bytes )","ts":1,"dur":2}]"#,
    );
    assert_eq!(of_kind(&import(&scratch, &["host.json"]), Read)[0].bytes, 64);
}

#[test]
fn jax_counts_each_operation_once() {
    let scratch = samples();
    assert_eq!(kernels(&scratch, "jax.json"), json!([["sine", 2, 41_000], ["dot", 2, 30_000]]));
    assert_eq!(of_kind(&import(&scratch, &["jax.json"]), Build).len(), 1);

    let timeline = import(&scratch, &["jax-gpu.json"]);
    assert_eq!(kernels(&scratch, "k.lanes"), json!([["loop_fusion", 1, 12_000]]));
    assert_eq!(of_kind(&timeline, Launch)[0].call.unwrap().1.start, 5_000);
    assert_eq!(
        (of_kind(&timeline, Write).len(), runs(&timeline, Write)),
        (1, vec![("GPU:0", 64, 2_000, 5_000)])
    );
}

#[test]
fn openmp_agrees_with_its_own_totals() {
    let scratch = samples();
    let timeline = import(&scratch, &["openmp.json"]);
    assert_eq!(
        kernels(&scratch, "k.lanes"),
        json!([["scale (a.c:4)", 2, 15_397_000], ["main (a.c:10)", 1, 151_000]])
    );
    let mut file: Value = serde_json::from_str(&sample("openmp.json")).unwrap();
    for (kind, name) in
        [(Launch, "Total Kernel Target"), (Write, "Total HostToDev"), (Read, "Total DevToHost")]
    {
        let total = rows(&file["traceEvents"]).iter().find(|event| event["name"] == name).unwrap();
        let runs = runs(&timeline, kind);
        let microseconds = runs.iter().map(|(.., start, end)| end - start).sum::<u64>() / 1000;
        assert_eq!(total["args"]["count"], runs.len());
        // Each slice is rounded to a microsecond, and the total only once.
        assert!(microseconds.abs_diff(total["dur"].as_u64().unwrap()) <= runs.len() as u64);
        assert!(
            runs.iter().all(|&(_, bytes, ..)| bytes == if kind == Launch { 0 } else { 1 << 20 })
        );
    }

    file["traceEvents"]
        .as_array_mut()
        .unwrap()
        .retain(|event| event["dur"].as_u64().is_none_or(|dur| dur >= 500));
    scratch.write("coarse.json", file.to_string());
    assert_says(&import(&scratch, &["coarse.json"]).notes.concat(), &["kept 2 of 3 launches"]);
}

#[test]
fn odd_events_are_counted_and_shown() {
    let scratch = Scratch::new();
    scratch.write(
        "odd.json",
        r#"[{"ph":"B","name":"outer","ts":"-1"}, {"ph":"B","name":"inner","ts":1e0}, {"ph":"E","ts":2}, {"ph":"E","ts":9},
            {"ph":"b","name":"fetch","id":"0x1","ts":3,"tid":1}, {"ph":"e","id":"0x1","ts":5,"tid":2},
            {"ph":"E","ts":10}, {"ph":"Q"}, {"ph":"X","ts":1}, {"ph":"X","ts":1,"dur":-1}, 7, ["X"],
            {"ph":"C","ts":1}, {"ph":"B","name":"open","ts":11},]"#,
    );
    let timeline = import(&scratch, &["odd.json"]);
    let spans: Vec<_> = of_kind(&timeline, Other)
        .iter()
        .map(|call| (&*call.name, call.call.unwrap().1.duration()))
        .collect();
    assert_eq!(spans, [("outer", 10_000), ("inner", 1_000), ("fetch", 2_000)]);
    // `inner` lies inside `outer`, and `fetch` is on another thread.
    assert_eq!(
        scratch.json(&["report", "k.lanes"])["timeline"]["commands"]["other"]["host_ns"],
        12_000
    );
    let said = [
        "1 ending a slice that never began",
        "1 with an unknown `ph`",
        "2 with the wrong form",
        "2 without a valid `ts` or `dur`",
        "slices begin and never end",
        "No slice is marked as a kernel",
    ];
    assert_says(&scratch.run(&["import", "odd.json", "-o", "k.lanes"]).errors, &said);
    assert_says(&scratch.ok(&["report", "k.lanes"]), &said);
}

#[test]
fn numbers_that_json_lacks_are_read_as_none() {
    let scratch = Scratch::new();
    let event = |ts: &str| {
        let args = r#"{"loss": NaN, "range": [-Infinity, Infinity], "GB/s": inf, "rate": -nan}"#;
        format!(
            r#"{{"ph": "X", "cat": "kernel", "name": "\" NaN", "ts": {ts}, "dur": 2, "args": {args}}}"#
        )
    };
    // They fill several reads.
    let events: Vec<_> =
        (0..20_000).map(|ts| event(&ts.to_string())).chain([event("NaN")]).collect();
    scratch.write("nan.json", format!(r#"{{"best": NaN, "traceEvents": [{}]}}"#, events.join(",")));
    let timeline = import(&scratch, &["nan.json"]);
    assert_eq!(kernels(&scratch, "k.lanes"), json!([["\" NaN", 20_000, 40_000_000]]));
    assert_eq!(timeline.notes, ["Records not understood: 1 without a valid `ts` or `dur`."]);

    let first = format!("[{},", events[0]);
    let second = &events[1];
    for length in 0..second.len() {
        scratch.write("cut.json", first.clone() + &second[..length]);
        let timeline = lanescope_import::read(&scratch.path("cut.json")).unwrap().timeline.unwrap();
        assert_eq!((timeline.commands.len(), timeline.incomplete.is_some()), (1, true));
    }
}

#[test]
fn every_way_of_saving_gives_the_same_timeline() {
    for name in SAMPLES {
        let scratch = samples();
        let text = sample(name);
        let expected = import(&scratch, &[name]);
        let (first, second) = text.split_at(text.len() / 2);
        for saved in [
            format!("\u{feff}{}", text.replace('\n', "\r\n")).into_bytes(),
            format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
            format!("\n{}", text.trim_end()).into_bytes(),
            text.replace("\"tid\":5,", "\"tid\":5.0,")
                .replace("\"id\": 0,", "\"id\": \"0\",")
                .into(),
            gzipped(&text),
            [gzipped(first), gzipped(second)].concat(),
        ] {
            scratch.write(name, saved);
            assert_eq!(import(&scratch, &[name]), expected, "{name}");
        }
    }
}

#[test]
fn events_may_lie_across_any_number_of_reads() {
    let scratch = Scratch::new();
    let long = "ü".repeat(400_000);
    let mut slices: Vec<_> = (0..30_000).map(|at| ("kernel", "k", 7, 100 * at, at % 97)).collect();
    slices.insert(15_000, ("kernel", &long, 8, 0, 1));
    scratch.write("long.json", profile(&slices));
    let total: u64 = (0..30_000).map(|at| at % 97 * 1000).sum();
    assert_eq!(kernels(&scratch, "long.json"), json!([["k", 30_000, total], [long, 1, 1000]]));
}
