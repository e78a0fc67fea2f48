//! Reports what a recording is doing, so that a crash or a hang can be put down to its stage.

use std::time::Instant;

use serde::{Deserialize, Serialize};

use crate::driver::device::Device;

#[derive(Serialize, Deserialize)]
pub enum Update {
    /// What to show the user.
    Stage(String),
    /// The driver's compiler was given instrumented code, or with None the user's own.
    Building(Option<InstrumentedCode>),
    Built,
    Enqueued,
    /// The driver says that the kernel is running.
    Started,
    Stopped,
    /// A trace of a few groups is in its file.
    Previewed,
    /// The trace is in its file, and lacks only what the plain kernel adds.
    Written,
}

/// Code that Lanescope wrote, and the device that was given it.
#[derive(Serialize, Deserialize)]
pub struct InstrumentedCode {
    pub device: String,
    pub is_gpu: bool,
    pub source: String,
    pub options: String,
}

pub struct Progress {
    pub report: fn(Update),
}

impl Progress {
    pub fn stage(&self, doing: &str) {
        (self.report)(Update::Stage(doing.to_owned()));
    }

    pub fn percent(&self, doing: &str, done: u64, total: u64) {
        self.stage(&format!("{doing} {}%", 100 * done / total));
    }

    /// A crash during `build` is the compiler's, and not the kernel's.
    pub fn building_plain<T>(&self, build: impl FnOnce() -> T) -> T {
        self.building(None, build)
    }

    /// The same for code that Lanescope wrote, which the parent keeps in case it fails.
    pub fn building_instrumented<T>(
        &self,
        device: &Device,
        source: &str,
        options: &str,
        build: impl FnOnce() -> T,
    ) -> T {
        let code = InstrumentedCode {
            device: device.name.clone(),
            is_gpu: device.is_gpu,
            source: source.to_owned(),
            options: options.to_owned(),
        };
        self.building(Some(code), build)
    }

    /// `run` calls its argument when the kernel starts. The timeout counts from then.
    pub fn on_device<T>(&self, run: impl FnOnce(&dyn Fn()) -> T) -> T {
        (self.report)(Update::Enqueued);
        let result = run(&|| (self.report)(Update::Started));
        (self.report)(Update::Stopped);
        result
    }

    fn building<T>(&self, code: Option<InstrumentedCode>, build: impl FnOnce() -> T) -> T {
        let what = if code.is_some() { "instrumented" } else { "plain" };
        let start = Instant::now();
        (self.report)(Update::Building(code));
        let result = build();
        (self.report)(Update::Built);
        tracing::info!("the driver spent {:.0?} building the {what} kernel", start.elapsed());
        result
    }
}
