//! What the cases in `cases/pitfalls` cannot state: causes that are folded, loops that never end, and wording.

use crate::support::{
    ONE_WARP, Scratch, TWO_GROUPS, assert_says, bugs, kernel, message, rows, total, trace,
};

#[test]
fn two_hundred_lines_with_one_cause_are_one_finding() {
    let body = String::from_iter((0..200).map(|j| format!("out[i + {j}] += in[i];\n")));
    let launch = trace(&body, ONE_WARP);
    let findings = rows(&launch["findings"]);
    assert_eq!(bugs(&launch["findings"]).len(), 1);
    assert!(findings.len() < 5, "{findings:#?}");
    assert!(rows(&findings[0]["other_places"]).len() >= 198);
}

#[test]
fn each_missing_barrier_is_one_finding_that_says_where_it_belongs() {
    let body = "local int a[32], b[32];
        a[t] = in[i];
        int sum = a[31 - t];
        sum += a[(t + 1) % 32];
        b[t] = sum;
        sum += b[31 - t];
        out[i] = sum + b[(t + 1) % 32];";
    let launch = trace(body, ONE_WARP);
    assert_eq!(bugs(&launch["findings"]), [("race", 5), ("race", 8)]);
    assert_says(message(&launch["findings"][0]), &["barrier after line 4 and before line 5"]);
    assert_says(message(&launch["findings"][1]), &["barrier after line 7 and before line 8"]);
}

#[test]
fn a_time_out_names_the_loop_and_keeps_the_trace_so_far() {
    let body =
        "out[i] = in[i];\nfor (uint left = i == 69 ? 7 : 8; left != 0; left -= 2)\nout[i] += left;";
    let scratch = Scratch::with_kernel(&kernel(body), TWO_GROUPS);
    scratch.fails(&["run", "k.toml", "--timeout", "3"], &["k.cl:4", "item 5 of group 1"]);
    let launch = &scratch.json(&["report", "k.lanes"])["launches"][0];
    assert_eq!(bugs(&launch["findings"]), [("endless-loop", 4)]);
    assert!(total(launch, "global.store.accesses") > 64 * 5);
    assert!(launch["verified"].is_null());
}

#[test]
fn lanes_that_share_an_address_count_once() {
    // Each half of a warp reads the same 16 addresses, each in a sector of its own: 64 bytes in all.
    let launch = trace("out[i] = in[t % 16 * 16];", ONE_WARP);
    let all = rows(&launch["findings"]).iter().chain(rows(&launch["notes"]));
    let finding = Vec::from_iter(all.filter(|own| own["kind"] == "uncoalesced"))[0];
    assert_says(message(finding), &["16 sectors where 2 would do"]);
}

#[test]
fn a_write_does_not_depend_on_a_load_that_its_trip_skipped() {
    let body = "for (int j = 0; j < 2; j++) {
        int v = in[t + 32 * j];
        if (j == 0) v += in[t + 128];
        out[t + 32 * j] = v;
    }";
    let scratch = Scratch::with_kernel(&kernel(body), ONE_WARP);
    scratch.ok(&["run", "k.toml"]);
    let edges = scratch.table(&["k.lanes", "--view", "dataflow"]);
    let sources = |element: &str| {
        let own = edges.iter().filter(|row| row["writes"] == element);
        let mut sources = Vec::from_iter(own.map(|row| row["from"].as_str()));
        sources.sort_unstable();
        sources
    };
    assert_eq!(sources("out[1]"), ["in[129]", "in[1]"]);
    assert_eq!(sources("out[33]"), ["in[33]"]);
}
