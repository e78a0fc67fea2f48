//! What a parameter's name says of its value.

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    /// The number of elements, rows or columns, or a row's length.
    Size,
    Bins,
    /// Of a filter, or a count of rounds.
    Small,
    /// Where something starts, or which round it is.
    Start,
    Unknown,
}

/// Each is matched against the words of a name. The first role that matches wins.
const WORDS: [(Role, &str); 4] = [
    (Role::Bins, "bins nbins numbins buckets bincount"),
    (
        Role::Small,
        "radius rad r ksize kernel filter mask taps window iterations iters niter steps rounds repeats reps \
         channels ch clusters nclusters features nfeatures",
    ),
    (
        Role::Start,
        "offset off offs start begin first base origin pad padding border x y z i j t iter step",
    ),
    (
        Role::Size,
        "n m k w h d c nx ny nz ni nj nk nl nm np size sz len length count num number numel elements total \
         width height wd ht depth rows cols columns dim stride pitch ld lda ldb ldc end nodes points items",
    ),
];

/// `numRows` and `num_rows2` both have `num` and `rows`.
pub fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut previous = ' ';
    for letter in name.chars() {
        if letter.is_uppercase() && previous.is_lowercase() {
            spaced.push(' ');
        }
        spaced.push(if letter.is_alphabetic() { letter.to_ascii_lowercase() } else { ' ' });
        previous = letter;
    }
    spaced.split_whitespace().map(String::from).collect()
}

pub fn has_word(name: &str, list: &str) -> bool {
    words(name).iter().any(|word| list.split_whitespace().any(|own| own == word))
}

pub fn role(name: &str) -> Role {
    let name = name.rsplit('.').next().unwrap_or(name);
    let lower = name.to_lowercase();
    let is_long_size =
        ["width", "height", "size", "rows", "cols", "count", "stride", "pitch", "len"]
            .iter()
            .any(|part| lower.contains(part));
    let matches = |&&(role, list): &&(Role, &str)| {
        // The `x` of `size_x` is an axis, and not a start.
        has_word(name, list)
            && !(role == Role::Start && (is_long_size || has_word(name, "n num dim")))
    };
    let otherwise = if is_long_size { Role::Size } else { Role::Unknown };
    WORDS.iter().find(matches).map_or(otherwise, |&(role, _)| role)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_read_word_by_word() {
        let expected = [
            ("numRows", Role::Size),
            ("size_x", Role::Size),
            ("iwidth", Role::Size),
            ("N", Role::Size),
            ("x_offset", Role::Start),
            ("num_bins", Role::Bins),
            ("filterSize", Role::Small),
            ("mode", Role::Unknown),
        ];
        for (name, wanted) in expected {
            assert_eq!(role(name), wanted, "{name}");
        }
    }
}
