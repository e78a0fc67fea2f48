//! Has clang parse the tokens, and maps the positions in its tree and its diagnostics back to them.

use std::collections::BTreeSet;
use std::path::Path;

use serde::Deserialize;

use super::dump;
use super::kinds::Kind;
use super::node::{JsonLocation, Node, TypeName};
use crate::Error;
use crate::front::clang::{Clang, text};
use crate::front::lexer::lex;
use crate::front::preprocess::Preprocessed;
use crate::front::tokens::{Span, Tokens};
use crate::front::types::builtin;
use crate::front::vendor;

/// Declared ahead of the program, to tell its declarations from those of clang's header.
const START: &str = "__lanescope_start__";

/// The text that clang parses, and where its tokens and lines start.
struct ClangInput {
    text: String,
    starts: Vec<usize>,
    lines: Vec<usize>,
}

impl ClangInput {
    fn new(tokens: &Tokens) -> Self {
        let mut text = format!("typedef int {START};");
        let mut starts = Vec::new();
        let mut closers: Vec<(usize, &str)> = Vec::new();
        let texts: Vec<_> = tokens.all().iter().map(|token| token.text.as_str()).collect();
        let portable = vendor::portable_assembly(&texts);
        for (index, token) in tokens.all().iter().enumerate() {
            text += &token.pragma_lines();
            text.push(if tokens.text(index.wrapping_sub(1)) == ";" { '\n' } else { ' ' });
            starts.push(text.len());
            // `as_float` and its kin are macros, and nodes inside macros lose their true ranges.
            let reinterpreted = (token.text.strip_prefix("as_"))
                .filter(|&name| builtin(name).is_some() && tokens.text(index + 1) == "(");
            if let Some(name) = reinterpreted {
                closers.push((tokens.closing_bracket(index + 1), name));
                text += "__builtin_astype";
                continue;
            }
            if let Some((_, name)) = closers.pop_if(|(closer, _)| *closer == index) {
                text += &format!(", {name}");
            }
            text += portable.get(&index).unwrap_or(&texts[index]);
        }
        let ends = text.match_indices('\n').map(|(offset, _)| offset + 1);
        Self { lines: std::iter::once(0).chain(ends).collect(), text, starts }
    }

    fn token(&self, offset: usize) -> usize {
        self.starts.partition_point(|&start| start <= offset).saturating_sub(1)
    }

    /// Rewrites a line of clang's diagnostics to point into the user's file.
    fn relocate(&self, line: &str, source: &Preprocessed) -> Option<String> {
        let mut parts = line.strip_prefix("<stdin>:")?.splitn(4, ':');
        let mut number = || parts.next()?.parse::<usize>().ok()?.checked_sub(1);
        let offset = self.lines.get(number()?)? + number()?;
        let level = parts.next()?.trim();
        let message = parts.next()?.trim();
        Some(source.sources.diagnostic(source.tokens[self.token(offset)].at, level, message))
    }
}

fn flags(language: &[String]) -> Vec<&str> {
    language.iter().map(String::as_str).chain(["-fsyntax-only", "-fbracket-depth=4096"]).collect()
}

pub fn accepts(clang: &Clang, source: &Preprocessed, language: &[String]) -> Result<bool, Error> {
    let input = ClangInput::new(&source.tokens);
    Ok(clang.run(Path::new("."), &flags(language), &input.text)?.status.success())
}

/// The top-level declarations: first those of clang's header, then the program's.
pub fn parse(
    clang: &Clang,
    source: &Preprocessed,
    language: &[String],
) -> Result<Vec<Node>, Error> {
    let input = ClangInput::new(&source.tokens);
    let flags = [flags(language), vec!["-Xclang", "-ast-dump=json"]].concat();
    let output = clang.run_with(Path::new("."), &flags, &input.text, dump::without_indentation)?;
    if !output.status.success() {
        let log = text(&output.stderr);
        let moved: Vec<_> = log.lines().filter_map(|line| input.relocate(line, source)).collect();
        return Err(Error::Source(if moved.is_empty() { log } else { moved.join("\n") }));
    }
    let mut reader = serde_json::Deserializer::from_slice(&output.stdout);
    reader.disable_recursion_limit();
    let mut unit =
        Node::deserialize(&mut reader).map_err(|error| Error::Clang(error.to_string()))?;
    if !unit.inner.iter().any(|node| &*node.name == START) {
        return Err(Error::Clang("its syntax tree lacks the program's declarations".to_owned()));
    }
    for node in unit.inner.iter_mut().skip_while(|node| &*node.name != START).skip(1) {
        node.resolve(&input, &source.tokens, 0);
    }
    tracing::debug!("kinds of node without a rule of their own: {:?}", other_kinds(&unit.inner));
    Ok(unit.inner)
}

/// With a new clang, this shows whether it has renamed a kind that matters.
fn other_kinds(declarations: &[Node]) -> BTreeSet<&str> {
    let nodes = declarations.iter().filter(|node| node.is_users).flat_map(Node::descendants);
    nodes
        .filter(|node| matches!(node.kind, Kind::Other(_)))
        .map(|node| node.kind.as_ref())
        .collect()
}

impl Node {
    fn resolve(&mut self, input: &ClangInput, tokens: &Tokens, fallback: usize) {
        let token = |place: &JsonLocation| place.offset().map(|offset| input.token(offset));
        let first = token(&self.range.begin).unwrap_or(fallback);
        let last = token(&self.range.end).unwrap_or(first).max(first);
        self.span = tokens.balanced(Span::new(first, last));
        self.name_token = token(&self.loc).unwrap_or(first);
        self.is_users = true;
        self.ty.use_standard_names();
        if let Some(offset) = self.loc.offset().filter(|_| self.is_tag()) {
            let line = input.lines.partition_point(|&start| start <= offset);
            self.position = format!("{line}:{}", offset - input.lines[line - 1] + 1).into();
        }
        self.inner.retain(|child| !child.kind.is_comment());
        self.inner.iter_mut().for_each(|child| child.resolve(input, tokens, first));
        self.include_callee(tokens);
    }

    /// Clang rebuilds calls of some built-ins, such as `to_global`, with a callee that has no place.
    /// The call, and each expression that starts with it, then seems to start at its first argument.
    fn include_callee(&mut self, tokens: &Tokens) {
        if self.is(Kind::CallExpr)
            && self.inner.len() > 1
            && self.inner[0].range.begin.offset().is_none()
        {
            let name = self.inner[1].span.first.saturating_sub(2);
            self.inner[0].move_to(name);
        }
        if let Some(start) = self.inner.first().map(|child| child.span.first)
            && self.is_expression()
            && start < self.span.first
            && self.inner[0].is_expression()
        {
            self.span = tokens.balanced(Span::new(start, self.span.last));
        }
    }

    fn move_to(&mut self, token: usize) {
        self.span = Span::new(token, token);
        self.inner.iter_mut().for_each(|child| child.move_to(token));
    }
}

impl TypeName {
    /// From version 22 on, clang prints its own names for these types, which are not valid code.
    fn use_standard_names(&mut self) {
        for (own, standard) in
            [("__size_t", "size_t"), ("__signed_size_t", "ptrdiff_t"), ("__ptrdiff_t", "ptrdiff_t")]
        {
            for name in [&mut self.qual_type, &mut self.desugared_qual_type] {
                if name.contains(own) && lex(name).any(|word| word == own) {
                    *name = name.replace(own, standard).into();
                }
            }
        }
    }
}
