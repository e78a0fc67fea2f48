//! Runs the window's drawing code without a window.

use eframe::egui::epaint::{ClippedShape, ImageDelta};
use eframe::egui::{Context, Pos2, RawInput, Rect, TextureId};

use super::caption;
use super::settings::RenderSettings;
use crate::background::QueryRunner;
use crate::error::Error;
use crate::state::Figure;
use crate::widgets::heatmap::Canvas;
use crate::workspace::{DrawTarget, Workspace};
use crate::{frame, theme};

/// Sizes, scrolling and selections each take a frame to settle.
const FRAMES: u32 = 5;

/// The shapes and textures of the last frame.
pub struct Drawing {
    pub ctx: Context,
    pub shapes: Vec<ClippedShape>,
    /// Each creation or change of a texture, in order.
    pub textures: Vec<(TextureId, ImageDelta)>,
    figure: Figure,
}

impl Drawing {
    pub fn new(
        workspace: Workspace,
        render_settings: &RenderSettings,
        canvas: Canvas,
    ) -> Result<Self, Error> {
        let view = workspace.view;
        let drawing = QueryRunner::run_blocking(Context::default(), |runner| {
            Self::draw(workspace, render_settings, canvas, runner)
        })?;
        match drawing.figure.missing_pane() {
            Some(pane) => Err(Error::Selection(format!(
                "the {view} view has no pane `{pane}` here (it has: {})",
                drawing.figure.headings.join(", ")
            ))),
            None => Ok(drawing),
        }
    }

    fn draw(
        mut workspace: Workspace,
        render_settings: &RenderSettings,
        canvas: Canvas,
        runner: &QueryRunner,
    ) -> Self {
        let ctx = runner.ctx.clone();
        let mut shapes = Vec::new();
        let mut textures = Vec::new();
        theme::install(&ctx);
        render_settings.theme.apply(&ctx);
        let target = DrawTarget { runner, canvas, is_interactive: render_settings.with_bars };
        for frame in 0..FRAMES {
            let mut input = RawInput {
                screen_rect: Some(Rect::from_min_size(Pos2::ZERO, render_settings.points())),
                time: Some(frame.into()),
                max_texture_side: Some(8192),
                ..Default::default()
            };
            input.viewports.entry(input.viewport_id).or_default().native_pixels_per_point =
                Some(render_settings.scale);
            let mut output = ctx.run_ui(input, |ui| {
                workspace.state.views.forget_scrolling();
                match render_settings.with_bars {
                    true => {
                        drop(frame::show(ui, &mut workspace, &target, Default::default(), None))
                    }
                    false => caption::show(ui, &mut workspace, &target),
                }
            });
            let made = output.textures_delta.set.drain();
            textures.extend(
                made.flat_map(|(id, images)| images.into_iter().map(move |image| (id, image))),
            );
            output.textures_delta.free.clear();
            shapes = output.shapes;
        }
        Self { ctx, shapes, textures, figure: workspace.state.figure }
    }
}
