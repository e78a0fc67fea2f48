//! The source view: each line with its value of the metric.

mod listing;
mod rows;

use std::io;

use eframe::egui::{Key, Ui};
use lanescope_analysis::Line;
use lanescope_analysis::tables::{self, Table};

use crate::state::ViewState;
use crate::view_kit::line_heat::{LineHeat, measure_menu};
use crate::view_kit::{Descriptor, Draw, PaneRects, Scene, describe};
use crate::widgets::legend;
use crate::widgets::pane::within;
use crate::widgets::rows::whole_rows;
use listing::Listing;
use rows::Rows;

const HELP: &str = "How much of the metric each line has, within the selection. The site at the cursor is \
    underlined. Click a line to show only that line in the other views. Drag to select text. A right click opens the line in \
    your editor, or adds a watch.";

pub const VIEW: Descriptor = Descriptor {
    key: Some(Key::Num2),
    ..Descriptor::new("Source", HELP, Draw::PerLaunch(show), write_table)
};

#[derive(Clone, Default)]
struct SourceState {
    /// By side: the line that was last scrolled to, and the first byte and length of its site.
    scrolled_to: [Option<(Line, [u32; 2])>; 2],
}

impl ViewState for SourceState {
    fn forget_scrolling(&mut self) {
        self.scrolled_to = [None; 2];
    }
}

fn show(ui: &mut Ui, scene: &mut Scene, panes: PaneRects) {
    let heat = LineHeat::new(scene, true);
    for &(side, rect) in panes {
        let title = scene.launches[side].launch().sources[0].name.clone();
        let body = scene.pane(ui, rect, &title, Some(side), measure_menu);
        let listing = scene.launches[side]
            .query(scene.runner, (), |analysis, ()| Listing::new(&analysis.launch));
        let Some(listing) = listing else { continue };
        let analysed = &*scene.launches[side];
        let name = scene.widget_name("Source", side);
        let selected = analysed.selection.filter.line;
        let stepped =
            analysed.selection.stepped_to().map(|cursor| cursor.site(analysed.launch()).at.into());
        let current = selected.or(stepped);
        let site = analysed.cursor.map(|cursor| cursor.site(analysed.launch()));
        let site = site.filter(|site| current.is_none_or(|line| line == site.at.into()));
        let span = site.map_or([0; 2], |site| [site.at.column.saturating_sub(1), site.length]);
        let sought = current.or(site.map(|site| site.at.into())).map(|line| (line, span));
        let sought = sought.filter(|_| {
            std::mem::replace(&mut scene.state.view::<SourceState>().scrolled_to[side], sought)
                != sought
        });
        let clicked = within(ui, body, &name, |ui| {
            let part =
                format!("in {}", describe::part(analysed.launch(), &analysed.selection.filter));
            let room = legend::row(ui, |ui| heat.legend(ui, &part));
            let rows = Rows {
                analysed,
                listing: &listing,
                heat: &heat,
                side,
                name: &name,
                current,
                is_interactive: scene.is_interactive,
            };
            within(ui, whole_rows(room), "rows", |ui| rows.show(ui, sought))
        });
        scene.emit(clicked);
    }
}

fn write_table(table: &mut Table, scene: &mut Scene) -> io::Result<()> {
    scene.write_each(table, |table, analysed, _| {
        Some(tables::lines(table, analysed.launch(), analysed.profile()))
    })
}
