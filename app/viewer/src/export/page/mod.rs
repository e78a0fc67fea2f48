//! The whole result as one HTML page, which needs no other file, no script and no network.

mod findings;
mod html;
mod pictures;
mod sections;

use eframe::egui::Context;
use lanescope_analysis::report;

use crate::background::QueryRunner;
use crate::error::Error;
use crate::theme::Theme;
use crate::view_list::View;
use crate::widgets::pane::LETTERS;
use crate::workspace::Workspace;
use html::Html;
use pictures::Pictures;

const STYLE: &str = include_str!("page.css");
/// Even a mistake in escaping could then run nothing and fetch nothing.
const POLICY: &str = "default-src 'none'; img-src data:; style-src 'unsafe-inline'";

pub fn page(mut workspace: Workspace, theme: Theme) -> Result<String, Error> {
    if !workspace.shows_programs() {
        workspace.view = View::Overview;
    }
    QueryRunner::run_blocking(Context::default(), |runner| workspace.update(runner))?;
    let names = workspace.titles();
    let title = workspace.title.clone().unwrap_or(names.join(" against "));
    let mut html = Html::default();
    html.markup(&format!(
        "<!DOCTYPE html>\n<html lang=\"en\" class=\"{theme}\">\n<head>\n<meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <meta http-equiv=\"Content-Security-Policy\" content=\"{POLICY}\">\n<style>\n{STYLE}</style>\n"
    ));
    html.element("title", "", &title);
    html.markup("</head>\n<body>\n<main>\n");
    html.element("h1", "", &title);
    if names.len() > 1 {
        for (letter, name) in LETTERS.into_iter().zip(&names) {
            html.markup(&format!("<p class=\"side\"><b class=\"badge {letter}\">{letter}</b> "));
            html.text(name);
            html.markup("</p>\n");
        }
    }
    let pictures = Pictures { workspace: &workspace, theme };
    match workspace.shows_programs() {
        true => programs(&mut html, &pictures)?,
        false => launches(&mut html, &pictures, &names)?,
    }
    html.element(
        "footer",
        "",
        &format!("{} · Lanescope {}", workspace.provenance(), env!("CARGO_PKG_VERSION")),
    );
    html.markup("</main>\n</body>\n</html>\n");
    Ok(html.finish())
}

fn launches(html: &mut Html, pictures: &Pictures, names: &[String]) -> Result<(), Error> {
    let workspace = pictures.workspace;
    let sides = Vec::from_iter(
        workspace.slots.iter().filter_map(|slot| Some(&*slot.analysed.as_ref()?.analysis)),
    );
    let Some(last) = sides.last() else { return Ok(()) };
    html.language = last.launch.info.language;
    let heading = |title: &str, side: usize| match sides.len() {
        1 => title.to_owned(),
        _ => format!("{title} of {}: {}", LETTERS[side], names[side]),
    };
    match &workspace.comparison {
        Some(comparison) => sections::comparison(html, comparison),
        None => html.prose("p", "verdict", &last.verdict()),
    }
    sections::runs(html, pictures)?;
    for (side, analysis) in sides.iter().enumerate().rev() {
        html.element("h2", "", &heading("Findings", side));
        if sides.len() > 1 {
            html.prose("p", "", &analysis.verdict());
        }
        findings::write(html, pictures, side, analysis)?;
    }
    if let Some(comparison) = &workspace.comparison {
        sections::changes(html, comparison);
    }
    for (side, analysis) in sides.iter().enumerate().rev() {
        html.element("h2", "", &heading("Time and counts", side));
        sections::launch(html, pictures, side, analysis)?;
    }
    Ok(())
}

fn programs(html: &mut Html, pictures: &Pictures) -> Result<(), Error> {
    html.figure(&pictures.current([1280, 800])?, "The timeline");
    let workspace = pictures.workspace;
    for mut own in workspace.programs.clone() {
        let ask = |runner: &_| own.analysis(runner).zip(own.findings(runner, &workspace.model));
        let answers = QueryRunner::run_blocking(Context::default(), ask)?;
        let (whole, findings) = answers.expect("this runner waits for its results");
        let details =
            report::program_details_text(&own.timeline, &whole.program, &findings.ranking);
        html.element("h2", "", &own.opened.name);
        html.prose("p", "verdict", &findings.ranking.verdict);
        html.element("pre", "report", &details);
    }
    Ok(())
}
