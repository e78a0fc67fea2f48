//! A small C lexer, for directives and type names. Clang tokenises the program itself.

const PUNCTUATORS: [&str; 23] = [
    "<<=", ">>=", "...", "->", "++", "--", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "+=",
    "-=", "*=", "/=", "%=", "&=", "^=", "|=", "##",
];

pub fn is_identifier(token: &str) -> bool {
    token.starts_with(|c: char| is_word(c) && !c.is_ascii_digit())
}

fn is_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '$'
}

/// The tokens of `text` without comments. Each line's end is a token `"\n"`.
pub fn lex(text: &str) -> impl Iterator<Item = &str> {
    let mut rest = text;
    std::iter::from_fn(move || {
        loop {
            rest = rest.trim_start_matches(|c: char| c.is_whitespace() && c != '\n');
            if let Some(comment) = rest.strip_prefix("/*") {
                rest = comment.split_once("*/").map_or("", |(_, after)| after);
            } else if rest.starts_with("//") {
                rest = &rest[rest.find('\n').unwrap_or(rest.len())..];
            } else {
                let (token, after) = rest.split_at(token_length(rest)?);
                rest = after;
                return Some(token);
            }
        }
    })
}

/// The length of the token that `text` starts with.
pub fn token_length(text: &str) -> Option<usize> {
    let first = text.chars().next()?;
    let mut previous = first;
    let until = |stop: &mut dyn FnMut(char) -> bool| {
        let mut rest = text.char_indices().skip(1);
        rest.find(|&(_, c)| stop(c)).map_or(text.len(), |(index, _)| index)
    };
    let fraction = first == '.' && text[1..].starts_with(|c: char| c.is_ascii_digit());
    Some(if first.is_ascii_digit() || fraction {
        until(&mut |c| {
            let signed_exponent = "+-".contains(c) && "eEpP".contains(previous);
            previous = c;
            !(is_word(c) || c == '.' || signed_exponent)
        })
    } else if is_word(first) {
        until(&mut |c| !is_word(c))
    } else if first == '"' || first == '\'' {
        let mut escaped = false;
        let mut closed = false;
        until(&mut |c| {
            let stop = closed || c == '\n';
            closed = c == first && !escaped;
            escaped = c == '\\' && !escaped;
            stop
        })
    } else {
        PUNCTUATORS.iter().find(|&p| text.starts_with(p)).map_or(first.len_utf8(), |p| p.len())
    })
}

/// What one or more string literals in a row stand for. None if `code` is anything else.
pub fn string_value(code: &str) -> Option<String> {
    let mut bytes = Vec::new();
    lex(code).next()?;
    for literal in lex(code) {
        let mut rest = literal.strip_prefix('"')?.strip_suffix('"')?;
        while let Some((plain, escape)) = rest.split_once('\\') {
            bytes.extend(plain.bytes());
            let letter = escape.chars().next()?;
            let (skipped, radix, most) = match letter {
                'x' => (1, 16, usize::MAX),
                'u' => (1, 16, 4),
                'U' => (1, 16, 8),
                '0'..='7' => (0, 8, 3),
                _ => (letter.len_utf8(), 10, 0),
            };
            let digits =
                escape[skipped..].chars().take(most).take_while(|own| own.is_digit(radix)).count();
            let number = u32::from_str_radix(&escape[skipped..][..digits], radix).ok();
            match (letter, number) {
                ('u' | 'U', Some(number)) => {
                    bytes.extend(char::from_u32(number)?.to_string().bytes())
                }
                (_, Some(number)) => bytes.push(number as u8),
                _ => match "abtnvfr".find(letter) {
                    Some(index) => bytes.push(7 + index as u8),
                    None => bytes.extend(letter.to_string().bytes()),
                },
            }
            rest = &escape[skipped + digits..];
        }
        bytes.extend(rest.bytes());
    }
    Some(String::from_utf8_lossy(&bytes).into_owned())
}
