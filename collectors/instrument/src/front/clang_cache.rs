//! Keeps what clang printed. A run of it takes 50 ms before it does anything, and a recording makes four.
//!
//! An entry holds its whole question, and the question's hash chooses one of a fixed number of files.
//! So the cache never gives another question's answer, and never outgrows its bound.

use std::ffi::OsStr;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{ExitStatus, Output};

const FILES: u64 = 1024;
const MOST_BYTES: usize = 1 << 20;
/// With any of these, the answer may depend on other files or on the time.
const OUTSIDE: [&str; 6] = ["include", "import", "embed", "__DATE__", "__TIME", "??/"];

pub struct ClangCache {
    folder: PathBuf,
    /// The program's path, size and date.
    clang: String,
}

pub struct Entry {
    path: PathBuf,
    question: String,
}

impl ClangCache {
    /// `LANESCOPE_CACHE`, or else the user's folder for caches. None if that variable is empty.
    pub fn from_environment(program: &OsStr) -> Option<Self> {
        let folder = std::env::var_os("LANESCOPE_CACHE").map(PathBuf::from).or_else(|| {
            let named = std::env::var_os("XDG_CACHE_HOME").filter(|own| !own.is_empty());
            let caches =
                named.map(PathBuf::from).or(std::env::home_dir().map(|own| own.join(".cache")));
            Some(caches?.join("lanescope"))
        });
        Self::new(folder.filter(|own| !own.as_os_str().is_empty())?, program)
    }

    fn new(folder: PathBuf, program: &OsStr) -> Option<Self> {
        let path = match Path::new(program).components().count() {
            1 => std::env::split_paths(&std::env::var_os("PATH")?)
                .map(|own| own.join(program))
                .find(|own| own.is_file())?,
            _ => program.into(),
        };
        let path = path.canonicalize().ok()?;
        let facts = path.metadata().ok()?;
        // A wrapper may start another clang each time.
        let is_wrapper = facts.len() < 1 << 16 || !path.file_name()?.to_str()?.starts_with("clang");
        let clang = format!("{path:?} {} {:?}", facts.len(), facts.modified().ok()?);
        (!is_wrapper).then_some(Self { folder, clang })
    }

    /// None if the answer must not be kept.
    pub fn entry(&self, flags: &[&str], input: &str) -> Option<Entry> {
        let joined = (input.len() < MOST_BYTES).then(|| input.replace(['\\', '\r', '\n'], ""))?;
        let question = format!("{}\n{flags:?}\n{}\n{input}", self.clang, input.len());
        let mut hasher = DefaultHasher::new();
        question.hash(&mut hasher);
        let path = self.folder.join(format!("clang-{}", hasher.finish() % FILES));
        (!OUTSIDE.iter().any(|word| joined.contains(word))).then_some(Entry { path, question })
    }
}

impl Entry {
    pub fn read(&self) -> Option<Output> {
        let bytes = std::fs::read(&self.path).ok()?;
        let (checksum, rest) = bytes.split_first_chunk()?;
        let (length, streams) = rest.strip_prefix(self.question.as_bytes())?.split_first_chunk()?;
        let (stdout, stderr) = streams.split_at_checked(u32::from_le_bytes(*length) as usize)?;
        (*checksum == crc32fast::hash(rest).to_le_bytes()).then(|| Output {
            status: ExitStatus::default(),
            stdout: stdout.to_vec(),
            stderr: stderr.to_vec(),
        })
    }

    /// Keeps the output of a run that succeeded. If it cannot, clang is only run again.
    pub fn write(&self, Output { status, stdout, stderr }: &Output) {
        let length = (stdout.len() as u32).to_le_bytes();
        let parts = [self.question.as_bytes(), &length, stdout, stderr];
        let write = |folder: &Path| {
            let rest = parts.concat();
            std::fs::create_dir_all(folder)?;
            // Only its owner can read such a file.
            let mut file = tempfile::NamedTempFile::new_in(folder)?;
            file.write_all(&crc32fast::hash(&rest).to_le_bytes())?;
            file.write_all(&rest)?;
            // On ext4, renaming over a file waits for the disk.
            let _ = std::fs::remove_file(&self.path);
            std::io::Result::Ok(file.persist(&self.path)?)
        };
        let fits = parts.iter().map(|own| own.len()).sum::<usize>() <= MOST_BYTES;
        if let Some(Err(cause)) = self.path.parent().filter(|_| fits && status.success()).map(write)
        {
            tracing::debug!("cannot write {}: {cause}", self.path.display());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn output(stdout: &str) -> Output {
        Output { status: ExitStatus::default(), stdout: stdout.into(), stderr: b"log".to_vec() }
    }

    fn cache(folder: &Path, clang_bytes: usize) -> Option<ClangCache> {
        std::fs::write(folder.join("clang"), vec![0; clang_bytes]).unwrap();
        ClangCache::new(folder.join("cache"), folder.join("clang").as_os_str())
    }

    #[test]
    fn an_answer_is_given_only_for_the_same_clang_flags_and_input() {
        let folder = tempfile::tempdir().unwrap();
        let first = cache(folder.path(), 100_000).unwrap();
        let kept = first.entry(&["-E"], "int a;").unwrap();
        kept.write(&output("answer"));
        assert_eq!(kept.read(), Some(output("answer")));
        let upgraded = cache(folder.path(), 100_001).unwrap();
        for other in [
            first.entry(&["-S"], "int a;"),
            first.entry(&["-E"], "int a"),
            upgraded.entry(&["-E"], "int a;"),
        ] {
            // As if their hashes met.
            assert_eq!(Entry { path: kept.path.clone(), ..other.unwrap() }.read(), None);
        }
        let bytes = std::fs::read(&kept.path).unwrap();
        std::fs::write(&kept.path, &bytes[..bytes.len() - 1]).unwrap();
        assert_eq!(kept.read(), None);
    }

    #[test]
    fn nothing_is_kept_that_may_change_behind_its_back() {
        let folder = tempfile::tempdir().unwrap();
        assert!(cache(folder.path(), 200).is_none());
        let cache = cache(folder.path(), 100_000).unwrap();
        for input in
            ["#include \"a.h\"", "#inc\\\r\nlude <a.h>", "#if __has_include(<a>)", "__TIME__"]
        {
            assert!(cache.entry(&[], input).is_none(), "{input}");
        }
    }
}
