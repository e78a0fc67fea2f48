//! The scenes of `hosts/tasks.c`: each finding beside the schedules that must not get it.

use lanescope_trace::Trace;
use serde_json::{Value, json};

use super::{kinds, launches, record, with_program};
use crate::support::{ONE_WARP, Scratch, assert_says, message, rows};

fn tasks() -> Scratch {
    with_program("app/tests/hosts/tasks.c")
}

/// Checks the kinds of findings of each scene, and gives the last report.
#[track_caller]
fn check(scratch: &Scratch, expected: &[&str], scenes: &[&str]) -> Value {
    let mut report = Value::Null;
    for scene in scenes {
        report = record(scratch, scene).1;
        assert_eq!(kinds(&report["findings"]), expected, "{scene}: {}", report["findings"]);
    }
    report
}

#[test]
fn dependent_commands_race_unless_something_orders_them() {
    let scratch = tasks();
    let report =
        check(&scratch, &["race"], &["dependent unordered", "dependent read", "dependent"]);
    let says =
        ["`make` on queue 0, which writes buffer 0", "`blur` on queue 1, which reads", "traced"];
    assert_says(message(&report["findings"][0]), &says);
    check(&scratch, &[], &["dependent event"]);
    check(&scratch, &["uninitialized-read"], &["dependent read beyond"]);

    // From here on the signatures are enough, which spares the replays.
    let report = check(&scratch, &["race"], &["--timeline-only dependent typed"]);
    assert_says(message(&report["findings"][0]), &["from signatures"]);
    let ways = [
        "one-queue",
        "finish",
        "wait",
        "blocking",
        "barrier",
        "marker",
        "poll",
        "callback",
        "thread",
        "gated",
        "unordered event",
        "unordered barrier",
        "unordered marker",
        "unordered finish",
    ];
    for way in ways {
        let report = check(&scratch, &[], &[&format!("--timeline-only dependent typed {way}")]);
        assert_eq!(report["notes"], json!([]), "{way}");
    }
    // A blocking call on an out-of-order queue says nothing of the other commands there.
    check(&scratch, &["race"], &["--timeline-only dependent typed unordered blocking"]);
}

#[test]
fn sharing_a_buffer_is_no_race_without_a_shared_byte() {
    let scratch = tasks();
    for scene in ["independent", "shared interleaved", "shared sub-buffer", "--count=2 shared"] {
        assert_eq!(check(&scratch, &[], &[scene])["notes"], json!([]), "{scene}");
    }
    check(&scratch, &["race"], &["shared sub-buffer overlapping", "--count=2 shared overlapping"]);
    // Where the untraced launch writes depends on its argument, and no pointer is `const`.
    for scene in ["shared", "--timeline-only independent"] {
        assert_eq!(kinds(&check(&scratch, &[], &[scene])["notes"]), ["race"], "{scene}");
    }
}

#[test]
fn each_use_says_what_it_rests_on() {
    let scratch = tasks();
    let uses = |scene| {
        let report = record(&scratch, scene).1;
        let each =
            |used: &Value| format!("{} {} {}", used["usage"], used["evidence"], used["writes"]);
        let line =
            |launch: &&Value| rows(&launch["uses"]).iter().map(each).collect::<Vec<_>>().join(", ");
        launches(&report).iter().map(line).map(|line| line.replace('"', "")).collect::<Vec<_>>()
    };
    let traced = "read traced null, write traced [0,256]";
    let unknown = "read-write signature [0,512]";
    assert_eq!(uses("chain"), [traced, "read repeat null, write repeat [0,256]"]);
    // Its number, or its data, chooses its addresses.
    assert_eq!(uses("chain shift"), [traced, &format!("{unknown}, {unknown}")]);
    assert_eq!(uses("chain gather"), [traced, &format!("{unknown}, {unknown}")]);
    assert_eq!(uses("--groups=2 chain groups"), ["read sampled null, write sampled [0,512]"; 2]);
    assert_eq!(
        uses("--timeline-only dependent typed"),
        [unknown, &format!("read signature null, {unknown}")]
    );
}

#[test]
fn independent_launches_wait_needlessly_however_they_are_ordered() {
    let scratch = tasks();
    let ways = [
        ("one-queue", "in-order queue"),
        ("event", "the other's event"),
        ("finish", "the host waits"),
        ("unordered barrier", "a barrier"),
    ];
    for (way, reason) in ways {
        let report = check(&scratch, &["needless-wait"], &[&format!("independent {way}")]);
        assert_says(message(&report["findings"][0]), &["`map` and `blur`", reason]);
    }
    // The host may have chosen the second launch by what it read.
    check(&scratch, &[], &["independent one-queue look", "independent unordered"]);
}

