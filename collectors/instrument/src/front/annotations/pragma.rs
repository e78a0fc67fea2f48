//! One `#pragma lanescope` line: its syntax, and what it asks for.

use lanescope_text::{did_you_mean, edit_distance};
use lanescope_trace::Location;
use strum::VariantNames;

use super::table::{Allowed, Marker, MarkerKind, Scope};
use crate::front::lexer::{lex, string_value};
use crate::front::sources::Sources;
use crate::front::tokens::{Token, nesting};
use crate::{Categories, Error};

const CATEGORIES: [&str; 5] = ["local", "global", "constant", "branches", "none"];

/// The word after `#pragma lanescope`.
#[derive(Clone, Copy, strum::Display, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "lowercase")]
pub enum Name {
    Record,
    Watch,
    Snapshot,
    Phase,
    Assert,
    Shape,
    Allow,
}

pub fn error_at_word(sources: &Sources, mut at: Location, word: &str, message: &str) -> Error {
    let line = sources.line(at);
    let start = line.find("lanescope").map_or(0, |start| start + "lanescope".len());
    at.column = line[start..].find(word).map_or(0, |offset| start + offset) as u32 + 1;
    Error::Source(sources.diagnostic(at, "error", message))
}

/// The word to point at, and what is wrong with it.
type Mistake<'a> = (&'a str, String);

fn misspelt<'a>(word: &'a str, what: &str, valid: &[&str]) -> Mistake<'a> {
    let hint = did_you_mean(word, valid.iter().copied());
    (word, format!("unknown {what} `{word}`{hint} (one of: {})", valid.join(", ")))
}

pub fn check_spelling<'a>(word: &'a str, what: &str, valid: &[&str]) -> Result<(), Mistake<'a>> {
    if valid.contains(&word) { Ok(()) } else { Err(misspelt(word, what, valid)) }
}

pub struct Pragma {
    pub name: Name,
    pub at: Location,
    /// The arguments as the user wrote them.
    labels: Vec<String>,
    /// The arguments with macros expanded.
    arguments: Vec<String>,
    when: Option<String>,
}

impl Pragma {
    /// Whether it is a `#pragma lanescope`. A near misspelling counts too, so that [`Self::parse`]
    /// can report it.
    pub fn is_ours(text: &str) -> bool {
        let is_near = |word: &str| edit_distance(word, "lanescope") <= 2;
        lex(text).nth(2).is_some_and(is_near)
    }

