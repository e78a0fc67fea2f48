//! The names and values that a profiler wrote beside a slice.

use std::fmt;
use std::sync::Arc;

use foldhash::HashSet;

/// Ends each name and each value: ASCII's unit separator.
const END: u8 = 0x1f;

/// Pairs of a name and a value, both as text, in the producer's order.
///
/// Many commands have the same names, but most have a value of their own, such as an id. So the
/// names are one shared text, and the values another.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Arguments {
    pub(super) names: Option<Arc<str>>,
    pub(super) values: Option<Arc<str>>,
}

impl Arguments {
    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        fn parts(text: &Option<Arc<str>>) -> impl Iterator<Item = &str> {
            let mut rest = text.as_deref().unwrap_or_default();
            std::iter::from_fn(move || {
                let (part, after) = rest.split_at(rest.bytes().position(|byte| byte == END)?);
                rest = &after[1..];
                Some(part)
            })
        }
        parts(&self.names).zip(parts(&self.values))
    }

    /// The value of the first argument with this name.
    pub fn get(&self, name: &str) -> Option<&str> {
        self.iter().find_map(|(known, value)| (known == name).then_some(value))
    }

    pub fn is_empty(&self) -> bool {
        self.names.is_none()
    }

    /// How many bytes the values take in a table.
    pub(crate) fn stored_bytes(&self) -> usize {
        self.values.as_deref().map_or(0, str::len)
    }
}

impl fmt::Debug for Arguments {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_map().entries(self.iter()).finish()
    }
}

/// For a few commands. An [`ArgumentPool`] takes less memory for many.
impl<N: AsRef<str>, V: AsRef<str>> FromIterator<(N, V)> for Arguments {
    fn from_iter<I: IntoIterator<Item = (N, V)>>(pairs: I) -> Self {
        ArgumentPool::default().arguments(pairs)
    }
}

/// Makes [`Arguments`] that share their names.
#[derive(Default)]
pub struct ArgumentPool {
    known: HashSet<Arc<str>>,
    names: String,
    values: String,
}

impl ArgumentPool {
    /// A unit separator, U+001F, in a name or a value becomes a space.
    pub fn arguments(
        &mut self,
        pairs: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<str>)>,
    ) -> Arguments {
        self.names.clear();
        self.values.clear();
        for (name, value) in pairs {
            push(&mut self.names, name.as_ref());
            push(&mut self.values, value.as_ref());
        }
        if self.names.is_empty() {
            return Arguments::default();
        }
        let names = self.known.get(&*self.names).cloned().unwrap_or_else(|| {
            let names = Arc::<str>::from(&*self.names);
            self.known.insert(names.clone());
            names
        });
        Arguments { names: Some(names), values: Some(Arc::from(&*self.values)) }
    }
}

fn push(list: &mut String, text: &str) {
    if text.bytes().any(|byte| byte == END) {
        list.push_str(&text.replace(char::from(END), " "));
    } else {
        list.push_str(text);
    }
    list.push(char::from(END));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn empty_texts_and_separators_keep_the_pairs_in_step() {
        let arguments = Arguments::from_iter([("", "a"), ("b\x1f", ""), ("c", "1\x1f2")]);
        assert_eq!(Vec::from_iter(arguments.iter()), [("", "a"), ("b ", ""), ("c", "1 2")]);
        assert_eq!((arguments.get("c"), arguments.get("d")), (Some("1 2"), None));
    }
}
