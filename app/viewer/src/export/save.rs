//! Writes a view to a file.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use eframe::egui::Context;
use image::RgbaImage;
use lanescope_analysis::Model;
use lanescope_analysis::tables::Table;
use lanescope_trace::write_atomically;

use super::drawing::Drawing;
use super::picture::Picture;
use super::raster::{self, TEXTURE_FORMAT};
use super::settings::{RenderSettings, SIDES};
use super::{page, pdf, svg};
use crate::background::{Panic, QueryRunner};
use crate::error::Error;
use crate::file_format::Format;
use crate::opened::Opened;
use crate::widgets::heatmap::Canvas;
use crate::workspace::{DrawTarget, Workspace};

/// Writes one launch, or two side by side, as the page, picture or table that `path` names. It needs no display.
pub fn export(
    sides: Vec<Opened>,
    model: Arc<Model>,
    picture: &Picture,
    path: &Path,
) -> Result<(), Error> {
    let format = Format::of(path).ok_or(Error::Selection(
        "choose a name that ends in .html, .png, .svg, .pdf or .csv".to_owned(),
    ))?;
    if !picture.size.iter().all(|side| SIDES.contains(side)) {
        let limits = format!("a picture has {} to {} pixels a side", SIDES.start(), SIDES.end());
        return Err(Error::Selection(limits));
    }
    let mut workspace = Workspace::new(sides, model);
    QueryRunner::run_blocking(Context::default(), |runner| picture.apply(&mut workspace, runner))?
        .map_err(Error::Selection)?;
    let render_settings =
        RenderSettings::fitting(&workspace, picture.size, picture.theme, picture.with_bars);
    save(workspace, &render_settings, format, path)
}

pub fn save(
    mut workspace: Workspace,
    render_settings: &RenderSettings,
    format: Format,
    path: &Path,
) -> Result<(), Error> {
    let start = Instant::now();
    let view = workspace.view;
    match format {
        Format::Png => {
            let image = image::DynamicImage::from(pixels(workspace, render_settings)?).into_rgb8();
            write_file(path, |out| {
                image.write_to(out, image::ImageFormat::Png).map_err(io::Error::other)
            })
        }
        Format::Svg | Format::Pdf => {
            let svg = svg::picture(workspace, render_settings)?;
            write_file(path, |out| {
                out.write_all(&if format == Format::Pdf { pdf::from_svg(&svg)? } else { svg })
            })
        }
        Format::Html => {
            let page = page::page(workspace, render_settings.theme)?;
            write_file(path, |out| out.write_all(page.as_bytes()))
        }
        Format::Csv => write_file(path, |out| write_table(out, &mut workspace)),
    }?;
    tracing::info!("exported the {view} view to {} in {:.1?}", path.display(), start.elapsed());
    Ok(())
}

/// If `write` fails, the file stays as it was.
fn write_file(
    path: &Path,
    write: impl FnOnce(&mut BufWriter<&mut File>) -> io::Result<()>,
) -> Result<(), Error> {
    let written = write_atomically(path, |file| {
        let mut out = BufWriter::new(file);
        write(&mut out)?;
        out.flush()
    });
    written.map_err(|cause| match cause.downcast::<Panic>() {
        Ok(panic) => panic.into(),
        Err(cause) => Error::Write { path: path.to_owned(), cause },
    })
}

/// A panic is returned inside the error.
fn write_table(out: &mut dyn Write, workspace: &mut Workspace) -> io::Result<()> {
    let mut table = Table::new(out);
    let write_rows = workspace.view.descriptor().table;
    let written = QueryRunner::run_blocking(Context::default(), |runner| {
        workspace.update(runner);
        workspace.with_scene(&DrawTarget::none(runner), |scene| write_rows(&mut table, scene))
    });
    written.map_err(io::Error::other)??;
    table.finish()
}

pub fn pixels(workspace: Workspace, render_settings: &RenderSettings) -> Result<RgbaImage, Error> {
    raster::render(
        Drawing::new(workspace, render_settings, Canvas::Gpu(TEXTURE_FORMAT))?,
        render_settings,
    )
}
