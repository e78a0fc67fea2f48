//! Which traced launch stands for each launch of a program.

use foldhash::HashMap;
use lanescope_trace::Timeline;
use lanescope_trace::timeline::{Command, CommandKind, Span, Tracing};

use crate::Analysis;

/// The launches that one traced launch stands for, itself among them.
#[derive(Clone, Default)]
pub struct Total {
    pub launches: u64,
    /// Their work-items, as a multiple of its own.
    pub size: f64,
    pub measured_ns: f64,
}

pub struct StandIns<'a> {
    /// By kernel: its traced launches, each with its command.
    traced: HashMap<&'a str, Vec<(usize, &'a Command)>>,
    /// By traced launch.
    pub totals: Vec<Total>,
}

fn items(launch: &Command) -> f64 {
    launch.setup.as_ref().map_or(1, |setup| setup.items().max(1)) as f64
}

impl<'a> StandIns<'a> {
    pub fn new(timeline: &'a Timeline, analyses: &[Analysis]) -> Self {
        let mut found =
            Self { traced: HashMap::default(), totals: vec![Total::default(); analyses.len()] };
        let launches = || {
            let all = timeline.commands.iter();
            all.filter(|command| command.kind == CommandKind::Launch && command.queue.is_some())
        };
        for command in launches() {
            if let Tracing::Traced(launch) = command.tracing
                && launch < analyses.len()
            {
                found.traced.entry(&command.name).or_default().push((launch, command));
            }
        }
        for command in launches() {
            let Some((launch, size)) = found.of(command) else { continue };
            let total = &mut found.totals[launch];
            total.launches += 1;
            total.size += size;
            total.measured_ns += command.run.map_or(0, Span::duration) as f64;
        }
        found
    }

    /// The launch's own trace, or else that of its kernel with the nearest number of work-items.
    /// With it comes the launch's size, as a multiple of that one's.
    pub fn of(&self, launch: &Command) -> Option<(usize, f64)> {
        if let Tracing::Traced(own) = launch.tracing {
            return (own < self.totals.len()).then_some((own, 1.0));
        }
        let traced = self.traced.get(&*launch.name)?.iter();
        let sized = traced.map(|&(index, other)| (index, items(launch) / items(other)));
        sized.min_by(|a, b| a.1.max(a.1.recip()).total_cmp(&b.1.max(b.1.recip())))
    }
}
