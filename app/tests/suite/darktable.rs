//! Code that nobody here wrote: whatever the driver builds must instrument into code that builds.

use opencl3::context::Context;
use opencl3::device::{CL_DEVICE_TYPE_ALL, Device, get_all_devices};
use opencl3::program::Program;

use crate::support::{Scratch, fixture};

#[test]
fn every_kernel_file_instruments() {
    let folder = fixture("darktable").canonicalize().unwrap();
    let context =
        Context::from_device(&Device::new(get_all_devices(CL_DEVICE_TYPE_ALL).unwrap()[0]))
            .unwrap();
    let build = |source: &str, options: &str| {
        Program::create_and_build_from_source(&context, source, options)
    };
    let (scratch, include) = (Scratch::new(), format!("-I{}", folder.display()));
    let (mut built, mut wrong) = (0, Vec::new());
    for path in folder
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.extension().unwrap() == "cl")
    {
        let ran =
            scratch.run(&["instrument", path.to_str().unwrap(), "--device", "0", "--", &include]);
        let outcome = if ran.status == 0 { build(&ran.out, "-w") } else { Err(ran.errors) };
        // The original is only built if it must excuse a failure.
        let original = || build(&std::fs::read_to_string(&path).unwrap(), &format!("-w {include}"));
        match outcome {
            Ok(program) => built += usize::from(!program.kernel_names().is_empty()),
            Err(log) if original().is_ok_and(|program| !program.kernel_names().is_empty()) => {
                wrong.push(format!("{}: {log}", path.display()))
            }
            Err(_) => {}
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
    assert!(built >= 30, "only {built} files were built");
}
