//! Gives the viewer access to the collectors.

use std::path::{Path, PathBuf};
use std::sync::Mutex;

use lanescope_opencl::{Groups, Job, LaunchFile};
use lanescope_text::Draft;
use lanescope_trace::{Launch, Recipe, Trace, Watch};
use lanescope_viewer::Plan;
use tempfile::TempDir;

use crate::examples::{EXAMPLES, Example};
use crate::guessing::guess_launch;
use crate::progress::OnStage;
use crate::recording::Recorder;

/// Reads and records traces for the viewer, which itself knows nothing of OpenCL.
pub struct Host {
    recorder: Recorder,
    /// The folders of the examples that were opened. They are deleted when the window closes.
    examples: Mutex<Vec<TempDir>>,
    /// The kernel that the command line named, until a launch has been guessed for it.
    kernel: Mutex<Option<String>>,
}

impl Host {
    pub fn new(program: PathBuf) -> Self {
        Self {
            recorder: Recorder::with(program),
            examples: Mutex::default(),
            kernel: Mutex::default(),
        }
    }

    pub(crate) fn preferring(self, kernel: Option<String>) -> Self {
        Self { kernel: kernel.into(), ..self }
    }

    fn record_job(
        &self,
        mut job: Job,
        on_stage: OnStage,
        early: Option<&mut dyn FnMut(Launch)>,
    ) -> Result<Launch, String> {
        job.keeps_endless = true;
        self.recorder.record_early(&job, on_stage, early).map_err(|error| error.to_string())
    }
}

impl lanescope_viewer::Host for Host {
    fn read(&self, path: &Path) -> Result<Trace, String> {
        crate::trace_argument::read_trace(path).map_err(|error| format!("{error:#}"))
    }

    fn examples(&self) -> Vec<lanescope_viewer::Example> {
        let offer = |example: Example| lanescope_viewer::Example {
            name: example.name,
            description: example.description(),
            shown: example.shown,
        };
        EXAMPLES.map(offer).into()
    }

    fn unpack(&self, example: &str) -> Result<PathBuf, String> {
        let folder = tempfile::tempdir().map_err(|error| error.to_string())?;
        let launch_file = Example::named(example).and_then(|example| example.unpack(folder.path()));
        self.examples.lock().expect("nothing panics while holding it").push(folder);
        launch_file.map_err(|error| format!("{error:#}"))
    }

    fn plan(&self, launch_file: &Path) -> Result<Plan, String> {
        let plan = |file: LaunchFile| Ok(Plan { variants: file.select(&[])?, files: file.files() });
        LaunchFile::read(launch_file).and_then(plan).map_err(|error| error.to_string())
    }

    fn record(
        &self,
        launch_file: &Path,
        variant: Option<&str>,
        sets: &[(String, String)],
        on_stage: OnStage,
    ) -> Result<Launch, String> {
        let mut job = Job::new(launch_file.to_owned());
        job.variant = variant.map(str::to_owned);
        job.sets = sets.to_vec();
        self.record_job(job, on_stage, None)
    }

    fn record_recipe(
        &self,
        recipe: &Recipe,
        on_stage: OnStage,
        early: &mut dyn FnMut(Launch),
    ) -> Result<Launch, String> {
        self.record_job(Job::from_recipe(recipe), on_stage, Some(early))
    }

    fn rerun(
        &self,
        launch: &Launch,
        watches: &[Watch],
        values_of: Option<u32>,
        on_stage: OnStage,
    ) -> Result<Launch, String> {
        let folder = tempfile::tempdir().map_err(|error| error.to_string())?;
        let mut job = match &launch.info.recipe {
            Some(recipe) => Job::from_recipe(recipe),
            None if launch.can_extract() => {
                Job::new(launch.extract(folder.path()).map_err(|error| error.to_string())?)
            }
            None => {
                return Err("this trace does not say how to run its launch again. Record it anew"
                    .to_owned());
            }
        };
        job.source = Some(launch.sources[0].text.clone());
        job.watches = watches.to_vec();
        job.values_of = values_of;
        job.sample_only = launch.info.sample_only;
        job.groups = match values_of {
            Some(_) => Groups::Count(1),
            None if launch.is_sampled() => job.groups,
            None => Groups::All,
        };
        let mut again = self.record_job(job, on_stage, None)?;
        let changed_input = launch
            .objects
            .iter()
            .zip(&again.objects)
            .find(|(a, b)| a.bytes != b.bytes || a.initial.is_some() && a.initial != b.initial);
        let mut sources = launch.sources.iter().zip(&again.sources);
        let changed_source = sources.find(|(a, b)| a.text != b.text).map(|(own, _)| &own.name);
        if let Some(name) = changed_source.or(changed_input.map(|(own, _)| &own.name)) {
            return Err(format!(
                "`{name}` has changed since this launch was recorded, so it cannot be run again"
            ));
        }
        again.info.recipe.take_if(|_| launch.info.recipe.is_none());
        again.attachments.clone_from(&launch.attachments);
        Ok(again)
    }

    fn guess(
        &self,
        kernel_file: &Path,
        kernel: Option<&str>,
        earlier: Option<&Draft>,
        on_stage: OnStage,
    ) -> Result<Draft, String> {
        let preferred = || self.kernel.lock().expect("nothing panics while holding it");
        let kernel = kernel.map(String::from).or(preferred().clone());
        let job = Job::new(kernel_file.to_owned());
        let draft = guess_launch(&self.recorder, &job, kernel.as_deref(), earlier, on_stage)?;
        *preferred() = None;
        Ok(draft)
    }

    fn launch_file_text(
        &self,
        draft: &Draft,
        kernel_file: &Path,
        output: &Path,
    ) -> Result<String, String> {
        lanescope_launch::guess::saved_at(draft, kernel_file, output)
            .map_err(|error| error.to_string())
    }
}
