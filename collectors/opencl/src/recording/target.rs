//! Chooses how to instrument a kernel so that it stays within a device's limits.

use lanescope_instrument::{Instrumented, Target};
use lanescope_launch::inputs::Input;
use lanescope_trace::{LaunchInfo, Space};

use crate::driver::device::Device;
use crate::{Error, Job};

/// A group of up to this many items never runs out of registers.
const SMALL_GROUP: usize = 256;

/// What does not depend on the kernel. It is most often all.
pub fn first_guess(device: &Device, job: &Job) -> Target {
    let mut target = Target::default();
    // PoCL is slow with barriers behind a condition, and on a CPU has no watchdog to fear.
    target.has_gate = !device.is_pocl_on_cpu();
    // A cut counts stored events, and one that was asked for should fall where it does on any device.
    target.implies_events = !target.has_gate && job.group_limit == Job::DEFAULT_GROUP_LIMIT;
    target
}

/// `program` was instrumented for the [`first_guess`].
pub fn for_device(
    device: &Device,
    job: &Job,
    program: &Instrumented,
    inputs: &[Input],
    launch: &LaunchInfo,
) -> Result<Target, Error> {
    let mut objects = program.kernels[0].objects.clone();
    for input in inputs {
        match input {
            Input::Buffer { object, contents, .. } => {
                objects[usize::from(object.0)].bytes = contents.len() as u64
            }
            Input::Local { object, bytes } => objects[usize::from(object.0)].bytes = *bytes as u64,
            _ => {}
        }
    }
    let needed = Target::own_bytes(&objects, Space::Local);
    let limits = device.limits;
    if needed > limits.local_bytes {
        let local = if launch.language.is_opencl() { "local" } else { "shared" };
        return Err(Error::Input(format!(
            "the kernel needs {needed} bytes of {local} memory, and the device has {}",
            limits.local_bytes
        )));
    }
    let traced = |space| Target::traced_bytes(program, &objects, space);
    let constants = objects.iter().filter(|object| object.space == Space::Constant).count();
    let geometry = launch.geometry;

    let mut target = first_guess(device, job);
    target.local_is_full = traced(Space::Local) > limits.local_bytes;
    // If even the plain kernel is past the limit, the driver does not enforce it.
    let constant_bytes = Target::own_bytes(&objects, Space::Constant)..traced(Space::Constant);
    target.constant_is_full = constant_bytes.contains(&limits.constant_bytes)
        || device.is_gpu && constants == limits.constant_objects;
    target.smaller_groups = launch.uneven_global.map(|global| (geometry.local, global));
    target.group_size = (device.is_gpu || geometry.items() > SMALL_GROUP).then_some(geometry.local);
    let params = program.kernels[0].params.iter().zip(inputs);
    target.samplers = (params.filter_map(|(param, input)| match input {
        Input::Sampler(sampler) => Some((param.name.clone(), sampler.flags())),
        _ => None,
    }))
    .collect();
    Ok(target)
}
