use serde_json::json;

use crate::support::{ONE_WARP, Scratch, assert_says, kernel, rows};

#[test]
fn a_fix_and_a_regression() {
    let scratch = Scratch::with_example("transpose");
    let tiled = "k.lanes@tiled";
    let padded = "k.lanes@padded";
    let comparison = scratch.json(&["compare", tiled, padded, "--fail-on-regression"]);
    // 512 * 512 / 32 requests, each 32-way.
    assert_eq!(comparison["totals"]["local.load.conflicts"], json!({ "a": 8192 * 31, "b": 0 }));
    assert_eq!(
        (&comparison["outputs_equal"], &comparison["findings"]["fixed"][0]["kind"]),
        (&json!(true), &json!("bank-conflict"))
    );
    let text = scratch.ok(&["compare", tiled, padded]);
    assert_says(
        &text,
        &[
            "fixed: bank-conflict",
            "#define PADDED: 0 → 1",
            "+     __local float tile[32][33];",
            "-253,952 (-100%)",
        ],
    );
    scratch.fails(
        &["compare", padded, tiled, "--fail-on-regression"],
        &["local.load.conflicts rose from 0 to 253,952"],
    );
    scratch.fails(&["compare", "k.lanes", padded], &["3 launches", "@naive, @tiled, @padded"]);
}

const SUM: &str = "__kernel void k(__global float *out) {\nint i = get_global_id(0);\nout[i * 2] = i + ERROR * (i == 3);\n}";
const LAUNCH: &str =
    "global = ['N']\nlocal = [32]\nparams.N = 64\ndefines.ERROR = '0.0f'\nargs.out.len = '2 * N'";

#[test]
fn floats_are_held_to_the_tolerance_across_an_edit() {
    let scratch = Scratch::with_kernel(SUM, LAUNCH);
    scratch.ok(&["run", "k.toml", "-o", "a.lanes"]);
    scratch.write("k.cl", format!("// A comment moves the lines.\n{SUM}"));
    scratch.ok(&["run", "k.toml", "-o", "b.lanes", "--set", "ERROR=1e-5f"]);
    let close = scratch.json(&["compare", "a.lanes", "b.lanes"]);
    assert_eq!(
        (
            &close["outputs_equal"],
            &close["findings"]["unchanged"][0]["line"],
            &close["findings"]["new"]
        ),
        (&json!(true), &json!(4), &json!([]))
    );
    let apart = scratch.json(&["compare", "a.lanes", "b.lanes", "--rtol", "1e-7"]);
    assert_eq!(apart["outputs_equal"], false);
    assert_says(
        apart["outputs"].as_str().unwrap(),
        &["1 value", "`out[6]` with 3.0 in A and 3.00001 in B"],
    );
}

#[test]
fn samples_and_sizes_are_normalised() {
    let scratch = Scratch::with_kernel(SUM, LAUNCH);
    scratch.ok(&["run", "k.toml", "-o", "a.lanes"]);
    for (flags, basis, each) in
        [(["--groups", "1"], "estimates", 16.0), (["--set", "N=256"], "per work-item", 0.25)]
    {
        scratch.ok(&[&["run", "k.toml", "-o", "b.lanes"], &flags[..]].concat());
        let normalised =
            &scratch.json(&["compare", "a.lanes", "b.lanes", "--fail-on-regression"])["normalised"];
        assert_says(normalised["basis"].as_str().unwrap(), &[basis]);
        assert_eq!(normalised["totals"]["global.store.sectors"], json!({ "a": each, "b": each }));
    }
}

#[test]
fn waste_that_moves_from_the_store_to_the_load_is_fixed_and_new() {
    let launch = format!(
        "{ONE_WARP}[variants.a]\ndefines = {{ S = 8, L = 1 }}\n[variants.b]\ndefines = {{ S = 1, L = 8 }}\n"
    );
    let scratch = Scratch::with_kernel(&kernel("out[t * S] = in[t * L];"), &launch);
    scratch.ok(&["run", "k.toml"]);
    let findings = &scratch.json(&["compare", "k.lanes@a", "k.lanes@b"])["findings"];
    assert_eq!(["fixed", "new", "unchanged"].map(|class| rows(&findings[class]).len()), [1, 1, 0]);
}

#[test]
fn neighbouring_longs_differ_by_one() {
    let launch = "global = 1\nargs.out.len = 1\nvariants.a.defines.D = 0\nvariants.b.defines.D = 1";
    let scratch = Scratch::with_kernel(
        "__kernel void k(__global long *out) { *out = (1L << 60) + D; }",
        launch,
    );
    scratch.ok(&["run", "k.toml"]);
    assert_says(&scratch.ok(&["compare", "k.lanes"]), &["by at most 1."]);
}

#[test]
fn the_diff_names_an_included_file() {
    let source = format!("#include \"step.h\"\n{}", crate::support::kernel("out[at(t)] = 1;"));
    let scratch = Scratch::with_kernel(&source, crate::support::ONE_WARP);
    for (step, trace) in [(1, "a.lanes"), (2, "b.lanes")] {
        scratch.write("step.h", format!("int at(int t) {{ return t * {step}; }}\n"));
        scratch.ok(&["run", "k.toml", "-o", trace]);
    }
    assert_says(
        &scratch.ok(&["compare", "a.lanes", "b.lanes"]),
        &["In step.h:\n     1      - int at"],
    );
}

#[test]
fn a_finding_that_shrinks_into_a_note_is_not_fixed() {
    // In B one warp of eight is shifted: 33 sectors for 32, which is within a tenth of the ideal.
    let launch = "global = [256]\nlocal = [256]\n[args]\nin = { len = 512 }\nout = { len = 256 }\n\
        [variants.a]\ndefines.AT = '2*i'\n[variants.b]\ndefines.AT = 'i+i/224'";
    let scratch = Scratch::with_kernel(&kernel("out[i] = in[AT];"), launch);
    scratch.ok(&["run", "k.toml"]);
    let findings = &scratch.json(&["compare", "k.lanes@a", "k.lanes@b"])["findings"];
    assert_eq!(findings["fixed"], json!([]));
    assert_eq!(findings["reduced"][0]["kind"], "uncoalesced");
    assert!(!scratch.ok(&["compare", "k.lanes@a", "k.lanes@b"]).contains("Fixed"));
}

#[test]
fn the_verdict_leads_with_a_new_bug_and_with_wrong_outputs() {
    let scratch = Scratch::with_kernel(&kernel("out[t] = in[t];"), ONE_WARP);
    scratch.ok(&["run", "k.toml", "-o", "a.lanes"]);
    let verdict = |body| {
        scratch.write("k.cl", kernel(body));
        scratch.ok(&["run", "k.toml", "-o", "b.lanes"]);
        scratch.json(&["compare", "a.lanes", "b.lanes"])["verdict"].as_str().unwrap().to_owned()
    };
    assert!(verdict("out[t] = -in[t];").starts_with("B's outputs differ from A's. "));
    assert!(
        verdict("out[t] = in[t - 1];").starts_with("B has a new bug: out-of-bounds at line 3. ")
    );
    let same = verdict("out[i] = in[i];");
    assert!(!same.contains("bug") && !same.contains("outputs"), "{same}");
}
