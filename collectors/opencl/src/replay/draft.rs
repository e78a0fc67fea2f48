//! Writes the launch file in two steps, since its arguments need the kernel's signature, and that
//! needs the rest of the file.

use std::fs;

use lanescope_instrument::Kernel;
use lanescope_layer::protocol::{self, Capture};
use lanescope_trace::{Attachment, Launch};

use super::arguments::{self, Entry};
use super::capture::{LAUNCH_FILE, Replay};
use super::files::{Files, folder_error};
use super::sources;
use super::values::quoted;
use crate::Error;

/// A replay's launch file while it is written. Dropping it removes the files.
pub struct Draft<'a> {
    replay: &'a Replay,
    capture: Capture,
    files: Files,
    /// The text before `[args]`.
    head: String,
    entries: Vec<Entry>,
}

impl<'a> Draft<'a> {
    /// Writes the sources, and the launch file without its arguments.
    pub fn new(replay: &'a Replay) -> Result<Self, Error> {
        let capture = replay.read_launch()?;
        let units = replay.read_program(capture.program)?;
        tracing::info!(
            "replaying a launch of `{}` that was captured on {}",
            capture.kernel,
            capture.device
        );
        let mut files = Files { folder: replay.folder(), names: vec![LAUNCH_FILE.to_owned()] };
        fs::create_dir_all(&files.folder).map_err(folder_error)?;

        let source = files.claim(&format!("{}.cl", capture.kernel));
        let options = sources::write(&units, &source, &mut files)?;
        let mut head =
            format!("source = {}\nkernel = {}\n", quoted(&source), quoted(&capture.kernel));
        if !options.is_empty() {
            head += &format!("options = {}\n", quoted(&options));
        }
        let protocol::Sizes { global, local, offset } = &capture.sizes;
        for (key, sizes) in [("global", global), ("local", local), ("offset", offset)] {
            if key == "global" || sizes.iter().any(|&size| size > 0) {
                head += &format!("{key} = {sizes:?}\n");
            }
        }
        files.write(LAUNCH_FILE, &head)?;
        Ok(Self { replay, capture, files, head, entries: Vec::new() })
    }

    /// The device that the application used.
    pub fn device(&self) -> &str {
        &self.capture.device
    }

    pub fn add_arguments(&mut self, kernel: &Kernel) -> Result<(), Error> {
        self.entries = arguments::write(self.replay, &self.capture, kernel, &mut self.files)?;
        self.files.write(LAUNCH_FILE, self.text(&[]))
    }

    fn text(&self, omitted: &[&Entry]) -> String {
        let line = |entry: &Entry| entry.line(omitted.iter().any(|other| other.name == entry.name));
        format!("{}\n[args]\n{}", self.head, self.entries.iter().map(line).collect::<String>())
    }

    /// Attaches to `launch` the files that run it again. Inputs are taken smallest first, up to the limit.
    pub fn attach(&self, launch: &mut Launch) -> Result<(), Error> {
        let mut inputs: Vec<_> =
            self.entries.iter().filter_map(|entry| Some((entry, entry.input.as_ref()?))).collect();
        inputs.sort_by_key(|(_, input)| input.bytes);
        let mut total = 0;
        inputs.retain(|(_, input)| {
            total += input.bytes as u64;
            total > self.replay.input_limit
        });
        let omitted: Vec<_> = inputs.iter().map(|&(entry, _)| entry).collect();
        self.files.write(LAUNCH_FILE, self.text(&omitted))?;
        launch.info.omitted_inputs = omitted.iter().map(|entry| entry.name.clone()).collect();
        for name in self
            .files
            .names
            .iter()
            .filter(|&name| inputs.iter().all(|(_, input)| input.file != *name))
        {
            let contents = fs::read(self.files.folder.join(name)).map_err(folder_error)?.into();
            launch.attachments.push(Attachment { name: name.clone(), contents });
        }
        for object in
            launch.objects.iter_mut().filter(|own| launch.info.omitted_inputs.contains(&own.name))
        {
            object.initial = None;
        }
        if self.replay.input_limit == 0 {
            launch.objects.iter_mut().for_each(|object| object.contents = None);
        }
        Ok(())
    }
}

impl Drop for Draft<'_> {
    /// Keeps a long program's captures from taking up the disk twice.
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(&self.files.folder);
    }
}
