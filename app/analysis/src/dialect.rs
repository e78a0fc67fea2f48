//! Says in CUDA's words what is written in OpenCL's.

use lanescope_trace::Language;

/// Longer phrases come first. Each is also replaced where it starts a sentence.
const TERMS: [(&str, &str); 19] = [
    ("which OpenCL does not promise. Put a barrier", "which is not promised. Put a `__syncwarp()`"),
    ("a barrier", "a `__syncthreads()`"),
    ("no barrier orders", "no `__syncthreads()` orders"),
    ("put a fence", "put a `__threadfence()`"),
    ("select()", "choose with `?:`"),
    ("compute units", "multiprocessors"),
    ("compute unit", "multiprocessor"),
    ("an item", "a thread"),
    ("work-items", "threads"),
    ("work-item", "thread"),
    ("items", "threads"),
    ("item", "thread"),
    ("work-groups", "blocks"),
    ("groups", "blocks"),
    ("group", "block"),
    ("local memory", "shared memory"),
    ("local KiB", "shared KiB"),
    ("local load", "shared load"),
    ("local store", "shared store"),
];

/// What is between backticks is code, and stays. So does a word that is part of a name, as in `group.cu`.
pub fn in_language(language: Language, text: &str) -> String {
    if language.is_opencl() {
        return text.to_owned();
    }
    let parts = text.split('`').enumerate().map(|(index, part)| match (index % 2, part) {
        (0, _) => TERMS.iter().fold(part.to_owned(), |text, (old, new)| {
            replace(&replace(&text, old, new), &capital(old), &capital(new))
        }),
        (_, "__global const") => "const __device__".to_owned(),
        _ => part.to_owned(),
    });
    Vec::from_iter(parts).join("`")
}

fn capital(text: &str) -> String {
    text[..1].to_uppercase() + &text[1..]
}

fn replace(text: &str, old: &str, new: &str) -> String {
    let is_name = |c: char| c.is_alphanumeric() || "_-/@=".contains(c);
    let mut out = String::new();
    let mut done = 0;
    for (start, _) in text.match_indices(old) {
        let after = &text[start + old.len()..];
        let goes_on = after.strip_prefix('.').unwrap_or(after).starts_with(is_name);
        if !goes_on && !text[..start].ends_with(|c| is_name(c) || c == '.') {
            out = out + &text[done..start] + new;
            done = start + old.len();
        }
    }
    out + &text[done..]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn prose_changes_and_names_do_not() {
        let text = "An item's group reads `group` in group.cu, and group_sum has 4 groups. Local memory is local.load.bytes.";
        assert_eq!(in_language(Language::OpenCl, text), text);
        assert_eq!(
            in_language(Language::Cuda, text),
            "A thread's block reads `group` in group.cu, and group_sum has 4 blocks. Shared memory is local.load.bytes."
        );
    }
}
