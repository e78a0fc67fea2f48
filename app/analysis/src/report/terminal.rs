//! Lines, colours and tables for a terminal.

use std::io::{self, Write};

use codespan_reporting::term::termcolor::{Buffer, Color, ColorSpec, WriteColor};

pub fn render(colour: bool, write: impl FnOnce(&mut Buffer) -> io::Result<()>) -> String {
    let mut out = if colour { Buffer::ansi() } else { Buffer::no_color() };
    write(&mut out).expect("writing to memory cannot fail");
    String::from_utf8_lossy(out.as_slice()).trim_end().to_owned()
}

/// A trace may come from anyone, and must not steer the terminal. Byte offsets are kept.
pub fn printable(text: &str) -> String {
    let safe = |c: char| match c {
        '\r' => " ".to_owned(),
        _ if c.is_control() && c != '\n' && c != '\t' => "?".repeat(c.len_utf8()),
        _ => c.to_string(),
    };
    text.chars().map(safe).collect()
}

pub fn styled(out: &mut Buffer, colour: Option<Color>, bold: bool, text: &str) -> io::Result<()> {
    out.set_color(ColorSpec::new().set_fg(colour).set_bold(bold))?;
    write!(out, "{}", printable(text))?;
    out.reset()?;
    writeln!(out)
}

pub fn say(out: &mut Buffer, text: &str) -> io::Result<()> {
    writeln!(out, "  {}", printable(text))
}

/// The first column is aligned left and the others right. The first row is the heading.
pub fn table(out: &mut Buffer, rows: &[Vec<String>]) -> io::Result<()> {
    let width =
        |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let widths: Vec<_> = (0..rows[0].len()).map(width).collect();
    for (index, row) in rows.iter().enumerate() {
        let cells =
            row.iter().zip(&widths).skip(1).map(|(cell, &width)| format!("  {cell:>width$}"));
        let line = format!("  {:1$}{2}", row[0], widths[0], cells.collect::<String>());
        styled(out, None, index == 0, line.trim_end())?;
    }
    writeln!(out)
}
