//! `#pragma lanescope` lines: their syntax, and how they get past clang's parser.
//!
//! Pragmas never reach the syntax tree. Those that describe a statement are noted by its first
//! token. Those with expressions become *markers*, `if (0) { (a); (b); } else …`, so that clang
//! gives the expressions types.

use std::collections::{HashMap, HashSet};

use lanescope_trace::Location;

use super::lexer::lex;
use super::preprocess::{Definition, Sources};
use super::tokens::{Token, nesting};
use crate::{Categories, Error};

const NAMES: [&str; 7] = ["record", "watch", "snapshot", "phase", "assert", "shape", "allow"];
const CATEGORIES: [&str; 5] = ["local", "global", "constant", "branches", "none"];
const FINDINGS: [&str; 8] = [
    "bank-conflict",
    "uncoalesced",
    "divergence",
    "race",
    "out-of-bounds",
    "barrier-divergence",
    "uninitialized-read",
    "assertion",
];

#[derive(Default)]
pub struct Annotations {
    /// By the first token of the statement, or the opening brace of the function.
    pub scopes: HashMap<usize, Scope>,
    /// By the marker's `if`.
    pub markers: HashMap<usize, Marker>,
}

#[derive(Clone, Debug, Default)]
pub struct Scope {
    pub record: Option<Categories>,
    /// Whether the `record` has a `when`.
    pub gated: bool,
    pub phase: Option<String>,
    pub allowed: Vec<String>,
    pub at: Location,
}

pub struct Marker {
    pub kind: MarkerKind,
    /// Whether the first expression is that of a `when`.
    pub conditional: bool,
    /// The other expressions, as the user wrote them.
    pub labels: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum MarkerKind {
    Watch,
    Snapshot,
    Assert,
    Shape,
    /// The `when` of a `record` on the statement that follows.
    Gate,
    /// The same for a function, at the start of its body.
    FunctionGate,
}

/// Expands the macros in a text that starts with their definitions.
type Expand<'a> = &'a dyn Fn(&str) -> Result<String, Error>;

/// Takes our pragmas off the tokens, and adds the markers.
pub fn extract(
    mut tokens: Vec<Token>,
    definitions: &[Definition],
    sources: &Sources,
    expand: impl Fn(&str) -> Result<String, Error>,
) -> Result<(Vec<Token>, Annotations), Error> {
    let mut pragmas = Vec::new();
    for (index, token) in tokens.iter_mut().enumerate() {
        let ours = |(text, _): &mut (String, Location)| {
            lex(text).nth(2).is_some_and(|word| {
                strsim::damerau_levenshtein(&word.to_lowercase(), "lanescope") <= 2
            })
        };
        for (text, at) in token.pragmas.extract_if(.., ours) {
            let fail = |(word, message): (&str, String)| mistake(sources, at, word, &message);
            pragmas.push((index, Pragma::parse(&text, at).map_err(fail)?));
        }
    }
    expand_macros(&mut pragmas, definitions, &expand)?;

    let mut pragmas = pragmas.into_iter().peekable();
    let (mut out, mut annotations) = (Vec::<Token>::new(), Annotations::default());
    let (mut depth, mut waiting) = (0, Vec::new());
    for (index, token) in tokens.into_iter().enumerate() {
        waiting.extend(std::iter::from_fn(|| pragmas.next_if(|(before, _)| *before == index)));
        let previous = out.last().map_or("", |token| &token.text);
        let opens_function = depth == 0 && token.text == "{" && previous == ")";
        let outside = depth == 0 || (token.text != "{" && !waiting.is_empty() && in_header(&out));
        depth += nesting(&token.text);
        if waiting.is_empty() || (outside && !opens_function && !["", ";"].contains(&&*token.text))
        {
            out.push(token);
            continue;
        }
        let here: Vec<_> = waiting.drain(..).map(|(_, pragma)| pragma).collect();
        let stray = match &*token.text {
            _ if outside && !opens_function => here.first(),
            "}" | "else" => here.iter().find(|pragma| pragma.describes_statement()),
            _ => None,
        };
        if let Some(pragma) = stray {
            let message = format!(
                "`{}` must come before a statement or a function's definition",
                pragma.name
            );
            return Err(mistake(sources, pragma.at, &pragma.name, &message));
        }
        // A body without braces must stay one statement: it becomes the marker's `else`.
        let is_body = !opens_function && [")", "else", "do"].contains(&previous);
        let mut token = Some(token);
        let brace = token.take_if(|_| opens_function).map(|brace| {
            out.push(brace);
            out.len() - 1
        });
        let mut markers: Vec<_> =
            here.iter().filter_map(|p| Some((p.marker(opens_function)?, p))).collect();
        markers.sort_by_key(|(marker, _)| marker.kind == MarkerKind::Gate);
        for (marker, pragma) in markers {
            annotations.markers.insert(out.len(), marker);
            out.extend(pragma.tokens(is_body, sources));
        }
        for pragma in here.iter().filter(|pragma| pragma.describes_statement()) {
            let scope = annotations.scopes.entry(brace.unwrap_or(out.len())).or_default();
            pragma
                .describe(scope)
                .map_err(|(word, message)| mistake(sources, pragma.at, word, &message))?;
        }
        out.extend(token);
    }
    Ok((out, annotations))
}

/// Whether the tokens so far end outside every brace, as in a parameter list.
fn in_header(tokens: &[Token]) -> bool {
    let count = |brace| tokens.iter().filter(|token| token.text == brace).count();
    count("{") == count("}")
}

fn mistake(sources: &Sources, mut at: Location, word: &str, message: &str) -> Error {
    let line = sources.line(at);
    let start = line.find("lanescope").map_or(0, |start| start + "lanescope".len());
    at.column = line[start..].find(word).map_or(0, |offset| start + offset) as u32 + 1;
    Error::Source(sources.diagnostic(at, "error", message))
}

/// The word to point at, and what is wrong with it.
type Mistake<'a> = (&'a str, String);

