//! Where the time went in a made-up training loop, in PyTorch's format.

use serde_json::{Value, json};

use super::kinds;
use crate::support::{Scratch, assert_says, message};

/// Writes `NAME.json`. After 5 ms in `cudaMalloc`, each of six steps loads a batch for `load` µs,
/// runs two kernels for 700 µs and 100 µs, and waits for them. It takes `load` + 1,000 µs.
pub fn write_training(scratch: &Scratch, name: &str, load: u64) {
    let slice = |cat: &str, name: &str, ts: u64, dur: u64, args: Value| {
        let (pid, tid) = if cat == "kernel" { (0, 7) } else { (9, 9) };
        json!({ "ph": "X", "cat": cat, "name": name, "pid": pid, "tid": tid, "ts": ts, "dur": dur, "args": args })
    };
    let mut events = vec![slice("cuda_runtime", "cudaMalloc", 0, 5000, json!({}))];
    for step in 0..6 {
        let loaded = 5000 + step * (load + 1000) + load;
        let [first, second] = [1, 2].map(|id| json!({ "correlation": 2 * step + id }));
        let sizes = json!({ "correlation": 2 * step + 1, "registers per thread": 86 });
        events.extend([
            slice("cpu_op", "load_batch", loaded - load, load, json!({})),
            slice("cpu_op", "aten::linear", loaded, 100, json!({})),
            slice("cuda_runtime", "cudaLaunchKernel", loaded + 10, 10, first),
            slice("kernel", "ampere_sgemm", loaded + 20, 700, sizes),
            slice("cpu_op", "aten::relu", loaded + 100, 50, json!({})),
            slice("cuda_runtime", "cudaLaunchKernel", loaded + 110, 10, second.clone()),
            slice("kernel", "clamp", loaded + 720, 100, second),
            slice("cuda_runtime", "cudaDeviceSynchronize", loaded + 150, 680, json!({})),
        ]);
    }
    scratch.write(&format!("{name}.json"), json!({ "traceEvents": events }).to_string());
}

#[test]
fn the_report_leads_with_the_wall_time_and_the_step() {
    let scratch = Scratch::new();
    write_training(&scratch, "slow", 1000);
    let report = scratch.json(&["report", "slow.json"]);
    let timeline = &report["timeline"];
    let idle = |name: Option<&str>, us: u64| json!({ "name": name, "ns": 1000 * us });
    assert_eq!(
        timeline["wall_time"],
        json!({
            "duration_ns": 16_830_000, "kernels_ns": 6 * 800_000, "transfers_ns": 0, "builds_ns": 0,
            "recording_ns": 0, "launch_overhead_ns": 6 * 10_000, "first_launches_ns": 10_000,
            "idle_ns": 11_970_000,
            "idle_in": [
                idle(Some("load_batch"), 6 * 1000), idle(Some("cudaMalloc"), 5000), idle(None, 5 * 170),
                idle(Some("aten::linear"), 6 * 10), idle(Some("cudaDeviceSynchronize"), 6 * 10),
            ],
        })
    );
    let steps = ["launches", "steady_steps", "warm_up_ns", "min_ns", "median_ns", "max_ns"];
    assert_eq!(
        steps.map(|key| timeline["steps"][key].as_u64().unwrap()),
        [2, 5, 6_820_000, 2_000_000, 2_000_000, 2_000_000]
    );
    assert_eq!(
        timeline["operators"][0],
        json!({ "name": "aten::linear", "calls": 6, "host_ns": 600_000, "commands": 6,
                "device_ns": 4_200_000, "own_device_ns": 4_200_000 })
    );
    assert_eq!(kinds(&report["findings"]), ["host-bound"]);
    assert_says(message(&report["findings"][0]), &["5 times", "`load_batch` (5.00 ms)"]);
    assert_eq!(timeline["ranking"][0]["saving_ns"], 5 * 1_190_000);
    assert_says(
        &scratch.ok(&["report", "slow.json"]),
        &[
            "16.8 ms in all (measured): 71% idle (mostly in `load_batch`) and 29% kernels.",
            "After 6.82 ms of warm-up, a step takes 2.00 ms.",
            "warning[host-bound]",
        ],
    );
}

#[test]
fn a_quick_loader_is_silent_and_a_slow_one_is_no_regression() {
    let scratch = Scratch::new();
    write_training(&scratch, "quick", 10);
    write_training(&scratch, "slow", 1000);
    scratch.ok(&["report", "quick.json", "--fail-on", "any"]);
    scratch.fails(&["report", "slow.json", "--fail-on", "host-bound"], &["1 finding"]);
    assert_eq!(
        scratch.json(&["compare", "quick.json", "slow.json"])["programs"]["regressions"],
        json!([])
    );
}
