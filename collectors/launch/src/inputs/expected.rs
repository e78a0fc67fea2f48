//! What a buffer should hold after the launch, as its `expect` key says.

use lanescope_instrument::{Kernel, ParamKind};
use lanescope_trace::{Component, Mismatch, ObjectId, Scalar};

use super::components::components;
use super::data_file;
use super::input::Input;
use crate::Error;
use crate::file::LaunchSpec;

/// The keys that [`expectations`] reads.
pub const EXPECT_KEYS: [&str; 3] = ["expect", "rtol", "atol"];

pub struct Expected {
    pub object: ObjectId,
    file: String,
    contents: Vec<u8>,
    components: Vec<Component>,
    stride: usize,
    relative: Option<f64>,
    absolute: Option<f64>,
}

/// `inputs` are those of the kernel's parameters.
pub fn expectations(
    spec: &LaunchSpec,
    kernel: &Kernel,
    inputs: &[Input],
) -> Result<Vec<Expected>, Error> {
    let mut all = Vec::new();
    for (param, input) in kernel.params.iter().zip(inputs) {
        let keys = spec.args.get(&param.name).and_then(|setting| setting.table().ok());
        let (
            Some(keys),
            ParamKind::Pointer { element, .. },
            Input::Buffer { object, contents, .. },
        ) = (keys, &param.kind, input)
        else {
            continue;
        };
        let Some(file) = keys.get("expect") else { continue };
        // `format` and `array` are about `file`, if there is one.
        let own_keys = if keys.contains_key("file") { &Default::default() } else { keys };
        let size = contents.len();
        let contents = data_file::read(spec, &param.name, own_keys, file, element, Some(size))?;
        let stride = element.size().max(1);
        if contents.len() != size {
            let [has, needs] = [contents.len(), size].map(|bytes| bytes / stride);
            return Err(file.error(format!("the file has {has} elements, and the buffer {needs}")));
        }
        let tolerance = |key| keys.get(key).map(|own| Ok(spec.number(own)?.to_f64())).transpose();
        all.push(Expected {
            object: *object,
            file: file.text()?.to_owned(),
            contents,
            components: components(element),
            stride,
            relative: tolerance("rtol")?,
            absolute: tolerance("atol")?,
        });
    }
    Ok(all)
}

impl Expected {
    /// The first wrong number in `actual`, if there is one.
    pub fn mismatch(&self, actual: &[u8]) -> Option<Mismatch> {
        let mut first = None::<Mismatch>;
        let mut wrong = 0;
        for own in &self.components {
            let scalar = own.scalar;
            let column = |bytes| column(bytes, own, self.stride);
            let sizes = column(&self.contents).map(|bits| scalar.value(bits).abs());
            let (sum, count) = sizes
                .filter(|size| size.is_finite())
                .fold((0.0, 0.0), |(sum, count), size| (sum + size, count + 1.0));
            let relative = self.relative.unwrap_or(default_tolerance(scalar));
            // A result near 0 may be the difference of large numbers.
            let absolute = self.absolute.unwrap_or(relative / 10.0 * sum / f64::max(count, 1.0));
            let agree = |[expected, actual]: [f64; 2]| {
                expected == actual
                    || expected.is_nan() && actual.is_nan()
                    || expected.is_finite()
                        && (actual - expected).abs() <= absolute + relative * expected.abs()
            };
            let is_exact = !scalar.is_float() && self.absolute.or(self.relative).is_none();
            for (index, pair) in column(&self.contents).zip(column(actual)).enumerate() {
                let bits = <[i64; 2]>::from(pair);
                if bits[0] == bits[1] || !is_exact && agree(bits.map(|own| scalar.value(own))) {
                    continue;
                }
                wrong += 1;
                let offset = (index * self.stride + own.offset) as u64;
                if first.as_ref().is_none_or(|first| offset < first.offset) {
                    first = Some(Mismatch::new(self.object, offset, own.clone(), bits, &self.file));
                }
            }
        }
        let mut first = first?;
        first.wrong = wrong;
        first.of = (self.contents.len() / self.stride * self.components.len()) as u64;
        Some(first)
    }
}

/// One component's bits in each element.
fn column<'a>(
    bytes: &'a [u8],
    own: &'a Component,
    stride: usize,
) -> impl Iterator<Item = i64> + 'a {
    bytes.chunks_exact(stride).filter_map(|element| own.scalar.split(&element[own.offset..]).next())
}

/// Relative. It leaves room for a long sum in another order.
fn default_tolerance(scalar: Scalar) -> f64 {
    match scalar {
        Scalar::Half => 1e-2,
        Scalar::Float => 1e-4,
        Scalar::Double => 1e-9,
        _ => 0.0,
    }
}
