//! Picking two launches, and their difference.

use eframe::egui::{Event, Key, Modifiers, PointerButton};
use egui_kittest::kittest::Queryable;

use super::Window;
use crate::support::{ONE_WARP, Scratch, assert_says, kernel};

#[test]
fn the_table_of_variants_picks_the_pair() {
    let mut window = Window::of("transpose", &["naive"]);
    window.press(Modifiers::NONE, Key::Num0);
    // 8,192 requests, each of 31 conflicts in the tile or 28 sectors too many without it.
    window.shows(&[
        "Bank conflicts of tiled: 253,952",
        "Bank conflicts of padded: 0",
        "of naive: 229,376",
    ]);
    window.click("tiled as A");
    window.click("padded as B");
    window.press(Modifiers::NONE, Key::Num9);
    window.shows(&["Fixed in B: Bank conflict at line 24", "Less time in local memory"]);
    window.lacks("local.load.conflicts");
    window.click_start("All 23 metrics");
    window.shows(&["local.load.conflicts: 253,952 to 0"]);
}

#[test]
fn grids_banks_and_memory_show_their_difference() {
    let mut window = Window::of("transpose", &["tiled", "padded"]);
    window.press(Modifiers::NONE, Key::Num3);
    window.press(Modifiers::NONE, Key::D);
    window.hover_cell("Work-item grid", [3, 3], [16, 16]);
    window.shows(&["Work-items, B − A", "992 → 0"]);

    // In the padded tile, lane 5 reads from bank 5.
    window.press(Modifiers::NONE, Key::Num4);
    for (bank, whose) in [(0, "only A"), (5, "only B"), (6, "neither")] {
        window.hover_cell("Request matrix", [bank, 5], [32, 32]);
        window.shows(&[&format!("Lane 5 is here in {whose}")]);
    }

    window.press(Modifiers::NONE, Key::Num5);
    window.hover_cell("Memory cells", [32, 2], [33, 32]);
    window.shows(&["tile[2][32]", "0 reads, 0 writes → 0 reads, 0 writes"]);
}

#[test]
fn the_cursor_is_linked_across_an_edit() {
    let mut window = Window::of("reduction", &["strided", "sequential"]);
    window.press(Modifiers::NONE, Key::Num4);
    window.press(Modifiers::NONE, Key::Home);
    // A load, a store and the barrier; then the loop's test and the `if`.
    (0..4).for_each(|_| window.press(Modifiers::NONE, Key::ArrowRight));
    window.shows(&["at line 22: i < 256", "at line 26: t < s"]);
}

#[test]
fn two_points_of_a_sweep_are_picked_and_compared() {
    let launch = format!("{ONE_WARP}[defines]\nS = 1\n");
    let scratch = Scratch::with_kernel(&kernel("out[t] = in[t * S] > 999;"), &launch);
    scratch.ok(&["sweep", "k.toml", "--set", "S=1,2,8,oops", "-o", "k.lanes"]);
    let mut window = Window::whole(&scratch, &["k.lanes"]);
    window.click("Quantity");
    window.click("global.load.sectors");
    window.shows(&[
        "Point S=8; : ; Global.load.sectors: 32",
        "Point S=oops",
        "undeclared identifier",
    ]);
    window.click_start("Point S=2;");
    // The plot reaches from a little below 0 to a fifth above the greatest.
    let point =
        window.harness.get_by_label("Sweep plot").rect().lerp_inside([2.5 / 4.0, 0.2 / 1.24]);
    window.harness.hover_at(point);
    window.settle();
    for pressed in [true, false] {
        let button = Event::PointerButton {
            pos: point,
            button: PointerButton::Primary,
            pressed,
            modifiers: Modifiers::SHIFT,
        };
        window.harness.event_modifiers(button, Modifiers::SHIFT);
    }
    window.settle();
    window.press(Modifiers::NONE, Key::Num9);
    window.shows(&["global.load.sectors: 8 to 32"]);

    let rows = scratch.table(&["k.lanes", "--view", "sweep"]);
    assert_eq!(
        Vec::from_iter(rows.iter().map(|row| &row["global.load.sectors"])),
        ["4", "8", "32", ""]
    );
    assert_says(&scratch.ok(&["report", "k.lanes"]), &["A sweep of 4 points"]);
    scratch.fails(
        &["export", "k.lanes", "--view", "sweep", "--axis", "T", "-o", "p.svg"],
        &["no axis `T`"],
    );
}

#[test]
fn both_sides_change_models_in_the_same_frame() {
    // B takes far longer to analyse, and half of its 64 lanes would have no row among A's 32.
    let launch = "global = [64]\nlocal = [64]\n[args]\nin = { len = 64 }\nout = { len = 64 }\n\
        [variants.short]\ndefines = { TRIPS = 1 }\n[variants.long]\ndefines = { TRIPS = 20000 }\n";
    let body = "int sum = 0;\nfor (int j = 0; j < TRIPS; j++) sum += in[(t * j * j + j / 64 * t * t) & 63];\nout[t] = sum;";
    let scratch = Scratch::with_kernel(&kernel(body), launch);
    scratch.ok(&["run", "k.toml"]);
    let mut window = Window::new(&scratch, &["short", "long"]);
    window.press(Modifiers::NONE, Key::Num4);
    window.press(Modifiers::NONE, Key::D);
    for (model, lanes) in [("model amd-cdna", "64 of 64 lanes"), ("model nvidia", "32 of 32 lanes")]
    {
        window.command(model);
        assert_eq!(window.labels().iter().filter(|label| label.contains(lanes)).count(), 2);
    }
}

#[test]
fn settings_that_have_no_room_are_counted() {
    let defines =
        |value| Vec::from_iter((0..9).map(|name| format!("D{name} = {value}"))).join(", ");
    let variant = |name, value| format!("[variants.{name}]\ndefines = {{ {} }}\n", defines(value));
    let launch = format!("{ONE_WARP}{}{}", variant("a", 1), variant("b", 2));
    let scratch = Scratch::with_kernel(&kernel("out[t] = D0;"), &launch);
    scratch.ok(&["run", "k.toml"]);
    let mut window = Window::new(&scratch, &["a", "b"]);
    window.press(Modifiers::NONE, Key::Num9);
    window.shows(&["#define D5: 1 → 2", "and 3 more settings"]);
}
