//! The time from saving an edit that no cache has seen to its findings in the window.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use crate::{Window, milliseconds};

const SAVES: usize = 5;

pub fn run(binary: &Path, launch_files: &[PathBuf]) {
    println!("Milliseconds from saving a real edit to the new run's findings, over {SAVES} saves");
    println!("{:<12}{:>8}{:>8}{:>8}", "example", "least", "median", "most");
    for launch_file in launch_files {
        let sources = ["cl", "cu"].map(|ending| launch_file.with_extension(ending));
        let source =
            sources.iter().find(|own| own.exists()).expect("it lies beside its launch file");
        let text = std::fs::read_to_string(source).expect("the kernel can be read");
        let mut window = Window::new(binary);
        window.viewer.open(vec![launch_file.clone()]);
        window.settle(Vec::new());
        let mut times =
            Vec::from_iter((0..SAVES).map(|turn| save(&mut window, source, &edited(&text, turn))));
        times.sort_unstable();
        let [least, median, most] = [0, SAVES / 2, SAVES - 1].map(|at| milliseconds(times[at]));
        let name = launch_file.file_stem().unwrap_or_default().to_string_lossy();
        println!("{name:<12}{least:>8.0}{median:>8.0}{most:>8.0}");
    }
}

/// Adds a statement to each kernel, which neither a preprocessor nor the lowering of CUDA removes.
fn edited(text: &str, turn: usize) -> String {
    let statement = format!("{{ int edit = {turn}; if (edit < 0) return;");
    let mut in_signature = false;
    let edit = |line: &str| {
        in_signature |= line.contains("__kernel") || line.contains("__global__");
        match line.contains('{') && std::mem::take(&mut in_signature) {
            true => line.replacen('{', &statement, 1),
            false => line.to_owned(),
        }
    };
    text.split_inclusive('\n').map(edit).collect()
}

/// Ends when the window names a new run, and then lets it finish its other work.
fn save(window: &mut Window, source: &Path, text: &str) -> Duration {
    let newest = |window: &Window| {
        let mut texts = window.texts.iter().map(|(galley, _)| galley.text());
        texts.find(|text| text.starts_with("Run ") && text.ends_with(':')).map(str::to_owned)
    };
    let before = newest(window);
    let start = Instant::now();
    std::fs::write(source, text).expect("the kernel can be written");
    while newest(window) == before {
        assert!(start.elapsed().as_secs() < 60, "the save gave no new run");
        window.frame_when_asked();
    }
    let took = start.elapsed();
    window.settle(Vec::new());
    took
}
