//! Fills a buffer or an image as its `init` says.

use lanescope_text::expression::Number;
use lanescope_trace::Scalar;
use rayon::prelude::*;

use super::numbers::{check_range, store};
use crate::Error;
use crate::file::{LaunchSpec, Setting, Table, Value};

/// The keys that [`fill`] reads.
pub const FILL_KEYS: [&str; 4] = ["init", "seed", "min", "max"];

/// Sets every scalar of every element. `scalars` has their offsets and types within an element of
/// `stride` bytes, and `name` is the parameter's, which seeds the random numbers.
pub fn fill(
    spec: &LaunchSpec,
    name: &str,
    keys: &Table,
    scalars: &[(usize, Scalar)],
    stride: usize,
    bytes: &mut [u8],
) -> Result<(), Error> {
    let Some(init) = keys.get("init") else { return Ok(()) };
    let number_in_range = |setting: &Setting| {
        let number = spec.number(setting)?;
        scalars.iter().try_fold(number, |_, &(_, scalar)| {
            check_range(scalar, number).map_err(|message| setting.error(message))
        })
    };
    match &init.value {
        Value::Text(text) if text == "iota" => {
            store_all(scalars, stride, bytes, |index, _| Number::Integer(index as i128))
        }
        Value::Text(text) if text == "random" => {
            let seed = keys
                .get("seed")
                .map_or(Ok(crc32fast::hash(name.as_bytes()).into()), |seed| spec.count(seed, 0))?;
            let min = keys.get("min").map(number_in_range).transpose()?;
            let max = keys.get("max").map(number_in_range).transpose()?;
            if min.zip(max).is_some_and(|(min, max)| min.to_f64() > max.to_f64()) {
                return Err(keys["max"].error("it is below `min`"));
            }
            store_all(scalars, stride, bytes, |index, scalar| {
                random(split_mix(seed, index), scalar, min, max)
            });
        }
        Value::Text(text)
            if text.chars().all(char::is_alphabetic) && spec.number(init).is_err() =>
        {
            return Err(init.error(
                "expected \"iota\", \"random\", a number or a list; without `init` it is zeros",
            ));
        }
        _ => {
            let numbers = init.list().iter().map(number_in_range).collect::<Result<Vec<_>, _>>()?;
            if numbers.is_empty() {
                return Err(init.error("the list is empty"));
            }
            // After so many bytes, both the list and an element start again.
            let period = stride * numbers.len() * 1024;
            let is_whole = bytes.len().is_multiple_of(stride);
            let (first, rest) =
                bytes.split_at_mut(if is_whole { period.min(bytes.len()) } else { bytes.len() });
            store_all(scalars, stride, first, |index, _| numbers[index % numbers.len()]);
            rest.chunks_mut(first.len().max(1))
                .for_each(|own| own.copy_from_slice(&first[..own.len()]));
        }
    }
    Ok(())
}

/// `number` is given the index of each scalar in the whole buffer, and its type.
fn store_all(
    scalars: &[(usize, Scalar)],
    stride: usize,
    bytes: &mut [u8],
    number: impl Fn(usize, Scalar) -> Number + Sync,
) {
    bytes.par_chunks_mut(stride).enumerate().with_min_len(1 << 14).for_each(|(index, element)| {
        for (position, &(offset, scalar)) in scalars.iter().enumerate() {
            if let Some(out) = element.get_mut(offset..offset + scalar.bytes()) {
                store(scalar, number(index * scalars.len() + position, scalar), out);
            }
        }
    });
}

/// SplitMix64. It is spelled out so that a seed gives the same input in every release.
fn split_mix(seed: u64, index: usize) -> u64 {
    let mut z = seed.wrapping_add((index as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15));
    z = (z ^ z >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    z = (z ^ z >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    z ^ z >> 31
}

/// Floats from 0 to 1 and integers from 0 to their type's largest, unless bounds are given.
fn random(bits: u64, scalar: Scalar, min: Option<Number>, max: Option<Number>) -> Number {
    if scalar.is_float() {
        let min = min.map_or(0.0, Number::to_f64);
        let max = max.map_or(1.0, Number::to_f64);
        let digits =
            if scalar == Scalar::Double { f64::MANTISSA_DIGITS } else { f32::MANTISSA_DIGITS };
        let fraction = (bits >> (64 - digits)) as f64 / (1u64 << digits) as f64;
        return Number::Float(min + (max - min) * fraction);
    }
    let largest = (1 << (8 * scalar.bytes() - usize::from(scalar.is_signed()))) - 1;
    let min = min.and_then(Number::to_integer).unwrap_or(0);
    let max = max.and_then(Number::to_integer).unwrap_or(largest);
    Number::Integer(min + i128::from(bits) % (max - min + 1).max(1))
}
