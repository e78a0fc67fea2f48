//! Facts about a launch's arguments that its objects do not hold.

use serde::{Deserialize, Serialize};

use crate::{ObjectId, Scalar};

/// A buffer that shares memory with another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Alias {
    pub object: ObjectId,
    /// The same for all the buffers of one allocation: the first of them.
    pub memory: ObjectId,
    /// Bytes from the allocation's start.
    pub offset: u64,
}

impl Alias {
    pub fn new(object: ObjectId, memory: ObjectId, offset: u64) -> Self {
        Self { object, memory, offset }
    }
}

/// How the kernel lays out the elements of a buffer that is no whole number of them.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Layout {
    pub object: ObjectId,
    /// A struct's members. A 3-vector has one, without a name.
    pub members: Vec<Member>,
}

impl Layout {
    pub fn new(object: ObjectId, members: Vec<Member>) -> Self {
        Self { object, members }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Member {
    pub name: String,
    pub offset: u64,
    /// Without the padding of a 3-vector.
    pub bytes: u64,
}

impl Member {
    pub fn new(name: String, offset: u64, bytes: u64) -> Self {
        Self { name, offset, bytes }
    }
}

/// A number in each element of a buffer of structs.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Component {
    /// What follows the element to name it, such as `.position.x`. Empty if the element is the number.
    pub name: String,
    pub offset: usize,
    pub scalar: Scalar,
}

impl Component {
    pub fn new(name: String, offset: usize, scalar: Scalar) -> Self {
        Self { name, offset, scalar }
    }
}
