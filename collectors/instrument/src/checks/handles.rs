//! Follows an image or a sampler back to where it comes from. A kernel cannot look inside either.

use std::collections::{BTreeMap, HashSet};

use lanescope_trace::SamplerRule;

use super::bindings::Bindings;
use crate::front::ast::{Kind, Node};

/// The kernel's parameters, and the values, that the expression may stand for.
pub fn sources<'a>(bindings: &Bindings<'a>, handle: &'a Node) -> Vec<&'a Node> {
    let mut pending = vec![handle];
    let mut followed = HashSet::new();
    let mut sources = Vec::new();
    while let Some(value) = pending.pop().map(Node::as_written) {
        match value.declaration() {
            Some(name) if !followed.insert(name.id) => {}
            Some(name) if bindings.of(name.id).is_empty() => sources.push(name),
            Some(name) => pending.extend(bindings.of(name.id).iter().map(|binding| binding.value)),
            None => sources.push(value),
        }
    }
    sources
}

/// The flags of OpenCL C, as clang's header numbers them.
#[derive(Clone, Copy)]
pub struct Sampler(u32);

impl Sampler {
    /// `source` is one of [`sources`]. `arguments` are as in [`crate::Target::samplers`].
    pub fn of(source: &Node, arguments: &BTreeMap<String, u32>) -> Option<Self> {
        if source.kind.is_variable() {
            return arguments.get(&*source.name).copied().map(Self);
        }
        let is_plain = source.is_literal()
            && !source.descendants().any(|part| part.is(Kind::ConditionalOperator));
        let flags = source.descendants().filter_map(Node::integer);
        is_plain.then(|| Self(flags.fold(0, |all, flag| all | flag as u32)))
    }

    fn is_normalised(self) -> bool {
        self.0 & 0x1 != 0
    }

    fn repeats(self) -> bool {
        matches!(self.0 & 0xe, 0x6 | 0x8)
    }

    fn is_linear(self) -> bool {
        self.0 & 0x20 != 0
    }

    /// Whether a read outside the image is undefined.
    pub fn has_no_addressing(self) -> bool {
        self.0 & 0xe == 0
    }

    pub fn broken_rule(
        self,
        reads_integers: bool,
        has_integer_coordinates: bool,
    ) -> Option<SamplerRule> {
        let rules = [
            (reads_integers && self.is_linear(), SamplerRule::FiltersIntegers),
            (
                has_integer_coordinates && self.is_normalised(),
                SamplerRule::NormalisesIntegerCoordinates,
            ),
            (has_integer_coordinates && self.is_linear(), SamplerRule::FiltersIntegerCoordinates),
            (self.repeats() && !self.is_normalised(), SamplerRule::RepeatsWithoutNormalising),
        ];
        rules.into_iter().find_map(|(is_broken, rule)| is_broken.then_some(rule))
    }
}
