//! Clang as a subprocess.

use std::ffi::OsString;
use std::io::{Seek, Write};
use std::path::Path;
use std::process::{Command, Output};

use crate::Error;

pub struct Clang {
    program: OsString,
}

impl Clang {
    /// `LANESCOPE_CLANG`, or else `clang` on the path.
    pub fn from_environment() -> Self {
        Self { program: std::env::var_os("LANESCOPE_CLANG").unwrap_or_else(|| "clang".into()) }
    }

    /// Runs over `input` as OpenCL C. A failed compilation is an ordinary result.
    pub(crate) fn run(&self, folder: &Path, flags: &[&str], input: &str) -> Result<Output, Error> {
        let run = || {
            let mut stdin = tempfile::tempfile()?;
            stdin.write_all(input.as_bytes())?;
            stdin.rewind()?;
            Command::new(&self.program)
                // Without a target, clang defines the host's macros.
                .args(["-x", "cl", "-target", "spir64", "-w", "-fno-color-diagnostics"])
                .args(flags)
                .arg("-")
                .current_dir(folder)
                .stdin(stdin)
                .output()
        };
        run().map_err(|cause| Error::NoClang {
            program: self.program.to_string_lossy().into_owned(),
            cause,
        })
    }
}

pub(crate) fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}
