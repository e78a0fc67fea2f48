//! The buffers, images, samplers and shared allocations that exist.

use std::collections::{BTreeMap, HashMap};

use crate::protocol::{Contents, Handle, Range, Sampler, Use};

const WRITE_ONLY: u64 = 1 << 1;
const READ_ONLY: u64 = 1 << 2;
const HOST_WRITE_ONLY: u64 = 1 << 7;
const HOST_NO_ACCESS: u64 = 1 << 9;

#[derive(Default)]
pub struct Memories {
    /// A handle leaves when its object is destroyed, so any value can be looked up safely.
    pub objects: HashMap<Handle, Memory>,
    /// Shared virtual memory, by first address.
    pub shared: BTreeMap<usize, Memory>,
    pub samplers: HashMap<Handle, Sampler>,
    /// What unmapping each object's pointer will touch, once for each time that it is mapped.
    pub mapped: HashMap<(Handle, usize), Vec<Use>>,
    /// The host's memory that each object made with `CL_MEM_USE_HOST_PTR` stands on.
    pub on_host: HashMap<Handle, std::ops::Range<usize>>,
    /// How many memories have been logged.
    pub count: u32,
}

#[derive(Clone)]
pub struct Memory {
    pub id: u32,
    pub flags: u64,
    pub contents: Contents,
}

impl Memory {
    pub fn host_can_read(&self) -> bool {
        self.flags & (HOST_WRITE_ONLY | HOST_NO_ACCESS) == 0
    }

    /// The range from `offset` to the end, with the access that the flags allow a kernel.
    pub fn usable(&self, offset: usize) -> Use {
        Use {
            memory: self.id,
            reads: self.flags & WRITE_ONLY == 0,
            writes: self.flags & READ_ONLY == 0,
            offset,
            bytes: self.contents.bytes - offset,
            argument: None,
        }
    }
}

impl Memories {
    /// The shared allocation that holds an address, and the offset in it.
    pub fn shared_at(&self, address: usize) -> Option<(&Memory, usize)> {
        let (start, memory) = self.shared.range(..=address).next_back()?;
        (address - start < memory.contents.bytes).then_some((memory, address - start))
    }

    pub fn unmap(&mut self, memory: Handle, address: usize) -> Option<Use> {
        let mut ranges = self.mapped.remove(&(memory, address))?;
        let range = ranges.pop();
        self.mapped.extend((!ranges.is_empty()).then_some(((memory, address), ranges)));
        range
    }

    /// Whether a kernel may change this part of the host's memory.
    pub fn can_reach(&self, host: &std::ops::Range<usize>) -> bool {
        self.shared_at(host.start).is_some()
            || self.on_host.values().any(|own| own.start < host.end && host.start < own.end)
    }

    pub fn shared_ranges(&self) -> Vec<Range> {
        let range =
            |(&start, memory): (_, &Memory)| Range { start, end: start + memory.contents.bytes };
        self.shared.iter().map(range).collect()
    }
}
