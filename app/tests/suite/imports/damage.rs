use lanescope_trace::Trace;
use serde_json::json;

use super::{SAMPLES, gzipped, import, kernels, sample, samples};
use crate::support::Scratch;

#[test]
fn a_crash_keeps_what_came_before() {
    let scratch = samples();
    for (name, before, expected) in [
        ("intercept.json", "\"ts\":200.000", json!([["clear", 1, 7_125]])),
        ("tasks.prv", "2:1:1:1:1:100", json!([["factor", 1, 0]])),
        ("starpu.trace", "20 5.0", json!([["factor tile", 1, 2_000_001], ["gemm", 1, 0]])),
    ] {
        scratch.write(name, sample(name).split(before).next().unwrap());
        assert!(import(&scratch, &[name]).incomplete.is_some(), "{name}");
        assert_eq!(kernels(&scratch, "k.lanes"), expected);
    }
}

#[test]
fn no_cut_passes_for_a_whole_file() {
    let scratch = samples();
    let plain =
        ["kineto.json", "intercept.json"].map(|name| (name, sample(name).trim_end().into()));
    for (name, whole) in SAMPLES.map(|name| (name, gzipped(&sample(name)))).into_iter().chain(plain)
    {
        for length in 0..whole.len() {
            scratch.write(name, &whole[..length]);
            match lanescope_import::read(&scratch.path(name)) {
                Ok(trace) => {
                    assert!(trace.timeline.unwrap().incomplete.is_some(), "{name}, {length}")
                }
                Err(error) => {
                    assert!(!error.to_string().contains("valid JSON"), "{length}: {error}")
                }
            }
        }
    }
}

/// Whatever is accepted must make a trace that can be read, compared and exported.
#[test]
fn mangled_files_are_refused_or_sound() {
    const PIECES: [&str; 14] = [
        "",
        "0",
        "9",
        "-1",
        "1e30",
        "9223372036854775",
        "18446744073709551615",
        "\"",
        ":",
        " ",
        "\n",
        "é",
        "\\",
        "\x03",
    ];
    let scratch = samples();
    let mut random = fastrand::Rng::with_seed(6);
    let rounds = std::env::var("LANESCOPE_ROUNDS").map_or(300, |rounds| rounds.parse().unwrap());
    scratch.ok(&["export", "kineto.json", "-o", "exported.json"]);
    for name in SAMPLES.into_iter().chain(["exported.json"]) {
        let text = std::fs::read_to_string(scratch.path(name)).unwrap();
        let mut accepted = 0;
        let words: Vec<_> = text
            .as_bytes()
            .chunk_by(|a, b| a.is_ascii_alphanumeric() && b.is_ascii_alphanumeric())
            .collect();
        let numbers: Vec<_> =
            (0..words.len()).filter(|&at| words[at][0].is_ascii_digit()).collect();
        for _ in 0..rounds {
            let mut mangled = words.clone();
            for _ in 0..random.usize(1..4) {
                let at = if random.bool() {
                    random.usize(..words.len())
                } else {
                    numbers[random.usize(..numbers.len())]
                };
                mangled[at] = if random.bool() {
                    PIECES[random.usize(..PIECES.len())].as_bytes()
                } else {
                    words[numbers[random.usize(..numbers.len())]]
                };
            }
            scratch.write(name, mangled.concat());
            let Ok(trace) = lanescope_import::read(&scratch.path(name)) else { continue };
            trace.write(&scratch.path("k.lanes")).unwrap();
            let timeline = Trace::read(&scratch.path("k.lanes")).unwrap().timeline.unwrap();
            let comparison = lanescope_analysis::compare::ProgramComparison::new(
                &timeline,
                &timeline,
                &Default::default(),
            );
            assert_eq!(
                comparison.unwrap().parts.iter().map(|part| part.elapsed_ns[0]).sum::<u64>(),
                timeline.end()
            );
            lanescope_import::write_chrome(&timeline, std::io::sink()).unwrap();
            accepted += 1;
        }
        assert!(accepted > rounds / 10, "{name}");
    }
}

#[test]
fn a_wrong_file_is_told_why() {
    let scratch = Scratch::new();
    let mut corrupt = gzipped(&sample("jax.json"));
    *corrupt.iter_mut().nth_back(6).unwrap() ^= 1;
    for (contents, expected) in [
        (Vec::new(), "It is empty"),
        (b"[params]\nN = 1".into(), "nor Chrome trace JSON, Paraver or Paje"),
        (b"{\"a\": 1}".into(), "has no `traceEvents`"),
        (b"{\"traceEvents\": []}".into(), "holds nothing to show"),
        (b"[{},\n{\"ts\":\n 1,5}]".into(), "bad:3: this is not valid JSON"),
        (b"[{}\n{}]".into(), "bad:2: a `,` is missing"),
        (sample("jax.json").repeat(2).into(), "bad:13: more follows the end"),
        (b"#Paraver (today):long".into(), "bad:1: the header should read"),
        (b"%EventDef A 1\n%EventDef B 2\n".into(), "bad:2: the definition before lacks"),
        (sample("starpu.trace").replace('\n', "\r").into(), "bad:1: a carriage return alone"),
        (gzipped("PK\x03\x04"), "unpack it with `gunzip`"),
        (corrupt, "checksum"),
    ] {
        scratch.write("bad", contents);
        scratch.fails(&["import", "bad", "-o", "k.lanes"], &["bad", expected]);
        assert!(!scratch.path("k.lanes").exists());
    }
    scratch.fails(&["import", "missing.json", "-o", "k.lanes"], &["cannot read missing.json"]);
}

#[test]
fn no_input_is_written_over() {
    let scratch = samples();
    for words in [
        ["import", "jax.json", "-o", "./jax.json"],
        ["import", "-o", "jax.json", "kineto.json"],
        ["export", "jax.json", "-o", "jax.json"],
    ] {
        scratch.fails(&words, &["would be lost"]);
    }
    assert_eq!(std::fs::read_to_string(scratch.path("jax.json")).unwrap(), sample("jax.json"));
}
