//! Seeded random input for the readers. `LANESCOPE_SEEDS=100..200` tries other seeds.

mod archive;
mod changes;
mod cuda;
mod data_files;
mod gpus;
mod profiles;
mod texts;
mod traces;

use fastrand::Rng;

use crate::support::{BINARY, Scratch};

fn seeds(usual: std::ops::Range<u64>) -> impl Iterator<Item = (u64, Rng)> {
    crate::support::seeds(usual).map(|seed| (seed, Rng::with_seed(seed)))
}

fn any<T: Copy>(random: &mut Rng, choices: &[T]) -> T {
    choices[random.usize(..choices.len())]
}

/// What went wrong, if the command did not end in a result or a plain refusal.
fn misbehaviour(scratch: &Scratch, words: &str) -> Option<String> {
    // The limits turn a hang or a huge allocation into a signal.
    let script = format!("ulimit -t 8; ulimit -d 1000000; exec \"$0\" {words}");
    let output = scratch.command("sh").args(["-c", &script, BINARY]).output().unwrap();
    let errors = String::from_utf8_lossy(&output.stderr);
    if !matches!(output.status.code(), Some(0 | 1)) || errors.contains("panicked") {
        Some(format!("`{words}`: {}: {}", output.status, errors.trim()))
    } else {
        let steers = [output.stdout, output.stderr].concat().contains(&0x1b);
        steers.then(|| format!("`{words}` prints an escape character"))
    }
}
