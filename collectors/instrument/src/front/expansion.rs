//! Reads what clang's preprocessor prints.
//!
//! `clang -E` has the pragmas and definitions but loses positions; `-dump-tokens` has positions
//! only. Both list the same tokens, so they are read side by side.

use std::path::Path;

use lanescope_trace::Location;

use super::clang::text;
use super::sources::Sources;
use super::tokens::Token;
use crate::Error;

/// A `#define` or `#undef` line, and the index of the token that follows it.
pub type Definition = (usize, String);

/// Reads `# 12 "file" flags`, undoing the C escapes in the name.
pub fn line_marker(line: &str) -> Option<(u32, String)> {
    let (number, rest) = line.strip_prefix("# ")?.split_once(" \"")?;
    let mut rest = rest.rsplit_once('"')?.0.as_bytes();
    let mut name = Vec::new();
    while !rest.is_empty() {
        let (byte, length) = match *rest {
            [b'\\', a @ b'0'..=b'3', b, c, ..] => ((a & 3) << 6 | (b & 7) << 3 | c & 7, 4),
            [b'\\', escaped, ..] => (escaped, 2),
            _ => (rest[0], 1),
        };
        name.push(byte);
        rest = &rest[length..];
    }
    Some((number.parse().ok()?, text(&name)))
}

/// A spelling, a file, a line and a column.
type Dumped<'a> = (&'a str, &'a str, u32, u32);

/// Reads `KIND 'SPELLING'<tab>FLAGS<tab>Loc=<FILE:LINE:COLUMN <Spelling=…>>`, and gives the rest.
fn dumped_token(dump: &str) -> Option<(Dumped<'_>, &str)> {
    let (spelling, rest) = dump.split_once(" '")?.1.split_once("'\t")?;
    let (place, rest) = rest.split_once("\tLoc=<")?.1.split_once(">\n")?;
    let mut parts = place.split(" <Spelling=").next()?.rsplitn(3, ':');
    let (column, line) = (parts.next()?.parse().ok()?, parts.next()?.parse().ok()?);
    Some(((spelling, parts.next()?, line, column), rest))
}

pub fn align(
    expanded: &str,
    mut dump: &str,
    sources: &mut Sources,
    folder: &Path,
) -> Result<(Vec<Token>, Vec<Definition>), Error> {
    let (mut tokens, mut definitions, mut pragmas) = (Vec::new(), Vec::new(), Vec::new());
    let (mut here, mut built_in) = (Location::default(), false);
    for line in expanded.lines() {
        let mut rest = line.trim_start();
        if let Some((number, name)) = line_marker(line) {
            here = Location { file: sources.id(&name, folder), line: number, column: 1 };
            built_in = name == "<built-in>";
            continue;
        } else if rest.starts_with("#pragma") {
            pragmas.push((rest.to_owned(), here));
        } else if rest.starts_with('#') {
            definitions.extend((!built_in).then(|| (tokens.len(), rest.to_owned())));
        } else {
            let mut spaced = true;
            while !rest.is_empty() {
                let lost = || Error::Clang(format!("its tokens differ from its text at `{line}`"));
                let ((spelling, file, line, column), more) = dumped_token(dump).ok_or_else(lost)?;
                let (own, after) = rest.split_at_checked(spelling.len()).ok_or_else(lost)?;
                tokens.push(Token {
                    text: own.to_owned(),
                    at: Location { file: sources.id(file, folder), line, column },
                    spaced,
                    pragmas: std::mem::take(&mut pragmas),
                });
                (dump, rest) = (more, after.trim_start());
                spaced = rest.len() < after.len();
            }
        }
        here.line = here.line.saturating_add(1);
    }
    // An empty last token carries the pragmas at the end of the file.
    tokens.push(Token { pragmas, at: here, ..Token::default() });
    Ok((tokens, definitions))
}
