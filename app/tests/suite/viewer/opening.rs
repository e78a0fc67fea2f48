//! Opening traces and launch files, and recording again on a save.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use eframe::egui::{self, Key, Modifiers};

use super::Window;
use crate::support::{ONE_WARP, Scratch, kernel};

#[derive(Debug)]
struct Dropped(PathBuf);

impl egui::DroppedFile for Dropped {
    fn path(&self) -> &Path {
        &self.0
    }

    fn bytes(&self) -> Result<Vec<u8>, String> {
        std::fs::read(&self.0).map_err(|error| error.to_string())
    }
}

#[test]
fn an_empty_window_offers_examples_dropped_files_and_recent_ones() {
    let scratch = Scratch::with_example("transpose");
    let mut window = Window::with(Vec::new());
    scratch.write("notes.txt", "no trace");
    for (name, expected) in
        [("notes.txt", "is not a Lanescope trace"), ("k.lanes", "Uncoalesced access")]
    {
        window.harness.input_mut().dropped_files.push(Arc::new(Dropped(scratch.path(name))));
        window.settle();
        window.shows(&[expected]);
    }
    let three = [(); 3].map(|()| Arc::new(Dropped(scratch.path("k.lanes"))) as _);
    window.harness.input_mut().dropped_files.extend(three);
    window.settle();
    window.shows(&["or two to compare; these are 3"]);
    window.click("Dismiss");
    window.press(Modifiers::COMMAND, Key::W);
    window.click(scratch.path("k.lanes").canonicalize().unwrap().to_str().unwrap());
    window.shows(&["Uncoalesced access"]);
    window.press(Modifiers::COMMAND, Key::W);
    window.click("Example: transpose");
    window.shows(&["Finding A: Bank conflict", "No findings, over all 4,096 groups"]);
}

#[test]
fn a_save_records_again_and_compares_with_the_first_run() {
    let scratch = Scratch::with_kernel(&kernel("out[t * 8] = in[t];"), ONE_WARP);
    let mut window = Window::live(&scratch.path("k.toml"));
    window.shows(&["32 sectors where 4 would do, at line 3", "Records on every save"]);

    // The line moves down, and the selection goes with it.
    scratch.write("k.cl", kernel("// Mended.\nout[t] = in[t];"));
    window.wait_for("k run 2");
    window.shows(&["32 sectors where 4 would do, at line 3", "4 sectors, at line 4: out[t]"]);
    window.press(Modifiers::NONE, Key::Num9);
    window.shows(&["Fixed in B: Uncoalesced access at line 3", "global.store.sectors: 32 to 4"]);

    scratch.write("k.cl", kernel("out[t] = in[t];\nout[t] += missing;"));
    window.wait_for("k.cl:4: error: use of undeclared identifier 'missing'");
    window.shows(&["the views show the previous one", "global.store.sectors: 32 to 4"]);

    // Some editors save by writing another file and renaming it.
    scratch.write("k.cl.new", kernel("out[t * 2] = in[t];"));
    std::fs::rename(scratch.path("k.cl.new"), scratch.path("k.cl")).unwrap();
    window.wait_for("global.store.sectors: 32 to 8");
    window.lacks("undeclared identifier");
}

#[test]
fn comparing_during_a_recording_shows_one_variant_before_and_after() {
    let launch = format!("{ONE_WARP}[variants.first]\n[variants.second]\n");
    let scratch = Scratch::with_kernel(&kernel("out[t * 8] = in[t];"), &launch);
    let mut window = Window::live(&scratch.path("k.toml"));
    scratch.write("k.cl", kernel("out[t] = in[t];"));
    let start = std::time::Instant::now();
    while !window.harness.state().as_ref().unwrap().is_busy() {
        assert!(start.elapsed().as_secs() < 300, "the save went unseen");
        window.harness.step();
    }
    window.press(Modifiers::NONE, Key::Num9);
    window.shows(&["first run 1", "first run 2", "global.store.sectors: 32 to 4"]);
}

#[test]
fn a_define_is_changed_in_the_window() {
    let launch = format!("{ONE_WARP}[defines]\nSTRIDE = 8\n");
    let scratch = Scratch::with_kernel(&kernel("out[t * STRIDE] = in[t];"), &launch);
    let mut window = Window::live(&scratch.path("k.toml"));
    window.press(Modifiers::NONE, Key::Num3);
    window.enter("Value of STRIDE", "2");
    window.press(Modifiers::NONE, Key::Num9);
    window.shows(&["global.store.sectors: 32 to 8", "#define STRIDE: 8 → 2"]);
    window.click("Reset");
    window.shows(&["global.store.sectors: 32 to 32"]);
}

#[test]
fn a_launch_file_with_an_error_opens_once_it_is_fixed() {
    let scratch = Scratch::with_kernel(&kernel("out[t] = in[t];"), "global = [32\n");
    let mut window = Window::live(&scratch.path("k.toml"));
    window.shows(&["The recording failed", "k.toml:"]);
    scratch.write("k.toml", format!("source = 'k.cl'\nkernel = 'k'\n{ONE_WARP}"));
    window.wait_for("No findings, over the only group");
}

#[test]
fn a_filter_that_is_invalid_for_another_launch_is_reported() {
    let watched = "int sum = in[t];\n#pragma lanescope watch(sum)\nout[t] = sum;";
    let launch = format!("{ONE_WARP}[variants.watched]\n[variants.plain]\nsource = 'plain.cl'\n");
    let scratch = Scratch::with_kernel(&kernel(watched), &launch);
    scratch.write("plain.cl", kernel("out[t] = in[t];"));
    scratch.ok(&["run", "k.toml"]);
    let mut window = Window::new(&scratch, &["watched"]);
    window.enter("Filter", "sum > 3");
    window.shows(&["filtered"]);
    window.command("show only plain");
    window.shows(&["The filter is not applied"]);
    window.lacks("filtered");
}

#[test]
fn an_error_in_a_file_that_cannot_be_read_shows_beside_the_others() {
    let body = "out[t] = missing;\n#line 7 \"generated.cl\"\nout[t] = absent;";
    let scratch = Scratch::with_kernel(&kernel(body), ONE_WARP);
    Window::live(&scratch.path("k.toml")).shows(&[
        "k.cl:3: error: use of undeclared identifier 'missing'",
        "generated.cl:7: error: use of undeclared identifier 'absent'",
    ]);
}

#[test]
fn an_error_shows_beside_its_line_in_a_utf_16_file() {
    let scratch = Scratch::with_kernel("", ONE_WARP);
    scratch.write("k.cl", crate::support::utf16(&kernel("out[t] = missing;")));
    Window::live(&scratch.path("k.toml")).shows(&["out[t] = missing;", "k.cl:3: error"]);
}
