//! The worker's side.

use std::hash::{BuildHasher, RandomState};
use std::sync::mpsc;

use lanescope_instrument::Parsed;
use lanescope_trace::LaunchInfo;

use super::protocol::{Build, Message, Request, Task, worker_error};
use super::{log, second};
use crate::Error;
use crate::driver::device::Device;
use crate::driver::enqueue::end_process;
use crate::driver::preload::Preload;
use crate::recording::{self, Progress, RacingStores, Services};

const PROGRESS: Progress = Progress { report: |update| Message::Progress(update).send() };

/// The worker's main function. It carries out each request on its standard input.
pub fn serve(racing_stores: RacingStores) {
    serve_with_finding_kinds(racing_stores, Parsed::BASIC_FINDING_KINDS);
}

/// As [`serve`], with the kinds of finding that `#pragma lanescope allow(…)` may name.
pub fn serve_with_finding_kinds(racing_stores: RacingStores, finding_kinds: &[&str]) {
    let (sender, requests) = mpsc::channel();
    std::thread::spawn(move || {
        std::io::stdin().lines().map_while(Result::ok).for_each(|line| drop(sender.send(line)));
        // The input closes when the parent ends.
        end_process(1)
    });
    let work = |line: String| {
        let request: Request = serde_json::from_str(&line).map_err(worker_error)?;
        if let Some(level) = request.log_level {
            log::forward(level);
        }
        match request.task {
            Task::Record { job, output } => {
                let services = Services {
                    progress: &PROGRESS,
                    precompile: second::start,
                    racing_stores,
                    finding_kinds,
                };
                recording::record(&job, &output, services).map(Some)
            }
            Task::Precompile(task) => {
                // The first worker meets any error again.
                let _ = task.run();
                end_process(1)
            }
            Task::Build { device, plain, instrumented } => {
                build(&Device::open(device.as_deref())?, &plain, &instrumented)
                    .map(|()| Some(LaunchInfo::default()))
            }
            Task::Prepare { device } => {
                // The later task meets any error again.
                if let Ok(device) = Device::open(device.as_deref()) {
                    let new = || RandomState::new().hash_one(()) as u32;
                    std::mem::forget(Preload::start(&device, new));
                }
                Ok(None)
            }
        }
    };
    for answer in requests.into_iter().filter_map(|line| work(line).transpose()) {
        Message::Finished(answer.map(Box::new)).send();
    }
}

fn build(device: &Device, plain: &Build, instrumented: &Build) -> Result<(), Error> {
    let Build { source, options } = instrumented;
    let compile = || device.compile(source, options);
    let Err(log) = PROGRESS.building_instrumented(device, source, options, compile)? else {
        return Ok(());
    };
    match PROGRESS.building_plain(|| device.compile(&plain.source, &plain.options))? {
        Ok(_) => Err(Error::rejected(log)),
        Err(log) => Err(Error::Input(format!(
            "{} cannot build the kernel as it was written: {log}",
            device.name
        ))),
    }
}
