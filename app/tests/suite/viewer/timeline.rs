//! A recorded program's timeline, and the way from it into a launch.

use eframe::egui::{Event, Key, Modifiers, Pos2, Rect, pos2, vec2};
use egui_kittest::kittest::Queryable;
use serde_json::json;

use super::Window;
use crate::applications::{record, with_host};
use crate::pictures::svg_text;
use crate::programs::wall_time::write_training;
use crate::programs::with_program;
use crate::support::{Scratch, assert_says};

/// Five launches of `add` and one of `twice`.
fn recorded(flags: &[&str]) -> (Scratch, Window) {
    let scratch = with_host("schedules");
    record(&scratch, flags, &["./host", "repeats"]);
    let window = Window::whole(&scratch, &["k.lanes"]);
    (scratch, window)
}

impl Window {
    fn click_kernel(&mut self, name: &str) {
        self.click_start(&format!("Kernel {name};"));
    }
}

#[test]
fn a_traced_launch_opens_in_the_other_views() {
    let (scratch, mut window) = recorded(&[]);
    window.shows(&[
        "Kernel add; Launches: 5",
        "Kernel twice; Launches: 1",
        "Traced: ✓ no findings within it",
        "Track thread",
        "Track queue",
    ]);

    // The table zooms to the launch, which is then in the middle of the queue's row.
    window.click_kernel("twice");
    window.press(Modifiers::NONE, Key::ArrowLeft);
    window.shows(&["capture"]);
    window.press(Modifiers::NONE, Key::ArrowLeft);
    window.shows(&["Not traced. record --kernel add"]);
    window.click_kernel("twice");
    window.press(Modifiers::NONE, Key::Escape);
    window.shows(&["No command is selected"]);
    let row = window.cell("Track queue 0", [0, 0], [1, 1]).y;
    window.click_at(pos2(window.cell("Tracks", [0, 0], [1, 1]).x, row));
    window.click("Open this launch");
    window.shows(&["twice on 64 items"]);

    assert_says(
        &svg_text(&scratch, &["k.lanes", "--view", "timeline"]),
        &["Timeline", "twice", "Measured on"],
    );
    let rows = scratch.table(&["k.lanes", "--view", "timeline"]);
    assert_eq!(rows.iter().map(|row| row["count"].parse::<u32>().unwrap()).sum::<u32>(), 6);
}

#[test]
fn a_timeline_without_launches_opens() {
    let (scratch, mut window) = recorded(&["--timeline-only"]);
    window.click_kernel("add");
    window.press(Modifiers::NONE, Key::Num3);
    window.shows(&["Kernel add; Launches: 5", "Ran for"]);
    window.lacks("Work-item grid");
    scratch
        .fails(&["export", "k.lanes", "--view", "grid", "-o", "p.png"], &["has only a timeline"]);
}

#[test]
fn a_program_opens_on_its_finding_and_the_task_graph_selects() {
    let scratch = with_program("assets/examples/programs/wave.c");
    record(&scratch, &[], &["./host", "serial"]);
    let mut window = Window::whole(&scratch, &["k.lanes"]);
    // The inputs, then six times a velocity and the pressure.
    window.shows(&[
        "Finding: Needless wait",
        "as they share an in-order queue",
        "Critical path: 13 tasks",
        "Wall time: kernels ",
    ]);
    window.harness.hover_at(window.cell("Tasks", [0, 0], [1, 1]));
    window.harness.event(Event::Zoom(0.01));
    window.settle();
    window.click_cell("Tasks", [1, 2], [3, 13]);
    window.shows(&[
        "pressure: 64 × 32 × 32 items",
        "It depends on",
        "velocity_x, velocity_y, velocity_z",
        "as traced",
    ]);
}

#[test]
fn two_programs_are_compared_by_mapped_kernels() {
    let scratch = with_program("assets/examples/programs/chain.c");
    for variant in ["unfused", "fused"] {
        scratch.ok(&[
            "record",
            "--timeline-only",
            "-o",
            &format!("{variant}.lanes"),
            "--",
            "./host",
            variant,
        ]);
    }
    let mut window = Window::whole(&scratch, &["unfused.lanes", "fused.lanes"]);
    window.shows(&["Tracks A", "Tracks B", "Launches: 4 → 0", "Launches: 0 → 4", "A: kernels "]);
    window.enter("Kernel mapping", "s*,rectify=fused");
    window.shows(&["Launches: 12 → 4"]);
    window.enter("Kernel mapping", "scael=fused");
    window.shows(&["Neither program has a kernel scael"]);
    let words = ["unfused.lanes", "fused.lanes", "--view", "compare", "--map", "s*,rectify=fused"];
    assert_says(&svg_text(&scratch, &words), &["Verdict", "12 → 4"]);
}

