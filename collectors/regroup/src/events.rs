//! Reads an item's events, which lie in a linked list of chunks.
//! A cursor is the index of its next event.

use lanescope_instrument::Probe;
use lanescope_instrument::abi::{CUT, LINK, VALUE_SHIFT};
use lanescope_trace::lanes_in;

/// The fast path, which does not branch on each item. If every item's next event is `probe`'s,
/// appends their values and returns true. Otherwise it changes nothing.
#[inline]
pub fn take_all(events: &[u64], cursors: &mut [u32], probe: Probe, values: &mut Vec<i64>) -> bool {
    let start = values.len();
    let mut differs = 0;
    values.extend(cursors.iter().map(|&cursor| read(events, cursor, probe, &mut differs)));
    match differs {
        0 => cursors.iter_mut().for_each(|cursor| *cursor += 1),
        _ => values.truncate(start),
    }
    differs == 0
}

/// As [`take_all`], for the items that have a bit in `word`.
#[inline]
pub fn take_some(
    events: &[u64],
    cursors: &mut [u32],
    word: u64,
    probe: Probe,
    values: &mut Vec<i64>,
) -> bool {
    let start = values.len();
    let mut differs = 0;
    let mut rest = word;
    values.extend((0..word.count_ones()).map(|_| {
        let cursor = &mut cursors[rest.trailing_zeros() as usize];
        rest &= rest - 1;
        read(events, std::mem::replace(cursor, cursor.wrapping_add(1)), probe, &mut differs)
    }));
    if differs != 0 {
        lanes_in(&[word]).for_each(|item| cursors[item] = cursors[item].wrapping_sub(1));
        values.truncate(start);
    }
    differs == 0
}

/// Of the items that have a bit in `word`, those whose next event is `probe`'s. None if an item is at the end of
/// a chunk, or was cut.
#[inline]
pub fn find(events: &[u64], cursors: &[u32], word: u64, probe: Probe) -> Option<u64> {
    let (mut found, mut is_special) = (0, false);
    let mut look = |item: usize, cursor: u32| {
        let own = events.get(cursor as usize).map_or(LINK.0, |&event| event as u16);
        found |= u64::from(own == probe.0) << item;
        is_special |= own == LINK.0 || own == CUT.0;
    };
    match word {
        u64::MAX => cursors[..64].iter().enumerate().for_each(|(item, &own)| look(item, own)),
        _ => lanes_in(&[word]).for_each(|item| look(item, cursors[item])),
    }
    (!is_special).then_some(found)
}

/// An event's value. `differs` gets some bits if the event is not `probe`'s.
#[inline]
fn read(events: &[u64], cursor: u32, probe: Probe, differs: &mut u16) -> i64 {
    // Each item reads its own stream, and the hardware prefetcher cannot follow so many.
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch may name any address, and every such processor has it.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T1, _mm_prefetch};
        _mm_prefetch(events.as_ptr().wrapping_add(cursor as usize + 12).cast(), _MM_HINT_T1);
    }
    let event = events.get(cursor as usize).copied().unwrap_or(LINK.0.into());
    *differs |= event as u16 ^ probe.0;
    (event >> VALUE_SHIFT) as i64
}

/// An item's next event, after following any link to its next chunk.
#[inline]
pub fn peek(events: &[u64], cursor: &mut u32) -> Option<u64> {
    let event = *events.get(*cursor as usize)?;
    if event as u16 != LINK.0 {
        return Some(event);
    }
    *cursor = (event >> VALUE_SHIFT) as u32;
    events.get(*cursor as usize).copied()
}

/// Takes the value of an item's next event if that is `probe`'s. The error is the probe that was
/// found instead.
#[inline]
pub fn next(events: &[u64], cursor: &mut u32, probe: Probe) -> Result<i64, Option<Probe>> {
    match peek(events, cursor) {
        Some(event) if event as u16 == probe.0 => {
            *cursor += 1;
            Ok((event >> VALUE_SHIFT) as i64)
        }
        other => Err(other.map(|event| Probe(event as u16))),
    }
}
