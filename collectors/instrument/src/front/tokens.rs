//! The expanded program, token by token.

use std::ops::Index;

use lanescope_trace::Location;

use super::lexer::lex;

#[derive(Clone, Debug, Default)]
pub struct Token {
    pub text: String,
    /// For a token from a macro, where the macro was used.
    pub at: Location,
    /// Whether white space comes before it.
    pub spaced: bool,
    /// The `#pragma` lines just before it.
    pub pragmas: Vec<(String, Location)>,
}

impl Token {
    /// The pragmas that a compiler must see before it.
    pub fn pragma_lines(&self) -> String {
        let kept = self.pragmas.iter().filter(|(pragma, _)| !is_loop_hint(pragma));
        kept.map(|(pragma, _)| format!("\n{pragma}\n")).collect()
    }
}

/// Loop hints change no result, may name macros, and slow the build of instrumented code.
fn is_loop_hint(pragma: &str) -> bool {
    let words: Vec<_> = lex(pragma).skip(2).take(2).collect();
    matches!(words[..], ["unroll" | "nounroll", ..] | ["clang", "loop"] | ["GCC", "unroll"])
}

/// The tokens from `first` to `last`, both included.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Span {
    pub first: usize,
    pub last: usize,
}

impl Span {
    pub fn new(first: usize, last: usize) -> Self {
        Self { first, last }
    }

    pub fn contains(self, token: usize) -> bool {
        (self.first..=self.last).contains(&token)
    }
}

pub struct Tokens {
    list: Vec<Token>,
    /// How many brackets of any kind are open before each token, and after the last.
    depth: Vec<i32>,
}

impl Tokens {
    pub fn new(list: Vec<Token>) -> Self {
        let after = list.iter().scan(0, |depth, token| {
            *depth += nesting(&token.text);
            Some(*depth)
        });
        Self { depth: std::iter::once(0).chain(after).collect(), list }
    }

    pub fn all(&self) -> &[Token] {
        &self.list
    }

    /// The span of the whole program.
    pub fn whole(&self) -> Span {
        Span::new(0, self.list.len() - 1)
    }

    /// A token's text, or "" past the end.
    pub fn text(&self, token: usize) -> &str {
        self.list.get(token).map_or("", |token| &token.text)
    }

    /// The bracket that closes the one at `open`.
    pub fn closing_bracket(&self, open: usize) -> usize {
        self.balanced(Span::new(open, open)).last
    }

    /// Extends a span until its brackets are closed. Clang's range for a vector splat,
    /// `(float4)(x)`, stops before the last one.
    pub fn balanced(&self, mut span: Span) -> Span {
        while span.last + 1 < self.list.len() && self.depth[span.last + 1] > self.depth[span.first]
        {
            span.last += 1;
        }
        span
    }

    /// The first token from `start` on that has this text and is not inside further brackets.
    pub fn next(&self, start: usize, text: &str) -> Option<usize> {
        (start..self.list.len())
            .find(|&token| self.depth[token] <= self.depth[start] && self.text(token) == text)
    }

    /// The comma or semicolon that ends the declaration of the variable with this name.
    pub fn declarator_end(&self, name: usize) -> usize {
        let ends = |&token: &usize| {
            self.depth[token] <= self.depth[name] && [",", ";"].contains(&self.text(token))
        };
        (name..self.list.len()).find(ends).expect("a declaration ends")
    }

    /// A span's text with the user's spacing, cut short if it is long.
    pub fn label(&self, span: Span) -> String {
        let mut label = String::new();
        for token in &self.list[span.first..=span.last] {
            if label.len() > 80 {
                return label + " …";
            }
            if token.spaced && !label.is_empty() {
                label.push(' ');
            }
            label += &token.text;
        }
        label
    }
}

impl Index<usize> for Tokens {
    type Output = Token;

    fn index(&self, token: usize) -> &Token {
        &self.list[token]
    }
}

/// 1 for an opening bracket, -1 for a closing one.
pub fn nesting(text: &str) -> i32 {
    match text {
        "(" | "[" | "{" => 1,
        ")" | "]" | "}" => -1,
        _ => 0,
    }
}
