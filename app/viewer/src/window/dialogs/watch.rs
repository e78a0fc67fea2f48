//! Asks for an expression to watch after a line.

use eframe::egui::accesskit::Role;
use eframe::egui::{Key, Label, TextEdit, Ui, WidgetInfo};
use lanescope_trace::Watch;

use crate::commands::Action;
use crate::theme::{self, BODY, GAP, Palette};
use crate::widgets::text::{paragraph, styled};

pub fn show(ui: &mut Ui, side: usize, watch: &mut Watch) -> Option<Action> {
    let palette = Palette::of(ui);
    ui.set_width(520.0);
    ui.label(styled(
        format!("Watch a value after line {}", watch.line),
        theme::strong(BODY + 4.0),
        palette.text,
    ));
    ui.add(Label::new(styled(&watch.after, theme::code(BODY), palette.weak)).wrap());
    ui.add_space(GAP);
    let field = TextEdit::singleline(&mut watch.expression)
        .font(theme::code(BODY))
        .hint_text("sum, a[i] * 2");
    let response = ui.add(field.desired_width(f32::INFINITY));
    response.widget_info(|| WidgetInfo::labeled(Role::TextInput, true, "Expression to watch"));
    response.request_focus();
    paragraph(
        ui,
        "The kernel runs again, and records this for every item. Its file does not change.",
        palette.weak,
    );
    ui.add_space(GAP);
    let is_done = ui.button("Watch").clicked() || ui.input(|input| input.key_pressed(Key::Enter));
    (is_done && !watch.expression.trim().is_empty())
        .then(|| Action::AddWatch { side, watch: watch.clone() })
}
