//! Looks through the outputs for a NaN or an infinity. Only then is the kernel run again, to find its origin.

use lanescope_trace::Scalar;

/// Whether a run put one into a buffer of such numbers. `scalar` is None for structs of mixed numbers.
pub fn was_stored(scalar: Option<Scalar>, before: &[u8], after: &[u8]) -> bool {
    match scalar {
        Some(Scalar::Half) => {
            any_new(before, after, |bytes| !u16::from_le_bytes(bytes) & 0x7c00 == 0)
        }
        Some(Scalar::Float) => {
            any_new(before, after, |bytes| !f32::from_le_bytes(bytes).is_finite())
        }
        Some(Scalar::Double) => {
            any_new(before, after, |bytes| !f64::from_le_bytes(bytes).is_finite())
        }
        // A negative integer looks like a NaN too, but not like the one that arithmetic makes.
        None => {
            any_new(before, after, |bytes| u32::from_le_bytes(bytes) & 0x7fbf_ffff == 0x7f80_0000)
        }
        Some(_) => false,
    }
}

/// It never stops early, so that the compiler can use vectors.
fn any_new<const BYTES: usize>(
    before: &[u8],
    after: &[u8],
    is_wanted: impl Fn([u8; BYTES]) -> bool,
) -> bool {
    let pairs = before.as_chunks().0.iter().zip(after.as_chunks().0);
    pairs.fold(false, |any, (&old, &new)| any | (is_wanted(new) & (old != new)))
}
