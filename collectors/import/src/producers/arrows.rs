//! Ties calls to their work, for producers that say so only with arrows.

use std::cmp::Reverse;

use foldhash::HashMap;

use crate::slices::{ArrowEnd, Slices};

/// How many finished slices may lie between a call's start and its arrow.
const MOST_SKIPPED: usize = 64;

/// Gives a link to both slices of each arrow that leads from a row of the host to one of a device.
/// An arrow leaves inside its call, and arrives where its work starts.
pub fn link(file: &mut Slices, is_device: &[bool]) {
    let slices = &mut file.slices;
    slices.iter_mut().for_each(|slice| slice.link = None);
    let mut order: Vec<_> = (0..slices.len()).collect();
    order.sort_by_key(|&at| (slices[at].row, slices[at].start, Reverse(slices[at].duration)));
    let (starts, ends): (Vec<_>, Vec<_>) =
        std::mem::take(&mut file.arrows).into_iter().partition(|end| end.is_start);
    let starts: HashMap<_, _> = starts.iter().map(|start| (start.id, start)).collect();
    for end in ends.iter().filter(|end| is_device[end.row]) {
        let Some(start) = starts.get(&end.id).filter(|start| !is_device[start.row]) else {
            continue;
        };
        let begun = |end: &ArrowEnd| {
            order.partition_point(|&at| (slices[at].row, slices[at].start) <= (end.row, end.time))
        };
        let under = |end: &ArrowEnd| {
            let mut earlier = order[..begun(end)].iter().rev().take(MOST_SKIPPED).copied();
            earlier.find(|&at| slices[at].row == end.row && end.time <= slices[at].end())
        };
        let mut call = under(start);
        // Where the clocks put work before its call, rocprof moves the arrow's start back to it.
        if start.time == end.time && call.is_none_or(|call| slices[call].link.is_some()) {
            call = order.get(begun(start)).copied().filter(|&next| slices[next].row == start.row);
        }
        if let Some((call, work)) = call.zip(under(end)) {
            slices[call].link = Some(call as u64);
            slices[work].link = Some(call as u64);
        }
    }
}
