use serde_json::json;

use crate::support::{
    ONE_WARP, Scratch, TWO_GROUPS, assert_says, bugs, kernel, message, rows, total, trace,
};

#[test]
fn watch_records_each_visit_and_component() {
    let launch = trace(
        "#define LIMIT 4
        float2 v = (float2)(t, 1.0f / (t - 3));
        for (int trip = 0; trip < 2; trip++)
            #pragma lanescope watch(-10L * t - trip, in[t + LIMIT]) when(t < LIMIT)
            out[t] += trip;
        #pragma lanescope watch(v)",
        ONE_WARP,
    );
    let summary = |watch: &serde_json::Value| {
        json!([watch["expression"], watch["count"], watch["min"], watch["max"], watch["infinite"]])
    };
    assert_eq!(
        rows(&launch["watches"]).iter().map(summary).collect::<Vec<_>>(),
        [
            json!(["-10L * t - trip", 8, -31, 0, 0]),
            json!(["in[t + LIMIT]", 8, 4, 7, 0]),
            json!(["v.x", 32, 0.0, 31.0, 0]),
            json!(["v.y", 32, -1.0, 1.0, 1])
        ]
    );
    // The loop's body is still its body, and what a watch reads is not the kernel's.
    assert_eq!(
        (total(&launch, "global.store.accesses"), total(&launch, "global.load.accesses")),
        (64, 64)
    );
    assert_eq!((total(&launch, "branch.executions"), &launch["verified"]), (3, &json!(true)));
}

#[test]
fn snapshot_is_taken_once_per_group_and_hides_no_race() {
    let launch = trace(
        "__local short tile[64];
        tile[t] = 2 * i;
        #pragma lanescope snapshot(tile)
        out[i] = tile[63 - t];
        if (t > 5) {
            #pragma lanescope snapshot(in + 1, 3) when(get_group_id(0) == 1)
        }",
        TWO_GROUPS,
    );
    let [tile, part] = rows(&launch["snapshots"]) else { panic!("{launch}") };
    assert_eq!(
        (&tile["visits"], &tile["count"], &tile["max"], &tile["first"][63]),
        (&json!(2), &json!(128), &json!(254), &json!(126))
    );
    assert_eq!((&part["visits"], &part["first"]), (&json!(1), &json!([1, 2, 3])));
    assert_eq!(
        (bugs(&launch["findings"]), total(&launch, "barrier.executions")),
        (vec![("race", 6)], 0)
    );
}

#[test]
fn phases_reach_into_calls() {
    let source = "int get(__global const int *p) { return *p; }\n".to_owned()
        + &kernel(
            "_Pragma(\"lanescope phase(\\\"read\\\")\") int x = get(in + t);\n#pragma lanescope phase(\"write\")\n{ out[t] = x; out[t + 32] = get(in); }",
        );
    let launch = Scratch::with_kernel(&source, ONE_WARP).trace(&[]);
    let counts = |phase: &serde_json::Value| {
        json!([
            phase["name"],
            phase["metrics"]["global.load.sectors"],
            phase["metrics"]["global.store.accesses"]
        ])
    };
    assert_eq!(
        rows(&launch["phases"]).iter().map(counts).collect::<Vec<_>>(),
        [json!(["read", 4, null]), json!(["write", 1, 64])]
    );
}

#[test]
fn record_narrows_and_shrinks_the_trace() {
    let body = "__local int tile[64];
        tile[t] = 0;
        for (int trip = 0; trip < 200; trip++) tile[t] += in[(t * trip) % 251];
        barrier(CLK_LOCAL_MEM_FENCE);
        PRAGMA
        if (t % 2) out[i] = tile[63 - t];";
    let run = |pragma: &str| {
        let scratch = Scratch::with_kernel(&kernel(&body.replace("PRAGMA", pragma)), TWO_GROUPS);
        let launch = scratch.trace(&[]);
        assert_eq!((bugs(&launch["findings"]), &launch["verified"]), (vec![], &json!(true)));
        let counts = ["local.load.accesses", "global.store.accesses", "branch.executions"]
            .map(|metric| total(&launch, metric));
        (
            counts,
            scratch.path("k.lanes").metadata().unwrap().len(),
            rows(&launch["unrecorded"]).len(),
        )
    };
    let whole = run("");
    let narrowed = run("#pragma lanescope record(local)");
    assert_eq!((whole.0, whole.2), ([128 * 200 + 64, 64, 4 * 202], 0));
    assert_eq!((narrowed.0, narrowed.2), ([64, 0, 0], 1));
    assert!(narrowed.1 * 4 < whole.1);
    assert_eq!(run("#pragma lanescope record(global, branches) when(i < 8)").0, [0, 4, 1]);
    assert_eq!(run("#pragma lanescope record(none)").0, [128 * 200, 0, 4 * 201]);
}

