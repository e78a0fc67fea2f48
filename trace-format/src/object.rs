use arrow::buffer::Buffer;

use crate::{Scalar, Space};

/// A buffer, image or variable that a kernel can address.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Object {
    pub name: String,
    pub space: Space,
    pub bytes: u64,
    /// The element type as the source spells it.
    pub element: String,
    pub element_bytes: u32,
    /// The one number type that elements are made of, if there is one.
    pub scalar: Option<Scalar>,
    /// Extents in elements, outermost first; empty for a flat buffer.
    pub shape: Vec<u64>,
    /// For an argument's buffer or image: the CRC-32 of its contents after the instrumented run.
    pub crc32: Option<u32>,
    /// Whether the run changed those contents.
    pub changed: bool,
    /// The contents themselves, if they changed and are small enough to keep.
    pub contents: Option<Buffer>,
    /// The contents before the run, if they are small enough to keep. Zeros at the end are left out.
    pub initial: Option<Buffer>,
}

impl Object {
    /// A one-dimensional object of size 0.
    pub fn new(name: String, space: Space, element: String, element_bytes: u32) -> Self {
        Self {
            name,
            space,
            bytes: 0,
            element,
            element_bytes,
            scalar: None,
            shape: Vec::new(),
            crc32: None,
            changed: false,
            contents: None,
            initial: None,
        }
    }

    /// Whether `bytes` bytes at `offset` lie inside.
    #[inline]
    pub fn holds(&self, offset: i64, bytes: u32) -> bool {
        offset >= 0 && offset as u64 + u64::from(bytes) <= self.bytes
    }

    pub fn elements(&self) -> u64 {
        self.bytes / u64::from(self.element_bytes)
    }

    /// The element that holds the byte at `offset`, which may lie outside.
    pub fn index(&self, offset: i64) -> i64 {
        offset.div_euclid(self.element_bytes.into())
    }
}
