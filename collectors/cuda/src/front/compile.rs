//! Has clang compile the part of a file that a kernel needs.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::Path;

use lanescope_instrument::foreign::{compile, diagnostic, is_identifier, lex};
use lanescope_instrument::{Clang, Error, Request};
use lanescope_trace::{Language, Source};

use super::annotations::{Annotated, annotate};
use super::declarations::Declaration;
use super::includes::expand;
use super::places::{Place, Role};
use super::slice::Slice;
use super::tokens::Tokens;
use crate::options::Options;
use crate::refusal::{self, Refusal};
use crate::request::Launch;

/// A function that returns the kernel's address.
pub const ENTRY: &str = "__cu_entry";
/// The names that clang is given for the user's tokens, and for that function.
const USER: &str = "user";
const LAUNCH: &str = "launch";
/// Setting one declaration aside may break another that uses it.
const MOST_ROUNDS: usize = 8;

const FLAGS: [&str; 13] = [
    "-O0",
    "-g",
    "-fstandalone-debug",
    "-S",
    "-emit-llvm",
    "-o-",
    "-fno-discard-value-names",
    "-fno-builtin",
    "-ferror-limit=0",
    "-fno-caret-diagnostics",
    "-Wno-c++11-narrowing",
    "-Wno-register",
    "-fno-crash-diagnostics",
];

pub struct Compiled {
    pub ir: String,
    pub sources: Vec<Source>,
    tokens: Tokens,
    labels: BTreeMap<usize, String>,
    slice: Slice,
    /// Each with its token. They may lie in code that the kernel does not use.
    errors: Vec<(usize, String)>,
    missing_headers: Vec<String>,
}

impl Compiled {
    pub fn new(
        clang: &Clang,
        request: &Request,
        launch: &Launch,
        options: &Options,
    ) -> Result<Self, Error> {
        let flags = options.flags();
        let flags = Vec::from_iter(flags.iter().map(String::as_str));
        let (expanded, missing_headers) =
            expand(clang, request, &options.macros(launch), &flags, &launch.kernel)?;
        let has_assertions = !expanded
            .definitions
            .iter()
            .any(|(_, text)| lex(text).take(3).eq(["#", "define", "NDEBUG"]));
        let sources = expanded.sources;
        let Annotated { tokens, labels } =
            annotate(clang, Tokens(expanded.tokens), &expanded.definitions, &sources)?;
        let slice = Slice::new(&tokens, &launch.kernel);
        let mut own = Self {
            ir: String::new(),
            sources,
            tokens,
            labels,
            slice,
            errors: Vec::new(),
            missing_headers,
        };
        let (kernel, name) = own.find_kernel(&launch.kernel)?;
        let switches = [
            ("__CU_HIP", launch.language == Language::Hip),
            ("__CU_FAST_MATH", options.has_fast_math),
            ("NDEBUG", !has_assertions),
        ];
        let mut prelude = format!("#define __CU_WARP {}\n", launch.warp);
        switches
            .iter()
            .filter(|(_, is_on)| *is_on)
            .for_each(|(name, _)| prelude += &format!("#define {name}\n"));
        prelude += &own.headers(&launch.kernel);
        let entry =
            format!("extern \"C\" __device__ void *{ENTRY}() {{ return (void *)&{kernel}; }}");
        for _ in 0..MOST_ROUNDS {
            let input = format!(
                "{prelude}#line 1 \"{USER}\"\n{}#line 1 \"{LAUNCH}\"\n{entry}\n",
                own.slice.text(&own.tokens)
            );
            match compile(clang, Path::new("."), &[&flags[..], &FLAGS].concat(), &input)? {
                Ok([ir, _]) => return Ok(Self { ir, ..own }),
                Err(log) => own.recover(&log, name, &kernel)?,
            }
        }
        Err(own.error(0))
    }

