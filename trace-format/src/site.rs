//! Places in the source where something is recorded.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{ObjectId, Scalar, name_methods};

/// An index into [`crate::Launch::sites`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct SiteId(pub u32);

impl SiteId {
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// An index into [`crate::Launch::sources`]. The kernel's own file is 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct FileId(pub u32);

/// Where the user wrote something. Lines and columns count from 1, columns in bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Location {
    pub file: FileId,
    pub line: u32,
    pub column: u32,
}

#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Site {
    pub kind: SiteKind,
    pub at: Location,
    /// How many bytes of the line it covers.
    pub length: u32,
    /// The expression, after macro expansion.
    pub text: String,
    /// The kinds of finding that an `allow` annotation declares to be intended here.
    pub allowed: Vec<String>,
    /// For a store or an atomic: the loads that can affect it. None if that is not known.
    pub feeds: Option<Vec<Feed>>,
    /// For some of those loads, the test of a loop. Only their executions since the item last passed that
    /// test can reach the store.
    pub same_trip: BTreeMap<SiteId, SiteId>,
    pub order: Order,
    /// For an image read or write: the image, unless the site serves several.
    pub image: Option<ObjectId>,
}

/// How a fence, an atomic or a barrier orders other accesses, together with atomics.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Order {
    /// Later accesses see what earlier atomics waited for.
    pub acquires: bool,
    /// Later atomics publish the earlier accesses.
    pub releases: bool,
    /// Those two hold only among the items of one group.
    pub is_within_group: bool,
    /// For an atomic: its result is thrown away, so nothing can wait on it.
    pub is_discarded: bool,
}

impl Order {
    pub(crate) const WORDS: [&str; 4] = ["acquires", "releases", "within-group", "discarded"];

    pub(crate) fn from_words(text: &str) -> Self {
        let [acquires, releases, is_within_group, is_discarded] =
            Self::WORDS.map(|word| text.split(' ').any(|own| own == word));
        Self { acquires, releases, is_within_group, is_discarded }
    }

    pub(crate) fn to_words(self) -> String {
        let flags = [self.acquires, self.releases, self.is_within_group, self.is_discarded];
        let words =
            Self::WORDS.into_iter().zip(flags).filter_map(|(word, holds)| holds.then_some(word));
        Vec::from_iter(words).join(" ")
    }
}

/// A dependence of a store on a load: the load's result can reach the store through an item's
/// private variables.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Feed {
    pub from: SiteId,
    /// Whether the loaded value only decides the store's address, or whether it happens, and not
    /// what is stored.
    pub steers: bool,
    pub reach: Reach,
}

/// Which of an item's executions of a load can reach an execution of a store.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[derive(serde::Serialize, serde::Deserialize)]
#[derive(strum::Display, strum::EnumString, strum::IntoStaticStr, strum::VariantArray)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Reach {
    Latest,
    /// The latest, and all since the item's previous execution of the store.
    Recent,
    All,
}

name_methods!(Reach);

impl Site {
    pub fn new(kind: SiteKind, at: Location, length: u32, text: String) -> Self {
        Self {
            kind,
            at,
            length,
            text,
            allowed: Vec::new(),
            feeds: None,
            same_trip: BTreeMap::new(),
            order: Order::default(),
            image: None,
        }
    }

    #[inline]
    pub fn access(&self) -> Option<Access> {
        match self.kind {
            SiteKind::Access(access) => Some(access),
            _ => None,
        }
    }
}

/// What a site does, and so what the value of each lane in its steps means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SiteKind {
    /// Values are [`crate::Address`]es.
    Access(Access),
    /// Values are 0 or 1; for a switch, the arm entered.
    Branch(BranchKind),
    /// Values are [`Fence`]s.
    Barrier(BarrierKind),
    /// An image read or write. Values are the bits of the x coordinate.
    Image(Op, Scalar),
    /// A further coordinate of the image access before it.
    Coordinate(Scalar),
    /// Values are 1 where the image write before it lies inside the image.
    Inside,
    /// Values are the bits of a watched scalar or vector component.
    Watch(Scalar),
    /// Values are hashes of what the store in the step before wrote. After a compare-and-swap they are 1
    /// where it swapped, and otherwise 0.
    Stored,
    /// Values are 1 where the assertion held.
    Assert,
    /// The step has a [`crate::Snapshot`] of such numbers.
    Snapshot(Scalar),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Access {
    pub space: Space,
    pub op: Op,
    pub role: Role,
    /// Bytes from the first one touched to the last.
    pub span: u32,
    /// For a swizzle with holes, such as `.xz`: a bit for each component of the span that is
    /// touched. Otherwise 1: the span is a single component.
    pub components: u16,
}

