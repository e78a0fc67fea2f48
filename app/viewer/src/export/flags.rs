//! Applies the settings of a [`Picture`] to a workspace, or says which of them is wrong.

use lanescope_analysis::views::{Element, Probe};
use lanescope_analysis::{Line, Witness, words};
use lanescope_trace::{FileId, Launch, Site, SiteId, SiteKind};

use super::picture::Picture;
use crate::background::QueryRunner;
use crate::state::{Choice, FilterText, LaunchSlot};
use crate::view_kit::{ExportFlags, Subject};
use crate::view_list::View;
use crate::workspace::{DrawTarget, Workspace};

impl Picture {
    pub(super) fn apply(
        &self,
        workspace: &mut Workspace,
        runner: &QueryRunner,
    ) -> Result<(), String> {
        // For a whole program, the overview is its timeline. So is the comparison of two programs.
        let is_of_whole = self.view == View::Overview
            || self.view == View::Compare && workspace.programs.len() == 2;
        if !(is_of_whole && workspace.shows_programs()) {
            workspace.view = self.view;
        }
        workspace.title.clone_from(&self.title);
        workspace.given_names.clone_from(&self.names);
        workspace.state.figure.pane.clone_from(&self.pane);
        let view = workspace.view;
        let subject = view.descriptor().subject;
        if !workspace.has(view) {
            return Err(match subject {
                Subject::Launches | Subject::Trace => format!(
                    "the {view} view needs a traced launch, and this trace has only a timeline"
                ),
                Subject::Sweep => {
                    "this trace has no sweep; `sweep` makes traces that have one".to_owned()
                }
                Subject::Programs => {
                    "this trace has no timeline; `record` and `import` make traces that have one"
                        .to_owned()
                }
            });
        }
        let mut flags = ExportFlags {
            buffer: self.buffer.as_deref(),
            traffic: self.traffic,
            over_time: self.over_time,
            moment: self.moment,
            form: self.form,
            snapshot: None,
            is_about_item: self.item.is_some() && self.element.is_none(),
            time: self.time,
            map: &self.map,
            axis: self.axis.as_deref(),
            plot: self.plot.as_deref(),
        };
        let launch = workspace.slots.first().map(|slot| slot.launch().clone());
        match (subject, &launch) {
            (Subject::Launches | Subject::Trace, Some(launch)) => {
                self.select(workspace, launch, runner, &mut flags)?
            }
            (Subject::Programs, _) => drop(workspace.update(runner)),
            _ => {}
        }
        // A view may embed other views of the same subject, so they all get the flags.
        let views = View::ALL.iter().map(|view| view.descriptor());
        workspace.with_scene(&DrawTarget::none(runner), |scene| {
            views
                .filter(|view| view.subject == subject)
                .try_for_each(|view| (view.apply_flags)(scene, &flags))
        })
    }

