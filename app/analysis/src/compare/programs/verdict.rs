//! Whether program B is faster than program A, and where the difference lies.

use std::fmt;

use super::activity::ProgramPart;
use crate::compare::change::percent;
use crate::compare::time::NOISE;
use crate::schedule::activity::Activity;
use crate::words::duration;

/// It shows as one or two sentences. Each pair is A's nanoseconds, then B's.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    WithinNoise {
        duration_ns: [u64; 2],
        kernels_ns: [u64; 2],
    },
    Changed {
        duration_ns: [u64; 2],
        /// The part that moved furthest the same way.
        largest: ProgramPart,
    },
}

impl Verdict {
    pub fn new(duration_ns: [u64; 2], parts: &[ProgramPart; 4]) -> Self {
        let direction = direction(duration_ns);
        if direction == 0 {
            let kernels_ns = parts[Activity::Kernels as usize].elapsed_ns;
            return Self::WithinNoise { duration_ns, kernels_ns };
        }
        let moved = |part: &&ProgramPart| {
            let [a, b] = part.elapsed_ns.map(i128::from);
            (b - a) * i128::from(direction)
        };
        let largest = *parts.iter().max_by_key(moved).expect("there are four parts");
        Self::Changed { duration_ns, largest }
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Self::WithinNoise { duration_ns: [a, b], .. }
        | Self::Changed { duration_ns: [a, b], .. }) = *self;
        let times = format!("{} against {}", duration(b), duration(a));
        match *self {
            Self::WithinNoise { kernels_ns, .. } => {
                write!(f, "B takes about as long as A, within the noise of single runs: {times}.")?;
                match direction(kernels_ns) {
                    0 => Ok(()),
                    _ => write!(f, " Its time in kernels differs by {}.", change(kernels_ns)),
                }
            }
            Self::Changed { largest: ProgramPart { activity, elapsed_ns, .. }, .. } => write!(
                f,
                "B is {:.1}× as {}: {times}. The largest change is in {}: {}.",
                a.max(b) as f64 / a.min(b).max(1) as f64,
                if b < a { "fast" } else { "slow" },
                if activity == Activity::Idle { "idle time" } else { activity.name() },
                change(elapsed_ns),
            ),
        }
    }
}

/// 1 if a time grew, -1 if it shrank, and 0 if by no more than single runs differ.
pub fn direction([a, b]: [u64; 2]) -> i8 {
    i8::from(b as f64 > NOISE * a as f64) - i8::from(a as f64 > NOISE * b as f64)
}

/// `-15.5 ms (-48%)`, `+2.00 ms (new)` or `=`.
pub fn change([a, b]: [u64; 2]) -> String {
    let sign = if b < a { '-' } else { '+' };
    let difference = a.abs_diff(b);
    match a {
        _ if a == b => "=".to_owned(),
        0 => format!("{sign}{} (new)", duration(difference)),
        _ => {
            format!("{sign}{} ({})", duration(difference), percent([a as f64, b as f64]))
        }
    }
}
