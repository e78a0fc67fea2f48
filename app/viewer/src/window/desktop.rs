//! The desktop window, and what it remembers between runs.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use eframe::egui::{Ui, ViewportBuilder, ViewportCommand};

use super::files::is_recordable;
use super::viewer::Viewer;
use crate::error::Error;
use crate::export::exit_on_device_loss;
use crate::host::Host;
use crate::opened::Opened;

/// The number of the frame by which the window is on screen.
const FIRST_VISIBLE_FRAME: u64 = 2;
const SAVE_INTERVAL: Duration = Duration::from_secs(2);
/// `icon.svg`, at 256 pixels.
const ICON: &[u8] = include_bytes!("../../../../assets/icon.png");
const RECENT: &str = "recent";
const LAYOUT: &str = "layout";
const EXPORT: &str = "export";

/// Shows `sides`, or else opens `paths`. With both, a kernel or launch file is compared with the trace. Returns when the window is closed. If its graphics adapter
/// is lost, the process prints [`Error::Lost`] and exits with 1.
pub fn run(sides: Vec<Opened>, paths: Vec<PathBuf>, host: Arc<dyn Host>) -> Result<(), Error> {
    let viewport = ViewportBuilder::default()
        .with_app_id("lanescope")
        .with_icon(eframe::icon_data::from_png_bytes(ICON).expect("the icon is a PNG"))
        .with_inner_size([1440.0, 860.0])
        .with_min_inner_size([1000.0, 600.0]);
    let options =
        eframe::NativeOptions { viewport, system_font_fallback: false, ..Default::default() };

    let create = |context: &eframe::CreationContext| {
        Viewer::prepare(&context.egui_ctx);
        let mut viewer = Viewer::new(&context.egui_ctx, sides, host);
        match (&paths[..], viewer.workspace.opened().pop()) {
            ([], _) => {}
            ([file], Some(baseline)) if is_recordable(file) => {
                viewer.record(file.clone(), None);
                viewer.baseline = Some(baseline);
            }
            _ => viewer.open(paths),
        }
        if let Some(state) = &context.wgpu_render_state {
            viewer.format = state.target_format;
            exit_on_device_loss(&state.device);
        }
        let mut app = App(viewer);
        context.storage.into_iter().for_each(|storage| app.restore(storage));
        Ok(Box::new(app) as Box<dyn eframe::App>)
    };
    eframe::run_native("Lanescope", options, Box::new(create)).map_err(|error| match error {
        eframe::Error::Wgpu(cause) => Error::Graphics(cause.to_string()),
        cause => Error::Window(cause.to_string()),
    })
}

/// Keeps eframe's traits off the public type.
struct App(Viewer);

impl App {
    /// egui itself restores the theme and the window's position.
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
        // A window as tall as the screen has no room for its title bar, and would push the bottom
        // bar off screen.
        let (inner, screen) =
            ui.input(|input| (input.content_rect().size(), input.viewport().monitor_size));
        if ui.cumulative_frame_nr() == FIRST_VISIBLE_FRAME
            && screen.is_some_and(|screen| inner.y >= screen.y)
        {
            ui.send_viewport_cmd(ViewportCommand::Maximized(true));
        }
        self.0.ui(ui);
        // eframe saves only after a frame, and an idle window draws none.
        if ui.input(|input| !input.events.is_empty()) {
            ui.request_repaint_after(2 * SAVE_INTERVAL);
        }
    }

    fn auto_save_interval(&self) -> Duration {
        SAVE_INTERVAL
    }

    fn save(&mut self, storage: &mut dyn eframe::Storage) {
        eframe::set_value(storage, RECENT, &self.0.recent);
        eframe::set_value(storage, LAYOUT, &self.0.workspace.state.layout);
        eframe::set_value(storage, EXPORT, &self.0.export);
    }
}
