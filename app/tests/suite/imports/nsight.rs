use lanescope_trace::timeline::CommandKind::*;

use super::{binary_samples, called, counters, import, named, runs};
use crate::support::assert_says;

#[test]
fn an_export_has_its_work_tied_to_calls_and_waits() {
    let timeline = import(&binary_samples(), &["nsight.sqlite"]);
    let [small, large] = ["Small (GPU 0)", "Large (GPU 1)"];
    assert_eq!(
        runs(&timeline, Launch),
        [(large, 0, 1000, 4001), (large, 0, 4100, 4500), (small, 0, 2100, 2150)]
    );
    assert_eq!(runs(&timeline, Write), [(large, 4096, 250, 900)]);
    assert_eq!(runs(&timeline, Read), [(large, 64, 4700, 4800)]);
    assert_eq!(timeline.origin, Some(1_700_000_000_000_005_000));

    let [blur, sum, other] =
        ["void blur<3>(float *)", "sum", "other"].map(|name| named(&timeline, name));
    assert_eq!([blur, other].map(called), [Some((300, 350)), Some((2000, 2040))]);
    assert_eq!(blur.detail.as_deref(), Some("8 × 2 × 1 blocks of 128 × 1 × 1"));
    let arguments =
        ["registersPerThread", "shortName", "call"].map(|name| blur.arguments.get(name));
    assert_eq!(arguments, ["40", "blur", "cudaLaunchKernel"].map(Some));
    let thread = timeline.track(blur.call.unwrap().0);
    assert_eq!((&*thread.name, &*thread.process), ("thread 7 (main)", "train (77)"));

    let barrier = named(&timeline, "cudaStreamWaitEvent");
    assert_eq!((barrier.kind, barrier.queue), (Barrier, sum.queue));
    assert_eq!(timeline.command(barrier.waits[0]), blur);
    assert_eq!(named(&timeline, "cudaStreamSynchronize").queue, sum.queue);
    let ranges = ["step", "backward", "poll"].map(|name| called(named(&timeline, name)).unwrap());
    assert_eq!(ranges, [(0, 10_000), (250, 700), (100, 4000)]);
    assert_says(&timeline.notes.concat(), &["ranges that never end (1)"]);
    assert_eq!(
        counters(&timeline),
        [("bytes allocated for Large (GPU 1)", vec![(10, 4096.0), (20, 4160.0), (4900, 64.0)])]
    );
}

#[test]
fn what_cannot_be_read_is_told_what_to_do() {
    let scratch = binary_samples();
    scratch.write("my run.nsys-rep", b"NVIDIA Tegra Profiler Report 1.\n\x0b");
    scratch.write("cut.sqlite", &std::fs::read(scratch.path("nsight.sqlite")).unwrap()[..9000]);
    for (name, expected) in [
        ("my run.nsys-rep", "nsys export --type sqlite --output 'my run.sqlite' 'my run.nsys-rep'"),
        ("rocpd.db", "rocpd convert --output-format pftrace -i rocpd.db"),
        ("other.db", "has no table `StringIds`"),
        ("cut.sqlite", "cut.sqlite is damaged"),
    ] {
        scratch.fails(&["report", name], &[expected]);
    }
}
