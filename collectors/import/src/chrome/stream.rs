//! Walks the outer object and array of a Chrome trace, holding only a window of the text.

use serde::de::IgnoredAny;
use serde_json::value::RawValue;
use serde_json::{Deserializer, Error as JsonError};

use super::event::Event;
use super::raw_strings::{self, Repair};
use super::{non_finite, parallel};
use crate::error::FileProblem;
use crate::source::{RECORD_LIMIT, Source};

const WINDOW_BYTES: usize = 512 << 10;

pub enum Item<'a> {
    Event(&'a Event<'a>),
    /// Valid JSON in the array that is not an event.
    Stray,
    /// A key beside `traceEvents`.
    Key(&'a str, &'a RawValue),
}

enum Stop {
    /// The text ended inside the outer value.
    Cut,
    FileProblem(FileProblem),
}

impl From<std::io::Error> for Stop {
    fn from(cause: std::io::Error) -> Self {
        Self::FileProblem(cause.into())
    }
}

struct Window<'a> {
    source: &'a mut Source,
    bytes: Vec<u8>,
    at: usize,
    /// How many line breaks came before `bytes`.
    lines: u64,
    /// Whether the text has grown or changed since it was last parsed in parallel.
    is_fresh: bool,
    lists: parallel::SpareLists,
}

/// Calls `take` for each item. Returns false if the file was cut short.
pub fn read(source: &mut Source, mut take: impl FnMut(Item)) -> Result<bool, FileProblem> {
    let mut window = Window {
        source,
        bytes: Vec::new(),
        at: 0,
        lines: 0,
        is_fresh: false,
        lists: Default::default(),
    };
    match window.document(&mut take) {
        Ok(()) => Ok(true),
        Err(Stop::Cut) => Ok(false),
        Err(Stop::FileProblem(problem)) => Err(problem),
    }
}

fn line_breaks(bytes: &[u8]) -> u64 {
    // Summing in a narrow type lets the compiler vectorise.
    bytes
        .chunks(255)
        .map(|chunk| u64::from(chunk.iter().map(|&byte| u8::from(byte == b'\n')).sum::<u8>()))
        .sum()
}

/// The first value of `text`, and its length.
fn parse_first<'a, T: serde::Deserialize<'a>>(text: &'a [u8]) -> Result<(T, usize), JsonError> {
    let mut values = Deserializer::from_slice(text).into_iter();
    let value = values.next().expect("the text starts with more than white space")?;
    Ok((value, values.byte_offset()))
}

/// The offset in `text` that the error is about.
fn offset_of(error: &JsonError, text: &[u8]) -> usize {
    let earlier = text.split_inclusive(|&byte| byte == b'\n').take(error.line().saturating_sub(1));
    (earlier.map(<[u8]>::len).sum::<usize>() + error.column()).saturating_sub(1)
}

