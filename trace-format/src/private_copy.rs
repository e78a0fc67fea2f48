//! A file's bytes, safe from whatever later happens to the file.

use std::fs::File;
use std::io;

use bytes::Bytes;
use memmap2::{Mmap, MmapMut};

/// A larger file is copied to a temporary file, so that it need not fit in memory.
const MOST_IN_MEMORY: u64 = 1 << 30;

/// A mapping of the file itself would end the process with SIGBUS, once `cp` wrote over it.
pub fn read(file: &File) -> io::Result<Bytes> {
    let before = file.metadata()?;
    let copy = |mut source: &File| {
        if before.len() > MOST_IN_MEMORY {
            let mut copy = tempfile::tempfile()?;
            io::copy(&mut source, &mut copy)?;
            // SAFETY: the copy has no name, so nothing else can change it.
            return unsafe { Mmap::map(&copy) }.map(Bytes::from_owner);
        }
        // Unlike a vector, a mapping is aligned for Arrow.
        let mut memory = MmapMut::map_anon(before.len() as usize)?;
        // It spares page faults. Not every system has such pages.
        #[cfg(target_os = "linux")]
        let _ = memory.advise(memmap2::Advice::HugePage);
        read_into(source, &mut memory).map(|()| Bytes::from_owner(memory))
    };
    let bytes = copy(file);
    let after = file.metadata()?;
    match (before.len(), before.modified().ok()) == (after.len(), after.modified().ok()) {
        true => bytes,
        false => Err(io::Error::other("it changed while it was being read")),
    }
}

#[cfg(unix)]
fn read_into(file: &File, memory: &mut [u8]) -> io::Result<()> {
    use std::os::unix::fs::FileExt;

    use rayon::prelude::*;

    const PART: usize = 2 << 20;
    let parts = memory.par_chunks_mut(PART).enumerate();
    parts.try_for_each(|(index, part)| file.read_exact_at(part, (index * PART) as u64))
}

#[cfg(not(unix))]
fn read_into(mut file: &File, memory: &mut [u8]) -> io::Result<()> {
    io::Read::read_exact(&mut file, memory)
}
