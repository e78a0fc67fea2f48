//! CUDA files with words dropped, repeated and swapped, as they are in the middle of an edit.

use super::{any, misbehaviour, seeds};
use crate::support::{Scratch, repository};

#[test]
fn a_broken_file_is_lowered_or_blamed() {
    const STRANGERS: [&str; 12] =
        ["{", "}", "(", ")", "<", ">", ";", "template", "namespace", "\"", "/*", "__global__"];
    // Without a driver, it ends once the kernel is lowered.
    let scratch = Scratch::new().env("OCL_ICD_VENDORS", "/none");
    let mut faults = Vec::new();
    for (seed, mut random) in seeds(0..40) {
        let name = any(&mut random, &["classes", "rows", "shuffles", "syncs"]);
        let text = std::fs::read_to_string(repository(&format!("app/tests/cases/cuda/{name}.cu")))
            .unwrap();
        let mut words = Vec::from_iter(text.split(' '));
        for _ in 0..random.usize(1..4) {
            let at = random.usize(..words.len());
            match random.u8(..8) {
                0 => words.truncate(at + 1),
                1 | 2 => words[at] = "",
                3 | 4 => words[at] = any(&mut random, &words),
                _ => words.insert(at, any(&mut random, &STRANGERS)),
            }
        }
        scratch.write("k.cu", words.join(" "));
        faults.extend(
            misbehaviour(&scratch, "run k.cu").map(|fault| format!("seed {seed}: {fault}")),
        );
    }
    assert_eq!(faults, [""; 0]);
}
