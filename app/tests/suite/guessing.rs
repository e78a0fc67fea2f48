//! Kernels without a launch file.

use serde_json::Value;

use crate::support::{Scratch, assert_says, bugs, rows, total};

const TRANSPOSE: &str = "kernel void other(global int *a) { a[get_global_id(0)] = 1; }
kernel void transpose(global const float *in, global float *out, int width) {
    local float tile[8][9];
    int x = get_local_id(0), y = get_local_id(1);
    tile[y][x] = in[get_global_id(1) * width + get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[(get_group_id(0) * 8 + y) * width + get_group_id(1) * 8 + x] = tile[x][y];
}";

fn guessed(name: &str, source: &str, flags: &[&str]) -> Value {
    let scratch = Scratch::new();
    scratch.write(name, source);
    scratch
        .ok(&[&["run", name, "-o", "k.lanes", "--set", "N=2048", "--groups", "4"], flags].concat());
    scratch.json(&["report", "k.lanes"])["launches"][0].take()
}

#[test]
fn init_writes_sizes_that_follow_from_the_source() {
    let scratch = Scratch::new();
    scratch.write("kernels/k.cl", TRANSPOSE);
    scratch.ok(&["init", "kernels/k.cl", "--kernel", "transpose"]);
    let text = std::fs::read_to_string(scratch.path("k.toml")).unwrap();
    let expected = [
        "source = \"kernels/k.cl\"",
        "global = [\"N\", \"N\"]",
        "local = [8, 8]",
        "from the size of `tile`",
        "in = { len = \"N * N\", init = \"random\" }",
        "out = { len = \"N * N\" }",
        "width = \"N\"",
    ];
    assert_says(&text, &expected);
    let launch = scratch.trace(&["--set", "N=64"]);
    assert_eq!((bugs(&launch["findings"]), &launch["verified"]), (vec![], &true.into()));
    assert_eq!(total(&launch, "global.store.accesses"), 64 * 64);
    scratch.fails(&["init", "kernels/k.cl"], &["k.toml is there already"]);
    scratch.fails(&["run", "kernels/k.cl", "--kernel", "absent"], &["it has: other, transpose"]);
}

#[test]
fn a_scatter_gets_distinct_indices_and_a_missing_macro_a_value() {
    let source = "kernel void k(global const int *where, global REAL *out) {
        out[where[get_global_id(0)]] = get_global_id(0);
    }";
    let launch = guessed("k.cl", source, &[]);
    assert_eq!(bugs(&launch["findings"]), []);
    assert_eq!(bugs(&launch["notes"]), []);
    assert_eq!(launch["verified"], true);
}

#[test]
fn a_bug_that_no_guess_caused_is_reported() {
    let source = "kernel void k(global const int *data, global int *totals) {
        totals[data[get_global_id(0)]] += 1;
    }";
    assert_eq!(bugs(&guessed("k.cl", source, &[])["findings"]), [("race", 2)]);
}

#[test]
fn a_bug_that_a_guess_may_have_caused_is_a_note() {
    // This is right for a launch with a global offset.
    let source = "kernel void k(global const float *in, global float *out) {
        out[get_global_id(0)] = in[(int)get_global_id(0) - 1];
    }";
    let launch = guessed("k.cl", source, &[]);
    assert_eq!(bugs(&launch["findings"]), []);
    assert_eq!(bugs(&launch["notes"]), [("out-of-bounds", 2)]);
    assert_says(rows(&launch["notes"])[0]["message"].as_str().unwrap(), &["launch was guessed"]);
}

#[test]
fn stores_that_meet_only_through_a_guessed_number_are_a_note() {
    // This is right where `spread` is 64.
    let source = "kernel void k(global int *out, int spread) {
        out[get_global_id(0) * spread / 64] = get_global_id(0);
    }";
    assert_eq!(bugs(&guessed("k.cl", source, &[])["findings"]), []);
}

#[test]
fn a_cuda_template_with_dynamic_shared_memory_runs() {
    let source = "namespace ops { template <typename T> __global__ void reverse(const T *in, T *out, int n) {
        extern __shared__ float part[];
        int i = blockIdx.x * blockDim.x + threadIdx.x;
        part[threadIdx.x] = i < n ? in[i] : 0;
        __syncthreads();
        if (i < n) out[i] = part[blockDim.x - 1 - threadIdx.x];
    } }";
    let launch = guessed("k.cu", source, &[]);
    assert_eq!(launch["kernel"], "ops::reverse<float>");
    assert_eq!((bugs(&launch["findings"]), bugs(&launch["notes"])), (vec![], vec![]));
    assert_eq!(total(&launch, "global.store.accesses"), 4 * 256);
}

#[test]
fn a_shuffle_adds_no_axis_and_no_shared_memory() {
    let scratch = Scratch::new();
    let source = "__global__ void k(const float *in, float *out) {
        int i = blockIdx.x * blockDim.x + threadIdx.x;
        out[i] = __shfl_down_sync(0xffffffff, in[i], 1);
    }";
    scratch.write("k.cu", source);
    scratch.ok(&["init", "k.cu"]);
    let text = std::fs::read_to_string(scratch.path("k.toml")).unwrap();
    assert_says(&text, &["global = [\"N\"]", "local = [256]"]);
    assert!(!text.contains("shared"), "{text}");
}

#[test]
fn a_cuda_division_by_zero_quotes_the_division() {
    let source = "__global__ void k(int *out) {
        int i = blockIdx.x * blockDim.x + threadIdx.x;
        out[i] = 100 / i; // The first thread.
    }";
    let launch = guessed("k.cu", source, &[]);
    let message = rows(&launch["notes"])[0]["message"].as_str().unwrap();
    assert_says(message, &["divides by zero in `out[i] = 100 / i`"]);
}
