//! Reads what a kernel's comments expect, and holds the report against that.
//!
//! ```text
//! //=  [@variant] [model:] key=value …     about this line
//! //== [@variant] [model:] key=value …     about the whole launch
//! ```
//!
//! | Key | Value |
//! |---|---|
//! | A metric, such as `global.load.sectors` | Its count |
//! | `crc32.ARG` | The checksum of that argument's buffer after the run |
//! | `finding` | A kind of finding that must be reported |
//! | `loud`, `quiet` | A kind that must be reported and not be minor; a kind that may only be minor or a note |
//! | `finding?` | A kind of bug that may be reported |
//! | `most-findings` | How many findings there may be |
//! | `unverified?` | A driver that miscompiles the uninstrumented kernel |
//!
//! Any bug that is not expected is a failure. So are unverified outputs, unless the kernel has a bug
//! or `unverified?` is given. So is a kernel that clang cannot compile for the estimate.

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::Value;

use crate::support::{BUGS, Ran, Scratch, assert_says, at_line, bugs, rows, total};

struct Expectation<'a> {
    line: Option<u64>,
    variant: Option<&'a str>,
    model: &'a str,
    key: &'a str,
    value: &'a str,
}

fn expectations(source: &str) -> Vec<Expectation<'_>> {
    let mut found = Vec::new();
    for (number, (_, mark)) in (1..)
        .zip(source.lines())
        .filter_map(|(number, text)| Some((number, text.split_once("//=")?)))
    {
        let mut words = mark.trim_start_matches('=').split_whitespace().peekable();
        let variant = words.next_if(|word| word.starts_with('@')).map(|word| &word[1..]);
        let model = words
            .next_if(|word| word.ends_with(':'))
            .map_or("nvidia", |word| word.trim_end_matches(':'));
        let line = (!mark.starts_with('=')).then_some(number);
        found.extend(
            words.map(|pair| pair.split_once('=').unwrap()).map(|(key, value)| Expectation {
                line,
                variant,
                model,
                key,
                value,
            }),
        );
    }
    found
}

fn mismatches(launch: &Value, file: &str, expected: &[&Expectation]) -> Vec<String> {
    let allowed: Vec<_> = expected
        .iter()
        .filter(|e| e.key.starts_with("finding"))
        .map(|e| (e.value, e.line))
        .collect();
    let false_bugs = bugs(&launch["findings"])
        .into_iter()
        .filter(|&(kind, line)| !allowed.contains(&(kind, Some(line))));
    let mut wrong: Vec<_> =
        false_bugs.map(|(kind, line)| format!("line {line}: false {kind}")).collect();
    let may_be_unverified = expected.iter().any(|e| e.key == "unverified?");
    if launch["verified"] != true
        && !may_be_unverified
        && !allowed.iter().any(|(kind, _)| BUGS.contains(kind))
    {
        wrong.push("outputs not verified".to_owned());
    }
    for &&Expectation { line, key, value, .. } in expected {
        let is_expected = |finding: &Value| {
            finding["kind"] == value && line.is_none_or(|line| finding["line"] == line)
        };
        let is_loud =
            rows(&launch["findings"]).iter().any(|own| is_expected(own) && own["minor"] != true);
        let got = match (key, key.strip_prefix("crc32."), line) {
            ("finding?" | "unverified?", ..) => continue,
            ("finding", ..) if rows(&launch["findings"]).iter().any(is_expected) => continue,
            ("most-findings", ..) => match rows(&launch["findings"]).len() {
                count if count <= value.parse().unwrap() => continue,
                count => count.to_string(),
            },
            ("loud", ..) if is_loud => continue,
            ("quiet", ..) if !is_loud => continue,
            ("quiet", ..) => "loud".to_owned(),
            ("finding" | "loud", ..) => "missing".to_owned(),
            (_, Some(name), _) => launch["outputs"][name].to_string(),
            (.., Some(line)) => at_line(launch, file, line, key).to_string(),
            _ => total(launch, key).to_string(),
        };
        let place = line.map_or("the launch".to_owned(), |line| format!("line {line}"));
        wrong.extend((got != value).then(|| format!("{place}: {key} is {got}, expected {value}")));
    }
    wrong
}

/// Records every group of the case, as `k.lanes`. On a busy machine, Oclgrind can need more than the usual time-out.
pub fn record(scratch: &Scratch, case: &Path) -> Ran {
    scratch.run(&[
        "run",
        case.to_str().unwrap(),
        "--groups",
        "all",
        "--timeout",
        "400",
        "-o",
        "k.lanes",
    ])
}

/// Records the case, and returns a message for each expectation that is not met.
/// If `device` is given, it must be a part of the name of the device that ran.
pub fn check(scratch: &Scratch, case: &Path, device: Option<&str>) -> Vec<String> {
    let mut sources = ["cl", "cu", "hip"].into_iter().map(|own| case.with_extension(own));
    let source = sources.find(|path| path.exists()).unwrap();
    let file = source.file_name().unwrap().to_str().unwrap();
    let text = std::fs::read(&source).unwrap();
    let text = String::from_utf8_lossy(&text);
    let expected = expectations(&text);
    assert!(!expected.is_empty(), "{file} expects nothing");
    let ran = record(scratch, case);
    if ran.status != 0 {
        return vec![format!("{file}: {}", ran.errors)];
    }
    let mut wrong = Vec::new();
    for model in expected.iter().map(|e| e.model).collect::<BTreeSet<_>>() {
        let report = scratch.json(&["report", "k.lanes", "--model", model]);
        let has_variant =
            |name| rows(&report["launches"]).iter().any(|launch| launch["variant"] == name);
        assert!(
            expected.iter().filter_map(|e| e.variant).all(has_variant),
            "{file} names a variant that did not run"
        );
        for launch in rows(&report["launches"]) {
            assert_says(launch["device"].as_str().unwrap(), device.as_slice());
            if launch["estimate"]["caveats"].to_string().contains("no compiled code") {
                wrong.push(format!("{file}: clang gave no GPU code"));
            }
            let variant = &launch["variant"];
            let own: Vec<_> = expected
                .iter()
                .filter(|e| e.model == model && e.variant.is_none_or(|name| *variant == name))
                .collect();
            wrong.extend(
                mismatches(launch, file, &own)
                    .into_iter()
                    .map(|text| format!("{file} {variant} {model}: {text}")),
            );
        }
    }
    wrong
}
