//! PoCL makes a kernel's machine code at its first enqueue, and for one kernel at a time. So another process has it
//! make the plain kernel's, which the worker then finds in PoCL's cache.

use std::cell::Cell;
use std::ffi::c_void;
use std::ptr::null_mut;

use lanescope_launch::LaunchSpec;
use lanescope_launch::inputs::Input;
use opencl3::event::{CL_COMPLETE, CL_RUNNING, Event, create_user_event, set_user_event_status};
use opencl3::types::{cl_event, cl_int};
use serde::{Deserialize, Serialize};

use super::device::{Device, set_buffer, set_bytes, set_local};
use super::enqueue::{Sizes, end_process};
use super::status::DriverResult;
use crate::Error;

/// Starts that process, and returns a function that waits for it. Dropping the function ends the process.
pub type StartPrecompile = fn(Precompile) -> Option<Box<dyn FnOnce()>>;

#[derive(Serialize, Deserialize)]
pub struct Precompile {
    device: usize,
    source: String,
    options: String,
    kernel: String,
    arguments: Vec<Argument>,
    /// The code is made for these.
    sizes: Sizes,
}

#[derive(Serialize, Deserialize)]
enum Argument {
    Buffer,
    Local,
    Value { bytes: usize },
}

impl Precompile {
    /// None if that would gain nothing, or if the kernel takes an image or a sampler, which cannot be null.
    pub fn new(
        device: &Device,
        source: &str,
        spec: &LaunchSpec,
        inputs: &[Input],
        sizes: Sizes,
    ) -> Option<Self> {
        let has_cache = std::env::var_os("POCL_KERNEL_CACHE").is_none_or(|cache| cache == "1");
        if !device.is_pocl_on_cpu() || device.compute_units == 1 || !has_cache {
            return None;
        }
        let argument = |input: &Input| match input {
            Input::Buffer { .. } => Some(Argument::Buffer),
            Input::Local { .. } => Some(Argument::Local),
            Input::Value(value) => Some(Argument::Value { bytes: value.len() }),
            Input::Image { .. } | Input::Sampler(_) => None,
        };
        Some(Self {
            device: device.index,
            source: source.to_owned(),
            options: spec.options.for_plain(),
            kernel: spec.kernel.clone(),
            arguments: inputs.iter().map(argument).collect::<Option<_>>()?,
            sizes,
        })
    }

    /// Enqueues the kernel without any data, and ends the process with status 0 just before it would run.
    pub fn run(&self) -> Result<(), Error> {
        let device = Device::open(Some(&self.device.to_string()))?;
        if !waits_for_callbacks(&device).while_trying_to("try a callback")? {
            return Ok(());
        }
        let kernel =
            device.build(&self.source, &self.options, &self.kernel)?.map_err(Error::Input)?;
        for (index, argument) in self.arguments.iter().enumerate() {
            match *argument {
                Argument::Buffer => set_buffer(&kernel, index, None),
                Argument::Local => set_local(&kernel, index, 1),
                Argument::Value { bytes } => set_bytes(&kernel, index, &vec![0; bytes]),
            }?;
        }
        extern "C" fn on_running(_: cl_event, _: cl_int, _: *mut c_void) {
            end_process(0)
        }
        let compile = || {
            let gate = Event::new(create_user_event(device.context.get())?);
            let event = device.enqueue(&kernel, &self.sizes, &[gate.get()])?;
            event.set_callback(CL_RUNNING, on_running, null_mut())?;
            set_user_event_status(gate.get(), CL_COMPLETE)?;
            event.wait()
        };
        compile().while_trying_to("compile the kernel")
    }
}

/// Whether the driver calls back in the thread that changes an event's status, as PoCL does up to version 6.
fn waits_for_callbacks(device: &Device) -> opencl3::Result<bool> {
    thread_local!(static WAS_CALLED: Cell<bool> = const { Cell::new(false) });
    extern "C" fn on_complete(_: cl_event, _: cl_int, _: *mut c_void) {
        WAS_CALLED.set(true);
    }
    let event = Event::new(create_user_event(device.context.get())?);
    event.set_callback(CL_COMPLETE, on_complete, null_mut())?;
    set_user_event_status(event.get(), CL_COMPLETE)?;
    Ok(WAS_CALLED.get())
}
