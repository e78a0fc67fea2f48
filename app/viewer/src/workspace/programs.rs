//! Selecting a command of a timeline, which brings its launch into the other views.

use std::sync::Arc;

use lanescope_analysis::ranking::Source;
use lanescope_analysis::views::worst_launch;
use lanescope_trace::timeline::CommandId;

use super::Workspace;
use crate::background::QueryRunner;
use crate::opened::Opened;
use crate::state::Program;
use crate::view_list::View;
use crate::views::timeline::{TimeRange, TimelineState};

impl Workspace {
    /// If the command is a traced launch, the other views switch to it. A second program switches
    /// to its launch of the same kernel, if it has one.
    pub fn select_command(&mut self, side: usize, command: Option<CommandId>) {
        let Some(program) = self.programs.get_mut(side) else { return };
        program.selected = command;
        program.is_opening = false;
        self.active_program = side;
        // A kernel's finding belongs to one command, and one about the program to many.
        program
            .finding
            .take_if(|source| command.is_none() || matches!(source, Source::Kernel { .. }));
        let Some(chosen) = command.and_then(|command| program.launch_of(command)) else { return };
        let launch = program.opened.launches[chosen].clone();
        if self.slots.iter().any(|slot| Arc::ptr_eq(slot.launch(), &launch)) {
            return;
        }
        let sides = self.programs.iter().map(|program| {
            let opened = &program.opened;
            let mut kernels = program.opened.launches.iter();
            let same = kernels.position(|other| other.info.kernel == launch.info.kernel);
            Opened { chosen: opened.position(&launch).or(same).or(opened.chosen), ..opened.clone() }
        });
        self.replace(sides.collect());
    }

    /// Selects a finding, and zooms to its example, or to the launch that has it.
    pub fn select_program_finding(&mut self, runner: &QueryRunner, side: usize, source: Source) {
        let program = &mut self.programs[side];
        let runner = &runner.blocking();
        let (Some(analysis), Some(schedule)) = (program.analysis(runner), program.schedule(runner))
        else {
            return;
        };
        let example = match source {
            Source::Program(index) => analysis.findings().nth(index).map(|own| own.example.clone()),
            Source::Kernel { launch, .. } => program.command_of(launch).map(|id| vec![id]),
            _ => None,
        };
        let Some(example) = example else { return };
        let spans =
            example.iter().filter_map(|&id| Some(schedule.main_bar(&program.timeline, id)?.1));
        *self.state.view::<TimelineState>().time_range(side) = TimeRange::around(spans, 0.4);
        self.select_command(side, example.last().copied());
        self.programs[side].finding = Some(source);
    }

    /// Shows the timeline with a search for this name, and selects its first command.
    pub fn find_command(&mut self, runner: &QueryRunner, side: usize, name: &str) {
        self.set_view(View::Timeline);
        let program = &mut self.programs[side];
        let state = self.state.view::<TimelineState>();
        state.search = format!("\"{name}\"");
        let first = program.slices().search(&state.search).commands.first().map(|&(_, id)| id);
        let schedule = program.schedule(&runner.blocking());
        let bar = schedule.zip(first).and_then(|(own, id)| own.main_bar(&program.timeline, id));
        bar.into_iter().for_each(|(_, span)| state.time_range(side).focus(span));
        self.select_command(side, first);
    }

    /// Drops the search, the dragged range and the selection.
    pub fn clear_timeline(&mut self) {
        self.state.view::<TimelineState>().clear();
        self.select_command(self.active_program, None);
    }

    /// Once it is known, selects the finding that ranks first. Without one, or with two programs, it
    /// selects the launch that matters most.
    pub(super) fn open_program(&mut self, runner: &QueryRunner) {
        let is_alone = self.programs.len() == 1;
        let [program @ Program { is_opening: true, .. }, ..] = &mut self.programs[..] else {
            return;
        };
        let Some(analysis) = program.analysis(runner) else { return };
        let Some(findings) = program.findings(runner, &self.model) else { return };
        if let Some(first) = findings.ranking.entries.first().filter(|_| is_alone) {
            program.is_opening = false;
            return self.select_program_finding(runner, 0, first.source);
        }
        let worst = worst_launch(&findings.of_launches, 0..findings.of_launches.len());
        let command = worst.and_then(|launch| program.command_of(launch));
        let candidates = match analysis.program.lacks_dependencies {
            true => &Vec::from_iter((0..program.timeline.commands.len() as u32).map(CommandId)),
            false => &analysis.program.critical_path,
        };
        let longest = candidates
            .iter()
            .copied()
            .max_by_key(|&id| program.timeline.command(id).run.map(|run| run.duration()));
        let command = command.or(program.selected).or(longest);
        self.select_command(0, command);
    }

    /// The current launch, if it can be extracted. In the timeline, that is the selected command's
    /// launch.
    pub fn extractable(&self) -> Option<Opened> {
        let selected = || {
            let program = self.programs.get(self.active_program)?;
            Some(program.opened.at(program.launch_of(program.selected?)?))
        };
        let active = || self.slots.get(self.active).map(|slot| slot.opened.at(slot.opened.index()));
        let opened = if self.shows_programs() { selected() } else { active() };
        opened.filter(|opened| opened.launches[opened.index()].can_extract())
    }

    /// Selects the next or the previous command in the same row.
    pub fn select_neighbour(&mut self, runner: &QueryRunner, forward: bool) {
        let side = self.active_program;
        let Some(program) = self.programs.get_mut(side) else { return };
        let Some(schedule) = program.schedule(&runner.blocking()) else { return };
        let next = match program.selected {
            Some(selected) => schedule.neighbour(&program.timeline, selected, forward),
            None => schedule.rows.last().map(|row| row.bars[0].command),
        };
        if let Some((next, (_, span))) =
            next.and_then(|next| Some((next, schedule.main_bar(&program.timeline, next)?)))
        {
            self.state.view::<TimelineState>().time_range(side).reveal(span);
            self.select_command(side, Some(next));
        }
    }
}
