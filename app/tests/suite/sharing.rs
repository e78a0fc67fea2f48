//! Pages, SARIF and figures.

use serde_json::Value;

use crate::support::{ONE_WARP, Scratch, assert_says, kernel};

const STRIDED: &str = "/* é <script>alert(1)</script> */ out[t * 8] = in[t];";

fn before_and_after() -> Scratch {
    let scratch = Scratch::with_kernel(&kernel(&format!("{STRIDED}\nout[0] = t;")), ONE_WARP);
    scratch.ok(&["run", "k.toml", "-o", "a.lanes"]);
    scratch.write("k.cl", kernel("out[t] = in[t];"));
    scratch.ok(&["run", "k.toml", "-o", "b.lanes"]);
    scratch
}

fn exported(scratch: &Scratch, file: &str, words: &[&str]) -> String {
    scratch.ok(&[&["export", "-o", file], words].concat());
    String::from_utf8_lossy(&std::fs::read(scratch.path(file)).unwrap()).into_owned()
}

#[test]
fn a_page_has_the_whole_result_and_users_text_stays_text() {
    let scratch = before_and_after();
    let page = exported(
        &scratch,
        "k.html",
        &["a.lanes", "b.lanes", "--title", "<b>Mine</b>", "--name-a", "old & slow"],
    );
    let expected = [
        "<h1>&lt;b&gt;Mine&lt;/b&gt;</h1>",
        "Findings of A: old &amp; slow",
        "&lt;script&gt;alert(1)",
        "k.cl:4",
        "class=\"added\"",
        "global.store.sectors",
        "src=\"data:image/svg+xml;base64,",
    ];
    assert_says(&page, &expected);
    assert!(!page.contains("<script") && !page.contains("http:") && !page.contains("https:"));
}

#[test]
fn sarif_names_the_file_from_the_current_folder_and_counts_characters() {
    let scratch = Scratch::new();
    scratch.write("my kernels/k.cl", kernel(STRIDED));
    scratch.write(
        "launches/k.toml",
        format!("source = '../my kernels/k.cl'\nkernel = 'k'\n{ONE_WARP}"),
    );
    scratch.ok(&["run", "launches/k.toml"]);
    let sarif: Value =
        serde_json::from_str(&scratch.ok(&["report", "k.lanes", "--sarif"])).unwrap();
    let results = sarif["runs"][0]["results"].as_array().unwrap();
    let result = results.iter().find(|own| own["ruleId"] == "uncoalesced").unwrap();
    let place = &result["locations"][0]["physicalLocation"];
    assert_eq!(place["artifactLocation"]["uri"], "my%20kernels/k.cl");
    // 34 characters come before `out[t * 8]`, which has 10.
    assert_eq!(
        place["region"],
        serde_json::json!({ "startLine": 3, "startColumn": 35, "endColumn": 45 })
    );
}

#[test]
fn a_figure_is_one_pane_with_a_title_and_can_be_a_pdf() {
    let scratch = before_and_after();
    let words = [
        "a.lanes",
        "b.lanes",
        "--view",
        "compare",
        "--pane",
        "source diff",
        "--title",
        "The edit",
        "--name-b",
        "mended",
    ];
    let svg = exported(&scratch, "k.svg", &words);
    assert_says(&svg, &["The edit", "mended", "Source diff"]);
    assert!(!svg.contains("Verdict"));
    let pdf = exported(&scratch, "k.pdf", &words);
    assert!(pdf.starts_with("%PDF-"));
    assert_says(&pdf, &["Inter", "Hack", "/ToUnicode"]);
    scratch.fails(
        &["export", "a.lanes", "--pane", "absent", "-o", "k.svg"],
        &["no pane `absent`", "Findings"],
    );
}

#[test]
fn a_buffer_has_its_values_before_after_and_against_another_launch() {
    let scratch = before_and_after();
    let value = |element: usize, words: &[&str]| {
        scratch.table(&[&["--view", "buffers"], words].concat())[element]["value"].clone()
    };
    assert_eq!(value(16, &["a.lanes"]), "2");
    assert_eq!(value(16, &["a.lanes", "--moment", "before"]), "0");
    assert_eq!(value(200, &["a.lanes", "--buffer", "in"]), "200");
    assert_eq!(value(16, &["a.lanes", "b.lanes", "--difference"]), "14");
}