    pub fn parse(text: &str, at: Location) -> Result<Self, Mistake<'_>> {
        check_spelling(lex(text).nth(2).unwrap_or_default(), "pragma", &["lanescope"])?;
        let words: Vec<_> = lex(text).skip(3).collect();
        let spelling = words.first().copied().unwrap_or_default();
        let name =
            spelling.parse().map_err(|_| misspelt(spelling, "annotation", Name::VARIANTS))?;
        let (labels, rest) = arguments(text, &words)?;
        let (usage, fits) = match name {
            Name::Record => ("record(local, global, constant, branches)", !labels.is_empty()),
            Name::Watch => ("watch(value, …)", !labels.is_empty()),
            Name::Allow => ("allow(race, …)", !labels.is_empty()),
            Name::Snapshot => {
                ("snapshot(array) or snapshot(pointer, count)", matches!(labels.len(), 1 | 2))
            }
            Name::Shape => ("shape(buffer, width, height)", labels.len() == 3),
            Name::Phase => ("phase(\"name\")", labels.len() == 1),
            Name::Assert => ("assert(condition)", labels.len() == 1),
        };
        if !fits || labels.iter().any(String::is_empty) {
            return Err((spelling, format!("wrong arguments; write {usage}")));
        }
        let mut when = None;
        if let [word, ..] = rest {
            check_spelling(word, "clause", &["when"])?;
            if matches!(name, Name::Phase | Name::Shape | Name::Allow) {
                return Err((word, format!("`{name}` takes no `when`")));
            }
            when = match arguments(text, rest)? {
                (mut condition, []) if condition.len() == 1 => condition.pop(),
                _ => return Err((word, "write when(condition), and nothing after it".into())),
            };
        }
        Ok(Self { name, at, arguments: labels.clone(), labels, when })
    }

    /// The texts in which macros must be expanded.
    pub fn expressions(&mut self) -> impl Iterator<Item = &mut String> {
        self.arguments.iter_mut().chain(&mut self.when)
    }

    pub fn describes_statement(&self) -> bool {
        matches!(self.name, Name::Record | Name::Phase | Name::Allow)
    }

    pub fn describe(&self, scope: &mut Scope) -> Result<(), Mistake<'_>> {
        match self.name {
            Name::Record => {
                let mut categories = scope.record.unwrap_or_default();
                for word in &self.labels {
                    check_spelling(word, "thing to record", &CATEGORIES)?;
                    categories = categories | Categories::named(word);
                }
                scope.record = Some(categories);
                scope.at = self.at;
                scope.gated |= self.when.is_some();
            }
            Name::Allow => {
                let allowed = |kind: &String| Allowed { kind: kind.clone(), at: self.at };
                scope.allowed.extend(self.labels.iter().map(allowed));
            }
            _ => {
                let unquoted = || ("phase", "write the name in quotes: phase(\"name\")".to_owned());
                scope.phase = Some(string_value(&self.arguments[0]).ok_or_else(unquoted)?);
            }
        }
        Ok(())
    }

    pub fn marker(&self, of_function: bool) -> Option<Marker> {
        let kind = match self.name {
            Name::Watch => MarkerKind::Watch,
            Name::Snapshot => MarkerKind::Snapshot,
            Name::Assert => MarkerKind::Assert,
            Name::Shape => MarkerKind::Shape,
            _ if self.when.is_none() => return None,
            _ if of_function => MarkerKind::FunctionGate,
            _ => MarkerKind::Gate,
        };
        Some(Marker { kind, conditional: self.when.is_some(), labels: self.labels.clone() })
    }

    /// The tokens of its marker. `is_body` says that the next statement is a body without braces.
    pub fn tokens(&self, is_body: bool, sources: &Sources) -> Vec<Token> {
        let arguments = if self.describes_statement() { &[][..] } else { &self.arguments };
        let statements: String =
            self.when.iter().chain(arguments).map(|e| format!("({e});")).collect();
        let code = format!("if (0) {{ {statements} }} else {}", if is_body { "" } else { ";" });
        let column = sources.line(self.at).find(&self.name.to_string()).unwrap_or(0) as u32 + 1;
        let token = |text: &str| Token {
            text: text.to_owned(),
            at: Location { column, ..self.at },
            spaced: true,
            pragmas: Vec::new(),
        };
        lex(&code).map(token).collect()
    }
}

/// Splits `name ( a , b ) rest…` into the arguments and the rest. The words must be slices of
/// `text`, from which the arguments get their spacing.
fn arguments<'a, 'w>(
    text: &'a str,
    words: &'w [&'a str],
) -> Result<(Vec<String>, &'w [&'a str]), Mistake<'a>> {
    let offset = |word: &str| word.as_ptr() as usize - text.as_ptr() as usize;
    if words.get(1) != Some(&"(") {
        return Err((words[0], format!("expected `(` after `{}`", words[0])));
    }
    let mut found = Vec::new();
    let mut start = offset(words[1]) + 1;
    let mut depth = 0;
    for (index, &word) in words.iter().enumerate().skip(1) {
        depth += nesting(word);
        if depth == 0 || (depth == 1 && word == ",") {
            found.push(text[start..offset(word)].trim().to_owned());
            start = offset(word) + 1;
        }
        if depth == 0 {
            let rest = &words[index + 1..];
            return Ok((found, rest.strip_suffix(&[";"]).unwrap_or(rest)));
        }
    }
    Err((words[0], format!("the bracket after `{}` is never closed", words[0])))
}
