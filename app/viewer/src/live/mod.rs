//! Live reload: records a launch file, and records it again whenever it, a source or an input is
//! saved.

mod recording_error;
mod watcher;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, mpsc};

use eframe::egui::Context;
use lanescope_text::Draft;
use lanescope_trace::{Language, Launch, Recipe, Watch};

use crate::background::BackgroundTask;
use crate::host::Host;
use crate::opened::Opened;
use watcher::Watcher;

pub use recording_error::{RecordingError, Row};

/// The result of a finished recording.
pub enum LiveUpdate {
    /// The first successful recording: one launch to show, or two to compare.
    First(Vec<Opened>),
    /// A newer run of the variant that is being shown.
    Again(Opened),
    /// That run again, with all its groups. It replaces the preview.
    Whole(Arc<Launch>, Opened),
    /// The preview of a recording that was stopped, or failed.
    Withdrawn(Arc<Launch>),
    /// That run again, now verified. It replaces the launch that was given early.
    Verified(Arc<Launch>, Opened),
    /// That run again, now with the file's other variants.
    Completed(Opened),
}

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    First,
    Again,
    Completing,
}

#[derive(Default)]
struct Recorded {
    launches: Vec<Arc<Launch>>,
    /// The first error among the other variants.
    failure: Option<String>,
    guess: Option<Draft>,
}

pub struct LiveReload {
    /// Or a kernel's file, whose launch is guessed.
    pub launch_file: PathBuf,
    pub guess: Option<Draft>,
    /// The kernel to guess for next, if the user has chosen one.
    pub kernel: Option<String>,
    /// Those that were added in the window.
    pub watches: Vec<Watch>,
    /// Whether the file belongs among the recent files. An example does not.
    is_user_file: bool,
    /// The variants to show first.
    wanted: Vec<String>,
    /// The params and defines that were changed in the window. `drafts` has those that are still
    /// being typed.
    pub sets: BTreeMap<String, String>,
    pub drafts: BTreeMap<String, String>,
    pub error: Option<RecordingError>,
    host: Arc<dyn Host>,
    watcher: Option<Watcher>,
    task: Option<(Stage, BackgroundTask<Recorded>)>,
    /// Brings the running task's launch before it is verified, which `early` then holds.
    early_launches: Option<mpsc::Receiver<Launch>>,
    early: Option<Arc<Launch>>,
    /// A preview whose recording gave way to another.
    withdrawn: Option<Arc<Launch>>,
    variants: Vec<Option<String>>,
    has_shown: bool,
}

impl LiveReload {
    fn new(ctx: &Context, host: Arc<dyn Host>, launch_file: &Path, is_user_file: bool) -> Self {
        let mut live = Self {
            launch_file: std::path::absolute(launch_file).unwrap_or(launch_file.to_owned()),
            guess: None,
            kernel: None,
            watches: Vec::new(),
            is_user_file,
            wanted: Vec::new(),
            sets: BTreeMap::new(),
            drafts: BTreeMap::new(),
            error: None,
            host,
            watcher: Watcher::new(ctx).ok(),
            task: None,
            early_launches: None,
            early: None,
            withdrawn: None,
            variants: Vec::new(),
            has_shown: false,
        };
        live.watch([live.launch_file.clone()]);
        live
    }

    /// Starts recording. For an example, `example` names the variants to show.
    pub fn record(
        ctx: &Context,
        host: Arc<dyn Host>,
        launch_file: &Path,
        example: Option<&[&str]>,
    ) -> Self {
        let mut live = Self::new(ctx, host, launch_file, example.is_none());
        live.wanted = example.into_iter().flatten().map(|&name| name.to_owned()).collect();
        live.record_again(ctx, None);
        live
    }

    /// Starts watching the launch file of a trace that was just recorded.
    pub fn resume(ctx: &Context, host: Arc<dyn Host>, opened: &Opened) -> Option<Self> {
        let mut live = Self::new(ctx, host, opened.launch_file.as_ref()?, opened.path.is_some());
        live.has_shown = true;
        live.read_plan();
        live.watch_sources(&opened.launches);
        Some(live)
    }

    /// Goes on with the launch file that the guess was saved as.
    pub fn follow(&mut self, launch_file: PathBuf) {
        self.watch([launch_file.clone()]);
        self.launch_file = launch_file;
        self.guess = None;
    }

