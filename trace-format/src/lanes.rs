//! Sets of a group's work-items, as bitmaps over the local linear id.

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Lanes(Vec<u64>);

impl Lanes {
    pub fn none(items: usize) -> Self {
        Self(vec![0; items.div_ceil(64)])
    }

    /// The first `count` of a group's `items`.
    pub fn first(count: usize, items: usize) -> Self {
        let word = |index: usize| match count.saturating_sub(index * 64) {
            64.. => u64::MAX,
            left => (1 << left) - 1,
        };
        Self((0..items.div_ceil(64)).map(word).collect())
    }

    pub fn words(&self) -> &[u64] {
        &self.0
    }

    #[doc(hidden)]
    pub fn words_mut(&mut self) -> &mut [u64] {
        &mut self.0
    }

    pub fn is_empty(&self) -> bool {
        self.0.iter().all(|&word| word == 0)
    }

    pub fn contains(&self, lane: usize) -> bool {
        self.0[lane / 64] >> (lane % 64) & 1 == 1
    }

    pub fn insert(&mut self, lane: usize) {
        self.0[lane / 64] |= 1 << (lane % 64);
    }

    pub fn clear(&mut self) {
        self.0.fill(0);
    }

    /// Moves every lane of `other` into this set.
    pub fn absorb(&mut self, other: &mut Self) {
        for (mine, theirs) in self.0.iter_mut().zip(&mut other.0) {
            *mine |= std::mem::take(theirs);
        }
    }

    pub fn remove_all(&mut self, other: &Self) {
        for (mine, theirs) in self.0.iter_mut().zip(&other.0) {
            *mine &= !theirs;
        }
    }

    /// Those whose value is 0. `values` has one for each lane, in order.
    pub fn with_zero(&self, values: &[i64]) -> Self {
        let mut values = values.iter();
        let of_word = |&word: &u64| {
            let mut rest = word;
            values.by_ref().take(word.count_ones() as usize).fold(0, |zeros, &value| {
                let lowest = rest & rest.wrapping_neg();
                rest ^= lowest;
                zeros | if value == 0 { lowest } else { 0 }
            })
        };
        Self(self.0.iter().map(of_word).collect())
    }

    pub fn iter(&self) -> impl Iterator<Item = usize> + '_ {
        lanes_in(&self.0)
    }
}

/// The set bits of a bitmap, in rising order.
#[inline]
pub fn lanes_in(words: &[u64]) -> impl Iterator<Item = usize> + '_ {
    let mut words = words.iter().enumerate();
    let (mut start, mut rest) = (0, 0u64);
    std::iter::from_fn(move || {
        while rest == 0 {
            (start, rest) = words.next().map(|(index, &word)| (index * 64, word))?;
        }
        let bit = rest.trailing_zeros() as usize;
        rest &= rest - 1;
        Some(start + bit)
    })
}
