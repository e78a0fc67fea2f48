//! What bug findings say, what is only a note, and runs that do not end well.

use serde_json::json;

use crate::support::{
    ONE_WARP, Scratch, TWO_GROUPS, assert_says, bugs, checksum, kernel, message, rows, trace,
};

#[test]
fn a_race_is_reported_once_with_both_sides() {
    let scratch = Scratch::with_kernel(
        &kernel("__local int tile[64];\ntile[t] = i;\nout[i] = tile[63 - t];"),
        TWO_GROUPS,
    );
    let launch = scratch.trace(&[]);
    assert_eq!(bugs(&launch["findings"]), [("race", 5)]);
    let race = &launch["findings"][0];
    let [reader, writer] =
        ["example", "other"].map(|side| race[side]["local_id"][0].as_u64().unwrap());
    assert_eq!(
        (&race["count"], &race["other"]["line"], reader + writer),
        (&json!(128), &json!(4), 63)
    );
    assert_eq!(race["example"]["element"], format!("tile[{writer}]"));
    scratch.fails(&["report", "k.lanes", "--fail-on", "race"], &["1 finding"]);
    scratch.ok(&["report", "k.lanes", "--fail-on", "out-of-bounds,bank-conflict"]);
}

#[test]
fn races_go_by_fence_group_and_warp() {
    let launch = trace(
        "out[i] = 1;\nbarrier(CLK_LOCAL_MEM_FENCE);\nout[i + 128] = out[i ^ 32];",
        TWO_GROUPS,
    );
    assert_says(message(&launch["findings"][0]), &["lacks CLK_GLOBAL_MEM_FENCE"]);
    let launch = trace(
        "out[i] = 1;\nbarrier(CLK_GLOBAL_MEM_FENCE);\nout[i + 128] = out[i ^ 32] + out[i ^ 64];",
        TWO_GROUPS,
    );
    assert_eq!(bugs(&launch["findings"]).len(), 1);
    assert_says(message(&launch["findings"][0]), &["different groups"]);
    let launch = trace(
        "__local int v[64];\nv[t] = t;\nbarrier(CLK_LOCAL_MEM_FENCE);\nif (t < 16) v[t] += v[t + 16];\nif (t < 8) out[i] = v[t + 8];",
        TWO_GROUPS,
    );
    assert_says(message(&launch["findings"][0]), &["lock step"]);
    let launch = trace("atomic_inc(out);\nout[i + 1] = out[0];", TWO_GROUPS);
    assert_eq!(bugs(&launch["findings"]).len(), 1);
}

#[test]
fn an_access_that_races_within_its_group_and_beyond_counts_once() {
    for (body, count, says) in [
        ("out[0] = i;", 128, "at least 128 accesses"),
        ("out[t] = i;", 128, "affects 128 accesses"),
        ("if (t < 6) out[i / 2] = i;", 12, "affects 12 accesses"),
    ] {
        let race = &trace(body, TWO_GROUPS)["findings"][0];
        assert_eq!(race["count"], count, "{body}");
        assert_says(message(race), &[says]);
    }
}

#[test]
fn one_same_value_is_a_note() {
    let launch = trace(
        "out[t] = in[t];\nout[64] = 7;\nvstore2((int2)(t / 2), t / 2, out + 128);\nout[65] = get_group_id(0);\nout[66] += 0;",
        TWO_GROUPS,
    );
    assert_eq!(bugs(&launch["notes"]), [("race", 3), ("race", 4), ("race", 5)]);
    assert_eq!(bugs(&launch["findings"]), [("race", 6), ("race", 7)]);
}

#[test]
fn a_read_that_feeds_compare_and_swap_is_a_note() {
    let launch = trace(
        "int seen = *out, assumed;
        do { assumed = seen; seen = atomic_cmpxchg(out, assumed, as_int(as_float(assumed) + 1.0f)); } while (seen != assumed);",
        TWO_GROUPS,
    );
    assert_eq!((bugs(&launch["findings"]), bugs(&launch["notes"]).len()), (vec![], 1));
    assert_eq!(launch["outputs"]["out"], checksum([128f32.to_bits()].into_iter().chain([0; 255])));
}

#[test]
fn a_read_beside_compare_and_swap_is_a_race() {
    let launch = trace("out[100 + t] = out[2];\natomic_cmpxchg(out + 2, 0, t + 1);", ONE_WARP);
    assert_eq!(
        (bugs(&launch["findings"]), &launch["findings"][0]["count"]),
        (vec![("race", 4)], &json!(32))
    );
}

#[test]
fn a_search_that_runs_off_its_buffer_ends() {
    let launch = trace("while (in[i] != -1) i++;", ONE_WARP);
    assert_eq!(
        (bugs(&launch["findings"]), &launch["unrecorded"][0]["reason"]),
        (vec![("out-of-bounds", 3)], &json!("abandoned"))
    );
}

#[test]
fn an_annotation_that_overruns_is_reported() {
    assert_eq!(
        bugs(&trace("#pragma lanescope assert(in[t + 256] == 0)", ONE_WARP)["findings"]),
        [("out-of-bounds", 3)]
    );
}

