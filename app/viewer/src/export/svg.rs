//! Writes egui's shapes as SVG, with text as text.

use std::io::{Cursor, Result, Write};

use base64::Engine;
use eframe::egui::epaint::text::PlacedRow;
use eframe::egui::epaint::{ColorMode, ImageData, Mesh, RectShape, TextShape};
use eframe::egui::{Color32, FontFamily, Pos2, Shape, Stroke, StrokeKind, TextFormat};

use super::drawing::Drawing;
use super::settings::RenderSettings;
use crate::error::Error;
use crate::widgets::heatmap::Canvas;
use crate::workspace::Workspace;

/// Names the window's fonts, and then fallbacks that are no wider.
const STYLE: &str = "text{white-space:pre}\
    .text,.strong{font-family:Inter,Helvetica,Arial,'Liberation Sans',sans-serif}.strong{font-weight:600}\
    .code{font-family:Hack,'DejaVu Sans Mono',Menlo,'Liberation Mono',monospace}";

/// XML has no way to write most control characters.
fn escape(text: &str) -> String {
    let is_barred =
        |letter: char| letter.is_control() || ['\u{fffe}', '\u{ffff}'].contains(&letter);
    quick_xml::escape::escape(text.replace('\t', "    ").replace(is_barred, "\u{fffd}"))
        .into_owned()
}

fn round(value: f32) -> f32 {
    (value * 100.0).round() / 100.0
}

