//! What one writer's packets leave for its later ones: texts by number, and defaults.

use std::sync::Arc;

use foldhash::HashMap;
use lanescope_trace::timeline::Arguments;

use super::messages::{Annotation, InternedData, TrackEvent};
use crate::builder::Builder;

type Texts = HashMap<u64, Arc<str>>;

#[derive(Default)]
pub struct Sequence {
    pub clock: Option<u32>,
    pub track: Option<u64>,
    categories: Texts,
    event_names: Texts,
    annotation_names: Texts,
    annotation_values: Texts,
}

pub fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

/// A text that is given as it is, or by its number.
fn either(given: Option<&Vec<u8>>, id: Option<u64>, texts: &Texts) -> Option<Arc<str>> {
    given.map(|bytes| String::from_utf8_lossy(bytes).into()).or_else(|| texts.get(&id?).cloned())
}

impl Sequence {
    pub fn intern(&mut self, data: InternedData) {
        for (texts, new) in [
            (&mut self.categories, data.categories),
            (&mut self.event_names, data.event_names),
            (&mut self.annotation_names, data.annotation_names),
            (&mut self.annotation_values, data.annotation_values),
        ] {
            texts.extend(new.iter().map(|entry| (entry.id, text(&entry.text).into())));
        }
    }

    pub fn name(&self, event: &TrackEvent) -> Option<Arc<str>> {
        either(event.name.as_ref(), event.name_id, &self.event_names)
    }

    pub fn category(&self, event: &TrackEvent) -> Option<Arc<str>> {
        either(event.categories.first(), event.category_ids.first().copied(), &self.categories)
    }

    pub fn arguments(&self, event: &TrackEvent, out: &mut Builder) -> Arguments {
        out.pool.arguments(event.annotations.iter().map(|each| (self.key(each), self.value(each))))
    }

    fn key(&self, annotation: &Annotation) -> Arc<str> {
        either(annotation.name.as_ref(), annotation.name_id, &self.annotation_names)
            .unwrap_or_default()
    }

    fn value(&self, annotation: &Annotation) -> String {
        let Annotation { flag, unsigned, signed, double, pointer, entries, elements, .. } =
            annotation;
        if !entries.is_empty() {
            let entry = |entry| format!("{}: {}", self.key(entry), self.value(entry));
            return format!("{{{}}}", Vec::from_iter(entries.iter().map(entry)).join(", "));
        }
        if !elements.is_empty() {
            let values: Vec<_> = elements.iter().map(|element| self.value(element)).collect();
            return format!("[{}]", values.join(", "));
        }
        let given = annotation.text.as_ref().or(annotation.json.as_ref());
        (unsigned.map(|number| number.to_string()))
            .or_else(|| signed.map(|number| number.to_string()))
            .or_else(|| double.map(|number| number.to_string()))
            .or_else(|| flag.map(|flag| flag.to_string()))
            .or_else(|| pointer.map(|address| format!("{address:#x}")))
            .or_else(|| {
                Some(either(given, annotation.text_id, &self.annotation_values)?.to_string())
            })
            .unwrap_or_default()
    }
}
