//! Asking for files, and reading traces.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use rfd::AsyncFileDialog;

use crate::file_format::Format;
use crate::host::Host;
use crate::opened::Opened;

pub fn is_launch_file(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"))
}

pub fn read(host: &dyn Host, path: &Path) -> Result<Opened, String> {
    let opened = Opened::new(path, host.read(path)?);
    match opened.launches.is_empty() && opened.timeline.is_none() {
        true => Err(format!("{} holds no launch and no timeline", opened.name)),
        false => Ok(opened),
    }
}

/// Asks for a folder, and returns an unused path in it that is named after `stem`. Without a file
/// dialog, it uses the current folder.
pub fn new_folder(stem: &str) -> Option<PathBuf> {
    let parent = ask(FileRequest::Folder).unwrap_or(Some(".".into()))?;
    unused(|number| parent.join(format!("{stem}{number}")))
}

/// Asks where to save. Without a dialog, it is `STEM.png` in the current folder, or else
/// `STEM-2.png` and so on.
pub fn destination(stem: &str, format: Format) -> Option<PathBuf> {
    let numbered = |stem: &Path| {
        unused(|number| {
            let mut name = stem.as_os_str().to_owned();
            name.push(format!("{number}.{format}"));
            name.into()
        })
    };
    match ask(FileRequest::Export(stem, format)) {
        Ok(Some(path)) if Format::of(&path) == Some(format) => Some(path),
        // The dialog did not confirm replacing the file with the added extension, so use an unused
        // name.
        Ok(path) => numbered(&path?),
        Err(_) => numbered(stem.as_ref()),
    }
}

/// The first path that does not exist. `name` is called with "", then "-2", "-3" and so on.
fn unused(name: impl Fn(String) -> PathBuf) -> Option<PathBuf> {
    let numbers = std::iter::once(String::new()).chain((2..).map(|number| format!("-{number}")));
    numbers.map(name).find(|path| !path.exists()).and_then(|path| std::path::absolute(path).ok())
}

pub enum FileRequest<'a> {
    Trace,
    Model,
    Folder,
    /// A file to save to, with the stem of the name to suggest.
    Export(&'a str, Format),
}

/// Asks with the desktop's own dialog. None if the user cancels.
pub fn ask(wanted: FileRequest) -> Result<Option<PathBuf>, String> {
    let dialog = AsyncFileDialog::new().set_directory(std::env::current_dir().unwrap_or_default());
    let start = Instant::now();
    let answer = match wanted {
        FileRequest::Trace => pollster::block_on(
            dialog
                .set_title("Open a trace or launch file")
                .add_filter(
                    "Traces and launch files",
                    &[
                        "lanes",
                        "toml",
                        "json",
                        "gz",
                        "prv",
                        "paje",
                        "trace",
                        "pftrace",
                        "perfetto-trace",
                        "proto",
                        "sqlite",
                        "nsys-rep",
                    ],
                )
                .add_filter("All files", &["*"])
                .pick_file(),
        ),
        FileRequest::Folder => {
            pollster::block_on(dialog.set_title("Extract into a new folder in").pick_folder())
        }
        FileRequest::Model => pollster::block_on(
            dialog
                .set_title("Open a hardware model")
                .add_filter("Hardware models", &["toml"])
                .pick_file(),
        ),
        FileRequest::Export(stem, format) => pollster::block_on(
            dialog
                .set_title("Save")
                .add_filter(format.name().to_uppercase(), &[format.name()])
                .set_file_name(format!("{stem}.{format}"))
                .save_file(),
        ),
    };
    // A dialog that cannot open reports being cancelled, but sooner than a person could cancel it.
    if answer.is_none() && start.elapsed() < Duration::from_millis(250) {
        return Err("this desktop has no file dialog. Install one with `sudo apt-get install zenity`. Or drop a file \
                    on the window, or name it on the command line"
            .to_owned());
    }
    Ok(answer.map(|file| file.path().to_owned()))
}
