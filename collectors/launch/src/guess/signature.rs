//! The first guess, from the source alone.

use lanescope_instrument::{Param, ParamKind, Type};
use lanescope_trace::Space;

use super::groups;
use super::names::{Role, has_word, role};
use super::outline::Outline;
use super::proposal::{Argument, Buffer, Proposal, SIZE, Value, expression, quoted};

pub const INDICES: &str = "init = \"random\", max = \"N - 1\"";
pub const RISING: &str = "init = \"iota\"";
/// Bytes for each local argument in a trial run. Any device has room for a few.
const TRIAL_LOCAL_BYTES: u64 = 8 << 10;

pub fn propose(outline: &Outline) -> Proposal<'_> {
    let params = &outline.kernel.params;
    let sizes = || params.iter().filter(|own| role(&own.name) == Role::Size);
    let is_flattened = sizes()
        .any(|a| sizes().any(|b| outline.has(&[&a.name, "*", &b.name, ")"]) && a.name != b.name));
    let mut proposal = Proposal {
        outline,
        size: 0,
        why_size: "",
        global: match outline.dimensions() {
            1 if is_flattened => vec!["N * N"],
            dimensions => vec![SIZE; dimensions],
        },
        group: groups::candidates(outline).remove(0),
        arguments: params.iter().map(|param| argument(outline, param)).collect(),
        shared: outline.has_dynamic_shared.then(|| (2 * TRIAL_LOCAL_BYTES).to_string()),
    };
    proposal.size = proposal.trial_size();
    proposal
}

pub fn counts_into_bins(outline: &Outline) -> bool {
    let mut names = outline.kernel.params.iter().map(|own| &own.name).chain([&outline.kernel.name]);
    names.any(|name| {
        name.to_lowercase().contains("hist") || has_word(name, "bin bins buckets counts")
    })
}

fn argument(outline: &Outline, param: &Param) -> Argument {
    let name = &param.name;
    let (value, why) = match &param.kind {
        ParamKind::Value(ty) if matches!(ty.numbers(), Some((own, 1)) if !own.is_float()) => {
            // A size does not fit a narrow type.
            let role = if ty.size() < 4 { Role::Unknown } else { role(name) };
            let (value, why) = integer(role);
            (Value::Integer(role, value.to_owned()), why)
        }
        ParamKind::Value(ty) => (Value::Other(value(name, ty)), "a harmless number"),
        ParamKind::Pointer { space, element, .. } => buffer(outline, name, *space, element),
        ParamKind::Image { kind, .. } => {
            (Value::Other(image(outline, name, kind)), "a pixel for each item")
        }
        ParamKind::Sampler | ParamKind::Unsupported => (Value::Other("{}".into()), "the default"),
    };
    Argument { name: name.clone(), value, why }
}

fn integer(role: Role) -> (&'static str, &'static str) {
    match role {
        Role::Size => (SIZE, "by its name, a size"),
        Role::Bins => ("256", "by its name, a number of bins"),
        Role::Small => ("3", "by its name, a small count"),
        Role::Start => ("0", "by its name, a start"),
        Role::Unknown => ("1", "its name says nothing"),
    }
}

/// As TOML.
fn value(name: &str, ty: &Type) -> String {
    let pointerless =
        |ty: &Type| ty.flatten().0.numbers().is_some() || ty.flatten().0.fields().is_some();
    match (ty.flatten().0.numbers(), ty.flatten().0.fields()) {
        (Some((scalar, _)), _) if !scalar.is_float() => {
            expression(integer(if scalar.bytes() < 4 { Role::Unknown } else { role(name) }).0)
        }
        _ if has_word(name, "eps epsilon softening tolerance") => "1e-5".to_owned(),
        (_, Some(fields)) if ty.fields().is_some() => {
            let fields = fields.iter().filter(|own| pointerless(&own.ty));
            let each =
                fields.map(|own| format!("{} = {}", quoted(&own.name), value(&own.name, &own.ty)));
            format!("{{ {} }}", Vec::from_iter(each).join(", "))
        }
        (_, Some(_)) => "1".to_owned(),
        _ => "0.5".to_owned(),
    }
}

fn buffer(outline: &Outline, name: &str, space: Space, element: &Type) -> (Value, &'static str) {
    let element_bytes = element.size().max(1) as u64;
    let scalar = element.flatten().0.numbers().map(|(scalar, _)| scalar);
    let has_integers = scalar.is_some_and(|own| !own.is_float() && own.bytes() >= 4);
    let (init, why) = match scalar {
        _ if space == Space::Local => ("", "as long as a trial run used"),
        None => ("init = \"random\", max = 1", "as long as a trial run reached"),
        _ if matches!(element, Type::Bool) => {
            ("init = \"random\", max = 1", "as long as a trial run reached")
        }
        _ if !has_integers => ("init = \"random\"", "as long as a trial run reached"),
        _ if counts_into_bins(outline) => {
            ("init = \"random\", max = 255", "as long as a trial run reached, for 256 bins")
        }
        _ if has_word(name, "ptr ptrs rowptr indptr offsets offs starts delimiters") => {
            (RISING, "as long as a trial run reached; by its name, rising offsets")
        }
        _ => (INDICES, "as long as a trial run reached; its numbers can serve as indices"),
    };
    let bytes = match space {
        Space::Local => TRIAL_LOCAL_BYTES,
        Space::Constant => 16 << 10,
        _ => 4 << 20,
    };
    let len = (bytes / element_bytes).max(1).to_string();
    (Value::Buffer(Buffer { space, element_bytes, has_integers, len, init: init.to_owned() }), why)
}

fn image(outline: &Outline, name: &str, kind: &str) -> String {
    let is_used_by = |suffix: &str| {
        ["read", "write"]
            .iter()
            .any(|verb| outline.has(&[&format!("{verb}_image{suffix}"), "(", name]))
    };
    let numbers = if is_used_by("ui") {
        "type = \"uint\", max = 255, "
    } else if is_used_by("i") {
        "type = \"int\", max = 255, "
    } else {
        ""
    };
    let extents = match kind {
        "image1d_t" => "",
        "image1d_array_t" => "layers = 8, ",
        "image2d_array_t" => "height = \"N\", layers = 8, ",
        "image3d_t" => "height = \"N\", depth = 8, ",
        _ => "height = \"N\", ",
    };
    let is_output = ["f", "i", "ui", "h"]
        .iter()
        .any(|own| outline.has(&[&format!("write_image{own}"), "(", name]));
    let init = if is_output { "init = 0" } else { "init = \"random\"" };
    format!("{{ width = \"N\", {extents}{numbers}{init} }}")
}
