//! The desktop window, and what it remembers between runs.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use eframe::egui::{Ui, ViewportBuilder, ViewportCommand};

use crate::{Error, Host, Opened, Viewer};

/// The frame by which the window is on screen.
const SETTLED: u64 = 2;
const SAVING: Duration = Duration::from_secs(2);
/// `icon.svg`, at 256 pixels.
const ICON: &[u8] = include_bytes!("../../../assets/icon.png");
const RECENT: &str = "recent";
const LAYOUT: &str = "layout";
const EXPORT: &str = "export";

/// Shows `sides`, or else opens `paths`. Returns when the window is closed.
pub fn run(sides: Vec<Opened>, paths: Vec<PathBuf>, host: Arc<dyn Host>) -> Result<(), Error> {
    let viewport = ViewportBuilder::default()
        .with_app_id("lanescope")
        .with_icon(eframe::icon_data::from_png_bytes(ICON).expect("the icon is a PNG"))
        .with_inner_size([1440.0, 860.0])
        .with_min_inner_size([1000.0, 600.0]);
    let options =
        eframe::NativeOptions { viewport, system_font_fallback: false, ..Default::default() };
    let loss = Arc::new(OnceLock::new());
    let create = |context: &eframe::CreationContext| {
        close_on_loss(context, loss.clone());
        Viewer::prepare(&context.egui_ctx);
        let mut viewer = Viewer::new(&context.egui_ctx, sides, host);
        if !paths.is_empty() {
            viewer.open(paths);
        }
        viewer.format =
            context.wgpu_render_state.as_ref().map_or(viewer.format, |state| state.target_format);
        let mut app = App(viewer);
        context.storage.into_iter().for_each(|storage| app.restore(storage));
        Ok(Box::new(app) as Box<dyn eframe::App>)
    };
    // egui's renderer panics if it meets a lost device before the window has closed.
    let show = AssertUnwindSafe(|| eframe::run_native("Lanescope", options, Box::new(create)));
    match (catch_unwind(show), loss.get()) {
        (_, Some(cause)) => Err(Error::Lost(cause.clone())),
        (Err(panic), _) => resume_unwind(panic),
        (Ok(Err(eframe::Error::Wgpu(cause))), _) => Err(Error::Graphics(cause.to_string())),
        (Ok(shown), _) => shown.map_err(|cause| Error::Window(cause.to_string())),
    }
}

fn close_on_loss(context: &eframe::CreationContext, loss: Arc<OnceLock<String>>) {
    let Some(state) = &context.wgpu_render_state else { return };
    let ctx = context.egui_ctx.clone();
    state.device.set_device_lost_callback(move |reason, cause| {
        if reason != wgpu::DeviceLostReason::Destroyed && loss.set(cause).is_ok() {
            ctx.send_viewport_cmd(ViewportCommand::Close);
        }
    });
}

/// Keeps eframe's traits off the public type.
struct App(Viewer);

impl App {
    /// The theme and the window's place are egui's own to keep.
    fn restore(&mut self, storage: &dyn eframe::Storage) {
        let Self(viewer) = self;
        let recent: Vec<PathBuf> = eframe::get_value(storage, RECENT).unwrap_or_default();
        for path in recent.into_iter().filter(|path| path.exists()) {
            viewer.remember(usize::MAX, path);
        }
        viewer.workspace.state.layout = eframe::get_value(storage, LAYOUT).unwrap_or_default();
        viewer.export = eframe::get_value(storage, EXPORT).unwrap_or_default();
    }
}

impl eframe::App for App {
    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        // A size that fits the screen leaves no room for the title bar, and would lose the bottom one.
        let (inner, screen) =
            ui.input(|input| (input.content_rect().size(), input.viewport().monitor_size));
        if ui.cumulative_frame_nr() == SETTLED && screen.is_some_and(|screen| inner.y >= screen.y) {
            ui.send_viewport_cmd(ViewportCommand::Maximized(true));
        }
        self.0.ui(ui);
        // eframe saves only after a frame, and an idle window draws none.
        if ui.input(|input| !input.events.is_empty()) {
            ui.request_repaint_after(2 * SAVING);
        }
    }

    fn auto_save_interval(&self) -> Duration {
        SAVING
    }

    fn save(&mut self, storage: &mut dyn eframe::Storage) {
        eframe::set_value(storage, RECENT, &self.0.recent);
        eframe::set_value(storage, LAYOUT, &self.0.workspace.state.layout);
        eframe::set_value(storage, EXPORT, &self.0.export);
    }
}
