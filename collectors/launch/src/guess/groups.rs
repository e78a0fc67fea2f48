//! The group sizes that a kernel's attributes and local arrays suggest.

use lanescope_text::expression::{Dialect, evaluate};
use lanescope_trace::Space;

use super::outline::Outline;

#[derive(Clone, Debug, PartialEq)]
pub struct GroupSize {
    pub extents: Vec<u64>,
    pub why: String,
}

/// The likeliest first. There is at least one.
pub fn candidates(outline: &Outline) -> Vec<GroupSize> {
    let dimensions = outline.dimensions();
    let size = |extents: &[u64], why: &str| GroupSize {
        extents: extents.iter().copied().chain([1, 1]).take(dimensions).collect(),
        why: why.to_owned(),
    };
    let constant = |text: &String| {
        let value = evaluate(text, &Dialect::LAUNCH_FILE, 0, &|_| Err(String::new()));
        value.ok()?.to_integer()?.try_into().ok()
    };
    let required = outline.kernel.required_local.as_ref();
    if let Some(extents) =
        required.and_then(|own| own.iter().map(constant).collect::<Option<Vec<_>>>())
    {
        return vec![size(&extents, "the kernel requires it")];
    }
    let mut arrays = Vec::from_iter(outline.kernel.objects.iter());
    arrays.retain(|own| own.space == Space::Local && own.elements() >= 16);
    arrays.sort_by_key(|own| std::cmp::Reverse((own.shape.len().min(dimensions), own.bytes)));
    // An array may have padding or a halo beyond the group's size.
    let without_padding = |extent: u64| 1 << extent.max(1).ilog2();
    let mut all = Vec::new();
    for array in &arrays {
        let why = format!("from the size of `{}`", array.name);
        let items: u64 = without_padding(array.elements());
        all.extend(match (dimensions, &array.shape[..]) {
            (1, [.., _, width]) if *width >= 16 => Some(size(&[without_padding(*width)], &why)),
            (1, _) if (64..=1024).contains(&items) => Some(size(&[items], &why)),
            (2, [.., height, width]) => {
                Some(size(&[width, height].map(|&own| without_padding(own).min(32)), &why))
            }
            (2, _) if items <= 1024 => Some(size(&[without_padding(items.isqrt()); 2], &why)),
            _ => None,
        });
    }
    let (usual, others): (&[u64], &[&[u64]]) = match dimensions {
        1 => (&[256], &[&[64], &[32], &[16], &[1024]]),
        2 => (&[16, 16], &[&[32, 8], &[8, 8], &[32, 32]]),
        _ => (&[8, 8, 4], &[&[4, 4, 4]]),
    };
    all.push(size(usual, "a usual size"));
    if outline.kernel.objects.iter().any(|own| own.space == Space::Local) {
        all.extend(others.iter().map(|own| size(own, "other sizes gave more bugs")));
    }
    let mut seen = Vec::new();
    all.retain(|own| {
        !seen.contains(&own.extents) && {
            seen.push(own.extents.clone());
            true
        }
    });
    all
}
