//! A launch's findings on a page, each with its source and its picture.

use lanescope_analysis::{Analysis, Finding, words};
use lanescope_trace::Launch;

use super::html::Html;
use super::pictures::Pictures;
use crate::error::Error;
use crate::view_kit::card::cost_in_words;

const MOST_PICTURES: usize = 6;
/// Lines of source on either side of a finding's.
const CONTEXT: u32 = 2;

pub fn write(
    html: &mut Html,
    pictures: &Pictures,
    side: usize,
    analysis: &Analysis,
) -> Result<(), Error> {
    let launch = &analysis.launch;
    let (minor, major): (Vec<_>, Vec<_>) =
        analysis.findings.iter().enumerate().partition(|(_, own)| own.is_minor());
    if major.is_empty() {
        let amount =
            if minor.is_empty() { "No findings" } else { "Nothing is worth 5% of the time" };
        html.prose("p", "good", &format!("{amount}, over {}.", words::coverage(launch)));
    }
    for (index, finding) in major {
        let picture =
            (index < MOST_PICTURES).then(|| pictures.finding(side, index, finding)).transpose()?;
        card(html, launch, finding, if finding.kind.is_bug() { "bug" } else { "slow" }, |html| {
            if let Some((svg, view)) = picture.flatten() {
                html.figure(&svg, &format!("The {view} view of this finding"));
            }
        });
    }
    let (doubtful, notes) = analysis.notes.iter().partition(|own| own.may_be_from_guess);
    let folded: [(_, Vec<_>); 3] = [
        ("Possible bugs that a guess may have caused", doubtful),
        (
            "Minor: each is worth under 5% of the time",
            minor.into_iter().map(|(_, own)| own).collect(),
        ),
        ("Harmless or intended", notes),
    ];
    for (title, findings) in folded.into_iter().filter(|(_, findings)| !findings.is_empty()) {
        html.fold(&format!("{title} ({})", findings.len()));
        findings.into_iter().for_each(|finding| card(html, launch, finding, "note", |_| {}));
        html.end_fold();
    }
    Ok(())
}

fn card(
    html: &mut Html,
    launch: &Launch,
    finding: &Finding,
    class: &str,
    end: impl FnOnce(&mut Html),
) {
    let source = launch.source(finding.at);
    let line = finding.at.line;
    html.markup(&format!("<section class=\"finding {class}\"><h3>"));
    html.text(finding.kind.label());
    html.element("span", "place", &format!("{}:{line}", source.name));
    html.markup("</h3>\n");
    html.prose("p", "", &finding.cause);
    html.prose("p", "cost", &cost_in_words(launch, finding));
    html.markup("<div class=\"listing\">\n");
    for (number, code) in
        (1u32..).zip(source.text.lines()).filter(|(own, _)| own.abs_diff(line) <= CONTEXT)
    {
        html.code_line(if number == line { "marked" } else { "" }, &number.to_string(), code);
    }
    html.markup("</div>\n");
    finding.advice.iter().for_each(|advice| html.prose("p", "", &format!("→ {advice}")));
    end(html);
    html.markup("</section>\n");
}
