//! Makes one finding of many that have one cause, as in generated or unrolled code.

use std::collections::BTreeMap;

use lanescope_trace::Launch;

use super::launch_search::Found;

/// Up to this many places with one cause are each shown, since each may need its own mend.
pub const MOST_SHOWN: usize = 8;

/// `is_note` keeps what an annotation allows apart from the rest.
pub fn fold(launch: &Launch, all: Vec<Found>, is_note: impl Fn(&Found) -> bool) -> Vec<Found> {
    let mut by_cause = BTreeMap::<_, Vec<_>>::new();
    all.into_iter().for_each(|found| {
        by_cause.entry((found.cause.clone(), is_note(&found))).or_default().push(found)
    });
    let folded = by_cause.into_iter().flat_map(|((cause, _), mut alike)| {
        if cause.is_some() && alike.len() > MOST_SHOWN {
            alike.sort_by_key(|found| found.place(launch));
            alike[0].other_places =
                alike.split_off(1).iter().map(|found| found.place(launch).0).collect();
        }
        alike
    });
    folded.collect()
}
