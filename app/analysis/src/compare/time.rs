//! How the measured time of a launch changed.

use std::fmt;

use lanescope_trace::{Launch, Timing};

use crate::is_gpu;
use crate::words::timing;

/// The times of two processes can differ by this factor for no reason in their code.
pub const NOISE: f64 = 1.25;

/// It shows as one or two sentences.
#[derive(Clone, Debug, PartialEq)]
pub enum TimeChange {
    Unmeasured,
    DifferentDevices { devices: [String; 2], timings: [Timing; 2] },
    OnCpu { device: String, timings: [Timing; 2] },
    Measured { device: String, timings: [Timing; 2], speed: Speed },
}

/// Of B against A.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Speed {
    Faster(f64),
    Slower(f64),
    WithinNoise,
}

impl TimeChange {
    pub fn new(a: &Launch, b: &Launch) -> Self {
        let (Some(before), Some(after)) = (&a.info.timing, &b.info.timing) else {
            return Self::Unmeasured;
        };
        let timings = [before.clone(), after.clone()];
        let devices = [a.info.device.clone(), b.info.device.clone()];
        if devices[0] != devices[1] {
            return Self::DifferentDevices { devices, timings };
        } else if !is_gpu(&a.info) {
            return Self::OnCpu { device: crate::short_device_name(&a.info.device), timings };
        }
        Self::Measured {
            device: crate::short_device_name(&a.info.device),
            timings,
            speed: Speed::new(before, after),
        }
    }

    /// Whether it says which launch is faster on a GPU.
    pub fn is_verdict(&self) -> bool {
        matches!(self, Self::Measured { .. })
    }
}

impl Speed {
    fn new(before: &Timing, after: &Timing) -> Self {
        let ratio = after.median_ns() as f64 / before.median_ns().max(1) as f64;
        // Runs in one process agree more closely than runs in two, so ranges that are apart are not enough.
        let is_apart = after.min_ns() > before.max_ns() || after.max_ns() < before.min_ns();
        if is_apart && ratio * NOISE < 1.0 {
            Self::Faster(1.0 / ratio)
        } else if is_apart && ratio >= NOISE {
            Self::Slower(ratio)
        } else {
            Self::WithinNoise
        }
    }
}

impl fmt::Display for TimeChange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let both = |[a, b]: &[Timing; 2]| format!("A {}, B {}", timing(a), timing(b));
        match self {
            Self::Unmeasured => {
                write!(f, "Times cannot be compared, as a launch has no measured time.")
            }
            Self::DifferentDevices { devices: [a, b], timings } => {
                write!(f, "Measured on different devices, {a} and {b}: {}.", both(timings))
            }
            Self::OnCpu { device, timings } => {
                write!(
                    f,
                    "Measured on {device}, which says nothing about a GPU: {}.",
                    both(timings)
                )
            }
            Self::Measured { device, timings, speed } => {
                let verdict = match speed {
                    Speed::Faster(factor) => format!("B is {factor:.1}× as fast"),
                    Speed::Slower(factor) => format!("B is {factor:.1}× as slow"),
                    Speed::WithinNoise => "no change outside the noise".to_owned(),
                };
                write!(f, "Measured on {device}: {verdict}. {}.", both(timings))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn speed(before: [u64; 3], after: [u64; 3]) -> Speed {
        let [before, after] = [before, after].map(|runs| Timing::try_from(runs.to_vec()).unwrap());
        Speed::new(&before, &after)
    }

    #[test]
    fn a_clear_factor_is_a_change() {
        assert_eq!(speed([90, 100, 110], [190, 200, 210]), Speed::Slower(2.0));
        assert_eq!(speed([190, 200, 210], [40, 50, 60]), Speed::Faster(4.0));
    }

    #[test]
    fn a_small_factor_or_ranges_that_overlap_are_noise() {
        assert_eq!(speed([99, 100, 101], [119, 120, 121]), Speed::WithinNoise);
        assert_eq!(speed([90, 100, 300], [190, 200, 210]), Speed::WithinNoise);
    }
}
