//! Hooks for making kernels and setting their arguments.

use std::ffi::c_char;
use std::ptr::null_mut;

use crate::interceptor::cl::{self, Handle, Opaque, SUCCESS, Status};
use crate::interceptor::command::{create, note_refusal};
use crate::interceptor::dispatch::NEXT;
use crate::interceptor::state::kernels::{ArgumentValue, Kernel};
use crate::interceptor::state::process::process;

const NAME: u32 = 0x1190;
const ARGUMENTS: u32 = 0x1191;
const PROGRAM: u32 = 0x1194;
const ADDRESS_SPACE: u32 = 0x1196;
const ACCESS: u32 = 0x1197;
const QUALIFIERS: u32 = 0x1199;
const CONSTANT: u64 = 0x119d;
const READ_ONLY: u64 = 0x11a0;
const CONST: u64 = 1;

/// Many drivers keep signatures only under `-cl-kernel-arg-info`, and otherwise give no answer.
unsafe fn is_read_only(kernel: Handle, index: u32) -> bool {
    let query = |name, bytes| {
        let mut answer = [0; 8];
        cl::clGetKernelArgInfo(kernel, index, name, bytes, answer.as_mut_ptr(), null_mut());
        u64::from_le_bytes(answer)
    };
    query(QUALIFIERS, 8) & CONST != 0
        || query(ADDRESS_SPACE, 4) == CONSTANT
        || query(ACCESS, 4) == READ_ONLY
}

unsafe fn created(handle: Handle) -> Handle {
    if handle != 0 {
        let name = cl::query_text(cl::clGetKernelInfo, handle, NAME);
        let program = cl::query(cl::clGetKernelInfo, handle, PROGRAM);
        // A loader for OpenCL 1.1 has no such entry.
        let can_ask = NEXT.wait()[101] != 0;
        let count = if can_ask { cl::query(cl::clGetKernelInfo, handle, ARGUMENTS) } else { 0 };
        let read_only = (0..count).map(|index| is_read_only(handle, index)).collect();
        let kernel = Kernel { name, program, arguments: Vec::new(), read_only };
        process().kernels.insert(handle, kernel);
    }
    handle
}

fn note_argument(
    kernel: Handle,
    index: u32,
    status: Status,
    value: impl FnOnce() -> ArgumentValue,
) -> Status {
    if let Some(kernel) = process().kernels.get_mut(&kernel).filter(|_| status == SUCCESS) {
        let count = kernel.arguments.len().max(index as usize + 1);
        kernel.arguments.resize(count, ArgumentValue::Unknown);
        kernel.arguments[index as usize] = value();
    }
    status
}

hooks! {
    34 fn clCreateKernel(program: Handle, name: *const c_char, status: *mut Status) -> Handle, |_| {
        let forward = |status| next::clCreateKernel(program, name, status);
        created(create("clCreateKernel", status, forward, || format!("the kernel `{}`", cl::text(name))))
    }
    35 fn clCreateKernelsInProgram(program: Handle, room: u32, kernels: *mut Handle, wanted: *mut u32) -> Status, |_| {
        let mut own = 0;
        let count = if wanted.is_null() { &raw mut own } else { wanted };
        let status = next::clCreateKernelsInProgram(program, room, kernels, count);
        if status == SUCCESS {
            for &kernel in cl::slice(kernels, room.min(*count) as usize) {
                created(kernel);
            }
        }
        status
    }
    137 fn clCloneKernel(original: Handle, status: Opaque) -> Handle, |forward| {
        let clone = forward();
        let mut process = process();
        if let Some(kernel) = process.kernels.get(&original).cloned().filter(|_| clone != 0) {
            process.kernels.insert(clone, kernel);
        }
        clone
    }
    38 fn clSetKernelArg(kernel: Handle, index: u32, size: usize, value: *const u8) -> Status, |forward| {
        let status = note_refusal("clSetKernelArg", forward(), || {
            let name = process().kernels.get(&kernel).map_or(String::new(), |own| format!(" of `{}`", own.name));
            format!("argument {index}{name}, with a size of {size}")
        });
        note_argument(kernel, index, status, || {
            if value.is_null() { ArgumentValue::Size(size) } else { ArgumentValue::Bytes(cl::slice(value, size).to_vec()) }
        })
    }
    134 fn clSetKernelArgSVMPointer(kernel: Handle, index: u32, address: Opaque) -> Status, |forward| {
        note_argument(kernel, index, forward(), || if address == 0 { ArgumentValue::Size(0) } else { ArgumentValue::Shared(address) })
    }
}
