//! Traces that pass their checksums, and are wrong inside.

use std::panic::catch_unwind;

use lanescope_trace::Trace;
use lanescope_viewer::View;

use super::archive::{pack, unpack};
use super::changes::{change, fill};
use super::{any, misbehaviour, seeds};
use crate::support::{Scratch, kept_trace, kept_trace_of};

#[test]
fn a_table_with_wrong_bytes_never_panics() {
    let scratch = Scratch::new();
    let traces = [(1, "launch"), (2, "launch"), (2, "imported")]
        .map(|(version, name)| unpack(&kept_trace_of(version, name)));
    let mut refused = 0;
    let mut panicked = Vec::new();
    for (seed, mut random) in seeds(0..6000) {
        let whole = &traces[seed as usize % traces.len()];
        let mut members = whole.clone();
        let (_, bytes) = &mut members[random.usize(..whole.len())];
        for _ in 0..random.usize(1..4) {
            let at = random.usize(..bytes.len());
            let other = random.u8(..);
            bytes[at] = any(&mut random, &[0, 1, 0x7f, 0xff, other]);
        }
        scratch.write("k.lanes", pack(&members));
        let path = scratch.path("k.lanes");
        match catch_unwind(|| Trace::read(&path).is_err()) {
            Ok(is_refused) => refused += usize::from(is_refused),
            Err(_) => panicked.push(seed),
        }
    }
    assert!(panicked.is_empty() && refused > 0, "seeds {panicked:?}");
}

/// Writes a kept trace as `k.lanes`, with one member edited.
fn edited(trace: &str, member: &str, edit: impl FnOnce(&mut Vec<u8>)) -> Scratch {
    let scratch = Scratch::new();
    let mut members = unpack(&kept_trace(trace));
    edit(&mut members.iter_mut().find(|(name, _)| name == member).unwrap().1);
    scratch.write("k.lanes", pack(&members));
    scratch
}

#[test]
fn extreme_sizes_are_refused_or_drawn() {
    let filled = |table, column, value| {
        edited("launch", &format!("launches/0/{table}.arrow"), |bytes| fill(bytes, column, value))
    };
    filled("sites", "span", u32::MAX.into()).fails(&["report", "k.lanes"], &["impossibly wide"]);
    filled("objects", "bytes", 1 << 62)
        .fails(&["report", "k.lanes"], &["larger than addresses reach"]);
    for (column, value, flags) in [
        ("bytes", 1 << 39, "--view memory --buffer out"),
        ("shape", 1 << 62, "--view values"),
        ("shape", 1 << 62, "--element 'tile[9][0]'"),
    ] {
        let words = format!("export k.lanes {flags} -o p.svg");
        assert_eq!(misbehaviour(&filled("objects", column, value), &words), None);
    }
    // Every step is at an odd byte in the middle of a vast `out`.
    let far = Scratch::new();
    let mut members = unpack(&kept_trace("launch"));
    for (name, bytes) in &mut members {
        match name.rsplit('/').next() {
            Some("objects.arrow") => fill(bytes, "bytes", 1 << 39),
            Some("steps.arrow") => fill(bytes, "base", (1 << 40) + (3 << 38) + 1),
            _ => {}
        }
    }
    far.write("k.lanes", pack(&members));
    assert_eq!(misbehaviour(&far, "report k.lanes"), None);
    let no_points = edited("sweep", "manifest.json", |bytes| {
        let mut manifest: serde_json::Value = serde_json::from_slice(bytes).unwrap();
        manifest["sweep"]["points"].as_array_mut().unwrap().clear();
        *bytes = manifest.to_string().into();
    });
    no_points.fails(&["report", "k.lanes"], &["a sweep has no points"]);
}

#[test]
fn whatever_is_read_can_be_reported_compared_and_drawn() {
    let scratch = Scratch::new().env("RAYON_NUM_THREADS", "2");
    let mut faults = Vec::new();
    let mut accepted = 0;
    for (seed, mut random) in seeds(0..70) {
        let version = 1 + seed as u32 % 2;
        let third = if version == 1 { "sweep" } else { "imported" };
        let name = any(&mut random, &["launch", "launch", "launch", "program", "program", third]);
        let good = kept_trace_of(version, name);
        scratch.write("good.lanes", std::fs::read(&good).unwrap());
        // Changes pile up for as long as the reader takes them.
        let mut members = unpack(&good);
        let mut story = Vec::new();
        for _ in 0..24 {
            let mut changed = members.clone();
            let at = random.usize(..members.len());
            let at = match random.u8(..4) {
                0 => 0,
                1 | 2 if name == "program" => members.len() - any(&mut random, &[1, 2, 2, 2, 3, 4]),
                _ => at,
            };
            let (member, bytes) = &mut changed[at];
            let what = change(member, bytes, &mut random);
            scratch.write("k.lanes", pack(&changed));
            if Trace::read(&scratch.path("k.lanes")).is_ok() {
                members = changed;
                story.push(what);
            }
        }
        scratch.write("k.lanes", pack(&members));
        accepted += story.len();
        let whole = match name {
            "launch" => "overview",
            "program" | "imported" => "timeline",
            _ => "sweep",
        };
        let [drawn, listed] = [0; 2].map(|_| any(&mut random, View::ALL));
        let pair =
            any(&mut random, &["k.lanes@0", "k.lanes@0 good.lanes@0", "good.lanes@0 k.lanes@0"]);
        let table = any(&mut random, lanescope_analysis::dataset::Table::ALL);
        let model = any(&mut random, &["nvidia", "amd-cdna", "intel"]);
        let commands = [
            format!("report k.lanes --model {model}"),
            "report k.lanes --json --per-command --per group".to_owned(),
            "compare good.lanes@0 k.lanes@0".to_owned(),
            "compare k.lanes good.lanes".to_owned(),
            format!("export k.lanes --view {whole} -o p.svg"),
            format!("export {pair} --view {drawn} -o p.svg"),
            format!("export {pair} --view {listed} -o t.csv"),
            format!("export k.lanes --table {table} -o t.parquet"),
            "import k.lanes good.lanes -o merged.lanes".to_owned(),
            "export k.lanes -o t.json".to_owned(),
            "report k.lanes --sarif".to_owned(),
            "export k.lanes -o p.html".to_owned(),
        ];
        if let Some(fault) = commands.iter().find_map(|words| misbehaviour(&scratch, words)) {
            eprintln!("Seed {seed}: {fault}\n  {}", story.join("\n  "));
            faults.push(seed);
        }
    }
    assert!(faults.is_empty() && accepted > 0, "seeds {faults:?}");
}
