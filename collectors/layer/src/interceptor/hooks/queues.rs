//! Hooks for queues, events and waits. Every queue gets profiling, which is hidden from an
//! application that did not ask for it.

use std::ffi::c_char;

use crate::interceptor::cl::{
    self, Handle, Opaque, QUEUE_PROPERTIES as PROPERTIES, SUCCESS, Status,
};
use crate::interceptor::command::{self, enqueue, host_call, log_finished, register_queue};
use crate::interceptor::state::process::process;
use crate::interceptor::transfer_hashes::{
    check_pending_writes, hash_finished_reads, note_callback, note_untracked_read,
};
use crate::protocol::{Call, Record};

const PROPERTIES_ARRAY: u32 = 0x1098;
const PROFILING: u64 = 2;
const ON_DEVICE: u64 = 4;
const EVENT_QUEUE: u32 = 0x11d0;
const PROFILING_INFO_NOT_AVAILABLE: Status = -7;

/// Tries to make a queue with profiling, and otherwise makes the one that the application asked for.
unsafe fn create(
    flags: u64,
    original_properties: Vec<u64>,
    with_flags: impl FnOnce(u64) -> Handle,
    forward: impl FnOnce() -> Handle,
) -> Handle {
    match if flags & (PROFILING | ON_DEVICE) == 0 { with_flags(flags | PROFILING) } else { 0 } {
        0 => register_queue(forward(), None),
        queue => register_queue(queue, Some(original_properties)),
    }
}

fn original_properties_of(queue: Handle) -> Option<Vec<u64>> {
    process().queues.get(&queue)?.original_properties.clone()
}

