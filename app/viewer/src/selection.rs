//! What is selected in a launch. Every view reads this, and changes it only through a [`Choice`].

use lanescope_analysis::{Analysis, Filter, Finding, Line, Witness};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Selection {
    pub filter: Filter,
    /// A request that was picked outright. Without one, the views show the filter's worst.
    pub request: Option<Witness>,
    /// An index into the findings, and then the notes.
    pub finding: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Choice {
    Finding(usize),
    Line(Option<Line>),
    /// A group, and within it perhaps a warp, and within that perhaps an item.
    Place(Option<u32>, Option<usize>, Option<usize>),
    Bank(Option<usize>),
    /// A step and a warp, with their line and group.
    Request(Witness),
    Nothing,
}

pub fn findings_and_notes(analysis: &Analysis) -> impl Iterator<Item = &Finding> {
    analysis.findings.iter().chain(&analysis.notes)
}

impl Selection {
    /// Shows the request that stands for the other side's, without narrowing the filter to it.
    pub fn mirror(&mut self, request: Witness, analysis: &Analysis) {
        let site = analysis.launch.steps.get(request.step).site;
        (self.filter.line, self.request) =
            (Some(analysis.launch.site(site).at.into()), Some(request));
        self.finding = findings_and_notes(analysis)
            .position(|finding| finding.at == analysis.launch.site(site).at);
    }

    pub fn apply(&mut self, choice: Choice, analysis: &Analysis) {
        let Analysis { launch, model, .. } = analysis;
        let line_of =
            |witness: Witness| Some(launch.site(launch.steps.get(witness.step).site).at.into());
        let filter = &mut self.filter;
        match choice {
            Choice::Nothing => *self = Self::default(),
            Choice::Finding(index) => {
                let Some(finding) = findings_and_notes(analysis).nth(index) else { return };
                let witness = finding.witness;
                *filter = Filter { line: line_of(witness), ..Filter::default() };
                if finding.kind.is_bug() {
                    (filter.group, filter.warp, filter.item) =
                        (Some(witness.group), Some(witness.item / model.warp), Some(witness.item));
                }
                (self.request, self.finding) = (Some(witness), Some(index));
            }
            Choice::Line(line) => {
                (filter.line, self.request) = (line, None);
                self.finding = findings_and_notes(analysis)
                    .position(|finding| Some(finding.at.into()) == line);
            }
            Choice::Place(group, warp, item) => {
                let items = launch.info.geometry.items();
                filter.group = group.filter(|&group| launch.steps.group(group).is_some());
                filter.warp = filter.group.and(warp).filter(|&warp| warp < model.warps(items));
                filter.item = filter.warp.and(item).filter(|&item| item < items);
                // The step stays if the new place takes part in it.
                let (first, wanted) =
                    (filter.item.or(filter.warp.map(|warp| warp * model.warp)), *filter);
                let takes_part = |request: &Witness| {
                    let mut lanes = launch.steps.values(launch.steps.get(request.step));
                    wanted.group == Some(request.group)
                        && lanes.any(|(item, _)| {
                            wanted.item.map_or(
                                wanted.warp.is_none_or(|warp| warp == item / model.warp),
                                |own| own == item,
                            )
                        })
                };
                self.request = self
                    .request
                    .filter(takes_part)
                    .map(|request| Witness { item: first.unwrap_or(request.item), ..request });
            }
            Choice::Bank(bank) => {
                (filter.bank, self.request) = (bank, None);
                // One warp or item may never touch it.
                if bank.is_some() {
                    (filter.warp, filter.item) = (None, None);
                }
            }
            Choice::Request(witness) => {
                let (warp, line) = (witness.item / model.warp, line_of(witness));
                if filter.line != line {
                    self.finding = findings_and_notes(analysis)
                        .position(|finding| Some(finding.at.into()) == line);
                }
                let item = filter.item.filter(|item| {
                    filter.group == Some(witness.group) && item / model.warp == warp
                });
                *filter =
                    Filter { line, group: Some(witness.group), warp: Some(warp), item, bank: None };
                self.request = Some(witness);
            }
        }
    }
}
