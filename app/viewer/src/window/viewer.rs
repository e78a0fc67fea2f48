//! The contents of the window, and the work that goes on behind it.

use std::path::PathBuf;
use std::sync::Arc;

use eframe::egui::{Context, Popup, Ui, ViewportCommand};
use lanescope_analysis::Model;
use lanescope_trace::Launch;

use super::dialogs::{self, Dialog};
use super::outcome::Outcome;
use super::typeahead::Typeahead;
use crate::background::{BackgroundTask, QueryRunner};
use crate::commands::{Action, Command};
use crate::export::TEXTURE_FORMAT;
use crate::frame::QuickOpen;
use crate::host::{Example, Host};
use crate::live::{LiveReload, LiveUpdate};
use crate::opened::Opened;
use crate::state::Runs;
use crate::widgets::heatmap::Canvas;
use crate::workspace::{DrawTarget, Workspace};
use crate::{frame, theme};

const RECENT_FILES: usize = 10;
/// How long a notice of success stays.
const NOTICE_SECONDS: f64 = 10.0;

/// The contents of the window. Any egui context can draw it.
pub struct Viewer {
    pub(super) workspace: Workspace,
    /// The recent files, the latest first.
    pub(super) recent: Vec<PathBuf>,
    pub(super) export: dialogs::export::Settings,
    pub(super) format: wgpu::TextureFormat,
    pub(super) host: Arc<dyn Host>,
    pub(super) examples: Vec<Example>,
    pub(super) runner: QueryRunner,
    pub(super) live: Option<LiveReload>,
    /// A trace to compare with, once the first recording is done.
    pub(super) baseline: Option<Opened>,
    /// A workspace with a newer run as B. It replaces the current one once it is analysed, so that
    /// nothing flashes.
    pub(super) next: Option<Workspace>,
    pub(super) task: Option<BackgroundTask<Outcome>>,
    /// The result of the last background task, until it is dismissed.
    pub(super) notice: Option<Result<String, String>>,
    /// The text of a notice of success, and the time at which it disappears.
    notice_ends: Option<(String, f64)>,
    pub(super) dialog: Option<Dialog>,
    typeahead: Typeahead,
    title: String,
}

impl Viewer {
    /// Installs fonts and colours. It must come before the context's first frame.
    pub fn prepare(ctx: &Context) {
        theme::install(ctx);
    }

    /// [`Self::prepare`] must have been called on `ctx`.
    pub fn new(ctx: &Context, sides: Vec<Opened>, host: Arc<dyn Host>) -> Self {
        let mut viewer = Self {
            workspace: Workspace::new(Vec::new(), Model::built_in()[0].clone()),
            recent: Vec::new(),
            export: Default::default(),
            format: TEXTURE_FORMAT,
            live: sides.last().and_then(|opened| LiveReload::resume(ctx, host.clone(), opened)),
            examples: host.examples(),
            host,
            runner: QueryRunner::new(ctx.clone()),
            baseline: None,
            next: None,
            task: None,
            notice: None,
            notice_ends: None,
            dialog: None,
            typeahead: Typeahead::default(),
            title: String::new(),
        };
        sides
            .last()
            .filter(|_| viewer.live.is_some())
            .into_iter()
            .for_each(|own| viewer.workspace.runs.add(own));
        viewer.show(sides);
        viewer
    }

    /// Whether a later frame will show more without any input.
    pub fn is_busy(&self) -> bool {
        let is_recording = self.live.as_ref().is_some_and(|live| live.progress().is_some());
        is_recording || self.task.is_some() || self.next.is_some() || self.runner.is_busy()
    }

    /// Draws a frame, and acts on its input.
    pub fn ui(&mut self, ui: &mut Ui) {
        let ctx = ui.ctx().clone();
        self.typeahead.pass(&ctx);
        self.expire_notice();
        let takes_keys = self.dialog.is_none() && !Popup::is_any_open(&ctx);
        let pressed = if takes_keys { Command::pressed(&ctx) } else { Vec::new() };
        if pressed.last().is_some_and(Command::opens_a_field) {
            self.typeahead.begin(&ctx);
        }
        let dropped: Vec<_> = ctx.input(|input| {
            input.raw.dropped_files.iter().map(|file| file.path().to_owned()).collect()
        });
        if !dropped.is_empty() {
            self.open(dropped);
        }
        self.finish_task();
        self.follow_recordings();
        self.workspace.play(&self.runner, ctx.time());

        let quick_open = QuickOpen { examples: &self.examples, recent: &self.recent };
        let target = DrawTarget {
            runner: &self.runner,
            canvas: Canvas::Gpu(self.format),
            is_interactive: true,
        };
        let mut actions =
            frame::show(ui, &mut self.workspace, &target, quick_open, self.live.as_mut());
        actions.extend(dialogs::show(
            &ctx,
            &mut self.dialog,
            &self.workspace,
            quick_open,
            &mut self.export,
        ));
        let progress = self.task.as_ref().map(|task| task.progress.text());
        if dialogs::notice::show(ui, progress, self.notice.as_ref()) {
            self.task = None;
            self.notice = None;
        }
        for action in actions.into_iter().chain(pressed.into_iter().map(Action::Run)) {
            self.act(action);
            ctx.request_repaint();
        }
        if self.runner.is_busy() && self.workspace.playing.is_none() {
            ctx.set_cursor_icon(eframe::egui::CursorIcon::Progress);
            // The bottom bar was drawn before the views started their queries, so it needs another
            // frame to say so.
            ctx.request_repaint_after_secs(0.25);
        }
        self.retitle();
    }

