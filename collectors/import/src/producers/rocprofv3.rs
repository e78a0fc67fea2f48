//! AMD's `rocprofv3`, in Perfetto's format. The category says what a slice is, and `corr_id` ties a
//! call to its work.

use lanescope_trace::timeline::CommandKind;

use crate::builder::Builder;
use crate::calls;
use crate::slices::{Slices, category};

const KERNEL: &str = "kernel_dispatch";
const COPY: &str = "memory_copy";
const CALLS: [&str; 2] = ["hip_api", "hsa_api"];

pub fn is_producer(file: &Slices) -> bool {
    let mut categories = file.slices.iter().filter_map(|slice| slice.category.as_deref());
    categories.any(|name| name == KERNEL || name == COPY || CALLS.contains(&name))
}

pub fn translate(file: &mut Slices, out: &mut Builder) {
    let mut slices = std::mem::take(&mut file.slices);
    for slice in &mut slices {
        // Where two slices of a track overlap, each was paired with the other's end.
        slice.duration = slice.number("delta_ns").unwrap_or(slice.duration);
        let (kind, agent) = match slice.category.as_deref().unwrap_or_default() {
            KERNEL => (category::KERNEL, "agent"),
            COPY if calls::copy_kind(&slice.name) == CommandKind::Write => {
                (category::COPY, "dst_agent")
            }
            COPY => (category::COPY, "src_agent"),
            other => {
                slice.link = slice.number("corr_id").filter(|_| CALLS.contains(&other));
                continue;
            }
        };
        let device = match slice.arguments.get(agent) {
            Some(number) if number.parse::<u64>().is_ok() => format!("Agent-{number}"),
            name => name.unwrap_or("GPU").to_owned(),
        };
        let row = &file.rows[slice.row];
        let (pid, name) = (row.pid.clone(), row.title());
        let stream = name.strip_prefix("STREAM [").map(|id| id.trim_matches(['"', ' ', ']']));
        let name = stream.map_or_else(|| name.clone(), |id| format!("stream {id}"));
        slice.row = file.queue(pid, &name, &device);
        slice.category = Some(out.shared(kind));
        slice.link = slice.number("corr_id");
        slice.name =
            out.shared(slice.name.trim_end_matches(" [clone .kd]").trim_end_matches(".kd"));
        if let Some(bytes) = slice.number("copy_bytes") {
            slice.rare_args_mut().bytes = bytes;
        }
        if let Some((items, group)) =
            slice.number::<u64>("grid_size").zip(slice.number::<u64>("workgroup_size"))
        {
            let sizes = out.shared(&format!("{items} items in groups of {group}"));
            slice.rare_args_mut().detail = Some(sizes);
        }
    }
    file.slices = slices;
}
