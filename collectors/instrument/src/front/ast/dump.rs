//! Takes in clang's JSON without its indentation, which grows with the square of an expression's depth.

use std::io::{self, BufRead, BufReader, Read};

/// Each operand of a long sum, and each `else if`, is one level deeper than the one beside it.
pub const MAX_DEPTH: usize = 4096;
/// A level is an object in a list.
const SPACES_PER_LEVEL: usize = 4;

/// Returns None as soon as the tree is too deep.
pub fn without_indentation(json: impl Read) -> io::Result<Option<Vec<u8>>> {
    const BLANK: [u8; 64] = [b' '; 64];
    let mut json = BufReader::with_capacity(1 << 16, json);
    let mut kept = Vec::new();
    let mut line = Vec::new();
    while json.read_until(b'\n', &mut line)? > 0 {
        let blanks = line.chunks_exact(BLANK.len()).take_while(|own| *own == BLANK).count();
        let text = line[blanks * BLANK.len()..].trim_ascii_start();
        if line.len() - text.len() > SPACES_PER_LEVEL * MAX_DEPTH {
            return Ok(None);
        }
        kept.extend_from_slice(text);
        line.clear();
    }
    Ok(Some(kept))
}
