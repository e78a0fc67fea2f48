//! A program with one thread and one queue, whose times are all given, in microseconds.

use lanescope_trace::Timeline;
use lanescope_trace::timeline::{Command, CommandKind, DeviceId, Span, Track, TrackId, TrackKind};

use crate::Kind;
use crate::program::{Finding, Program};

pub struct TimedProgram {
    pub timeline: Timeline,
}

fn span([start, end]: [u64; 2]) -> Span {
    Span { start: 1000 * start, end: 1000 * end }
}

impl TimedProgram {
    pub fn on(device: &str) -> Self {
        let mut timeline = Timeline::default();
        timeline.devices = vec![device.to_owned()];
        timeline.tracks = vec![
            Track::new(TrackKind::Thread, "main".into(), "p".into(), None),
            Track::new(TrackKind::Queue, "queue".into(), "p".into(), Some(DeviceId(0))),
        ];
        Self { timeline }
    }

    pub fn call(&mut self, kind: CommandKind, name: &str, call: [u64; 2]) -> &mut Self {
        let mut command = Command::new(kind, name.into());
        command.call = Some((TrackId(0), span(call)));
        self.timeline.commands.push(command);
        self
    }

    pub fn work(
        &mut self,
        kind: CommandKind,
        name: &str,
        call: [u64; 2],
        run: [u64; 2],
    ) -> &mut Self {
        let command = self.call(kind, name, call).timeline.commands.last_mut().unwrap();
        command.queue = Some(TrackId(1));
        command.run = Some(span(run));
        self
    }

    pub fn launch(&mut self, name: &str, call: [u64; 2], run: [u64; 2]) -> &mut Self {
        self.work(CommandKind::Launch, name, call, run)
    }

    pub fn analyse(&self) -> Program {
        Program::new(&self.timeline, &[])
    }

    /// Its finding or note of one kind.
    pub fn find(&self, kind: Kind) -> Option<Finding> {
        let Program { findings, notes, .. } = self.analyse();
        findings.into_iter().chain(notes).find(|finding| finding.kind == kind)
    }
}
