//! Records a kernel whose text is not what its file has: an earlier run's, or one with watches added.

use std::path::PathBuf;

use lanescope_launch::LaunchSpec;
use lanescope_trace::{Launch, Watch};
use tempfile::TempDir;

use crate::private_folder::private_folder;
use crate::{Error, Job};

pub struct EditedSource {
    /// It holds the edited file.
    folder: TempDir,
    name: PathBuf,
    /// Without the watches.
    text: String,
}

impl EditedSource {
    /// Points `spec` at the edited file. Returns None if the job has no edits.
    pub fn new(job: &Job, spec: &mut LaunchSpec) -> Result<Option<Self>, Error> {
        if job.source.is_none() && job.watches.is_empty() {
            return Ok(None);
        }
        let path = spec.folder.join(&spec.source);
        let failed =
            |cause| Error::Input(format!("cannot make a copy of {}: {cause}", path.display()));
        let read =
            || std::fs::read(&path).map(|own| encoding_rs::UTF_8.decode(&own).0.into_owned());
        let text = job.source.clone().map_or_else(read, Ok).map_err(failed)?;
        let folder = private_folder().map_err(failed)?;
        let copy = folder.path().join(path.file_name().unwrap_or_default());
        std::fs::write(&copy, with_watches(&text, &job.watches)?).map_err(failed)?;
        let name = std::mem::replace(&mut spec.source, copy);
        spec.options.include_first(&PathBuf::from(".").join(&name).with_file_name("."));
        Ok(Some(Self { folder, name, text }))
    }

    /// Gives the launch the user's own file again.
    pub fn restore(&self, launch: &mut Launch) {
        launch.sources[0].name = self.name.to_string_lossy().into_owned();
        launch.sources[0].text.clone_from(&self.text);
    }

    pub fn explain(&self, error: Error) -> Error {
        let copy = self.folder.path().join(self.name.file_name().unwrap_or_default());
        match error {
            Error::Input(log) => {
                Error::Input(log.replace(&*copy.to_string_lossy(), &self.name.to_string_lossy()))
            }
            other => other,
        }
    }
}

/// Each watch goes after its line's last statement, so that nothing else changes its line or column.
fn with_watches(text: &str, watches: &[Watch]) -> Result<String, Error> {
    let mut lines = Vec::from_iter(text.lines().map(String::from));
    for watch in watches {
        let Some(number) = watch.line_in(text) else { continue };
        let line = &mut lines[number as usize - 1];
        let code =
            line.split("//").next().and_then(|own| own.split("/*").next()).unwrap_or_default();
        if !code.trim_end().ends_with([';', '{', '}', ')']) {
            return Err(Error::Input(format!(
                "a watch goes after a statement, and line {number} does not end one"
            )));
        }
        let expression = watch.expression.replace('\\', "\\\\").replace('"', "\\\"");
        line.insert_str(code.len(), &format!(" _Pragma(\"lanescope watch({expression})\") "));
    }
    Ok(lines.join("\n"))
}
