//! An array as a `snapshot` annotation saw it.

use lanescope_trace::{Group, Launch, Scalar, SiteKind, Snapshot};

#[non_exhaustive]
pub struct Contents {
    /// Into the launch's steps.
    pub step: usize,
    /// Which of the group's snapshots of this array it is, from 0, and how many there are.
    pub place: [usize; 2],
    pub scalar: Scalar,
    pub bits: Vec<i64>,
    /// Those of the snapshot before; empty for the first.
    pub before: Vec<i64>,
}

impl Contents {
    /// A group's snapshots of one array, in order. Sites with one text show one array.
    pub fn series<'a>(launch: &'a Launch, group: &Group, name: &str) -> Vec<&'a Snapshot> {
        let all = launch.steps.snapshots();
        let [first, end] = [group.steps.start, group.steps.end]
            .map(|step| all.partition_point(|snapshot| snapshot.step < step));
        let is_of_it = |own: &&Snapshot| launch.site(launch.steps.get(own.step).site).text == name;
        all[first..end].iter().filter(is_of_it).collect()
    }

    /// None if the step is no snapshot.
    pub fn new(launch: &Launch, group: &Group, step: usize) -> Option<Self> {
        let site = launch.site(launch.steps.get(step).site);
        let SiteKind::Snapshot(scalar) = site.kind else { return None };
        let series = Self::series(launch, group, &site.text);
        let index = series.iter().position(|snapshot| snapshot.step == step)?;
        let snapshot = series[index];
        let bits = |snapshot: &Snapshot| scalar.split(&snapshot.contents).collect();
        Some(Self {
            step: snapshot.step,
            place: [index, series.len()],
            scalar,
            bits: bits(snapshot),
            before: index.checked_sub(1).map(|index| bits(series[index])).unwrap_or_default(),
        })
    }

    pub fn has_changed(&self, index: usize) -> bool {
        self.before.get(index).is_some_and(|&before| before != self.bits[index])
    }
}
