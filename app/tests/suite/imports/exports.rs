use lanescope_analysis::dataset::Table;
use serde_json::{Value, json};

use super::{SAMPLES, import, kernels, sample, samples};
use crate::support::{Scratch, fixture, repository, rows};

fn exported(scratch: &Scratch, name: &str) -> Vec<Value> {
    scratch.ok(&["export", name, "-o", "out.json"]);
    let file: Value =
        serde_json::from_slice(&std::fs::read(scratch.path("out.json")).unwrap()).unwrap();
    rows(&file["traceEvents"]).to_vec()
}

/// A slice's or an arrow's row, start and end, in nanoseconds.
fn place(event: &Value) -> (u64, u64, u64) {
    let [start, duration] =
        ["ts", "dur"].map(|key| (event[key].as_f64().unwrap_or(0.0) * 1000.0).round() as u64);
    (event["tid"].as_u64().unwrap(), start, start + duration)
}

#[test]
fn chrome_json_comes_back_as_it_left() {
    let scratch = samples();
    scratch.write("cut.trace", sample("starpu.trace").split("20 5.0").next().unwrap());
    for name in SAMPLES.into_iter().chain(["cut.trace"]) {
        let events = exported(&scratch, name);
        assert_eq!(import(&scratch, &["out.json"]), import(&scratch, &[name]), "{name}");
        let slices: Vec<_> = events.iter().filter(|event| event["ph"] == "X").map(place).collect();
        for (&(row, start, end), &(other_row, other_start, other_end)) in
            slices.iter().flat_map(|a| slices.iter().map(move |b| (a, b)))
        {
            let crosses = start < other_start && other_start < end && end < other_end;
            assert!(row != other_row || !crosses, "Perfetto would drop a slice of {name}");
        }
    }
}

#[test]
fn arrows_lead_from_calls_and_to_waits() {
    let events = exported(&samples(), "kineto.json");
    let bound = |end: &Value| {
        let (row, time, _) = place(end);
        let is_there =
            |event: &&Value| event["ph"] == "X" && (place(event).0, place(event).1) == (row, time);
        events.iter().rfind(is_there).map(|slice| slice["cat"].as_str().unwrap())
    };
    let arrow = |start: &Value| {
        let end =
            events.iter().find(|event| event["ph"] == "f" && event["id"] == start["id"]).unwrap();
        (bound(start).unwrap(), bound(end).unwrap())
    };
    let arrows: Vec<_> = events.iter().filter(|event| event["ph"] == "s").map(arrow).collect();
    let issue = ("host.launch", "device.launch");
    assert_eq!(
        arrows,
        [("host.write", "device.write"), issue, ("device.launch", "device.launch"), issue]
    );
}

#[cfg(target_os = "linux")]
#[test]
fn a_recording_keeps_its_kernels_in_chrome_json() {
    let scratch = super::recorded(&["repeats"]);
    exported(&scratch, "repeats.lanes");
    assert_eq!(kernels(&scratch, "out.json"), kernels(&scratch, "repeats.lanes"));
    for table in Table::ALL {
        scratch.ok(&[
            "export",
            "repeats.lanes",
            "--table",
            table.name(),
            "-o",
            &format!("{table}.parquet"),
        ]);
        assert_eq!(
            duckdb(
                &scratch,
                &format!("SELECT count(*) FROM '{table}.parquet' WHERE trace <> 'repeats.lanes'")
            ),
            json!([[0]])
        );
    }
    let joined = "SELECT c.name, count(*) FROM 'uses.parquet' u JOIN 'commands.parquet' c ON u.command = c.id
                  WHERE c.kind = 'launch' GROUP BY ALL ORDER BY ALL";
    assert_eq!(duckdb(&scratch, joined), json!([["add", 5], ["twice", 1]]));
}

fn duckdb(scratch: &Scratch, query: &str) -> Value {
    let script = "import duckdb, json, sys; print(json.dumps(duckdb.sql(sys.argv[1]).fetchall()))";
    let output = scratch
        .command(fixture("python").join("bin/python"))
        .args(["-c", script, query])
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
}