fn one_of<'a>(word: &'a str, what: &str, valid: &[&str]) -> Result<(), Mistake<'a>> {
    if valid.contains(&word) {
        return Ok(());
    }
    let nearest = valid.iter().min_by_key(|name| strsim::damerau_levenshtein(word, name));
    let (nearest, valid) = (nearest.unwrap_or(&""), valid.join(", "));
    Err((word, format!("unknown {what} `{word}`; did you mean `{nearest}`? (one of: {valid})")))
}

struct Pragma {
    name: String,
    at: Location,
    labels: Vec<String>,
    /// The labels with macros expanded.
    arguments: Vec<String>,
    when: Option<String>,
}

impl Pragma {
    fn parse(text: &str, at: Location) -> Result<Self, Mistake<'_>> {
        one_of(lex(text).nth(2).unwrap_or_default(), "pragma", &["lanescope"])?;
        let words: Vec<_> = lex(text).skip(3).collect();
        let name = words.first().copied().unwrap_or_default();
        one_of(name, "annotation", &NAMES)?;
        let (labels, rest) = arguments(text, &words)?;
        let (usage, fits) = match name {
            "record" => ("record(local, global, constant, branches)", !labels.is_empty()),
            "watch" => ("watch(value, …)", !labels.is_empty()),
            "allow" => ("allow(race, …)", !labels.is_empty()),
            "snapshot" => {
                ("snapshot(array) or snapshot(pointer, count)", matches!(labels.len(), 1 | 2))
            }
            "shape" => ("shape(buffer, width, height)", labels.len() == 3),
            "phase" => ("phase(\"name\")", labels.len() == 1),
            _ => ("assert(condition)", labels.len() == 1),
        };
        if !fits || labels.iter().any(String::is_empty) {
            return Err((name, format!("wrong arguments; write {usage}")));
        }
        let mut when = None;
        if let [word, ..] = rest {
            one_of(word, "clause", &["when"])?;
            if ["phase", "shape", "allow"].contains(&name) {
                return Err((word, format!("`{name}` takes no `when`")));
            }
            when = match arguments(text, rest)? {
                (mut condition, []) if condition.len() == 1 => condition.pop(),
                _ => return Err((word, "write when(condition), and nothing after it".into())),
            };
        }
        Ok(Self { name: name.to_owned(), at, arguments: labels.clone(), labels, when })
    }

    fn describes_statement(&self) -> bool {
        ["record", "phase", "allow"].contains(&&*self.name)
    }

    fn describe(&self, scope: &mut Scope) -> Result<(), Mistake<'_>> {
        match &*self.name {
            "record" => {
                let mut categories = scope.record.unwrap_or_default();
                for word in &self.labels {
                    one_of(word, "thing to record", &CATEGORIES)?;
                    categories = categories | Categories::named(word);
                }
                (scope.record, scope.at) = (Some(categories), self.at);
                scope.gated |= self.when.is_some();
            }
            "allow" => {
                self.labels.iter().try_for_each(|word| one_of(word, "finding", &FINDINGS))?;
                scope.allowed.extend(self.labels.iter().cloned());
            }
            _ => {
                let unquoted =
                    |_| ("phase", "write the name in quotes: phase(\"name\")".to_owned());
                scope.phase = Some(serde_json::from_str(&self.arguments[0]).map_err(unquoted)?);
            }
        }
        Ok(())
    }

    fn marker(&self, of_function: bool) -> Option<Marker> {
        let kind = match &*self.name {
            "watch" => MarkerKind::Watch,
            "snapshot" => MarkerKind::Snapshot,
            "assert" => MarkerKind::Assert,
            "shape" => MarkerKind::Shape,
            _ if self.when.is_none() => return None,
            _ if of_function => MarkerKind::FunctionGate,
            _ => MarkerKind::Gate,
        };
        Some(Marker { kind, conditional: self.when.is_some(), labels: self.labels.clone() })
    }

    fn tokens(&self, is_body: bool, sources: &Sources) -> Vec<Token> {
        let arguments = if self.describes_statement() { &[][..] } else { &self.arguments };
        let statements: String =
            self.when.iter().chain(arguments).map(|e| format!("({e});")).collect();
        let code = format!("if (0) {{ {statements} }} else {}", if is_body { "" } else { ";" });
        let column = sources.line(self.at).find(&self.name).unwrap_or(0) as u32 + 1;
        let token = |text: &str| Token {
            text: text.to_owned(),
            at: Location { column, ..self.at },
            spaced: true,
            pragmas: Vec::new(),
        };
        lex(&code).map(token).collect()
    }
}