#[test]
fn only_chains_that_keep_to_their_own_items_are_fusable() {
    let scratch = tasks();
    // 64 integers are stored and loaded. If the host wants them too, they must still be stored.
    let savings = [
        ("chain", 512),
        ("chain stencil-first", 512),
        ("chain kept", 256),
        ("--groups=2 chain groups", 512),
    ];
    for (scene, bytes) in savings {
        let report = check(&scratch, &["fusable"], &[scene]);
        assert_eq!(
            report["findings"][0]["saving"],
            json!({ "ns": 0, "launches": 1, "bytes": bytes }),
            "{scene}"
        );
    }
    check(&scratch, &["fusable", "redundant-transfer"], &["chain detour"]);
    let others = [
        "chain stencil",
        "--groups=2 chain groups stencil",
        "chain in-place",
        "chain look",
        "chain shift",
        "--count=2 chain shift",
        "--timeline-only chain",
    ];
    check(&scratch, &[], &others);
}

#[test]
fn a_transfer_is_redundant_only_if_the_device_holds_the_same_bytes() {
    let scratch = tasks();
    let redundant = [
        "resend",
        "resend async",
        "--timeline-only round-trip",
        "--timeline-only round-trip async",
        "--timeline-only round-trip in-flight",
        "copies in-turn",
    ];
    for scene in redundant {
        let report = check(&scratch, &["redundant-transfer"], &[scene]);
        assert_eq!(report["findings"][0]["saving"]["bytes"], 256, "{scene}");
    }
    let needed = [
        "resend changed",
        "resend written",
        "copies",
        "copies in-turn other-role",
        "--timeline-only round-trip changed",
        "--timeline-only round-trip async changed",
        "--timeline-only overtaken",
        "--timeline-only overtaken by-host",
        "--timeline-only freed",
    ];
    check(&scratch, &[], &needed);
}

#[test]
fn a_parameter_steers_if_it_can_move_or_prevent_an_access() {
    let address_inputs = |body: &str| {
        let source = format!(
            "int twice(int x) {{ return 2 * x; }}
            void put(__global int *to, int at, int value) {{ to[at] = value; }}
            __kernel void k(__global const int *in, __global int *out, int a, int b) {{
                int i = get_global_id(0);
                {body}
            }}"
        );
        let scratch = Scratch::with_kernel(&source, &format!("{ONE_WARP}a = 1\nb = 2\n"));
        scratch.ok(&["run", "k.toml"]);
        let trace = Trace::read(&scratch.path("k.lanes")).unwrap();
        let parameters = &trace.launches[0].info.parameters;
        assert_eq!([0, 1].map(|at| parameters[at].read_only), [true, false]);
        let names = parameters.iter().filter(|parameter| parameter.steers);
        names.map(|parameter| &*parameter.name).collect::<Vec<_>>().join(" ")
    };
    let cases = [
        ("int s = in[i]; for (int n = 0; n < a; n++) s += b; out[i] = s > 9 ? s : a;", ""),
        ("int at = i; for (int n = 0; n < a; n++) at++; out[at] = b;", "a"),
        ("if (i >= b) return; __global int *p = out + i; *p = a;", "b"),
        ("put(out, twice(a) + i, b);", "a"),
        ("vstore2((int2)(a), i + b, out);", "b"),
        ("if (in[i] > a) out[i] = b;", "in out a b"),
    ];
    for (body, expected) in cases {
        assert_eq!(address_inputs(body), expected, "{body}");
    }
}

#[test]
fn a_new_race_is_a_regression() {
    let scratch = tasks();
    for (name, way) in [("ordered.lanes", "event"), ("racy.lanes", "typed")] {
        scratch.ok(&[
            "record",
            "--timeline-only",
            "-o",
            name,
            "--",
            "./host",
            "dependent",
            "typed",
            way,
        ]);
    }
    scratch.fails(
        &["compare", "ordered.lanes", "racy.lanes", "--fail-on-regression"],
        &["New in B: race"],
    );
    assert_says(
        &scratch.ok(&["compare", "racy.lanes", "ordered.lanes", "--fail-on-regression"]),
        &["Fixed in B: race"],
    );
}
