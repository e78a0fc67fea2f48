//! Expands a file, with empty stand-ins for the headers that are not installed.

use std::path::Path;

use lanescope_instrument::foreign::{Expanded, Unit};
use lanescope_instrument::{Clang, Error, Request};

/// An include may start with this many `../`.
const DEPTH: usize = 8;

/// Also returns the names of the missing headers.
pub fn expand(
    clang: &Clang,
    request: &Request,
    macros: &str,
    flags: &[&str],
    kernel: &str,
) -> Result<(Expanded, Vec<String>), Error> {
    let temporary = |cause| Error::Temporary { folder: std::env::temp_dir(), cause };
    let unit = Unit::read(request, macros)?;
    let [rule, _] = unit.preprocess(clang, &[flags, &["-M", "-MG"]].concat())?;
    // In a rule for make, a space in a name has a backslash before it.
    let rule = rule.replace("\\ ", "\0");
    let names = rule
        .split_whitespace()
        .skip(1)
        .filter(|&word| word != "\\")
        .map(|word| word.replace('\0', " "));
    let missing =
        Vec::from_iter(names.filter(|name| name != "-" && !request.folder.join(name).exists()));
    let root = tempfile::tempdir().map_err(temporary)?;
    let folder = root.path().join("in/".repeat(DEPTH));
    std::fs::create_dir_all(&folder).map_err(temporary)?;
    let stays_inside =
        |name: &&String| Path::new(name).is_relative() && name.matches("..").count() <= DEPTH;
    for file in missing.iter().filter(stays_inside).map(|name| folder.join(name)) {
        file.parent()
            .map_or(Ok(()), std::fs::create_dir_all)
            .and_then(|()| std::fs::write(&file, ""))
            .map_err(temporary)?;
    }
    let mut expanded =
        unit.expand(clang, &[flags, &["-idirafter", &folder.to_string_lossy()]].concat(), kernel)?;
    expanded
        .sources
        .iter_mut()
        .filter(|source| Path::new(&source.name).starts_with(root.path()))
        .for_each(|source| source.name.clear());
    Ok((expanded, missing))
}
