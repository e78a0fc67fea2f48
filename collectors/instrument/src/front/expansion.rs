//! Reads what clang's preprocessor prints.
//!
//! `clang -E` has the pragmas and definitions but loses positions; `-dump-tokens` has positions
//! only. Both list the same tokens, so they are read side by side.

use std::path::Path;
use std::process::Output;
use std::sync::mpsc;

use lanescope_trace::Location;

use super::clang::{Clang, text};
use super::oversize;
use super::sources::Sources;
use super::token_dump::{DumpedToken, TokenDump, unescape};
use super::tokens::Token;
use crate::Error;

/// A `#define` or `#undef` line, and the index of the token that follows it.
pub type Definition = (usize, String);

/// Runs clang for both, side by side. The tokens are in the second's standard error. `kernel` is the one to be
/// recorded, if that is known.
pub fn expand(
    clang: &Clang,
    folder: &Path,
    flags: &[&str],
    input: &str,
    kernel: Option<&str>,
) -> Result<[Output; 2], Error> {
    let (sender, verdicts) = mpsc::channel();
    std::thread::scope(|scope| {
        let dump = scope.spawn(move || {
            let flags = [flags, &["-fsyntax-only", "-Xclang", "-dump-tokens"]].concat();
            // It is slow enough to be worth stopping.
            clang.run_with(folder, &flags, input, |_| verdicts.recv().unwrap_or(Ok(Vec::new())))
        });
        let expanded = clang.run(folder, &[flags, &["-E", "-dD"]].concat(), input);
        let verdict =
            expanded.iter().try_for_each(|own| oversize::check(&text(&own.stdout), kernel));
        let _ = sender.send(verdict.map(|()| Vec::new()));
        Ok([expanded?, dump.join().expect("running clang does not panic")?])
    })
}

/// Reads `# 12 "file" flags`.
pub fn line_marker(line: &str) -> Option<(u32, String)> {
    let (number, rest) = line.strip_prefix("# ")?.split_once(" \"")?;
    Some((number.parse().ok()?, text(&unescape(rest.rsplit_once('"')?.0))))
}

/// The major version of the clang that printed `expanded`.
pub fn clang_major(expanded: &str) -> Option<u32> {
    expanded.lines().find_map(|line| line.strip_prefix("#define __clang_major__ ")?.parse().ok())
}

pub fn read_tokens(
    expanded: &str,
    dump: &str,
    sources: &mut Sources,
    folder: &Path,
) -> Result<(Vec<Token>, Vec<Definition>), Error> {
    let mut tokens = Vec::new();
    let mut definitions = Vec::new();
    let mut pragmas = Vec::new();
    let mut here = Location::default();
    let mut built_in = false;
    let mut dump = TokenDump::new(dump);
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
                let DumpedToken { length, file, line, column } = dump.next().ok_or_else(lost)?;
                let (own, after) = rest.split_at_checked(length).ok_or_else(lost)?;
                tokens.push(Token {
                    text: own.to_owned(),
                    at: Location { file: sources.id(file, folder), line, column },
                    spaced,
                    pragmas: std::mem::take(&mut pragmas),
                });
                rest = after.trim_start();
                spaced = rest.len() < after.len();
            }
        }
        here.line = here.line.saturating_add(1);
    }
    // An empty last token carries the pragmas at the end of the file.
    tokens.push(Token { pragmas, at: here, ..Token::default() });
    Ok((tokens, definitions))
}
