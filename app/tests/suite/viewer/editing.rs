//! The edit loop: guesses, the history of runs, watches and values.

use eframe::egui::{Key, Modifiers};

use super::Window;
use crate::support::{ONE_WARP, Scratch, kernel};

#[test]
fn a_wrong_edit_stays_wrong_until_it_is_mended_or_pinned() {
    let scratch = Scratch::with_kernel(&kernel("out[t] = in[t];"), ONE_WARP);
    let mut window = Window::live(&scratch.path("k.toml"));
    scratch.write("k.cl", kernel("out[t] = in[t] + 1;"));
    window.wait_for("✗ Outputs differ from run 1");
    window.press(Modifiers::NONE, Key::F5);
    window.shows(&["Run 3:", "✗ Outputs differ from run 1", "The outputs differ"]);
    window.lacks("bit for bit");

    window.click("History");
    window.click("Pin as baseline: run 2");
    window.shows(&["✓ Same outputs as run 2", "✗ Outputs differ from run 2"]);
    scratch.write("k.cl", "not a kernel");
    window.wait_for("The last recording failed");
    window.click("Restore source: run 1");
    window.wait_for("Run 4:");
    let read = |name| std::fs::read_to_string(scratch.path(name)).unwrap();
    assert_eq!(
        [read("k.cl"), read("k.cl.bak")],
        [kernel("out[t] = in[t];"), "not a kernel".to_owned()]
    );
    window.click("Show as A: run 3");
    window.shows(&["Records on every save", "Run 4:"]);
}

#[test]
fn a_trace_stays_the_baseline_of_every_save() {
    let scratch = Scratch::with_kernel(&kernel("out[t] = in[t];"), ONE_WARP);
    scratch.ok(&["run", "k.toml"]);
    scratch.write("k.cl", kernel("out[t] = -in[t];"));
    let mut window = Window::with(Vec::new());
    window
        .harness
        .state_mut()
        .as_mut()
        .unwrap()
        .open(vec![scratch.path("k.lanes"), scratch.path("k.toml")]);
    window.wait_for("✗ Outputs differ from k.lanes");
    scratch.write("k.cl", kernel("out[i] = in[i];"));
    window.wait_for("✓ Same outputs as k.lanes");
    window.shows(&["k run 2", "equal, bit for bit"]);
}

#[test]
fn a_bare_kernel_opens_and_a_changed_guess_outlasts_a_save() {
    let scratch = Scratch::new();
    scratch.write("k.cl", kernel("out[i] = in[i];"));
    let mut window = Window::live(&scratch.path("k.cl"));
    window.shows(&["Guessed launch: N = 1048576, in groups of 256"]);
    window.click("Review the guesses…");
    window.shows(&["One work-item for each element", "Save as a launch file…"]);
    window.enter("Guess for N", "512");
    window.wait_for("Not checked: run 1 had other inputs");
    scratch.write("k.cl", kernel("out[i] = 2 * in[i];"));
    window.wait_for("Run 3:");
    window.shows(&["N = 512", "k on 512 items"]);
    window.lacks("possible bug");
    scratch.write("k.cl", kernel("out[i] = 2 * in[i - 1];"));
    window.wait_for("✗ 1 possible bug");
    window.shows(&["B may have a new bug: out-of-bounds at line 3"]);
}

#[test]
fn the_inspector_gets_the_values_of_a_stored_trace() {
    let body = "local int tile[32];
        tile[t] = in[t] + 100;
        barrier(CLK_LOCAL_MEM_FENCE);
        out[t] = tile[31 - t];
        out[t] += 5;
        out[t]++;";
    let scratch = Scratch::with_kernel(&kernel(body), ONE_WARP);
    scratch.ok(&["run", "k.toml"]);
    // The trace's own source runs again.
    scratch.write("k.cl", "changed");
    let mut window = Window::new(&scratch, &["k"]);
    window.press(Modifiers::NONE, Key::I);
    window.shows(&["reads in[0] = 0"]);
    window.lacks("= 100");
    window.click("Get values");
    let expected = [
        "writes tile[0] = 100",
        "reads tile[31] = 131",
        "writes out[0] = 131",
        "reads out[0] = 131",
        "writes out[0] = 136",
        "reads out[0] = 136",
        "writes out[0] = 137",
    ];
    window.shows(&expected);
}

