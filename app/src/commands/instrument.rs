use std::path::Path;

use anyhow::{Result, ensure};
use lanescope_instrument::{AskDriver, BuildOptions, Clang, Focus, Parsed, Request};

use super::{print, tell};
use crate::cli::Instrument;

pub fn run(request: &Instrument) -> Result<()> {
    let options = BuildOptions::from_words(&request.options)?;
    let driver = match lanescope_opencl::driver_macros(request.device.as_deref(), &options) {
        Err(error) if request.device.is_some() => return Err(error.into()),
        driver => driver.ok(),
    };
    let driver = driver.as_ref().map(|ask| ask as AskDriver);
    let input = Request {
        path: &request.source,
        folder: Path::new("."),
        defines: &[],
        options: &options,
        driver,
    };
    let program = Parsed::new(&Clang::from_environment(), &input)?
        .instrument(request.kernel.as_deref(), &Focus::default())?;
    ensure!(!program.kernels.is_empty(), "{} defines no kernel", request.source.display());
    for gap in
        program.gaps.iter().filter(|gap| gap.reason == lanescope_trace::GapReason::Untraceable)
    {
        tell(&format!(
            "{}:{}: note: {} will go unrecorded",
            program.sources[gap.at.file.0 as usize].name, gap.at.line, gap.what
        ));
    }
    print(program.source.trim_end())
}
