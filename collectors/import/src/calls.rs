//! What the functions of OpenCL, CUDA, HIP and Level Zero do, by their names.

use lanescope_trace::timeline::CommandKind::{self, *};

/// The first stem that a function's name starts with gives its kind, once the prefix `cl`, `cuda`,
/// `cu`, `hip` or `ze` is removed.
const STEMS: &[(&str, CommandKind)] = &[
    ("BuildProgram", Build),
    ("CompileProgram", Build),
    ("LinkProgram", Build),
    ("ModuleLoad", Build),
    ("LibraryLoad", Build),
    ("ModuleCreate", Build),
    ("Finish", Wait),
    ("WaitForEvents", Wait),
    ("DeviceSynchronize", Wait),
    ("StreamSynchronize", Wait),
    ("EventSynchronize", Wait),
    ("ThreadSynchronize", Wait),
    ("CtxSynchronize", Wait),
    ("EventHostSynchronize", Wait),
    ("FenceHostSynchronize", Wait),
    ("CommandListHostSynchronize", Wait),
    ("CommandQueueSynchronize", Wait),
    ("CommandListAppendLaunch", Launch),
    ("CommandListAppendMemoryCopy", Copy),
    ("CommandListAppendImageCopy", Copy),
    ("CommandListAppendMemoryFill", Fill),
    ("EnqueueNDRangeKernel", Launch),
    ("EnqueueNativeKernel", Launch),
    ("EnqueueTask", Launch),
    ("EnqueueRead", Read),
    ("EnqueueWrite", Write),
    ("EnqueueCopy", Copy),
    ("EnqueueMemcpy", Copy),
    ("EnqueueSVMMemcpy", Copy),
    ("Memcpy", Copy),
    ("EnqueueFill", Fill),
    ("EnqueueMemFill", Fill),
    ("EnqueueMemset", Fill),
    ("EnqueueSVMMemFill", Fill),
    ("Memset", Fill),
    ("EnqueueMap", Map),
    ("EnqueueSVMMap", Map),
    ("EnqueueUnmap", Unmap),
    ("EnqueueSVMUnmap", Unmap),
    ("EnqueueMigrate", Migrate),
    ("EnqueueSVMMigrate", Migrate),
    ("EnqueueMarker", Marker),
    ("EnqueueBarrier", Barrier),
];

/// What a function does, or has a device do.
pub fn kind(function: &str) -> CommandKind {
    let stem = ["cl", "cuda", "cu", "hip", "ze"].iter().find_map(|api| function.strip_prefix(api));
    match stem.and_then(|stem| STEMS.iter().find(|(start, _)| stem.starts_with(start))) {
        Some((_, Copy)) => copy_kind(function),
        Some(&(_, kind)) => kind,
        None => Other,
    }
}

/// As [`kind`], for a call whose work on a device is listed separately, and must not be counted
/// twice.
pub fn kind_on_host(function: &str) -> CommandKind {
    Some(kind(function)).filter(|kind| matches!(kind, Build | Wait)).unwrap_or(Other)
}

/// The kind of a copy, by the direction in its name if there is one.
pub fn copy_kind(name: &str) -> CommandKind {
    let says = |words: &[&str]| words.iter().any(|word| name.contains(word));
    if says(&["HtoD", "HtoA", "H2D", "MtoD", "M2D", "ToSymbol", "HostToDevice", "HOST_TO_DEVICE"]) {
        Write
    } else if says(&[
        "DtoH",
        "AtoH",
        "D2H",
        "DtoM",
        "D2M",
        "FromSymbol",
        "DeviceToHost",
        "DEVICE_TO_HOST",
    ]) {
        Read
    } else {
        Copy
    }
}
