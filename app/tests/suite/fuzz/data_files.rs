//! Files of numbers with wrong bytes in them.

use lanescope_instrument::{BuildOptions, Clang, Focus, Parsed, Request};
use lanescope_launch::LaunchFile;
use lanescope_launch::inputs::{self, DeviceLimits};

use super::{any, seeds};
use crate::data_files::with_files;

#[test]
fn a_damaged_file_of_numbers_is_read_or_refused() {
    let scratch = with_files("float3");
    let request = Request {
        path: "k.cl".as_ref(),
        folder: &scratch.path("."),
        defines: &[],
        options: &BuildOptions::default(),
        driver: None,
    };
    let program = Parsed::new(&Clang::from_environment(), &request)
        .unwrap()
        .instrument(None, &Focus::default())
        .unwrap();
    let mut limits = DeviceLimits::default();
    limits.buffer_bytes = 1 << 20;
    let names = [
        "points.npy",
        "records.npy",
        "big-endian.npy",
        "one.npz",
        "several.npz",
        "points.csv",
        "points.txt",
    ];
    let mut refused = 0;
    let mut panicked = Vec::new();
    for (seed, mut random) in seeds(0..4000) {
        let name = any(&mut random, &names);
        let mut bytes = std::fs::read(scratch.path(name)).unwrap();
        for _ in 0..random.usize(1..4) {
            let reach = any(&mut random, &[100, usize::MAX]);
            let at = random.usize(..bytes.len().min(reach));
            let other = random.u8(..);
            bytes[at] = any(&mut random, &[b'0', b'9', b',', b'\n', b'V', 0, other]);
        }
        bytes.truncate(any(&mut random, &[usize::MAX, usize::MAX, 130, 9]));
        scratch.write(&format!("damaged-{name}"), bytes);
        let text = format!(
            "source = 'k.cl'\nkernel = 'k'\nglobal = [4]\n[args]\nin = {{ file = 'damaged-{name}' }}\nout = {{ len = 4 }}"
        );
        let spec =
            LaunchFile::parse(&scratch.path("k.toml"), &text).unwrap().resolve(None, &[]).unwrap();
        let read = std::panic::AssertUnwindSafe(|| {
            inputs::make(&spec, &program.kernels[0], limits).is_err()
        });
        match std::panic::catch_unwind(read) {
            Ok(is_refused) => refused += usize::from(is_refused),
            Err(_) => panicked.push(seed),
        }
    }
    assert!(panicked.is_empty() && refused > 0, "seeds {panicked:?}");
}
