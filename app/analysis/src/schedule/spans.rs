//! Sets of time, as sorted spans that do not overlap.

use lanescope_trace::timeline::Span;

/// The time that any of the spans covers.
pub fn merged(mut spans: Vec<Span>) -> Vec<Span> {
    spans.retain(|span| span.start < span.end);
    spans.sort_unstable_by_key(|span| span.start);
    spans.dedup_by(|later, earlier| {
        let touches = later.start <= earlier.end;
        if touches {
            earlier.end = earlier.end.max(later.end);
        }
        touches
    });
    spans
}

/// The time that both spans cover, if there is any.
pub fn common(a: Span, b: Span) -> Option<Span> {
    let span = Span { start: a.start.max(b.start), end: a.end.min(b.end) };
    (span.start < span.end).then_some(span)
}

/// The parts of a set that lie within `range`.
pub fn within(set: &[Span], range: Span) -> impl Iterator<Item = Span> {
    let first = set.partition_point(|span| span.end <= range.start);
    set[first..].iter().map_while(move |&span| common(span, range))
}

/// The parts of `set` that `other` covers, and the rest.
pub fn divide(set: &[Span], other: &[Span]) -> [Vec<Span>; 2] {
    let mut inside = Vec::new();
    let mut outside = Vec::new();
    for &span in set {
        let mut start = span.start;
        for part in within(other, span) {
            outside.extend((start < part.start).then_some(Span { start, end: part.start }));
            inside.push(part);
            start = part.end;
        }
        outside.extend((start < span.end).then_some(Span { start, end: span.end }));
    }
    [inside, outside]
}
