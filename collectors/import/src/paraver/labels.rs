//! The names of states and events from the `.pcf` file, and of threads from the `.row` file.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashMap;
use lanescope_trace::timeline::CommandKind;

use crate::builder::Builder;
use crate::error::FileProblem;
use crate::source::Source;

pub const RUNNING: u64 = 1;
pub const NOT_CREATED: u64 = 2;
/// The states that count as waiting: for a message, a blocking send, a barrier, a wait, a block, a
/// collective and a send-receive.
const WAITING: [u64; 7] = [3, 4, 5, 8, 9, 13, 16];

#[derive(Default)]
pub struct Labels {
    states: HashMap<u64, Arc<str>>,
    /// For each type of event, an index into `values`. Several types may share a list.
    types: HashMap<u64, usize>,
    values: Vec<HashMap<u64, Arc<str>>>,
    /// The first word of each type's name.
    type_names: HashMap<u64, String>,
    threads: Vec<String>,
}

enum Section {
    States,
    Types,
    Values,
    Other,
}

fn each_line(path: &Path, mut take: impl FnMut(&str)) -> Result<(), FileProblem> {
    let mut read = || {
        let mut source = Source::open(path)?;
        let mut buffer = Vec::new();
        while let Some(line) = source.line(&mut buffer)? {
            take(line);
        }
        Ok(())
    };
    read().map_err(|problem: FileProblem| FileProblem::Elsewhere(problem.at(path)))
}

/// The number that a line starts with, and the rest.
fn numbered(line: &str) -> Option<(u64, &str)> {
    let (number, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
    Some((number.parse().ok()?, rest.trim_start()))
}

impl Labels {
    /// Reads the `.pcf` and the `.row`, where they exist.
    pub fn read(companions: &[PathBuf], out: &mut Builder) -> Result<Self, FileProblem> {
        let mut labels = Self::default();
        let existing = |at: usize| companions.get(at).filter(|path| path.exists());
        if let Some(path) = existing(0) {
            labels.read_pcf(path)?;
        }
        if labels.states.is_empty() && labels.types.is_empty() {
            out.note("There is no .pcf file with names beside it, so states and kernels have only numbers.");
        }
        if let Some(path) = existing(1) {
            let mut in_threads = false;
            each_line(path, |line| match line.strip_prefix("LEVEL ") {
                Some(level) => in_threads = level.trim_start().starts_with("THREAD"),
                None => labels.threads.extend(in_threads.then(|| line.to_owned())),
            })?;
        }
        if labels.threads.is_empty() {
            out.note("There is no .row file with names beside it, so a device's stream may pass for a host's thread.");
        }
        Ok(labels)
    }

    fn read_pcf(&mut self, path: &Path) -> Result<(), FileProblem> {
        let mut section = Section::Other;
        each_line(path, |line| match (numbered(line), &section) {
            (Some((state, name)), Section::States) => _ = self.states.insert(state, name.into()),
            (Some((_colour, rest)), Section::Types) => {
                self.types.extend(numbered(rest).map(|(kind, _)| (kind, self.values.len() - 1)));
                let first_word = |(kind, name): (u64, &str)| {
                    Some((kind, name.split_whitespace().next()?.to_owned()))
                };
                self.type_names.extend(numbered(rest).and_then(first_word));
            }
            (Some((value, name)), Section::Values) => {
                // Extrae follows a function's name with its signature, in brackets.
                let short = name.strip_suffix(']').and_then(|rest| rest.split_once(" ["));
                let name = short.map_or(name, |(short, _)| short).trim();
                self.values
                    .last_mut()
                    .into_iter()
                    .for_each(|list| _ = list.insert(value, name.into()));
            }
            (None, _) if line.starts_with(|c: char| c.is_ascii_uppercase()) => {
                self.values.extend((line == "EVENT_TYPE").then(HashMap::default));
                section = match line {
                    "STATES" => Section::States,
                    "EVENT_TYPE" => Section::Types,
                    "VALUES" => Section::Values,
                    _ => Section::Other,
                }
            }
            _ => {}
        })
    }

    pub fn thread(&self, row: usize) -> Option<&str> {
        self.threads.get(row).map(String::as_str)
    }

    pub fn state(&self, state: u64, out: &mut Builder) -> (Arc<str>, CommandKind) {
        let name = self.states.get(&state).cloned().unwrap_or_else(|| match state {
            RUNNING => out.shared("Running"),
            _ => out.shared(&format!("state {state}")),
        });
        (name, if WAITING.contains(&state) { CommandKind::Wait } else { CommandKind::Other })
    }

    /// Such as `PAPI_TOT_INS`.
    pub fn counter(&self, kind: u64) -> String {
        self.type_names.get(&kind).cloned().unwrap_or_else(|| format!("counter {kind}"))
    }

    pub fn value(&self, kind: u64, value: u64, out: &mut Builder) -> Arc<str> {
        let name = self.types.get(&kind).and_then(|&list| self.values[list].get(&value));
        name.cloned().unwrap_or_else(|| out.shared(&format!("{kind}:{value}")))
    }
}
