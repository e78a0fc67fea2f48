//! The inspector's rows, one for each event.

use eframe::egui::accesskit::Role;
use eframe::egui::{Align, Align2, Rect, ScrollArea, Sense, Ui, WidgetInfo, vec2};
use lanescope_analysis::views::{Event, StepValues};
use lanescope_analysis::{Witness, words};
use lanescope_trace::{Access, Address, Op, SiteKind};

use crate::state::AnalysedLaunch;
use crate::theme::{self, BODY, GAP, Palette, SMALL};
use crate::view_kit::describe;
use crate::widgets::pane::within;
use crate::widgets::rows::{ROW_HEIGHT, shade, whole_rows};
use crate::widgets::text::{self, prose};

pub struct List<'a> {
    pub analysed: &'a AnalysedLaunch,
    pub events: &'a [Event],
    pub of_element: bool,
    pub name: &'a str,
}

impl List<'_> {
    pub fn show(&self, ui: &mut Ui, must_scroll: bool) -> Option<Witness> {
        let palette = Palette::of(ui);
        let cursor = self.analysed.cursor;
        let mut clicked = None;
        ui.spacing_mut().item_spacing.y = 0.0;
        let (_, heading) = ui.allocate_space(vec2(ui.available_width(), ROW_HEIGHT));
        for (title, x) in [("step", 30.0), ("line", 62.0)] {
            ui.painter().text(
                heading.left_center() + vec2(x, 0.0),
                Align2::RIGHT_CENTER,
                title,
                theme::strong(SMALL),
                palette.weak,
            );
        }
        let current = cursor
            .map(|cursor| self.events.partition_point(|event| event.witness.step < cursor.step));
        within(ui, whole_rows(ui.available_rect_before_wrap()), "rows", |ui| {
            ScrollArea::vertical().auto_shrink(false).animated(false).show_rows(
                ui,
                ROW_HEIGHT,
                self.events.len(),
                |ui, range| {
                    if let Some(row) = current.filter(|row| {
                        must_scroll && !(range.start + 1..range.end.saturating_sub(2)).contains(row)
                    }) {
                        let top =
                            ui.cursor().top() + (row as f32 - range.start as f32) * ROW_HEIGHT;
                        ui.scroll_to_rect(
                            Rect::from_x_y_ranges(ui.clip_rect().x_range(), top..=top + ROW_HEIGHT),
                            Some(Align::Center),
                        );
                    }
                    for &event in &self.events[range] {
                        clicked = clicked.or(self.row(ui, event).then_some(event.witness));
                    }
                },
            );
        });
        clicked
    }

    /// What an access read or wrote, if that is known.
    fn number(&self, witness: Witness) -> Option<String> {
        let recorded =
            self.analysed.values.get(&witness.group).and_then(|values| values.at(witness));
        recorded.or_else(|| StepValues::of_input(self.analysed.launch(), witness))
    }

    fn words(&self, Event { witness, value }: Event) -> String {
        let launch = self.analysed.launch();
        let site = witness.site(self.analysed.launch());
        let verb = describe::verb(site.kind);
        let value = words::value(launch, site.kind, value);
        let number = self.number(witness).map_or(String::new(), |number| match site.access() {
            Some(access) if access.op == Op::Atomic => format!(", which was `{number}`"),
            _ if self.of_element => format!(" `{number}`"),
            _ => format!(" `= {number}`"),
        });
        match site.kind {
            _ if self.of_element => format!(
                "{} {verb}{number}",
                words::item_of(launch.info.index_space(), witness.group, witness.item)
            ),
            SiteKind::Access(_) => format!("{verb} `{value}`{number}"),
            SiteKind::Branch(_) | SiteKind::Assert => format!("`{}` is {value}", site.text),
            SiteKind::Watch(_) => format!("`{} = {value}`", site.text),
            SiteKind::Barrier(_) => words::kind(site.kind),
            SiteKind::Snapshot(_) => format!("snapshot of `{}`", site.text),
            kind => format!("{}: `{value}`", words::kind(kind)),
        }
    }

    /// A remark on what is wrong or wasteful about an event, and whether it is a bug.
    fn remark(&self, Event { witness, value }: Event) -> Option<(String, bool)> {
        let analysed = self.analysed;
        let launch = self.analysed.launch();
        let kind = witness.site(self.analysed.launch()).kind;
        let is_outside = |access: Access| {
            let object = launch.object(Address(value).object());
            object.is_some_and(|object| !object.holds(Address(value).offset(), access.span))
        };
        let race = analysed.selection.race(&analysed.analysis);
        let cost = || analysed.request(witness).cost;
        let fault = |fault: &str| Some((fault.to_owned(), true));
        match kind {
            _ if race.is_some_and(|race| race.contains(&witness)) => fault("race"),
            SiteKind::Access(access) if is_outside(access) => fault("out of bounds"),
            SiteKind::Assert if value == 0 => fault("fails"),
            SiteKind::Access(access) => Some(cost())
                .filter(|cost| cost.excess > 0)
                .map(|cost| (words::counted(cost.work, describe::unit_of_work(access)), false)),
            SiteKind::Branch(_) if cost().work > 0 => Some(("diverges".to_owned(), false)),
            _ => None,
        }
    }

    /// Returns true if it was clicked.
    fn row(&self, ui: &mut Ui, event: Event) -> bool {
        let palette = Palette::of(ui);
        let launch = self.analysed.launch();
        let witness = event.witness;
        let (rect, response) =
            ui.allocate_exact_size(vec2(ui.available_width(), ROW_HEIGHT), Sense::click());
        let painter = ui.painter();
        let site = witness.site(launch);
        let words = self.words(event);
        let is_current = self.analysed.cursor.is_some_and(|cursor| cursor.step == witness.step);
        shade(ui, rect, &response, is_current);
        for (number, x) in [(witness.ordinal(launch), 30.0), (site.at.line as usize, 62.0)] {
            painter.text(
                rect.left_center() + vec2(x, 0.0),
                Align2::RIGHT_CENTER,
                words::brief(number as f64),
                theme::code(BODY - 1.0),
                palette.weak,
            );
        }
        painter.circle_filled(rect.left_center() + vec2(72.0, 0.0), 3.0, palette.step(site.kind).0);
        let remark = self.remark(event);
        let right = remark.as_ref().map_or(rect.right(), |(remark, is_wrong)| {
            let colour = if *is_wrong { palette.bug } else { palette.warning };
            painter
                .text(
                    rect.right_center() - vec2(GAP, 0.0),
                    Align2::RIGHT_CENTER,
                    remark,
                    theme::text(SMALL),
                    colour,
                )
                .left()
        });
        let mut job = prose(&words, BODY - 1.0, palette.text);
        job.wrap = eframe::egui::text::TextWrapping::truncate_at_width(
            (right - rect.left() - 84.0).max(20.0),
        );
        let galley = painter.layout_job(job);
        painter.galley(
            rect.left_center() + vec2(80.0, -galley.size().y / 2.0),
            galley,
            palette.text,
        );
        let remark = remark.map_or(String::new(), |(remark, _)| format!(" ({remark})"));
        let label = || {
            format!(
                "{} step {}: {}{remark}",
                self.name,
                witness.ordinal(launch),
                words.replace('`', "")
            )
        };
        response.widget_info(|| WidgetInfo::selected(Role::Button, true, is_current, label()));
        if response.hovered() {
            text::tooltip(
                &response,
                &[describe::step(launch, witness), vec![words + &remark]].concat(),
            );
        }
        response.clicked()
    }
}
