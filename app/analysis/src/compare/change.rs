//! How one metric changed.

use crate::Metric;
use crate::words::amount;

/// A relative change smaller than this is not worth a colour, and is no regression.
pub const SMALL: f64 = 0.01;

pub struct Change {
    pub metric: Metric,
    /// A's count and B's, of the recorded groups.
    pub(crate) recorded: [u64; 2],
    /// On the comparison's basis.
    pub values: [f64; 2],
}

impl Change {
    /// 1 if it grew, -1 if it shrank, and 0 if by little.
    pub fn direction(&self) -> i8 {
        let [a, b] = self.values;
        if (b - a).abs() <= SMALL * a { 0 } else { (b - a).signum() as i8 }
    }

    /// The value of side 0, which is A, or of side 1.
    pub fn text(&self, side: usize) -> String {
        amount(self.values[side])
    }

    /// `-97%`, `32×` or `new`.
    pub fn relative(&self) -> String {
        match self.values[1] / self.values[0] {
            _ if self.values[0] == 0.0 => "new".to_owned(),
            ratio @ 3.0.. => format!("{}×", format!("{ratio:.1}").trim_end_matches(".0")),
            _ => percent(self.values),
        }
    }

    /// `-63,488 (-97%)`.
    pub fn summary(&self) -> String {
        let [a, b] = self.values;
        let sign = if b < a { '-' } else { '+' };
        if a == b {
            "=".to_owned()
        } else {
            format!("{sign}{} ({})", amount((b - a).abs()), self.relative())
        }
    }
}

/// The change from A to B, with a decimal where it would round to nothing or to everything.
pub fn percent([a, b]: [f64; 2]) -> String {
    let percent = 100.0 * (b - a) / a;
    let needs_decimal = percent.abs() < 1.0 || (percent > -100.0 && percent < -99.0);
    format!("{percent:+.*}%", usize::from(needs_decimal))
}
