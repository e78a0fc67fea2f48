//! The whole window: the bars, the views, and what commands do.

use std::path::PathBuf;
use std::sync::Arc;

use eframe::egui::{
    Align2, Area, CentralPanel, Context, Frame, Id, Margin, Panel, Popup, Ui, ViewportCommand, vec2,
};
use lanescope_analysis::Model;

use crate::cached::Pace;
use crate::commands::{Action, Command};
use crate::files::{self, Errand, Outcome, Status, Wanted};
use crate::layout::{self, Surface};
use crate::picture::{self, Shot};
use crate::selection::Choice;
use crate::theme::{self, GAP, Palette};
use crate::widgets::text::{capitalised, paragraph};
use crate::workspace::Workspace;
use crate::{Host, Opened, Theme, View, bars, views};

const RECENT_FILES: usize = 10;

pub struct Viewer {
    pub(crate) workspace: Workspace,
    /// The latest first.
    pub(crate) recent: Vec<PathBuf>,
    pub(crate) format: wgpu::TextureFormat,
    host: Arc<dyn Host>,
    errand: Option<Errand>,
    /// How the last errand ended, until it is dismissed.
    notice: Option<Result<String, String>>,
    title: String,
}

impl Viewer {
    /// The context must have been through [`Self::prepare`].
    pub fn new(sides: Vec<Opened>, host: Arc<dyn Host>) -> Self {
        let workspace = Workspace::new(Vec::new(), Model::built_in()[0].clone());
        let format = crate::offscreen::FORMAT;
        let mut viewer = Self {
            workspace,
            recent: Vec::new(),
            format,
            host,
            errand: None,
            notice: None,
            title: String::new(),
        };
        viewer.show(sides);
        viewer
    }

    /// Installs fonts and colours. It must come before the context's first frame.
    pub fn prepare(ctx: &Context) {
        theme::install(ctx);
    }

    /// Whether a later frame will show more without any input.
    pub fn is_busy(&self) -> bool {
        self.errand.is_some() || self.workspace.is_busy()
    }

    pub fn ui(&mut self, ui: &mut Ui) {
        let ctx = ui.ctx().clone();
        let pressed = if Popup::is_any_open(&ctx) { Vec::new() } else { Command::pressed(&ctx) };
        let mut actions: Vec<_> = pressed.into_iter().map(Action::Run).collect();
        self.finish_errand();
        let dropped: Vec<_> = ctx.input(|input| {
            input.raw.dropped_files.iter().map(|file| file.path().to_owned()).collect()
        });
        if !dropped.is_empty() {
            self.open(&ctx, dropped);
        }
        let surface = Surface {
            pace: &Pace { ctx: ctx.clone(), waits: false },
            format: self.format,
            is_interactive: true,
        };
        actions.extend(window(
            ui,
            &mut self.workspace,
            &surface,
            &self.host.examples(),
            &self.recent,
        ));
        self.overlay(ui);
        for action in actions {
            self.act(&ctx, action);
            ctx.request_repaint();
        }
        let names: Vec<_> = self
            .workspace
            .sides
            .iter()
            .map(|side| format!("{}@{} — ", side.opened.name, side.launch().name()))
            .collect();
        let title = names.concat() + "Lanescope";
        if title != self.title {
            ctx.send_viewport_cmd(ViewportCommand::Title(title.clone()));
            self.title = title;
        }
    }

    fn show(&mut self, sides: Vec<Opened>) {
        for path in sides.iter().rev().filter_map(|side| side.path.as_ref()?.canonicalize().ok()) {
            self.remember(0, path);
        }
        self.workspace.replace(sides);
    }

    pub(crate) fn remember(&mut self, place: usize, path: PathBuf) {
        if place == 0 {
            self.recent.retain(|known| *known != path);
        }
        if !self.recent.contains(&path) {
            self.recent.insert(place.min(self.recent.len()), path);
        }
        self.recent.truncate(RECENT_FILES);
    }

    fn start(
        &mut self,
        ctx: &Context,
        work: impl FnOnce(&dyn Host, &Status) -> Result<Outcome, String> + Send + 'static,
    ) {
        let host = self.host.clone();
        (self.errand, self.notice) =
            (Some(Errand::start(ctx, move |status| work(&*host, status))), None);
    }

