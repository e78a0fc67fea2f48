//! A program's time, cut into stretches by what went on in each.

use foldhash::HashSet;
use lanescope_trace::Timeline;
use lanescope_trace::timeline::{Command, CommandId, CommandKind, Span};

use super::activity::{Activity, activity, issued};
use super::host::innermost_calls;
use super::load::work;
use super::per_command::command_ids;
use super::spans::{common, divide, merged, within};

/// A part of the wall time. An instant counts for the first of these that goes on anywhere in the
/// program.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Part {
    Kernels,
    Transfers,
    Builds,
    /// The pauses in which recording copies out a launch's inputs.
    Recording,
    /// A launch is in its call, or has been called and has not begun.
    LaunchOverhead,
    Idle,
}

impl Part {
    pub(crate) const ALL: [Self; 6] = [
        Self::Kernels,
        Self::Transfers,
        Self::Builds,
        Self::Recording,
        Self::LaunchOverhead,
        Self::Idle,
    ];

    pub fn label(self) -> &'static str {
        match self {
            Self::Kernels => "kernels",
            Self::Transfers => "transfers",
            Self::Builds => "builds",
            Self::Recording => "recording",
            Self::LaunchOverhead => "launch overhead",
            Self::Idle => "idle",
        }
    }
}

pub struct Stretches<'a> {
    pub timeline: &'a Timeline,
    /// By part. Together they cover the program once.
    parts: [Vec<Span>; 6],
    host: Vec<(Span, CommandId)>,
    /// When each piece of work began on its device, in order.
    starts: Vec<(u64, CommandId)>,
    /// From the call of each kernel's first launch, until that had returned and the launch had begun.
    first_launches: Vec<Span>,
}

impl<'a> Stretches<'a> {
    pub fn new(timeline: &'a Timeline) -> Self {
        let mut parts: [Vec<Span>; 6] = Default::default();
        let mut launched = HashSet::<&str>::default();
        let mut first_launches = Vec::new();
        for command in &timeline.commands {
            let mut add = |part: Part, span: Option<Span>| parts[part as usize].extend(span);
            match activity(command) {
                Some((Activity::Kernels, span)) => add(Part::Kernels, span),
                Some((Activity::Transfers, span)) => add(Part::Transfers, span),
                Some((Activity::Compilation, span)) => add(Part::Builds, span),
                _ => {}
            }
            if command.kind == CommandKind::Pause {
                command.spans().for_each(|(_, span)| add(Part::Recording, Some(span)));
            } else if command.kind == CommandKind::Launch {
                let spans = [command.call.map(|(_, span)| span), pending(timeline, command)];
                spans.into_iter().for_each(|span| add(Part::LaunchOverhead, span));
                if launched.insert(&command.name) {
                    first_launches.extend(spans.into_iter().flatten());
                }
            }
        }
        let mut rest = merged(vec![Span { start: 0, end: timeline.end() }]);
        for spans in &mut parts[..Part::Idle as usize] {
            [*spans, rest] = divide(&rest, &merged(std::mem::take(spans)));
        }
        parts[Part::Idle as usize] = rest;
        let start = |id| Some((work(timeline.command(id))?.start, id));
        let mut starts = Vec::from_iter(command_ids(timeline).filter_map(start));
        starts.sort_unstable();
        Self {
            timeline,
            parts,
            host: innermost_calls(timeline),
            starts,
            first_launches: merged(first_launches),
        }
    }

    /// The stretches of one part within `range`, in order.
    pub fn of(&self, part: Part, range: Span) -> impl Iterator<Item = Span> {
        within(&self.parts[part as usize], range)
    }

    pub fn total(&self, part: Part, range: Span) -> u64 {
        self.of(part, range).map(Span::duration).sum()
    }

    /// The part of the launch overhead that belongs to each kernel's first launch.
    pub fn first_launch_overhead(&self, range: Span) -> u64 {
        within(&self.first_launches, range).map(|span| self.total(Part::LaunchOverhead, span)).sum()
    }

    /// The host's innermost calls within `range`, each with its nanoseconds there.
    pub fn host_calls(&self, range: Span) -> impl Iterator<Item = (CommandId, u64)> {
        let first = self.host.partition_point(|(span, _)| span.end <= range.start);
        let calls = self.host[first..].iter();
        calls.map_while(move |&(span, id)| Some((id, common(span, range)?.duration())))
    }

    /// The stretches of a part, summed by the work that began next on a device.
    pub fn delays(&self, part: Part, range: Span) -> Vec<Delay> {
        let mut delays = Vec::<Delay>::new();
        let mut next = 0;
        for span in self.of(part, range) {
            while self.starts.get(next).is_some_and(|&(start, _)| start < span.end) {
                next += 1;
            }
            let Some(&(_, command)) = self.starts.get(next) else { break };
            match delays.last_mut() {
                Some(last) if last.command == command => last.ns += span.duration(),
                _ => delays.push(Delay {
                    previous: next.checked_sub(1).map(|at| self.starts[at].1),
                    command,
                    start: span.start,
                    ns: span.duration(),
                }),
            }
        }
        delays
    }

    /// From the start of the first launch to the end of the last.
    pub fn launches(&self) -> Option<Span> {
        let kernels = &self.parts[Part::Kernels as usize];
        Some(kernels.first()?.hull(*kernels.last()?))
    }
}

/// Time in which no device worked, before a command began on one.
pub struct Delay {
    /// The work that had begun last.
    pub previous: Option<CommandId>,
    pub command: CommandId,
    pub start: u64,
    pub ns: u64,
}

/// From when a launch was called, and the events that it waits for were complete, until it began.
fn pending(timeline: &Timeline, launch: &Command) -> Option<Span> {
    let awaited = launch.waits.iter().flat_map(|&id| timeline.command(id).spans());
    let start = awaited.map(|(_, span)| span.end).fold(issued(launch)?, u64::max);
    let end = launch.run?.start;
    (start < end).then_some(Span { start, end })
}
