//! The kernel names, sizes, options, params and defines in which two launches differ.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use lanescope_trace::Launch;

use crate::words::extents;

/// It shows as `#define PAD: 0 → 1`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ChangedSetting {
    name: String,
    /// In A and in B.
    values: [Option<String>; 2],
}

impl ChangedSetting {
    /// Sorted by name.
    pub fn between(a: &Launch, b: &Launch) -> Vec<Self> {
        let sides = [settings(a), settings(b)];
        let names: BTreeSet<_> = sides.iter().flat_map(BTreeMap::keys).collect();
        let setting = |name: &String| Self {
            name: name.clone(),
            values: sides.each_ref().map(|side| side.get(name).cloned()),
        };
        names.into_iter().map(setting).filter(|Self { values: [a, b], .. }| a != b).collect()
    }
}

fn settings(launch: &Launch) -> BTreeMap<String, String> {
    let info = &launch.info;
    let mut all = BTreeMap::new();
    all.insert("kernel".to_owned(), info.kernel.clone());
    all.insert("options".to_owned(), info.options.clone());
    let space = info.index_space();
    all.insert("global size".to_owned(), extents(&space.geometry, space.global));
    all.insert("local size".to_owned(), extents(&space.geometry, space.geometry.local));
    all.extend(info.params.iter().map(|(name, value)| (format!("param {name}"), value.clone())));
    all.extend(info.defines.iter().map(|(name, value)| (format!("#define {name}"), value.clone())));
    all
}

impl fmt::Display for ChangedSetting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let values = self.values.each_ref();
        let [a, b] = values
            .map(|value| value.as_deref().filter(|text| !text.is_empty()).unwrap_or("(none)"));
        write!(f, "{}: {a} → {b}", self.name)
    }
}
