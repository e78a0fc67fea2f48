//! PoCL parses 14,000 declarations of built-ins for each build, which takes most of its front end's
//! time. This gives it its own header with only the functions that the source names.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use opencl3::types::cl_device_id;

/// The header's include guard. With it, PoCL skips its own copy.
pub const OPTION: &str = "-D_OPENCL_H_";

pub struct Header(String);

impl Header {
    /// The one that is installed with this device's library, if it is there.
    pub fn of(device: cl_device_id) -> Option<Self> {
        let library = library_of(device)?.canonicalize().ok()?;
        let read = |prefix: &Path| {
            std::fs::read_to_string(prefix.join("share/pocl/include/opencl-c.h")).ok()
        };
        library.ancestors().find_map(read).map(Self)
    }

    /// A name keeps all its overloads or none. So a name that only a macro puts together fails the
    /// build, and is never given another meaning.
    pub fn put_before(&self, source: &str) -> String {
        let words: HashSet<_> = source.split(|own| !is_in_name(own)).collect();
        let is_needed = |line: &&str| {
            !line.starts_with("#include") && declared(line).is_none_or(|name| words.contains(name))
        };
        let kept = Vec::from_iter(self.0.lines().filter(is_needed)).join("\n");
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
            Header(header.to_owned()).put_before("x = min(a,b)"),
            "#undef _OPENCL_H_\n#if A\nint __ovld min (int, int);\nfloat __ovld min(float, float);\n#endif\n\
             int __ovld cut(int,\n    int);\nint\n__ovld late(int);\nint printf(const char *, ...);\n\
             #line 1\nx = min(a,b)"
        );
    }
}
