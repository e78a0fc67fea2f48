//! The inspector: every step of one work-item, or every access to one element.

mod list;

use std::io;
use std::sync::Arc;

use eframe::egui::{Button, Key, Ui};
use lanescope_analysis::tables::{self, Table};
use lanescope_analysis::views::{Element, History};
use lanescope_analysis::{Filter, Witness, words};
use lanescope_trace::Space;

use crate::background::QueryRunner;
use crate::state::{AnalysedLaunch, Choice, ViewState};
use crate::theme::{Palette, SMALL};
use crate::view_kit::{Descriptor, Draw, ExportFlags, PaneRects, Scene, Tab, ViewAction, describe};
use crate::widgets::menu::switch;
use crate::widgets::pane::within;
use crate::widgets::text::{self, prose};
use list::List;

const HELP: &str = "Every step of one work-item, or every access to the selected element. Click a row to move \
    the cursor there.";

pub const VIEW: Descriptor = Descriptor {
    key: Some(Key::I),
    tab: Tab::WhileOpen,
    apply_flags,
    ..Descriptor::new("Inspector", HELP, Draw::PerLaunch(show), write_table)
};

#[derive(Clone, Default)]
struct InspectorState {
    /// Whether to list the item's steps even though an element is selected.
    lists_item: bool,
    /// By side: the cursor that was last scrolled to, and the number of rows at that time.
    scrolled_to: [Option<(Witness, usize)>; 2],
}

impl ViewState for InspectorState {
    fn forget_scrolling(&mut self) {
        self.scrolled_to = [None; 2];
    }
}

/// The accesses to `element` or, without one, the steps of the current item.
fn query_history(
    analysed: &mut AnalysedLaunch,
    runner: &QueryRunner,
    element: Option<Element>,
) -> Option<Arc<History>> {
    let filter = match element.and_then(|element| analysed.launch().object(element.object)) {
        Some(object) if object.space != Space::Local => analysed.expression_filter(),
        Some(_) => analysed.group_filter(),
        None => Filter { item: Some(analysed.item().1), ..analysed.group_filter() },
    };
    analysed.query_exact(runner, (filter, element), |analysis, (filter, element)| match *element {
        Some(element) => History::of_element(&analysis.launch, &analysis.model, filter, element),
        None => History::of_item(&analysis.launch, &analysis.model, filter),
    })
}

fn show(ui: &mut Ui, scene: &mut Scene, panes: PaneRects) {
    for &(side, rect) in panes {
        let has_element = scene.launches[side].selection.element.is_some();
        let named = Some(side).filter(|_| panes.len() > 1);
        let body = scene.pane(ui, rect, "Inspector", named, |ui, scene| {
            let help = "List the item's steps, and not the accesses to the element";
            let of_item = &mut scene.state.view::<InspectorState>().lists_item;
            *of_item ^= has_element && switch(ui, "Item's history", *of_item, help);
            let analysed = &scene.launches[side];
            let help =
                "Run the kernel again, for the numbers that this group's accesses read and wrote";
            if !analysed.values.contains_key(&analysed.group().index)
                && switch(ui, "Get values", false, help)
            {
                scene.emit(Some(ViewAction::RunForValues { side }));
            }
        });
        let lists_item = scene.state.view::<InspectorState>().lists_item;
        let element = scene.launches[side].selection.element.filter(|_| !lists_item);
        let history = query_history(scene.launches[side], scene.runner, element);
        let analysed = &*scene.launches[side];
        let name = scene.widget_name("Inspector", side);
        let choice = within(ui, body, &name, |ui| {
            let side_of_race = race(ui, analysed);
            let Some(history) = history else { return side_of_race };
            text::line(ui, &caption(analysed, element, &history), Palette::of(ui).text);
            let list = List {
                analysed,
                events: &history.events,
                of_element: element.is_some(),
                name: &name,
            };
            let place = analysed.cursor.map(|cursor| (cursor, history.events.len()));
            let must_scroll = std::mem::replace(
                &mut scene.state.view::<InspectorState>().scrolled_to[side],
                place,
            ) != place;
            side_of_race.or(list.show(ui, must_scroll))
        });
        scene.choose(side, choice.map(Choice::Event));
    }
}

fn caption(analysed: &AnalysedLaunch, element: Option<Element>, history: &History) -> String {
    let launch = analysed.launch();
    let (group, item) = analysed.item();
    let listed = history.events.len() as u64;
    let mut caption = match element.map(|element| element.name(launch)) {
        Some(name) if history.count == 1 => format!("`{name}` is touched once"),
        Some(name) => format!("`{name}` is touched {}", words::counted(history.count, "time")),
        None => format!(
            "{}: {}",
            text::capitalised(&words::item_of(launch.info.index_space(), group, item)),
            words::counted(history.count, "step")
        ),
    };
    let object = element.and_then(|element| launch.object(element.object));
    if object.is_some_and(|object| object.space == Space::Local) {
        caption += &format!(" in {}", describe::group(launch, group));
    } else if element.is_some() && launch.is_sampled() {
        caption += " in the sample";
    }
    if analysed.values.get(&group).is_some_and(|values| !values.is_whole) {
        caption += "; a second run went another way, so later steps have no values";
    }
    if history.count > listed {
        caption += &format!("; these are the first {}", words::count(listed));
    }
    caption
}

/// Draws a button for each access of the selected race. Returns the one that was clicked.
fn race(ui: &mut Ui, analysed: &AnalysedLaunch) -> Option<Witness> {
    let palette = Palette::of(ui);
    let launch = analysed.launch();
    let sides = analysed.selection.race(&analysed.analysis)?;
    let clicked = sides.into_iter().filter(|&side| {
        let site = side.site(launch);
        let item = words::item_of(launch.info.index_space(), side.group, side.item);
        let label = format!(
            "● {} {} at {}",
            text::capitalised(&item),
            describe::verb(site.kind),
            describe::line(launch, site.at.into())
        );
        let button = Button::new(prose(&label, SMALL + 0.5, palette.bug))
            .selected(analysed.cursor == Some(side))
            .truncate();
        ui.add(button).on_hover_text("Go to this access of the race").clicked()
    });
    clicked.last()
}

fn write_table(table: &mut Table, scene: &mut Scene) -> io::Result<()> {
    let lists_item = scene.state.view::<InspectorState>().lists_item;
    scene.write_each(table, |table, analysed, runner| {
        let history =
            query_history(analysed, runner, analysed.selection.element.filter(|_| !lists_item))?;
        Some(tables::events(table, analysed.launch(), &history))
    })
}

fn apply_flags(scene: &mut Scene, flags: &ExportFlags) -> Result<(), String> {
    scene.state.view::<InspectorState>().lists_item = flags.is_about_item;
    Ok(())
}