#[test]
fn the_manuals_query_runs_in_duckdb() {
    let scratch = samples();
    scratch.write("slow.json", sample("kineto.json").replace("\"dur\": 25", "\"dur\": 75"));
    for name in ["kineto.json", "slow.json"] {
        scratch.ok(&[
            "export",
            name,
            "--table",
            "commands",
            "-o",
            &format!("{name}.commands.parquet"),
        ]);
    }
    let manual = std::fs::read_to_string(repository("docs/importing.md")).unwrap();
    let query = manual.split("```sql").nth(1).unwrap().split("```").next().unwrap();
    assert_eq!(
        duckdb(&scratch, query),
        json!([
            ["sum", 2, 45_000, 95_000, "slow.json"],
            ["void scale<float, 4>(float*)", 2, 10_003, 10_003, "kineto.json"]
        ])
    );
    let named = "SELECT DISTINCT process, device, queue_name FROM '*.parquet' WHERE name = 'sum'";
    assert_eq!(
        duckdb(&scratch, named),
        json!([["python3 (rank 3)", "Test GPU (GPU 0)", "stream 20"]])
    );
}

#[test]
fn a_programs_findings_are_in_the_table() {
    let scratch = Scratch::new();
    let event = |device: u64, dur: u64| json!({ "ph": "X", "cat": "kernel", "name": "k", "pid": device, "tid": 7, "ts": 0, "dur": dur });
    scratch.write("uneven.json", json!([event(0, 900_000), event(1, 100_000)]).to_string());
    scratch.ok(&["export", "uneven.json", "--table", "findings", "-o", "t.parquet"]);
    assert_eq!(
        duckdb(&scratch, "SELECT kind, launch FROM 't.parquet'"),
        json!([["imbalance", null]])
    );
}

#[test]
fn parquet_has_the_reports_numbers() {
    let source = "__kernel void k(__global int *out) {\n__local int t[1024]; int i = get_local_id(0);\nt[32 * i] = i;\nout[i] = t[32 * i];\n}";
    let scratch = Scratch::with_kernel(
        source,
        "global = [32]\nlocal = [32]\n[args]\nout = { len = 32 }\n[variants.a]\n[variants.b]\n",
    );
    scratch.ok(&["run", "k.toml"]);
    let query = |trace: &str, table: &str, query: &str| {
        scratch.ok(&["export", trace, "--table", table, "-o", "t.parquet"]);
        duckdb(&scratch, &format!("FROM 't.parquet' {query}"))
    };
    // All 32 lanes use bank 0, which is 31 conflicts for each access.
    assert_eq!(
        query(
            "k.lanes@b",
            "lines",
            "SELECT launch, variant, line, value WHERE metric LIKE '%conflicts' ORDER BY line"
        ),
        json!([[1, "b", 3, 31], [1, "b", 4, 31]])
    );
    assert_eq!(
        query("k.lanes", "totals", "SELECT sum(value) WHERE metric = 'global.store.bytes'"),
        json!([[256]])
    );
    assert_eq!(
        query("k.lanes@a", "findings", "SELECT kind, line ORDER BY line"),
        json!([["bank-conflict", 3], ["bank-conflict", 4]])
    );
    assert_eq!(
        query("k.lanes", "objects", "SELECT launch, bytes WHERE name = 't'"),
        json!([[0, 4096], [1, 4096]])
    );
    assert_eq!(query("k.lanes", "kernels", "SELECT name, count"), json!([["k", 2]]));

    scratch
        .fails(&["export", "k.lanes", "--table", "commands", "-o", "c.parquet"], &["no timeline"]);
    scratch.fails(&["export", "k.lanes", "-o", "k.json"], &["no timeline"]);
    scratch.fails(&["export", "k.lanes", "-o", "c.parquet"], &["--table kernels"]);
    scratch.fails(&["export", "k.lanes", "--table", "lines", "-o", "c.csv"], &["ends in .parquet"]);
    assert!(!scratch.path("c.parquet").exists());
}

#[test]
fn a_launch_call_keeps_its_own_name() {
    let events = exported(&samples(), "kineto.json");
    let calls = events.iter().filter(|event| event["cat"] == "host.launch");
    assert_eq!(
        Vec::from_iter(calls.map(|event| &event["name"])),
        ["cudaLaunchKernel", "cudaGraphLaunch"]
    );
}
