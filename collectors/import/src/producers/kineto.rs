//! PyTorch's profiler, Kineto: the category says what a slice is. A file from an unknown producer
//! is read the same way, and so are those that were translated to these terms.

use foldhash::{HashMap, HashSet};
use lanescope_trace::timeline::{Command, CommandId, CommandKind, TrackId, TrackKind};

use super::converter::{Converter, Queue};
use crate::calls;
use crate::slices::{Row, Slice, Slices, category};

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Host,
    Work(CommandKind),
    /// A host's wait, or a stream's, drawn again on the device's row.
    Sync,
    /// A user's label, drawn again around the kernels that it covers.
    Annotation,
}

fn role(slice: &Slice) -> Role {
    match slice.category.as_deref().unwrap_or_default() {
        category::KERNEL | "Kernel" => Role::Work(CommandKind::Launch),
        category::COPY | "Memcpy" => Role::Work(match calls::kind(&slice.name) {
            kind @ (CommandKind::Read | CommandKind::Write) => kind,
            _ => calls::copy_kind(&slice.name),
        }),
        category::FILL | "Memset" => Role::Work(CommandKind::Fill),
        category::MARKER => Role::Work(CommandKind::Marker),
        category::SYNC => Role::Sync,
        "gpu_user_annotation" => Role::Annotation,
        _ => Role::Host,
    }
}

/// Each stream's work by its device's `pid` and its `tid`, with the links of the calls.
type Streams<'a> = HashMap<(&'a str, &'a str), Vec<(u64, CommandId)>>;

pub fn add(converter: &mut Converter) {
    let file = converter.file;
    let with_role = |wanted| file.slices.iter().filter(move |slice| role(slice) == wanted);
    let is_runtime = |slice: &&Slice| {
        matches!(
            slice.category.as_deref(),
            Some("cpu_op" | "cuda_runtime" | "Operator" | "Runtime")
        )
    };
    let hosts: HashSet<_> =
        file.slices.iter().filter(is_runtime).map(|slice| &file.rows[slice.row].pid).collect();
    if hosts.len() == 1 {
        converter.one_process(file.slices.iter().filter(is_runtime));
    }
    for slice in with_role(Role::Host) {
        let is_compiling = slice.name.ends_with("(dynamo_timed)");
        let kind = if is_compiling { CommandKind::Build } else { calls::kind_on_host(&slice.name) };
        let call = converter.call(slice, kind);
        converter.add_call(slice, call);
    }
    // On AMD's devices, only the call says how much a copy moves.
    let sizes: HashMap<_, _> = with_role(Role::Host)
        .filter_map(|call| Some((call.link?, call.rare_args()?.bytes)))
        .collect();
    let mut streams = Streams::default();
    for slice in &file.slices {
        let Role::Work(kind) = role(slice) else { continue };
        let queue = stream(converter, slice);
        let mut run = converter.run(slice, kind, queue);
        if run.bytes == 0 && kind != CommandKind::Launch {
            run.bytes = slice.link.and_then(|link| sizes.get(&link).copied()).unwrap_or(0);
        }
        let id = converter.add_run(slice, run);
        let Row { pid, tid, .. } = converter.row(slice);
        streams.entry((pid, tid)).or_default().extend(slice.link.map(|link| (link, id)));
    }
    streams.values_mut().for_each(|work| work.sort_unstable());
    with_role(Role::Sync).for_each(|slice| sync(converter, slice, &streams));
    for slice in with_role(Role::Annotation) {
        converter.thread(slice, |row| format!("labels of GPU {}, {}", row.pid, row.title()));
        let label = converter.call(slice, CommandKind::Other);
        converter.out.add(label);
    }
}

fn stream(converter: &mut Converter, slice: &Slice) -> TrackId {
    let file = converter.file;
    converter.queue(slice, |row| queue(file, row))
}

/// Newer versions of Kineto draw a wait for a stream on a row of its own, whose `tid` is the
/// stream's plus a million.
fn synchronized_stream(converter: &mut Converter, slice: &Slice, streams: &Streams) -> TrackId {
    let file = converter.file;
    let Row { pid, tid, .. } = converter.row(slice);
    let has_work = streams.contains_key(&(&**pid, &**tid));
    let id = tid.parse::<u64>().ok().and_then(|tid| tid.checked_sub(1_000_000));
    let Some(id) = id.filter(|_| !has_work).map(|id| id.to_string()) else {
        return stream(converter, slice);
    };
    let unnamed = Row { pid: pid.clone(), tid: id.into(), name: None, device: None };
    let own = file.rows.iter().find(|row| (&row.pid, &row.tid) == (pid, &unnamed.tid));
    converter.queue(slice, |_| queue(file, own.unwrap_or(&unnamed)))
}

fn queue(file: &Slices, row: &Row) -> Queue {
    let numbered = || format!("stream {}", row.tid.trim_start_matches("stream "));
    Queue {
        kind: TrackKind::Queue,
        name: row.name.clone().unwrap_or_else(numbered),
        device: row.device.clone().unwrap_or_else(|| device(file, &row.pid)),
    }
}

fn device(file: &Slices, pid: &str) -> String {
    match file.devices.get(pid).filter(|name| !name.is_empty()) {
        Some(name) => format!("{name} (GPU {pid})"),
        None => format!("GPU {pid}"),
    }
}

/// Notes what a synchronising call waited for. Links rise with time, so an event stands for the
/// last work that its stream was given before the call that recorded the event.
fn sync(converter: &mut Converter, slice: &Slice, streams: &Streams) {
    let Some(id) = converter.call_of(slice) else {
        return converter.out.leave_out("waits without a call");
    };
    let pid = &*converter.row(slice).pid;
    let awaited =
        slice.rare_args().and_then(|rare_args| rare_args.awaits).and_then(|(stream, recorded)| {
            let stream = stream.to_string();
            let work = streams.get(&(pid, &*stream))?;
            work[..work.partition_point(|&(link, _)| link < recorded)].last().map(|&(_, id)| id)
        });
    let holds_stream = &*slice.name == "Stream Wait Event";
    let queue = match &*slice.name {
        "Stream Sync" => Some(synchronized_stream(converter, slice, streams)),
        _ => holds_stream.then(|| stream(converter, slice)),
    };
    let Command { kind, waits, queue: waiting, run: None, .. } = converter.out.command(id) else {
        return;
    };
    *waits = awaited.into_iter().collect();
    *waiting = queue;
    if holds_stream {
        *kind = CommandKind::Barrier;
    }
}
