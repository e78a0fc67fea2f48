//! Slow work with files, off the drawing thread: dialogs, reading, recording and saving.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, mpsc};
use std::time::{Duration, Instant};

use eframe::egui::Context;
use lanescope_analysis::Model;
use lanescope_trace::{Launch, Trace};
use rfd::AsyncFileDialog;

use crate::{Host, Opened};

pub enum Outcome {
    /// In place of what is shown.
    Show(Vec<Opened>),
    /// As side B.
    Beside(Opened),
    Model(Arc<Model>),
    Saved(PathBuf),
    Nothing,
}

#[derive(Default)]
pub struct Status {
    text: Mutex<String>,
    cancelled: AtomicBool,
}

impl Status {
    /// Says whether to go on.
    pub fn report(&self, text: &str) -> bool {
        text.clone_into(&mut self.text.lock().expect("nothing panics while holding it"));
        !self.cancelled.load(Ordering::Relaxed)
    }

    pub fn text(&self) -> String {
        self.text.lock().expect("nothing panics while holding it").clone()
    }
}

/// Dropping it cancels it.
pub struct Errand {
    pub status: Arc<Status>,
    result: mpsc::Receiver<Result<Outcome, String>>,
}

impl Errand {
    pub fn start(
        ctx: &Context,
        work: impl FnOnce(&Status) -> Result<Outcome, String> + Send + 'static,
    ) -> Self {
        let (status, (sender, result), ctx) =
            (Arc::<Status>::default(), mpsc::channel(), ctx.clone());
        let shared = status.clone();
        std::thread::spawn(move || {
            // Nobody is waiting if it was cancelled.
            let _ = sender.send(work(&shared));
            ctx.request_repaint();
        });
        Self { status, result }
    }

    pub fn poll(&self) -> Option<Result<Outcome, String>> {
        match self.result.try_recv() {
            Err(mpsc::TryRecvError::Empty) => None,
            finished => Some(finished.unwrap_or(Err("it stopped unfinished".to_owned()))),
        }
    }
}

impl Drop for Errand {
    fn drop(&mut self) {
        self.status.cancelled.store(true, Ordering::Relaxed);
    }
}

/// Reads a trace, or records a launch file.
pub fn open(path: &Path, host: &dyn Host, status: &Status) -> Result<Opened, String> {
    let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    status.report(&format!("opening {name}"));
    let launches = match path.extension().is_some_and(|extension| extension == "toml") {
        true => host.record_file(path, &mut |stage| status.report(stage))?,
        false => Trace::read(path).map_err(|error| error.to_string())?.launches,
    };
    opened(name, Some(path.to_owned()), launches)
}

pub fn example(name: &str, host: &dyn Host, status: &Status) -> Result<Vec<Opened>, String> {
    let trace = opened(
        name.to_owned(),
        None,
        host.record_example(name, &mut |stage| status.report(stage))?,
    )?;
    let shown = host
        .examples()
        .into_iter()
        .find(|example| example.name == name)
        .map_or(&[][..], |example| example.shown);
    let chosen = shown
        .iter()
        .filter_map(|&variant| trace.launches.iter().position(|launch| launch.name() == variant));
    Ok(chosen.map(|chosen| Opened { chosen, ..trace.clone() }).collect())
}

fn opened(name: String, path: Option<PathBuf>, launches: Vec<Launch>) -> Result<Opened, String> {
    if launches.is_empty() {
        return Err(format!("{name} holds no launch"));
    }
    Ok(Opened { name, path, launches: launches.into_iter().map(Arc::new).collect(), chosen: 0 })
}

/// `STEM.png` in the current folder, or else `STEM-2.png` and so on.
pub fn unused_name(stem: &str) -> Option<PathBuf> {
    let names = std::iter::once(format!("{stem}.png"))
        .chain((2..).map(|number| format!("{stem}-{number}.png")));
    names
        .map(PathBuf::from)
        .find(|path| !path.exists())
        .and_then(|path| std::path::absolute(path).ok())
}

pub enum Wanted {
    Trace,
    Model,
    /// With a name to suggest.
    Picture(String),
}

/// Asks with the desktop's own dialog. None if the user cancels.
pub fn ask(wanted: Wanted) -> Result<Option<PathBuf>, String> {
    let (dialog, start) = (
        AsyncFileDialog::new().set_directory(std::env::current_dir().unwrap_or_default()),
        Instant::now(),
    );
    let answer = match wanted {
        Wanted::Trace => pollster::block_on(
            dialog
                .set_title("Open a trace or launch file")
                .add_filter("Traces and launch files", &["lanes", "toml"])
                .pick_file(),
        ),
        Wanted::Model => pollster::block_on(
            dialog
                .set_title("Open a hardware model")
                .add_filter("Hardware models", &["toml"])
                .pick_file(),
        ),
        Wanted::Picture(name) => pollster::block_on(
            dialog
                .set_title("Save a picture")
                .add_filter("PNG", &["png"])
                .set_file_name(name)
                .save_file(),
        ),
    };
    // A dialog that cannot open reads as cancelled, but sooner than anyone could cancel it.
    if answer.is_none() && start.elapsed() < Duration::from_millis(250) {
        return Err("this desktop has no file dialog. Install one with `sudo apt-get install zenity`. Or drop a file \
                    on the window, or name it on the command line"
            .to_owned());
    }
    Ok(answer.map(|file| file.path().to_owned()))
}
