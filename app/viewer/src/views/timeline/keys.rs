//! W and S zoom the timeline, and A and D pan it.

use eframe::egui::{Event, InputState, Key, Ui};

use super::time_axis::{TimeAxis, TimeRange};

/// A press goes as far as holding the key for this many seconds.
const PRESS: f32 = 0.12;
/// For each second: the times that the scale doubles, and the widths that the view moves.
const DOUBLINGS: f32 = 3.0;
const WIDTHS: f32 = 1.0;

/// Zooming keeps the time under the pointer in place.
pub fn navigate(ui: &Ui, time_range: &mut TimeRange, time_axis: TimeAxis) {
    if ui.ctx().text_edit_focused() || ui.memory(|memory| memory.top_modal_layer().is_some()) {
        return;
    }
    let [w, a, s, d] =
        ui.input(|input| [Key::W, Key::A, Key::S, Key::D].map(|key| seconds(input, key)));
    if w + a + s + d == 0.0 {
        return;
    }
    let across = time_axis.across;
    let pointer = ui.input(|input| input.pointer.hover_pos()).map(|at| at.x);
    let pivot = pointer.filter(|&x| across.contains(x)).unwrap_or(across.center());
    time_range.change(
        time_axis,
        pivot,
        (DOUBLINGS * (w - s)).exp2(),
        WIDTHS * across.span() * (a - d),
    );
    ui.ctx().request_repaint();
}

/// How long a key counts as held in this frame. The raw events are read, since S and D are
/// shortcuts in other views, and so have been taken out of the others.
fn seconds(input: &InputState, wanted: Key) -> f32 {
    let presses = input.raw.events.iter().filter(|event| {
        matches!(event, Event::Key { key, pressed: true, repeat: false, modifiers, .. }
            if *key == wanted && modifiers.is_none())
    });
    match presses.count() {
        0 if input.key_down(wanted) && input.modifiers.is_none() => input.stable_dt.min(PRESS),
        presses => PRESS * presses as f32,
    }
}
