//! Compiles this same crate as a shared library, for `lib.rs` to embed. Stable Cargo cannot make
//! one crate's shared library an input of another.

use std::env;
use std::path::PathBuf;
use std::process::Command;

fn main() {
    println!("cargo::rerun-if-changed=src");
    println!("cargo::rustc-check-cfg=cfg(loaded)");
    let variable = |name| env::var(name).expect("Cargo sets it");
    let library = PathBuf::from(variable("OUT_DIR")).join("layer");
    if variable("CARGO_CFG_TARGET_OS") != "linux" {
        // Programs are recorded on Linux only.
        return std::fs::write(library, []).expect("the build folder is writable");
    }
    let mut rustc = Command::new(variable("RUSTC"));
    rustc.args(["src/lib.rs", "--crate-name=lanescope_layer", "--crate-type=cdylib"]);
    rustc.args(["--edition=2024", "--cfg=loaded", "--cap-lints=allow"]);
    rustc.args(["-Copt-level=2", "-Cpanic=abort", "-Cstrip=symbols"]);
    rustc.args(["--target", &variable("TARGET")]);
    rustc.args(env::var("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}")));
    // Drivers keep its callbacks, even after a loader has closed it.
    rustc.arg("-Clink-arg=-Wl,-z,nodelete");
    rustc.arg("-o").arg(library);
    assert!(rustc.status().expect("rustc runs").success(), "the layer does not compile");
}
