//! Finds the user's expression from the one token that clang gives as an instruction's place.

use std::ops::Range;

use lanescope_instrument::foreign::lex;
use lanescope_trace::{Location, Source};

use super::tokens::Tokens;

const KEYWORDS: [&str; 4] = ["if", "while", "for", "switch"];
const ASSIGNMENTS: [&str; 11] = ["=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>="];

/// What a line of the lowered code does at its token.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    /// An access or a call. At an assignment's operator, it is the left side.
    Operand,
    /// What a whole struct is copied from.
    Original,
    Condition,
    Select,
}

#[derive(Clone, Debug, Default)]
pub struct Place {
    pub at: Location,
    pub length: u32,
    pub text: String,
}

impl Place {
    pub fn new(tokens: &Tokens, sources: &[Source], token: usize, role: Role) -> Self {
        let span = match role {
            Role::Condition => condition(tokens, token),
            Role::Select => select(tokens, token),
            _ if tokens.text(token) == "assert" => Some(token + 2..tokens.after(token + 1) - 1),
            _ => Some(operand(tokens, token, role)),
        };
        let span = span
            .filter(|span| !span.is_empty() && span.end <= tokens.0.len())
            .unwrap_or(token..token + 1);
        let own = &tokens.0[span];
        let at = own[0].at;
        let last = own
            .iter()
            .map(|token| token.at)
            .filter(|own| (own.file, own.line) == (at.file, at.line))
            .max()
            .unwrap_or(at);
        let line =
            sources[at.file.0 as usize].text.lines().nth((at.line as usize).saturating_sub(1));
        let rest = line.and_then(|line| line.get((last.column as usize).saturating_sub(1)..));
        let mut text = String::new();
        for token in own {
            if text.len() > 80 {
                text += " …";
                break;
            }
            text += if token.spaced && !text.is_empty() { " " } else { "" };
            text += &token.text;
        }
        let length = last.column - at.column
            + rest.and_then(|rest| lex(rest).next()).map_or(1, str::len) as u32;
        Self { at, length, text }
    }

    /// The code of the line that it starts in.
    pub fn whole_line(&self, sources: &[Source]) -> Self {
        let mut lines = sources[self.at.file.0 as usize].text.lines();
        let line = lines.nth((self.at.line as usize).saturating_sub(1)).unwrap_or_default();
        let text = line.split("//").next().unwrap_or_default().trim().trim_end_matches(';');
        let column = (line.len() - line.trim_start().len()) as u32 + 1;
        Self {
            at: Location { column, ..self.at },
            length: text.len() as u32,
            text: text.to_owned(),
        }
    }
}

fn ends_operand(tokens: &Tokens, token: usize) -> bool {
    let text = tokens.text(token);
    let is_keyword = ["return", "else", "do"].contains(&text);
    let is_condition =
        || tokens.opening(token).is_some_and(|open| KEYWORDS.contains(&tokens.before(open)));
    text == "]"
        || text == ")" && !is_condition()
        || tokens.is_name(token) && !is_keyword
        || text.starts_with(|c: char| c.is_ascii_digit())
}

fn operand(tokens: &Tokens, token: usize, role: Role) -> Range<usize> {
    let text = tokens.text(token);
    let changes_left = ["++", "--"].contains(&text) && ends_operand(tokens, token.wrapping_sub(1));
    match text {
        _ if ASSIGNMENTS.contains(&text) && role == Role::Original => {
            token + 1..operand_end(tokens, token + 1)
        }
        _ if (ASSIGNMENTS.contains(&text) || changes_left) && token > 0 => {
            operand_start(tokens, token - 1)..token
        }
        "++" | "--" => token + 1..operand_end(tokens, token + 1),
        _ if [".", "->", "::"].contains(&tokens.before(token)) => {
            operand_start(tokens, token)..operand_end(tokens, token)
        }
        _ => token..operand_end(tokens, token),
    }
}

/// Of the operand that ends with this token.
fn operand_start(tokens: &Tokens, last: usize) -> usize {
    let mut start = last;
    loop {
        if [")", "]"].contains(&tokens.text(start)) {
            start = tokens.opening(start).unwrap_or(start);
            let cast = (start.saturating_sub(16)..start).find(|&own| {
                tokens.text(own).ends_with("_cast") && tokens.after_angles(own + 1) == start
            });
            if let Some(cast) = cast {
                start = cast;
            } else if start > 0 && ends_operand(tokens, start - 1) {
                start -= 1;
                continue;
            }
        }
        match tokens.before(start) {
            "." | "->" | "::" if start > 1 => start -= 2,
            ")" if tokens.before(start - 1) == "*" => start -= 1,
            "&" if tokens.before(start - 1) == ")" && tokens.before(start - 2) == "*" => start -= 2,
            "*" if !ends_operand(tokens, start.wrapping_sub(2)) => return start - 1,
            _ => return start,
        }
    }
}

/// Of the operand that starts with this token.
fn operand_end(tokens: &Tokens, mut token: usize) -> usize {
    let is_cast =
        |open: usize| tokens.text(open) == "(" && tokens.before(tokens.after(open) - 1) == "*";
    while ["*", "&"].contains(&tokens.text(token)) || is_cast(token) {
        token = tokens.after(token);
    }
    token = if tokens.text(token).ends_with("_cast") {
        tokens.after_angles(token + 1)
    } else {
        tokens.after(token)
    };
    loop {
        token = match tokens.text(token) {
            "[" | "(" => tokens.after(token),
            "." | "->" | "::" => token + 2,
            _ => return token,
        }
    }
}

/// Clang places a branch at its keyword, inside its condition, or at the end of a `do`'s body.
fn condition(tokens: &Tokens, token: usize) -> Option<Range<usize>> {
    let around = std::iter::successors(tokens.opening(token), |&open| tokens.opening(open));
    let mut around = around.take_while(|&open| tokens.text(open) != "{");
    let open = match tokens.text(token) {
        text if KEYWORDS.contains(&text) => token + 1,
        _ => around.find(|&open| KEYWORDS.contains(&tokens.before(open))).or_else(|| {
            let end =
                if tokens.text(token) == "}" { token + 1 } else { tokens.after_statement(token) };
            (tokens.text(end) == "while").then_some(end + 1)
        })?,
    };
    let semicolons = Vec::from_iter(tokens.level(open + 1).filter(|&own| tokens.text(own) == ";"));
    Some(match semicolons[..] {
        [first, second] => first + 1..second,
        _ => open + 1..tokens.after(open) - 1,
    })
}

fn select(tokens: &Tokens, token: usize) -> Option<Range<usize>> {
    let starts = std::iter::successors(Some(token), |&inner| {
        tokens.opening(inner).filter(|&open| tokens.text(open) != "{")
    });
    let mark = |start| {
        tokens
            .level(start)
            .find(|&own| ["?", ";", ","].contains(&tokens.text(own)))
            .filter(|&own| tokens.text(own) == "?")
    };
    let (mut start, end) = starts.into_iter().find_map(|start| Some((start, mark(start)?)))?;
    let bounds = ["(", "[", "{", "}", ",", ";", "?", ":", "return", ""];
    while !bounds.contains(&tokens.before(start)) && !ASSIGNMENTS.contains(&tokens.before(start)) {
        start = if [")", "]"].contains(&tokens.before(start)) {
            tokens.opening(start - 1)?
        } else {
            start - 1
        };
    }
    Some(start..end)
}
