//! The text of the user's files, and messages that point into it.

use std::path::Path;

use lanescope_trace::{FileId, Location, Source};

use crate::Error;

fn read(path: &Path) -> Result<String, Error> {
    let bytes = std::fs::read(path).map_err(|cause| Error::Read { path: path.into(), cause })?;
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}

/// The files that tokens came from, the kernel's own first, and where each one's lines start.
pub struct Sources(pub Vec<Source>, Vec<Vec<usize>>);

impl Sources {
    pub fn new(path: &Path, folder: &Path) -> Result<Self, Error> {
        let name = path.to_string_lossy().into_owned();
        let text = read(&folder.join(path))?;
        Ok(Self::of([Source::new(name, text)]))
    }

    pub fn of(files: impl IntoIterator<Item = Source>) -> Self {
        let mut sources = Self(Vec::new(), Vec::new());
        for source in files {
            sources.add(source);
        }
        sources
    }

    fn add(&mut self, source: Source) -> usize {
        let later = source.text.match_indices('\n').map(|(end, _)| end + 1);
        self.1.push(std::iter::once(0).chain(later).collect());
        self.0.push(source);
        self.0.len() - 1
    }

    /// Reads the file the first time that it is named.
    pub fn id(&mut self, name: &str, folder: &Path) -> FileId {
        let name = name.trim_start_matches("./");
        let known = self.0.iter().position(|source| source.name.trim_start_matches("./") == name);
        let index = known.or(name.starts_with('<').then_some(0)).unwrap_or_else(|| {
            // A `#line` directive may name a file that does not exist.
            self.add(Source::new(name.to_owned(), read(&folder.join(name)).unwrap_or_default()))
        });
        FileId(index as u32)
    }

    pub fn line(&self, at: Location) -> &str {
        let (text, starts) = (&self.0[at.file.0 as usize].text, &self.1[at.file.0 as usize]);
        let Some(rest) = starts.get(at.line.saturating_sub(1) as usize..) else { return "" };
        let [start, end] = [0, 1].map(|index| rest.get(index).copied().unwrap_or(text.len()));
        let line = &text[start..end];
        line.strip_suffix('\n').map_or(line, |own| own.strip_suffix('\r').unwrap_or(own))
    }

    /// A message in clang's own style.
    pub fn diagnostic(&self, at: Location, level: &str, message: &str) -> String {
        let name = &self.0[at.file.0 as usize].name;
        let line = self.line(at);
        let before = line.get(..at.column.saturating_sub(1) as usize).unwrap_or_default();
        let indent: String = before.chars().map(|c| if c == '\t' { c } else { ' ' }).collect();
        format!("{name}:{}:{}: {level}: {message}\n{line}\n{indent}^", at.line, at.column)
    }
}
