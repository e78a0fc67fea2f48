//! The shape of a program's control flow, over the events that it emits.
//!
//! Walking a [`Flow`] with a set of lanes, and taking each lane's events as it says, puts a group
//! in lock step: lanes part at tests and wait at labels until the others arrive.

use std::ops::{BitAnd, BitOr, Range};

use lanescope_trace::{ObjectId, SiteId, Space};

/// The tag of an event: which place in the instrumented code emitted it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Probe(pub u16);

/// A place where lanes that jumped wait.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Label(pub usize);

/// An event whose value decides where a lane goes. Without a site it makes no step.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Test {
    pub probe: Probe,
    pub site: Option<SiteId>,
}

/// It is exhaustive on purpose: a walk that passed over a new kind would lose step with the events.
#[derive(Debug)]
pub enum Flow {
    Sequence(Vec<Flow>),
    /// Operands in whichever order the driver's compiler chose, each known by its probes. The
    /// step of `last` goes behind the others, as its effect needs them all.
    Operands {
        operands: Vec<(Range<Probe>, Flow)>,
        last: Option<SiteId>,
    },
    /// One event with an address, and a step for each site. Where the sites are in several
    /// spaces, each takes the lanes whose object is in its own.
    Access {
        probe: Probe,
        sites: Vec<SiteId>,
        forced: bool,
    },
    /// One event, or two if `wide` (the low half first), and a step if there is a site.
    Value {
        probe: Probe,
        site: Option<SiteId>,
        wide: bool,
        category: Option<Categories>,
    },
    /// Four events: destination, source, count and stride. The stride is of the global side.
    Copy {
        probe: Probe,
        load: SiteId,
        store: SiteId,
        forced: bool,
    },
    /// One event, which for one lane counts the bytes in the events after it, four in each.
    Snapshot {
        probe: Probe,
        site: SiteId,
    },
    /// Two events, a width and a height.
    Shape {
        probe: Probe,
        object: ObjectId,
    },
    If {
        test: Test,
        then: Box<Flow>,
        otherwise: Box<Flow>,
    },
    Loop {
        /// What evaluating the condition emits.
        condition: Box<Flow>,
        test: Option<Test>,
        tests_first: bool,
        /// Ends with the label for `continue` and then the increment.
        body: Box<Flow>,
        exit: Label,
    },
    /// The event's value indexes `arms`; a value past them leads to `exit`.
    Switch {
        test: Test,
        arms: Vec<Label>,
        body: Box<Flow>,
        exit: Label,
    },
    /// Statements from a label to the last `goto` back to it: they run until no lane waits there.
    Repeat {
        label: Label,
        body: Box<Flow>,
    },
    Jump(Label),
    Label(Label),
    /// The body of a function, by its index in [`crate::Instrumented::functions`].
    Call(usize),
    /// An annotated statement. Phases count from 1.
    Scope {
        record: Option<Categories>,
        phase: Option<u16>,
        body: Box<Flow>,
    },
    /// One event: lanes where it is 0 go unrecorded for the rest of the scope.
    Gate(Probe),
}

impl Flow {
    pub(crate) const NOTHING: Self = Self::Sequence(Vec::new());

    pub(crate) fn sequence(parts: impl IntoIterator<Item = Self>) -> Self {
        Self::Sequence(parts.into_iter().flat_map(Self::into_parts).collect())
    }

    pub(crate) fn into_parts(self) -> Vec<Self> {
        match self {
            Self::Sequence(parts) => parts,
            other => vec![other],
        }
    }

    pub(crate) fn is_nothing(&self) -> bool {
        matches!(self, Self::Sequence(parts) if parts.is_empty())
    }

    /// Whether this or any part of it, short of called functions, passes `test`.
    pub(crate) fn any(&self, test: &impl Fn(&Self) -> bool) -> bool {
        test(self)
            || match self {
                Self::Sequence(parts) => parts.iter().any(|part| part.any(test)),
                Self::Operands { operands, .. } => operands.iter().any(|(_, part)| part.any(test)),
                Self::If { then, otherwise, .. } => then.any(test) || otherwise.any(test),
                Self::Loop { condition, body, .. } => condition.any(test) || body.any(test),
                Self::Switch { body, .. }
                | Self::Repeat { body, .. }
                | Self::Scope { body, .. } => body.any(test),
                _ => false,
            }
    }

    /// Whether no lane emits an event in it.
    pub(crate) fn is_silent(&self) -> bool {
        !self.any(&|part| {
            !matches!(part, Self::Sequence(_) | Self::Scope { .. } | Self::Jump(_) | Self::Label(_))
        })
    }
}

/// What a `record` annotation can name.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Categories(u8);

impl Categories {
    pub const NONE: Self = Self(0);
    const LOCAL: Self = Self(1);
    pub(crate) const GLOBAL: Self = Self(2);
    const CONSTANT: Self = Self(4);
    pub const BRANCHES: Self = Self(8);
    pub(crate) const ALL: Self = Self(15);

    pub fn of(space: Space) -> Self {
        match space {
            Space::Local => Self::LOCAL,
            Space::Global | Space::Image => Self::GLOBAL,
            Space::Constant => Self::CONSTANT,
        }
    }

    pub fn meets(self, other: Self) -> bool {
        self & other != Self::NONE
    }

    pub(crate) fn named(word: &str) -> Self {
        match word {
            "branches" => Self::BRANCHES,
            space => Space::from_name(space).map_or(Self::NONE, Self::of),
        }
    }
}

impl BitOr for Categories {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitAnd for Categories {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}
