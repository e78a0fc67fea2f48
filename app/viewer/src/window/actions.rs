//! What each action and command does.

use eframe::egui::ViewportCommand;
use lanescope_analysis::Model;

use super::dialogs::Dialog;
use super::files::{self, FileRequest};
use super::outcome::Outcome;
use super::viewer::Viewer;
use crate::commands::{Action, Command};
use crate::file_format::Format;
use crate::frame::filter_id;
use crate::state::{Choice, FilterText, Layout};
use crate::theme::Theme;
use crate::view_kit::ViewAction;
use crate::view_list::View;
use crate::views::timeline::search_id;

impl Viewer {
    pub(super) fn act(&mut self, action: Action) {
        let workspace = &mut self.workspace;
        match action {
            Action::Run(command) if !command.is_enabled(workspace) => {}
            Action::Run(command) => self.run(command),
            Action::Open(path) => self.open(vec![path]),
            Action::Example(name) => {
                let example = self.examples.iter().find(|example| example.name == name);
                let variants = example.map(|example| example.shown);
                match self.host.unpack(name) {
                    Ok(launch_file) => self.record(launch_file, variants),
                    Err(message) => self.notice = Some(Err(message)),
                }
            }
            Action::View(action) => self.act_for_view(action),
            Action::Model(model) => workspace.set_model(model),
            Action::Measure(measure) => {
                workspace.choose(workspace.active, Choice::Probe(None));
                workspace.measure = measure;
                workspace.state.shows_time = false;
            }

            Action::Filter(typed) => {
                workspace.state.filter_error = workspace
                    .set_filter(FilterText { typed, ..workspace.filter_text.clone() })
                    .err();
            }

            Action::Seek(step) => {
                workspace.playing = None;
                workspace.seek(&self.runner, step);
            }
            Action::Save(format) => self.save(format),
            Action::UseGuesses(draft) => self.change_guess(Some(draft), None),
            Action::GuessAgain(kernel) => self.change_guess(None, Some(kernel)),
            Action::SaveGuesses(draft) => self.save_guesses(draft),
            Action::AddWatch { side, watch } => self.add_watch(side, watch),
        }
    }

    fn act_for_view(&mut self, action: ViewAction) {
        let workspace = &mut self.workspace;
        match action {
            ViewAction::Choose { side, choice } => workspace.choose(side, choice),
            ViewAction::Brush(brushed) => {
                workspace.state.filter_error = workspace
                    .set_filter(FilterText { brushed, ..workspace.filter_text.clone() })
                    .err();
            }
            ViewAction::OpenInEditor { side, line } => self.open_in_editor(side, line),
            ViewAction::AskForWatch { side, line } => self.ask_for_watch(side, line),
            ViewAction::RunForValues { side } => self.run_for_values(side),
            ViewAction::SaveTrace(launch) => self.save_trace(launch),
            ViewAction::RestoreSource(launch) => self.restore_source(&launch),
            ViewAction::Model(model) => workspace.set_model(model),
            ViewAction::Show(launches) => self.show(launches),
            ViewAction::SelectCommand { side, command } => workspace.select_command(side, command),
            ViewAction::SelectProgramFinding { side, source } => {
                workspace.select_program_finding(&self.runner, side, source)
            }
            ViewAction::FindCommand { side, name } => {
                workspace.find_command(&self.runner, side, &name)
            }
            ViewAction::OpenLaunch => self.act(Action::Run(Command::Show(View::Overview))),
            ViewAction::ExtractLaunch => self.act(Action::Run(Command::Extract)),
        }
    }

