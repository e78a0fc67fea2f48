//! An array as a `snapshot` annotation saw it.

use lanescope_trace::{Address, Group, Launch, Scalar, SiteKind, Snapshot};

use super::Element;

#[non_exhaustive]
pub struct Contents {
    /// An index into the launch's steps.
    pub step: usize,
    /// This snapshot's index among the group's snapshots of the array, and their number.
    pub place: [usize; 2],
    pub scalar: Scalar,
    pub bits: Vec<i64>,
    /// The values of the previous snapshot. Empty for the first.
    pub before: Vec<i64>,
}

impl Contents {
    /// A group's snapshots of one array, in order. Sites with the same text count as the same
    /// array.
    pub fn series<'a>(launch: &'a Launch, group: &Group, name: &str) -> Vec<&'a Snapshot> {
        let all = launch.steps.snapshots();
        let [first, end] = [group.steps.start, group.steps.end]
            .map(|step| all.partition_point(|snapshot| snapshot.step < step));
        let is_of_it =
            |snapshot: &&Snapshot| launch.site(launch.steps.get(snapshot.step).site).text == name;
        all[first..end].iter().filter(is_of_it).collect()
    }

    /// None if the step is not a snapshot.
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

    /// How many values to show in a row: a row of the array if it has rows, or else about a square.
    pub fn row_length(&self, launch: &Launch) -> u64 {
        let name = &launch.site(launch.steps.get(self.step).site).text;
        let count = self.bits.len() as u64;
        let array =
            launch.objects.iter().find(|object| object.name == *name && object.shape.len() > 1);
        let row_bytes =
            array.and_then(|array| array.shape.last()?.checked_mul(array.element_bytes.into()));
        let square = count.isqrt().next_power_of_two().max(16);
        row_bytes.map_or(square, |bytes| bytes / self.scalar.bytes() as u64).clamp(1, count.max(1))
    }

    /// The address of the first value. The trace has it only if the annotation names an array, perhaps
    /// with a fixed offset, or a pointer to the whole of one.
    fn start(&self, launch: &Launch) -> Option<Address> {
        let text = launch.site(launch.steps.get(self.step).site).text.replace([' ', '&'], "");
        let text =
            text.split_once('+').map_or(text.clone(), |(name, offset)| format!("{name}[{offset}]"));
        let rows = |first: Element| {
            // `tile[3]` of a two-dimensional array is its row 3.
            let inner = launch.object(first.object)?.shape.get(text.matches('[').count().max(1)..);
            Some(Element {
                index: first.index * inner.unwrap_or_default().iter().product::<u64>() as i64,
                ..first
            })
        };
        let named = Element::named(launch, &text).and_then(rows).map(|first| first.address(launch));
        named.or_else(|| self.through_pointer(launch, &text))
    }

    fn through_pointer(&self, launch: &Launch, pointer: &str) -> Option<Address> {
        let steps = &launch.steps;
        let group = steps.groups().iter().find(|own| own.steps.contains(&self.step))?;
        let subscript = format!("{pointer}[");
        let uses = group
            .steps
            .clone()
            .filter(|&own| launch.site(steps.get(own).site).text.starts_with(&subscript));
        let nearest = steps.get(uses.min_by_key(|own| own.abs_diff(self.step))?);
        launch.site(nearest.site).access()?;
        let id = Address(steps.values(nearest).next()?.1).object();
        let is_whole = launch.object(id)?.bytes == (self.bits.len() * self.scalar.bytes()) as u64;
        is_whole.then(|| Address::new(id, 0))
    }

    /// The element that holds the value at `index`, if that is known.
    pub fn element(&self, launch: &Launch, index: usize) -> Option<Element> {
        Element::at(launch, Address(self.start(launch)?.0 + (index * self.scalar.bytes()) as i64))
    }

    /// The index of an element's first value, if the snapshot has it.
    pub fn index_of(&self, launch: &Launch, element: Element) -> Option<u64> {
        let bytes = element.address(launch).0.checked_sub(self.start(launch)?.0)?;
        Some(u64::try_from(bytes).ok()? / self.scalar.bytes() as u64)
            .filter(|&own| own < self.bits.len() as u64)
    }

    /// Whether a value differs from the previous snapshot's.
    pub fn has_changed(&self, index: usize) -> bool {
        self.before.get(index).is_some_and(|&before| before != self.bits[index])
    }
}
