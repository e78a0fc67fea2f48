//! What the window does for someone who is editing a kernel: guesses, watches, values and earlier runs.

use std::io::Write;
use std::path::PathBuf;
use std::sync::Arc;

use lanescope_analysis::Line;
use lanescope_analysis::views::StepValues;
use lanescope_text::Draft;
use lanescope_trace::{Launch, Trace, Watch, write_atomically};

use super::dialogs::Dialog;
use super::outcome::Outcome;
use super::viewer::Viewer;
use super::{editor, files};
use crate::opened::Opened;
use crate::view_list::View;

impl Viewer {
    /// The active side's selected line, or else its cursor's.
    pub(super) fn current_line(&self) -> Option<Line> {
        let analysed = self.workspace.active()?;
        let at_cursor = analysed.cursor.map(|cursor| cursor.site(analysed.launch()).at.into());
        analysed.selection.filter.line.or(at_cursor)
    }

    pub(super) fn open_in_editor(&mut self, side: usize, line: Line) {
        let slot = &self.workspace.slots[side];
        let source = &slot.launch().sources[line.file.0 as usize];
        let beside = slot.opened.launch_file.as_ref().map(|file| file.with_file_name(&source.name));
        let path = slot.launch().path_of(source).or(beside);
        let no_file =
            "this launch has no file to edit. File > Extract makes one of a program's launch"
                .to_owned();
        if let Err(message) = path.ok_or(no_file).and_then(|path| editor::open(&path, line.number))
        {
            self.notice = Some(Err(message));
        }
    }

    pub(super) fn ask_for_watch(&mut self, side: usize, line: Line) {
        let source = &self.workspace.slots[side].launch().sources[0];
        match source
            .text
            .lines()
            .nth(line.number.saturating_sub(1) as usize)
            .filter(|_| line.file.0 == 0)
        {
            Some(text) => {
                self.dialog = Some(Dialog::Watch { side, watch: Watch::new(line.number, text, "") })
            }
            None => {
                self.notice =
                    Some(Err("a watch can be added only in the kernel's own file".to_owned()))
            }
        }
    }

    pub(super) fn add_watch(&mut self, side: usize, watch: Watch) {
        let opened = self.workspace.slots[side].opened.clone();
        if let Some(live) =
            self.live.as_mut().filter(|_| opened.launch_file.is_some() && opened.timeline.is_none())
        {
            live.watches.push(watch);
            live.record_again(&self.runner.ctx, self.workspace.latest());
            return self.workspace.set_view(View::Values);
        }
        let host = self.host.clone();
        self.start(move |progress| {
            let launch = &opened.launches[opened.index()];
            let watches = [watches_of(launch), &[watch]].concat();
            let again = host.rerun(launch, &watches, None, &mut |stage| progress.report(stage))?;
            let mut launches = opened.launches.clone();
            launches[opened.index()] = Arc::new(again);
            Ok(Outcome::Watched {
                side,
                opened: Opened { launches, chosen: Some(opened.index()), ..opened },
            })
        });
    }

    pub(super) fn run_for_values(&mut self, side: usize) {
        let Some(analysed) = &self.workspace.slots[side].analysed else { return };
        let launch = analysed.analysis.launch.clone();
        let group = analysed.group().index;
        let host = self.host.clone();
        self.start(move |progress| {
            let again =
                host.rerun(&launch, &[], Some(group), &mut |stage| progress.report(stage))?;
            let values = StepValues::new(&launch, group, Arc::new(again));
            Ok(Outcome::Values(launch, Arc::new(values)))
        });
    }

    pub(super) fn review_guesses(&mut self) {
        match self.live.as_ref().and_then(|live| live.guess.clone()) {
            Some(draft) => self.dialog = Some(Dialog::Guesses(draft)),
            None => {
                self.notice = Some(Ok(
                    "A launch is guessed when you open a .cl, .cu or .hip file.".to_owned()
                ))
            }
        }
    }

    /// Without a `guess`, a new one is made. Another kernel starts a history of its own.
    pub(super) fn change_guess(&mut self, guess: Option<Draft>, kernel: Option<String>) {
        let Some(live) = &self.live else { return };
        if kernel.is_some() && kernel != live.guess.as_ref().map(|own| own.kernel.clone()) {
            self.record(live.launch_file.clone(), None);
        }
        let Some(live) = &mut self.live else { return };
        (live.guess, live.kernel) = (guess, kernel);
        live.record_again(&self.runner.ctx, None);
    }

    pub(super) fn save_guesses(&mut self, draft: Draft) {
        let Some(kernel_file) = self.live.as_ref().map(|live| live.launch_file.clone()) else {
            return;
        };
        let host = self.host.clone();
        self.start(move |_| {
            let stem = kernel_file.file_stem().unwrap_or_default().to_string_lossy();
            let Some(path) = files::destination_in(kernel_file.parent(), &stem, "toml") else {
                return Ok(Outcome::Nothing);
            };
            write(&path, &host.launch_file_text(&draft, &kernel_file, &path)?)?;
            Ok(Outcome::SavedLaunchFile(path))
        });
    }

    pub(super) fn save_trace(&mut self, launch: Arc<Launch>) {
        let run = self
            .workspace
            .runs
            .position(&launch)
            .and_then(|own| self.workspace.runs.all[own].number);
        let stem = files::safe_name(launch.name())
            + &run.map_or(String::new(), |number| format!("-run-{number}"));
        self.start(move |progress| {
            let Some(path) = files::destination(&stem, "lanes") else {
                return Ok(Outcome::Nothing);
            };
            progress.report("saving");
            Trace::write_launches(&[&launch], &path).map_err(|error| error.to_string())?;
            Ok(Outcome::Saved(path))
        });
    }

    /// A file whose text is in no run, such as one that does not build, is first copied aside.
    pub(super) fn restore_source(&mut self, launch: &Launch) {
        let runs = &self.workspace.runs;
        let mut message = "Restored the source.".to_owned();
        let restored = launch.sources.iter().try_for_each(|source| {
            let Some(path) = launch.path_of(source).filter(|_| !source.text.is_empty()) else {
                return Ok(());
            };
            let bytes = std::fs::read(&path).unwrap_or_default();
            let current = encoding_rs::UTF_8.decode(&bytes).0;
            if current == source.text {
                return Ok(());
            }
            let mut known = runs.all.iter().flat_map(|run| &run.launch().sources);
            if !bytes.is_empty() && !known.any(|own| own.text == current) {
                let aside = |number| PathBuf::from(format!("{}{number}.bak", path.display()));
                let aside = files::unused(aside).ok_or("there is no name for a copy")?;
                std::fs::write(&aside, &bytes)
                    .map_err(|cause| format!("cannot write {}: {cause}", aside.display()))?;
                message += &format!(
                    " Your last edit was in no run, so it is kept as {}.",
                    aside.display()
                );
            }
            write(&path, &source.text)
        });
        self.notice = Some(restored.map(|()| message));
    }
}

fn watches_of(launch: &Launch) -> &[Watch] {
    launch.info.recipe.as_ref().map_or(&[], |recipe| &recipe.watches)
}

fn write(path: &std::path::Path, text: &str) -> Result<(), String> {
    write_atomically(path, |file| file.write_all(text.as_bytes()))
        .map_err(|cause| format!("cannot write {}: {cause}", path.display()))
}
