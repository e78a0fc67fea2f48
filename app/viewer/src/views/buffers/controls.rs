//! The row of controls above a buffer.

use eframe::egui::{DragValue, Ui};
use lanescope_analysis::views::{BufferValues, Moment};

use super::data::{BufferData, chosen_name};
use super::state::BuffersState;
use crate::theme::GAP;
use crate::view_kit::{Form, Scene};
use crate::widgets::menu::{menu, pick};
use crate::widgets::text::capitalised;

/// A and B share the choices. `side` is None for their difference.
pub fn show(ui: &mut Ui, scene: &mut Scene, side: Option<usize>, data: Option<&BufferData>) {
    let current = chosen_name(scene).unwrap_or_default();
    let [buffer, moment, form, part] = ["Buffer", "Moment", "Form", "Component"]
        .map(|name| scene.widget_name(name, side.unwrap_or(0)));
    let names = BufferValues::names(scene.launches[side.unwrap_or(1)].launch());
    let state = scene.state.view::<BuffersState>();
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing.x = GAP / 2.0;
        let picked = menu(ui, &buffer, &current, |ui| {
            names.iter().filter(|&&own| ui.selectable_label(own == current, own).clicked()).last()
        });
        if let Some(name) = picked.flatten() {
            *state = BuffersState {
                name: Some((*name).to_owned()),
                moment: state.moment,
                form: state.form,
                ..Default::default()
            };
        }
        let moments = if side.is_some() { Moment::ALL } else { &Moment::ALL[..2] };
        pick(ui, &moment, &mut state.moment, moments, |own| capitalised(own.name()));
        let Some(data) = data else { return };
        let shown = state.form.unwrap_or(data.natural_form());
        let mut wanted = shown;
        pick(ui, &form, &mut wanted, Form::ALL, |own| capitalised(own.name()));
        if wanted != shown {
            state.form = Some(wanted);
        }
        let components = &data.values.components;
        if shown == Form::Heatmap && components.len() > 1 {
            state.component = state.component.min(components.len() - 1);
            pick(ui, &part, &mut state.component, &Vec::from_iter(0..components.len()), |own| {
                components[own].name.clone()
            });
        }
        let mut width = state.width.unwrap_or(data.size[0]);
        let field = DragValue::new(&mut width)
            .range(1..=data.values.elements.max(1))
            .prefix("Rows of ")
            .update_while_editing(false);
        if shown != Form::Table
            && ui.add(field).on_hover_text("Elements in a row. Click to type").changed()
        {
            state.width = Some(width);
        }
    });
}
