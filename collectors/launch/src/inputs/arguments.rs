//! Matches a launch file's `[args]` with the kernel's parameters.

use lanescope_instrument::{Kernel, Param, ParamKind, Type};
use lanescope_text::did_you_mean;
use lanescope_text::expression::Number;
use lanescope_trace::Space;

use super::input::{DeviceLimits, Input};
use super::numbers::RAW_PREFIX;
use super::{buffer, image, numbers, sampler, sharing};
use crate::Error;
use crate::file::{LaunchSpec, Setting, Value};

/// Makes one input for each of the kernel's parameters.
pub fn make(spec: &LaunchSpec, kernel: &Kernel, limits: DeviceLimits) -> Result<Vec<Input>, Error> {
    let is_param = |name: &&String| kernel.params.iter().any(|param| param.name == **name);
    let unset = || kernel.params.iter().filter(|param| !spec.args.contains_key(&param.name));
    for name in spec.args.keys().filter(|name| !is_param(name)) {
        let hint = did_you_mean(name, unset().map(|param| param.name.as_str()));
        if !hint.is_empty() || !spec.optional_args.contains(name) {
            let names: Vec<_> = kernel.params.iter().map(|param| param.name.as_str()).collect();
            let message = format!(
                "`{}` has no such parameter{hint} (it has: {})",
                kernel.name,
                names.join(", ")
            );
            return Err(spec.args[name].error(message));
        }
    }
    if let Some(Param { name, declared, kind, .. }) =
        unset().find(|param| !spec.variables.contains_key(&param.name))
    {
        let example = example(kind);
        let message = format!(
            "the parameter `{name}` ({declared}) has no value; under [args], add {name} = {example}"
        );
        return Err(spec.file.error(message));
    }
    let make = |param: &Param| match (&param.kind, spec.variables.get(&param.name)) {
        (ParamKind::Pointer { element, object, .. }, Some(initial)) => {
            let contents = variable(spec, &param.name, element, initial, limits)?;
            Ok(Input::Buffer { object: *object, contents, placement: None })
        }
        _ => input(spec, param, &spec.args[&param.name], limits),
    };
    kernel.params.iter().map(make).collect()
}

/// About how many bytes the buffers that [`make`] gives will have.
pub fn buffer_bytes(spec: &LaunchSpec, kernel: &Kernel, limits: DeviceLimits) -> u64 {
    let bytes = |param: &Param| match (&param.kind, spec.args.get(&param.name)) {
        (ParamKind::Pointer { element, .. }, Some(setting)) => {
            buffer::planned_bytes(spec, setting, element, limits.buffer_bytes)
        }
        _ => 0,
    };
    kernel.params.iter().map(bytes).fold(0, u64::saturating_add)
}

/// A `__constant__` or `__device__` variable is given as a value or as a buffer, which may fill only its start.
fn variable(
    spec: &LaunchSpec,
    name: &str,
    ty: &Type,
    initial: &[u8],
    limits: DeviceLimits,
) -> Result<Vec<u8>, Error> {
    let mut bytes = initial.to_vec();
    let Some(setting) = spec.args.get(name) else { return Ok(bytes) };
    let is_field = |key: &String| ty.fields().into_iter().flatten().any(|field| field.name == *key);
    match &setting.value {
        Value::Table(keys) if !keys.keys().any(is_field) => {
            let mut keys = keys.clone();
            if !["len", "bytes", "file"].iter().any(|key| keys.contains_key(*key)) {
                let mut size = setting.clone();
                size.value = Value::Number(Number::Integer(bytes.len() as i128));
                keys.insert("bytes".to_owned(), size);
            }
            let mut sized = setting.clone();
            sized.value = Value::Table(keys);
            let given = buffer::contents(spec, name, &sized, ty.flatten().0, limits.buffer_bytes)?;
            let too_long = || {
                setting.error(format!(
                    "this is {} bytes, and the variable has {}",
                    given.len(),
                    initial.len()
                ))
            };
            bytes.get_mut(..given.len()).ok_or_else(too_long)?.copy_from_slice(&given);
        }
        _ => numbers::write_value(spec, setting, ty, &mut bytes)?,
    }
    Ok(bytes)
}

fn example(kind: &ParamKind) -> &'static str {
    match kind {
        ParamKind::Pointer { .. } => "{ len = 1024 }",
        ParamKind::Image { .. } => "{ file = \"picture.png\" }",
        ParamKind::Sampler => "{ addressing = \"clamp-to-edge\" }",
        ParamKind::Value(Type::Record(_)) => "{ FIELD = 1 }",
        ParamKind::Value(_) | ParamKind::Unsupported => "1",
    }
}

fn input(
    spec: &LaunchSpec,
    param: &Param,
    setting: &Setting,
    limits: DeviceLimits,
) -> Result<Input, Error> {
    let wants_table = !matches!(param.kind, ParamKind::Value(ref ty) if ty.fields().is_none());
    let mismatch = || {
        setting.error(format!(
            "the parameter is `{}`; write {} = {}",
            param.declared,
            param.name,
            example(&param.kind)
        ))
    };
    Ok(match (&param.kind, &setting.value) {
        (ParamKind::Unsupported, _) => {
            return Err(setting.error(format!("a launch file cannot make a `{}`", param.declared)));
        }
        (ParamKind::Pointer { space, object, .. }, Value::Text(text))
            if text == "null" && *space != Space::Local =>
        {
            Input::Buffer { object: *object, contents: Vec::new(), placement: None }
        }
        (ParamKind::Value(ty), Value::Text(text)) if text.starts_with(RAW_PREFIX) => {
            Input::Value(numbers::raw_bytes(setting, ty)?)
        }
        (ParamKind::Value(ty), value) if wants_table || !matches!(value, Value::Table(_)) => {
            let mut bytes = vec![0; ty.size()];
            numbers::write_value(spec, setting, ty, &mut bytes)?;
            Input::Value(bytes)
        }
        (ParamKind::Pointer { space: Space::Local, element, object }, Value::Table(_)) => {
            let bytes = buffer::local_size(spec, setting, element, limits.local_bytes)?;
            Input::Local { object: *object, bytes }
        }
        (ParamKind::Pointer { element, object, .. }, Value::Table(_)) => Input::Buffer {
            object: *object,
            contents: buffer::contents(spec, &param.name, setting, element, limits.buffer_bytes)?,
            placement: sharing::placement(spec, setting, limits)?,
        },
        (ParamKind::Image { kind, object }, Value::Table(_)) => {
            let (layout, contents) =
                image::contents(spec, &param.name, setting, kind, limits.buffer_bytes)?;
            Input::Image { object: *object, layout, contents }
        }
        (ParamKind::Sampler, Value::Table(_)) => Input::Sampler(sampler::read(spec, setting)?),
        _ => return Err(mismatch()),
    })
}
