//! PoCL loads its library of built-ins in the first build that its cache lacks. That takes most of a
//! second, once for all the contexts that are alive together.

use std::sync::Once;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::Duration;

use super::device::Device;
use super::installed::POCL;

/// A kernel is read in less if clang's answers were cached, and then the driver's most likely are too.
const PATIENCE: Duration = Duration::from_millis(10);

/// Dropping it at once calls the loading off.
pub struct Preload {
    _sender: Sender<()>,
}

impl Preload {
    /// Keeps one context until the process ends, and has it build a kernel that is new if the `fingerprint` is.
    pub fn start(device: &Device, fingerprint: impl FnOnce() -> u32) -> Self {
        static STARTED: Once = Once::new();
        let (sender, receiver) = mpsc::channel();
        if device.name.contains(POCL) {
            STARTED.call_once(|| {
                let Ok(kept) = Device::open(Some(&device.index.to_string())) else { return };
                let kept: &Device = Box::leak(Box::new(kept));
                let source = format!("__kernel void k{}(void) {{}}", fingerprint());
                std::thread::spawn(move || {
                    kept.short_header();
                    if receiver.recv_timeout(PATIENCE) == Err(RecvTimeoutError::Timeout) {
                        let _ = kept.compile(&source, "");
                    }
                });
            });
        }
        Self { _sender: sender }
    }
}