    pub fn name(&self) -> String {
        self.launch_file.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    pub fn is_watching(&self) -> bool {
        self.watcher.as_ref().is_some_and(|watcher| !watcher.is_empty())
    }

    /// The progress of the recording, while one runs.
    pub fn progress(&self) -> Option<String> {
        self.task.as_ref().map(|(_, task)| task.progress.text())
    }

    pub fn cancel(&mut self) {
        self.task = None;
    }

    fn watch(&mut self, files: impl IntoIterator<Item = PathBuf>) {
        if let Some(watcher) = &mut self.watcher {
            files.into_iter().for_each(|file| watcher.add(&file));
        }
    }

    fn watch_sources(&mut self, launches: &[Arc<Launch>]) {
        let sources = launches.iter().flat_map(|launch| &launch.sources);
        self.watch(
            sources.map(|source| self.launch_file.with_file_name(&source.name)).collect::<Vec<_>>(),
        );
    }

    fn fail(&mut self, message: String) {
        let error = RecordingError::new(message, &self.launch_file);
        self.watch(error.files.clone());
        self.error = Some(error);
    }

    /// Reads the launch file's variants and the files to watch. Returns false if it has an error.
    fn read_plan(&mut self) -> bool {
        if Language::is_source_file(&self.launch_file) {
            self.variants = vec![None];
            return true;
        }
        match self.host.plan(&self.launch_file) {
            Ok(plan) => {
                self.variants = plan.variants;
                self.watch(plan.files);
                true
            }
            Err(message) => {
                self.fail(message);
                false
            }
        }
    }

    /// Starts a new recording. The variant of `followed` is recorded first, so that it shows soon.
    pub fn record_again(&mut self, ctx: &Context, followed: Option<&Launch>) {
        self.task = None;
        if self.read_plan() {
            let variant = followed
                .map(|launch| &launch.info.variant)
                .filter(|variant| self.variants.contains(variant));
            match variant.or(self.variants.first()).filter(|_| self.has_shown) {
                Some(variant) => self.start(ctx, Stage::Again, vec![variant.clone()], None),
                None => self.start(ctx, Stage::First, self.variants.clone(), None),
            }
        }
    }

    fn start(
        &mut self,
        ctx: &Context,
        stage: Stage,
        variants: Vec<Option<String>>,
        known: Option<Arc<Launch>>,
    ) {
        let host = self.host.clone();
        let mut recipe = Recipe::new(self.launch_file.clone());
        recipe.sets = Vec::from_iter(self.sets.clone());
        recipe.watches.clone_from(&self.watches);
        let (kernel, earlier) = (self.kernel.clone(), self.guess.clone());
        let (sender, receiver) = mpsc::channel();
        self.early_launches = (stage == Stage::Again).then_some(receiver);
        self.withdraw_preview();
        let repaint = ctx.clone();
        let task = BackgroundTask::start(ctx, move |progress| {
            let early = &mut |launch| {
                sender.send(launch).into_iter().for_each(|()| repaint.request_repaint())
            };
            let report = &mut |stage: &str| progress.report(stage);
            let guess = Language::is_source_file(&recipe.file)
                .then(|| host.guess(&recipe.file, kernel.as_deref(), earlier.as_ref(), report))
                .transpose()?;
            recipe.text = guess.as_ref().map(Draft::to_toml);
            let mut launches = Vec::new();
            let mut failure = None;
            for variant in variants.iter().take_while(|_| progress.report("starting")) {
                recipe.variant.clone_from(variant);
                let record = || host.record_recipe(&recipe, report, early).map(Arc::new);
                match known
                    .clone()
                    .filter(|known| known.info.variant == *variant)
                    .map_or_else(record, Ok)
                {
                    Ok(launch) => launches.push(launch),
                    Err(message) => drop(failure.get_or_insert(message)),
                }
            }
            Ok(Recorded { launches, failure, guess })
        });
        self.task = Some((stage, task));
    }

    fn withdraw_preview(&mut self) {
        let preview = self.early.take().filter(|own| own.info.is_preview);
        self.withdrawn = self.withdrawn.take().or(preview);
    }

    fn opened(&self, launches: Vec<Arc<Launch>>) -> Opened {
        Opened {
            name: self.name(),
            path: self.is_user_file.then(|| self.launch_file.clone()),
            launch_file: Some(self.launch_file.clone()),
            launches,
            timeline: None,
            sweep: None,
            chosen: None,
        }
    }

    /// Starts a recording if a file was saved. Returns the result of one that has finished.
    pub fn poll(&mut self, ctx: &Context, followed: Option<&Launch>) -> Option<LiveUpdate> {
        if self.watcher.as_mut().is_some_and(|watcher| watcher.was_saved(ctx)) {
            self.record_again(ctx, followed);
        }
        if self.task.is_none() {
            self.withdraw_preview();
        }
        if let Some(preview) = self.withdrawn.take() {
            ctx.request_repaint();
            return Some(LiveUpdate::Withdrawn(preview));
        }
        let early = self
            .early_launches
            .as_ref()
            .filter(|_| self.task.is_some())
            .and_then(|own| own.try_recv().ok());
        if let Some(launch) = early.map(Arc::new) {
            self.error = None;
            self.early_launches.take_if(|_| !launch.info.is_preview);
            let opened = self.opened(vec![launch.clone()]);
            return Some(match self.early.replace(launch) {
                Some(preview) => LiveUpdate::Whole(preview, opened),
                None => LiveUpdate::Again(opened),
            });
        }
        let (stage, result) =
            self.task.as_ref().and_then(|(stage, task)| Some((*stage, task.poll()?)))?;
        let Recorded { launches, failure, guess } = result
            .unwrap_or_else(|message| Recorded { failure: Some(message), ..Default::default() });
        if guess.is_some() {
            (self.guess, self.kernel) = (guess, None);
        }
        self.task = None;
        self.error = None;
        ctx.request_repaint();
        failure.into_iter().for_each(|message| self.fail(message));
        self.watch_sources(&launches);
        let first = launches.first()?.clone();
        self.has_shown = true;
        let opened = self.opened(launches);
        let early = self.early.take();
        Some(match stage {
            Stage::First => {
                let position =
                    |name: &String| opened.launches.iter().position(|launch| launch.name() == name);
                let sides: Vec<_> = self
                    .wanted
                    .iter()
                    .filter_map(position)
                    .map(|chosen| opened.at(chosen))
                    .collect();
                LiveUpdate::First(if sides.is_empty() { vec![opened] } else { sides })
            }
            Stage::Again => {
                if self.variants.len() > 1 {
                    self.start(ctx, Stage::Completing, self.variants.clone(), Some(first));
                }
                match early {
                    Some(early) if early.info.is_preview => LiveUpdate::Whole(early, opened),
                    Some(early) => LiveUpdate::Verified(early, opened),
                    None => LiveUpdate::Again(opened),
                }
            }
            Stage::Completing => LiveUpdate::Completed(opened),
        })
    }
}