    fn open(&mut self, ctx: &Context, paths: Vec<PathBuf>) {
        self.start(ctx, move |host, status| {
            paths
                .iter()
                .take(2)
                .map(|path| files::open(path, host, status))
                .collect::<Result<_, _>>()
                .map(Outcome::Show)
        });
    }

    fn finish_errand(&mut self) {
        let Some(result) = self.errand.as_ref().and_then(Errand::poll) else { return };
        self.errand = None;
        match result {
            Ok(Outcome::Show(sides)) => self.show(sides),
            Ok(Outcome::Beside(other)) => {
                self.show(self.workspace.opened().into_iter().take(1).chain([other]).collect())
            }
            Ok(Outcome::Model(model)) => self.workspace.model = model,
            Ok(Outcome::Saved(path)) => self.notice = Some(Ok(format!("Saved {}", path.display()))),
            Ok(Outcome::Nothing) => {}
            Err(message) => self.notice = Some(Err(message)),
        }
    }

    fn act(&mut self, ctx: &Context, action: Action) {
        match action {
            Action::Run(command) if command.needs_trace() && self.workspace.sides.is_empty() => {}
            Action::Run(command) => self.run(ctx, command),
            Action::Open(path) => self.open(ctx, vec![path]),
            Action::Example(name) => self.start(ctx, move |host, status| {
                files::example(name, host, status).map(Outcome::Show)
            }),
            Action::Show(sides) => self.workspace.replace(sides),
            Action::Model(model) => self.workspace.model = model,
            Action::Choose(choice) => self.workspace.choose(self.workspace.active, choice),
        }
    }

    fn run(&mut self, ctx: &Context, command: Command) {
        match command {
            Command::Open | Command::OpenBeside => self.start(ctx, move |host, status| {
                let Some(path) = files::ask(Wanted::Trace)? else { return Ok(Outcome::Nothing) };
                let opened = files::open(&path, host, status)?;
                Ok(if command == Command::Open {
                    Outcome::Show(vec![opened])
                } else {
                    Outcome::Beside(opened)
                })
            }),
            Command::OpenModel => self.start(ctx, |_, _| match files::ask(Wanted::Model)? {
                Some(path) => Model::find(&path.to_string_lossy())
                    .map(Outcome::Model)
                    .map_err(|error| error.to_string()),
                None => Ok(Outcome::Nothing),
            }),
            Command::SaveView | Command::SaveWindow => {
                self.save(ctx, command == Command::SaveWindow)
            }
            Command::Close => self.workspace.replace(Vec::new()),
            Command::Quit => ctx.send_viewport_cmd(ViewportCommand::Close),
            Command::Show(View::Compare) if self.workspace.sides.len() == 1 => {
                let own = self.workspace.sides[0].opened.clone();
                if own.launches.len() == 1 {
                    return self.run(ctx, Command::OpenBeside);
                }
                self.workspace.replace(vec![
                    own.clone(),
                    Opened { chosen: (own.chosen + 1) % own.launches.len(), ..own },
                ]);
                self.workspace.view = View::Compare;
            }
            Command::Show(view) => {
                (self.workspace.view, self.workspace.state.scrolled_to) = (view, [None; 2])
            }
            Command::SwitchTheme => {
                if Theme::of(ctx) == Theme::Dark { Theme::Light } else { Theme::Dark }.apply(ctx)
            }
            Command::NextStep | Command::PreviousStep => {
                self.workspace.step(command == Command::NextStep, false)
            }
            Command::NextBarrier | Command::PreviousBarrier => {
                self.workspace.step(command == Command::NextBarrier, true)
            }
            Command::ClearSelection if self.notice.is_some() => self.notice = None,
            Command::ClearSelection => {
                self.workspace.choose(self.workspace.active, Choice::Nothing)
            }
        }
    }

