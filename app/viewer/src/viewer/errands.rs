//! The window's errands, and what it does with their outcomes.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use eframe::egui::ColorImage;
use lanescope_analysis::Model;

use super::Viewer;
use crate::errand::{Errand, Status};
use crate::live::Live;
use crate::{Host, Opened, View, files};

pub enum Outcome {
    /// In place of what is shown.
    Show(Vec<Opened>),
    /// As side B.
    Beside(Opened),
    Record(PathBuf),
    Model(Arc<Model>),
    Saved(PathBuf),
    /// The launch that is now also a launch file.
    Extracted(Opened),
    Drawn(ColorImage),
    Nothing,
}

impl Viewer {
    pub(super) fn start(
        &mut self,
        work: impl FnOnce(&Status) -> Result<Outcome, String> + Send + 'static,
    ) {
        (self.errand, self.notice) = (Some(Errand::start(&self.pace.ctx, work)), None);
    }

    pub(super) fn finish_errand(&mut self) {
        let Some(result) = self.errand.as_ref().and_then(Errand::poll) else { return };
        self.errand = None;
        match result {
            Ok(Outcome::Show(sides)) => self.show(sides),
            Ok(Outcome::Beside(other)) => {
                self.show(self.workspace.traces().into_iter().take(1).chain([other]).collect())
            }
            Ok(Outcome::Record(launch_file)) => self.record(launch_file, None),
            Ok(Outcome::Model(model)) => self.workspace.set_model(model),
            Ok(Outcome::Saved(path)) => self.notice = Some(Ok(format!("Saved {}", path.display()))),
            Ok(Outcome::Extracted(opened)) => self.follow_extracted(opened),
            Ok(Outcome::Drawn(image)) => {
                let (width, height) = (image.width(), image.height());
                self.notice = Some(Ok(format!("Copied a picture of {width} × {height} pixels")));
                self.pace.ctx.copy_image(image);
            }
            Ok(Outcome::Nothing) => {}
            Err(message) => self.notice = Some(Err(message)),
        }
    }

    fn follow_extracted(&mut self, opened: Opened) {
        let folder = opened.launch_file.as_deref().and_then(Path::parent).unwrap_or("".as_ref());
        let mut news = format!(
            "Extracted to {}. Edit the kernel there, and each save is compared with this launch.",
            folder.display()
        );
        let lost = opened.launches[opened.index()].info.omitted_inputs.join("`, `");
        if !lost.is_empty() {
            news += &format!(" The trace lacks the contents of `{lost}`, which become zeros.");
        }
        self.notice = Some(Ok(news));
        self.live = Live::resume(&self.pace.ctx, self.host.clone(), &opened);
        self.show(vec![opened]);
        self.workspace.set_view(View::Overview);
    }
}

pub fn read(host: &dyn Host, paths: &[PathBuf], status: &Status) -> Result<Outcome, String> {
    match paths {
        [path] if files::is_launch_file(path) => Ok(Outcome::Record(path.clone())),
        _ if paths.iter().any(|path| files::is_launch_file(path)) => {
            Err("open a launch file on its own: it is compared with its own run before".to_owned())
        }
        _ => {
            status.report("opening the trace");
            paths
                .iter()
                .take(2)
                .map(|path| files::read(host, path))
                .collect::<Result<_, _>>()
                .map(Outcome::Show)
        }
    }
}
