//! What it takes to record a launch again.

use std::cmp::Reverse;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Recipe {
    /// The launch file. For a guessed launch, it is the kernel's file. Other paths are relative to it.
    pub file: PathBuf,
    /// The launch file's text. None to read `file`.
    pub text: Option<String>,
    pub variant: Option<String>,
    /// Names and values that override the file's.
    pub sets: Vec<(String, String)>,
    pub watches: Vec<Watch>,
}

impl Recipe {
    pub fn new(file: PathBuf) -> Self {
        Self { file, ..Self::default() }
    }
}

/// A `watch` annotation that is not in the kernel's file. It applies after a line.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Watch {
    pub line: u32,
    /// That line's text, by which it is found again after an edit.
    pub after: String,
    pub expression: String,
}

impl Watch {
    pub fn new(line: u32, after: &str, expression: &str) -> Self {
        Self { line, after: after.trim().to_owned(), expression: expression.trim().to_owned() }
    }

    /// The line of `source` that it now belongs to: the nearest with the same text. If that line was edited, it
    /// is the one that begins most like it, with at least half of it or all up to its `=`.
    pub fn line_in(&self, source: &str) -> Option<u32> {
        let least = self
            .after
            .find(" = ")
            .map_or(usize::MAX, |at| at + 3)
            .min(self.after.len().div_ceil(2));
        let likeness = |text: &str| match text == self.after {
            true => usize::MAX,
            false => text.bytes().zip(self.after.bytes()).take_while(|(a, b)| a == b).count(),
        };
        let lines = (1u32..).zip(source.lines()).map(|(line, text)| (line, likeness(text.trim())));
        let alike = lines.filter(|&(_, likeness)| likeness >= least);
        Some(alike.min_by_key(|&(line, likeness)| (Reverse(likeness), line.abs_diff(self.line)))?.0)
    }
}
