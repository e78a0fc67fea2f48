//! A launch file that was guessed from a kernel, with the reason for each line.

use std::fmt::Write;

/// One line of the file.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Guess {
    /// Such as `args`. Empty at the top level.
    pub table: &'static str,
    /// This and the value are written as TOML has them.
    pub key: String,
    pub value: String,
    /// Empty for what is known, and not guessed.
    pub why: String,
    /// Whether the user has changed the value.
    pub is_edited: bool,
}

impl Guess {
    pub fn new(table: &'static str, key: &str, value: String, why: &str) -> Self {
        Self { table, key: key.to_owned(), value, why: why.to_owned(), is_edited: false }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Draft {
    pub kernel: String,
    /// All that the file defines.
    pub kernels: Vec<String>,
    /// In the order of the file.
    pub guesses: Vec<Guess>,
    /// What the source alone suggested. While that stays the same, no new trial runs are needed.
    pub basis: String,
}

impl Draft {
    pub fn to_toml(&self) -> String {
        let mut text = String::new();
        let mut current = "";
        for Guess { table, key, value, why, is_edited } in &self.guesses {
            if *table != std::mem::replace(&mut current, table) {
                let _ = writeln!(text, "\n[{table}]");
            }
            let line = format!("{key} = {value}");
            let _ = match why.is_empty() || *is_edited {
                true => writeln!(text, "{line}"),
                false => writeln!(text, "{line:<28} # {why}"),
            };
        }
        text
    }

    pub fn value(&self, table: &str, key: &str) -> Option<&str> {
        let found = self.guesses.iter().find(|own| own.table == table && own.key == key);
        found.map(|guess| guess.value.as_str())
    }

    /// Takes over the values that the user changed in `earlier`, where their keys are still there.
    pub fn keep_edits(&mut self, earlier: &Self) {
        for edited in earlier.guesses.iter().filter(|own| own.is_edited) {
            let same = |own: &&mut Guess| own.table == edited.table && own.key == edited.key;
            self.guesses.iter_mut().filter(same).for_each(|own| own.clone_from(edited));
        }
    }
}
