//! The parts of the front end that serve other languages of the C family too.

use std::path::Path;
use std::process::Output;

use lanescope_trace::{Location, Source};

use crate::front::clang::text;
use crate::front::expansion::{expand, read_tokens};
pub use crate::front::lexer::{is_identifier, lex};
use crate::front::sources::Sources;
use crate::{BuildOptions, Clang, Error, Request};

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Token {
    pub text: String,
    /// For a token from a macro, where the macro was used.
    pub at: Location,
    /// Whether white space comes before it.
    pub spaced: bool,
    /// The `#pragma` lines just before it.
    pub pragmas: Vec<(String, Location)>,
}

/// A file with its includes and macros expanded.
#[non_exhaustive]
pub struct Expanded {
    /// The last one is empty.
    pub tokens: Vec<Token>,
    /// Each `#define` and `#undef`, with the index of the token that follows it.
    pub definitions: Vec<(usize, String)>,
    pub sources: Vec<Source>,
}

/// A file, and the text that clang is given for it.
pub struct Unit<'a> {
    request: &'a Request<'a>,
    sources: Sources,
    program: String,
}

impl<'a> Unit<'a> {
    /// `prelude` goes before the request's own defines.
    pub fn read(request: &'a Request<'a>, prelude: &str) -> Result<Self, Error> {
        let sources = Sources::new(request.path, request.folder)?;
        let (_, _, program) = request.with_defines(&sources.0[0]);
        Ok(Self { request, sources, program: prelude.to_owned() + &program })
    }

    /// Clang's output. `flags` name the language, and more folders to include from.
    pub fn preprocess(&self, clang: &Clang, flags: &[&str]) -> Result<[String; 2], Error> {
        let folders = self.request.include_flags();
        compile(clang, self.request.folder, &after(&folders, flags), &self.program)?
            .map_err(Error::Source)
    }

    /// `kernel` is the one to be recorded.
    pub fn expand(
        mut self,
        clang: &Clang,
        flags: &[&str],
        kernel: &str,
    ) -> Result<Expanded, Error> {
        let (folders, folder) = (self.request.include_flags(), self.request.folder);
        let [expanded, dump] =
            expand(clang, folder, &after(&folders, flags), &self.program, Some(kernel))?
                .map(streams);
        let [expanded, dump] = [expanded.map_err(Error::Source)?, dump.map_err(Error::Source)?];
        let (tokens, definitions) = read_tokens(&expanded[0], &dump[1], &mut self.sources, folder)?;
        let tokens = tokens.into_iter().map(|own| Token {
            text: own.text,
            at: own.at,
            spaced: own.spaced,
            pragmas: own.pragmas,
        });
        Ok(Expanded { tokens: tokens.collect(), definitions, sources: self.sources.0 })
    }
}

fn after<'a>(folders: &'a [String], flags: &[&'a str]) -> Vec<&'a str> {
    folders.iter().map(String::as_str).chain(flags.iter().copied()).collect()
}

/// Clang's two streams of output, or else its errors. `flags` name the language and the target.
pub fn compile(
    clang: &Clang,
    folder: &Path,
    flags: &[&str],
    input: &str,
) -> Result<Result<[String; 2], String>, Error> {
    clang.run(folder, flags, input).map(streams)
}

fn streams(output: Output) -> Result<[String; 2], String> {
    match output.status.success() {
        true => Ok([text(&output.stdout), text(&output.stderr)]),
        false => Err(text(&output.stderr).trim_end().to_owned()),
    }
}

/// A message in clang's own style, with the line that it is about.
pub fn diagnostic(sources: &[Source], at: Location, message: &str) -> String {
    Sources::of(sources.to_vec()).diagnostic(at, "error", message)
}

/// The options other than `-D`, `-U` and `-I`.
pub fn other_options(options: &BuildOptions) -> &[String] {
    &options.others
}

/// The tokens of the request's own file, as it is written, without its comments and directives.
pub fn source_tokens(request: &Request) -> Result<Vec<String>, Error> {
    let text = crate::front::sources::Sources::new(request.path, request.folder)?.0.remove(0).text;
    let text = text.replace("\\\r\n", "").replace("\\\n", "");
    let tokens = Vec::from_iter(crate::front::lexer::lex(&text));
    let code = tokens.split(|&own| own == "\n").filter(|line| line.first() != Some(&"#"));
    Ok(code.flatten().map(|&own| own.to_owned()).collect())
}
