//! `init`: writes the launch file that Lanescope guesses for a kernel.

use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use lanescope_opencl::Job;
use lanescope_text::Draft;
use lanescope_trace::Language;

use crate::cli::Init;
use crate::guessing::guess_launch;
use crate::progress;
use crate::recording::Recorder;
use crate::terminal::tell;

pub fn run(init: &Init) -> Result<()> {
    let name = init.source.display();
    ensure!(
        Language::is_source_file(&init.source),
        "{name} is not a kernel: give a .cl, .cu or .hip file"
    );
    let named = Path::new(init.source.file_name().unwrap_or_default()).with_extension("toml");
    let output = init.output.as_ref().unwrap_or(&named);
    ensure!(
        !output.exists(),
        "{} is there already, and would be lost; choose another name with -o",
        output.display()
    );
    let mut job = Job::new(init.source.clone());
    job.device.clone_from(&init.device);
    let draft = guess(&Recorder::new()?, &job, init.kernel.as_deref())?;
    let text = lanescope_launch::guess::saved_at(&draft, &init.source, output)?;
    lanescope_trace::write_atomically(output, |file| file.write_all(text.as_bytes()))
        .with_context(|| format!("cannot write {}", output.display()))?;
    tell(&format!("Wrote {0}. Check its guesses, and then: lanescope run {0}", output.display()));
    Ok(())
}

/// With progress on the terminal.
pub fn guess(recorder: &Recorder, job: &Job, kernel: Option<&str>) -> Result<Draft> {
    progress::show_until_interrupted(|on_stage| guess_launch(recorder, job, kernel, None, on_stage))
        .map_err(|message| anyhow!(message))
}
