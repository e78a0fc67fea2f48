use lanescope_trace::Trace;
use serde_json::{Value, json};

use crate::support::{
    BINARY, Scratch, TWO_GROUPS, assert_says, fixture, kept_trace, kept_trace_of, kernel,
    repository, rows, total,
};

fn recorded() -> Scratch {
    let scratch = Scratch::with_kernel(&kernel("if (t % 3 == 0) out[i] = in[2 * t];"), TWO_GROUPS);
    scratch.ok(&["run", "k.toml"]);
    scratch
}

/// Follows docs/trace-format.md to the offsets that the load reads.
const READER: &str = "
import json, zipfile, pyarrow as pa
archive = zipfile.ZipFile('k.lanes')
assert json.loads(archive.read('manifest.json'))['version'] == 2
tables = {name.split('/')[-1][:-6]: pa.ipc.open_file(pa.py_buffer(archive.read(name))).read_all().to_pylist()
          for name in archive.namelist() if name.endswith('.arrow')}
for step in tables['steps']:
    if tables['sites'][step['site']]['op'] == 'load':
        addresses = [step['base'] + delta for delta in tables['patterns'][step['pattern']]['near']]
        print(tables['objects'][addresses[0] >> 40]['name'], [address % 2**40 - 2**39 for address in addresses])
";

