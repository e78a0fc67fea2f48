//! Pictures through the real renderer, and the real window.

use std::process::Command;

use image::RgbImage;

use crate::support::{BINARY, Scratch, assert_says};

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
    for view in ["overview", "source", "grid", "banks", "warps", "compare"] {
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

#[test]
fn the_window_opens_takes_keys_and_remembers_the_file() {
    let scratch = Scratch::with_example("transpose");
    // Key 6 compares with the next launch, which shows in the title.
    let script = format!(
        "'{BINARY}' k.lanes@tiled & window=$(xdotool search --sync --name 'tiled .* Lanescope'); xdotool windowfocus --sync $window
         until xdotool search --name padded; do xdotool key 6; sleep 0.5; done
         xdotool getwindowname $window; xdotool key ctrl+q; wait $!"
    );
    let mut command = Command::new("xvfb-run");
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
