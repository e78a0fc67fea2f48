//! Names one of a launch's buffers, images and arrays.

use serde::{Deserialize, Serialize};

/// An index into [`crate::Launch::objects`], or one of two ids that name no object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct ObjectId(pub u8);

impl ObjectId {
    /// Memory that is valid but has no name and no known size, such as a string literal.
    pub const UNNAMED: Self = Self(254);
    /// A pointer that leads into no object.
    pub const UNKNOWN: Self = Self(255);
}
