//! The form in which a guessed launch can be changed, and saved as a launch file.

use eframe::egui::accesskit::Role;
use eframe::egui::{Grid, Key, Label, ScrollArea, TextEdit, Ui, WidgetInfo};
use lanescope_text::{Draft, Guess};

use crate::commands::Action;
use crate::theme::{self, BODY, GAP, Palette, SMALL};
use crate::widgets::menu::menu;
use crate::widgets::text::{capitalised, paragraph, styled};

pub fn show(ui: &mut Ui, draft: &mut Draft) -> Option<Action> {
    let palette = Palette::of(ui);
    ui.set_width(900.0f32.min(ui.content_rect().width() - 80.0));
    ui.label(styled("The guessed launch", theme::strong(BODY + 4.0), palette.text));
    paragraph(
        ui,
        "Lanescope guessed these from the kernel's source and from trial runs. Change any of them, as you would \
         in a launch file. Sizes can be expressions of `N`, in quotes.",
        palette.weak,
    );
    ui.add_space(GAP);
    let mut action = None;
    ScrollArea::vertical().max_height(ui.content_rect().height() - 240.0).show(ui, |ui| {
        Grid::new("guesses").spacing([GAP * 1.5, GAP * 0.75]).show(ui, |ui| {
            ui.label(styled("kernel", theme::code(BODY), palette.text));
            let picked = menu(ui, "Kernel", &draft.kernel, |ui| {
                draft
                    .kernels
                    .iter()
                    .filter(|&own| ui.selectable_label(*own == draft.kernel, own).clicked())
                    .last()
            });
            action = picked.flatten().map(|kernel| Action::GuessAgain(kernel.clone()));
            ui.end_row();
            let is_fixed =
                |own: &Guess| own.table.is_empty() && ["source", "kernel"].contains(&&*own.key);
            draft.guesses.iter_mut().filter(|own| !is_fixed(own)).for_each(|guess| row(ui, guess));
        });
    });
    ui.add_space(GAP * 1.5);
    ui.horizontal(|ui| {
        if ui.button("Run with these").clicked() || ui.input(|input| input.key_pressed(Key::Enter))
        {
            action = Some(Action::UseGuesses(draft.clone()));
        }
        if ui.button("Save as a launch file…").clicked() {
            action = Some(Action::SaveGuesses(draft.clone()));
        }
        if ui
            .button("Guess again")
            .on_hover_text("Forget the changes, and make new trial runs")
            .clicked()
        {
            action = Some(Action::GuessAgain(draft.kernel.clone()));
        }
    });
    action
}

fn row(ui: &mut Ui, guess: &mut Guess) {
    let palette = Palette::of(ui);
    ui.label(styled(&guess.key, theme::code(BODY), palette.text));
    let field = TextEdit::singleline(&mut guess.value)
        .font(theme::code(BODY))
        .background_color(palette.raised)
        .min_size([400.0, 0.0].into());
    let response = ui.add(field.id_salt((guess.table, &guess.key)));
    response.widget_info(|| {
        WidgetInfo::labeled(Role::TextInput, true, format!("Guess for {}", guess.key))
    });
    guess.is_edited |= response.changed();
    let (why, colour) = match guess.is_edited {
        true => ("Yours".to_owned(), palette.accent),
        false => (capitalised(&guess.why), palette.weak),
    };
    ui.scope(|ui| {
        ui.set_width(360.0);
        ui.add(Label::new(crate::widgets::text::prose(&why, SMALL + 0.5, colour)).wrap());
    });
    ui.end_row();
}
