//! What a buffer or an image held, before the launch and after it.

use lanescope_trace::{Component, Launch, Object, Scalar};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[derive(strum::Display, strum::EnumString, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
pub enum Moment {
    Before,
    #[default]
    After,
    /// After, less before.
    Change,
}

lanescope_trace::name_methods!(Moment);

/// The numbers of one buffer at one moment, or their differences from another's.
#[derive(Clone)]
#[non_exhaustive]
pub struct BufferValues {
    pub name: String,
    pub elements: u64,
    /// Of each element.
    pub components: Vec<Component>,
    stride: usize,
    /// The first, less the second. Bytes past their ends are zeros.
    terms: Vec<(Object, Moment)>,
}

impl BufferValues {
    /// The buffers and images that are arguments, outputs first.
    pub fn names(launch: &Launch) -> Vec<&str> {
        let is_argument = |index: usize| {
            let mut objects = launch.info.parameters.iter().filter_map(|own| own.object);
            objects.any(|id| usize::from(id.0) == index)
        };
        let all = launch.objects.iter().enumerate();
        let mut all = Vec::from_iter(all.filter(|&(index, own)| {
            own.crc32.is_some() || is_argument(index) && own.space != lanescope_trace::Space::Local
        }));
        all.sort_by_key(|(_, own)| !own.changed);
        all.into_iter().map(|(_, own)| own.name.as_str()).collect()
    }

    /// The error is a sentence that says why the trace lacks them.
    pub fn new(launch: &Launch, name: &str, moment: Moment) -> Result<Self, String> {
        let object = launch.objects.iter().find(|own| own.name == name);
        let object = object.ok_or_else(|| format!("This launch has no buffer `{name}`."))?;
        let moments: &[_] =
            if moment == Moment::Change { &[Moment::After, Moment::Before] } else { &[moment] };
        if moments.iter().any(|&own| bytes(object, own).is_none()) {
            let why = if launch.info.sample_only {
                "only some groups ran"
            } else if object.bytes > 16 << 20 {
                "it is larger than 16 MiB"
            } else if launch.info.omitted_inputs.iter().any(|own| own == name) {
                "the recording left the inputs out"
            } else {
                "an earlier version of Lanescope recorded it"
            };
            return Err(format!("The trace lacks these values of `{name}`, as {why}."));
        }
        let stride = object.element_bytes as usize;
        let named = launch.info.components.get(name).filter(|all| {
            let fits = |own: &Component| own.offset.saturating_add(own.scalar.bytes()) <= stride;
            !all.is_empty() && all.iter().all(fits)
        });
        Ok(Self {
            name: name.to_owned(),
            elements: object.elements().min(16 << 20),
            components: named.cloned().unwrap_or_else(|| plain_components(object)),
            stride,
            terms: moments.iter().map(|&own| (object.clone(), own)).collect(),
        })
    }

    /// B's values less A's.
    pub fn difference([a, b]: [&Launch; 2], name: &str, moment: Moment) -> Result<Self, String> {
        let moment = if moment == Moment::Change { Moment::After } else { moment };
        let (a, mut b) = (Self::new(a, name, moment)?, Self::new(b, name, moment)?);
        if (a.elements, a.stride, &a.components) != (b.elements, b.stride, &b.components) {
            return Err(format!(
                "`{name}` has another size or type in B, so its elements do not pair up."
            ));
        }
        b.terms.extend(a.terms);
        Ok(b)
    }

    pub fn is_difference(&self) -> bool {
        self.terms.len() > 1
    }

    fn bits(&self, term: usize, element: u64, component: usize) -> i64 {
        let own = &self.components[component];
        let (object, moment) = &self.terms[term];
        let start = element as usize * self.stride + own.offset;
        bits_at(bytes(object, *moment).unwrap_or_default(), start, own.scalar)
    }

    pub fn value(&self, element: u64, component: usize) -> f64 {
        let scalar = self.components[component].scalar;
        let bits = self.bits(0, element, component);
        match self.is_difference().then(|| self.bits(1, element, component)) {
            None => scalar.value(bits),
            // Two equal NaNs do not differ.
            Some(other) if other == bits => 0.0,
            Some(other) if scalar.is_float() => scalar.value(bits) - scalar.value(other),
            Some(other) => (scalar.integer(bits) - scalar.integer(other)) as f64,
        }
    }

    /// Without rounding.
    pub fn text(&self, element: u64, component: usize) -> String {
        let scalar = self.components[component].scalar;
        let value = self.value(element, component);
        match scalar {
            _ if !self.is_difference() => scalar.format(self.bits(0, element, component)),
            _ if value == 0.0 => "0".to_owned(),
            Scalar::Half | Scalar::Float => format!("{:+?}", value as f32),
            Scalar::Double => format!("{value:+?}"),
            _ => format!("{value:+}"),
        }
    }

    /// For a difference: the number that is subtracted, and the one that it is subtracted from.
    pub fn operands(&self, element: u64, component: usize) -> Option<[String; 2]> {
        let scalar = self.components[component].scalar;
        self.is_difference()
            .then(|| [1, 0].map(|term| scalar.format(self.bits(term, element, component))))
    }
}

fn bytes(object: &Object, moment: Moment) -> Option<&[u8]> {
    if moment == Moment::After && object.changed { &object.contents } else { &object.initial }
        .as_deref()
}

/// A trace leaves out the zeros at the end of a buffer's first contents.
pub(super) fn bits_at(bytes: &[u8], start: usize, scalar: Scalar) -> i64 {
    let mut word = [0; 8];
    let there = bytes.iter().skip(start).take(scalar.bytes());
    word.iter_mut().zip(there).for_each(|(slot, byte)| *slot = *byte);
    i64::from_le_bytes(word)
}

/// A struct whose fields the trace does not name shows as bytes.
fn plain_components(object: &Object) -> Vec<Component> {
    let fits = |own: &Scalar| own.bytes() <= object.element_bytes as usize;
    let scalar = object.scalar.filter(fits).unwrap_or(Scalar::UChar);
    let count = (object.element_bytes as usize / scalar.bytes()).min(1024);
    let name = |index: usize| match count {
        1 => String::new(),
        2..=4 if object.scalar.is_some() => format!(".{}", &"xyzw"[index..=index]),
        _ => format!("[{index}]"),
    };
    (0..count).map(|index| Component::new(name(index), index * scalar.bytes(), scalar)).collect()
}
