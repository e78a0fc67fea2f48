//! One program's timeline, with its selection and its cached queries.

use std::sync::{Arc, OnceLock};

use lanescope_analysis::ranking::Source;
use lanescope_analysis::views::Slices;
use lanescope_trace::Timeline;
use lanescope_trace::timeline::{CommandId, CommandKind, Span, Tracing};

use crate::background::Queries;
use crate::opened::Opened;

#[derive(Clone)]
pub struct Program {
    pub opened: Opened,
    pub timeline: Arc<Timeline>,
    pub selected: Option<CommandId>,
    /// The selected finding. The program's notes are numbered after its findings.
    pub finding: Option<Source>,
    /// True until its worst finding has been selected.
    pub is_opening: bool,
    pub queries: Queries,
    /// Made by whatever needs it first: a query, or the command palette.
    pub slices: Arc<OnceLock<Slices>>,
}

impl Program {
    /// One program for each trace that has a timeline. A program that is also in `earlier` keeps
    /// its results.
    pub fn all(traces: &[Opened], earlier: &[Self]) -> Vec<Self> {
        let mut all = Vec::<Self>::new();
        for (opened, timeline) in
            traces.iter().filter_map(|trace| Some((trace, trace.timeline.as_ref()?)))
        {
            let is_same = |other: &&Self| {
                Arc::ptr_eq(&other.timeline, timeline)
                    || opened.path.is_some() && other.opened.path == opened.path
            };
            if all.iter().any(|other| is_same(&other)) {
                continue;
            }
            let known = earlier.iter().find(|other| Arc::ptr_eq(&other.timeline, timeline));
            let mut program = known.cloned().unwrap_or_else(|| Self {
                opened: opened.clone(),
                timeline: timeline.clone(),
                selected: None,
                finding: None,
                is_opening: true,
                queries: Queries::default(),
                slices: Arc::default(),
            });
            if known.is_none_or(|known| known.opened.chosen != opened.chosen) {
                program.selected = opened.chosen.and_then(|launch| program.command_of(launch));
            }
            program.opened = Opened { launch_file: None, ..opened.clone() };
            all.push(program);
        }
        all
    }

    /// The time from the start of the first launch to the end of the last.
    pub fn kernels(&self) -> Option<Span> {
        let launches =
            self.timeline.commands.iter().filter(|command| command.kind == CommandKind::Launch);
        launches.filter_map(|command| command.run).reduce(Span::hull)
    }

    pub fn slices(&self) -> &Slices {
        self.slices.get_or_init(|| Slices::new(&self.timeline))
    }

    pub fn command_of(&self, launch: usize) -> Option<CommandId> {
        let mut commands = self.timeline.commands.iter();
        commands
            .position(|command| command.tracing == Tracing::Traced(launch))
            .map(|index| CommandId(index as u32))
    }

    pub fn launch_of(&self, command: CommandId) -> Option<usize> {
        if let Tracing::Traced(launch) = self.timeline.command(command).tracing {
            Some(launch)
        } else {
            None
        }
    }
}
