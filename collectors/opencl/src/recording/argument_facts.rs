//! What a trace says of a launch's arguments, beyond their sizes.

use lanescope_instrument::{Kernel, ParamKind, Type};
use lanescope_launch::inputs::{self, Input};
use lanescope_trace::{LaunchInfo, Layout, Member};

use crate::replay::to_toml;

/// The numbers of a larger struct go unnamed.
const MOST_NAMED_BYTES: usize = 1024;

pub fn add(info: &mut LaunchInfo, kernel: &Kernel, inputs: &[Input]) {
    info.aliases = inputs::aliases(inputs);
    let name =
        |alias: &lanescope_trace::Alias| kernel.objects[usize::from(alias.object.0)].name.clone();
    info.aliased = info.aliases.iter().map(name).collect();
    for (param, input) in kernel.params.iter().zip(inputs) {
        let bytes = match input {
            Input::Buffer { contents, .. } => contents.len(),
            Input::Local { bytes, .. } => *bytes,
            _ => 0,
        };
        if let (ParamKind::Pointer { element, .. }, Input::Buffer { .. }) = (&param.kind, input)
            && (element.fields().is_some() || matches!(element, Type::Vector(_, 3)))
            && element.size() <= MOST_NAMED_BYTES
        {
            info.components.insert(param.name.clone(), inputs::components(element));
        }
        match (&param.kind, input) {
            (ParamKind::Value(ty), Input::Value(bytes)) => {
                info.arguments.insert(param.name.clone(), to_toml(ty, bytes));
            }
            (ParamKind::Pointer { element, object, .. }, _)
                if !bytes.is_multiple_of(element.size().max(1)) =>
            {
                info.layouts.extend(members(element).map(|members| Layout::new(*object, members)))
            }
            _ => {}
        }
    }
}

/// None unless it is a 3-vector, or a struct that does not end in an array of any length.
fn members(element: &Type) -> Option<Vec<Member>> {
    let member = |name: &str, offset: usize, ty: &Type| {
        let bytes = ty.numbers().map_or(ty.size(), |(scalar, count)| scalar.bytes() * count);
        Member::new(name.to_owned(), offset as u64, bytes as u64)
    };
    if let Type::Vector(_, 3) = element {
        return Some(vec![member("", 0, element)]);
    }
    let fields = element
        .fields()
        .filter(|own| own.last().is_none_or(|last| !matches!(last.ty, Type::Array(_, ..=1))))?;
    Some(fields.iter().map(|field| member(&field.name, field.offset, &field.ty)).collect())
}
