//! AMD's `rocprof`. Its processes are only sections, such as `CPU HIP API`, `COPY` and `GPU0`. The
//! true process and the exact times are among each slice's arguments.

use foldhash::HashMap;

use super::arrows;
use crate::builder::Builder;
use crate::slices::{Slice, Slices, category};

#[derive(Clone, PartialEq)]
enum Section {
    Host,
    Copies,
    /// With the GPU's number.
    Gpu(String),
}

pub fn is_producer(file: &Slices) -> bool {
    file.processes.values().any(|name| name == "COPY")
        && file.slices.iter().any(|slice| slice.arguments.get("BeginNs").is_some())
}

fn section(name: &str) -> Section {
    match name.strip_prefix("GPU") {
        Some(number) => Section::Gpu(number.trim_start_matches(" Barriers").to_owned()),
        None if name == "COPY" => Section::Copies,
        None => Section::Host,
    }
}

pub fn translate(file: &mut Slices, out: &mut Builder) {
    let names = std::mem::take(&mut file.processes);
    let sections: Vec<_> =
        file.rows.iter().map(|row| section(names.get(&row.pid).map_or("", |name| name))).collect();
    let is_device: Vec<_> = sections.iter().map(|section| *section != Section::Host).collect();
    arrows::link(file, &is_device);
    let mut slices = std::mem::take(&mut file.slices);
    use_exact_times(&mut slices);
    let sizes: HashMap<_, _> =
        slices.iter().filter_map(|call| Some((call.link?, bytes(call)?))).collect();
    for slice in &mut slices {
        let pid = out.shared(slice.arguments.get("pid").unwrap_or("0"));
        let lane = file.rows[slice.row].tid.clone();
        let given = slice.arguments.get("dev-id").or(slice.arguments.get("gpu-id"));
        let (queue, gpu) = match &sections[slice.row] {
            Section::Host => {
                slice.row = file.row(pid, lane);
                continue;
            }
            Section::Copies => ("copies".to_owned(), given.unwrap_or("0")),
            // Without a trace of HIP, the row is that of the thread that dispatched the kernel.
            Section::Gpu(number) => match slice.arguments.get("KernelName") {
                Some(_) => {
                    (format!("queue {}", slice.arguments.get("queue-id").unwrap_or("0")), &**number)
                }
                None => (format!("stream {lane}"), &**number),
            },
        };
        let kind = match (&sections[slice.row], &*slice.name) {
            (_, "<barrier packet>" | "Marker") => category::MARKER,
            (Section::Copies, name) if name.contains("Fill") => category::FILL,
            (Section::Copies, _) => category::COPY,
            _ => category::KERNEL,
        };
        slice.row = file.queue(pid, &queue, &format!("GPU{gpu}"));
        slice.category = Some(out.shared(kind));
        if let Some(&bytes) = slice.link.and_then(|link| sizes.get(&link)) {
            slice.rare_args_mut().bytes = bytes;
        }
    }
    file.slices = slices;
}

/// `ts` and `dur` are cut to whole microseconds, and `ts` may count from another start.
fn use_exact_times(slices: &mut [Slice]) {
    let times = |slice: &Slice| slice.number::<i64>("BeginNs").zip(slice.number::<i64>("EndNs"));
    let have_times = slices.iter().all(|slice| times(slice).is_some());
    for slice in slices {
        let Some((start, end)) = times(slice) else { continue };
        slice.start = if have_times { start } else { slice.start };
        slice.duration = if start <= end { end.abs_diff(start) } else { slice.duration };
    }
}

/// From a call's `( dst(0x10) src(0x20) sizeBytes(4096) kind(1))`.
fn bytes(call: &Slice) -> Option<u64> {
    call.arguments.get("args")?.split_once("sizeBytes(")?.1.split_once(')')?.0.parse().ok()
}
