//! Numbers as the device lays them out.

use half::f16;
use lanescope_instrument::Type;
use lanescope_trace::Scalar;

use crate::Error;
use crate::launch_file::Spec;
use crate::launch_file::expression::Number;
use crate::launch_file::item::{Item, Value};

/// Starts a value that is given byte by byte, in hexadecimal.
pub const RAW_PREFIX: &str = "bytes:";

pub fn raw(item: &Item, ty: &Type) -> Result<Vec<u8>, Error> {
    let digits: Option<Vec<_>> =
        item.text()?[RAW_PREFIX.len()..].chars().map(|c| c.to_digit(16)).collect();
    let digits = digits.filter(|digits| digits.len() == 2 * ty.size());
    let digits = digits
        .ok_or_else(|| item.error(format!("expected {} hexadecimal digits", 2 * ty.size())))?;
    Ok(digits.chunks(2).map(|pair| (pair[0] << 4 | pair[1]) as u8).collect())
}

/// Stores as C would convert: integers wrap.
#[inline]
pub fn put(scalar: Scalar, number: Number, out: &mut [u8]) {
    let real = || match number {
        // Converting from 64 bits is far quicker.
        Number::Integer(value) if value as i64 as i128 == value => value as i64 as f64,
        _ => number.real(),
    };
    let bits = match (scalar, number) {
        (Scalar::Half, _) => f16::from_f64(real()).to_bits().into(),
        (Scalar::Float, _) => (real() as f32).to_bits().into(),
        (Scalar::Double, _) => real().to_bits(),
        (_, Number::Integer(value)) => value as u64,
        (_, Number::Real(value)) => value as i128 as u64,
    };
    match scalar.bytes() {
        4 => out[..4].copy_from_slice(&(bits as u32).to_le_bytes()),
        bytes => out[..bytes].copy_from_slice(&bits.to_le_bytes()[..bytes]),
    }
}

/// Refuses a number that an integer type would not keep. Either sign's range is accepted, so
/// that `-1` can fill a `uint` and `0xff` a `char`.
pub fn check(scalar: Scalar, number: Number) -> Result<Number, String> {
    let bits = 8 * scalar.bytes();
    let fits = |whole: i128| (-(1 << (bits - 1))..1 << bits).contains(&whole);
    if scalar.is_float() || number.whole().is_some_and(fits) {
        Ok(number)
    } else {
        Err(misfit(scalar, number))
    }
}

/// An argument is often a size or a bound, which must not turn negative or infinite unnoticed.
fn argument(spec: &Spec, item: &Item, scalar: Scalar) -> Result<Number, Error> {
    let number = check(scalar, spec.number(item)?).map_err(|message| item.error(message))?;
    let real = number.real();
    let overflows = match scalar {
        Scalar::Half => real.is_finite() && f16::from_f64(real).is_infinite(),
        Scalar::Float => real.is_finite() && (real as f32).is_infinite(),
        Scalar::Double => false,
        _ => {
            scalar.is_signed()
                && !item.is_bit_pattern()
                && number.whole().is_some_and(|whole| whole >= 1 << (8 * scalar.bytes() - 1))
        }
    };
    match overflows {
        true => Err(item.error(misfit(scalar, number))),
        false => Ok(number),
    }
}

fn misfit(scalar: Scalar, number: Number) -> String {
    format!("{number} does not fit the type `{scalar}`")
}

/// Where each number lies in a value of this type. A 3-vector has four, as it does in memory.
pub fn slots(ty: &Type) -> Vec<(usize, Scalar)> {
    let shifted = |inner: &Type, by: usize| {
        slots(inner).into_iter().map(move |(offset, scalar)| (offset + by, scalar))
    };
    if let Some((scalar, count)) = ty.numbers() {
        return (0..count.next_power_of_two())
            .map(|index| (index * scalar.bytes(), scalar))
            .collect();
    }
    let mut found: Vec<_> = match (ty, ty.fields()) {
        (Type::Array(element, count), _) => {
            (0..*count).flat_map(|index| shifted(element, index * element.size())).collect()
        }
        (_, Some(fields)) => {
            fields.iter().flat_map(|field| shifted(&field.ty, field.offset)).collect()
        }
        _ => (0..ty.size().max(1)).map(|offset| (offset, Scalar::UChar)).collect(),
    };
    // In a union, the first member has the bytes.
    let mut end = 0;
    found.retain(|&(offset, scalar)| {
        offset >= end && {
            end = offset + scalar.bytes();
            true
        }
    });
    found
}

/// A scalar from a number; a vector or array from a list or one number for all; a struct from a
/// table by field, in which a field left out is 0, or from a list.
pub fn write_value(spec: &Spec, item: &Item, ty: &Type, out: &mut [u8]) -> Result<(), Error> {
    let parts: Vec<(usize, Type)> = match (ty, ty.fields(), ty.numbers()) {
        (_, _, Some((scalar, 1))) => {
            put(scalar, argument(spec, item, scalar)?, out);
            return Ok(());
        }
        (_, _, Some((scalar, count))) => {
            (0..count).map(|index| (index * scalar.bytes(), Type::Scalar(scalar))).collect()
        }
        (Type::Array(element, count), ..) => {
            (0..*count).map(|index| (index * element.size(), (**element).clone())).collect()
        }
        (_, Some(fields), _) => {
            fields.iter().map(|field| (field.offset, field.ty.clone())).collect()
        }
        _ => return Err(item.error("a launch file cannot give a value of this type")),
    };
    let given: Vec<Option<&Item>> = match (&item.value, ty.fields()) {
        (Value::Table(_), Some(fields)) => {
            let names: Vec<_> = fields.iter().map(|field| field.name.as_str()).collect();
            let table = item.table_of(&names)?;
            names.into_iter().map(|name| table.get(name)).collect()
        }
        (Value::List(items), _) if items.len() == parts.len() => items.iter().map(Some).collect(),
        (Value::List(items), _) => {
            return Err(item.error(format!(
                "expected {} values, and got {}",
                parts.len(),
                items.len()
            )));
        }
        _ => vec![Some(item); parts.len()],
    };
    for ((offset, part), item) in parts.into_iter().zip(given) {
        item.map_or(Ok(()), |item| write_value(spec, item, &part, &mut out[offset..]))?;
    }
    Ok(())
}