/// `early.json` and `late.json`. Each warms up, and then runs a kernel of its own name for 1 ms.
fn with_warm_ups() -> Scratch {
    let scratch = Scratch::new();
    for (name, start) in [("early", 1000), ("late", 9000)] {
        let slice = |cat, name, tid, ts, dur| json!({ "ph": "X", "cat": cat, "name": name, "pid": 0, "tid": tid, "ts": ts, "dur": dur });
        let events =
            [slice("cpu_op", "warm_up", 1, 0, start / 2), slice("kernel", name, 7, start, 1000)];
        scratch.write(&format!("{name}.json"), json!({ "traceEvents": events }).to_string());
    }
    scratch
}

#[test]
fn a_program_without_findings_opens_on_its_kernels() {
    let scratch = with_warm_ups();
    // A bar's name is a text of its own. The wall time has it among other words.
    let has_bar = |flags: &[&str]| {
        scratch.ok(&[&["export", "late.json", "-o", "p.svg"], flags].concat());
        let svg = std::fs::read_to_string(scratch.path("p.svg")).unwrap();
        svg.contains(">warm_up<")
    };
    assert_eq!([has_bar(&[]), has_bar(&["--time", "0..10"])], [false, true]);
}

#[test]
fn two_programs_stay_lined_up_at_either_end() {
    let scratch = with_warm_ups();
    for (a, b, time) in
        [("early.json", "late.json", "0.5..4"), ("late.json", "early.json", "5..10")]
    {
        scratch.ok(&["export", a, b, "--time", time, "-o", "p.svg"]);
        let svg = std::fs::read_to_string(scratch.path("p.svg")).unwrap();
        // A kernel's name is first written at the start of its bar.
        let [early, late] = [">early<", ">late<"].map(|name| {
            svg.lines().find(|line| line.contains(name)).unwrap().split('"').nth(1).unwrap()
        });
        assert_eq!(early, late, "{a} from {time}");
    }
}

#[test]
fn the_verdict_names_the_findings_that_only_one_program_has() {
    let scratch = with_program("assets/examples/programs/wave.c");
    for variant in ["serial", "parallel"] {
        scratch.ok(&["record", "-o", &format!("{variant}.lanes"), "--", "./host", variant]);
    }
    Window::whole(&scratch, &["serial.lanes", "parallel.lanes"])
        .shows(&["Fixed in B: needless-wait"]);
    Window::whole(&scratch, &["parallel.lanes", "serial.lanes"])
        .shows(&["New in B: needless-wait"]);
}

#[test]
fn a_kernel_has_the_worst_finding_of_its_traced_launches() {
    let scratch = with_program("app/tests/suite/viewer/overrun.c");
    record(&scratch, &["--count", "2"], &["./host"]);
    let mut window = Window::whole(&scratch, &["k.lanes"]);
    window.shows(&["Traced: ● Out of bounds"]);
    window.press(Modifiers::NONE, Key::Escape);
    window.click_kernel("put");
    window.shows(&["Finding: Out of bounds"]);
}

/// See [`write_training`].
fn training() -> Window {
    let scratch = Scratch::new();
    write_training(&scratch, "train", 1000);
    Window::live(&scratch.path("train.json"))
}

impl Window {
    /// The point of a track at a time in microseconds, while all 16,830 are shown with their margin.
    fn in_training(&self, track: &str, time: f32) -> Pos2 {
        let field = self.harness.get_by_label("Tracks").rect();
        pos2(field.left() + field.width() * time / (1.01 * 16_830.0), self.track(track).center().y)
    }

    fn track(&self, name: &str) -> Rect {
        self.harness.get_by_label(&format!("Track {name}")).rect()
    }

    fn drag(&mut self, from: Pos2, to: Pos2) {
        self.harness.hover_at(from);
        self.harness.drag_at(from);
        self.harness.step();
        self.harness.hover_at(to);
        self.harness.step();
        self.harness.drop_at(to);
        self.settle();
    }

