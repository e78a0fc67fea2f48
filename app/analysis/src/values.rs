//! Summaries of what `watch` and `snapshot` annotations recorded.

use std::collections::BTreeMap;

use lanescope_trace::{Launch, Scalar, SiteId, SiteKind};

/// How many of a site's first values a summary keeps.
const FIRST_VALUES: usize = 64;

pub struct Summary {
    pub site: SiteId,
    pub scalar: Scalar,
    /// Steps, each of one group.
    pub visits: u64,
    pub count: u64,
    /// Bits of the least and greatest finite values.
    pub range: Option<[i64; 2]>,
    pub nan: u64,
    pub infinite: u64,
    /// Bits of the values of the first visit, by item or element.
    pub first: Vec<i64>,
}

impl Summary {
    fn visit(&mut self, values: impl Iterator<Item = i64>) {
        let scalar = self.scalar;
        let less = |a: i64, b: i64| {
            if scalar.is_float() {
                scalar.value(a) < scalar.value(b)
            } else {
                scalar.integer(a) < scalar.integer(b)
            }
        };
        self.visits += 1;
        for bits in values {
            self.count += 1;
            if self.visits == 1 && self.first.len() < FIRST_VALUES {
                self.first.push(bits);
            }
            let value = scalar.value(bits);
            self.nan += u64::from(value.is_nan());
            self.infinite += u64::from(value.is_infinite());
            if value.is_finite() {
                let [min, max] = self.range.unwrap_or([bits; 2]);
                self.range = Some([
                    if less(bits, min) { bits } else { min },
                    if less(max, bits) { bits } else { max },
                ]);
            }
        }
    }
}

fn summary(all: &mut BTreeMap<SiteId, Summary>, site: SiteId, scalar: Scalar) -> &mut Summary {
    all.entry(site).or_insert(Summary {
        site,
        scalar,
        visits: 0,
        count: 0,
        range: None,
        nan: 0,
        infinite: 0,
        first: Vec::new(),
    })
}

pub fn watches(launch: &Launch) -> Vec<Summary> {
    if !launch.sites.iter().any(|site| matches!(site.kind, SiteKind::Watch(_))) {
        return Vec::new();
    }
    let mut all = BTreeMap::new();
    for step in (0..launch.steps.len()).map(|index| launch.steps.get(index)) {
        if let SiteKind::Watch(scalar) = launch.site(step.site).kind {
            summary(&mut all, step.site, scalar)
                .visit(launch.steps.values(step).map(|(_, bits)| bits));
        }
    }
    all.into_values().collect()
}

pub fn snapshots(launch: &Launch) -> Vec<Summary> {
    let mut all = BTreeMap::new();
    for snapshot in launch.steps.snapshots() {
        let site = launch.steps.get(snapshot.step).site;
        if let SiteKind::Snapshot(scalar) = launch.site(site).kind {
            summary(&mut all, site, scalar).visit(scalar.split(&snapshot.contents));
        }
    }
    all.into_values().collect()
}
