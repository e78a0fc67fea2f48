//! Computes the layout of structs, unions and enumerations as clang does. Its syntax tree does not
//! include that.

use std::sync::Arc;

use lanescope_trace::Scalar;

use super::{Field, Qualified, Record, Type};
use crate::front::ast::{Kind, Node};
use crate::front::lexer::{is_identifier, lex};
use crate::front::tokens::Tokens;

pub fn record(node: &Node, tokens: &Tokens, type_of: impl Fn(&Node) -> Qualified) -> Type {
    let limit = node
        .has(Kind::MaxFieldAlignmentAttr)
        .then(|| pragma_pack(tokens, node.span.first))
        .flatten();
    let mut record = Record { fields: Vec::new(), size: 0, align: 1, packed: false };
    for field in node.inner.iter().filter(|child| child.is(Kind::FieldDecl)) {
        let declared = type_of(field);
        let natural = declared.alignment();
        let packed = node.has(Kind::PackedAttr) || field.has(Kind::PackedAttr);
        let align = if packed { 1 } else { natural }
            .max(alignment(field).unwrap_or(1))
            .min(limit.unwrap_or(usize::MAX));
        let offset = if node.is_union() { 0 } else { record.size.next_multiple_of(align) };
        record.size = record.size.max(offset + declared.ty.size());
        record.align = record.align.max(align);
        record.packed |= align < natural;
        record.fields.push(Field { name: field.name.to_string(), offset, ty: declared.ty });
    }
    record.align = record.align.max(alignment(node).unwrap_or(1));
    record.size = record.size.next_multiple_of(record.align);
    Type::Record(Arc::new(record))
}

/// An `int`, unless its values need more, or it is packed and they need less.
pub fn enumeration(node: &Node) -> Type {
    use Scalar::{Char, Int, Long, Short, UChar, ULong, UShort};

    let mut next = 0i128;
    let mut low = 0;
    let mut high = 0;
    for constant in node.inner.iter().filter(|child| child.is(Kind::EnumConstantDecl)) {
        let value = constant
            .inner
            .first()
            .filter(|first| !first.kind.is_attribute())
            .and_then(number)
            .unwrap_or(next);
        next = value.saturating_add(1);
        low = value.min(low);
        high = value.max(high);
    }
    let is_signed = low < 0;
    let holds = |scalar: &Scalar| {
        let end = 1 << (8 * scalar.bytes() - usize::from(is_signed));
        -end <= low && high < end
    };
    let scalars = if is_signed { [Char, Short, Int, Long] } else { [UChar, UShort, Int, ULong] };
    let skipped = if node.has(Kind::PackedAttr) { 0 } else { 2 };
    Type::Scalar(scalars.into_iter().skip(skipped).find(holds).unwrap_or(Long))
}

/// The value of a constant expression.
fn number<T: std::str::FromStr>(node: &Node) -> Option<T> {
    node.descendants().find_map(|part| part.value.as_str()?.parse().ok())
}

pub fn alignment(declaration: &Node) -> Option<usize> {
    // Without an argument it is the target's default, 16 for SPIR.
    Some(number(declaration.child(Kind::AlignedAttr)?).unwrap_or(16))
}

/// The `#pragma pack` in force at a token. The tree has the attribute without its value.
fn pragma_pack(tokens: &Tokens, at: usize) -> Option<usize> {
    let mut current = 0;
    let mut saved = Vec::new();
    for (pragma, _) in tokens.all()[..=at].iter().flat_map(|token| &token.pragmas) {
        let Some(Pack { action, label, size }) = pack_arguments(pragma) else { continue };
        match action {
            Some("push") => saved.push((label, current)),
            Some("pop") => {
                let place = saved.iter().rposition(|&(own, _)| label.is_none() || own == label);
                current = place.map_or(current, |place| saved.split_off(place)[0].1);
            }
            _ => current = 0,
        }
        current = size.unwrap_or(current);
    }
    (current > 0).then_some(current)
}

/// The arguments of a `#pragma pack`.
struct Pack<'a> {
    /// `push` or `pop`.
    action: Option<&'a str>,
    label: Option<&'a str>,
    size: Option<usize>,
}

/// Returns `None` for another pragma, or for one that clang ignores.
fn pack_arguments(pragma: &str) -> Option<Pack<'_>> {
    let words: Vec<_> = lex(pragma).skip(2).filter(|&word| word != ",").collect();
    let ["pack", "(", arguments @ .., ")"] = &words[..] else { return None };
    let mut arguments = arguments.iter().copied().peekable();
    let action = arguments.next_if(|&word| word == "push" || word == "pop");
    let label = arguments.next_if(|word| action.is_some() && is_identifier(word));
    let size = match arguments.next() {
        Some(literal) => Some(integer(literal).filter(|size| [0, 1, 2, 4, 8, 16].contains(size))?),
        None => None,
    };
    arguments.next().is_none().then_some(Pack { action, label, size })
}

fn integer(literal: &str) -> Option<usize> {
    let digits = literal.trim_end_matches(['u', 'U', 'l', 'L']);
    match digits.as_bytes() {
        [b'0', b'x' | b'X', ..] => usize::from_str_radix(&digits[2..], 16),
        [b'0', ..] => usize::from_str_radix(digits, 8),
        _ => digits.parse(),
    }
    .ok()
}
