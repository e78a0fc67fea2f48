//! A file as a stream of text or bytes, unpacked if it is gzipped, and which format it has.

use std::cell::Cell;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, ErrorKind, Read};
use std::path::Path;
use std::rc::Rc;

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::bufread::MultiGzDecoder;

use crate::error::FileProblem;

/// The most bytes in one line, or in one value of a JSON file.
pub const RECORD_LIMIT: usize = 256 << 20;
/// How much of a file is looked at to tell its format.
const HEAD: u64 = 64 << 10;
/// What each packet of Perfetto's starts with. It is also a line break.
pub const PACKET_TAG: u8 = 0x0a;

#[derive(Clone, Copy, strum::Display)]
pub enum Format {
    #[strum(to_string = "a Lanescope trace")]
    Lanes,
    #[strum(to_string = "Chrome trace JSON")]
    Chrome,
    #[strum(to_string = "Perfetto's protobuf")]
    Perfetto,
    #[strum(to_string = "an SQLite database")]
    Sqlite,
    #[strum(to_string = "a report of Nsight Systems")]
    NsightReport,
    Paraver,
    Paje,
}

pub struct Source {
    text: Box<dyn BufRead>,
    /// The format, if it is not one of text. Then `text` is not decoded.
    binary: Option<Format>,
    is_gzipped: bool,
    is_cut: Rc<Cell<bool>>,
    /// How many lines were read.
    line: u64,
    lacks_line_break: bool,
}

/// Treats a truncated gzip stream as ended, so that the data before the cut is kept. The cell is
/// then set.
struct UpToCut<R>(R, Rc<Cell<bool>>);

impl<R: Read> Read for UpToCut<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self.0.read(buffer) {
            Err(error) if error.kind() == ErrorKind::UnexpectedEof => {
                self.1.set(true);
                Ok(0)
            }
            outcome => outcome,
        }
    }
}

impl Source {
    pub fn open(path: &Path) -> Result<Self, FileProblem> {
        if path.is_dir() {
            return Err(FileProblem::Unknown("It is a folder; name a file in it"));
        }
        let mut file = BufReader::new(File::open(path)?);
        let is_cut = Rc::default();
        let is_gzipped = file.fill_buf()?.starts_with(&[0x1f, 0x8b]);
        let mut bytes: Box<dyn Read> = match is_gzipped {
            true => Box::new(UpToCut(MultiGzDecoder::new(file), Rc::clone(&is_cut))),
            false => Box::new(file),
        };
        let mut head = Vec::new();
        bytes.by_ref().take(HEAD).read_to_end(&mut head)?;
        let binary = binary_format_of(&head);
        let bytes = Cursor::new(head).chain(bytes);
        let mut decoder = DecodeReaderBytesBuilder::new();
        decoder.encoding(Some(encoding_rs::UTF_8)).bom_override(true).strip_bom(true);
        let text: Box<dyn Read> = match binary {
            Some(_) => Box::new(bytes),
            None => Box::new(decoder.build(bytes)),
        };
        Ok(Self {
            text: Box::new(BufReader::new(text)),
            binary,
            is_gzipped,
            is_cut,
            line: 0,
            lacks_line_break: false,
        })
    }

    /// Detects the format from the first bytes, without consuming them.
    pub fn format(&mut self) -> Result<Format, FileProblem> {
        let mut head = Vec::new();
        self.text.by_ref().take(HEAD).read_to_end(&mut head)?;
        let format =
            self.binary.map_or_else(|| format_of(String::from_utf8_lossy(&head).trim_start()), Ok);
        let rest = std::mem::replace(&mut self.text, Box::new(io::empty()));
        self.text = Box::new(Cursor::new(head).chain(rest));
        match format? {
            Format::Lanes | Format::Sqlite | Format::NsightReport if self.is_gzipped => {
                Err(FileProblem::Unknown("It is a gzipped archive; unpack it with `gunzip`"))
            }
            format => Ok(format),
        }
    }

    /// Whether a gzip stream ended too early. It is known once the text has been read.
    pub fn is_cut(&self) -> bool {
        self.is_cut.get()
    }

