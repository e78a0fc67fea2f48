//! Pictures through the real renderer, and the real window.

use image::RgbImage;

use quick_xml::events::Event;

use crate::support::{BINARY, ONE_WARP, Scratch, assert_says, kernel};

const VIEWS: [&str; 11] = [
    "overview",
    "source",
    "grid",
    "banks",
    "memory",
    "warps",
    "dataflow",
    "values",
    "compare",
    "variants",
    "inspector",
];

fn export(scratch: &Scratch, words: &[&str]) -> RgbImage {
    scratch.ok(&[&["export", "-o", "p.png"], words].concat());
    image::open(scratch.path("p.png")).unwrap().into_rgb8()
}

/// The share of the light theme's pixels that are at the hot end of the scale, in the left and right halves.
fn hot(picture: &RgbImage) -> [f64; 2] {
    let is_hot = |&(_, _, &image::Rgb([red, green, blue])): &(u32, u32, _)| {
        (150..190).contains(&red) && green < 20 && blue < 60
    };
    let share = |side| {
        picture
            .enumerate_pixels()
            .filter(is_hot)
            .filter(|(x, ..)| 2 * x / picture.width() == side)
            .count() as f64
    };
    [0, 1].map(|side| share(side) / f64::from(picture.width() * picture.height() / 2))
}

#[test]
fn two_grids_share_a_scale() {
    let picture = export(
        &Scratch::with_example("transpose"),
        &["k.lanes@tiled", "k.lanes@padded", "--view", "grid", "--size", "1200x400"],
    );
    assert_eq!(picture.dimensions(), (1200, 400));
    let [tiled, padded] = hot(&picture);
    assert!(tiled > 0.2 && padded < 0.002, "{tiled} and {padded}");
}

#[test]
fn every_view_exports_in_both_themes() {
    let scratch = Scratch::with_example("transpose");
    let mut seen = Vec::new();
    for view in VIEWS {
        for (theme, is_bright) in [("light", true), ("dark", false)] {
            let picture = export(
                &scratch,
                &["k.lanes@tiled", "--view", view, "--theme", theme, "--size", "900x500"],
            );
            assert_eq!(picture[(1, 1)][0] > 128, is_bright);
            assert!(!seen.contains(&picture), "{view}");
            seen.push(picture);
        }
    }
    scratch.fails(
        &["export", "k.lanes", "-o", "p.png", "--line", "1"],
        &["nothing is recorded at line 1"],
    );
    scratch.fails(&["export", "k.lanes", "-o", "p.jpg"], &[".png"]);
}

/// The text of a well-formed SVG, a line for each `text`.
#[track_caller]
pub fn svg_text(scratch: &Scratch, words: &[&str]) -> String {
    scratch.ok(&[&["export", "-o", "p.svg"], words].concat());
    let svg = std::fs::read_to_string(scratch.path("p.svg")).unwrap();
    let mut reader = quick_xml::Reader::from_str(&svg);
    let mut text = String::new();
    loop {
        match reader.read_event().unwrap() {
            Event::Start(tag) if tag.name().as_ref() == "tspan".as_bytes() => {
                let raw = reader.read_text(tag.name()).unwrap();
                text += &quick_xml::escape::unescape(&raw.decode().unwrap()).unwrap();
            }
            Event::End(_) => text.push('\n'),
            Event::Eof => return text,
            _ => {}
        }
    }
}

#[test]
fn every_view_exports_as_svg_with_its_provenance_and_as_a_table() {
    let scratch = Scratch::with_example("scan");
    let device =
        scratch.json(&["report", "k.lanes"])["launches"][0]["device"].as_str().unwrap().to_owned();
    for view in VIEWS {
        let words = ["k.lanes@plain", "--view", view, "--model", "amd-cdna"];
        let text = svg_text(&scratch, &words);
        let name = if view == "variants" { "padded" } else { "plain (scan)" };
        assert_says(&text, &[name, "Modelled for amd-cdna", "recorded on "]);
        // The device's name is shortened.
        assert_says(&device, &[&text.split_once("recorded on ").unwrap().1[..3]]);
        assert!(!scratch.table(&words).is_empty(), "{view}");
    }
}

