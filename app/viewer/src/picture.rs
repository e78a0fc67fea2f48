//! Pictures of a view or of the window, drawn by the window's own code.

use std::io::{BufWriter, Write};
use std::path::Path;
use std::sync::Arc;

use eframe::egui::{Align, Context, Layout, Ui};
use lanescope_analysis::{Line, Measure, Model};
use lanescope_trace::{FileId, write_atomically};

use crate::cached::Pace;
use crate::layout::{self, Surface};
use crate::selection::Choice;
use crate::theme::{self, BODY, GAP, Palette};
use crate::widgets::pane::{badge, within};
use crate::widgets::text::{self, styled};
use crate::workspace::Workspace;
use crate::{Error, Opened, Theme, View, offscreen, viewer};

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Picture {
    pub view: View,
    /// In pixels.
    pub size: [u32; 2],
    pub theme: Theme,
    /// These replace what the worst finding selects.
    pub line: Option<u32>,
    pub group: Option<u32>,
    pub measure: Option<Measure>,
}

impl Picture {
    pub fn new(view: View) -> Self {
        Self {
            view,
            size: [1600, 900],
            theme: Theme::Light,
            line: None,
            group: None,
            measure: None,
        }
    }
}

pub(crate) struct Shot {
    pub size: [u32; 2],
    /// Pixels to a point.
    pub scale: f32,
    pub theme: Theme,
    pub with_bars: bool,
}

/// Writes a PNG of one launch, or of two side by side. It needs no display.
pub fn export(
    sides: Vec<Opened>,
    model: Arc<Model>,
    picture: &Picture,
    path: &Path,
) -> Result<(), Error> {
    let mut workspace = Workspace::new(sides, model);
    workspace.view = picture.view;
    workspace.update(&Pace { ctx: Context::default(), waits: true });
    let launch = workspace.sides[0].launch().clone();
    if let Some(number) = picture.line {
        let line = Line { file: FileId(0), number };
        if launch.sites.iter().all(|site| Line::from(site.at) != line) {
            return Err(Error::Selection(format!(
                "nothing is recorded at line {number} of {}",
                launch.sources[0].name
            )));
        }
        [Choice::Nothing, Choice::Line(Some(line))]
            .into_iter()
            .for_each(|choice| workspace.choose(0, choice));
    }
    if let Some(group) = picture.group {
        let unrecorded = || {
            Error::Selection(format!(
                "group {group} is not in the trace, which has {}",
                lanescope_analysis::words::coverage(&launch)
            ))
        };
        launch.steps.group(group).ok_or_else(unrecorded)?;
        workspace.choose(0, Choice::Place(Some(group), None, None));
    }
    if let Some(measure) = picture.measure {
        // The worst finding's line may have none of it.
        if picture.line.is_none() && measure != workspace.measure {
            workspace.choose(0, Choice::Line(None));
        }
        workspace.measure = measure;
    }
    // Text grows with a large picture, and shrinks until a small one has room for its panes.
    let least = if matches!(picture.view, View::Overview | View::Compare) {
        [1280.0, 720.0]
    } else {
        [440.0 * workspace.sides.len() as f32, 360.0]
    };
    let fit = |points: [f32; 2]| {
        (picture.size[0] as f32 / points[0]).min(picture.size[1] as f32 / points[1])
    };
    let scale =
        fit([least[0].max(1280.0) * 1.25, least[1].max(720.0) * 1.25]).max(1.0).min(fit(least));
    save(
        workspace,
        &Shot { size: picture.size, scale, theme: picture.theme, with_bars: false },
        path,
    )
}

pub(crate) fn save(mut workspace: Workspace, shot: &Shot, path: &Path) -> Result<(), Error> {
    let pace = &Pace { ctx: Context::default(), waits: true };
    theme::install(&pace.ctx);
    shot.theme.apply(&pace.ctx);
    let surface = Surface { pace, format: offscreen::FORMAT, is_interactive: shot.with_bars };
    let image = offscreen::render(&pace.ctx, shot.size, shot.scale, |ui| {
        (workspace.state.scrolled_to, workspace.state.diff_is_placed) = ([None; 2], false);
        match shot.with_bars {
            true => drop(viewer::window(ui, &mut workspace, &surface, &[], &[])),
            false => captioned(ui, &mut workspace, &surface),
        }
    })?;
    let write = |file: &mut std::fs::File| {
        let mut out = BufWriter::new(file);
        image::DynamicImage::from(image)
            .into_rgb8()
            .write_to(&mut out, image::ImageFormat::Png)
            .map_err(std::io::Error::other)?;
        out.flush()
    };
    write_atomically(path, write).map_err(|cause| Error::Write { path: path.to_owned(), cause })
}

/// The view under a line that says what it is of, and where its numbers come from.
fn captioned(ui: &mut Ui, workspace: &mut Workspace, surface: &Surface) {
    workspace.update(surface.pace);
    let (palette, whole) = (Palette::of(ui), ui.max_rect());
    ui.painter().rect_filled(whole, 0.0, palette.window);
    let (top, rest) = whole.shrink(GAP).split_top_bottom_at_y(whole.top() + 32.0);
    let is_narrow = whole.width() < 1100.0;
    let (views, bottom) =
        rest.split_top_bottom_at_y(rest.bottom() - if is_narrow { 20.0 } else { 0.0 });
    within(ui, top.with_max_y(top.bottom() - GAP / 2.0), "caption", |ui| {
        ui.horizontal_centered(|ui| {
            for (index, (side, name)) in workspace.sides.iter().zip(workspace.names()).enumerate() {
                if workspace.sides.len() > 1 {
                    badge(ui, index);
                }
                let kernel = &side.launch().info.kernel;
                let title = if side.launch().name() == kernel {
                    name
                } else {
                    format!("{name} ({kernel})")
                };
                ui.label(styled(title, theme::strong(BODY + 1.0), palette.text));
                ui.add_space(GAP);
            }
            if !is_narrow {
                ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                    text::line(ui, &layout::provenance(workspace), palette.weak)
                });
            }
        });
    });
    if is_narrow {
        within(ui, bottom.with_min_y(bottom.top() + GAP / 2.0), "provenance", |ui| {
            text::line(ui, &layout::provenance(workspace), palette.weak)
        });
    }
    layout::show(ui, workspace, views, surface);
}
