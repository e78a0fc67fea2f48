//! NumPy's array files.

use std::io::Write;
use std::path::Path;

use lanescope_text::expression::Number;
use lanescope_trace::Scalar;
use npyz::{DType, Endianness, NpyHeader, Order, TypeChar, WriteOptions, WriterBuilder};

use super::numbers::{check_range, store};

pub const MAGIC: &[u8] = b"\x93NUMPY";

pub struct Array {
    /// None for a structured type.
    pub scalar: Option<Scalar>,
    pub shape: Vec<u64>,
    /// Little-endian, last index fastest.
    pub bytes: Vec<u8>,
    /// The offset and type of each number in an item, which is a record if the type is structured.
    pub fields: Vec<(usize, Scalar)>,
    pub item_bytes: usize,
}

/// `bytes` are little-endian, with the last index of `shape` changing fastest.
pub fn write_npy(
    path: &Path,
    scalar: Scalar,
    shape: &[usize],
    bytes: &[u8],
) -> std::io::Result<()> {
    let letter = match scalar {
        _ if scalar.is_float() => 'f',
        _ if scalar.is_signed() => 'i',
        _ => 'u',
    };
    let ty = format!("<{letter}{}", scalar.bytes()).parse().expect("NumPy has each scalar");
    let shape: Vec<_> = shape.iter().map(|&extent| extent as u64).collect();
    let options = WriteOptions::new_header_only().dtype(DType::Plain(ty)).shape(&shape);
    options.writer(std::fs::File::create(path)?).write_header_only()?.write_all(bytes)
}

impl Array {
    pub fn of(scalar: Scalar, shape: Vec<u64>, bytes: Vec<u8>) -> Self {
        Self {
            scalar: Some(scalar),
            shape,
            bytes,
            fields: vec![(0, scalar)],
            item_bytes: scalar.bytes(),
        }
    }

    pub fn parse(file: &[u8]) -> Result<Self, String> {
        let mut data = file;
        let header = NpyHeader::from_reader(&mut data)
            .map_err(|cause| format!("it is not a .npy file ({cause})"))?;
        let dtype = header.dtype();
        let shape = header.shape().to_vec();
        if header.order() == Order::Fortran && shape.len() > 1 {
            return Err("it is in Fortran order; save numpy.ascontiguousarray(array)".to_owned());
        }
        let size = dtype.num_bytes().ok_or("it holds Python objects; save an array of numbers")?;
        let expected =
            shape.iter().fold(size as u64, |bytes, &extent| bytes.saturating_mul(extent));
        let mut bytes = data.get(..expected as usize).ok_or("it is cut short")?.to_vec();
        if bytes.is_empty() {
            return Err("it holds no numbers".to_owned());
        }
        let mut fields = Vec::new();
        add_fields(&dtype, 0, &mut fields)?;
        for &(offset, scalar, _) in fields.iter().filter(|(.., is_big_endian)| *is_big_endian) {
            bytes
                .chunks_exact_mut(size)
                .for_each(|item| item[offset..][..scalar.bytes()].reverse());
        }
        let fields = Vec::from_iter(fields.into_iter().map(|(offset, scalar, _)| (offset, scalar)));
        let scalar = fields.first().filter(|_| matches!(dtype, DType::Plain(_))).map(|own| own.1);
        Ok(Self { scalar, shape, bytes, fields, item_bytes: size })
    }

    /// Converts the numbers to `target`. Floats are rounded, but an integer type must hold each value.
    pub fn convert(self, target: Scalar) -> Result<Vec<u8>, String> {
        let Some(scalar) = self.scalar.filter(|&scalar| scalar != target) else {
            return Ok(self.bytes);
        };
        let mut out = vec![0; self.bytes.len() / scalar.bytes() * target.bytes()];
        for (bits, slot) in scalar.split(&self.bytes).zip(out.chunks_exact_mut(target.bytes())) {
            store(target, check_range(target, number(scalar, bits))?, slot);
        }
        Ok(out)
    }
}

pub fn number(scalar: Scalar, bits: i64) -> Number {
    match scalar.is_float() {
        true => Number::Float(scalar.value(bits)),
        false => Number::Integer(scalar.integer(bits)),
    }
}

/// Adds each number's offset and type, and whether it is big-endian.
fn add_fields(
    dtype: &DType,
    mut offset: usize,
    all: &mut Vec<(usize, Scalar, bool)>,
) -> Result<(), String> {
    let bytes = |dtype: &DType| dtype.num_bytes().unwrap_or(0);
    match dtype {
        DType::Array(count, inner) => (0..*count as usize)
            .take_while(|_| bytes(inner) > 0)
            .try_for_each(|index| add_fields(inner, offset + index * bytes(inner), all)),
        DType::Record(fields) => fields.iter().try_for_each(|field| {
            offset += bytes(&field.dtype);
            add_fields(&field.dtype, offset - bytes(&field.dtype), all)
        }),
        // Padding.
        DType::Plain(ty) if ty.type_char() == TypeChar::RawData => Ok(()),
        DType::Plain(ty) => {
            let (count, is_kind): (_, fn(Scalar) -> bool) = match ty.type_char() {
                TypeChar::Float => (1, Scalar::is_float),
                TypeChar::Complex => (2, Scalar::is_float),
                TypeChar::Int => (1, |own| own.is_signed() && !own.is_float()),
                TypeChar::ByteStr => (bytes(dtype).max(1), |own| !own.is_signed()),
                TypeChar::Uint | TypeChar::Bool => (1, |own| !own.is_signed()),
                _ => (1, |_| false),
            };
            let size = bytes(dtype) / count;
            let scalar =
                Scalar::ALL.iter().copied().find(|&own| own.bytes() == size && is_kind(own));
            let scalar = scalar.ok_or(format!("a kernel has no numbers of its type, `{ty}`"))?;
            let is_big_endian = ty.endianness() == Endianness::Big;
            all.extend((0..count).map(|index| (offset + index * size, scalar, is_big_endian)));
            Ok(())
        }
    }
}
