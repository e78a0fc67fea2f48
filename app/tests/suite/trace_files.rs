use std::process::Command;

use lanescope_trace::Trace;

use crate::support::{Scratch, TWO_GROUPS, fixture, kernel};

fn recorded() -> Scratch {
    let scratch = Scratch::with_kernel(&kernel("if (t % 3 == 0) out[i] = in[2 * t];"), TWO_GROUPS);
    scratch.ok(&["run", "k.toml"]);
    scratch
}

/// Follows docs/trace-format.md to the offsets that the load reads.
const READER: &str = "
import json, zipfile, pyarrow as pa
archive = zipfile.ZipFile('k.lanes')
assert json.loads(archive.read('manifest.json'))['version'] == 1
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
    let output = Command::new(fixture("python").join("bin/python"))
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
    let (good, path) = (std::fs::read(scratch.path("k.lanes")).unwrap(), scratch.path("bad.lanes"));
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
        Command::new(fixture("python").join("bin/python"))
            .args(["-c", script])
            .current_dir(scratch.path(""))
            .status()
            .unwrap()
            .success()
    );
    scratch.fails(&["report", "k.lanes"], &["format version 99", "newer Lanescope"]);
}
