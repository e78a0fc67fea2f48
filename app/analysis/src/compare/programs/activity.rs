//! Where two programs' time went.

use lanescope_trace::Timeline;
use lanescope_trace::timeline::Span;

use crate::schedule::activity::{Activity, activity};
use crate::schedule::load::covered;

/// One activity in both programs. Each pair is A's value, then B's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ProgramPart {
    pub activity: Activity,
    /// The four parts add up to the program's duration.
    pub elapsed_ns: [u64; 2],
    /// The commands' durations added up, which is more where they overlap.
    pub(crate) summed_ns: [u64; 2],
    pub(crate) count: [u64; 2],
}

/// In the order of [`Activity::ALL`].
pub fn parts(timelines: [&Timeline; 2]) -> [ProgramPart; 4] {
    let [a, b] = timelines.map(shares);
    std::array::from_fn(|at| ProgramPart {
        activity: Activity::ALL[at],
        elapsed_ns: [a[at].elapsed, b[at].elapsed],
        summed_ns: [a[at].summed, b[at].summed],
        count: [a[at].count, b[at].count],
    })
}

pub fn bytes_moved(timeline: &Timeline) -> u64 {
    let transfers = timeline
        .commands
        .iter()
        .filter(|command| matches!(activity(command), Some((Activity::Transfers, _))));
    transfers.map(|command| command.bytes).fold(0, u64::saturating_add)
}

#[derive(Clone, Copy, Default)]
struct Share {
    elapsed: u64,
    summed: u64,
    count: u64,
}

fn shares(timeline: &Timeline) -> [Share; 4] {
    let mut shares = [Share::default(); 4];
    let mut spans = Vec::new();
    for (activity, span) in timeline.commands.iter().filter_map(activity) {
        let share = &mut shares[activity as usize];
        share.count += 1;
        share.summed = share.summed.saturating_add(span.map_or(0, Span::duration));
        spans.extend(span.map(|span| (span, activity as usize)));
    }

    // Each activity gets what it covers beyond those before it.
    let mut before = 0;
    for (level, share) in shares[..3].iter_mut().enumerate() {
        let so_far = covered(spans.iter().filter(|&&(_, own)| own <= level).map(|&(span, _)| span));
        share.elapsed = so_far - before;
        before = so_far;
    }
    let idle = timeline.end() - before;
    shares[Activity::Idle as usize] = Share { elapsed: idle, summed: idle, count: 0 };
    shares
}
