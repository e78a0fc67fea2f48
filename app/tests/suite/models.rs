//! Each model's rules, on requests whose cost is worked out by hand.

use crate::support::{Scratch, at_line, utf16};

const KERNEL: &str = "__kernel void k(__global float *out) {
    __local float4 wide[128]; __local float *words = (__local float *)wide; int t = get_local_id(0);
    words[t * 2] = out[t * 3];
    words[0] = 1;
    float4 v = wide[t % 4 + t / 4 % 2 * 8];
    v.xyz += vload3(t, words);
    atomic_inc((__local int *)words + t % 2);
    out[t] = v.x;
}";

#[test]
fn models_differ_as_documented() {
    let scratch = Scratch::with_kernel(KERNEL, "global = [64]\nlocal = [64]\nargs.out.len = 192");
    scratch.ok(&["run", "k.toml"]);
    scratch.write(
        "own.toml",
        utf16("name = 'wide'\nwarp\u{a0}= 64\nbanks = 64\nsector = 256\nload = { 16 = 16 }"),
    );
    let asked = [
        (3, "local.store.passes"),
        (3, "global.load.sectors"),
        (4, "local.store.passes"),
        (5, "local.load.passes"),
        (6, "local.load.passes"),
        (7, "local.atomic.passes"),
    ];
    let cases = [
        // A stride of 2 words is 2-way. The loads span 768 bytes. Line 5 reads two rows of banks
        // 0 to 15 in each 8 lanes. A stride of 3 words is free, in 3 pieces. Atomics queue by bank.
        ("nvidia", [2 * 2, 768 / 32, 2, 2 * 4 * 2, 2 * 3, 2 * 16]),
        // Its 16-byte groups pair lanes 0 to 3 with 20 to 23, which again read both rows.
        ("amd-cdna", [2 * 2, 768 / 64, 2, 8 * 2, 2 * 3, 2 * 16]),
        ("amd-rdna", [2 * 2, 768 / 128, 2, 8 * 2, 2 * 3, 2 * 16]),
        // Stores to one address take turns, and groups of 4 lanes read one row each.
        ("intel", [4 * 2, 768 / 64, 64, 16, 4 * 3, 4 * 8]),
        // With 64 banks, the two rows are one.
        ("own.toml", [2, 768 / 256, 1, 4, 3, 32]),
    ];
    for (model, expected) in cases {
        let launch = &scratch.json(&["report", "k.lanes", "--model", model])["launches"][0];
        assert_eq!(
            asked.map(|(line, metric)| at_line(launch, "k.cl", line, metric)),
            expected,
            "{model}"
        );
    }
    scratch.write(
        "bad.toml",
        "name = 'bad'\nwarp = 32\nbanks = 32\nsector = 32\nload = { 16 = [[0, 1], [1, 2]] }",
    );
    scratch.fails(&["report", "k.lanes", "--model", "bad.toml"], &["bad.toml", "`load.16`"]);
    scratch.fails(&["report", "k.lanes", "--model", "amd"], &["amd-cdna, amd-rdna"]);
}
