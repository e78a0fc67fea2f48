//! CUDA files with words dropped, repeated and swapped, as they are in the middle of an edit.

use super::texts::mangled;
use super::{any, misbehaviour, seeds};
use crate::support::{Scratch, repository};

#[test]
fn a_broken_file_is_lowered_or_blamed() {
    const STRANGERS: &str = "{ } ( ) < > ; template namespace \" /* __global__";
    // Without a driver, it ends once the kernel is lowered.
    let scratch = Scratch::new().env("OCL_ICD_VENDORS", "/none");
    let mut faults = Vec::new();
    for (seed, mut random) in seeds(0..40) {
        let name = any(&mut random, &["classes", "rows", "shuffles", "syncs"]);
        let text = std::fs::read_to_string(repository(&format!("app/tests/cases/cuda/{name}.cu")))
            .unwrap();
        let text = mangled(&[&text], STRANGERS, &mut random);
        let end = if random.u8(..4) == 0 { random.usize(..text.len()) } else { text.len() };
        scratch.write("k.cu", &text[..text.floor_char_boundary(end)]);
        faults.extend(
            misbehaviour(&scratch, "run k.cu").map(|fault| format!("seed {seed}: {fault}")),
        );
    }
    assert_eq!(faults, [""; 0]);
}
