//! Logs a command around its call, and later its times on the device.
//!
//! Times are collected from finished events during the application's own calls. That takes no
//! wait, no thread and no callback.

use std::collections::hash_map::Entry;

use super::cl::{self, COMPLETE, EXECUTION_STATUS, Handle, SUCCESS, Status};
use super::state::process::process;
use super::state::queues::{PendingCommand, Queue};
use super::system::now;
use super::transfer_hashes::{check_pending_writes, hash_finished_reads};
use crate::protocol::{Call, Note, Record};

const OUT_OF_ORDER: u64 = 1;
const QUEUED: u32 = 0x1280;
const STARTED: u32 = 0x1282;
const ENDED: u32 = 0x1283;

impl Call {
    pub(super) fn new(kind: &'static str, name: &'static str) -> Self {
        Self { kind: kind.into(), name: name.into(), ..Self::default() }
    }

    pub(super) unsafe fn on(self, queue: Handle, count: u32, waits: *const Handle) -> Self {
        Self { queue, waits: cl::slice(waits, count as usize).to_vec(), ..self }
    }
}

/// Logs a queue, and returns it. `original_properties` is as in [`Queue`].
pub unsafe fn register_queue(queue: Handle, original_properties: Option<Vec<u64>>) -> Handle {
    if queue != 0 {
        let device = cl::query(cl::clGetCommandQueueInfo, queue, cl::QUEUE_DEVICE);
        let flags: u64 = cl::query(cl::clGetCommandQueueInfo, queue, cl::QUEUE_PROPERTIES);
        let device_name = if device == 0 { "".into() } else { cl::device_name(device).into() };
        let unordered = flags & OUT_OF_ORDER != 0;
        let mut process = process();
        process.log.append(&Record::Queue { queue, device, device_name, unordered });
        process.queues.insert(queue, Queue { device, original_properties });
    }
    queue
}

/// The call is logged before it is made, in case it never returns.
pub unsafe fn begin(call: Call) -> u32 {
    if call.blocking && call.kind != "build" {
        check_pending_writes();
    }
    let queue = call.queue;
    let mut locked = process();
    if queue != 0 && !locked.queues.contains_key(&queue) {
        drop(locked);
        register_queue(queue, None);
        locked = process();
    }
    locked.log_call(now(), call)
}

pub fn end(command: u32, status: Status, event: Handle) {
    let time = now();
    process().log.append(&Record::Returned { command, time, status, event });
}

/// Logs a call that is otherwise left out, if the driver has refused it. `detail` words its arguments.
pub fn note_refusal(
    function: &'static str,
    status: Status,
    detail: impl FnOnce() -> String,
) -> Status {
    if status != SUCCESS {
        let text = detail().into();
        let command = process().log_call(now(), Call::new("other", function));
        end(command, status, 0);
        process().log.append(&Note::Detail { command, text });
    }
    status
}

/// The same for a call that makes an object. `forward` is given a place for the status, whether or not the
/// application `wanted` one.
pub unsafe fn create(
    function: &'static str,
    wanted: *mut Status,
    forward: impl FnOnce(*mut Status) -> Handle,
    detail: impl FnOnce() -> String,
) -> Handle {
    let mut status = SUCCESS;
    let handle = forward(&mut status);
    cl::set(wanted, note_refusal(function, status, detail));
    handle
}

/// Logs and forwards a call that has no event.
pub unsafe fn host_call(call: Call, forward: impl FnOnce() -> Status) -> Status {
    host_call_with(call, None, forward)
}

/// The same, with a hash of what it is given.
pub unsafe fn host_call_with(
    call: Call,
    hash: Option<u64>,
    forward: impl FnOnce() -> Status,
) -> Status {
    let command = begin(call);
    hash.into_iter().for_each(|hash| process().log.append(&Record::Hashed { command, hash }));
    let status = forward();
    end(command, status, 0);
    log_all_finished();
    status
}

/// Logs and forwards an enqueue. `forward` is given a place for the event, whether
/// or not the application `wanted` one.
pub unsafe fn enqueue(
    call: Call,
    wanted: *mut Handle,
    forward: impl FnOnce(*mut Handle) -> Status,
) -> Status {
    enqueue_then(call, wanted, forward, |_, _| {})
}

/// As [`enqueue`]. If the driver accepts the command, `accepted` is given its number and its event.
pub unsafe fn enqueue_then(
    call: Call,
    wanted: *mut Handle,
    forward: impl FnOnce(*mut Handle) -> Status,
    accepted: impl FnOnce(u32, Handle),
) -> Status {
    let queue = call.queue;
    let blocking = call.blocking;
    let mut own = 0;
    let place = if wanted.is_null() { &raw mut own } else { wanted };
    let command = begin(call);
    let status = forward(place);
    let event = if status == SUCCESS { *place } else { 0 };
    end(command, status, if wanted.is_null() { 0 } else { event });
    if event != 0 {
        accepted(command, event);
    }
    if event != 0 && (wanted.is_null() || cl::clRetainEvent(event) == SUCCESS) {
        process().pending.entry(queue).or_default().push_back(PendingCommand {
            command,
            event,
            _target: None,
        });
    }
    if blocking {
        log_all_finished()
    } else {
        log_finished(queue)
    }
    status
}

/// Logs the times of the queue's finished commands. It stops at the first unfinished one, so that a
/// call's cost does not grow with the backlog.
pub unsafe fn log_finished(queue: Handle) {
    while let Some(pending) = take_oldest(queue) {
        if !log_if_finished(&pending) {
            return process().pending.entry(queue).or_default().push_front(pending);
        }
        cl::clReleaseEvent(pending.event);
    }
}

unsafe fn log_all_finished() {
    hash_finished_reads();
    let queues: Vec<_> = process().pending.keys().copied().collect();
    queues.into_iter().for_each(|queue| log_finished(queue));
}

/// Releases nothing: the driver may be shutting down, or still writing to a capture.
pub fn log_finished_at_exit() {
    let all = std::mem::take(&mut process().pending);
    for pending in all.values().flatten() {
        // SAFETY: the layer holds a reference to the event.
        unsafe { log_if_finished(pending) };
    }
    std::mem::forget(all);
}

fn take_oldest(queue: Handle) -> Option<PendingCommand> {
    let mut process = process();
    let Entry::Occupied(mut entry) = process.pending.entry(queue) else { return None };
    if entry.get().len() == 1 { entry.remove().pop_front() } else { entry.get_mut().pop_front() }
}

unsafe fn log_if_finished(&PendingCommand { command, event, .. }: &PendingCommand) -> bool {
    let time = |name| cl::query(cl::clGetEventProfilingInfo, event, name);
    let record = match cl::query(cl::clGetEventInfo, event, EXECUTION_STATUS) {
        COMPLETE => Record::Ran {
            command,
            queued: time(QUEUED),
            started: time(STARTED),
            ended: time(ENDED),
        },
        status @ ..COMPLETE => Record::Aborted { command, status },
        _ => return false,
    };
    process().log.append(&record);
    true
}