hooks! {
    9 fn clCreateCommandQueue(context: Handle, device: Handle, flags: u64, status: *mut Status) -> Handle, |_| {
        let with_flags = |flags, status| next::clCreateCommandQueue(context, device, flags, status);
        let plain = || command::create("clCreateCommandQueue", status, |status| with_flags(flags, status), String::new);
        create(flags, Vec::new(), |flags| with_flags(flags, status), plain)
    }
    123 fn clCreateCommandQueueWithProperties(context: Handle, device: Handle, list: *const u64, status: *mut Status) -> Handle, |_| {
        let length = (0..).step_by(2).find(|&at| list.is_null() || *list.add(at) == 0).unwrap_or(0);
        let original_properties = cl::slice(list, length + 1);
        let (flags, others): (Vec<_>, Vec<_>) =
            original_properties.chunks_exact(2).partition(|pair| pair[0] == PROPERTIES.into());
        let with_flags = |flags| {
            let list = [&others.concat()[..], &[PROPERTIES.into(), flags, 0]].concat();
            next::clCreateCommandQueueWithProperties(context, device, list.as_ptr(), status)
        };
        let forward = |status| next::clCreateCommandQueueWithProperties(context, device, list, status);
        let plain = || command::create("clCreateCommandQueueWithProperties", status, forward, String::new);
        create(flags.first().map_or(0, |pair| pair[1]), original_properties.to_vec(), with_flags, plain)
    }
    11 fn clReleaseCommandQueue(queue: Handle) -> Status, |forward| {
        log_finished(queue);
        forward()
    }
    12 fn clGetCommandQueueInfo(queue: Handle, name: u32, room: usize, out: *mut u8, size: *mut usize) -> Status, |forward| {
        let words = match (name, original_properties_of(queue)) {
            (PROPERTIES, Some(_)) => vec![cl::query::<u64>(next::clGetCommandQueueInfo, queue, name) & !PROFILING],
            // An older driver does not know this query.
            (PROPERTIES_ARRAY, Some(original_properties))
                if next::clGetCommandQueueInfo(queue, name, 0, std::ptr::null_mut(), &mut 0) == SUCCESS => original_properties,
            _ => return forward(),
        };
        cl::answer(&words.into_iter().flat_map(u64::to_ne_bytes).collect::<Vec<_>>(), room, out, size)
    }
    45 fn clGetEventProfilingInfo(event: Handle, name: u32, room: usize, out: *mut u8, size: *mut usize) -> Status, |forward| {
        check_pending_writes();
        let queue = cl::query(next::clGetEventInfo, event, EVENT_QUEUE);
        if original_properties_of(queue).is_some() { PROFILING_INFO_NOT_AVAILABLE } else { forward() }
    }
    42 fn clGetEventInfo(event: Handle, name: u32, room: usize, out: *mut u8, size: *mut usize) -> Status, |forward| {
        if name == cl::EXECUTION_STATUS {
            check_pending_writes();
        }
        let status = forward();
        let answer = (status == SUCCESS && name == cl::EXECUTION_STATUS && !out.is_null())
            .then(|| out.cast::<Status>().read_unaligned());
        if answer == Some(cl::COMPLETE) {
            process().log.append(&Record::Watched { event });
            hash_finished_reads();
        }
        status
    }
    81 fn clSetEventCallback(event: Handle, moment: Status, callback: Opaque, data: Opaque) -> Status, |forward| {
        note_callback();
        if moment == cl::COMPLETE {
            process().log.append(&Record::Watched { event });
        }
        forward()
    }
    41 fn clWaitForEvents(count: u32, list: *const Handle) -> Status, |forward| {
        host_call(Call { blocking: true, ..Call::new("wait", "clWaitForEvents") }.on(0, count, list), forward)
    }
    47 fn clFinish(queue: Handle) -> Status, |forward| {
        host_call(Call { queue, blocking: true, ..Call::new("wait", "clFinish") }, forward)
    }
    84 fn clCreateUserEvent(context: Handle, status: *mut Status) -> Handle, |forward| {
        let event = forward();
        let mut process = process();
        process.log.append(&Record::UserEvent { event });
        process.unset_events.extend((event != 0).then_some(event));
        event
    }
    85 fn clSetUserEventStatus(event: Handle, status: Status) -> Status, |forward| {
        let call = Call { waits: vec![event], ..Call::new("signal", "clSetUserEventStatus") };
        let outcome = host_call(call, forward);
        if outcome == SUCCESS {
            process().unset_events.remove(&event);
        }
        outcome
    }
    62 fn clEnqueueMarker(queue: Handle, event: *mut Handle) -> Status, |forward| {
        let call = Call { queue, ..Call::new("marker", "clEnqueueMarker") };
        // Here a null event is a mistake, which the application must hear of.
        if event.is_null() { host_call(call, forward) } else { enqueue(call, event, |_| forward()) }
    }
    63 fn clEnqueueWaitForEvents(queue: Handle, count: u32, list: *const Handle) -> Status, |forward| {
        host_call(Call::new("barrier", "clEnqueueWaitForEvents").on(queue, count, list), forward)
    }
    64 fn clEnqueueBarrier(queue: Handle) -> Status, |forward| {
        host_call(Call { queue, ..Call::new("barrier", "clEnqueueBarrier") }, forward)
    }
    107 fn clGetExtensionFunctionAddressForPlatform(platform: Handle, name: *const c_char) -> Opaque, |forward| {
        let address = forward();
        let function = cl::text(name);
        // The loader answers for sharing with OpenGL and EGL, and those calls do come through.
        if address != 0 && function.starts_with("clEnqueue") && !function.contains("GLObjects") {
            process().log.append(&Record::Bypass { function: function.into() });
        }
        address
    }

    commands:
    105 fn clEnqueueMarkerWithWaitList() { Call::new("marker", "") }
    106 fn clEnqueueBarrierWithWaitList() { Call::new("barrier", "") }
    61 fn clEnqueueNativeKernel(function: Opaque, arguments: Opaque, bytes: usize, count: u32, memories: Opaque, places: Opaque) {
        note_untracked_read(0);
        Call::new("other", "")
    }
}