    /// The names in a table, from the top.
    fn names_in(&self, table: &str) -> Vec<String> {
        let name =
            |label: &String| Some(label.strip_prefix(table)?.split_once(';')?.0.trim().to_owned());
        self.labels().iter().filter_map(name).collect()
    }
}

#[test]
fn a_program_opens_on_where_its_time_went() {
    let mut window = training();
    window.shows(&[
        "16.8 ms in all (measured)",
        "Kernels: 4.80 ms, 29%",
        "Launch overhead: 60.0 µs, <1%",
        "in cudaMalloc: 5.00 ms, 30%",
        "A step of 2 launches runs 6 times",
        "The host is then in load_batch",
    ]);
    window.click("in cudaMalloc: 5.00 ms, 30%");
    window.shows(&["Took 5.00 ms"]);
    window.click("Steady state");
    window.shows(&["Kernels: 4.00 ms, 40%", "in load_batch: 5.00 ms, 50%"]);
    window.lacks("in cudaMalloc");
}

#[test]
fn a_search_counts_and_steps_through_its_matches() {
    let mut window = training();
    window.press(Modifiers::NONE, Key::Escape);
    window.press(Modifiers::COMMAND, Key::F);
    window.harness.event(Event::Text("SGEMM".to_owned()));
    window.settle();
    window.shows(&["6 matches"]);
    (0..2).for_each(|_| window.press(Modifiers::NONE, Key::Enter));
    window.shows(&["2 of 6", "at 8.01 ms", "registers per thread", "86"]);
    (0..2).for_each(|_| window.press(Modifiers::SHIFT, Key::Enter));
    window.shows(&["6 of 6", "at 16.0 ms"]);
    window.click("Next match");
    window.shows(&["1 of 6"]);
    window.press(Modifiers::COMMAND, Key::F);
    window.harness.event(Event::Text("aten".to_owned()));
    window.settle();
    window.shows(&["12 matches"]);
    window.enter("Search", "dgemm");
    window.shows(&["No match"]);
    window.press(Modifiers::NONE, Key::Escape);
    window.lacks("No match");

    window.press(Modifiers::COMMAND, Key::P);
    window.harness.event(Event::Text("sgemm".to_owned()));
    window.settle();
    window.click_start("Find in the timeline: ampere_sgemm");
    window.shows(&["1 of 6", "Ran for 700 µs"]);
}

#[test]
fn a_dragged_range_is_summed_by_name_over_the_tracks_that_it_crosses() {
    let mut window = training();
    window.click("All");
    // Both ends lie in a load, with two steps' kernels between them.
    let from = window.in_training("stream 7", 7500.0);
    window.drag(from, window.in_training("stream 7", 11_500.0));
    window.shows(&[
        "Slice ampere_sgemm; On: device; Slices: 2; Own: 1.40 ms",
        "Slice clamp; On: device; Slices: 2; Own: 200 µs",
    ]);
    window.lacks("On: host");
    window.drag(from, window.in_training("thread 9", 11_500.0));
    window.shows(&[
        "Slice load_batch; On: host; Slices: 3; Own: 2.00 ms",
        "Slice aten::linear; On: host; Slices: 2; Own: 180 µs; Total: 200 µs",
    ]);
    window.press(Modifiers::NONE, Key::Escape);
    window.shows(&["Kernel clamp;"]);
}

#[test]
fn tables_sort_by_a_column_and_operators_have_their_device_time() {
    let mut window = training();
    window.click("Sort by Total");
    assert_eq!(window.names_in("Kernel "), ["ampere_sgemm", "clamp"]);
    window.click("Sort by Total");
    assert_eq!(window.names_in("Kernel "), ["clamp", "ampere_sgemm"]);
    window.click_kernel("ampere_sgemm");
    window.shows(&["Ran for 700 µs"]);
    window.click("By operator");
    window.shows(&[
        "Operator aten::relu; Calls: 6; Device, own: 600 µs; Device, all: 600 µs; Host: 300 µs",
    ]);
    (0..2).for_each(|_| window.click("Sort by Operator"));
    assert_eq!(window.names_in("Operator "), ["aten::relu", "aten::linear"]);
}

