//! What kind of device recorded a launch.

use lanescope_trace::LaunchInfo;

/// For traces that do not say: how drivers name CPUs and simulators.
const CPU_WORDS: [&str; 9] =
    ["pthread", "cpu", "basic-", "llvmpipe", "oclgrind", "xeon", "processor", "core(tm)", "ryzen"];

/// Only a time that was measured on a GPU says anything about GPUs.
pub fn is_gpu(info: &LaunchInfo) -> bool {
    let name = info.device.to_lowercase();
    let is_simulated = name.contains("llvmpipe") || name.contains("oclgrind");
    !is_simulated && info.is_gpu.unwrap_or_else(|| is_named_as_gpu(&name))
}

/// For a device of which only the name is known.
pub fn is_named_as_gpu(name: &str) -> bool {
    let name = name.to_lowercase();
    !name.is_empty() && !CPU_WORDS.iter().any(|word| name.contains(word))
}
