//! A guess as a file of its own.

use std::path::{Path, PathBuf};

use lanescope_text::Draft;

use super::proposal::quoted;
use crate::Error;

/// The text for a launch file at `output`, whose `source` leads from there to the kernel's file.
pub fn saved_at(draft: &Draft, kernel_file: &Path, output: &Path) -> Result<String, Error> {
    let folder = |file: &Path| {
        let found = file.with_file_name(".").canonicalize();
        found
            .map_err(|cause| Error(format!("cannot use the folder of {}: {cause}", file.display())))
    };
    let (from, to) = (folder(output)?, folder(kernel_file)?);
    let shared = from.iter().zip(&to).take_while(|(a, b)| a == b).count();
    let mut path = PathBuf::from_iter(from.iter().skip(shared).map(|_| ".."));
    path.extend(to.iter().skip(shared).chain(kernel_file.file_name()));
    let mut draft = draft.clone();
    for source in draft.guesses.iter_mut().filter(|own| own.table.is_empty() && own.key == "source")
    {
        source.value = quoted(&path.to_string_lossy());
    }
    Ok(draft.to_toml())
}
