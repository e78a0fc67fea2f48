//! The kinds of finding.

use lanescope_trace::named_enum;

use crate::Measure;

named_enum! {
    /// The bugs come first. The last four are of whole programs, as a race can be too.
    #[non_exhaustive]
    pub enum Kind {
        OutOfBounds = "out-of-bounds",
        BarrierDivergence = "barrier-divergence",
        Race = "race",
        UninitializedRead = "uninitialized-read",
        Assertion = "assertion",
        BankConflict = "bank-conflict",
        Uncoalesced = "uncoalesced",
        Divergence = "divergence",
        RedundantTransfer = "redundant-transfer",
        Fusable = "fusable",
        NeedlessWait = "needless-wait",
        Imbalance = "imbalance",
    }
}

impl Kind {
    /// Whether it is about results, and not speed.
    pub fn is_bug(self) -> bool {
        self < Self::BankConflict
    }

    /// What shows it best.
    pub fn measure(self) -> Option<Measure> {
        match self {
            Self::BankConflict => Some(Measure::Conflicts),
            Self::Uncoalesced => Some(Measure::Excess),
            Self::Divergence => Some(Measure::Divergent),
            _ => None,
        }
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::OutOfBounds => "Out of bounds",
            Self::BarrierDivergence => "Divergent barrier",
            Self::Race => "Race",
            Self::UninitializedRead => "Uninitialised read",
            Self::Assertion => "Failed assertion",
            Self::BankConflict => "Bank conflict",
            Self::Uncoalesced => "Uncoalesced access",
            Self::Divergence => "Divergence",
            Self::RedundantTransfer => "Redundant transfer",
            Self::Fusable => "Fusable launches",
            Self::NeedlessWait => "Needless wait",
            Self::Imbalance => "Load imbalance",
        }
    }
}
