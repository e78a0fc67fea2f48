//! Turns a capture into an ordinary launch file, with its sources and inputs beside it.
//!
//! The file is written in two steps, since its arguments need the kernel's signature.

mod arguments;
mod sources;
mod values;

use std::fs;
use std::path::PathBuf;

use lanescope_instrument::Kernel;
use lanescope_layer::Wire;
use lanescope_layer::protocol::{self, Capture, Unit};
use lanescope_trace::{Attachment, Launch};
use serde::{Deserialize, Serialize};

use crate::Error;
use arguments::Entry;

/// Where the files go, within the capture's folder.
pub const FOLDER: &str = "files";
const LAUNCH_FILE: &str = "launch.toml";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Replay {
    pub recording: PathBuf,
    pub key: String,
    /// Bytes of inputs that the trace may keep. With 0 it keeps no outputs either.
    pub input_limit: u64,
}

/// A launch file without its arguments.
pub struct Draft<'a> {
    replay: &'a Replay,
    capture: Capture,
    files: Files,
    head: String,
    entries: Vec<Entry>,
}

/// The files of one flat folder.
struct Files {
    folder: PathBuf,
    names: Vec<String>,
}

fn failed(cause: std::io::Error) -> Error {
    Error::Internal(format!("cannot work in the temporary folder: {cause}"))
}

fn quoted(text: &str) -> String {
    toml::Value::from(text).to_string()
}

/// A name from the kernel, which TOML may need in quotes.
fn key(name: &str) -> String {
    let is_bare = name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    if is_bare { name.to_owned() } else { quoted(name) }
}

impl Files {
    /// A safe name like `wanted` that no other file has, even where case is ignored.
    fn claim(&mut self, wanted: &str) -> String {
        let safe = |c: char| if c.is_ascii_alphanumeric() || "._-".contains(c) { c } else { '_' };
        let wanted: String = wanted.chars().map(safe).collect();
        let wanted = &wanted[wanted.len().saturating_sub(120)..];
        let is_free = |name: &String| {
            Attachment::is_safe_name(name)
                && !name.starts_with('-')
                && !self.names.iter().any(|taken| taken.eq_ignore_ascii_case(name))
        };
        let numbered = (2..).map(|number| format!("{number}-{wanted}"));
        let name = std::iter::once(wanted.to_owned()).chain(numbered).find(is_free);
        self.names.extend(name.clone());
        name.expect("some number is free")
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> Result<(), Error> {
        fs::write(self.folder.join(name), contents).map_err(failed)
    }
}

impl Replay {
    fn captured(&self, name: &str) -> PathBuf {
        self.recording.join(protocol::CAPTURES).join(&self.key).join(name)
    }

    pub fn launch_file(&self) -> PathBuf {
        self.captured(FOLDER).join(LAUNCH_FILE)
    }

    pub fn draft(&self) -> Result<Draft<'_>, Error> {
        let lost = || Error::Internal("its capture has gone from the temporary folder".to_owned());
        let capture = Capture::read(&self.captured(protocol::LAUNCH)).ok_or_else(lost)?;
        let program = protocol::program_path(&self.recording, capture.program);
        let units = Vec::<Unit>::read(&program).ok_or_else(lost)?;
        let mut files =
            Files { folder: self.captured(FOLDER), names: vec![LAUNCH_FILE.to_owned()] };
        fs::create_dir_all(&files.folder).map_err(failed)?;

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
        Ok(Draft { replay: self, capture, files, head, entries: Vec::new() })
    }
}

impl Draft<'_> {
    /// The device that the application used.
    pub fn device(&self) -> &str {
        &self.capture.device
    }

    pub fn add_arguments(&mut self, kernel: &Kernel) -> Result<(), Error> {
        let raw = |index: usize| self.replay.captured(&index.to_string());
        self.entries = arguments::write(&self.capture, kernel, &raw, &mut self.files)?;
        self.files.write(LAUNCH_FILE, self.text(&[]))
    }

    fn text(&self, omitted: &[&Entry]) -> String {
        let line = |entry: &Entry| entry.line(omitted.iter().any(|other| other.name == entry.name));
        format!("{}\n[args]\n{}", self.head, self.entries.iter().map(line).collect::<String>())
    }

    /// Gives `launch` the files that run it again: of the inputs, the smallest that fit the limit.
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
            let contents = fs::read(self.files.folder.join(name)).map_err(failed)?.into();
            launch.attachments.push(Attachment { name: name.clone(), contents });
        }
        if self.replay.input_limit == 0 {
            launch.objects.iter_mut().for_each(|object| object.contents = None);
        }
        Ok(())
    }
}

impl Drop for Draft<'_> {
    /// A long program's captures should not lie on the disk twice over.
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(&self.files.folder);
    }
}