#[test]
fn record_applies_to_a_function_and_never_hides_an_overrun() {
    let source = "#pragma lanescope record(global)\nint get(__global const int *p) { return *p; }\n"
        .to_owned() + &kernel("out[t] = get(in + t);\nout[t + 250] = in[0];");
    let launch = Scratch::with_kernel(&source, ONE_WARP).trace(&[]);
    assert_eq!(
        (total(&launch, "global.load.accesses"), bugs(&launch["findings"])),
        (32, vec![("out-of-bounds", 6)])
    );
}

#[test]
fn assert_names_the_items_and_shape_names_the_element() {
    let launch = trace(
        "#pragma lanescope shape(out, 8 * 2, 16)
        #pragma lanescope assert(in[i] % 50 != 20) when(i > 30)
        #pragma lanescope assert(t < 64)
        out[i + 129] = 1;",
        TWO_GROUPS,
    );
    assert_eq!(bugs(&launch["findings"]), [("out-of-bounds", 6), ("assertion", 4)]);
    assert_says(message(&launch["findings"][0]), &["`out[16][0]`"]);
    assert_says(message(&launch["findings"][1]), &["items 6, 56 of group 1", "2 failures"]);
}

#[test]
fn allow_turns_a_finding_into_a_note() {
    let scratch =
        Scratch::with_kernel(&kernel("#pragma lanescope allow(race)\nout[0] = i;"), TWO_GROUPS);
    let launch = scratch.trace(&[]);
    assert_eq!((bugs(&launch["findings"]), bugs(&launch["notes"])), (vec![], vec![("race", 4)]));
    scratch.ok(&["report", "k.lanes", "--fail-on", "race"]);
}

#[test]
fn a_mistyped_pragma_is_shown_at_its_line() {
    let cases: [(&str, &[&str]); 13] = [
        ("watch(t) when((int2)(t))", &["k.cl:3:", "`when` takes a scalar"]),
        ("snapshot(out, in)", &["k.cl:3:", "a size must be a number"]),
        ("shape(out, 2, (int2)(t))", &["k.cl:3:", "a size must be a number"]),
        ("wacth(t)", &["k.cl:3:19", "did you mean `watch`?"]),
        ("record(lcoal)", &["k.cl:3:26", "did you mean `local`?"]),
        ("allow(races)", &["did you mean `race`?"]),
        ("watch(t) wehn(t < 2)", &["did you mean `when`?"]),
        ("watch(missing)", &["k.cl:3:", "undeclared identifier 'missing'"]),
        ("watch(t++)", &["k.cl:3:", "must not change"]),
        ("watch(atomic_inc(out))", &["must not change"]),
        ("watch(in)", &["k.cl:3:", "scalars and vectors"]),
        ("snapshot(out)", &["snapshot(out, count)"]),
        ("phase(one", &["never closed"]),
    ];
    Scratch::with_kernel(&kernel("#pragma lanscope watch(t)"), ONE_WARP)
        .fails(&["run", "k.toml"], &["did you mean `lanescope`?"]);
    for (pragma, expected) in cases {
        Scratch::with_kernel(
            &kernel(&format!("#pragma lanescope {pragma}\nout[t] = 1;")),
            ONE_WARP,
        )
        .fails(&["run", "k.toml"], expected);
    }
}

/// The names are listed in the analysis's order, so this also shows that they come from there.
#[test]
fn allow_takes_the_kinds_that_are_found_in_kernels() {
    let scratch =
        Scratch::with_kernel(&kernel("#pragma lanescope allow(fusable)\nout[t] = 1;"), ONE_WARP);
    let expected = ["unknown finding `fusable`", "one of: out-of-bounds, barrier-divergence, race"];
    scratch.fails(&["run", "k.toml"], &expected);
    scratch.fails(&["instrument", "k.cl"], &expected);
}

#[test]
fn a_phase_takes_c_escapes() {
    let body = r#"#pragma lanescope phase("it\'s \x41\102 " "\u00e9")
        out[t] = in[t];"#;
    let launch = crate::support::trace(body, crate::support::ONE_WARP);
    assert!(launch["phases"].to_string().contains("it's AB é"), "{}", launch["phases"]);
}
