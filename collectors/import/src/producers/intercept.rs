//! The Intercept Layer for OpenCL Applications. Calls are on rows with a thread's id. Work is on
//! row `QUEUE.1`; timed in stages, on `COUNT.QUEUE`; or, if listed by kernel, on a row of its name.

use std::sync::Arc;

use foldhash::HashMap;
use lanescope_trace::timeline::{CommandKind, TrackId, TrackKind};

use super::converter::{Converter, Queue};
use crate::builder::Builder;
use crate::calls;
use crate::slices::{Row, Slice, Slices};

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Whole,
    Queued,
    Submitted,
    Execution,
}

/// What a slice's name says.
#[derive(Clone)]
struct ParsedName {
    stage: Stage,
    kind: CommandKind,
    name: Arc<str>,
    detail: Option<Arc<str>>,
    bytes: u64,
    blocking: bool,
}

pub fn is_producer(file: &Slices) -> bool {
    let is_typical = |slice: &Slice| {
        slice.category.is_none()
            && (slice.name.starts_with("clEnqueue")
                || slice.name.ends_with(" (Execution)")
                || slice.name.contains(" GWS[ "))
    };
    file.intercept_start.is_some()
        || file.rows.iter().any(is_queue)
        || file.slices.iter().any(is_typical)
}

fn is_queue(row: &Row) -> bool {
    row.name.as_ref().is_some_and(|name| name.starts_with("IOQ") || name.starts_with("OOQ"))
}

pub fn add(converter: &mut Converter) {
    let file = converter.file;
    let is_thread = |row: &Row| !is_queue(row) && row.tid.parse::<u64>().is_ok();
    let threads: Vec<_> = file.rows.iter().map(is_thread).collect();
    let queues: Vec<_> = file.rows.iter().filter(|row| is_queue(row)).collect();
    let (calls, work): (Vec<_>, Vec<_>) = file
        .slices
        .iter()
        .partition(|slice| threads[slice.row] && stage(&slice.name).1 == Stage::Whole);

    let mut known = HashMap::default();
    for slice in calls {
        let ParsedName { kind, name, detail, bytes, blocking, .. } = known
            .entry(&*slice.name)
            .or_insert_with(|| function(&slice.name, converter.out))
            .clone();
        let mut call = converter.call(slice, kind);
        call.name = name;
        call.detail = detail;
        call.bytes = bytes;
        call.blocking |= blocking;
        converter.add_call(slice, call);
    }
    let mut known = HashMap::default();
    let mut queued = HashMap::default();
    for slice in work {
        let ParsedName { stage, kind, name, detail, bytes, .. } = known
            .entry(&*slice.name)
            .or_insert_with(|| command(&slice.name, converter.out))
            .clone();
        let key = (slice.row, slice.link);
        match stage {
            Stage::Queued => _ = queued.insert(key, file.span(slice).start),
            Stage::Submitted => {}
            Stage::Whole | Stage::Execution => {
                let queue = queue(converter, slice, stage, &queues);
                let mut run = converter.run(slice, kind, queue);
                run.name = name;
                run.detail = detail;
                run.bytes = bytes;
                run.queued = queued.remove(&key);
                converter.add_run(slice, run);
            }
        }
    }
}

/// Such as `clEnqueueReadBuffer( blocking )` or `clEnqueueMapBuffer( RW; 4096 bytes )`.
fn function(text: &str, out: &mut Builder) -> ParsedName {
    let tagged = text.strip_suffix(" )").and_then(|rest| rest.split_once("( "));
    let (name, tag) = tagged.unwrap_or((text, ""));
    let kind = calls::kind(text);
    let mut parts = tag.split("; ");
    let is_launch = kind == CommandKind::Launch && !tag.is_empty();
    ParsedName {
        stage: Stage::Whole,
        kind,
        name: out.shared(if is_launch { tag } else { name }),
        detail: (!is_launch && !tag.is_empty()).then(|| out.shared(tag)),
        blocking: !is_launch && parts.clone().any(|part| part == "blocking"),
        bytes: parts.find_map(|part| part.strip_suffix(" bytes")?.parse().ok()).unwrap_or(0),
    }
}

fn stage(text: &str) -> (&str, Stage) {
    let stages = [
        (" (Queued)", Stage::Queued),
        (" (Submitted)", Stage::Submitted),
        (" (Execution)", Stage::Execution),
    ];
    let staged = stages.into_iter().find_map(|(end, stage)| Some((text.strip_suffix(end)?, stage)));
    staged.unwrap_or((text, Stage::Whole))
}

/// A function, or a kernel such as `Xgemm$0001_A1B2 SIMD8 GWS[ 256 x 512 ] (Execution)`.
fn command(text: &str, out: &mut Builder) -> ParsedName {
    let (text, stage) = stage(text);
    if text.starts_with("clEnqueue") {
        return ParsedName { stage, ..function(text, out) };
    }
    let (name, rest) = text.split_at(text.find([' ', '$']).unwrap_or(text.len()));
    ParsedName {
        stage,
        kind: CommandKind::Launch,
        name: out.shared(name),
        detail: (!rest.is_empty()).then(|| out.shared(rest.trim())),
        bytes: 0,
        blocking: false,
    }
}

fn queue(converter: &mut Converter, slice: &Slice, stage: Stage, queues: &[&Row]) -> TrackId {
    converter.queue(slice, |row| {
        let number = match (row.tid.split_once('.'), stage) {
            (Some((_, number)), Stage::Execution) | (Some((number, _)), _) => number,
            (None, Stage::Execution) if row.tid.parse::<u64>().is_ok() => "0",
            (None, _) => row.tid.trim_start_matches('-'),
        };
        let number = number.parse::<u32>().ok();
        let own: Vec<_> = queues.iter().filter(|queue| queue.pid == row.pid).collect();
        let numbered = own.iter().find(|queue| match number {
            Some(number) => {
                *queue.tid == *format!("{number}.1")
                    || (stage == Stage::Whole && queue.tid == row.tid)
            }
            None => own.len() == 1,
        });
        let title = numbered.or(own.first()).map(|queue| queue.title()).unwrap_or_default();
        let is_one_device = own.iter().all(|queue| device(&queue.title()) == device(&title));
        let is_unordered = numbered.map_or(number.is_none(), |_| title.starts_with("OOQ"));
        Queue {
            kind: if is_unordered { TrackKind::UnorderedQueue } else { TrackKind::Queue },
            name: number.map_or("queues".to_owned(), |number| format!("queue {number}")),
            device: device(&title)
                .filter(|_| numbered.is_some() || is_one_device)
                .unwrap_or("device".to_owned()),
        }
    })
}

/// From `IOQ 0x5561.0.1 NAME (CL_DEVICE_TYPE_CPU)`, where `0.1` is its platform and its index.
fn device(title: &str) -> Option<String> {
    let mut parts = title.splitn(3, ' ').skip(1);
    let handle = parts.next()?;
    let name = parts.next()?;
    let name = name.split(" (CL_DEVICE_TYPE").next()?;
    Some(handle.split_once('.').map_or(name.to_owned(), |(_, index)| format!("{name} ({index})")))
}