#[test]
fn an_overrun_is_named_and_suppressed() {
    let launch = trace("out[t] = 5 + in[t - 2];\nout[t + 250]++;", ONE_WARP);
    assert_eq!(bugs(&launch["findings"]), [("out-of-bounds", 3), ("out-of-bounds", 4)]);
    assert_says(
        message(&launch["findings"][0]),
        &["Item 0 of group 0", "`in[-2]`", "256 elements", "2 accesses"],
    );
    assert_says(
        message(&launch["findings"][1]),
        &["Item 6 of group 0", "`out[256]`", "26 accesses"],
    );
    let out =
        (0..256).map(|i: u32| if i < 32 { 5 + i.saturating_sub(2) } else { u32::from(i >= 250) });
    assert_eq!(launch["outputs"]["out"], checksum(out));
    assert!(launch["verified"].is_null() && launch["time"].is_null());
}

#[test]
fn an_overrun_belongs_to_where_its_pointer_came_from() {
    let source = "__local int *row(__local int *p, int r) { return p + 32 * r; }\nvoid put(__local int *p, int t) { p[t] = 1; }\n".to_owned()
        + &kernel(
            "__local int a[32], b[32], c[32];
            __local int *p = t % 2 ? a : c, *all[2] = {a, b}, *swap = p;
            put(b + 32, t);
            row(b, -1)[t] = 2;
            p = swap + 32; *p = 3;
            all[t / 32][32] = 4;
            *(__global int *)(size_t)(4096 + t) = 5;",
        );
    let launch = Scratch::with_kernel(&source, ONE_WARP).trace(&[]);
    let found =
        rows(&launch["findings"]).iter().filter(|finding| finding["kind"] == "out-of-bounds");
    let found: Vec<_> =
        found.map(|finding| json!([finding["line"], finding["example"]["element"]])).collect();
    assert_eq!(
        found,
        [
            json!([2, "b[32]"]),
            json!([8, "b[-32]"]),
            json!([9, "c[32]"]),
            json!([10, "a[32]"]),
            json!([11, null])
        ]
    );
}

#[test]
fn an_async_copy_must_be_waited_for() {
    let launch = trace(
        "__local int tile[32];\nevent_t e = async_work_group_copy(tile, in, 32, 0);\nout[t] = tile[t];\nwait_group_events(1, &e);",
        ONE_WARP,
    );
    assert_eq!(bugs(&launch["findings"]), [("race", 5)]);
    assert_says(message(&launch["findings"][0]), &["wait_group_events"]);
}

#[test]
fn inline_assembly_runs_and_is_named() {
    let launch = trace("__asm__ volatile(\"\" ::: \"memory\");\nout[t] = 1;", ONE_WARP);
    assert_eq!(
        launch["unrecorded"],
        json!([{ "file": "k.cl", "line": 3, "reason": "untraceable", "what": "inline assembly" }])
    );
    assert_eq!(launch["verified"], true);
}

#[test]
fn a_vendor_built_in_is_accepted_and_named() {
    let scratch = Scratch::with_kernel(
        &kernel("out[t] = intel_sub_group_block_read((__global const uint *)in);"),
        "",
    );
    let ran = scratch.run(&["instrument", "k.cl"]);
    assert_eq!(ran.status, 0, "{}", ran.errors);
    assert_says(&ran.errors, &["k.cl:3", "`intel_sub_group_block_read` will go unrecorded"]);
}

#[test]
fn an_endless_kernel_or_a_crash_costs_one_variant() {
    let body = "while (MODE == 1 && *(volatile __global int *)out == 0) ;\nvolatile int own[2], *kept[1] = {own};\nkept[0][MODE == 2 ? in[t + 1] * (1L << 40) : 0] = 1;";
    let variants = "[variants.endless]\ndefines.MODE = 1\n[variants.crash]\ndefines.MODE = 2\n[variants.fine]\ndefines.MODE = 0";
    let scratch = Scratch::with_kernel(&kernel(body), &format!("{ONE_WARP}{variants}"));
    scratch.fails(&["run", "k.toml", "--variant", "crash"], &["the driver crashed"]);
    assert!(!scratch.path("k.lanes").exists());
    scratch.fails(
        &["run", "k.toml", "--timeout", "2", "--variant", "endless", "--variant", "fine"],
        &["endless: ", "k.cl:3"],
    );
    assert_eq!(scratch.json(&["report", "k.lanes"])["launches"][1]["variant"], "fine");
}

#[test]
fn a_kernel_that_sees_the_instrumentation_is_not_verified() {
    // Lines move when the runtime goes in front.
    let launch = trace("out[t] = __builtin_LINE();", ONE_WARP);
    assert_eq!(launch["verified"], false);
}

#[test]
fn a_plain_kernel_that_crashes_leaves_the_trace() {
    let launch = trace(
        "volatile int own[2];\nown[__builtin_LINE() == 4 ? in[t + 1] * (1L << 40) : 0] = out[t] = 1;",
        ONE_WARP,
    );
    assert_eq!(
        (&launch["totals"]["global.store.accesses"], &launch["verified"], &launch["time"]),
        (&json!(32), &json!(null), &json!(null))
    );
}
