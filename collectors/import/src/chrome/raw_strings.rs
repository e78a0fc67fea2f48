//! Strings that were not escaped. PyTorch writes the names of Python's frames as they are, with
//! control bytes and the backslashes of Windows' paths.

pub enum Repair {
    /// The value as valid strings would spell it, and its length in the file.
    Done(Vec<u8>, usize),
    NeedsMoreText,
    /// Its strings are not what is wrong with it.
    Useless,
}

/// Escapes the strings of the object, array or string that `text` starts with.
pub fn repair(text: &[u8]) -> Repair {
    let mut fixed = Vec::new();
    let (mut at, mut depth) = (0, 0);
    while let Some(&byte) = text.get(at) {
        at += 1;
        fixed.push(byte);
        match byte {
            b'{' | b'[' => depth += 1,
            b'}' | b']' => depth -= 1,
            b'"' => {
                let Some((length, is_raw)) = measure(&text[at..]) else { break };
                escape(&text[at..at + length], is_raw, &mut fixed);
                fixed.push(b'"');
                at += length + 1;
                // A quote is missing, and what seemed to end this string starts the next.
                if text[at..].trim_ascii_start().first().is_some_and(|next| !b",:]}".contains(next))
                {
                    return Repair::Useless;
                }
            }
            _ => {}
        }
        if depth <= 0 {
            return if fixed.len() > at { Repair::Done(fixed, at) } else { Repair::Useless };
        }
    }
    if fixed.len() > at || at < text.len() { Repair::NeedsMoreText } else { Repair::Useless }
}

/// The length of a string's contents, and whether it has a backslash that starts no escape. If so,
/// none does: `C:\new\data` has no line break.
fn measure(text: &[u8]) -> Option<(usize, bool)> {
    let (mut at, mut is_raw) = (0, false);
    loop {
        match &text[at..] {
            [] | [b'\\'] => return None,
            [b'"', ..] => return Some((at, is_raw)),
            [b'\\', b'"', rest @ ..] if follows_value(rest, is_raw) => return Some((at + 1, true)),
            [b'\\', b'"' | b'\\' | b'/' | b'b' | b'f' | b'n' | b'r' | b't', ..] => at += 1,
            [b'\\', b'u', rest @ ..] => is_raw |= !rest.get(..4).is_some_and(is_hexadecimal),
            [b'\\', ..] => is_raw = true,
            _ => {}
        }
        at += 1;
    }
}

fn is_hexadecimal(digits: &[u8]) -> bool {
    digits.iter().all(u8::is_ascii_hexdigit)
}

/// Whether `rest` goes on with the next key, or after a raw string with the end of the object.
fn follows_value(rest: &[u8], is_raw: bool) -> bool {
    match rest.trim_ascii_start() {
        [b',', key @ ..] => {
            matches!(key.trim_ascii_start(), [b'"', first, ..] if first.is_ascii_alphabetic())
        }
        [b'}', ..] => is_raw,
        _ => false,
    }
}

fn escape(contents: &[u8], is_raw: bool, out: &mut Vec<u8>) {
    for &byte in contents {
        match byte {
            b'\\' | b'"' if is_raw => out.extend([b'\\', byte]),
            ..b' ' => out.extend(format!("\\u{byte:04x}").bytes()),
            _ => out.push(byte),
        }
    }
}
