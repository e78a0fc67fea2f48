//! One event as the file spells it. Producers disagree on types, so most fields stay raw.

use std::borrow::Cow;
use std::fmt;

use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Event<'a> {
    pub ph: Field<'a>,
    pub name: Field<'a>,
    pub cat: Field<'a>,
    pub pid: Field<'a>,
    pub tid: Field<'a>,
    pub ts: Field<'a>,
    pub dur: Field<'a>,
    pub id: Field<'a>,
    pub args: Option<Args<'a>>,
}

/// Defines [`Args`], with a field for each of these names.
macro_rules! known_arguments {
    ($($name:ident),* $(,)?) => {
        /// An event's arguments, with a field for each that some producer gives a meaning.
        #[derive(Default)]
        pub struct Args<'a> {
            /// Every name and value, in the file's order.
            pub all: Vec<(Field<'a>, Field<'a>)>,
            $(pub $name: Field<'a>,)*
        }

        impl<'a> Args<'a> {
            fn known(&mut self, name: &str) -> Option<&mut Field<'a>> {
                match name {
                    $(stringify!($name) => Some(&mut self.$name),)*
                    _ => None,
                }
            }
        }
    };
}

known_arguments! {
    name,
    // The Intercept Layer.
    id, start_time,
    // Kineto.
    correlation, bytes, size, grid, block, wait_on_stream, wait_on_cuda_event_record_corr_id,
    // XLA.
    hlo_op, hlo_module, device_ordinal, correlation_id, memcpy_details, memset_details,
    // LLVM.
    detail, count,
    // What `write_chrome` adds.
    lanescope, arguments,
}

impl<'de: 'a, 'a> Deserialize<'de> for Args<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(ArgsVisitor)
    }
}

struct ArgsVisitor;

impl<'de> Visitor<'de> for ArgsVisitor {
    type Value = Args<'de>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<M: MapAccess<'de>>(self, mut map: M) -> Result<Args<'de>, M::Error> {
        let mut args = Args { all: Vec::with_capacity(16), ..Args::default() };
        while let Some((name, value)) = map.next_entry::<&RawValue, &RawValue>()? {
            let name = Field(Some(name));
            if let Some(known) = args.known(&name.text()) {
                *known = Field(Some(value).filter(|value| value.get() != "null"));
            }
            args.all.push((name, Field(Some(value))));
        }
        Ok(args)
    }
}

impl Args<'_> {
    pub fn texts(&self) -> impl Iterator<Item = (Cow<'_, str>, Cow<'_, str>)> {
        self.all.iter().map(|(name, value)| (name.text(), value.text()))
    }
}

/// Any JSON value, or none.
#[derive(Clone, Copy, Default, Deserialize)]
#[serde(transparent)]
pub struct Field<'a>(#[serde(borrow)] pub Option<&'a RawValue>);

impl<'a> Field<'a> {
    pub fn is_given(self) -> bool {
        self.0.is_some()
    }

    /// A string's contents, or any other value as it is written, with `7.0` as `7`. It is empty
    /// if there is none.
    pub fn text(self) -> Cow<'a, str> {
        let raw = self.0.map_or("", RawValue::get);
        match raw.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
            Some(inner) if inner.contains('\\') => self.parse().map_or(inner.into(), Cow::Owned),
            Some(inner) => inner.into(),
            None => raw.strip_suffix(".0").unwrap_or(raw).into(),
        }
    }

    /// Whether or not it is in quotes.
    pub fn number(self) -> Option<u64> {
        self.0.and_then(|_| self.text().parse().ok())
    }

    pub fn parse<T: Deserialize<'a>>(self) -> Option<T> {
        serde_json::from_str(self.0?.get()).ok()
    }
}
