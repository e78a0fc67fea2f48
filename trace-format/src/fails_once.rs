//! A zip that is dropped unfinished tries to write its end, and prints the error if that fails too.
//! Once the first error has been given, this writer takes all further bytes and keeps none.

use std::io::{self, Seek, SeekFrom, Write};

pub struct FailsOnce<W> {
    /// None after an error.
    inner: Option<W>,
    position: u64,
}

impl<W> FailsOnce<W> {
    pub fn new(inner: W) -> Self {
        Self { inner: Some(inner), position: 0 }
    }

    fn attempt<T>(
        &mut self,
        otherwise: T,
        work: impl FnOnce(&mut W) -> io::Result<T>,
    ) -> io::Result<T> {
        self.inner.as_mut().map_or(Ok(otherwise), work).inspect_err(|_| self.inner = None)
    }
}

impl<W: Write> Write for FailsOnce<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.position += bytes.len() as u64;
        // A caller may try again after an interruption, so none may reach it.
        self.attempt((), |inner| inner.write_all(bytes)).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.attempt((), W::flush)
    }
}

impl<W: Seek> Seek for FailsOnce<W> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let pretended = match to {
            SeekFrom::Start(position) => position,
            SeekFrom::Current(by) | SeekFrom::End(by) => self.position.saturating_add_signed(by),
        };
        self.position = self.attempt(pretended, |inner| inner.seek(to))?;
        Ok(self.position)
    }
}
