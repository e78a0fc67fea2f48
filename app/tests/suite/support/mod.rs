//! What the tests share: a temporary folder to run the binary in, and helpers to read its reports.

mod cases;
mod driver;

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use serde_json::Value;

pub use cases::Case;
pub use driver::Driver;

pub const BINARY: &str = env!("CARGO_BIN_EXE_lanescope");

/// One group of 32 items, with `in` counting from 0 and `out` zeroed.
pub const ONE_WARP: &str =
    "global = [32]\nlocal = [32]\n[args]\nin = { len = 256, init = 'iota' }\nout = { len = 256 }\n";
/// The same with two groups of 64.
pub const TWO_GROUPS: &str = "global = [128]\nlocal = [64]\n[args]\nin = { len = 256, init = 'iota' }\nout = { len = 256 }\n";

pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)
}

pub fn fixture(name: &str) -> PathBuf {
    let path = repository("target/fixtures").join(name);
    assert!(path.exists(), "{} is missing; `make test` fetches it", path.display());
    path
}

const CACHE: &str = concat!(env!("CARGO_TARGET_TMPDIR"), "/cache");

/// Seconds after which a process is killed, with all that it started.
const TIME_LIMIT: u32 = 600;

/// A program to start in place of [`BINARY`] where the test does not make the command itself.
pub fn wrapped_binary() -> PathBuf {
    static PATH: LazyLock<PathBuf> = LazyLock::new(|| {
        let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join("lanescope-on-pocl");
        let (name, vendors) = Driver::Pocl.environment().remove(0);
        let script = format!(
            "#!/bin/sh\n{name}={vendors} LANESCOPE_CACHE='{CACHE}' exec timeout -s KILL {TIME_LIMIT} '{BINARY}' \"$@\"\n"
        );
        // Another process writes it, as a file that this one had open could not be run yet.
        let sh = Scratch::new().env("SCRIPT", &script);
        let write = r#"printf %s "$SCRIPT" >"$0.$$" && chmod +x "$0.$$" && mv "$0.$$" "$0""#;
        assert!(sh.command("sh").args(["-c", write]).arg(&path).status().unwrap().success());
        path
    });
    PATH.clone()
}

/// A temporary folder, and the environment in which programs run there.
pub struct Scratch {
    folder: tempfile::TempDir,
    environment: Vec<(String, String)>,
}

/// A row of a CSV file, by the names of its columns.
pub type Row = std::collections::HashMap<String, String>;

/// A finished command's exit status, standard output and standard error.
pub struct Ran {
    pub status: i32,
    pub out: String,
    pub errors: String,
}

impl Scratch {
    /// An empty folder, with Debian's PoCL as the only driver.
    pub fn new() -> Self {
        Self { folder: tempfile::tempdir().unwrap(), environment: Vec::new() }.on(Driver::Pocl)
    }

    pub fn on(self, driver: Driver) -> Self {
        driver.environment().iter().fold(self, |scratch, (name, value)| scratch.env(name, value))
    }

    /// With `k.cl`, and `k.toml` to run its kernel `k`.
    pub fn with_kernel(source: &str, launch: &str) -> Self {
        let scratch = Self::new();
        scratch.write("k.cl", source);
        scratch.write("k.toml", format!("source = 'k.cl'\nkernel = 'k'\n{launch}"));
        scratch
    }

    /// As [`Self::with_kernel`], with `k.cu`.
    pub fn with_cuda(source: &str, launch: &str) -> Self {
        let scratch = Self::new();
        scratch.write("k.cu", source);
        scratch.write("k.toml", format!("source = 'k.cu'\nkernel = 'k'\n{launch}"));
        scratch
    }

    /// With an example's trace as `k.lanes`, at a small size that is quick to record.
    pub fn with_example(name: &str) -> Self {
        let size = match name {
            "bitonic" => "N=4096",
            "bugs" => "N=1024",
            "histogram" => "N=131072",
            "gemm" | "matmul" => "N=128",
            "reduction" => "N=65536",
            "softmax" => "N=256",
            "scan" => "N=16384",
            _ => "N=512",
        };
        let scratch = Self::new();
        scratch.ok(&[
            "run",
            repository(&format!("assets/examples/{name}.toml")).to_str().unwrap(),
            "--set",
            size,
            "-o",
            "k.lanes",
        ]);
        scratch
    }