impl Access {
    /// More than any GPU's local memory. Analyses take time and memory in proportion to a span.
    pub const MAX_SPAN: u32 = 1 << 18;

    /// Bytes touched.
    #[inline]
    pub fn bytes(self) -> u32 {
        self.component_bytes() * self.components.count_ones()
    }

    /// The runs of bytes touched, as offset from the address and length.
    #[inline]
    pub fn runs(self) -> impl Iterator<Item = (u32, u32)> {
        let size = self.component_bytes();
        let mut rest = u32::from(self.components);
        std::iter::from_fn(move || {
            let first = (rest != 0).then(|| rest.trailing_zeros())?;
            let count = (rest >> first).trailing_ones();
            rest &= u32::MAX << (first + count);
            Some((first * size, count * size))
        })
    }

    pub(crate) fn is_sound(self) -> bool {
        self.components & 1 == 1
            && self.span > 0
            && self.span.is_multiple_of(u16::BITS - self.components.leading_zeros())
    }

    fn component_bytes(self) -> u32 {
        self.span / (u16::BITS - self.components.leading_zeros())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[derive(serde::Serialize, serde::Deserialize)]
#[derive(strum::Display, strum::EnumString, strum::IntoStaticStr, strum::VariantArray)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Space {
    Global,
    Local,
    Constant,
    Image,
}

name_methods!(Space);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[derive(serde::Serialize, serde::Deserialize)]
#[derive(strum::Display, strum::EnumString, strum::IntoStaticStr, strum::VariantArray)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Op {
    Load,
    Store,
    Atomic,
}

name_methods!(Op);

/// What the bug analyses must know of an access beyond its operation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[derive(serde::Serialize, serde::Deserialize)]
#[derive(strum::Display, strum::EnumString, strum::IntoStaticStr, strum::VariantArray)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
pub enum Role {
    Plain,
    /// A whole struct or 3-vector, some of whose bytes may be padding.
    Padded,
    /// One side of an async copy. Its elements are attributed to the group's items in turn.
    Copy,
    /// A plain load whose value a compare-and-swap is told to expect.
    Expected,
    CompareExchange,
    /// An atomic that only reads.
    Read,
    /// An atomic that replaces the value whatever it was.
    Overwrite,
}

name_methods!(Role);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[derive(serde::Serialize, serde::Deserialize)]
#[derive(strum::Display, strum::EnumString, strum::IntoStaticStr, strum::VariantArray)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
pub enum BranchKind {
    If,
    Loop,
    Switch,
    Select,
}

name_methods!(BranchKind);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[derive(serde::Serialize, serde::Deserialize)]
#[derive(strum::Display, strum::EnumString, strum::IntoStaticStr, strum::VariantArray)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
pub enum BarrierKind {
    Group,
    SubGroup,
    /// `wait_group_events`.
    CopyWait,
    /// A work-group function or an async copy: every item must reach it, but it orders no memory.
    Collective,
    /// A memory fence. No item waits there.
    Fence,
}

name_methods!(BarrierKind);

/// A lane's value at a barrier: the spaces that it orders and, above them, its sub-group.
#[derive(Clone, Copy, Debug)]
pub struct Fence(pub i64);

impl Fence {
    pub fn orders(self, space: Space) -> bool {
        match space {
            Space::Local => self.0 & 1 != 0,
            Space::Global => self.0 & 2 != 0,
            Space::Constant | Space::Image => false,
        }
    }

    pub fn sub_group(self) -> u32 {
        (self.0 >> 2) as u32
    }

    /// At an async copy or a wait for one, in place of the sub-group: a bit for each event. 0 if unknown.
    pub fn events(self) -> u32 {
        self.sub_group()
    }
}
