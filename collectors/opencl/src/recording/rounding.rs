//! Whether two builds' outputs differ only as relaxed maths lets them round.

use lanescope_trace::Scalar;

/// Of the smaller of two numbers. Relaxed functions may be off by 8,192 units in the last place, which is about this.
const RELATIVE: f64 = 1e-3;
/// Of the buffer's mean size. A result near 0 may be the difference of large numbers.
const OF_MEAN: f64 = 1e-4;

/// `scalar` is None for structs of mixed numbers, whose words may be floats.
pub fn agree(scalar: Option<Scalar>, a: &[u8], b: &[u8]) -> bool {
    let own = scalar.unwrap_or(Scalar::Float);
    let pairs = || own.split(a).zip(own.split(b));
    let sizes = || own.split(a).map(|bits| own.value(bits).abs()).filter(|size| size.is_finite());
    let floor = if scalar.is_some() {
        OF_MEAN * sizes().sum::<f64>() / sizes().count().max(1) as f64
    } else {
        0.0
    };
    pairs().filter(|(a, b)| a != b).all(|(a, b)| {
        let [a, b] = [a, b].map(|bits| own.value(bits));
        match scalar {
            // Such as a pixel that was rounded from a float.
            _ if !own.is_float() => own.bytes() <= 2 && (a - b).abs() <= 1.0,
            // A small integer looks like a tiny float.
            None if !(a as f32).is_normal() => false,
            _ => {
                a.is_nan() && b.is_nan() || (a - b).abs() <= RELATIVE * a.abs().min(b.abs()) + floor
            }
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_last_digit_may_differ_and_a_value_may_not() {
        let floats = |values: [f32; 2]| values.map(f32::to_le_bytes).concat();
        let agrees = |other| agree(Some(Scalar::Float), &floats([100.0, 0.0]), &floats(other));
        assert!(agrees([100.00001, 0.00001]));
        assert!(!agrees([101.0, 0.0]) && !agrees([100.0, 0.1]) && !agrees([f32::INFINITY, 0.0]));
        assert!(agree(Some(Scalar::UChar), &[7], &[8]) && !agree(Some(Scalar::UChar), &[7], &[9]));
        for scalar in [Some(Scalar::Int), None] {
            assert!(!agree(scalar, &70_000u32.to_le_bytes(), &70_001u32.to_le_bytes()));
        }
    }
}
