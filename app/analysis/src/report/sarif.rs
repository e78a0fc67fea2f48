//! Findings as SARIF 2.1.0, which editors and code review tools show beside the source.

use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};

use lanescope_trace::{Launch, Location};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use crate::findings::facts::message;
use crate::program::Program;
use crate::{Analysis, Finding, Kind};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

/// Files under `root` are named relative to it. A program's own findings have no place in a file.
pub fn sarif(analyses: &[Analysis], program: Option<&Program>, root: &Path) -> Value {
    let mut kinds = BTreeSet::new();
    let mut results = Vec::new();
    for Analysis { launch, findings, notes, .. } in analyses {
        for finding in findings.iter().chain(notes.iter().filter(|own| own.may_be_from_guess)) {
            kinds.insert(finding.kind);
            results.push(result(launch, finding, root));
        }
    }
    for finding in program.into_iter().flat_map(|own| &own.findings) {
        kinds.insert(finding.kind);
        let text = message(&finding.cause, &finding.cost, finding.advice.as_deref());
        results.push(json!({ "ruleId": finding.kind, "level": level(finding.kind), "message": text_of(&text) }));
    }
    let rule = |kind: &Kind| {
        let found_when = Vec::from_iter(kind.manual().map(|own| own.found_when)).join(" ");
        json!({
            "id": kind,
            "shortDescription": { "text": kind.label() },
            "fullDescription": { "text": found_when },
            "defaultConfiguration": { "level": level(*kind) },
        })
    };
    let rules = Vec::from_iter(kinds.iter().map(rule));
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": { "name": "Lanescope", "version": env!("CARGO_PKG_VERSION"), "rules": rules } },
            "columnKind": "utf16CodeUnits",
            "results": results,
        }],
    })
}

fn level(kind: Kind) -> &'static str {
    if kind.is_bug() { "error" } else { "warning" }
}

/// In a message, `[text](target)` would be a link. Subscripts are left alone, as they are not.
fn text_of(text: &str) -> Value {
    json!({ "text": text.replace("](", "\\](") })
}

fn result(launch: &Launch, finding: &Finding, root: &Path) -> Value {
    let variant = launch.info.variant.as_ref().map(|name| format!("(In the variant {name}.)"));
    let parts = [finding.message()].into_iter().chain(finding.describe_saving()).chain(variant);
    let rival = finding.rival.map(|(site, _)| launch.site(site));
    let related = rival.map(|own| (own.at, own.length, "The other access")).into_iter();
    let others = finding.other_places.iter().map(|&at| (at, 0, "The same cause"));
    let related = related.chain(others).enumerate().map(|(id, (at, length, text))| {
        json!({ "id": id, "physicalLocation": place(launch, at, length, root), "message": { "text": text } })
    });
    json!({
        "ruleId": finding.kind,
        "level": if finding.is_note || finding.is_minor() { "note" } else { level(finding.kind) },
        "message": text_of(&Vec::from_iter(parts).join(" ")),
        "locations": [{ "physicalLocation": place(launch, finding.at, finding.length, root) }],
        "relatedLocations": Vec::from_iter(related),
    })
}

fn place(launch: &Launch, at: Location, length: u32, root: &Path) -> Value {
    let source = launch.source(at);
    let line = source.text.lines().nth(at.line.saturating_sub(1) as usize).unwrap_or_default();
    let column =
        |byte: u32| 1 + line[..line.floor_char_boundary(byte as usize)].encode_utf16().count();
    let start = at.column.saturating_sub(1);
    let mut region = json!({ "startLine": at.line.max(1), "startColumn": column(start) });
    if length > 0 {
        region["endColumn"] = column(start.saturating_add(length)).into();
    }
    let path = without_dots(&launch.path_of(source).unwrap_or(source.name.clone().into()));
    let relative = path.strip_prefix(root).unwrap_or(&path);
    let scheme = if relative.is_absolute() { "file://" } else { "" };
    let uri = format!("{scheme}{}", utf8_percent_encode(&relative.to_string_lossy(), ESCAPED));
    json!({ "artifactLocation": { "uri": uri }, "region": region })
}

/// Review tools match paths as text.
fn without_dots(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in path.components().filter(|part| *part != Component::CurDir) {
        if part != Component::ParentDir || plain.file_name().is_none() || !plain.pop() {
            plain.push(part);
        }
    }
    plain
}
