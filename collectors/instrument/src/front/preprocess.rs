//! Macro expansion as the driver would do it, keeping where each token came from.

use lanescope_trace::Location;

use super::annotations::{self, Annotations};
use super::clang::{Clang, text};
use super::conditionals::{self, DriverMacros};
use super::expansion::{clang_major, expand, line_marker, read_tokens};
use super::lexer::token_length;
use super::pragma_macros::PragmaMacros;
use super::sources::Sources;
use super::tokens::{Span, Tokens};
use super::vendor;
use crate::{Error, Lowering, Request};

pub struct Preprocessed {
    pub tokens: Tokens,
    pub annotations: Annotations,
    pub sources: Sources,
    /// Flags that select the dialect.
    pub language: Vec<String>,
    pub plain: String,
    pub asked_driver: bool,
    pub clang_major: u32,
    pub lowering: Option<Lowering>,
}

impl Preprocessed {
    /// With `more_names`, the driver is asked about its macros even if no conditional needs them,
    /// and about those names too.
    pub fn new(
        clang: &Clang,
        request: &Request,
        kernel: Option<&str>,
        more_names: Option<&[String]>,
    ) -> Result<Self, Error> {
        let mut sources = Sources::new(request.path, request.folder)?;
        let (prelude, quoted, program) = request.with_defines(&sources.0[0]);

        let mut macros = DriverMacros::default();
        let always_ask = more_names.is_some() || request.options.standard() == Some("CL3.0");
        let ask = |macros: &mut DriverMacros, sources: &Sources| {
            let texts = sources.0.iter().map(|source| source.text.as_str());
            let mut names = conditionals::names(&prelude, texts);
            names.extend(more_names.unwrap_or_default().iter().cloned());
            macros.ask(clang, request, names, always_ask)
        };
        ask(&mut macros, &sources)?;
        let input = |macros: &DriverMacros| macros.directives() + &program;
        // Included files bring conditionals of their own, whose answers may include more files.
        let (expanded, dump) = loop {
            let flags = flags(request, &macros);
            let flags = Vec::from_iter(flags.iter().map(String::as_str));
            let [expanded, dump] = expand(clang, request.folder, &flags, &input(&macros), kernel)?;
            for (_, name) in text(&expanded.stdout).lines().filter_map(line_marker) {
                sources.id(&name, request.folder);
            }
            if !ask(&mut macros, &sources)? {
                break (expanded, dump);
            }
        };
        if !expanded.status.success() {
            return Err(Error::Source(text(&expanded.stderr).trim_end().to_owned()));
        }

        let expanded = text(&expanded.stdout);
        let clang_major = clang_major(&expanded)
            .ok_or_else(|| Error::Clang("it does not give its version".to_owned()))?;
        let (mut list, definitions) =
            read_tokens(&expanded, &text(&dump.stderr), &mut sources, request.folder)?;
        let mut language = macros.language(request);
        let target = vendor::target_flags(list.iter().map(|token| token.text.as_str()));
        // After the standard, and before the flags that take features away.
        language.splice(1..1, target.iter().map(|&flag| flag.to_owned()));
        let in_pragmas = PragmaMacros { clang, standard: &language[0], definitions: &definitions };
        in_pragmas.expand_arguments(&mut list)?;
        let (list, annotations) = annotations::extract(list, &in_pragmas, &sources)?;
        let plain = match sources.0.len() {
            1 => program.clone(),
            // Drivers differ in where they look for includes, and some reject paths with spaces.
            _ => {
                let flags = flags(request, &macros);
                let action = ["-E", "-frewrite-includes", "-fuse-line-directives"];
                let flags = Vec::from_iter(flags.iter().map(String::as_str).chain(action));
                let inlined = clang.run(request.folder, &flags, &input(&macros))?;
                as_written(&text(&inlined.stdout), &macros.directives(), &prelude, &quoted)
            }
        };
        Ok(Self {
            tokens: Tokens::new(list),
            annotations,
            sources,
            language,
            // Clang reads a NUL as a blank, and a driver as the end.
            plain: plain.replace('\0', " "),
            asked_driver: macros.has_asked(),
            clang_major,
            lowering: None,
        })
    }

    /// How many bytes of its first line the span covers in what the user wrote.
    pub fn length(&self, span: Span) -> u32 {
        let start = self.tokens[span.first].at;
        let same_line = |at: &Location| (at.file, at.line) == (start.file, start.line);
        let places = (span.first..=span.last).map(|token| self.tokens[token].at);
        let last = places.filter(same_line).max().unwrap_or(start);
        let rest = self.sources.line(last).get(last.column.saturating_sub(1) as usize..);
        last.column - start.column + rest.and_then(token_length).unwrap_or(1) as u32
    }

    pub fn error(&self, token: usize, message: &str) -> Error {
        Error::Source(self.sources.diagnostic(self.tokens[token].at, "error", message))
    }
}

/// Removes the driver's macros from a program whose includes are inlined. Its `#line` directives
/// for clang's input are changed to name the file `quoted`, and not to count those macros or the
/// prelude.
fn as_written(inlined: &str, directives: &str, prelude: &str, quoted: &str) -> String {
    let skipped = directives.lines().count() + prelude.lines().count() + 1;
    let renumber = |line: &str| {
        let number = line
            .strip_prefix("#line ")
            .and_then(|rest| rest.strip_suffix(" \"<stdin>\"")?.parse::<usize>().ok());
        match number {
            Some(number) if number > skipped => {
                format!("#line {} \"{quoted}\"\n", number - skipped)
            }
            _ => format!("{line}\n"),
        }
    };
    inlined.replacen(directives, "", 1).lines().map(renumber).collect()
}

fn flags(request: &Request, macros: &DriverMacros) -> Vec<String> {
    let mut flags = macros.language(request);
    if macros.is_amd() {
        // So that `__has_builtin` answers as the driver's own clang does.
        flags.extend(vendor::AMD.map(String::from));
    }
    // The standard macros differ by vendor, so they are left for the driver to expand.
    flags.push("-cl-no-stdinc".to_owned());
    flags.extend(request.include_flags());
    flags
}
