//! The lanes of one step, with their values.

/// It is quickest in `fold` and `for_each`.
pub(crate) struct Values<'a> {
    /// The words of the bitmap that have not been begun.
    words: &'a [u64],
    /// What is left of the current word, and the item after its last.
    rest: u64,
    end: usize,
    base: i64,
    /// At most one of these has the remaining lanes' differences from `base`.
    near: &'a [i32],
    far: &'a [i64],
}

impl<'a> Values<'a> {
    #[inline]
    pub fn new(words: &'a [u64], base: i64, near: &'a [i32], far: &'a [i64]) -> Self {
        Self { words, rest: 0, end: 0, base, near, far }
    }

    #[inline]
    fn next_item(&mut self) -> Option<usize> {
        while self.rest == 0 {
            self.rest = *self.words.split_off_first()?;
            self.end += 64;
        }
        let bit = self.rest.trailing_zeros() as usize;
        self.rest &= self.rest - 1;
        Some(self.end - 64 + bit)
    }
}

impl Iterator for Values<'_> {
    type Item = (usize, i64);

    #[inline]
    fn next(&mut self) -> Option<(usize, i64)> {
        let item = self.next_item()?;
        let near = self.near.split_off_first().map(|&delta| delta.into());
        let delta = near.or_else(|| self.far.split_off_first().copied());
        Some((item, self.base.wrapping_add(delta.unwrap_or(0))))
    }

    #[inline]
    fn fold<B, F: FnMut(B, (usize, i64)) -> B>(mut self, mut sum: B, mut add: F) -> B {
        for &delta in std::mem::take(&mut self.near) {
            let Some(item) = self.next_item() else { break };
            sum = add(sum, (item, self.base.wrapping_add(delta.into())));
        }
        for own in self {
            sum = add(sum, own);
        }
        sum
    }
}
