//! Takes in clang's JSON without its indentation, which grows with the square of an expression's depth.

use std::io::{BufRead, BufReader, Read};

use crate::Error;

/// Each operand of a long sum, and each `else if`, is one level deeper than the one beside it.
const MAX_DEPTH: usize = 4096;
/// A level is an object in a list.
const SPACES_PER_LEVEL: usize = 4;

/// Fails as soon as the tree is too deep.
pub fn without_indentation(json: impl Read) -> Result<Vec<u8>, Error> {
    const BLANK: [u8; 64] = [b' '; 64];
    let mut json = BufReader::with_capacity(1 << 16, json);
    let mut kept = Vec::new();
    let mut line = Vec::new();
    while json.read_until(b'\n', &mut line).map_err(|cause| Error::Clang(cause.to_string()))? > 0 {
        let blanks = line.chunks_exact(BLANK.len()).take_while(|own| *own == BLANK).count();
        let text = line[blanks * BLANK.len()..].trim_ascii_start();
        if line.len() - text.len() > SPACES_PER_LEVEL * MAX_DEPTH {
            let what = "levels of nesting, counting each term of a sum and each `else if`";
            return Err(Error::TooLarge { what, limit: MAX_DEPTH });
        }
        kept.extend_from_slice(text);
        line.clear();
    }
    Ok(kept)
}