    /// Returns the kernel with its namespaces, which may be left out where no other has its name, and its bare name.
    fn find_kernel<'a>(&self, kernel: &'a str) -> Result<(String, &'a str), Error> {
        let words = lex(kernel).take_while(|&word| word != "<");
        let name = words.filter(|word| is_identifier(word)).last().unwrap_or(kernel);
        let mut kernels = self.slice.kernels(&self.tokens);
        kernels.dedup();
        let known = match (
            Vec::from_iter(kernels.iter().filter(|own| own.rsplit("::").next() == Some(name)))
                .as_slice(),
            kernel.strip_prefix(name),
        ) {
            ([only], Some(arguments)) if !arguments.starts_with("::") => {
                return Ok((format!("{only}{arguments}"), name));
            }
            ([_, ..], _) => return Ok((kernel.to_owned(), name)),
            _ if kernels.is_empty() => "It defines no `__global__` function".to_owned(),
            _ => format!("Set `kernel` to one of: `{}`", kernels.join("`, `")),
        };
        Err(Error::NoSuchKernel {
            name: kernel.to_owned(),
            file: self.sources[0].name.clone(),
            known,
        })
    }

    /// The larger ones are left out unless the code may need them.
    fn headers(&self, kernel: &str) -> String {
        let words = HashSet::<&str>::from_iter(self.slice.kept(&self.tokens).chain(lex(kernel)));
        let has_halves =
            words.iter().any(|word| word.contains("half") || word.contains("bfloat16"));
        let all = [
            (true, include_str!("../headers/core.h")),
            (true, include_str!("../headers/maths.h")),
            (true, include_str!("../headers/warps.h")),
            (has_halves, include_str!("../headers/halves.h")),
            (words.contains("cooperative_groups"), include_str!("../headers/groups.h")),
            (words.contains("std"), include_str!("../headers/standard.h")),
        ];
        all.iter().filter(|(is_needed, _)| *is_needed).map(|(_, text)| *text).collect()
    }

    /// Sets aside what has errors. Fails if that is the kernel, or if nothing can be set aside.
    fn recover(&mut self, log: &str, name: &str, kernel: &str) -> Result<(), Error> {
        let first_new = self.errors.len();
        let mut elsewhere = None;
        let mut in_header = None;
        for line in log.lines() {
            let place = line
                .strip_prefix(USER)
                .and_then(|rest| rest.split(':').nth(1)?.parse::<usize>().ok());
            let token = place.map(|line| line.clamp(1, self.tokens.0.len()) - 1);
            match (line.split_once("error: ").map(|(_, message)| message.to_owned()), token) {
                (Some(message), Some(token)) => self.errors.push((token, message)),
                (Some(message), None) if line.starts_with(LAUNCH) => elsewhere = Some(message),
                (Some(message), None) => in_header = Some(message),
                // A note says where the user's code asked for the header's template.
                (None, Some(token)) => {
                    self.errors.extend(in_header.take().map(|message| (token, message)))
                }
                (None, None) => {}
            }
        }
        let mut has_progress = false;
        let kernels = self.slice.kernels(&self.tokens);
        let is_alone =
            kernels.iter().filter(|own| own.rsplit("::").next() == Some(name)).count() == 1;
        for index in first_new..self.errors.len() {
            let token = self.errors[index].0;
            let function = self.slice.around(token).and_then(|own| own.function);
            if is_alone && function.is_some_and(|function| self.tokens.text(function) == name) {
                return Err(self.error(index));
            }
            has_progress |= self.slice.set_aside(&self.tokens, token, index);
        }
        match elsewhere {
            _ if has_progress => Ok(()),
            _ if self.errors.len() > first_new => Err(self.error(first_new)),
            Some(message) if message.contains("overloaded") => Err(Error::Source(format!(
                "`kernel = \"{kernel}\"` names no single function. Give all of a template's arguments, as in \
                 `{name}<float, 32>`, or an overload a name of its own"
            ))),
            Some(message) => Err(Error::Source(format!(
                "in `kernel = \"{kernel}\"`: {message}{}",
                self.hint(&message)
            ))),
            None => Err(Error::Source(in_header.unwrap_or_else(|| log.to_owned()))),
        }
    }

    /// An error of clang's, or the one that it follows from, in the user's terms.
    fn error(&self, index: usize) -> Error {
        let tokens = &self.tokens;
        let (token, message) = &self.errors[index];
        // The name that it complains of may have been set aside for an earlier error.
        let declares = |&(other, _): &(usize, String)| {
            let own = self.slice.around(other).filter(|own| !own.tokens.contains(token));
            own.is_some_and(|own| {
                own.head().contains(&other)
                    && own.names.iter().any(|name| message.contains(&format!("'{name}'")))
            })
        };
        if let Some(cause) = self.errors[..index].iter().position(declares) {
            return self.error(cause);
        }
        let line = |own: usize| tokens.0.get(own).map(|own| (own.at.file, own.at.line));
        let is_qualified = |own: usize| {
            own != *token && (tokens.text(own + 1) == "::" || tokens.text(own) == "<<<")
        };
        let near = (token.saturating_sub(8)..token + 8)
            .filter(|&own| line(own) == line(*token) && is_qualified(own));
        let quoted = message.split('\'').skip(1).step_by(2).flat_map(lex);
        let mut names = near.map(|own| tokens.text(own)).chain([tokens.text(*token)]).chain(quoted);
        let at = tokens.0[*token].at;
        if let Some(refusal) = names.find_map(refusal::of_name).or([" asm", "inline assembly"]
            .iter()
            .any(|sign| message.contains(sign))
            .then_some(refusal::INLINE_PTX))
        {
            return Error::Untraceable(diagnostic(&self.sources, at, refusal));
        }
        let name = tokens.text(*token);
        Error::Source(match name.starts_with("__") && message.contains("undeclared") {
            true => diagnostic(
                &self.sources,
                at,
                &format!(
                    "Lanescope does not have the intrinsic `{name}`. Write it with others, or with plain C++"
                ),
            ),
            false => diagnostic(&self.sources, at, message) + &self.hint(message),
        })
    }

    /// Further lines for an error about an unknown name.
    fn hint(&self, message: &str) -> String {
        let signs = ["undeclared", "unknown type", "no template named", "no member named"];
        let is_built_in = |name: &&str| {
            ["cuda", "hip/", "cooperative_groups"].iter().any(|start| name.starts_with(start))
        };
        let missing = Vec::from_iter(
            self.missing_headers.iter().map(String::as_str).filter(|name| !is_built_in(name)),
        );
        match &missing[..] {
            _ if !signs.iter().any(|sign| message.contains(sign)) => String::new(),
            [] => "\nA function that a kernel calls must be `__device__`.".to_owned(),
            names => format!(
                "\nThese headers were not found, and were taken to be empty: {}. If the kernel needs one, add `-I FOLDER` to `options`.",
                names.join(", ")
            ),
        }
    }

    pub fn explain(&self, refusal: Refusal) -> Error {
        match refusal {
            Refusal::Broken(index) if index < self.errors.len() => self.error(index),
            Refusal::Broken(_) => Error::Untraceable("it calls `__cu_broken`".to_owned()),
            Refusal::Unsupported(at, message) => {
                Error::Untraceable(match at.and_then(|token| self.tokens.0.get(token)) {
                    Some(token) => diagnostic(&self.sources, token.at, &message),
                    None => message,
                })
            }
        }
    }

    /// Whether a line of this file of the IR is one of the user's tokens.
    pub fn is_users(file: &str) -> bool {
        file == USER
    }

    pub fn place(&self, token: usize, role: Role) -> Place {
        let token = token.min(self.tokens.0.len() - 1);
        match self.labels.get(&token) {
            Some(label) => {
                let mut at = self.tokens.0[token].at;
                let line = self.sources[at.file.0 as usize]
                    .text
                    .lines()
                    .nth((at.line as usize).saturating_sub(1));
                let column = line
                    .and_then(|line| Some(line.find('(')? + line[line.find('(')?..].find(label)?));
                at.column = column.unwrap_or(0) as u32 + 1;
                Place { at, length: label.len() as u32, text: label.clone() }
            }
            None => Place::new(&self.tokens, &self.sources, token, role),
        }
    }

    /// Whether what was compiled names the width of a warp.
    pub fn names_warp_size(&self) -> bool {
        self.slice.kept(&self.tokens).any(|word| word == "warpSize")
    }

    /// Whether what was compiled names a thread's y, and its z.
    pub fn names_thread_axes(&self) -> [bool; 2] {
        let words = Vec::from_iter(self.slice.kept(&self.tokens));
        ["y", "z"].map(|axis| {
            words.windows(3).any(|own| own == ["threadIdx", ".", axis])
                || words.iter().any(|own| own.strip_prefix("hipThreadIdx_") == Some(axis))
        })
    }

    /// The files, with the functions and classes marked that hold none of the `used` tokens.
    pub fn marked_sources(&self, used: &BTreeSet<usize>) -> Vec<Source> {
        let mut sources = self.sources.clone();
        let has_code = |own: &Declaration| {
            own.body.is_some() || own.members.iter().any(|member| member.body.is_some())
        };
        let unused = self
            .slice
            .declarations()
            .iter()
            .filter(|own| has_code(own) && used.range(own.tokens.clone()).next().is_none());
        for own in unused {
            let line =
                |token: usize| self.tokens.0.get(token).map(|own| (own.at.file, own.at.line));
            let (Some((file, first)), Some((end_file, last))) =
                (line(own.tokens.start), line(own.tokens.end - 1))
            else {
                continue;
            };
            let stands_alone = line(own.tokens.start.wrapping_sub(1)) != Some((file, first))
                && line(own.tokens.end) != Some((file, last));
            let source = &mut sources[file.0 as usize];
            let above =
                Vec::from_iter(source.text.lines().take((first as usize).saturating_sub(1)));
            let heading = above
                .iter()
                .rev()
                .take_while(|line| line.starts_with("//") || line.trim().is_empty())
                .count();
            source.unused.extend(
                (stands_alone && file == end_file).then_some([first - heading as u32, last]),
            );
        }
        sources
    }
}
