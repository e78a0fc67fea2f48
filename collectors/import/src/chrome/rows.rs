//! Spreads a track's slices over rows, as Perfetto drops a slice that overlaps another without
//! nesting in it.

use std::collections::BTreeSet;

use lanescope_trace::timeline::Span;

/// The rows of one track. It must be given the slices by their starts, the longer one first.
#[derive(Clone, Default)]
pub struct Rows {
    /// For each row, where its open slices end, outermost first.
    open: Vec<Vec<u64>>,
    /// The rows that have an open slice, by where the innermost ends.
    busy: BTreeSet<(u64, usize)>,
    free: BTreeSet<usize>,
}

impl Rows {
    pub fn count(&self) -> usize {
        self.open.len()
    }

    /// The row of the tightest slice around `span` if it `nests`, or else the first that is free.
    pub fn place(&mut self, span: Span, nests: bool) -> usize {
        while let Some(&(_, row)) = self.busy.first().filter(|&&(end, _)| end <= span.start) {
            self.busy.pop_first();
            self.open[row].pop();
            match self.open[row].last() {
                Some(&end) => self.busy.insert((end, row)),
                None => self.free.insert(row),
            };
        }
        let around = self.busy.range((span.end, 0)..).next().copied().filter(|_| nests);
        let around = around.and_then(|outer| self.busy.take(&outer)).map(|(_, row)| row);
        let row = around.or_else(|| self.free.pop_first()).unwrap_or_else(|| {
            self.open.push(Vec::new());
            self.open.len() - 1
        });
        self.open[row].push(span.end);
        self.busy.insert((span.end, row));
        row
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn slices_nest_where_they_may_and_reuse_rows() {
        let spans = [(0, 10), (1, 5), (2, 7), (3, 4), (6, 12), (8, 9), (12, 13)];
        for (nests, expected) in [(true, [0, 0, 1, 0, 2, 0, 0]), (false, [0, 1, 2, 3, 1, 2, 0])] {
            let mut rows = Rows::default();
            assert_eq!(spans.map(|(start, end)| rows.place(Span { start, end }, nests)), expected);
        }
    }
}
