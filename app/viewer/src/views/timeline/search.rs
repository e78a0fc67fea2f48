//! The field that searches a timeline by name, with its count and its buttons.

use eframe::egui::accesskit::Role;
use eframe::egui::text::{CCursor, CCursorRange};
use eframe::egui::{Button, Id, Key, TextEdit, Ui, WidgetInfo};
use lanescope_analysis::views::{Matches, Schedule};
use lanescope_analysis::words::{count, counted};
use lanescope_trace::timeline::CommandId;

use crate::state::Program;
use crate::theme::{self, BODY, GAP, Palette, SMALL};
use crate::widgets::text::styled;

pub fn search_id() -> Id {
    Id::unique("timeline search")
}

/// Where the selected command is among the matches, or else where it would be.
fn position(
    program: &Program,
    schedule: &Schedule,
    matches: &Matches,
) -> Option<Result<usize, usize>> {
    let id = program.selected?;
    let (_, span) = schedule.main_bar(&program.timeline, id)?;
    Some(matches.commands.binary_search(&(span.start, id)))
}

/// The next or the previous match, going round at the ends. From any other command, that is the
/// first or the last.
pub fn neighbour(
    program: &Program,
    schedule: &Schedule,
    matches: &Matches,
    forward: bool,
) -> Option<CommandId> {
    let last = matches.commands.len().checked_sub(1)?;
    let index = match position(program, schedule, matches) {
        Some(Ok(index)) => (index + if forward { 1 } else { last }) % (last + 1),
        _ if forward => 0,
        _ => last,
    };
    Some(matches.commands[index].1)
}

/// Such as "6 matches" or "2 of 6".
pub fn status(program: &Program, schedule: &Schedule, matches: &Matches) -> String {
    let total = matches.commands.len() as u64;
    match position(program, schedule, matches) {
        Some(Ok(index)) => format!("{} of {}", count(index as u64 + 1), count(total)),
        _ if total == 0 => "No match".to_owned(),
        _ => counted(total, "match"),
    }
}

/// Draws from right to left. Returns the direction in which the user asked to go: true for forward.
pub fn field(ui: &mut Ui, text: &mut String, status: Option<&str>) -> Option<bool> {
    let palette = Palette::of(ui);
    let mut direction = None;
    ui.add_space(GAP / 2.0);
    ui.spacing_mut().item_spacing.x = GAP / 2.0;
    for (arrow, name, keys, forward) in
        [("›", "Next match", "Enter", true), ("‹", "Previous match", "Shift+Enter", false)]
    {
        let response = ui.add_enabled(status.is_some(), Button::new(arrow));
        response.widget_info(|| WidgetInfo::labeled(Role::Button, status.is_some(), name));
        direction = direction
            .or(response.on_hover_text(format!("{name} ({keys})")).clicked().then_some(forward));
    }
    let field = TextEdit::singleline(text)
        .id(search_id())
        .font(theme::code(BODY))
        .background_color(palette.absent)
        .return_key(None)
        .hint_text(styled("Search (Ctrl+F)", theme::text(BODY - 1.0), palette.faint))
        .desired_width((ui.available_width() - 130.0).clamp(70.0, 240.0));
    let response = ui.add(field);
    response.widget_info(|| WidgetInfo::labeled(Role::TextInput, true, "Search"));
    // While the field is left alone its text stays selected, so that Ctrl+F and typing replace it.
    if !response.has_focus()
        && let Some(mut state) = TextEdit::load_state(ui.ctx(), search_id())
    {
        let all = CCursorRange::two(CCursor::new(0), CCursor::new(text.chars().count()));
        state.cursor.set_char_range(Some(all));
        state.store(ui.ctx(), search_id());
    }
    if response.has_focus() && ui.input(|input| input.key_pressed(Key::Enter)) {
        direction = Some(!ui.input(|input| input.modifiers.shift));
    }
    if let Some(status) = status {
        ui.label(styled(status, theme::text(SMALL + 1.0), palette.weak));
    }
    direction
}