#[test]
fn a_watch_is_added_without_editing_and_follows_its_line() {
    let body = "int twice = 2 * in[t]; // Doubled.\nout[t] = twice;";
    let scratch = Scratch::with_kernel(&kernel(body), ONE_WARP);
    let mut window = Window::live(&scratch.path("k.toml"));
    window.press(Modifiers::NONE, Key::Escape);
    window.click_start("Source line 3");
    window.command("Watch a value");
    window.enter("Expression to watch", "twice + 1");
    window.wait_for("Value of twice + 1, line 3");
    assert_eq!(std::fs::read_to_string(scratch.path("k.cl")).unwrap(), kernel(body));
    scratch.write("k.cl", kernel(&format!("// Moved down.\n{body}")));
    window.wait_for("Value of twice + 1, line 4");
    scratch.write("k.cl", kernel("int twice = in[t] + in[t];\nout[t] = twice;"));
    window.wait_for("Value of twice + 1, line 3");
    scratch.write("k.cl", kernel("out[t] = 2 * in[t];"));
    window.wait_for("twice + 1: its line is gone");
}

#[test]
fn a_click_on_a_value_selects_its_element() {
    let body = "local int tile[32];
        local int *part = tile;
        part[t] = out[t] = in[t];
        #pragma lanescope snapshot(part, 32)
        ;";
    let mut window = Window::of_body(body, ONE_WARP);
    window.press(Modifiers::NONE, Key::Num8);
    window.click_cell("Snapshot cells", [3, 1], [16, 2]);
    window.shows(&["tile[19] is touched once"]);
    window.press(Modifiers::NONE, Key::B);
    window.shows(&["out after the launch: 256 elements"]);
    window.click_cell("Buffer cells", [5, 0], [32, 8]);
    window.shows(&["out[5] is touched once"]);
}

#[test]
fn help_has_the_manual_and_the_version() {
    let mut window = Window::with(Vec::new());
    window.press(Modifiers::SHIFT, Key::F1);
    window.click("Launch files");
    window.shows(&[concat!("Lanescope ", env!("CARGO_PKG_VERSION")), "A launch file is TOML"]);
}

#[test]
fn the_whole_launch_takes_the_place_of_its_preview() {
    let launch =
        "global = [262144]\nlocal = [64]\n[args]\nin = { len = 256 }\nout = { len = 262144 }";
    let body = |more| kernel(&format!("for (int k = 0; k < 40; k++) out[i] += in[k] + {more};"));
    let scratch = Scratch::with_kernel(&body(1), launch);
    let mut window = Window::live(&scratch.path("k.toml"));
    scratch.write("k.cl", body(2));
    window.wait_for("✗ Outputs differ from run 1");
    window.click("History");
    window.shows(&["Run 2:"]);
    window.lacks("run 3");
    window.lacks("so far");
}

#[test]
fn the_preview_of_a_cancelled_recording_is_taken_back() {
    let launch =
        "global = [262144]\nlocal = [64]\n[args]\nin = { len = 256 }\nout = { len = 262144 }";
    let body = "for (int k = 0; k < 40; k++) out[i] += in[k];";
    let scratch = Scratch::with_kernel(&kernel(body), launch);
    let mut window = Window::live(&scratch.path("k.toml"));
    // The second group never ends, and is not among the preview's.
    scratch.write("k.cl", kernel(&format!("{body} while (i == 64 && !in[0]) out[i]++;")));
    window.wait_while_busy_for("A few groups so far");
    window.click("Cancel");
    window.lacks("so far");
    window.lacks("Run 2");
    window.shows(&["Record again", "k on 262,144 items"]);
}