    fn run(&mut self, command: Command) {
        let ctx = self.runner.ctx.clone();
        let workspace = &mut self.workspace;
        let in_timeline = workspace.shows_programs();
        match command {
            Command::Open | Command::OpenBeside => {
                self.ask_for_trace(command == Command::OpenBeside)
            }
            Command::OpenModel => self.start(|_| match files::ask(FileRequest::Model)? {
                Some(path) => Model::find(&path.to_string_lossy())
                    .map(Outcome::Model)
                    .map_err(|error| error.to_string()),
                None => Ok(Outcome::Nothing),
            }),
            Command::RecordAgain => match &mut self.live {
                Some(live) => live.record_again(&ctx, workspace.latest()),
                None => {
                    self.notice = Some(Ok(
                        "Only a kernel or a launch file can be recorded again. Open one first."
                            .to_owned(),
                    ))
                }
            },
            Command::Extract => self.extract(),
            Command::Guesses => self.review_guesses(),
            Command::OpenInEditor | Command::AddWatch => {
                let side = workspace.active;
                match self.current_line() {
                    Some(line) if command == Command::AddWatch => self.ask_for_watch(side, line),
                    Some(line) => self.open_in_editor(side, line),
                    None => self.notice = Some(Ok("Select a line of the source first.".to_owned())),
                }
            }
            Command::SavePage => self.save(Format::Html),
            Command::SaveTrace => {
                let launch = workspace.slots[workspace.active].launch().clone();
                self.save_trace(launch)
            }
            Command::Manual => self.dialog = Some(Dialog::Manual { page: 0 }),
            Command::Export => self.dialog = Some(Dialog::Export),
            Command::CopyPicture => self.copy(),
            Command::SaveTable => self.save(Format::Csv),
            Command::Close => self.show(Vec::new()),
            Command::Quit => ctx.send_viewport_cmd(ViewportCommand::Close),
            Command::Show(View::Compare) | Command::Difference if workspace.slots.len() == 1 => {
                self.add_second_launch(command)
            }
            Command::Show(view) => workspace.set_view(view),
            Command::Difference => {
                let is_visible = workspace.view.descriptor().draw_difference.is_some()
                    || matches!(workspace.view, View::Overview | View::Compare);
                workspace.state.shows_difference =
                    !(workspace.state.shows_difference && is_visible);
                if !is_visible {
                    workspace.set_view(View::Grid);
                }
            }
            Command::SidePanes => workspace.state.layout.has_side_panes ^= true,
            Command::SwitchTheme => {
                if Theme::of(&ctx) == Theme::Dark { Theme::Light } else { Theme::Dark }.apply(&ctx)
            }
            Command::ResetLayout => workspace.state.layout = Layout::default(),
            Command::Play => workspace.play_or_pause(&self.runner, ctx.time()),
            Command::Step(_, forward) if in_timeline => {
                workspace.select_neighbour(&self.runner, forward)
            }
            Command::Step(stride, forward) => {
                workspace.playing = None;
                workspace.step(&self.runner, stride, forward);
            }
            Command::Go(forward) => workspace.go(forward),
            Command::Filter if in_timeline => {
                ctx.memory_mut(|memory| memory.request_focus(search_id()))
            }
            Command::Filter => ctx.memory_mut(|memory| memory.request_focus(filter_id())),
            Command::ClearSelection if self.notice.is_some() => self.notice = None,
            Command::ClearSelection if in_timeline => workspace.clear_timeline(),
            Command::ClearSelection => workspace.clear(),
            Command::Palette => {
                self.dialog = Some(Dialog::Palette { typed: String::new(), row: 0 })
            }
            Command::Help => self.dialog = Some(Dialog::Help),
        }
    }

    /// Finds a launch B for a command that needs two: the trace's next launch, or else one from a
    /// file. Then runs the command.
    fn add_second_launch(&mut self, command: Command) {
        if let Some(next) = self.next.take() {
            self.workspace = next;
            return self.run(command);
        }
        let trace = self.workspace.slots[0].opened.clone();
        let count = trace.launches.len();
        let kernel = &trace.launches[trace.index()].info.kernel;
        if count == 1 && self.live.is_none() {
            return self.run(Command::OpenBeside);
        }
        // A program's other kernels do other jobs, so only a launch of the same kernel will do.
        let mut others = (1..count).map(|offset| (trace.index() + offset) % count);
        let Some(other) = others.find(|&other| {
            trace.timeline.is_none() || trace.launches[other].info.kernel == *kernel
        }) else {
            let advice = "There is nothing to compare this launch with yet. Save an edit of its source, or choose B in the top bar.";
            self.notice = Some(Ok(advice.to_owned()));
            return;
        };
        self.show(vec![trace.at(trace.index()), trace.at(other)]);
        self.run(command);
    }
}