#[test]
fn pyarrow_reads_the_tables() {
    let scratch = recorded();
    let output = scratch
        .command(fixture("python").join("bin/python"))
        .args(["-c", READER])
        .current_dir(scratch.path(""))
        .output()
        .unwrap();
    let offsets: Vec<_> = (0..64).step_by(3).map(|t| 8 * t).collect();
    assert_eq!(
        String::from_utf8_lossy(&output.stdout),
        format!("in {offsets:?}\n").repeat(2),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
}

#[test]
fn damage_is_refused_or_harmless() {
    let scratch = recorded();
    let good = std::fs::read(scratch.path("k.lanes")).unwrap();
    let path = scratch.path("bad.lanes");
    let contents = |trace: Trace| {
        format!(
            "{:?}",
            trace
                .launches
                .iter()
                .map(|l| (&l.info, &l.sources, &l.sites, &l.steps))
                .collect::<Vec<_>>()
        )
    };
    let expected = contents(Trace::read(&scratch.path("k.lanes")).unwrap());
    for at in (0..good.len()).step_by(7) {
        let mut flipped = good.clone();
        flipped[at] ^= 0x10;
        std::fs::write(&path, flipped).unwrap();
        assert!(Trace::read(&path).map_or(true, |trace| contents(trace) == expected), "byte {at}");
        std::fs::write(&path, &good[..at]).unwrap();
        assert!(Trace::read(&path).is_err(), "{at} bytes");
    }
    scratch.fails(&["report", "bad.lanes"], &["bad.lanes is damaged"]);
}

#[test]
fn a_newer_format_says_so() {
    let scratch = Scratch::new();
    let script = "import zipfile; zipfile.ZipFile('k.lanes', 'w').writestr('manifest.json', '{\"format\": \"lanescope-trace\", \"version\": 99}')";
    assert!(
        scratch
            .command(fixture("python").join("bin/python"))
            .args(["-c", script])
            .current_dir(scratch.path(""))
            .status()
            .unwrap()
            .success()
    );
    scratch.fails(&["report", "k.lanes"], &["format version 99", "newer Lanescope"]);
}

/// Writes `k.lanes` again as `bad.lanes`, with one slip.
const SLIP: &str = "
import sys, zipfile, pyarrow as pa
old, slip = zipfile.ZipFile('k.lanes'), sys.argv[1]
with zipfile.ZipFile('bad.lanes', 'w', zipfile.ZIP_DEFLATED if slip == 'deflate' else zipfile.ZIP_STORED) as new:
    for name in old.namelist():
        data = old.read(name)
        if name.endswith('sites.arrow') and slip != 'deflate':
            t, out = pa.ipc.open_file(data).read_all(), pa.BufferOutputStream()
            t = eval(slip)
            with pa.ipc.new_file(out, t.schema) as writer:
                writer.write_table(t)
            data = out.getvalue().to_pybytes()
        new.writestr(name, data)
";

#[test]
fn another_writers_slips_are_named() {
    let scratch = recorded();
    let set = |name: &str, value: &str, ty: &str| {
        format!("t.drop(['{name}']).append_column('{name}', pa.array([{value}] * len(t), '{ty}'))")
    };
    for (slip, expected) in [
        ("deflate".to_owned(), "manifest.json is compressed"),
        ("t.drop(['line'])".to_owned(), "`line` of launches/0/sites.arrow is missing"),
        (set("line", "1", "int64"), "may not be Int64"),
        (set("line", "None", "uint32"), "may not be UInt32 with nulls"),
        (set("components", "0", "uint16"), "`components` do not divide"),
        (set("components", "0xfff1", "uint16"), "`components` do not divide"),
    ] {
        let mut python = scratch.command(fixture("python").join("bin/python"));
        assert!(python.args(["-c", SLIP, &slip]).status().unwrap().success());
        scratch.fails(&["report", "bad.lanes"], &[expected]);
    }
}

/// Runs one of the scripts in `tests/traces`, and gives what it prints.
fn python(scratch: &Scratch, script: &str, trace: &str) -> Vec<u8> {
    let mut python = scratch.command(fixture("python").join("bin/python"));
    let output =
        python.arg(repository("app/tests/traces").join(script)).arg(trace).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

#[test]
fn pyarrow_reproduces_the_reported_sectors() {
    let scratch = recorded();
    for trace in ["k.lanes", kept_trace("launch").to_str().unwrap()] {
        let counted: Value = serde_json::from_slice(&python(&scratch, "total.py", trace)).unwrap();
        let launch = &scratch.json(&["report", trace])["launches"][0];
        for metric in ["global.load.sectors", "global.store.sectors"] {
            assert_eq!(counted[0][metric], total(launch, metric), "{trace}");
        }
    }
}

#[test]
fn pyarrow_writes_a_trace() {
    let scratch = Scratch::new();
    python(&scratch, "by_hand.py", "k.lanes");
    // 32 floats, 8 bytes apart, lie in 256 bytes.
    let expected = json!({
        "launches": [{
            "totals": { "global.load.bytes": 128, "global.load.sectors": 8 },
            "findings": [{ "kind": "uncoalesced", "file": "gather.cl", "line": 1 }],
        }],
        "kernels": [{ "name": "gather", "count": 1, "total_ns": 5000 }],
    });
    assert_holds(&scratch.json(&["report", "k.lanes"]), &expected, "");
}

/// A report may gain keys.
fn assert_holds(report: &Value, expected: &Value, path: &str) {
    match expected {
        Value::Object(keys) => keys
            .iter()
            .for_each(|(key, part)| assert_holds(&report[key], part, &format!("{path}.{key}"))),
        // Later releases add kinds of finding and rank them anew, and list lines that only take time.
        Value::Array(parts) if path.ends_with(".findings") || path.ends_with("].lines") => {
            for part in parts {
                let mut keys = ["kind", "file", "line", "column", "count"].to_vec();
                keys.retain(|key| part.get(key).is_some());
                let same =
                    rows(report).iter().find(|own| keys.iter().all(|key| own[key] == part[key]));
                assert_holds(same.unwrap_or(&Value::Null), part, &format!("{path}[…]"));
            }
        }
        Value::Array(parts) => {
            assert_eq!(rows(report).len(), parts.len(), "{path}");
            for (at, part) in parts.iter().enumerate() {
                assert_holds(&report[at], part, &format!("{path}[{at}]"));
            }
        }
        _ => assert_eq!(report, expected, "{path}"),
    }
}

#[test]
fn traces_of_every_version_keep_their_reports() {
    let second = ["launch", "program", "imported"].map(|name| kept_trace_of(2, name));
    for trace in ["launch", "program", "sweep"].map(kept_trace).into_iter().chain(second) {
        let expected =
            serde_json::from_slice(&std::fs::read(trace.with_extension("json")).unwrap());
        let trace = trace.to_str().unwrap();
        assert_holds(&Scratch::new().json(&["report", trace]), &expected.unwrap(), trace);
    }
}

/// Past a limit on the size of files, a write fails as on a full disk, or else a signal kills.
#[cfg(unix)]
#[test]
fn a_full_disk_or_a_kill_leaves_the_old_file() {
    for (command, file) in [("import", "old.lanes"), ("export", "old.svg"), ("export", "old.json")]
    {
        let scratch = Scratch::new();
        scratch.write(file, "as it was");
        let run = |trap: &str| {
            let script =
                format!("{trap} ulimit -c 0; ulimit -f 2; exec \"$0\" {command} \"$1\" -o {file}");
            let mut sh = scratch.command("sh");
            let output =
                sh.args(["-c", &script, BINARY]).arg(kept_trace("program")).output().unwrap();
            assert_eq!(std::fs::read_to_string(scratch.path(file)).unwrap(), "as it was");
            (output.status.code(), String::from_utf8(output.stderr).unwrap())
        };
        let (status, errors) = run("trap '' XFSZ;");
        assert_says(&errors, &[file, "File too large"]);
        assert!(errors.starts_with("error: ") && errors.lines().count() == 1, "{errors}");
        assert_eq!((status, scratch.path("").read_dir().unwrap().count()), (Some(1), 1));
        assert_eq!(run("").0, None);
    }
}

#[test]
fn an_open_trace_outlasts_a_copy_over_its_file() {
    let scratch = Scratch::new();
    scratch.write("k.lanes", std::fs::read(kept_trace("launch")).unwrap());
    let sum = |trace: &lanescope_trace::Trace| {
        let steps = &trace.launches[0].steps;
        let values = (0..steps.len()).flat_map(|index| steps.values(steps.get(index)));
        values.fold(0i64, |sum, (_, value)| sum.wrapping_add(value))
    };
    let [open, kept] = [scratch.path("k.lanes"), kept_trace("launch")]
        .map(|own| lanescope_trace::Trace::read(&own).unwrap());
    scratch.write("k.lanes", "");
    assert_eq!(sum(&open), sum(&kept));
}