    pub fn env(mut self, name: &str, value: &str) -> Self {
        self.environment.push((name.to_owned(), value.to_owned()));
        self
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), contents).unwrap();
    }

    /// Any program, to run in this folder and environment, and within the time limit.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = self.unlimited("/usr/bin/timeout");
        command.args(["-s", "KILL", &TIME_LIMIT.to_string()]).arg(program);
        command
    }

    /// The same for a program that the test signals, and so must be the child itself.
    #[cfg(unix)]
    pub fn command_to_signal(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = self.unlimited(program);
        // SAFETY: `alarm` may be called between `fork` and `exec`, and outlasts the second.
        unsafe {
            std::os::unix::process::CommandExt::pre_exec(&mut command, || {
                libc::alarm(TIME_LIMIT);
                Ok(())
            })
        };
        command
    }

    fn unlimited(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.folder).env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
        command.env_remove("LANESCOPE_LOG").env("LANESCOPE_CACHE", CACHE);
        command.envs(self.environment.clone());
        command
    }

    pub fn run(&self, words: &[&str]) -> Ran {
        let output = self.command(BINARY).args(words).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Ran {
            status: output.status.code().unwrap_or_else(|| panic!("{words:?}: {}", output.status)),
            out: text(output.stdout),
            errors: text(output.stderr),
        }
    }

    #[track_caller]
    pub fn ok(&self, words: &[&str]) -> String {
        let ran = self.run(words);
        assert_eq!(ran.status, 0, "{words:?}: {}", ran.errors);
        ran.out
    }

    #[track_caller]
    pub fn json(&self, words: &[&str]) -> Value {
        serde_json::from_str(&self.ok(&[words, &["--json"]].concat())).unwrap()
    }

    /// The rows of a view's CSV.
    #[track_caller]
    pub fn table(&self, words: &[&str]) -> Vec<Row> {
        self.ok(&[&["export", "-o", "t.csv"], words].concat());
        csv::Reader::from_path(self.path("t.csv"))
            .unwrap()
            .deserialize()
            .map(Result::unwrap)
            .collect()
    }

    /// Checks that it exits with 1 and says all of `expected`.
    #[track_caller]
    pub fn fails(&self, words: &[&str], expected: &[&str]) {
        let ran = self.run(words);
        assert_eq!(ran.status, 1, "{words:?}: {}", ran.errors);
        assert_says(&ran.errors, expected);
    }

    /// Runs `k.toml`, and gives the first launch of its report.
    #[track_caller]
    pub fn trace(&self, flags: &[&str]) -> Value {
        self.ok(&[&["run", "k.toml"], flags].concat());
        self.json(&["report", "k.lanes"])["launches"][0].take()
    }
}

/// The report of a kernel with `in` and `out` and this body, which starts on line 3 with `t` as
/// the local id and `i` as the global one.
#[track_caller]
pub fn trace(body: &str, launch: &str) -> Value {
    Scratch::with_kernel(&kernel(body), launch).trace(&[])
}

pub fn kernel(body: &str) -> String {
    let head = "__kernel void k(__global const int *in, __global int *out) {\nint t = get_local_id(0), i = get_global_id(0);";
    format!("{head}\n{}\n}}\n", body.trim())
}

#[track_caller]
pub fn assert_says(text: &str, expected: &[&str]) {
    for part in expected {
        assert!(text.contains(part), "`{part}` is missing from:\n{text}");
    }
}

pub fn rows(list: &Value) -> &[Value] {
    list.as_array().unwrap()
}

pub fn total(launch: &Value, metric: &str) -> u64 {
    launch["totals"][metric].as_u64().unwrap_or(0)
}

/// A metric's count at one line of a file.
pub fn at_line(launch: &Value, file: &str, line: u64, metric: &str) -> u64 {
    let row = rows(&launch["lines"]).iter().find(|row| row["line"] == line && row["file"] == file);
    row.and_then(|row| row["metrics"][metric].as_u64()).unwrap_or(0)
}

pub const BUGS: [&str; 8] = [
    "race",
    "out-of-bounds",
    "barrier-divergence",
    "uninitialized-read",
    "assertion",
    "misaligned",
    "undefined-behavior",
    "endless-loop",
];

/// The kind and line of each bug among `findings`.
pub fn bugs(findings: &Value) -> Vec<(&str, u64)> {
    let all = rows(findings)
        .iter()
        .map(|finding| (finding["kind"].as_str().unwrap(), finding["line"].as_u64().unwrap()));
    all.filter(|(kind, _)| BUGS.contains(kind)).collect()
}

pub fn message(finding: &Value) -> &str {
    finding["message"].as_str().unwrap()
}

/// The checksum that a report gives a buffer of these 32-bit words.
pub fn checksum(words: impl IntoIterator<Item = u32>) -> u32 {
    crc32fast::hash(&words.into_iter().flat_map(u32::to_le_bytes).collect::<Vec<_>>())
}

/// One of the traces of format version 1.
pub fn kept_trace(name: &str) -> PathBuf {
    kept_trace_of(1, name)
}

pub fn kept_trace_of(version: u32, name: &str) -> PathBuf {
    repository(&format!("app/tests/traces/v{version}/{name}.lanes"))
}

/// The seeds that `LANESCOPE_SEEDS` gives, as in `100..200`, or else the `usual` ones.
pub fn seeds(usual: std::ops::Range<u64>) -> std::ops::Range<u64> {
    std::env::var("LANESCOPE_SEEDS").map_or(usual, |range| {
        let (first, end) = range.split_once("..").unwrap();
        first.parse().unwrap()..end.parse().unwrap()
    })
}

/// Encodes text as Windows PowerShell saves it.
pub fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}

/// Builds the OpenCL layer that makes PoCL act as a GPU. Returns the library's path.
pub fn build_layer(scratch: &Scratch) -> String {
    let mut cc = scratch.command("cc");
    cc.args(["-shared", "-fPIC", "-o", "pretend.so"])
        .arg(repository("app/tests/hosts/pretend_gpu.c"));
    assert!(cc.status().unwrap().success());
    scratch.path("pretend.so").display().to_string()
}
