//! Records a small kernel with the constructs that drivers' compilers get wrong, and checks the
//! result.

use anyhow::{Context, Result, anyhow, ensure};
use lanescope_analysis::report;
use lanescope_opencl::Job;
use lanescope_trace::{Launch, Op};

use crate::progress;
use crate::recording::Recorder;

/// Has barriers in a loop and under a condition, local memory, a helper function and an atomic.
const KERNEL: &str = "
int sum(__local int *part, int t) {
    for (int step = 32; step > 0; step /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (t < step) part[t] += part[t + step];
    }
    return t == 0 ? part[0] : 0;
}

__kernel void trial(__global const int *in, __global int *total, int groups) {
    __local int part[64];
    int t = get_local_id(0);
    part[t] = in[get_global_id(0)];
    if (get_group_id(0) < groups) atomic_add(total, sum(part, t));
}";
const LAUNCH: &str = "source = 'trial.cl'\nkernel = 'trial'\nglobal = [256]\nlocal = [64]\n\
    args = { in = { len = 256, init = 'iota' }, total = { len = 1 }, groups = 3 }";
/// The work-items of the three groups that add to the total.
const SUMMING_ITEMS: usize = 3 * 64;

/// `description` is the device's line in the list of devices.
pub fn record_on(device: usize, description: &str) -> Result<String> {
    let folder = tempfile::tempdir().context("set TMPDIR to a folder that can be written")?;
    let launch_file = folder.path().join("trial.toml");
    std::fs::write(launch_file.with_extension("cl"), KERNEL)?;
    std::fs::write(&launch_file, LAUNCH)?;
    let mut job = Job::new(launch_file);
    job.device = Some(device.to_string());
    job.may_fall_back = false;
    let advice = match description.contains(" cpu ")
        && description.contains("Portable Computing Language")
    {
        true => "PoCL needs a linker: `sudo apt-get install gcc libc6-dev`",
        false => "`--device` chooses another device",
    };
    let recorder = Recorder::new()?;
    let launch = progress::show_until_interrupted(|on_stage| recorder.record(&job, on_stage))
        .map_err(|error| anyhow!("{error}\n{advice}"))?;
    ensure!(launch.info.verified == Some(true), "{}", report::verification(&launch));
    ensure!(
        has_right_result(&launch),
        "the trial kernel's sum or its count of atomics came out wrong"
    );
    Ok(format!("one was recorded and verified on {}", launch.info.device))
}

fn has_right_result(launch: &Launch) -> bool {
    let sum = ((0..SUMMING_ITEMS).sum::<usize>() as u32).to_le_bytes();
    let steps = launch.steps.groups().iter().flat_map(|group| launch.steps.of(group));
    let atomics = steps.filter(|(_, step)| {
        launch.site(step.site).access().is_some_and(|access| access.op == Op::Atomic)
    });
    launch.objects[1].contents.as_deref() == Some(&sum[..])
        && atomics.map(|(_, step)| launch.steps.lane_count(step)).sum::<usize>() == SUMMING_ITEMS
}