    /// Selects in launch A. The objects that `--element` and `--value` name are put in `flags`.
    fn select<'a>(
        &self,
        workspace: &mut Workspace,
        launch: &'a Launch,
        runner: &QueryRunner,
        flags: &mut ExportFlags<'a>,
    ) -> Result<(), String> {
        workspace.update(runner);
        self.check_modes(workspace, launch)?;
        workspace.state.shows_difference = self.difference;
        if let Some(typed) = self.filter.clone() {
            workspace.state.filter_draft.clone_from(&typed);
            workspace
                .set_filter(FilterText { typed, ..FilterText::default() })
                .map_err(|error| format!("the filter is wrong: {error}"))?;
        }
        self.select_line(workspace, launch)?;
        self.select_place(workspace, launch, runner)?;
        flags.snapshot = self.select_value(workspace, launch)?;
        if let Some(text) = &self.element {
            let element = Element::named(launch, text)
                .ok_or_else(|| format!("there is no element `{text}`; {}", objects(launch)))?;
            if self.step.is_none() && self.line.is_none() {
                workspace.choose(0, Choice::Line(None));
            }
            workspace.choose(0, Choice::Element(Some(element)));
            let name = launch.object(element.object).map(|object| object.name.as_str());
            flags.buffer = flags.buffer.or(name);
        }
        Ok(())
    }

    fn check_modes(&self, workspace: &Workspace, launch: &Launch) -> Result<(), String> {
        if self.difference
            && !(workspace.slots.len() == 2 && self.view.descriptor().draw_difference.is_some())
        {
            return Err(
                "a difference needs two launches, and the grid, banks, memory or buffers view"
                    .to_owned(),
            );
        }
        let sizes = |slot: &LaunchSlot| {
            (slot.launch().info.index_space().global, slot.launch().info.geometry.local)
        };
        if self.difference
            && self.view == View::Grid
            && sizes(&workspace.slots[0]) != sizes(&workspace.slots[1])
        {
            return Err("the two launches differ in size, so their items do not pair up".to_owned());
        }
        if let Some(name) = self
            .buffer
            .as_ref()
            .filter(|&name| launch.objects.iter().all(|object| object.name != *name))
        {
            return Err(format!("there is no buffer or array `{name}`; {}", objects(launch)));
        }

        Ok(())
    }

    fn select_line(&self, workspace: &mut Workspace, launch: &Launch) -> Result<(), String> {
        if let Some(number) = self.line {
            let line = Line { file: FileId(0), number };
            if launch.sites.iter().all(|site| Line::from(site.at) != line) {
                return Err(format!(
                    "nothing is recorded at line {number} of {}",
                    launch.sources[0].name
                ));
            }
            workspace.choose(0, Choice::Nothing);
            workspace.choose(0, Choice::Line(Some(line)));
        }
        if let Some(measure) = self.measure {
            // The worst finding's line may have none of this metric, so show all lines.
            if self.line.is_none() && measure != workspace.measure {
                workspace.choose(0, Choice::Line(None));
            }
            workspace.measure = measure;
        }
        Ok(())
    }

    fn select_place(
        &self,
        workspace: &mut Workspace,
        launch: &Launch,
        runner: &QueryRunner,
    ) -> Result<(), String> {
        let items = launch.info.geometry.items();
        let width = workspace.model.warp;
        let check = |noun: &str, index: Option<usize>, count: usize| match index
            .filter(|&index| index >= count)
        {
            Some(index) => Err(format!(
                "there is no {noun} {index}: a group has {}, counted from 0",
                words::counted(count as u64, noun)
            )),
            None => Ok(()),
        };
        check("item", self.item, items)?;
        check("warp", self.warp, items.div_ceil(width))?;
        if let Some((item, warp)) =
            self.item.zip(self.warp).filter(|(item, warp)| item / width != *warp)
        {
            return Err(format!("item {item} is in warp {}, and not in warp {warp}", item / width));
        }
        workspace.update(runner);
        let group = self.group.unwrap_or(workspace.analysed()[0].group().index);
        let unrecorded =
            || format!("group {group} is not in the trace, which has {}", words::coverage(launch));
        let steps = launch.steps.group(group).ok_or_else(unrecorded)?.steps.clone();
        let warp = self.warp.or(self.item.map(|item| item / width));
        if self.group.is_some() || warp.is_some() {
            workspace.choose(0, Choice::Place(Some(group), warp, self.item));
        }
        check("step", self.step, steps.len())?;
        let Some(step) = self.step else { return Ok(()) };
        let witness = Witness {
            group,
            step: steps.start + step,
            item: self.item.or(warp.map(|warp| warp * width)).unwrap_or(0),
        };
        let mut lanes = launch.steps.values(launch.steps.get(witness.step)).map(|(item, _)| item);
        let item = lanes
            .find(|&item| item >= witness.item && warp.is_none_or(|warp| warp == item / width));
        let item = item
            .ok_or_else(|| format!("warp {} takes no part in step {step}", witness.item / width))?;
        match (self.line, witness.site(launch).at.line) {
            (Some(line), actual) if line != actual => {
                return Err(format!("step {step} is at line {actual}, and not at line {line}"));
            }
            (Some(_), _) => workspace.choose(0, Choice::Request(Witness { item, ..witness })),
            _ => workspace.choose(0, Choice::Cursor(Witness { item, ..witness })),
        }
        workspace.measure = self.measure.unwrap_or(workspace.measure);
        Ok(())
    }

    /// Selects the branch or watch that `--value` names. If it names a snapshot, returns the array's name.
    fn select_value<'a>(
        &self,
        workspace: &mut Workspace,
        launch: &'a Launch,
    ) -> Result<Option<&'a str>, String> {
        let Some(text) = &self.value else { return Ok(None) };
        let sites = || {
            (0..).map(SiteId).zip(&launch.sites).filter(|(_, site)| {
                Probe::fits(site.kind) || matches!(site.kind, SiteKind::Snapshot(_))
            })
        };
        let written = |site: &Site| {
            let line =
                launch.source(site.at).text.lines().nth(site.at.line.checked_sub(1)? as usize)?;
            line.get(site.at.column.checked_sub(1)? as usize..)?.get(..site.length as usize)
        };
        let is_named = |candidate: &str| candidate.replace(' ', "") == text.replace(' ', "");
        let named =
            sites().filter(|(_, site)| is_named(&site.text) || written(site).is_some_and(is_named));
        let (id, site) =
            named.min_by_key(|(_, site)| Some(site.at.line) != self.line).ok_or_else(|| {
                let known: Vec<_> = sites().map(|(_, site)| format!("`{}`", site.text)).collect();
                format!(
                    "no branch, watch or snapshot is `{text}`; the kernel has {}",
                    if known.is_empty() { "none".to_owned() } else { known.join(", ") }
                )
            })?;
        if !Probe::fits(site.kind) {
            return Ok(Some(&site.text));
        }
        workspace.choose(0, Choice::Probe(Some(id)));
        Ok(None)
    }
}

fn objects(launch: &Launch) -> String {
    let names: Vec<_> = launch
        .objects
        .iter()
        .map(|object| format!("`{}[{}]`", object.name, object.elements()))
        .collect();
    format!("the launch has {}", names.join(", "))
}
