//! The window's background tasks, and what it does with their results.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use eframe::egui::ColorImage;

use super::files::{self, FileRequest};
use super::outcome::Outcome;
use super::viewer::Viewer;
use crate::background::{BackgroundTask, Progress};
use crate::export;
use crate::file_format::Format;
use crate::host::Host;
use crate::live::LiveReload;
use crate::opened::Opened;
use crate::state::Runs;
use crate::view_list::View;

const NOT_ALONE: &str =
    "open a kernel or a launch file on its own, or with one trace to compare its runs with";

impl Viewer {
    /// Opens a trace, or two to compare. A kernel or a launch file is recorded, now and on every save, and
    /// a trace that comes with it is its baseline.
    pub fn open(&mut self, paths: Vec<PathBuf>) {
        let host = self.host.clone();
        self.start(move |progress| read(&*host, &paths, progress));
    }

    pub(super) fn start(
        &mut self,
        work: impl FnOnce(&Progress) -> Result<Outcome, String> + Send + 'static,
    ) {
        self.task = Some(BackgroundTask::start(&self.runner.ctx, work));
        self.notice = None;
    }

    pub(super) fn ask_for_trace(&mut self, as_b: bool) {
        let host = self.host.clone();
        let shown = self.workspace.opened().pop().map(|own| Opened { launch_file: None, ..own });
        self.start(move |progress| {
            let Some(path) = files::ask(FileRequest::Trace)? else { return Ok(Outcome::Nothing) };
            match read(&*host, &[path], progress)? {
                Outcome::Show(mut sides) if as_b => Ok(Outcome::Beside(sides.remove(0))),
                Outcome::Record(file, _) if as_b => Ok(Outcome::Record(file, shown)),
                outcome => Ok(outcome),
            }
        });
    }

    pub(super) fn extract(&mut self) {
        let Some(opened) = self.workspace.extractable() else { return };
        self.start(move |progress| {
            let launch = &opened.launches[opened.index()];
            let stem = files::safe_name(&launch.info.kernel);
            let Some(folder) = files::new_folder(&stem) else { return Ok(Outcome::Nothing) };
            progress.report("extracting");
            let launch_file = Some(launch.extract(&folder).map_err(|error| error.to_string())?);
            Ok(Outcome::Extracted(Opened { launch_file, ..opened }))
        });
    }

    pub(super) fn save(&mut self, format: Format) {
        let workspace = self.export.apply(&self.workspace);
        let render_settings = self.export.render_settings(&self.runner.ctx, &workspace);
        let name = workspace.traces().remove(0).name;
        let stem = name.split('.').next().unwrap_or_default();
        let stem = if format == Format::Html {
            stem.to_owned()
        } else {
            format!("{stem}-{}", workspace.view)
        };
        self.start(move |progress| {
            let Some(path) = files::destination(&stem, format.name()) else {
                return Ok(Outcome::Nothing);
            };
            progress.report("saving");
            export::save(workspace, &render_settings, format, &path)
                .map(|()| Outcome::Saved(path))
                .map_err(|error| error.to_string())
        });
    }

    pub(super) fn copy(&mut self) {
        let workspace = self.export.apply(&self.workspace);
        let render_settings = self.export.render_settings(&self.runner.ctx, &workspace);
        self.start(move |progress| {
            progress.report("drawing the picture");
            let image =
                export::pixels(workspace, &render_settings).map_err(|error| error.to_string())?;
            Ok(Outcome::Drawn(ColorImage::from_rgba_unmultiplied(
                render_settings.size.map(|side| side as usize),
                &image,
            )))
        });
    }

    pub(super) fn finish_task(&mut self) {
        let Some(result) = self.task.as_ref().and_then(BackgroundTask::poll) else { return };
        self.task = None;
        match result {
            Ok(Outcome::Show(sides)) => self.show(sides),
            Ok(Outcome::Beside(other))
                if self.live.is_some() && !self.workspace.slots.is_empty() =>
            {
                self.compare_runs_with(other)
            }
            Ok(Outcome::Beside(other)) => {
                self.show(self.workspace.traces().into_iter().take(1).chain([other]).collect())
            }
            Ok(Outcome::Record(launch_file, baseline)) => {
                self.record(launch_file, None);
                self.baseline = baseline;
            }
            Ok(Outcome::SavedLaunchFile(path)) => {
                self.notice =
                    Some(Ok(format!("Saved {}. Lanescope now follows that file.", path.display())));
                if let Some(live) = &mut self.live {
                    live.follow(path);
                    live.record_again(&self.runner.ctx, None);
                }
            }
            Ok(Outcome::Watched { side, opened }) => {
                let mut sides = self.workspace.opened();
                sides.splice(side.min(sides.len())..sides.len().min(side + 1), [opened]);
                self.show(sides);
                self.workspace.set_view(View::Values);
            }
            Ok(Outcome::Values(launch, values)) => {
                let sides = self.workspace.analysed().into_iter();
                for analysed in sides.filter(|own| Arc::ptr_eq(&own.analysis.launch, &launch)) {
                    analysed.values.insert(values.group, values.clone());
                }
            }
            Ok(Outcome::Model(model)) => self.workspace.set_model(model),
            Ok(Outcome::Saved(path)) => self.notice = Some(Ok(format!("Saved {}", path.display()))),
            Ok(Outcome::Extracted(opened)) => self.follow_extracted(opened),
            Ok(Outcome::Drawn(image)) => {
                let width = image.width();
                let height = image.height();
                self.notice = Some(Ok(format!("Copied a picture of {width} × {height} pixels")));
                self.runner.ctx.copy_image(image);
            }
            Ok(Outcome::Nothing) => {}
            Err(message) => self.notice = Some(Err(message)),
        }
    }

    fn follow_extracted(&mut self, opened: Opened) {
        let folder = opened.launch_file.as_deref().and_then(Path::parent).unwrap_or("".as_ref());
        let mut message = format!(
            "Extracted to {}. Edit the kernel there, and each save is compared with this launch.",
            folder.display()
        );
        let omitted = opened.launches[opened.index()].info.omitted_inputs.join("`, `");
        if !omitted.is_empty() {
            message +=
                &format!(" The trace lacks the contents of `{omitted}`, which become zeros.");
        }
        self.notice = Some(Ok(message));
        self.live = LiveReload::resume(&self.runner.ctx, self.host.clone(), &opened);
        self.workspace.runs = Runs::default();
        self.workspace.runs.add_baseline(opened.clone());
        self.show(vec![opened]);
        self.workspace.set_view(View::Overview);
    }
}

fn read(host: &dyn Host, paths: &[PathBuf], progress: &Progress) -> Result<Outcome, String> {
    match paths {
        [path] if files::is_recordable(path) => Ok(Outcome::Record(path.clone(), None)),
        [a, b] if files::is_recordable(a) != files::is_recordable(b) => {
            let [trace, file] = if files::is_recordable(a) { [b, a] } else { [a, b] };
            Ok(Outcome::Record(file.clone(), Some(files::read(host, trace)?)))
        }
        _ if paths.iter().any(|path| files::is_recordable(path)) => Err(NOT_ALONE.to_owned()),
        [_, _, _, ..] => {
            Err(format!("open one trace, or two to compare; these are {}", paths.len()))
        }
        _ => {
            progress.report("opening the trace");
            paths
                .iter()
                .map(|path| files::read(host, path))
                .collect::<Result<_, _>>()
                .map(Outcome::Show)
        }
    }
}
