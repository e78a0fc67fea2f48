//! Refuses a launch whose buffers the machine has no memory for, before anything is allocated.

use crate::Error;

/// `bytes` are those of the buffers. The host keeps what they start with, and on a CPU also the buffers themselves.
pub fn check(bytes: u64, is_gpu: bool) -> Result<(), Error> {
    let needed = bytes.saturating_mul(if is_gpu { 1 } else { 2 });
    let mib = |bytes: u64| bytes.div_ceil(1 << 20);
    match available().filter(|&available| needed > available) {
        Some(available) => Err(Error::OutOfMemory(format!(
            "the buffers have {} MiB, so recording needs {} MiB, and {} MiB are free",
            mib(bytes),
            mib(needed),
            mib(available)
        ))),
        None => Ok(()),
    }
}

/// The least that the system, a container and `ulimit` leave. None where that is not known, as outside Linux.
fn available() -> Option<u64> {
    let number = |file: &str, label: &str| {
        let text = std::fs::read_to_string(file).ok()?;
        text.lines().find_map(|line| {
            line.strip_prefix(label)?.split_whitespace().next()?.parse::<u64>().ok()
        })
    };
    let kib = |file, label| number(file, label).map(|own| own << 10);
    let left = |limit: Option<u64>, used: Option<u64>| Some(limit?.saturating_sub(used?));
    let swap = kib("/proc/meminfo", "SwapFree:").unwrap_or(0);
    let limits = [
        kib("/proc/meminfo", "MemAvailable:").map(|own| own + swap),
        left(
            number("/sys/fs/cgroup/memory.max", ""),
            number("/sys/fs/cgroup/memory.stat", "anon "),
        )
        .map(|own| own + swap),
        left(number("/proc/self/limits", "Max address space"), kib("/proc/self/status", "VmSize:")),
        left(number("/proc/self/limits", "Max data size"), kib("/proc/self/status", "VmData:")),
    ];
    limits.into_iter().flatten().min()
}