#[test]
fn flags_select_what_is_exported() {
    let scratch = Scratch::with_example("transpose");
    let words =
        ["k.lanes@tiled", "--view", "banks", "--group", "17", "--warp", "3", "--step", "18"];
    assert_says(
        &svg_text(&scratch, &words),
        &["One local load by warp 3 of group (1, 1)", "passes, in the order served"],
    );
    // In its second trip, warp 3 reads column 11, a row to a lane and to a pass.
    for (lane, row) in scratch.table(&words).iter().enumerate() {
        assert_eq!(
            [&row["value"], &row["bank"], &row["pass"]],
            [&format!("tile[{lane}][11]"), "11", &(lane + 1).to_string()]
        );
    }
    for (flags, complaint) in [
        (["--warp", "8"], "a group has 8 warps"),
        (["--step", "27"], "a group has 27 steps"),
        (["--element", "tiel[0]"], "there is no element"),
        (["--filter", "lane <"], "the filter is wrong"),
        (["--view", "timeline"], "has no timeline"),
    ] {
        scratch.fails(
            &[&["export", "k.lanes@tiled", "-o", "p.svg"], &flags[..]].concat(),
            &[complaint],
        );
    }
}

#[test]
fn a_buffer_may_end_in_a_part_of_an_element() {
    let launch = ONE_WARP.replace("out = { len = 256 }", "out = { bytes = 10 }");
    let scratch =
        Scratch::with_kernel(&kernel("if (t < 10) ((__global char *)out)[t] = 1;"), &launch);
    scratch.ok(&["run", "k.toml"]);
    let rows = scratch.table(&["k.lanes", "--view", "memory", "--buffer", "out", "--line", "3"]);
    assert_eq!(rows.iter().map(|row| &row["writes"]).collect::<Vec<_>>(), ["4", "4"]);
}

#[test]
fn the_users_text_stays_text() {
    let line = "if (-t < 0) out[t] = in[t] & 1; // </text><script> \"é\" &amp;";
    let scratch = Scratch::with_kernel(&kernel(line), &format!("{ONE_WARP}[variants.\"=1+1\"]"));
    scratch.ok(&["run", "k.toml"]);
    assert_says(&svg_text(&scratch, &["k.lanes", "--view", "source"]), &[line]);
    let rows = scratch.table(&["k.lanes", "--view", "inspector", "--item", "1"]);
    assert_eq!([&rows[0]["launch"], &rows[0]["site"]], ["'=1+1", "'-t < 0"]);
}

#[test]
fn the_window_opens_takes_keys_and_remembers_the_file() {
    let scratch = Scratch::with_example("transpose");
    // Key 9 compares with the next launch, which shows in the title.
    let script = format!(
        "'{BINARY}' k.lanes@tiled & window=$(xdotool search --sync --name 'tiled .* Lanescope'); xdotool windowfocus --sync $window
         until xdotool search --name padded; do xdotool key 9; sleep 0.5; done
         xdotool getwindowname $window; xdotool key ctrl+q; wait $!"
    );
    let mut command = scratch.command("xvfb-run");
    command.args(["-a", "timeout", "120", "sh", "-c", &script]).current_dir(scratch.path(""));
    let output = command
        .env("XDG_DATA_HOME", scratch.path("data"))
        .env_remove("WAYLAND_DISPLAY")
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    assert_says(&String::from_utf8_lossy(&output.stdout), &["k.lanes@tiled", "k.lanes@padded"]);
    assert_says(
        &std::fs::read_to_string(scratch.path("data/lanescope/app.ron")).unwrap(),
        &["k.lanes"],
    );
}

#[test]
fn letters_that_the_built_in_fonts_lack_come_from_the_system() {
    // Old Georgian is in DejaVu. As boxes, these two would look alike.
    let [first, second] = ["// ႠႡႢ", "// ႣႤႥ"].map(|comment| {
        let scratch = Scratch::with_kernel(&kernel(&format!("out[t] = 1; {comment}")), ONE_WARP);
        scratch.ok(&["run", "k.toml"]);
        export(&scratch, &["k.lanes", "--view", "source", "--size", "500x360"])
    });
    assert!(first != second);
}
