//! Which components of a vector an accessor such as `.xz` picks.

use super::facts::Facts;
use crate::front::ast::Node;

/// A 3-vector's halves are a 4-vector's.
pub fn swizzle(accessor: &str, width: usize) -> Vec<usize> {
    let all = 0..width.next_power_of_two();
    match accessor {
        "lo" => (0..all.end / 2).collect(),
        "hi" => (all.end / 2..all.end).collect(),
        "even" => all.step_by(2).collect(),
        "odd" => all.skip(1).step_by(2).collect(),
        _ => match accessor.strip_prefix(['s', 'S']) {
            Some(digits) => {
                digits.chars().filter_map(|digit| Some(digit.to_digit(16)? as usize)).collect()
            }
            None => {
                accessor.chars().filter_map(|letter| Some("xyzwrgba".find(letter)? % 4)).collect()
            }
        },
    }
}

/// After each of these accessors in turn, starting from a vector of this width.
pub fn chosen_by<'n>(
    facts: &Facts,
    accessors: impl Iterator<Item = &'n Node>,
    width: usize,
) -> Vec<usize> {
    accessors.fold((0..width).collect(), |chosen: Vec<_>, accessor| {
        let picked = swizzle(facts.tokens.text(accessor.span.last), chosen.len());
        picked.into_iter().filter_map(|index| chosen.get(index).copied()).collect()
    })
}
