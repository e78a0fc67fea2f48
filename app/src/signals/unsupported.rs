//! On a system without Unix signals, an interrupt simply ends the process.

pub fn is_interrupted() -> bool {
    false
}

pub fn start_forwarding(_process: u32) {}

pub fn stop_forwarding() -> bool {
    false
}

pub fn catch() {}

pub fn stop_catching() {}

pub fn raise_caught() {}

pub fn fatal_signal(_: std::process::ExitStatus) -> i32 {
    0
}

pub fn is_crash(_: std::process::ExitStatus) -> bool {
    false
}
