//! `export`: a view as a picture or CSV, the timeline as Chrome JSON, or a table as Parquet.

use std::io;

use anyhow::{Context, Result, bail, ensure};
use lanescope_analysis::dataset::Dataset;
use lanescope_trace::write_atomically;
use lanescope_viewer::View;

use super::view;
use crate::cli::Export;
use crate::output::check_not_overwritten;
use crate::trace_argument::TraceArgument;

fn ends_in(export: &Export, ending: &str) -> bool {
    export.output.extension().is_some_and(|own| own.eq_ignore_ascii_case(ending))
}

pub fn run(export: &Export) -> Result<()> {
    let is_data = export.table.is_some() || ends_in(export, "json") || ends_in(export, "parquet");
    if is_data { export_data(export) } else { export_view(export) }
}

/// Writes a view as a picture, or its numbers as CSV.
fn export_view(export: &Export) -> Result<()> {
    let mut traces = [&export.a]
        .into_iter()
        .chain(&export.b)
        .map(|argument| view::read_viewable(argument))
        .collect::<Result<Vec<_>>>()?;
    // As `compare` does, a page takes a trace's two launches for A and B.
    let is_page_of_pair = ends_in(export, "html")
        && traces[0].launches.len() == 2
        && traces[0].chosen.is_none()
        && traces[0].timeline.is_none();
    if (export.view == View::Compare || export.difference || is_page_of_pair) && traces.len() == 1 {
        ensure!(
            traces[0].launches.len() > 1,
            "a comparison needs two launches; give a second trace"
        );
        traces.push(traces[0].clone());
        traces[1].opened.chosen = None;
    }
    traces.iter().try_for_each(|own| check_not_overwritten(&own.path, &export.output))?;
    Ok(lanescope_viewer::export(
        view::sides(&traces),
        export.model.find(traces.iter().flat_map(|trace| &trace.launches))?,
        &export.picture(),
        &export.output,
    )?)
}

/// Writes the timeline as Chrome JSON, or a table as Parquet.
fn export_data(export: &Export) -> Result<()> {
    match (export.table, ends_in(export, "parquet")) {
        (Some(_), false) => {
            bail!("a table is written as Parquet; choose a name that ends in .parquet")
        }
        (None, true) => bail!("say which table to write, as in `--table kernels`"),
        _ => {}
    }
    ensure!(
        export.b.is_none(),
        "Chrome JSON and Parquet are written from one trace; `lanescope import` merges several"
    );
    let input = TraceArgument::read(&export.a)?;
    let model = export.model.find(&input.launches)?;
    check_not_overwritten(&input.path, &export.output)?;
    let name = input.path.to_string_lossy();
    let timeline = input.timeline.as_deref();
    let written = match export.table {
        Some(table) => {
            let launches = &input.launches[..];
            let chosen = input.chosen;
            let dataset = Dataset { name: &name, launches, chosen, timeline, model };
            write_atomically(&export.output, |file| {
                dataset.write_parquet(table, file).map_err(io::Error::other)
            })
        }
        None => {
            let timeline = timeline.with_context(|| {
                format!("{name} has no timeline to write as Chrome JSON. `lanescope report --json` prints its report")
            })?;
            write_atomically(&export.output, |file| lanescope_import::write_chrome(timeline, file))
        }
    };
    written.with_context(|| format!("cannot export {name} to {}", export.output.display()))
}
