//! Turns a picture's SVG into a PDF, with its fonts embedded.

use std::io;

use svg2pdf::{ConversionOptions, PageOptions, usvg};

use crate::theme;

/// A pixel of the picture is this fraction of an inch, so that a column's width comes out as 3.5 inches.
const PIXELS_PER_INCH: f32 = 300.0;

pub fn from_svg(svg: &[u8]) -> io::Result<Vec<u8>> {
    let mut options = usvg::Options::default();
    theme::font_files().into_iter().for_each(|file| options.fontdb_mut().load_font_data(file));
    let tree = usvg::Tree::from_data(svg, &options).map_err(io::Error::other)?;
    svg2pdf::to_pdf(&tree, ConversionOptions::default(), PageOptions { dpi: PIXELS_PER_INCH })
        .map_err(|error| io::Error::other(error.to_string()))
}
