//! The views of the overview, alone and as a pair.

use eframe::egui::{self, Key, Modifiers};
use egui_kittest::kittest::Queryable;

use super::Window;

#[test]
fn it_opens_on_the_worst_finding_and_a_line_leads_everywhere() {
    let mut window = Window::of("transpose", &["tiled"]);
    window.shows(&[
        "All 32 lanes read bank 0",
        "Source line 24: 253,952",
        "32 of 32 lanes, 32 passes where 1 would do, at line 24: tile[x][i]",
        "Bank conflicts of line 24",
    ]);
    window.click("Source line 21: 0");
    window.shows(&[
        "1 pass, at line 21: tile[i][x]",
        "Bank conflicts of line 21",
        "One local store by warp 0",
    ]);
    window.click("Finding: Bank conflict at line 24");
    window.shows(&["Bank conflicts of line 24", "One local load"]);
}

#[test]
fn the_grid_selects_groups_warps_and_items() {
    let mut window = Window::of("transpose", &["tiled"]);
    // A group has 32 requests of 31 conflicts, and each warp makes 4 of them.
    for (level, chip, conflicts) in [
        ("By group", "Group (3, 2)", "992"),
        ("By warp", "Warp 5", "124"),
        ("By item", "Item (7, 5)", "124"),
    ] {
        window.click("Detail");
        window.click(level);
        window.click_cell("Work-item grid", [3 * 32 + 7, 2 * 8 + 5], [512, 128]);
        window.shows(&[
            chip,
            &format!("Source line 24: {conflicts}"),
            "Group (3, 2): 27 steps",
            "32 requests in group (3, 2)",
        ]);
    }
    window.shows(&["by warp 5 of group (3, 2)"]);
    window.press(Modifiers::NONE, Key::Escape);
    window.shows(&["Nothing is selected", "Source line 24: 253,952"]);
}

#[test]
fn zooming_the_grid_goes_from_warps_to_items() {
    let mut window = Window::of("transpose", &["tiled"]);
    window.shows(&["conflicts per warp"]);
    window.harness.hover_at(window.cell("Work-item grid", [1, 1], [3, 3]));
    window.harness.event(egui::Event::Zoom(12.0));
    window.settle();
    window.shows(&["conflicts of each item's warp"]);
}

#[test]
fn a_step_a_lane_and_a_bank_select_in_the_other_views() {
    let mut window = Window::of("transpose", &["tiled"]);
    // Each trip of the first loop is a test, a global load and a local store.
    window.click_cell("Warp timeline", [4, 6], [27, 8]);
    window.shows(&[
        "4 sectors, at line 21: in[(top + i) * n + left + x]",
        "One global load by warp 6",
        "Warp 6  ×",
    ]);
    window.press(Modifiers::NONE, Key::ArrowRight);
    window.shows(&["One local store by warp 6"]);
    window.click_cell("Request matrix", [0, 9], [32, 32]);
    window.shows(&["Item (9, 6)  ×"]);
    window.press(Modifiers::SHIFT, Key::ArrowRight);
    window.shows(&["One barrier by warp 6"]);

    // One of a group's 32 column reads is of each bank.
    window.click("Finding: Bank conflict at line 24");
    window.click_cell("Request matrix bars", [5, 0], [32, 1]);
    window.shows(&[
        "Bank 5  ×",
        "Source line 24: 7,936",
        "in all 256 groups, bank 5",
        "One local load by warp 5",
    ]);
    window.click("Bank 5  ×");
    window.click_cell("Site matrix", [0, 32 + 11], [32, 64]);
    window.shows(&["One local load by warp 3 of group (1, 0)", "Group (1, 0): 27 steps"]);
}

#[test]
fn the_menu_switches_the_model() {
    let mut window = Window::of("transpose", &["tiled"]);
    window.click("Hardware model");
    window.click("amd-cdna");
    window.shows(&["64 of 64 lanes, 64 passes where 2 would do", "Modelled for amd-cdna"]);
}

#[test]
fn two_sides_follow_each_other() {
    let mut window = Window::of("reduction", &["strided"]);
    window.click("Launch B");
    window.click("sequential");
    // The finding's line stands for the line that replaced it.
    window.shows(&["at line 23: part[i", "at line 27: part[t", "The outputs are equal"]);
    window.click("Source B line 27: 0");
    window.shows(&["Nothing is selected"]);
    window.click("Source B line 29");
    assert_eq!(window.harness.query_all_by_label_contains("at line 29: barrier").count(), 2);
    window.click("Compare");
    window.shows(&[
        "Fixed in B: Bank conflict at line 23",
        "Less time in local memory",
        "Diff +26",
        "#define TREE: 2 → 3",
    ]);
}

#[test]
fn the_other_side_shows_the_request_that_does_the_same_job() {
    let mut window = Window::of("transpose", &["naive", "tiled"]);
    window.shows(&["32 sectors where 4 would do, at line 8: out[", "4 sectors, at line 24: out["]);
    window.click("Source A line 6");
    window.shows(&["Nothing is recorded at line 6"]);
}

#[test]
fn a_bug_leads_to_its_item() {
    Window::of("bugs", &["out-of-bounds"]).shows(&[
        "Item 127  ×",
        "Group 7  ×",
        "step 1: item 127 of group 7 reads (out of bounds)",
        "Lanes of request",
    ]);
}

#[test]
fn every_view_is_drawn_in_a_window_of_any_size() {
    let mut window = Window::of("scan", &["plain", "padded"]);
    let views = "1234567890I".chars().map(|key| Key::from_name(&key.to_string()).unwrap());
    for key in views {
        window.press(Modifiers::NONE, key);
        for size in [[900.0, 200.0], [240.0, 700.0], [60.0, 60.0], [1280.0, 720.0]] {
            window.harness.set_size(size.into());
            window.settle();
        }
        window.shows(&["Modelled for"]);
    }
}
