//! How far a trial run reached in each buffer, and how that grows with the size.

use std::collections::BTreeMap;

use lanescope_trace::{Address, Launch, Op, Space};

/// An address beyond this is a wild one, and not a sign of a short buffer.
const PLAUSIBLE_BYTES: u64 = 256 << 20;

#[derive(Clone, Copy, Default)]
pub struct Extent {
    /// From the start to the last byte that was touched.
    pub bytes: u64,
    /// What the buffer had.
    pub given: u64,
    /// Whether a load read it that is not part of an update, as in `x += …`.
    pub is_input: bool,
}

/// By the buffer's name. Dynamic shared memory is among them.
pub fn extents(launch: &Launch) -> BTreeMap<String, Extent> {
    let unused = |own: &lanescope_trace::Object| Extent { given: own.bytes, ..Extent::default() };
    let mut all = Vec::from_iter(launch.objects.iter().map(unused));
    let updates = updates(launch);
    for step in (0..launch.steps.len()).map(|index| launch.steps.get(index)) {
        let site = launch.site(step.site);
        let Some(access) = site.access() else { continue };
        let is_input = access.op == Op::Load && !updates[step.site.index()];
        let limit = if access.space == Space::Global { PLAUSIBLE_BYTES } else { 48 << 10 };
        for address in launch.steps.values(step).map(|(_, value)| Address(value)) {
            let Some(extent) = all.get_mut(usize::from(address.object().0)) else { continue };
            let end = u64::try_from(address.offset()).ok().map(|own| own + u64::from(access.span));
            extent.bytes = extent.bytes.max(end.filter(|&end| end <= limit).unwrap_or(0));
            extent.is_input |= is_input;
        }
    }
    launch.objects.iter().map(|object| object.name.clone()).zip(all).collect()
}

/// By site: whether it is a load that a store at the same place follows.
pub fn updates(launch: &Launch) -> Vec<bool> {
    let sites = &launch.sites;
    let is_update = |index: usize| {
        sites.get(index + 1).is_some_and(|next| {
            (next.at, next.length) == (sites[index].at, sites[index].length)
                && next.access().is_some_and(|own| own.op == Op::Store)
        })
    };
    (0..sites.len()).map(is_update).collect()
}

/// A length of `factor · Nᵖ + rest · Nᵖ⁻¹`, rounded up.
#[derive(Clone, Copy, Debug)]
pub struct Growth {
    power: i32,
    factor: f64,
    rest: f64,
}

impl Growth {
    /// From the lengths at `size` and at twice that.
    pub fn new(size: u64, lengths: [u64; 2]) -> Self {
        let [small, large] = lengths.map(|own| own.max(1) as f64);
        let size = size as f64;
        let power = ((large / small).log2().round() as i32).clamp(0, 3);
        if power == 0 {
            return Self { power, factor: small.max(large), rest: 0.0 };
        }
        let exact = large / (2.0 * size).powi(power);
        let factor = if exact > 0.7 { exact.round() } else { 1.0 / (1.0 / exact).round() };
        let rest =
            |length: f64, size: f64| (length - factor * size.powi(power)) / size.powi(power - 1);
        Self { power, factor, rest: rest(small, size).max(rest(large, 2.0 * size)).max(0.0).ceil() }
    }

    pub fn at(self, size: u64) -> f64 {
        let size = size as f64;
        self.factor * size.powi(self.power) + self.rest * size.powi(self.power - 1)
    }

    pub fn expression(self) -> String {
        let term = |factor: f64, power: i32| {
            let sizes = vec!["N"; power.max(0) as usize].join(" * ");
            match factor {
                _ if power <= 0 => format!("{factor}"),
                1.0 => sizes,
                ..1.0 => format!("{sizes} / {}", (1.0 / factor).round()),
                _ => format!("{factor} * {sizes}"),
            }
        };
        match self.rest {
            0.0 => term(self.factor, self.power),
            rest => format!("{} + {}", term(self.factor, self.power), term(rest, self.power - 1)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_lengths_give_an_expression() {
        let fit = |length: fn(u64) -> u64| Growth::new(32, [length(32), length(64)]).expression();
        assert_eq!(fit(|n| n * n), "N * N");
        assert_eq!(fit(|n| n * n - n - 1), "N * N");
        assert_eq!(fit(|n| 3 * n + 2), "3 * N + 2");
        assert_eq!(fit(|n| n / 16), "N / 16");
        assert_eq!(fit(|n| n * n + n), "N * N + N");
        assert_eq!(fit(|_| 256), "256");
    }
}
