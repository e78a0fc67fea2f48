//! Clang as a subprocess.

use std::ffi::OsString;
use std::fs::File;
use std::io::{Read, Seek, Write};
use std::path::Path;
use std::process::{ChildStdout, Command, Output, Stdio};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use super::clang_cache::{ClangCache, Entry};
use crate::Error;
use crate::clang_versions::OLDEST;

/// Without a target, clang defines the host's macros. Later versions make errors of the last three, and
/// drivers with an earlier one accept them.
const COMMON_FLAGS: [&str; 9] = [
    "-x",
    "cl",
    "-target",
    "spir64",
    "-w",
    "-fno-color-diagnostics",
    "-Wno-incompatible-pointer-types",
    "-Wno-int-conversion",
    "-Wno-implicit-int",
];

pub struct Clang {
    program: OsString,
    cache: Option<ClangCache>,
}

impl Clang {
    /// `LANESCOPE_CLANG`, or else `clang` on the path.
    pub fn from_environment() -> Self {
        let program = std::env::var_os("LANESCOPE_CLANG").unwrap_or_else(|| "clang".into());
        Self { cache: ClangCache::from_environment(&program), program }
    }

    /// Its version. Fails if it cannot be run, or is too old.
    pub fn version(&self) -> Result<String, Error> {
        let probe = "__clang_major__ __clang_minor__ __clang_patchlevel__";
        let uncached = Self { program: self.program.clone(), cache: None };
        let output = uncached.run(Path::new("."), &["-E", "-P", "-cl-no-stdinc"], probe)?;
        let parts: Vec<u32> =
            text(&output.stdout).split_whitespace().map_while(|part| part.parse().ok()).collect();
        let cause = match parts[..] {
            [major, minor, patch] if major >= OLDEST => {
                return Ok(format!("{major}.{minor}.{patch}"));
            }
            [major, ..] => format!("it is version {major}"),
            [] => "it does not work as a recent clang does".to_owned(),
        };
        Err(self.unusable(std::io::Error::other(cause)))
    }

    fn unusable(&self, cause: std::io::Error) -> Error {
        Error::NoClang { program: self.program.to_string_lossy().into_owned(), cause }
    }

    /// Runs clang on `input` as OpenCL C. A failed compilation is not an error: see the output's
    /// status.
    pub(crate) fn run(&self, folder: &Path, flags: &[&str], input: &str) -> Result<Output, Error> {
        self.run_with(folder, flags, input, |stdout| Ok(read_all(stdout)))
    }

    /// As [`Self::run`], but stops clang and fails if it takes longer than `limit`.
    pub(crate) fn run_within(
        &self,
        limit: Duration,
        flags: &[&str],
        input: &str,
    ) -> Result<Output, Error> {
        self.run_with(Path::new("."), flags, input, |stdout| {
            let (sender, receiver) = mpsc::channel();
            std::thread::spawn(move || sender.send(read_all(stdout)));
            receiver
                .recv_timeout(limit)
                .map_err(|_| Error::Source(format!("it took over {limit:?}")))
        })
    }

    /// As [`Self::run`], with what `read` makes of the standard output. If that fails, clang is stopped.
    pub(crate) fn run_with(
        &self,
        folder: &Path,
        flags: &[&str],
        input: &str,
        read: impl FnOnce(ChildStdout) -> Result<Vec<u8>, Error>,
    ) -> Result<Output, Error> {
        let flags = [&COMMON_FLAGS, flags].concat();
        let entry = self.cache.as_ref().and_then(|cache| cache.entry(&flags, input));
        if let Some(output) = entry.as_ref().and_then(Entry::read) {
            tracing::debug!("the cache has clang's answer for {flags:?}");
            return Ok(output);
        }
        let mut command = self.command(folder, &flags, input)?;
        let start = Instant::now();
        // Clang writes each word of it apart, and a pipe would wake its reader for each.
        let mut log = as_file("")?;
        let stderr = log.try_clone().map_err(temporary)?;
        let child = command.stdout(Stdio::piped()).stderr(stderr).spawn();
        let mut child = child.map_err(|cause| self.unusable(cause))?;
        let stdout = read(child.stdout.take().expect("it is piped"));
        if stdout.is_err() {
            let _ = child.kill();
        }
        let status = child.wait().map_err(|cause| self.unusable(cause))?;
        tracing::debug!("ran clang in {:.0?} ({status}): {command:?}", start.elapsed());
        log.rewind().map_err(temporary)?;
        let output = Output { status, stdout: stdout?, stderr: read_all(log) };
        entry.iter().for_each(|entry| entry.write(&output));
        Ok(output)
    }

    fn command(&self, folder: &Path, flags: &[&str], input: &str) -> Result<Command, Error> {
        let mut command = Command::new(&self.program);
        command
            .args(flags)
            .arg("-")
            .current_dir(folder)
            // Oclgrind's launcher preloads a second LLVM, with which clang cannot start.
            .env_remove("LD_PRELOAD")
            .stdin(as_file(input)?);
        Ok(command)
    }
}

/// A pipe that breaks has ended, and clang's status says why.
fn read_all(mut pipe: impl Read) -> Vec<u8> {
    let mut bytes = Vec::new();
    let _ = pipe.read_to_end(&mut bytes);
    bytes
}

fn as_file(text: &str) -> Result<File, Error> {
    let mut file = tempfile::tempfile().map_err(temporary)?;
    file.write_all(text.as_bytes()).and_then(|()| file.rewind()).map_err(temporary)?;
    Ok(file)
}

fn temporary(cause: std::io::Error) -> Error {
    Error::Temporary { folder: std::env::temp_dir(), cause }
}

pub(crate) fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}