#[test]
fn tracks_fold_and_pin() {
    let mut window = training();
    let [stream, thread] = ["stream 7", "thread 9"].map(|name| window.track(name));
    assert!(stream.top() < thread.top());
    assert_eq!(thread.height(), 2.0 * stream.height());
    window.click("Unpin stream 7");
    assert!(window.track("stream 7").top() > window.track("thread 9").top());
    window.click("Track thread 9");
    assert_eq!(window.track("thread 9, folded").height(), window.track("stream 7").height());
    window.click("Pin stream 7");
    assert_eq!(window.track("stream 7").top(), stream.top());
}

#[test]
fn w_and_s_zoom_and_a_and_d_pan() {
    let mut window = training();
    window.click("All");
    let left = window.in_training("thread 9", 100.0);
    // At first the left edge is in `cudaMalloc`, which ends after 5 of the 17 ms.
    for (keys, is_at_start) in
        [("WWWWWWWW", false), ("AAAAAAAAAAAA", true), ("DDDDDDDDDDDD", false), ("SSSSSSSS", true)]
    {
        window.harness.hover_at(window.cell("Tracks", [0, 0], [1, 1]));
        keys.chars().for_each(|key| {
            window.press(Modifiers::NONE, Key::from_name(&key.to_string()).unwrap())
        });
        window.click_at(pos2(left.x, window.track("thread 9").top() + 8.0));
        assert_eq!(window.has("Took 5.00 ms"), is_at_start, "after {keys}");
    }
}

#[test]
fn a_counter_has_a_lane_with_its_values() {
    let scratch = Scratch::new();
    let sample = |ts, bytes| json!({ "ph": "C", "name": "memory", "pid": 0, "ts": ts, "args": { "bytes": bytes } });
    let kernel =
        json!({ "ph": "X", "cat": "kernel", "name": "k", "pid": 0, "tid": 7, "ts": 0, "dur": 100 });
    scratch.write("c.json", json!([kernel, sample(0, 1024), sample(50, 4096)]).to_string());
    let mut window = Window::live(&scratch.path("c.json"));
    let label =
        window.labels().into_iter().find(|label| label.starts_with("Counter memory")).unwrap();
    for (quarter, value) in [(0, ": 1,024"), (3, ": 4,096")] {
        let at = pos2(
            window.cell("Tracks", [quarter, 0], [4, 1]).x,
            window.cell(&label, [0, 0], [1, 1]).y,
        );
        window.harness.hover_at(at);
        window.harness.run_steps(40);
        window.shows(&[value]);
    }
}

#[test]
fn the_axis_counts_from_zero_or_from_a_round_time() {
    let scratch = Scratch::new();
    write_training(&scratch, "train", 10);
    for (time, title) in [("0..10", "time, in ms"), ("5.01..5.05", "µs after 5 ms")] {
        assert_says(&svg_text(&scratch, &["train.json", "--time", time]), &[title]);
    }
}

#[test]
fn a_launchs_call_is_not_drawn_as_a_kernel() {
    let scratch = Scratch::new();
    write_training(&scratch, "train", 10);
    assert_says(
        &svg_text(&scratch, &["train.json", "--time", "5.01..5.05"]),
        &["cudaLaunchKernel", "launch call"],
    );
}

#[test]
fn two_programs_have_one_set_of_figures_and_their_kernels_in_sight() {
    let scratch = Scratch::new();
    for name in ["a", "b"] {
        let slice = |cat, tid| json!({ "ph": "X", "cat": cat, "name": "f", "pid": 0, "tid": tid, "ts": 0, "dur": 9 });
        let events =
            Vec::from_iter((0..30).map(|tid| slice("cpu_op", tid)).chain([slice("kernel", 77)]));
        scratch.write(&format!("{name}.json"), json!(events).to_string());
        scratch.ok(&["import", &format!("{name}.json"), "-o", &format!("{name}.lanes")]);
    }
    let mut window = Window::whole(&scratch, &["a.lanes", "b.lanes"]);
    window.harness.set_size(vec2(1280.0, 720.0));
    window.settle();
    let count = |text: &str| window.labels().iter().filter(|label| label.contains(text)).count();
    assert_eq!([count("Track stream 77"), count("A: kernels 9.00 µs"), count("busy ")], [2, 1, 0]);
}
