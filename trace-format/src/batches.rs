//! The tables as a file stores them, for other tools.

use arrow::array::RecordBatch;

use crate::columns::{Columns, batch};
use crate::{Launch, Timeline, tables, timeline};

fn named(
    all: impl IntoIterator<Item = (&'static str, Columns)>,
    wanted: &str,
) -> Option<RecordBatch> {
    all.into_iter().find(|(name, _)| *name == wanted).map(|(_, columns)| batch(columns))
}

impl Launch {
    /// One of the tables that `docs/trace-format.md` gives a launch.
    pub fn table(&self, name: &str) -> Option<RecordBatch> {
        named(tables::encode(self), name)
    }
}

impl Timeline {
    /// One of the tables that `docs/trace-format.md` gives a timeline.
    pub fn table(&self, name: &str) -> Option<RecordBatch> {
        named(timeline::tables::encode(self), name)
    }

    /// Whether each column of text stays within the 2 GiB that Arrow's offsets reach.
    pub fn fits_tables(&self) -> bool {
        let sum = |[names, details, values]: [usize; 3], command: &timeline::Command| {
            [
                names + command.name.len(),
                details + command.detail.as_deref().map_or(0, str::len),
                values + command.arguments.stored_bytes(),
            ]
        };
        self.commands.iter().fold([0; 3], sum).iter().all(|&bytes| i32::try_from(bytes).is_ok())
    }
}
