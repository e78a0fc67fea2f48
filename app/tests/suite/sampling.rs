//! Slices, samples and cut groups.

use lanescope_trace::Trace;
use serde_json::json;

use crate::support::{ONE_WARP, Scratch, assert_says, bugs, checksum, kernel, total};

const MANY_GROUPS: &str = "global = [6464]\nlocal = [64]\n[args]\nin = { len = 6464, init = 'iota' }\nout = { len = 6464 }";

fn recorded(scratch: &Scratch) -> Vec<u32> {
    Trace::read(&scratch.path("k.lanes")).unwrap().launches[0]
        .steps
        .groups()
        .iter()
        .map(|group| group.index)
        .collect()
}

#[test]
fn a_sample_is_even_and_says_so() {
    let scratch = Scratch::with_kernel(&kernel("out[i] = in[i];"), MANY_GROUPS);
    // Each group has 128 events.
    for flags in [["--groups", "5"], ["--budget", "700"]] {
        let launch = scratch.trace(&flags);
        assert_eq!(recorded(&scratch), [0, 25, 50, 75, 100]);
        assert_eq!(
            (&launch["groups"]["total"], &launch["groups"]["recorded"]),
            (&json!(101), &json!(5))
        );
        assert_eq!(
            (
                total(&launch, "global.load.accesses"),
                &launch["estimated_totals"]["global.load.accesses"]
            ),
            (320, &json!(6464))
        );
        assert_eq!(
            (&launch["outputs"]["out"], &launch["verified"]),
            (&json!(checksum(0..6464)), &json!(true))
        );
    }
    assert_says(
        &scratch.ok(&["report", "k.lanes"]),
        &["a sample of 5 of 101 groups", "estimated total", "96 of 101 groups were not recorded"],
    );
}

#[test]
fn faults_are_found_outside_the_sample() {
    let body = "int g = get_group_id(0);
        out[g == 7 || g == 9 ? i * 100000 : i] = 1;
        if (g != 13 || t > 0) barrier(CLK_LOCAL_MEM_FENCE);
        #pragma lanescope assert(i != 6000)";
    let scratch = Scratch::with_kernel(&kernel(body), MANY_GROUPS);
    let launch = scratch.trace(&["--groups", "2"]);
    assert_eq!(
        bugs(&launch["findings"]),
        [("out-of-bounds", 4), ("barrier-divergence", 5), ("assertion", 6)]
    );
    assert_eq!(recorded(&scratch), [0, 7, 13, 93, 100]);
    assert_says(&launch["caveats"].to_string(), &["also failed in 1 unrecorded group"]);
}

#[test]
fn slices_answer_for_the_whole_launch() {
    let source = "__kernel void k(__global uint *out) {
        size_t at = 0, stride = 1;
        uint sum = get_work_dim();
        for (uint d = 0; d < 4; stride *= get_global_size(d++)) {
            at += (get_global_id(d) - get_global_offset(d)) * stride;
            sum = sum * 31 + get_global_id(d) + 7 * get_group_id(d) + 11 * get_num_groups(d);
        }
        out[at] = sum;
    }";
    let scratch = Scratch::with_kernel(
        source,
        "global = [12, 6, 10]\nlocal = [4, 3, 2]\noffset = [100, 0, 5]\nargs.out.len = 720",
    );
    let expected = (0..720).map(|at| {
        let axes = [(at % 12, 100, 4, 3), (at / 12 % 6, 0, 3, 2), (at / 72, 5, 2, 5), (0, 0, 1, 1)];
        axes.iter().fold(3, |sum, (id, offset, local, groups)| {
            sum * 31 + id + offset + 7 * (id / local) + 11 * groups
        })
    });
    // Room for one group's 144 events, but not for two: every group is a slice.
    let launch = scratch.trace(&["--groups", "all", "--group-limit", "200"]);
    assert_eq!(
        (&launch["outputs"]["out"], &launch["groups"]["cut"]),
        (&json!(checksum(expected)), &json!(0))
    );
    assert_eq!(total(&launch, "global.store.accesses"), 720);
}

#[test]
fn a_group_that_does_too_much_keeps_its_beginning() {
    let scratch = Scratch::with_kernel(
        &kernel("for (int trip = 0; trip < (i < 64 ? 1000 : 1); trip++) out[i] = trip;"),
        MANY_GROUPS,
    );
    // 30 events an item are ten trips of a select, a test and a store.
    let launch = scratch.trace(&["--groups", "2", "--group-limit", "1920"]);
    assert_eq!(
        (&launch["groups"]["cut"], total(&launch, "global.store.accesses")),
        (&json!(1), 64 * 10 + 64)
    );
    assert_eq!(launch["verified"], true);
    assert_says(&launch["caveats"].to_string(), &["only the beginning"]);
}

#[test]
fn groups_that_are_unlike_the_first_are_recorded_whole() {
    // The last group's events overflow what the first ones call for.
    let body = "for (int j = 0; j < (get_group_id(0) == 99 ? 3000 : 1); j++) out[i] += 1;";
    let launch = "global = [3200]\nlocal = [32]\n[args]\nin = { len = 1 }\nout = { len = 3200 }\n";
    let scratch = Scratch::with_kernel(&kernel(body), launch);
    for flags in
        [&[][..], &["--group-limit", "500000"], &["--group-limit", "400000", "--groups", "all"]]
    {
        let report = scratch.trace(flags);
        assert_eq!(total(&report, "global.store.accesses"), 32 * (99 + 3000));
        assert_eq!(report["verified"], true);
    }
}

#[test]
fn an_overrun_after_a_cut_is_found_and_one_before_it_is_found_once() {
    let found = |first: u32, last: u32| {
        let body = format!(
            "int sum = in[t + {first}];\nfor (int k = 0; k < 50; k++) sum += in[k];\nout[t + {last}] = sum;"
        );
        let launch =
            Scratch::with_kernel(&kernel(&body), ONE_WARP).trace(&["--group-limit", "320"]);
        Vec::from_iter(
            bugs(&launch["findings"]).into_iter().map(|(kind, line)| (kind.to_owned(), line)),
        )
    };
    assert_eq!(found(0, 224), []);
    assert_eq!(found(0, 225), [("out-of-bounds".to_owned(), 5)]);
    assert_eq!(found(225, 0), [("out-of-bounds".to_owned(), 3)]);
}