/// The attributes of a `fill` or a `stroke`.
fn paint(role: &str, colour: Color32) -> String {
    match colour.to_srgba_unmultiplied() {
        [.., 0] => format!(r#"{role}="none""#),
        [r, g, b, 255] => format!(r##"{role}="#{r:02x}{g:02x}{b:02x}""##),
        [r, g, b, a] => format!(
            r##"{role}="#{r:02x}{g:02x}{b:02x}" {role}-opacity="{:.2}""##,
            f32::from(a) / 255.0
        ),
    }
}

fn look(fill: Color32, stroke: Stroke) -> String {
    match stroke.is_empty() {
        true => paint("fill", fill),
        false => format!(
            r#"{} {} stroke-width="{}""#,
            paint("fill", fill),
            paint("stroke", stroke.color),
            round(stroke.width)
        ),
    }
}

fn path(points: &[Pos2], is_closed: bool) -> String {
    let points: Vec<_> =
        points.iter().map(|point| format!("{} {}", round(point.x), round(point.y))).collect();
    format!("M{}{}", points.join("L"), if is_closed { "Z" } else { "" })
}

pub fn picture(
    workspace: Workspace,
    render_settings: &RenderSettings,
) -> std::result::Result<Vec<u8>, Error> {
    let own =
        || format!("{} of {}", workspace.view.descriptor().title, workspace.titles().join(" and "));
    let title = workspace.title.clone().unwrap_or_else(own);
    let drawing = Drawing::new(workspace, render_settings, Canvas::Vector)?;
    let mut svg = Vec::new();
    write(&mut svg, &drawing, render_settings, &title)
        .map_err(|error| Error::Internal(error.to_string()))?;
    Ok(svg)
}

fn write(
    out: &mut impl Write,
    drawing: &Drawing,
    render_settings: &RenderSettings,
    title: &str,
) -> Result<()> {
    let [width, height] = render_settings.size;
    let points = render_settings.points();
    writeln!(
        out,
        r#"<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" width="{width}" height="{height}" viewBox="0 0 {} {}" xml:space="preserve">"#,
        points.x, points.y
    )?;
    writeln!(out, "<title>{}</title>\n<style>{STYLE}</style>", escape(title))?;
    let shapes = drawing.shapes.iter().filter(|clipped| {
        clipped.clip_rect.is_positive()
            && clipped.shape.visual_bounding_rect().top() < points.y
            && clipped.clip_rect.intersects(clipped.shape.visual_bounding_rect())
    });
    for (id, run) in
        shapes.collect::<Vec<_>>().chunk_by(|a, b| a.clip_rect == b.clip_rect).enumerate()
    {
        let clip =
            run[0].clip_rect.intersect(eframe::egui::Rect::from_min_size(Pos2::ZERO, points));
        let corners = [clip.left_top(), clip.right_top(), clip.right_bottom(), clip.left_bottom()];
        writeln!(
            out,
            r#"<clipPath id="c{id}"><path d="{}"/></clipPath><g clip-path="url(#c{id})">"#,
            path(&corners, true)
        )?;
        run.iter().try_for_each(|clipped| shape(out, drawing, &clipped.shape))?;
        writeln!(out, "</g>")?;
    }
    writeln!(out, "</svg>")
}

fn shape(out: &mut impl Write, drawing: &Drawing, drawn: &Shape) -> Result<()> {
    match drawn {
        Shape::Vec(shapes) => shapes.iter().try_for_each(|inner| shape(out, drawing, inner)),
        Shape::Rect(rect) => rectangle(out, rect),
        Shape::Circle(circle) => {
            let x = round(circle.center.x);
            let y = round(circle.center.y);
            let look = look(circle.fill, circle.stroke);
            writeln!(out, r#"<circle cx="{x}" cy="{y}" r="{}" {look}/>"#, round(circle.radius))
        }
        Shape::LineSegment { points, stroke } => {
            writeln!(
                out,
                r#"<path d="{}" {}/>"#,
                path(points, false),
                look(Color32::TRANSPARENT, *stroke)
            )
        }
        Shape::Path(line) if !line.points.is_empty() => {
            let colour = if let ColorMode::Solid(colour) = line.stroke.color {
                colour
            } else {
                Color32::TRANSPARENT
            };
            let look = look(line.fill, Stroke::new(line.stroke.width, colour));
            writeln!(out, r#"<path d="{}" {look}/>"#, path(&line.points, line.closed))
        }
        Shape::Text(text) => lines(out, text),
        Shape::Mesh(mesh) => image(out, drawing, mesh),
        // The views draw no other kind of shape.
        _ => Ok(()),
    }
}

fn rectangle(out: &mut impl Write, shape: &RectShape) -> Result<()> {
    let rect = match shape.stroke_kind {
        StrokeKind::Inside => shape.rect.shrink(shape.stroke.width / 2.0),
        StrokeKind::Middle => shape.rect,
        StrokeKind::Outside => shape.rect.expand(shape.stroke.width / 2.0),
    };
    let [x, y, width, height] = [rect.left(), rect.top(), rect.width(), rect.height()].map(round);
    // Smoothed edges would show a seam between cells that touch, and crisp ones would lose a thin bar.
    let corners = match shape.corner_radius.nw {
        0 if width.min(height) >= 2.0 => r#" shape-rendering="crispEdges""#.to_owned(),
        0 => String::new(),
        radius => format!(r#" rx="{radius}""#),
    };
    match width > 0.0 && height > 0.0 {
        true => writeln!(
            out,
            r#"<rect x="{x}" y="{y}" width="{width}" height="{height}"{corners} {}/>"#,
            look(shape.fill, shape.stroke)
        ),
        false => Ok(()),
    }
}

/// Writes a textured mesh as an image. Other meshes are skipped, as they only shade the edge of a
/// list that scrolls.
fn image(out: &mut impl Write, drawing: &Drawing, mesh: &Mesh) -> Result<()> {
    let texture =
        drawing.textures.iter().find(|(id, _)| *id == mesh.texture_id && *id != Default::default());
    let Some(ImageData::Color(pixels)) = texture.map(|(_, delta)| &delta.image) else {
        return Ok(());
    };
    let mut png = Cursor::new(Vec::new());
    let [across, down] = pixels.resolution().map(|side| side as u32);
    image::write_buffer_with_format(
        &mut png,
        pixels.as_raw(),
        across,
        down,
        image::ColorType::Rgba8,
        image::ImageFormat::Png,
    )
    .map_err(std::io::Error::other)?;
    let rect = mesh.calc_bounds();
    let data = base64::prelude::BASE64_STANDARD.encode(png.into_inner());
    let [x, y, width, height] = [rect.left(), rect.top(), rect.width(), rect.height()].map(round);
    writeln!(
        out,
        r#"<image x="{x}" y="{y}" width="{width}" height="{height}" preserveAspectRatio="none" image-rendering="optimizeSpeed" style="image-rendering:pixelated" xlink:href="data:image/png;base64,{data}"/>"#
    )
}

/// Writes one `text` element for each row. Its spans have no positions, so they line up in any
/// font.
fn lines(out: &mut impl Write, text: &TextShape) -> Result<()> {
    let job = &text.galley.job;
    let formats = job.sections.iter().flat_map(|section| {
        job.text[section.byte_range.start.0..section.byte_range.end.0]
            .chars()
            .filter(|&letter| letter != '\n')
            .map(|_| &section.format)
    });
    let mut formats = formats;
    let Some(last) = job.sections.last() else { return Ok(()) };
    for PlacedRow { pos, row, .. } in &text.galley.rows {
        let letters: Vec<_> = row
            .glyphs
            .iter()
            .map(|glyph| (glyph.chr, formats.next().unwrap_or(&last.format), glyph.pos.x))
            .collect();
        let Some(first) = row
            .glyphs
            .first()
            .filter(|_| letters.iter().any(|(letter, ..)| !letter.is_whitespace()))
        else {
            continue;
        };
        let at = text.pos + pos.to_vec2() + first.pos.to_vec2();
        let turn = match text.angle {
            0.0 => String::new(),
            angle => format!(
                r#" transform="rotate({} {} {})""#,
                round(angle.to_degrees()),
                round(text.pos.x),
                round(text.pos.y)
            ),
        };
        write!(out, r#"<text x="{}" y="{}"{turn}>"#, round(at.x), round(at.y))?;
        // What follows a tab is placed by itself, as a table's cells are.
        for (index, cell) in letters.split_inclusive(|own| own.0 == '\t').enumerate() {
            let x = round(text.pos.x + pos.x + cell[0].2);
            let mut place = if index > 0 { format!(r#" x="{x}""#) } else { String::new() };
            for run in cell.chunk_by(|a, b| (&a.1.font_id, a.1.color) == (&b.1.font_id, b.1.color))
            {
                let words: String =
                    run.iter().map(|own| if own.0 == '\t' { ' ' } else { own.0 }).collect();
                let place = std::mem::take(&mut place);
                write!(out, "<tspan{place} {}>{}</tspan>", font(text, run[0].1), escape(&words))?;
            }
        }
        writeln!(out, "</text>")?;
    }
    Ok(())
}

fn font(text: &TextShape, format: &TextFormat) -> String {
    let class = match format.font_id.family {
        FontFamily::Proportional => "text",
        FontFamily::Monospace => "code",
        FontFamily::Name(_) => "strong",
    };
    let base =
        if format.color == Color32::PLACEHOLDER { text.fallback_color } else { format.color };
    let colour = text.override_text_color.unwrap_or(base).gamma_multiply(text.opacity_factor);
    format!(r#"class="{class}" font-size="{}" {}"#, format.font_id.size, paint("fill", colour))
}
