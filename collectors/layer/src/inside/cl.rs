//! OpenCL's types and constants, and the calls that the layer makes but does not hook.

use std::ptr::null_mut;

pub use crate::protocol::Handle;

pub type Status = i32;
/// A pointer that is only passed on or compared.
pub type Opaque = usize;

pub const SUCCESS: Status = 0;
pub const INVALID_VALUE: Status = -30;
pub const EXECUTION_STATUS: u32 = 0x11d3;
pub const COMPLETE: Status = 0;

const PLATFORM_NAME: u32 = 0x902;
const DEVICE_NAME: u32 = 0x102b;
const DEVICE_PLATFORM: u32 = 0x1031;

driver! {
    1 fn clGetPlatformInfo(platform: Handle, name: u32, room: usize, out: *mut u8, size: *mut usize) -> Status;
    3 fn clGetDeviceInfo(device: Handle, name: u32, room: usize, out: *mut u8, size: *mut usize) -> Status;
    18 fn clReleaseMemObject(memory: Handle) -> Status;
    20 fn clGetMemObjectInfo(memory: Handle, name: u32, room: usize, out: *mut u8, size: *mut usize) -> Status;
    21 fn clGetImageInfo(image: Handle, name: u32, room: usize, out: *mut u8, size: *mut usize) -> Status;
    25 fn clGetSamplerInfo(sampler: Handle, name: u32, room: usize, out: *mut u8, size: *mut usize) -> Status;
    39 fn clGetKernelInfo(kernel: Handle, name: u32, room: usize, out: *mut u8, size: *mut usize) -> Status;
    43 fn clRetainEvent(event: Handle) -> Status;
    44 fn clReleaseEvent(event: Handle) -> Status;
    83 fn clSetMemObjectDestructorCallback(memory: Handle, callback: extern "C" fn(Handle, Opaque), data: Opaque) -> Status;
    101 fn clGetKernelArgInfo(kernel: Handle, index: u32, name: u32, room: usize, out: *mut u8, size: *mut usize) -> Status;
}

/// Any `clGet…Info`.
pub type Query = unsafe fn(Handle, u32, usize, *mut u8, *mut usize) -> Status;

/// An answer of fixed size; zero if there is none.
pub unsafe fn ask<T: Default>(query: Query, object: Handle, name: u32) -> T {
    let mut value = T::default();
    query(object, name, size_of::<T>(), (&raw mut value).cast(), null_mut());
    value
}

/// An answer of any length; empty if there is none.
pub unsafe fn ask_list<T: Default + Clone>(query: Query, object: Handle, name: u32) -> Vec<T> {
    let mut size = 0;
    query(object, name, 0, null_mut(), &mut size);
    let mut list = vec![T::default(); size / size_of::<T>()];
    if query(object, name, size_of_val(&list[..]), list.as_mut_ptr().cast(), null_mut()) != SUCCESS
    {
        list.clear();
    }
    list
}

pub unsafe fn ask_text(query: Query, object: Handle, name: u32) -> String {
    String::from_utf8_lossy(&ask_list(query, object, name)).trim_end_matches('\0').to_owned()
}

/// Answers a query as a driver would.
pub unsafe fn answer(value: &[u8], room: usize, out: *mut u8, size: *mut usize) -> Status {
    if !out.is_null() {
        if room < value.len() {
            return INVALID_VALUE;
        }
        out.copy_from_nonoverlapping(value.as_ptr(), value.len());
    }
    set(size, value.len());
    SUCCESS
}

/// Fills in a result that the caller may not want.
pub unsafe fn set<T>(out: *mut T, value: T) {
    if !out.is_null() {
        out.write_unaligned(value);
    }
}

/// Empty for a null pointer, which is the driver's to refuse.
pub unsafe fn slice<'a, T>(first: *const T, count: usize) -> &'a [T] {
    if first.is_null() { &[] } else { std::slice::from_raw_parts(first, count) }
}

pub unsafe fn text(first: *const std::ffi::c_char) -> String {
    if first.is_null() {
        return String::new();
    }
    std::ffi::CStr::from_ptr(first).to_string_lossy().into_owned()
}

/// A wait list's count and pointer, which must be null if it is empty.
pub fn wait_list(events: &[Handle]) -> (u32, *const Handle) {
    (events.len() as u32, if events.is_empty() { std::ptr::null() } else { events.as_ptr() })
}

pub unsafe fn device_name(device: Handle) -> String {
    let platform = ask(clGetDeviceInfo, device, DEVICE_PLATFORM);
    let platform = ask_text(clGetPlatformInfo, platform, PLATFORM_NAME);
    format!("{} ({platform})", ask_text(clGetDeviceInfo, device, DEVICE_NAME).trim())
}