    fn save(&mut self, ctx: &Context, with_bars: bool) {
        let workspace = self.workspace.clone();
        let stem = workspace.sides[0].opened.name.split('.').next().unwrap_or_default();
        let name = format!("{stem}-{}", if with_bars { "window" } else { workspace.view.name() });
        // Twice the density of an ordinary screen, so that it can go in a document.
        let scale = (8192.0 / ctx.content_rect().size().max_elem()).min(2.0);
        let size = ctx.content_rect().size() * scale;
        let shot =
            Shot { size: [size.x as u32, size.y as u32], scale, theme: Theme::of(ctx), with_bars };
        self.start(ctx, move |_, status| {
            // Without a dialog, the picture goes in the current folder.
            let answer = files::ask(Wanted::Picture(format!("{name}.png")))
                .unwrap_or_else(|_| files::unused_name(&name));
            let Some(mut path) = answer else { return Ok(Outcome::Nothing) };
            if !path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("png")) {
                path.add_extension("png");
            }
            status.report("drawing the picture");
            picture::save(workspace, &shot, &path)
                .map(|()| Outcome::Saved(path))
                .map_err(|error| error.to_string())
        });
    }

    /// Progress with a way to cancel, or how an errand ended.
    fn overlay(&mut self, ui: &Ui) {
        let (palette, doing) =
            (Palette::of(ui), self.errand.as_ref().map(|errand| errand.status.text()));
        if doing.is_some() {
            ui.request_repaint_after_secs(0.2);
        }
        let doing = doing.filter(|doing| !doing.is_empty());
        let hovering = ui.input(|input| !input.raw.hovered_files.is_empty());
        if doing.is_none() && self.notice.is_none() && !hovering {
            return;
        }
        Area::new(Id::unique("overlay")).anchor(Align2::CENTER_BOTTOM, vec2(0.0, -48.0)).show(
            ui.ctx(),
            |ui| {
                Frame::popup(ui.style()).inner_margin(GAP * 1.5).show(ui, |ui| {
                    ui.set_max_width(720.0);
                    match (&doing, &self.notice) {
                        (Some(doing), _) => drop(ui.horizontal(|ui| {
                            ui.label(format!("{}…", capitalised(doing)));
                            self.errand.take_if(|_| ui.button("Cancel").clicked());
                        })),
                        (_, Some(notice)) => {
                            let (text, colour) = notice.as_ref().map_or_else(
                                |error| (error, palette.bug),
                                |text| (text, palette.text),
                            );
                            let (first, log) = text.split_once('\n').unwrap_or((text, ""));
                            paragraph(ui, first, colour);
                            log.lines().take(18).for_each(|line| drop(ui.monospace(line)));
                            self.notice.take_if(|_| ui.button("Dismiss").clicked());
                        }
                        _ => drop(ui.label("Drop one trace to open it, or two to compare them")),
                    }
                });
            },
        );
    }
}

/// The bars and the views between them.
pub(crate) fn window(
    ui: &mut Ui,
    workspace: &mut Workspace,
    surface: &Surface,
    examples: &[crate::Example],
    recent: &[PathBuf],
) -> Option<Action> {
    let is_ready = workspace.update(surface.pace);
    let frame = |top, bottom| {
        Frame::new().fill(Palette::of(ui).window).inner_margin(Margin {
            left: GAP as i8,
            right: GAP as i8,
            top,
            bottom,
        })
    };
    let (above, between, below) = (frame(6, 6), frame(0, 0), frame(5, 5));
    let mut action = Panel::top("top")
        .frame(above)
        .show_separator_line(false)
        .show(ui, |ui| bars::top(ui, workspace, examples, recent))
        .inner;
    if !workspace.sides.is_empty() {
        action = action.or(Panel::bottom("bottom")
            .frame(below)
            .show_separator_line(false)
            .show(ui, |ui| bars::bottom(ui, workspace))
            .inner);
    }
    CentralPanel::no_frame().frame(between).show(ui, |ui| {
        if workspace.sides.is_empty() {
            action = action.take().or(views::start::show(ui, examples, recent));
        } else if is_ready {
            layout::show(ui, workspace, ui.max_rect(), surface);
        } else {
            ui.centered_and_justified(|ui| ui.weak("Analysing the trace…"));
        }
    });
    action
}
