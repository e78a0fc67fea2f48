//! JAX's profiler, which is XLA's. On a CPU, operations run on the host's threads and carry
//! `hlo_op`; an accelerator is a process named `/device:…`.

use std::cmp::Reverse;

use foldhash::{HashMap, HashSet};
use lanescope_trace::timeline::{CommandKind, TrackKind};

use super::converter::{Converter, Queue};
use crate::calls;
use crate::slices::{Row, Slice, Slices};

/// JAX's own steps. What XLA does for them lies inside, partly on other threads.
const COMPILING: [&str; 4] =
    ["trace_to_jaxpr", "lower_sharding_computation", "lower_parallel_callable", "backend_compile"];

pub fn is_producer(file: &Slices) -> bool {
    file.processes.values().any(|name| name.contains("/host:") || name.contains("/device:"))
        || file.slices.iter().any(|slice| ordinal(slice).is_some())
}

fn ordinal(slice: &Slice) -> Option<u64> {
    slice.rare_args()?.operation_on
}

/// Such as `GPU:0`.
fn device<'a>(file: &'a Slices, row: &Row) -> Option<&'a str> {
    Some(file.processes.get(&row.pid)?.split_once("/device:")?.1)
}

pub fn add(converter: &mut Converter) {
    let file = converter.file;
    let devices: Vec<_> = file.rows.iter().map(|row| device(file, row)).collect();
    let has_accelerator = devices.iter().any(Option::is_some);
    let (on_host, on_devices): (Vec<_>, Vec<_>) =
        file.slices.iter().partition(|slice| devices[slice.row].is_none());
    converter.one_process(on_host.iter().copied());

    // Beside an accelerator, the host's slices with `hlo_op` are only where work was issued.
    let (mut operations, calls): (Vec<_>, Vec<_>) =
        on_host.into_iter().partition(|slice| !has_accelerator && ordinal(slice).is_some());
    for slice in calls {
        let call = converter.call(slice, kind_on_host(&slice.name, has_accelerator));
        converter.add_call(slice, call);
    }
    let mut queues = HashMap::default();
    for (slice, is_leaf) in mark_leaves(&mut operations) {
        let command = match ordinal(slice).filter(|_| is_leaf) {
            None => converter.call(slice, CommandKind::Other),
            Some(ordinal) => {
                let queue = *queues.entry(ordinal).or_insert_with(|| {
                    let name = "operations".to_owned();
                    let device = format!("CPU:{ordinal}");
                    converter
                        .named_queue(slice, Queue { kind: TrackKind::UnorderedQueue, name, device })
                });
                converter.run(slice, CommandKind::Launch, queue)
            }
        };
        converter.out.add(command);
    }
    add_devices(converter, on_devices, &devices);
}

fn kind_on_host(name: &str, has_accelerator: bool) -> CommandKind {
    if COMPILING.iter().any(|step| name.starts_with(step)) {
        CommandKind::Build
    } else if name.starts_with("DevicePut") && !has_accelerator {
        CommandKind::Write
    } else if name.ends_with("Buffer::Await") || name.ends_with("BlockHostUntilReady") {
        CommandKind::Wait
    } else {
        calls::kind_on_host(name)
    }
}

/// Returns each operation, and whether it does its own work. A loop does not: its time is that of
/// the operations in its body, which lie inside it or on other threads.
fn mark_leaves<'a>(operations: &mut [&'a Slice]) -> Vec<(&'a Slice, bool)> {
    operations.sort_by_key(|slice| (slice.row, slice.start, Reverse(slice.duration)));
    let is_leaf = |at: usize| {
        let slice = operations[at];
        let next = operations.get(at + 1);
        let encloses = next.is_some_and(|next| {
            let delay = next.start.abs_diff(slice.start);
            next.row == slice.row
                && delay < slice.duration
                && next.duration <= slice.duration - delay
        });
        !encloses && !matches!(slice.name.split('.').next(), Some("while" | "conditional"))
    };
    (0..operations.len()).map(|at| (operations[at], is_leaf(at))).collect()
}

/// A GPU's work is on its streams, and its other rows repeat that by operation, module or step.
/// A TPU has only such rows, of which `XLA Ops` is the finest.
fn add_devices(converter: &mut Converter, slices: Vec<&Slice>, devices: &[Option<&str>]) {
    let rows = &converter.file.rows;
    let is_named = |row: &Row, start| row.name.as_ref().is_some_and(|name| name.starts_with(start));
    let is_stream = |row: &Row| row.name.is_none() || is_named(row, "Stream");
    let with_streams: HashSet<_> = slices
        .iter()
        .map(|slice| &rows[slice.row])
        .filter(|row| is_stream(row))
        .map(|row| &row.pid)
        .collect();
    let (work, rest): (Vec<_>, Vec<_>) =
        slices.into_iter().partition(|slice| is_stream(&rows[slice.row]));
    let (mut operations, labels): (Vec<_>, Vec<_>) = rest.into_iter().partition(|slice| {
        is_named(&rows[slice.row], "XLA Ops") && !with_streams.contains(&rows[slice.row].pid)
    });
    let marked = |slices: Vec<_>, is_work| slices.into_iter().map(move |slice| (slice, is_work));
    for (slice, is_work) in
        marked(work, true).chain(mark_leaves(&mut operations)).chain(marked(labels, false))
    {
        let device = devices[slice.row].unwrap_or_default();
        if is_work {
            let queue = converter.queue(slice, |row| Queue {
                kind: TrackKind::Queue,
                name: row.title(),
                device: device.to_owned(),
            });
            let mut run = converter.run(slice, kind_on_device(&slice.name), queue);
            run.bytes = bytes(slice).unwrap_or(0);
            converter.add_run(slice, run);
        } else {
            converter.thread(slice, |row| format!("{} of {device}", row.title()));
            let label = converter.call(slice, CommandKind::Other);
            converter.out.add(label);
        }
    }
}

fn kind_on_device(name: &str) -> CommandKind {
    match name {
        _ if name.starts_with("Memcpy") => calls::copy_kind(name),
        _ if name.starts_with("Memset") => CommandKind::Fill,
        _ => CommandKind::Launch,
    }
}

/// From details such as `kind_src:pinned kind_dst:device size:64`.
fn bytes(slice: &Slice) -> Option<u64> {
    let mut words = slice.rare_args()?.detail.as_ref()?.split_whitespace();
    words
        .find_map(|word| word.strip_prefix("size:").or(word.strip_prefix("num_bytes:")))?
        .parse()
        .ok()
}
