//! What is skipped to answer sooner must not change the answer.

use std::io::BufRead;
use std::process::Command;

use lanescope_trace::{Launch, Recipe};
use lanescope_viewer::Host;

use crate::support::{
    Driver, ONE_WARP, Scratch, assert_says, at_line, checksum, kernel, wrapped_binary,
};

/// Runs `k.toml`, and gives its log and the checksum of `out`.
fn logged(scratch: &Scratch) -> (String, serde_json::Value) {
    let ran = scratch.run(&["run", "k.toml", "-vv"]);
    assert_says(&ran.errors, &["Verified"]);
    (ran.errors, scratch.json(&["report", "k.lanes"])["launches"][0]["outputs"]["out"].take())
}

#[test]
fn clang_is_not_asked_the_same_twice_but_sees_each_edit_of_a_header() {
    let scratch = Scratch::with_kernel(&kernel("out[t] = t;"), ONE_WARP);
    let cache = scratch.path("cache");
    let scratch = scratch.env("LANESCOPE_CACHE", cache.to_str().unwrap());
    let runs = |scratch: &Scratch| logged(scratch).0.matches("ran clang").count();
    assert!(runs(&scratch) > runs(&scratch) + 1);

    scratch.write("k.cl", format!("#include \"k.h\"\n{}", kernel("out[t] = VALUE;")));
    for value in [1, 2] {
        scratch.write("k.h", format!("#define VALUE {value}"));
        let item = |index| if index < 32 { value } else { 0 };
        assert_eq!(logged(&scratch).1, checksum((0..256).map(item)));
    }
    let scratch = scratch.env("LANESCOPE_CACHE", "");
    assert!(!logged(&scratch).0.contains("the cache has"));
}

#[test]
fn a_built_in_whose_name_is_pasted_together_gets_the_drivers_whole_header() {
    const AGAIN: &str = "with all of the driver's header";
    let scratch = Scratch::with_kernel(&kernel("out[t] = popcount(t);"), ONE_WARP);
    let (log, plain) = logged(&scratch);
    assert_says(&log, &["with the built-ins that it names"]);
    assert!(!log.contains(AGAIN), "{log}");
    scratch.write("k.cl", format!("#define P(x) pop##x\n{}", kernel("out[t] = P(count)(t);")));
    let (log, pasted) = logged(&scratch);
    assert_says(&log, &[AGAIN]);
    let expected = checksum((0..256u32).map(|t| if t < 32 { t.count_ones() } else { 0 }));
    assert_eq!([plain, pasted], [expected; 2]);
}

/// PoCL leaves out implied events, and Oclgrind stores them all.
#[test]
fn implied_events_give_the_steps_that_stored_ones_do() {
    let body = "int sum = 0;
        for (int k = 0; k < t % 7; k++) if (k == t % 3) sum += 1;
        for (int k = 0; k < 40; k++) { if (k == t) sum += in[k]; sum += in[k + 1]; }
        for (int k = 0; k < 5; k++) { if (k == t % 5) continue; sum += in[k]; if (k > t) break; }
        for (int k = 0; k < 3; k++) for (int j = 0; j < t % 4; j++) if (j > k) sum += in[j];
        for (int k = 0; k < 3; k++) { barrier(CLK_LOCAL_MEM_FENCE); if (k == t % 3) sum++; }
        int left = t % 4;
        do { if (left == 1) sum += in[0]; } while (left-- > 0);
        again: if (left == t % 3) sum += 2;
        left++;
        if (left < 3) goto again;
        out[t] = (t & 1 ? in[1] : 0) + (t & 2 ? in[2] : 0) + sum;";
    let scratch = Scratch::with_kernel(&kernel(body), ONE_WARP);
    let ours = scratch.trace(&[]);
    assert_eq!(at_line(&ours, "k.cl", 5, "global.load.accesses"), 32 + 32 * 40);
    let theirs = scratch.on(Driver::Oclgrind).trace(&[]);
    for key in ["lines", "outputs"] {
        assert_eq!(ours[key], theirs[key]);
    }
}

/// Each launch that the window is given early, and the last.
fn recorded_for_a_window(body: &str) -> Vec<Launch> {
    let launch =
        "global = [262144]\nlocal = [64]\n[args]\nin = { len = 256 }\nout = { len = 262144 }";
    let scratch = Scratch::with_kernel(&kernel(body), launch);
    let host = lanescope::Host::new(wrapped_binary());
    let mut all = Vec::new();
    let recipe = Recipe::new(scratch.path("k.toml"));
    let last = host.record_recipe(&recipe, &mut |_| true, &mut |early| all.push(early));
    all.push(last.unwrap());
    all
}

#[test]
fn a_long_launch_is_previewed_unless_its_groups_may_wait_or_a_race_may_be_harmless() {
    let previews =
        |launches: &[Launch]| Vec::from_iter(launches.iter().map(|own| own.info.is_preview));
    let long = "for (int k = 0; k < 40; k++) out[i] += in[k] + 1;";
    let launches = recorded_for_a_window(long);
    assert_eq!(previews(&launches), [true, false, false]);
    assert!(launches[0].steps.groups().len() < launches[2].steps.groups().len());
    // The preview's additions were taken back.
    assert_eq!(launches[2].info.verified, Some(true));
    for other in [
        "out[i] = in[t];",
        &format!("{long} atomic_inc(out + i);"),
        &format!("{long} local int one; one = 1;"),
    ] {
        assert_eq!(previews(&recorded_for_a_window(other)), [false, false], "{other}");
    }
}

#[test]
fn pocl_compiles_each_kernel_once_and_the_plain_one_in_a_second_process() {
    const SECOND: &str = "a second process has compiled the plain kernel";
    // PoCL would compile again for a row as wide as this launch.
    let launch =
        "global = [1048576]\nlocal = [256]\n[args]\nin = { len = 1 }\nout = { len = 1048576 }";
    let scratch = Scratch::with_kernel(&kernel("out[i] += i;"), launch);
    let cache = scratch.path("pocl");
    let scratch = scratch.env("POCL_CACHE_DIR", cache.to_str().unwrap());
    let (log, out) = logged(&scratch);
    assert_eq!(out, checksum(0..1 << 20));
    assert_eq!(
        log.contains(SECOND),
        std::thread::available_parallelism().unwrap().get() > 1,
        "{log}"
    );
    let found = Command::new("find").arg(cache).args(["-name", "k.so"]).output().unwrap();
    assert_eq!(found.stdout.lines().count(), 2);

    let scratch = scratch.env("POCL_KERNEL_CACHE", "0");
    assert!(!logged(&scratch).0.contains(SECOND));
}

#[test]
fn a_list_repeats_to_the_end_of_a_long_buffer() {
    let launch = "global = [32]\n[args]\nin = { len = 1 }\nout = { len = 10000, init = [1, 2, 3] }";
    let scratch = Scratch::with_kernel(&kernel("if (i == 0) out[0] = 7;"), launch);
    let expected = (0..10_000).map(|index| if index == 0 { 7 } else { 1 + index % 3 });
    assert_eq!(logged(&scratch).1, checksum(expected));
}