    /// Whether the last line that was read lacks its line break, as it would if the file were cut
    /// there.
    pub fn lacks_line_break(&self) -> bool {
        self.lacks_line_break
    }

    pub fn bytes(&mut self) -> &mut dyn Read {
        &mut self.text
    }

    /// Reads up to `count` more bytes into `bytes`. Returns whether there were any.
    pub fn append(&mut self, count: usize, bytes: &mut Vec<u8>) -> io::Result<bool> {
        Ok(self.text.by_ref().take(count as u64).read_to_end(bytes)? > 0)
    }

    /// The next line that is not blank, trimmed.
    pub fn line<'a>(&mut self, buffer: &'a mut Vec<u8>) -> Result<Option<&'a str>, FileProblem> {
        loop {
            buffer.clear();
            let length = self.text.by_ref().take(RECORD_LIMIT as u64).read_until(b'\n', buffer)?;
            self.line += 1;
            if length == RECORD_LIMIT {
                return Err(self.malformed("this line is longer than 256 MiB"));
            }
            let is_whole = buffer.ends_with(b"\n");
            if length == 0 || (!is_whole && self.is_cut()) {
                return Ok(None);
            }
            if buffer.trim_ascii().contains(&b'\r') {
                return Err(self.malformed(
                    "a carriage return alone ends this line; save the file with LF or CRLF",
                ));
            }
            if !buffer.trim_ascii().is_empty() {
                self.lacks_line_break = !is_whole;
                return Ok(Some(str::from_utf8(buffer.trim_ascii()).expect("it was decoded")));
            }
        }
    }

    /// An error at the line that was read last.
    pub fn malformed(&self, detail: impl Into<String>) -> FileProblem {
        FileProblem::Malformed { line: self.line, detail: detail.into() }
    }
}

fn binary_format_of(head: &[u8]) -> Option<Format> {
    if head.starts_with(b"SQLite format 3\0") {
        Some(Format::Sqlite)
    } else if head.starts_with(b"NVIDIA Tegra Profiler Report") {
        Some(Format::NsightReport)
    } else {
        is_perfetto(head).then_some(Format::Perfetto)
    }
}

/// The format has no signature. So its first few packets must follow each other, and not be text.
fn is_perfetto(head: &[u8]) -> bool {
    let mut rest = head;
    for _ in 0..4 {
        match rest {
            [] => break,
            [PACKET_TAG, packet @ ..] => rest = packet,
            _ => return false,
        }
        let length = prost::decode_length_delimiter(&mut rest).unwrap_or(usize::MAX);
        rest = rest.get(length..).unwrap_or_default();
    }
    head.iter().any(|byte| byte.is_ascii_control() && !byte.is_ascii_whitespace())
}

fn format_of(head: &str) -> Result<Format, FileProblem> {
    let mut lines = head.lines().map(str::trim).filter(|line| !line.is_empty());
    let uncommented = lines.find(|line| !line.starts_with('#')).unwrap_or_default();
    // A launch file may start with a `[table]`.
    let is_array = |rest: &str| rest.trim_start().chars().next().is_none_or(|c| "{]".contains(c));
    if head.starts_with("PK") {
        Ok(Format::Lanes)
    } else if head.starts_with('{') || head.strip_prefix('[').is_some_and(is_array) {
        Ok(Format::Chrome)
    } else if head.starts_with("#Paraver") {
        Ok(Format::Paraver)
    } else if uncommented.strip_prefix('%').is_some_and(|r| r.trim_start().starts_with("EventDef"))
    {
        Ok(Format::Paje)
    } else if head.is_empty() {
        Err(FileProblem::Unknown("It is empty"))
    } else if ["DEFAULT_OPTIONS", "LEVEL "].iter().any(|word| head.starts_with(word)) {
        Err(FileProblem::Unknown("It holds a Paraver trace's names; open the .prv file beside it"))
    } else {
        Err(FileProblem::Unknown(
            "Record a trace with `lanescope run LAUNCH.toml -o NAME.lanes`; or unpack it, if it is compressed other than by gzip",
        ))
    }
}
