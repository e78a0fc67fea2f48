//! What the checks inside an instrumented kernel found. Steps do not show these.

use serde::{Deserialize, Serialize};

use crate::{Component, Location, ObjectId, Op, Scalar};

/// A check that failed, with the first work-item for which it did.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Fault {
    #[serde(flatten)]
    pub kind: FaultKind,
    pub at: Location,
    /// How many bytes of the line it covers.
    pub length: u32,
    /// The expression, after macro expansion.
    pub text: String,
    /// The kinds of finding that an `allow` annotation declares to be intended here.
    pub allowed: Vec<String>,
    /// Linear ids.
    pub group: u32,
    pub item: u32,
    /// How often the check failed, in the groups that ran.
    pub count: u64,
}

impl Fault {
    /// One that has not happened yet.
    pub fn new(kind: FaultKind, at: Location, length: u32, text: String) -> Self {
        Self { kind, at, length, text, allowed: Vec::new(), group: 0, item: 0, count: 0 }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
#[non_exhaustive]
pub enum FaultKind {
    /// `offset` is in bytes from the variable's start.
    PrivateOverrun {
        writes: bool,
        variable: Variable,
        offset: i64,
    },
    /// An index outside an array that is a member of a struct. `neighbour` is the member that it reaches.
    MemberOverrun {
        writes: bool,
        member: String,
        elements: u64,
        index: i64,
        neighbour: Option<String>,
    },
    /// An access left its object in a group that was cut, so the steps may not show it. The item and the count are unknown.
    OverrunInCutGroup {
        writes: bool,
    },
    /// A read of private memory that nothing has set.
    Unset {
        variable: Variable,
    },
    /// `offset` is how many bytes the address lies past a multiple of `alignment`.
    Misaligned {
        alignment: u32,
        offset: u32,
    },
    DivisionByZero,
    /// `bits` are those of the value, rounded to a `float`.
    FloatToInteger {
        bits: u32,
        to: Scalar,
    },
    /// An operand of `mul24` or `mad24`.
    Beyond24Bits {
        value: i64,
        is_signed: bool,
    },
    /// A sum or product on the way to an index. `count` is the number of items.
    IndexOverflow {
        is_signed: bool,
    },
    UnsuitableSampler {
        rule: SamplerRule,
    },
    /// The function is not the one for the image's channel type.
    ImageType {
        function: String,
    },
    /// A read outside an image, with no sampler that says what that gives.
    ReadOutsideImage,
    /// `count` is the number of items.
    CopyNeverAwaited,
    /// `wait_group_events` for an event that no copy returned.
    WaitWithoutCopy,
    /// The item's `argument` of an async copy is not the first item's. Only recorded groups are checked.
    CopyArgumentsDiffer {
        argument: String,
    },
    /// The operation made a NaN or an infinity from finite values, and the item later stored one.
    NonFinite {
        makes_nan: bool,
        stores_nan: bool,
        stored_at: Location,
    },
    /// After a time-out, these items of the group were still in the loop, and were stopped after `steps`.
    EndlessLoop {
        items: Vec<u32>,
        steps: u64,
        seconds: f64,
    },
    /// A buffer differs from its `expect`. The fault's item and place are those of the `writer`, if there is one.
    WrongOutput {
        mismatch: Mismatch,
        writer: Option<Op>,
    },
    /// One of a later version.
    #[serde(other)]
    Unknown,
}

/// The first number of a buffer that is not what a file says it should be.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Mismatch {
    pub object: ObjectId,
    /// In bytes.
    pub offset: u64,
    pub component: Component,
    /// These two are bit patterns.
    pub expected: i64,
    pub actual: i64,
    pub file: String,
    /// How many of the buffer's numbers are wrong, and how many it has.
    pub wrong: u64,
    pub of: u64,
}

impl Mismatch {
    pub fn new(
        object: ObjectId,
        offset: u64,
        component: Component,
        [expected, actual]: [i64; 2],
        file: &str,
    ) -> Self {
        Self { object, offset, component, expected, actual, file: file.to_owned(), wrong: 1, of: 1 }
    }
}

/// A private variable.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Variable {
    /// None in a kernel that was lowered from CUDA or HIP.
    pub name: Option<String>,
    pub bytes: u64,
    /// If it is an array with a name: the size of the innermost elements.
    pub element_bytes: Option<u64>,
}

impl Variable {
    pub fn new(name: Option<String>, bytes: u64, element_bytes: Option<u64>) -> Self {
        Self { name, bytes, element_bytes }
    }
}

/// The rule of OpenCL C that a sampler breaks at an image read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum SamplerRule {
    FiltersIntegers,
    NormalisesIntegerCoordinates,
    FiltersIntegerCoordinates,
    RepeatsWithoutNormalising,
}
