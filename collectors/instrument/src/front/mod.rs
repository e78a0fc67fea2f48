//! The front end. It turns a file into tokens that know their place in the user's source, and a
//! typed syntax tree over those tokens.

pub mod annotations;
pub mod ast;
pub mod clang;
mod clang_cache;
mod conditionals;
pub mod expansion;
pub mod lexer;
pub mod options;
mod oversize;
mod pragma_macros;
pub mod preprocess;
pub mod recheck;
pub mod sources;
mod token_dump;
pub mod tokens;
pub mod types;
mod vendor;

use std::time::Instant;

use crate::builtin::is_vendor_specific;
use crate::{Clang, Error, Request};
use preprocess::Preprocessed;

pub fn parse(
    clang: &Clang,
    request: &Request,
    kernel: Option<&str>,
) -> Result<(Preprocessed, Vec<ast::Node>), Error> {
    let start = Instant::now();
    let mut source = Preprocessed::new(clang, request, kernel, None)?;
    let mut tree = ast::parse(clang, &source, &source.language);
    if let Err(error @ Error::TooLarge { .. }) = tree {
        return Err(error);
    } else if let Err(error) = &tree {
        // The driver may default to a later language version than the 1.2 that was assumed, or have
        // macros of its own that no conditional names.
        let unknown = undeclared_macros(&error.to_string());
        if !source.asked_driver || !unknown.is_empty() {
            source = Preprocessed::new(clang, request, kernel, Some(&unknown))?;
            tree = ast::parse(clang, &source, &source.language);
        }
    }
    if tree.is_err() {
        // Drivers offer built-ins beyond the language version, and beyond clang's quick table of them.
        let flags = conditionals::with_every_builtin(&source.language);
        if ast::accepts(clang, &source, &flags)? {
            tree = ast::parse(clang, &source, &flags);
            source.language = flags;
        }
    }
    let tree = tree.map_err(|error| hint_at_clang(error, source.clang_major))?;
    tracing::info!(
        "parsed {} with clang {} in {:.0?}",
        request.path.display(),
        source.clang_major,
        start.elapsed()
    );
    Ok((source, tree))
}

/// Adds advice to an error about an unknown function, as the driver may have a built-in that this
/// clang lacks.
fn hint_at_clang(error: Error, version: u32) -> Error {
    let signs = ["unknown builtin", "implicit declaration of function"];
    match error {
        Error::Source(log)
            if signs.iter().any(|sign| log.contains(sign))
                || log.split("undeclared identifier '").skip(1).any(is_vendor_specific) =>
        {
            Error::Source(format!(
                "{log}\nThese errors are from clang {version}, which reads the kernel for Lanescope. \
                 If your driver has the function, declare it in the kernel's file, or set \
                 LANESCOPE_CLANG to a later clang."
            ))
        }
        other => other,
    }
}

/// The undeclared identifiers in clang's errors that look like a driver's macros.
fn undeclared_macros(diagnostics: &str) -> Vec<String> {
    let names = diagnostics.split("undeclared identifier '").skip(1);
    let names = names.filter_map(|rest| Some(rest.split_once('\'')?.0));
    names
        .filter(|name| name.starts_with("__") || !name.contains(char::is_lowercase))
        .map(String::from)
        .collect()
}
