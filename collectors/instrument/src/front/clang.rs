//! Clang as a subprocess.

use std::ffi::OsString;
use std::fs::File;
use std::io::{Read, Seek, Write};
use std::path::Path;
use std::process::{ChildStdout, Command, Output, Stdio};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use crate::Error;
use crate::clang_versions::OLDEST;

pub struct Clang {
    program: OsString,
}

impl Clang {
    /// `LANESCOPE_CLANG`, or else `clang` on the path.
    pub fn from_environment() -> Self {
        Self { program: std::env::var_os("LANESCOPE_CLANG").unwrap_or_else(|| "clang".into()) }
    }

    /// Its version. Fails if it cannot be run, or is too old.
    pub fn version(&self) -> Result<String, Error> {
        let probe = "__clang_major__ __clang_minor__ __clang_patchlevel__";
        let output = self.run(Path::new("."), &["-E", "-P", "-cl-no-stdinc"], probe)?;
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
        let mut command = self.command(folder, flags, input)?;
        let start = Instant::now();
        let output = command.output().map_err(|cause| self.unusable(cause))?;
        tracing::debug!("ran clang in {:.0?} ({}): {command:?}", start.elapsed(), output.status);
        Ok(output)
    }

    /// As [`Self::run`], with what `filter` keeps of the output. If that is None, clang is stopped.
    pub(crate) fn run_filtered(
        &self,
        flags: &[&str],
        input: &str,
        filter: impl FnOnce(ChildStdout) -> std::io::Result<Option<Vec<u8>>>,
    ) -> Result<Option<Output>, Error> {
        let mut command = self.command(Path::new("."), flags, input)?;
        let start = Instant::now();
        let child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
        let mut child = child.map_err(|cause| self.unusable(cause))?;
        let kept = std::thread::scope(|scope| {
            let (stdout, stderr) =
                child.stdout.take().zip(child.stderr.take()).expect("both are piped");
            let log = scope.spawn(|| read_all(stderr));
            let kept = filter(stdout).ok().flatten();
            if kept.is_none() {
                let _ = child.kill();
            }
            kept.map(|stdout| (stdout, log.join().unwrap_or_default()))
        });
        let status = child.wait().map_err(|cause| self.unusable(cause))?;
        tracing::debug!("ran clang in {:.0?} ({status}): {command:?}", start.elapsed());
        Ok(kept.map(|(stdout, stderr)| Output { status, stdout, stderr }))
    }

    /// As [`Self::run`], but stops clang and fails if it takes longer than `limit`.
    pub(crate) fn run_within(
        &self,
        limit: Duration,
        flags: &[&str],
        input: &str,
    ) -> Result<Output, Error> {
        let mut command = self.command(Path::new("."), flags, input)?;
        let start = Instant::now();
        let child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
        let mut child = child.map_err(|cause| self.unusable(cause))?;
        let (stdout, stderr) =
            child.stdout.take().zip(child.stderr.take()).expect("both are piped");
        let (sender, receiver) = mpsc::channel();
        let log = std::thread::spawn(|| read_all(stderr));
        std::thread::spawn(move || sender.send(read_all(stdout)));
        let stdout = receiver.recv_timeout(limit);
        if stdout.is_err() {
            let _ = child.kill();
        }
        let status = child.wait().map_err(|cause| self.unusable(cause))?;
        tracing::debug!("ran clang in {:.0?} ({status}): {command:?}", start.elapsed());
        let stdout = stdout.map_err(|_| Error::Source(format!("it took over {limit:?}")))?;
        Ok(Output { status, stdout, stderr: log.join().unwrap_or_default() })
    }

    fn command(&self, folder: &Path, flags: &[&str], input: &str) -> Result<Command, Error> {
        let stdin = as_file(input)
            .map_err(|cause| Error::Temporary { folder: std::env::temp_dir(), cause })?;
        let mut command = Command::new(&self.program);
        command
            // Without a target, clang defines the host's macros.
            .args(["-x", "cl", "-target", "spir64", "-w", "-fno-color-diagnostics"])
            // Later versions make errors of these, and drivers with an earlier one accept them.
            .args(["-Wno-incompatible-pointer-types", "-Wno-int-conversion", "-Wno-implicit-int"])
            .args(flags)
            .arg("-")
            .current_dir(folder)
            // Oclgrind's launcher preloads a second LLVM, with which clang cannot start.
            .env_remove("LD_PRELOAD")
            .stdin(stdin);
        Ok(command)
    }
}

/// A pipe that breaks has ended, and clang's status says why.
fn read_all(mut pipe: impl Read) -> Vec<u8> {
    let mut bytes = Vec::new();
    let _ = pipe.read_to_end(&mut bytes);
    bytes
}

fn as_file(text: &str) -> std::io::Result<File> {
    let mut file = tempfile::tempfile()?;
    file.write_all(text.as_bytes())?;
    file.rewind()?;
    Ok(file)
}

pub(crate) fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}
