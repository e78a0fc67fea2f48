//! What is selected in a launch. Every view reads this, and changes it only through a [`Choice`].

use lanescope_analysis::views::{Element, Probe};
use lanescope_analysis::{Analysis, Filter, Finding, Line, Witness};
use lanescope_trace::{SiteId, SiteKind};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Selection {
    pub filter: Filter,
    /// The request that the user selected. Without one, the views show the costliest that passes
    /// the filter.
    pub request: Option<Witness>,
    /// An index into the findings followed by the notes.
    pub finding: Option<usize>,
    /// Selecting an element filters nothing. The views mark it, and the inspector lists its
    /// accesses.
    pub element: Option<Element>,
    /// The branch or watch that colours the grid in place of the metric.
    pub probe: Option<SiteId>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Choice {
    Finding(usize),
    Line(Option<Line>),
    /// Selects a group, optionally a warp in it, and optionally an item in that.
    Place(Option<u32>, Option<usize>, Option<usize>),
    Bank(Option<usize>),
    /// Selects a step and a warp, with their line and group.
    Request(Witness),
    /// Selects a step and an item.
    Event(Witness),
    /// Moves the cursor to a step. No line is selected, so that the views' counts stay the same
    /// while stepping.
    Cursor(Witness),
    Element(Option<Element>),
    /// Selects the value that an element holds at a step.
    Value(Element, Witness),
    Probe(Option<SiteId>),
    /// Clears everything but the filter expression.
    Nothing,
}

pub fn findings_and_notes(analysis: &Analysis) -> impl Iterator<Item = &Finding> {
    analysis.findings.iter().chain(&analysis.notes)
}

impl Selection {
    pub fn finding<'a>(&self, analysis: &'a Analysis) -> Option<&'a Finding> {
        findings_and_notes(analysis).nth(self.finding?)
    }

    /// The two accesses of the selected race, the earlier first.
    pub fn race(&self, analysis: &Analysis) -> Option<[Witness; 2]> {
        let finding = self.finding(analysis)?;
        Some([finding.rival?.1, finding.witness])
    }

    /// The cursor, if the user is moving it through the group.
    pub fn stepped_to(&self) -> Option<Witness> {
        self.request.filter(|_| self.filter.line.is_none())
    }

    /// Selects the request that matches the other launch's, without filtering by its group or warp.
    pub fn mirror(&mut self, request: Witness, with_line: bool, analysis: &Analysis) {
        if with_line {
            self.set_line(Some(request.site(&analysis.launch).at.into()), analysis);
        }
        self.request = Some(request);
    }

    pub fn apply(&mut self, choice: Choice, analysis: &Analysis) {
        let Analysis { launch, model, .. } = analysis;
        match choice {
            Choice::Nothing => {
                let condition = std::mem::take(self).filter.condition;
                self.filter.condition = condition;
            }
            Choice::Finding(index) => self.show_finding(index, analysis),
            Choice::Line(line) => {
                self.set_line(line, analysis);
                // A line with a watch has no metrics, so the grid shows the watched value.
                let on_line = analysis.profile.sites().map(|(id, _)| (id, launch.site(id)));
                let mut on_line = on_line.filter(|(_, site)| Some(site.at.into()) == line);
                let is_probe = |kind| {
                    matches!(kind, SiteKind::Watch(_)) || self.probe.is_some() && Probe::fits(kind)
                };
                let probe = on_line.find(|(_, site)| is_probe(site.kind)).map(|(id, _)| id);
                self.probe = if line.is_some() { probe } else { self.probe };
            }
            Choice::Place(group, warp, item) => self.set_place(group, warp, item, analysis),
            Choice::Bank(bank) => {
                self.filter.bank = bank;
                self.request = None;
                // The selected warp or item may never access this bank.
                if bank.is_some() {
                    self.filter.warp = None;
                    self.filter.item = None;
                }
            }
            Choice::Request(witness) => {
                self.set_line(Some(witness.site(launch).at.into()), analysis);
                self.move_to(witness, model.warp);
                self.filter.group = Some(witness.group);
                self.filter.warp = Some(witness.item / model.warp);
            }
            Choice::Event(witness) => {
                self.apply(Choice::Cursor(witness), analysis);
                self.set_place(
                    Some(witness.group),
                    Some(witness.item / model.warp),
                    Some(witness.item),
                    analysis,
                );
            }
            Choice::Cursor(witness) => {
                self.filter.line = None;
                self.move_to(witness, model.warp);
            }
            Choice::Element(element) => self.element = element,
            Choice::Value(element, witness) => {
                self.set_line(Some(witness.site(launch).at.into()), analysis);
                self.move_to(witness, model.warp);
                self.element = Some(element);
            }
            Choice::Probe(site) => self.probe = site,
        }
    }

    fn set_line(&mut self, line: Option<Line>, analysis: &Analysis) {
        let is_at = |finding: &Finding| Some(finding.at.into()) == line;
        if !self.finding(analysis).is_some_and(is_at) {
            self.finding = findings_and_notes(analysis).position(is_at);
        }
        self.filter.line = line;
        self.request = None;
    }

    /// Moves the cursor, and clears each part of the selection that the request lies outside.
    fn move_to(&mut self, witness: Witness, width: usize) {
        let filter = &mut self.filter;
        if filter.group.is_some_and(|group| group != witness.group) {
            filter.group = Some(witness.group);
            filter.warp = None;
        }
        filter.warp = filter.warp.filter(|&warp| warp == witness.item / width);
        filter.item = filter.item.filter(|_| filter.warp.is_some());
        filter.bank = None;
        self.request = Some(witness);
    }

    fn show_finding(&mut self, index: usize, analysis: &Analysis) {
        let Some(finding) = findings_and_notes(analysis).nth(index) else { return };
        let witness = finding.witness;
        let launch = &analysis.launch;
        self.apply(Choice::Nothing, analysis);
        if finding.kind.is_bug() {
            self.apply(Choice::Event(witness), analysis);
            // If the two accesses differ in width, they overlap from the later start address on.
            let sides = [witness].into_iter().chain(finding.rival.map(|(_, rival)| rival));
            // A check that has no step of its own is shown at the nearest one.
            let sides = sides.filter(|_| witness.site(launch).at == finding.at);
            self.element = sides.filter_map(|side| Element::accessed_by(launch, side)).max();
        }
        self.filter.line = Some(finding.at.into());
        self.request = Some(witness);
        self.finding = Some(index);
    }

    fn set_place(
        &mut self,
        group: Option<u32>,
        warp: Option<usize>,
        item: Option<usize>,
        analysis: &Analysis,
    ) {
        let Analysis { launch, model, .. } = analysis;
        let filter = &mut self.filter;
        let items = launch.info.geometry.items();
        filter.group = group.filter(|&group| launch.steps.group(group).is_some());
        filter.warp = filter.group.and(warp).filter(|&warp| warp < model.warps(items));
        filter.item = filter.warp.and(item).filter(|&item| item < items);
        // The cursor stays at its step if the new group, warp or item takes part in that step.
        let is_inside = |item: usize| {
            filter.warp.is_none_or(|warp| warp == item / model.warp)
                && filter.item.is_none_or(|selected| selected == item)
        };
        let stays = |request: Witness| {
            let lanes = launch.steps.values(launch.steps.get(request.step)).map(|(item, _)| item);
            let item = lanes
                .filter(|&item| is_inside(item))
                .min_by_key(|&item| item.abs_diff(request.item))?;
            filter
                .group
                .is_none_or(|group| group == request.group)
                .then_some(Witness { item, ..request })
        };
        self.request = self.request.and_then(stays);
    }
}