    fn expire_notice(&mut self) {
        let now = self.runner.ctx.time();
        let Some(Ok(text)) = &self.notice else {
            self.notice_ends = None;
            return;
        };
        self.notice_ends.take_if(|(known, _)| known != text);
        let &mut (_, end) =
            self.notice_ends.get_or_insert_with(|| (text.clone(), now + NOTICE_SECONDS));
        self.runner.ctx.request_repaint_after_secs((end - now).max(0.0) as f32);
        self.notice.take_if(|_| now >= end);
    }

    fn retitle(&mut self) {
        let names = self.workspace.slots.iter().zip(self.workspace.names());
        let names = names.map(|(side, name)| {
            format!("{}@{} — ", side.opened.name, name.rsplit('@').next().unwrap_or_default())
        });
        let programs = self.workspace.programs.iter().filter(|_| self.workspace.slots.is_empty());
        let title = names
            .chain(programs.map(|program| format!("{} — ", program.opened.name)))
            .collect::<String>()
            + "Lanescope";
        if title != self.title {
            self.runner.ctx.send_viewport_cmd(ViewportCommand::Title(title.clone()));
            self.title = title;
        }
    }

    pub(super) fn show(&mut self, sides: Vec<Opened>) {
        for path in sides.iter().rev().filter_map(|side| side.path.as_ref()?.canonicalize().ok()) {
            self.remember(0, path);
        }
        // Live reload goes on while any of its runs is shown.
        let is_run = |side: &Opened| {
            side.launches.iter().any(|own| self.workspace.runs.position(own).is_some())
        };
        if !sides.iter().any(is_run) {
            self.live = None;
            self.baseline = None;
            self.workspace.runs = Runs::default();
        } else if let Some(next) = self.next.take() {
            self.workspace.runs = next.runs;
        }
        self.next = None;
        self.workspace.replace(sides);
    }

    pub(super) fn remember(&mut self, place: usize, path: PathBuf) {
        if place == 0 {
            self.recent.retain(|known| *known != path);
        }
        if !self.recent.contains(&path) {
            self.recent.insert(place.min(self.recent.len()), path);
        }
        self.recent.truncate(RECENT_FILES);
    }

    /// Starts live reload. For an example, `example` names the variants to show.
    pub(super) fn record(&mut self, launch_file: PathBuf, example: Option<&[&str]>) {
        self.show(Vec::new());
        self.live =
            Some(LiveReload::record(&self.runner.ctx, self.host.clone(), &launch_file, example));
    }

    /// Shows a trace as A and the current run as B. Later runs are held to that trace too.
    pub(super) fn compare_runs_with(&mut self, mut trace: Opened) {
        let Some(run) = self.workspace.opened().pop().filter(|_| !trace.launches.is_empty()) else {
            self.notice = Some(Err(format!("{} has no traced launch to compare with", trace.name)));
            return;
        };
        let launch = &run.launches[run.index()];
        let position =
            |is_like: &dyn Fn(&Launch) -> bool| trace.launches.iter().position(|own| is_like(own));
        let like = position(&|own| own.name() == launch.name())
            .or(position(&|own| own.info.kernel == launch.info.kernel));
        trace.chosen = trace.chosen.or(like).or(Some(0));
        self.show(vec![trace.clone(), run]);
        self.workspace.runs.add_baseline(trace);
    }

    fn follow_recordings(&mut self) {
        let latest = self.next.as_ref().unwrap_or(&self.workspace).latest();
        match self.live.as_mut().and_then(|live| live.poll(&self.runner.ctx, latest)) {
            Some(LiveUpdate::First(sides)) => {
                self.workspace.runs.add(&sides[0]);
                self.show(sides);
                self.baseline.take().into_iter().for_each(|trace| self.compare_runs_with(trace));
            }
            Some(LiveUpdate::Again(newer)) => {
                self.next =
                    Some(self.next.as_ref().unwrap_or(&self.workspace).with_newer_run(newer))
            }
            Some(LiveUpdate::Whole(preview, whole)) => {
                let shown = self.next.as_ref().unwrap_or(&self.workspace);
                self.next = Some(shown.without_run(&preview).with_newer_run(whole))
            }
            Some(LiveUpdate::Withdrawn(preview)) => {
                self.next = Some(self.next.as_ref().unwrap_or(&self.workspace).before_run(&preview))
            }
            Some(LiveUpdate::Verified(early, verified)) => self
                .next
                .iter_mut()
                .chain([&mut self.workspace])
                .for_each(|own| own.replace_launch(&early, &verified)),
            Some(LiveUpdate::Completed(all)) => {
                self.next.as_mut().unwrap_or(&mut self.workspace).runs.add(&all);
                let sides = self
                    .next
                    .iter_mut()
                    .chain([&mut self.workspace])
                    .flat_map(|workspace| &mut workspace.slots);
                for side in sides {
                    if let Some(chosen) = all.position(side.launch()) {
                        side.opened = all.at(chosen);
                    }
                }
            }
            None => {}
        }
        // A run whose analysis panics takes over too, so that the window says what went wrong.
        let is_settled = |next: &mut Workspace| {
            next.update(&self.runner) || self.runner.take_failure().is_some()
        };
        if let Some(next) = self.next.take_if(is_settled) {
            self.workspace = next;
        }
    }
}
