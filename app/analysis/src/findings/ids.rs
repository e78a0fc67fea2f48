//! Groups and work-items as a finding's facts name them.

use std::fmt;

use lanescope_trace::Launch;

use crate::Witness;

/// As many coordinates as the launch has dimensions. It shows as `5` or `(5, 2)`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Id(Vec<u32>);

impl Id {
    pub fn of_group(launch: &Launch, group: u32) -> Self {
        Self::new(launch, launch.info.geometry.group_id(group))
    }

    /// The local id of the witness's item.
    pub fn of_item(launch: &Launch, witness: Witness) -> Self {
        Self::new(launch, launch.info.index_space().local_id(witness.group, witness.item))
    }

    /// In a launch of one dimension.
    pub fn linear(id: u32) -> Self {
        Self(vec![id])
    }

    fn new(launch: &Launch, id: [u32; 3]) -> Self {
        Self(id[..launch.info.geometry.dimensions.into()].to_vec())
    }
}

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&crate::words::coordinates(&self.0))
    }
}

/// Some items of one group. It shows as `item 5`, or as `items 1, 3, … and 24 more`.
#[derive(Debug)]
pub struct Items(pub Vec<Id>);

impl fmt::Display for Items {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const MOST_NAMED: usize = 8;
        let named = Vec::from_iter(self.0.iter().take(MOST_NAMED).map(Id::to_string));
        write!(f, "{} {}", if self.0.len() == 1 { "item" } else { "items" }, named.join(", "))?;
        match self.0.len() - named.len() {
            0 => Ok(()),
            more => write!(f, " and {more} more"),
        }
    }
}

/// It shows as `3 of group 0`, to follow the word "item".
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct WorkItem {
    pub local_id: Id,
    pub group: Id,
}

impl WorkItem {
    pub fn new(launch: &Launch, witness: Witness) -> Self {
        Self { local_id: Id::of_item(launch, witness), group: Id::of_group(launch, witness.group) }
    }
}

impl fmt::Display for WorkItem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} of group {}", self.local_id, self.group)
    }
}