impl Window<'_> {
    fn document(&mut self, take: &mut impl FnMut(Item)) -> Result<(), Stop> {
        if self.accept(b'{')? {
            self.object(take)?
        } else {
            self.events(take)?
        }
        match self.peek() {
            Ok(_) => Err(self.malformed(
                0,
                "more follows the end of the trace; give each trace as a file of its own",
            )),
            Err(Stop::Cut) => Ok(()),
            Err(problem) => Err(problem),
        }
    }

    fn object(&mut self, take: &mut impl FnMut(Item)) -> Result<(), Stop> {
        let mut has_events = false;
        while !self.accept(b'}')? {
            let key: String = self.value(|text| parse_first(text))?;
            self.expect(b':')?;
            if key == "traceEvents" {
                has_events = true;
                self.events(take)?;
            } else {
                let value: Box<RawValue> = self.value(|text| parse_first(text))?;
                take(Item::Key(&key, &value));
            }
            self.separator(b'}')?;
        }
        let unknown = FileProblem::Unknown("It is JSON, but has no `traceEvents`");
        if has_events { Ok(()) } else { Err(Stop::FileProblem(unknown)) }
    }

    fn events(&mut self, take: &mut impl FnMut(Item)) -> Result<(), Stop> {
        self.expect(b'[')?;
        while !self.accept(b']')? {
            // What the parallel parser leaves of the window is read one event at a time, with every
            // check.
            if std::mem::take(&mut self.is_fresh) {
                let unread = &self.bytes[self.at..];
                self.at +=
                    parallel::read(unread, &mut self.lists, |event| take(Item::Event(event)));
                continue;
            }
            self.value(|text| {
                // Serde would also take an array for a struct.
                if let (b'{', Ok((event, length))) = (text[0], parse_first(text)) {
                    take(Item::Event(&event));
                    return Ok(((), length));
                }
                let (IgnoredAny, length) = parse_first(text)?;
                take(Item::Stray);
                Ok(((), length))
            })?;
            self.separator(b']')?;
        }
        Ok(())
    }

    /// Producers that write as they go leave a comma before the closing bracket.
    fn separator(&mut self, closing: u8) -> Result<(), Stop> {
        if self.peek()? == closing { Ok(()) } else { self.expect(b',') }
    }

    /// Gives `parse` more text until the next value lies whole in the window.
    fn value<T>(
        &mut self,
        mut parse: impl FnMut(&[u8]) -> Result<(T, usize), JsonError>,
    ) -> Result<T, Stop> {
        // A number that is cut would still parse.
        if !matches!(self.peek()?, b'{' | b'[' | b'"') {
            while !self.bytes[self.at..].iter().any(|byte| b",]}".contains(byte)) {
                self.refill()?;
            }
        }
        loop {
            let text = &self.bytes[self.at..];
            let error = match parse(text) {
                Ok((value, length)) => {
                    self.at += length;
                    return Ok(value);
                }
                Err(error) => error,
            };
            let offset = offset_of(&error, text);
            if error.is_eof() || offset + 1 >= text.len() || non_finite::may_begin(&text[offset..])
            {
                self.refill()?;
                continue;
            }
            match raw_strings::repair(text) {
                Repair::Done(mut fixed, length) => {
                    non_finite::blank(&mut fixed);
                    if let Ok((value, _)) = parse(&fixed) {
                        self.at += length;
                        return Ok(value);
                    }
                }
                Repair::NeedsMoreText => {
                    self.refill()?;
                    continue;
                }
                Repair::Useless => {}
            }
            if non_finite::blank(&mut self.bytes[self.at..]) {
                self.is_fresh = true;
            } else {
                let message = error.to_string();
                let cause = message.split(" at line ").next().unwrap_or_default();
                return Err(self.malformed(offset, &format!("this is not valid JSON: {cause}")));
            }
        }
    }

    /// The next byte that is not white space.
    fn peek(&mut self) -> Result<u8, Stop> {
        loop {
            match self.bytes.get(self.at) {
                Some(b' ' | b'\t' | b'\r' | b'\n') => self.at += 1,
                Some(&byte) => return Ok(byte),
                None => self.refill()?,
            }
        }
    }

    fn accept(&mut self, byte: u8) -> Result<bool, Stop> {
        let is_next = self.peek()? == byte;
        self.at += usize::from(is_next);
        Ok(is_next)
    }

    fn expect(&mut self, byte: u8) -> Result<(), Stop> {
        match self.accept(byte)? {
            true => Ok(()),
            false => Err(self.malformed(0, &format!("a `{}` is missing", char::from(byte)))),
        }
    }

    /// At least doubles what is unread, so that a long value is parsed only a few times.
    fn refill(&mut self) -> Result<(), Stop> {
        self.lines += line_breaks(&self.bytes[..self.at]);
        self.bytes.drain(..std::mem::take(&mut self.at));
        if self.bytes.len() >= RECORD_LIMIT {
            return Err(self.malformed(0, "this value is longer than 256 MiB"));
        }
        self.is_fresh = true;
        let count = WINDOW_BYTES.max(self.bytes.len());
        if self.source.append(count, &mut self.bytes)? { Ok(()) } else { Err(Stop::Cut) }
    }

    /// An error at `offset` bytes into the unread text.
    fn malformed(&self, offset: usize, detail: &str) -> Stop {
        let line = 1 + self.lines + line_breaks(&self.bytes[..self.at + offset]);
        Stop::FileProblem(FileProblem::Malformed { line, detail: detail.to_owned() })
    }
}
