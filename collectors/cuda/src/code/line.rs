//! One statement of OpenCL C, in which variables can still be replaced.

use crate::flat::Effect;
use crate::front::Role;
use crate::refusal::At;
use crate::tree::Node;

pub type Lines = Vec<Node<Line, Code>>;

#[derive(Clone, Debug)]
pub enum Piece {
    Text(String),
    Variable(usize),
}

#[derive(Clone, Debug, Default)]
pub struct Code(pub Vec<Piece>);

#[derive(Clone, Debug)]
pub struct Line {
    pub target: Option<usize>,
    pub code: Code,
    pub effect: Effect,
    pub at: At,
    pub role: Role,
}

impl Code {
    pub fn text(text: impl Into<String>) -> Self {
        Self(vec![Piece::Text(text.into())])
    }

    pub fn variable(variable: usize) -> Self {
        Self(vec![Piece::Variable(variable)])
    }

    /// `$0` in the template stands for the first argument. Each must bind as tightly as a name does.
    pub fn new(template: &str, arguments: &[&Self]) -> Self {
        let mut parts = template.split('$');
        let mut code = Self::text(parts.next().unwrap_or_default());
        for part in parts {
            let (digits, rest) =
                part.split_at(part.find(|c: char| !c.is_ascii_digit()).unwrap_or(part.len()));
            code.0.extend(
                digits
                    .parse()
                    .ok()
                    .and_then(|index: usize| arguments.get(index))
                    .into_iter()
                    .flat_map(|own| own.0.clone()),
            );
            code.0.push(Piece::Text(rest.to_owned()));
        }
        code.0.retain(|piece| !matches!(piece, Piece::Text(text) if text.is_empty()));
        code
    }

    /// As [`Self::new`] with one argument, in brackets.
    pub fn within(&self, template: &str) -> Self {
        Self::new(&format!("({template})"), &[self])
    }

    /// The variable, if it is nothing else.
    pub fn as_variable(&self) -> Option<usize> {
        if let [Piece::Variable(variable)] = self.0[..] { Some(variable) } else { None }
    }

    pub fn variables(&self) -> impl Iterator<Item = usize> {
        self.0.iter().filter_map(|piece| {
            if let Piece::Variable(variable) = piece { Some(*variable) } else { None }
        })
    }
}

impl std::fmt::Display for Code {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.iter().try_for_each(|piece| match piece {
            Piece::Text(text) => f.write_str(text),
            Piece::Variable(variable) => write!(f, "v{variable}"),
        })
    }
}
