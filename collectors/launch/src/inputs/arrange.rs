//! Puts a file's numbers where a buffer's elements have them.

use lanescope_instrument::Type;
use lanescope_trace::Scalar;

use super::components::components;
use super::npy::{Array, number};
use super::numbers::{check_range, scalars, store};

/// The offsets and types of the numbers in one element.
type Places = [(usize, Scalar)];

/// `size` is the buffer's in bytes, if the launch file gives it.
pub fn arrange(array: Array, element: &Type, size: Option<usize>) -> Result<Vec<u8>, String> {
    let stride = element.size().max(1);
    let packed = Vec::from_iter(components(element).iter().map(|own| (own.offset, own.scalar)));
    let padded = scalars(element);
    let Some(scalar) = array.scalar else {
        let places = [&packed, &padded].into_iter().find(|own| own.len() == array.fields.len());
        return match places {
            Some(places) if array.item_bytes != stride || array.fields.len() == packed.len() => {
                convert(&array.bytes, &array.fields, array.item_bytes, places, stride)
            }
            _ if array.item_bytes == stride || stride == 1 => Ok(array.bytes),
            _ => Err(format!(
                "its records do not fit the buffer's elements: fields {0} against {2}, and bytes {1} against {stride}",
                array.fields.len(),
                array.item_bytes,
                packed.len()
            )),
        };
    };
    let is_struct = element.flatten().0.fields().is_some();
    let Some(&(_, first)) = packed.first().filter(|_| !(is_struct && scalar.bytes() == 1)) else {
        return Ok(array.bytes);
    };
    let is_uniform = packed.iter().all(|&(_, own)| own == first);
    if is_uniform && packed.len() * first.bytes() == stride {
        return array.convert(first);
    }
    let count = array.bytes.len() / scalar.bytes();
    let row = array.shape.last().filter(|_| array.shape.len() > 1).map(|&width| width as usize);
    let row = row.or(size.filter(|&size| size >= stride).map(|size| count / (size / stride)));
    let in_rows = |places: &Places| {
        let from = Vec::from_iter((0..places.len()).map(|index| (index * scalar.bytes(), scalar)));
        convert(&array.bytes, &from, from.len() * scalar.bytes(), places, stride)
    };
    // Words of the struct's own width may be its memory, viewed as one type.
    let is_view = packed.iter().all(|(_, own)| own.bytes() == scalar.bytes());
    let words = stride / scalar.bytes();
    if is_view && !is_uniform && row.is_none_or(|row| row == words) && count.is_multiple_of(words) {
        let converted = (scalar.is_float() && words == packed.len()).then(|| in_rows(&packed).ok());
        return Ok(converted.flatten().unwrap_or(array.bytes));
    }
    let whole = Vec::from_iter((0..stride / first.bytes()).map(|at| (at * first.bytes(), first)));
    let padded = if is_uniform { &whole } else { &padded };
    let fits = |places: &Places| count.is_multiple_of(places.len());
    let has_zero_padding = || {
        let mut numbers = scalar.split(&array.bytes).zip(padded.iter().cycle());
        numbers.all(|(bits, place)| bits == 0 || packed.contains(place))
    };
    match (fits(&packed), fits(padded)) {
        _ if row == Some(packed.len()) => in_rows(&packed),
        _ if row == Some(padded.len()) => in_rows(padded),
        (true, true) if packed.len() != padded.len() && !has_zero_padding() => Err(format!(
            "its {count} numbers could be {} elements of {}, or {} with their padding; \
             give `len`, or save one element to a row",
            count / packed.len(),
            packed.len(),
            count / padded.len()
        )),
        (_, true) => in_rows(padded),
        (true, false) => in_rows(&packed),
        _ => Err(format!("its {count} numbers make no whole elements of {}", packed.len())),
    }
}

fn convert(
    bytes: &[u8],
    from: &Places,
    from_stride: usize,
    to: &Places,
    stride: usize,
) -> Result<Vec<u8>, String> {
    let mut out = vec![0; bytes.len() / from_stride * stride];
    for (record, element) in bytes.chunks_exact(from_stride).zip(out.chunks_exact_mut(stride)) {
        for (&(start, given), &(offset, wanted)) in from.iter().zip(to) {
            let bits = given.split(&record[start..]).next().expect("a field lies in its record");
            store(wanted, check_range(wanted, number(given, bits))?, &mut element[offset..]);
        }
    }
    Ok(out)
}
