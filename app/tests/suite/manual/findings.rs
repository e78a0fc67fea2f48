//! `docs/findings.md`, from each kind's entry. The kernels in it are run, wrong and fixed.

use lanescope_analysis::{Example, Kind, ManualEntry};

use super::assert_current;
use crate::support::{Scratch, rows};

const KERNEL_START: &str = "__kernel void k(__global const float *in, __global float *out) {
    int i = get_global_id(0), t = get_local_id(0);";
const LAUNCH: &str = "global = [1024]\nlocal = [64]\n[args]\nin = { len = 4096, init = 'iota' }\nout = { len = 1024 }";

const LARGE_LAUNCH: &str = "global = [1048576]\nlocal = [256]\n[args]\nin = { len = 1049000, init = 'iota' }\nout = { len = 1048576 }";
const LARGE: &str = "This example runs as 1,048,576 work-items in groups of 256.";

const MADE_UP: &str = "This message has made-up figures.";

const INTRODUCTION: &str = "<!-- `make docs` writes this page, from app/analysis/src/findings/kinds. -->

# Findings

A finding names a cause, what it costs and what to do. Bugs come first, in the order below. The others are
ordered by the time that mending them would save, which for a kernel is [estimated](estimates.md#savings). One that
would save under 5% is *minor*: the text and the window fold it away, and it still trips gates.

A *note* is harmless or intended, and trips no gate. Any finding in a kernel becomes one under
[`allow`](annotations.md). `report --fail-on` takes the names below.
";

const ABOUT_PROGRAMS: &str = "## In a program

These are found in [a whole program's timeline](programs.md). Repeats fold into one finding. The messages
here have made-up figures; `make examples` records real programs with each fault.
";

#[test]
fn the_page_of_findings_is_current() {
    let mut index = "| Kind | A bug? | Is found in |\n|---|---|---|\n".to_owned();
    let mut in_kernels = String::new();
    let mut in_programs = String::new();
    for &kind in Kind::ALL {
        let mut links = Vec::new();
        for entry in kind.manual() {
            let (place, section, text) = match entry.example {
                Example::Kernel(diff) => {
                    ("kernel", &mut in_kernels, describe(entry, diff, &run(kind, diff, LAUNCH)))
                }
                Example::LargeKernel(diff) => {
                    let text = describe(entry, diff, &run(kind, diff, LARGE_LAUNCH));
                    ("kernel", &mut in_kernels, format!("{text}\n{LARGE}\n"))
                }
                Example::Program { diff, message } => {
                    let severity = if kind.is_bug() { "error" } else { "warning" };
                    let message = format!("{severity}[{kind}]: {}", message());
                    ("program", &mut in_programs, describe(entry, diff, &message))
                }
                Example::Described { diff, message } => {
                    let severity = if kind.is_bug() { "error" } else { "warning" };
                    let message = format!("{severity}[{kind}]: {}", message());
                    (
                        "kernel",
                        &mut in_kernels,
                        format!("{}\n{MADE_UP}\n", describe(entry, diff, &message)),
                    )
                }
                other => panic!("this page cannot show {other:?}"),
            };
            // Headings must differ, to be linked to.
            let suffix = if links.is_empty() { String::new() } else { format!(" in a {place}") };
            *section += &format!("\n### `{kind}`{suffix}\n\n{text}");
            links.push(format!("[a {place}](#{kind}{})", suffix.replace(' ', "-")));
        }
        let is_bug = if kind.is_bug() { "Yes" } else { "No" };
        index += &format!("| `{kind}` | {is_bug} | {} |\n", links.join(", "));
    }
    let about_kernels = format!(
        "## In a kernel\n\nEach example is the body of this kernel, and its message is what `lanescope report` prints. It \
         runs as 1,024\nwork-items in groups of 64, with 4,096 floats in `in` and 1,024 in `out`.\n\n\
         ```c\n{KERNEL_START}\n    …\n}}\n```\n"
    );
    let page = format!(
        "{INTRODUCTION}\n{index}\n{about_kernels}{in_kernels}\n{ABOUT_PROGRAMS}{in_programs}"
    );
    assert_current("docs/findings.md", &page);
}

fn describe(entry: ManualEntry, diff: &str, message: &str) -> String {
    let note = entry.note_when.map(|when| format!("\n**Only a note if:** {when}\n"));
    format!(
        "{}\n\n```c\n{}\n```\n\n```text\n{message}\n```\n\nThe fix:\n\n```diff\n{}\n```\n{}",
        entry.found_when,
        version(diff, '-').join("\n"),
        diff.trim_matches('\n'),
        note.unwrap_or_default()
    )
}

/// The lines of the wrong code for `-`, and of the fixed code for `+`.
fn version(diff: &str, sign: char) -> Vec<&str> {
    diff.lines().filter_map(|line| line.strip_prefix([' ', sign])).collect()
}

/// What the report says of the wrong kernel's first finding, which must be of this kind.
fn run(kind: Kind, diff: &str, launch: &str) -> String {
    let kernel = |sign| {
        let body = version(diff, sign).join("\n    ");
        Scratch::with_kernel(&format!("{KERNEL_START}\n    {body}\n}}\n"), launch)
    };
    let fixed = kernel('+').trace(&[]);
    assert!(
        rows(&fixed["findings"]).is_empty(),
        "the fix for {kind} has findings: {:#}",
        fixed["findings"]
    );
    let wrong = kernel('-');
    assert_eq!(
        wrong.trace(&[])["findings"][0]["kind"],
        kind.name(),
        "the first finding of its example"
    );
    let report = wrong.ok(&["report", "k.lanes", "--minor"]);
    report.split("\n\n").nth(1).unwrap().to_owned()
}
