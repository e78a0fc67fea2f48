//! Asking for files, and reading traces.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use lanescope_trace::Language;
use rfd::AsyncFileDialog;

use crate::host::Host;
use crate::opened::Opened;

/// Whether it is a launch file or a kernel.
pub fn is_recordable(path: &Path) -> bool {
    Language::is_source_file(path)
        || path.extension().is_some_and(|own| own.eq_ignore_ascii_case("toml"))
}

/// A name from a trace must not be able to form a path.
pub fn safe_name(name: &str) -> String {
    name.replace(|letter: char| !letter.is_alphanumeric(), "_")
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
pub fn destination(stem: &str, format: &str) -> Option<PathBuf> {
    destination_in(None, stem, format)
}

/// As [`destination`], with another folder than the current one.
pub fn destination_in(folder: Option<&Path>, stem: &str, format: &str) -> Option<PathBuf> {
    let folder = folder.map_or(std::env::current_dir().unwrap_or_default(), Path::to_owned);
    let numbered = |stem: &Path| {
        unused(|number| {
            let mut name = stem.as_os_str().to_owned();
            name.push(format!("{number}.{format}"));
            name.into()
        })
    };
    match ask(FileRequest::Export(&folder, stem, format)) {
        Ok(Some(path)) if path.extension().is_some_and(|own| own.eq_ignore_ascii_case(format)) => {
            Some(path)
        }
        // The dialog did not confirm replacing the file with the added extension, so use an unused
        // name.
        Ok(path) => numbered(&path?),
        Err(_) => numbered(&folder.join(stem)),
    }
}

/// The first path that does not exist. `name` is called with "", then "-2", "-3" and so on.
pub fn unused(name: impl Fn(String) -> PathBuf) -> Option<PathBuf> {
    let numbers = std::iter::once(String::new()).chain((2..).map(|number| format!("-{number}")));
    numbers.map(name).find(|path| !path.exists()).and_then(|path| std::path::absolute(path).ok())
}

pub enum FileRequest<'a> {
    Trace,
    Model,
    Folder,
    /// A file to save to, with the folder, the stem and the extension to suggest.
    Export(&'a Path, &'a str, &'a str),
}

/// Asks with the desktop's own dialog. None if the user cancels.
pub fn ask(wanted: FileRequest) -> Result<Option<PathBuf>, String> {
    let dialog = AsyncFileDialog::new().set_directory(std::env::current_dir().unwrap_or_default());
    let start = Instant::now();
    let answer = match wanted {
        FileRequest::Trace => pollster::block_on(
            dialog
                .set_title("Open a kernel, launch file or trace")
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
                .add_filter("Kernels", &["cl", "cu", "hip"])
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
        FileRequest::Export(folder, stem, format) => pollster::block_on(
            dialog
                .set_title("Save")
                .set_directory(folder)
                .add_filter(format.to_uppercase(), &[format])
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
