//! Reads other profilers' files as timelines: Chrome trace JSON, Perfetto's protobuf, Nsight
//! Systems' SQLite, Paraver and Paje.
//!
//! Each importer puts the work that a device did on a queue of that device, and everything else on
//! threads. `docs/importing.md` says which events count as kernels and transfers for each producer.

mod builder;
mod calls;
mod chrome;
mod decimal;
mod error;
mod extension;
mod imported;
mod merge;
mod nsight;
mod paje;
mod paraver;
mod perfetto;
mod producers;
mod slices;
mod source;

use std::path::Path;
use std::time::Instant;

use lanescope_trace::Trace;

pub use chrome::write_chrome;
pub use error::Error;
use error::FileProblem;
use imported::Imported;
use source::{Format, Source};

/// Reads a `.lanes` file or another profiler's file. Its contents decide the format.
pub fn read(path: &Path) -> Result<Trace, Error> {
    Ok(import(path)?.trace)
}

/// Reads the files of several ranks or nodes as one timeline.
pub fn read_all(paths: &[impl AsRef<Path>]) -> Result<Trace, Error> {
    let given = || paths.iter().map(AsRef::as_ref);
    // A pattern such as `run.*` also matches a Paraver trace's `.pcf` and `.row`, which are not
    // traces.
    let is_companion = |path: &Path| {
        given().any(|other| other != path && paraver::companions(other).iter().any(|c| c == path))
    };
    match &given().filter(|path| !is_companion(path)).collect::<Vec<_>>()[..] {
        [path] => read(path),
        paths => merge::merge(paths, paths.iter().map(|path| import(path))),
    }
}

fn import(path: &Path) -> Result<Imported, Error> {
    let at = |problem: FileProblem| problem.at(path);
    let mut source = Source::open(path).map_err(at)?;
    let format = source.format().map_err(at)?;
    tracing::info!("reading {} as {format}", path.display());
    let start = Instant::now();
    let mut imported = match format {
        Format::Lanes => return Ok(Imported { trace: Trace::read(path)?, uptime: None }),
        Format::Chrome => chrome::read(&mut source),
        Format::Perfetto => perfetto::read(&mut source),
        Format::Sqlite => nsight::read(path),
        Format::NsightReport => Err(nsight::report(path)),
        Format::Paraver => paraver::read(&mut source, path).map(Imported::from),
        Format::Paje => paje::read(&mut source).map(Imported::from),
    }
    .map_err(at)?;
    let timeline = imported.trace.timeline.as_mut().expect("each importer makes a timeline");
    if source.is_cut() {
        timeline.incomplete = Some("the compressed file is cut short".to_owned());
    }
    if timeline.commands.is_empty() {
        let cause = timeline.incomplete.iter().map(|reason| format!(": {reason}"));
        let notes = timeline.notes.iter().map(|note| format!(". {}", note.trim_end_matches('.')));
        return Err(Error::Empty { path: path.into(), why: cause.chain(notes).collect() });
    }
    if timeline.program.is_empty() {
        timeline.program.push(path.file_name().unwrap_or_default().to_string_lossy().into());
    }
    tracing::info!("imported {} commands in {:.0?}", timeline.commands.len(), start.elapsed());
    Ok(imported)
}
