//! The numbers that an element consists of.

use lanescope_instrument::Type;
use lanescope_trace::{Component, Scalar};

/// In the order of the source. Padding is left out, and so are a union's later members.
pub fn components(ty: &Type) -> Vec<Component> {
    let within = |name: String, offset: usize, inner: &Type| {
        let moved = move |own: Component| {
            Component::new(format!("{name}{}", own.name), offset + own.offset, own.scalar)
        };
        components(inner).into_iter().map(moved)
    };
    let mut found: Vec<_> = match (ty, ty.numbers(), ty.fields()) {
        (_, Some((scalar, count)), _) => {
            let name = |index: usize| match count {
                1 => String::new(),
                2..=4 => format!(".{}", &"xyzw"[index..=index]),
                _ => format!(".s{index:x}"),
            };
            (0..count).map(|at| Component::new(name(at), at * scalar.bytes(), scalar)).collect()
        }
        (Type::Array(element, count), ..) => (0..*count)
            .flat_map(|index| within(format!("[{index}]"), index * element.size(), element))
            .collect(),
        (.., Some(fields)) => fields
            .iter()
            .flat_map(|field| within(format!(".{}", field.name), field.offset, &field.ty))
            .collect(),
        _ => (0..ty.size().max(1))
            .map(|offset| Component::new(String::new(), offset, Scalar::UChar))
            .collect(),
    };
    let mut end = 0;
    found.retain(|own| {
        let follows = own.offset >= end;
        end = end.max(own.offset + own.scalar.bytes());
        follows
    });
    found
}
