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

/// Without the driver's name, trade marks and other filler.
pub fn short_device_name(name: &str) -> String {
    let name =
        ["(R)", "(TM)", "(tm)"].iter().fold(name.to_owned(), |name, mark| name.replace(mark, ""));
    let mut name =
        name.split(" (").next().unwrap_or_default().split(" @ ").next().unwrap_or_default();
    if ["pthread-", "cpu-", "basic-"].iter().any(|start| name.starts_with(start)) {
        // The driver's and the processor family's names come before the maker's.
        let maker = name.split(' ').next().and_then(|first| first.rfind('-'));
        name = &name[maker.map_or(0, |dash| dash + 1)..];
    }
    let is_filler =
        |word: &&str| ["CPU", "Processor", "GeForce"].contains(word) || word.ends_with("-Core");
    Vec::from_iter(name.split_whitespace().filter(|word| !is_filler(word))).join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_short_name_keeps_the_maker_and_the_model() {
        let names = [
            (
                "pthread-haswell-AMD EPYC 7B13 64-Core Processor (Portable Computing Language)",
                "AMD EPYC 7B13",
            ),
            ("cpu-skylake-avx512-Intel(R) Xeon(R) Gold 6148 CPU @ 2.40GHz", "Intel Xeon Gold 6148"),
            ("NVIDIA GeForce RTX 3090 (NVIDIA CUDA)", "NVIDIA RTX 3090"),
            ("NVIDIA A100-SXM4-40GB", "NVIDIA A100-SXM4-40GB"),
        ];
        names.into_iter().for_each(|(long, short)| assert_eq!(short_device_name(long), short));
    }
}