/// Splits `name ( a , b ) rest…`. The words are slices of `text`, which keeps their spacing.
fn arguments<'a, 'w>(
    text: &'a str,
    words: &'w [&'a str],
) -> Result<(Vec<String>, &'w [&'a str]), Mistake<'a>> {
    let offset = |word: &str| word.as_ptr() as usize - text.as_ptr() as usize;
    if words.get(1) != Some(&"(") {
        return Err((words[0], format!("expected `(` after `{}`", words[0])));
    }
    let (mut found, mut start, mut depth) = (Vec::new(), offset(words[1]) + 1, 0);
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

/// `clang -E` leaves pragmas as they are, so their expressions go through it again, each after
/// the definitions that were in force at its place.
fn expand_macros(
    pragmas: &mut [(usize, Pragma)],
    definitions: &[Definition],
    expand: Expand,
) -> Result<(), Error> {
    const SEPARATOR: &str = "__lanescope_expression__";
    let macros: HashSet<_> = definitions.iter().filter_map(|(_, line)| lex(line).nth(2)).collect();
    let mut definitions = definitions.iter().peekable();
    let (mut input, mut expressions) = (String::new(), Vec::new());
    for (before, pragma) in pragmas {
        while let Some((_, line)) = definitions.next_if(|(token, _)| token <= before) {
            input += &format!("{line}\n");
        }
        for expression in pragma.arguments.iter_mut().chain(&mut pragma.when) {
            if lex(expression).any(|word| macros.contains(word)) {
                input += &format!("{SEPARATOR} {expression}\n");
                expressions.push(expression);
            }
        }
    }
    if !expressions.is_empty() {
        let output = expand(&input)?.replace('\n', " ");
        for (expression, expanded) in expressions.into_iter().zip(output.split(SEPARATOR).skip(1)) {
            *expression = expanded.trim().to_owned();
        }
    }
    Ok(())
}
