use lanescope_trace::timeline::CommandKind::*;

use super::{binary_samples, called, counters, import, named, of_kind, runs, sample, samples};

#[test]
fn rocprof_has_exact_times_and_arrows_from_its_calls() {
    let timeline = import(&samples(), &["rocprof.json"]);
    assert_eq!(runs(&timeline, Launch), [("GPU4", 0, 120_900, 421_511)]);
    assert_eq!(runs(&timeline, Write), [("GPU4", 4096, 30_250, 80_500)]);
    assert_eq!(runs(&timeline, Marker), [("GPU4", 0, 430_000, 432_000)]);
    let kernel = named(&timeline, "blur(float*)");
    assert_eq!(called(kernel), Some((100_100, 108_200)));
    assert_eq!(kernel.call.unwrap().0, named(&timeline, "step").call.unwrap().0);
    assert_eq!(named(&timeline, "hipDeviceSynchronize").kind, Wait);
    assert!(timeline.tracks.iter().all(|track| track.process == "process (77)"));
    assert_eq!(timeline.notes, [""; 0]);
}

#[test]
fn rocprofs_work_may_start_before_its_call() {
    let scratch = samples();
    let early = [("\"1120", "\"1085"), (":1120", ":1085"), (":1104", ":1085")];
    let text = early.iter().fold(sample("rocprof.json"), |text, (old, new)| text.replace(old, new));
    scratch.write("early.json", text);
    let timeline = import(&scratch, &["early.json"]);
    assert_eq!(called(named(&timeline, "blur(float*)")), Some((100_100, 108_200)));
}

#[test]
fn rocprofv3_has_kernels_copies_and_counters() {
    let timeline = import(&binary_samples(), &["rocprofv3.pftrace"]);
    assert_eq!(runs(&timeline, Launch), [("Agent-2", 0, 1000, 4001)]);
    assert_eq!(runs(&timeline, Write), [("Agent-2", 4096, 250, 900)]);
    assert_eq!(runs(&timeline, Read), [("Agent-2", 64, 4200, 4300)]);
    let kernel = named(&timeline, "blur(float*)");
    assert_eq!(called(kernel), Some((300, 350)));
    assert_eq!(kernel.arguments.get("VGPR_Count"), Some("24"));
    let stream = timeline.track(kernel.queue.unwrap());
    assert_eq!((&*stream.name, &*stream.process), ("stream 1", "train (77)"));
    assert_eq!(called(named(&timeline, "step")), Some((0, 5000)));
    assert_eq!(
        counters(&timeline),
        [("COPY BYTES to AGENT [2] (GPU)", vec![(250, 4096.0), (900, 0.0)])]
    );
}

#[test]
fn unitrace_has_each_ranks_work_in_its_process() {
    let timeline = import(&samples(), &["unitrace.json"]);
    let [first, second] = ["Max 1550 (box 0:3:0:0 #0)", "Max 1550 (box 0:4:0:0 #1)"];
    assert_eq!(runs(&timeline, Launch), [(first, 0, 20_500, 120_750), (second, 0, 50_000, 57_000)]);
    assert_eq!(runs(&timeline, Write), [(first, 64, 123_000, 125_000)]);
    assert_eq!(runs(&timeline, Read), [(second, 4096, 30_000, 40_000)]);
    let kernel = named(&timeline, "f<int[2]>");
    assert_eq!(called(kernel), Some((10_000, 15_000)));
    assert_eq!(kernel.detail.as_deref(), Some("SIMD32 {8; 1; 1} {64; 1; 1}"));
    assert_eq!(called(named(&timeline, "clEnqueueReadBuffer")), Some((12_000, 42_000)));
    assert_eq!(
        timeline.track(named(&timeline, "g").queue.unwrap()).process,
        "RANK 1 HOST<box> (42)"
    );
    assert_eq!([Build, Wait, Marker].map(|kind| of_kind(&timeline, kind).len()), [1; 3]);
}
