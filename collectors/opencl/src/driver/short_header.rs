//! PoCL parses 14,000 declarations of built-ins for each build, which takes most of its front end's
//! time. This gives it its own header with only the functions that the source names.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use opencl3::types::cl_device_id;

/// The header's include guard. With it, PoCL skips its own copy.
pub const OPTION: &str = "-D_OPENCL_H_";

/// Its lines, less the insides of long comments, each with the function that it declares, if that is all that it does.
pub struct Header(Vec<(Option<&'static str>, &'static str)>);

impl Header {
    /// The one that is installed with this device's library, if it is there. It is read once, and kept.
    pub fn of(device: cl_device_id) -> Option<&'static Self> {
        static READ: Mutex<BTreeMap<PathBuf, Option<&Header>>> = Mutex::new(BTreeMap::new());
        let mut known = READ.lock().unwrap_or_else(PoisonError::into_inner);
        *known.entry(library_of(device)?).or_insert_with_key(|library| {
            let read = |prefix: &Path| {
                std::fs::read_to_string(prefix.join("share/pocl/include/opencl-c.h")).ok()
            };
            let text = library.canonicalize().ok()?.ancestors().find_map(read)?;
            Some(Box::leak(Box::new(Self::new(text.leak()))))
        })
    }

    fn new(text: &'static str) -> Self {
        let is_comment = |line: &str| line.starts_with(" * ") && !line.contains("*/");
        let lines = text.lines().filter(|line| !line.starts_with("#include") && !is_comment(line));
        Self(lines.map(|line| (declared(line), line)).collect())
    }

    /// A name keeps all its overloads or none. So a name that only a macro puts together fails the
    /// build, and is never given another meaning.
    pub fn put_before(&self, source: &str) -> String {
        let words: HashSet<_> = source.split(|own| !is_in_name(own)).collect();
        let overloads = self.0.chunk_by(|a, b| a.0 == b.0);
        let needed = overloads.filter(|lines| lines[0].0.is_none_or(|name| words.contains(name)));
        let kept = Vec::from_iter(needed.flatten().map(|&(_, line)| line)).join("\n");
        format!("#undef _OPENCL_H_\n{kept}\n#line 1\n{source}")
    }
}

fn is_in_name(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

/// The function, if the line is one whole declaration.
fn declared(line: &str) -> Option<&str> {
    let (head, _) = line.strip_suffix(");")?.split_once('(')?;
    let (result, name) = head.trim_end().rsplit_once(' ')?;
    (result.starts_with(is_in_name) && result.contains(" __ovld")).then_some(name)
}

#[cfg(unix)]
fn library_of(device: cl_device_id) -> Option<PathBuf> {
    use std::ffi::{CStr, OsStr, c_void};
    use std::os::unix::ffi::OsStrExt;

    // SAFETY: `cl_khr_icd` has every object start with a pointer to its driver's table of functions.
    // `dladdr` takes any address, and its name for a loaded library lasts.
    let name = unsafe {
        let mut found = std::mem::zeroed::<libc::Dl_info>();
        let is_found = libc::dladdr(*device.cast::<*const c_void>(), &mut found) != 0;
        (is_found && !found.dli_fname.is_null()).then(|| CStr::from_ptr(found.dli_fname))
    };
    Some(OsStr::from_bytes(name?.to_bytes()).into())
}

#[cfg(not(unix))]
fn library_of(_: cl_device_id) -> Option<PathBuf> {
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_declarations_of_unnamed_functions_are_left_out() {
        let header = "#include \"base.h\"\n#if A\nint __ovld __cnfn abs(int);\nint __ovld min (int, int);\n\
            float __ovld min(float, float);\n#endif\nint __ovld mini(int);\nint __ovld cut(int,\n    int);\n\
            int\n__ovld late(int);\nint printf(const char *, ...);";
        assert_eq!(
            Header::new(header).put_before("x = min(a,b)"),
            "#undef _OPENCL_H_\n#if A\nint __ovld min (int, int);\nfloat __ovld min(float, float);\n#endif\n\
             int __ovld cut(int,\n    int);\nint\n__ovld late(int);\nint printf(const char *, ...);\n\
             #line 1\nx = min(a,b)"
        );
    }
}
