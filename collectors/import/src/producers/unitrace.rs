//! Intel's `unitrace`. A process is named like `RANK 1 HOST<node>`, and each device that it uses is
//! another, like `RANK 1 DEVICE<node>[Name] 0:3:0:0 #0`, whose slices have the category `gpu_op`.

use lanescope_trace::timeline::CommandKind;

use super::arrows;
use crate::builder::Builder;
use crate::calls;
use crate::slices::{Slices, category};

pub fn is_producer(file: &Slices) -> bool {
    file.processes.values().any(|name| name.contains("HOST<") || name.contains("DEVICE<"))
}

pub fn translate(file: &mut Slices, out: &mut Builder) {
    // For each row of a device: the host's `pid`, and the device's name.
    let owners: Vec<_> = (file.rows.iter())
        .map(|row| {
            let (rank, rest) = file.processes.get(&row.pid)?.split_once("DEVICE<")?;
            let (node, device) = rest.split_once('>')?;
            let host = format!("{rank}HOST<{node}>");
            let hosts = file.processes.iter().filter(|(_, name)| **name == host);
            let pid = hosts.map(|(pid, _)| pid).min().unwrap_or(&row.pid);
            let name = match device.strip_prefix('[').and_then(|rest| rest.rsplit_once("] ")) {
                Some((name, address)) => format!("{name} ({node} {address})"),
                None => format!("GPU ({node} {device})"),
            };
            Some((pid.clone(), name))
        })
        .collect();
    arrows::link(file, &Vec::from_iter(owners.iter().map(Option::is_some)));
    let mut slices = std::mem::take(&mut file.slices);
    for slice in &mut slices {
        let Some((pid, device)) = &owners[slice.row] else { continue };
        let whole = slice.name.clone();
        let tiled = whole.split_once(": ").filter(|(tile, _)| tile.starts_with("Tile #"));
        let engine = file.rows[slice.row].name.as_deref().unwrap_or("queue");
        let queue = tiled.map_or(engine.to_owned(), |(tile, _)| format!("{engine}, {tile}"));
        slice.row = file.queue(pid.clone(), &queue, device);
        let (name, suffix) = split(tiled.map_or(&whole, |(_, name)| name));
        slice.name = out.shared(name);
        slice.category = Some(out.shared(kind(name)));
        match suffix.map(|suffix| (suffix, suffix.parse())) {
            Some((_, Ok(bytes))) => slice.rare_args_mut().bytes = bytes,
            Some((sizes, _)) => slice.rare_args_mut().detail = Some(out.shared(sizes)),
            None => {}
        }
    }
    file.slices = slices;
}

/// Splits `blur[SIMD32 {8; 1; 1} {64; 1; 1}]` or `clEnqueueReadBuffer[4096]` at the bracket.
fn split(text: &str) -> (&str, Option<&str>) {
    let parts = text.strip_suffix(']').and_then(|rest| rest.rsplit_once('['));
    let is_suffix = |(name, suffix): &(&str, &str)| {
        suffix.starts_with("SIMD") || (kind(name) != category::KERNEL && !suffix.is_empty())
    };
    parts.filter(is_suffix).map_or((text, None), |(name, suffix)| (name, Some(suffix)))
}

/// What is not a kernel is named after the function that asked for it.
fn kind(name: &str) -> &'static str {
    if !name.starts_with("zeCommandListAppend") && !name.starts_with("clEnqueue") {
        return category::KERNEL;
    }
    match calls::kind(name) {
        CommandKind::Launch => category::KERNEL,
        CommandKind::Read | CommandKind::Write | CommandKind::Copy => category::COPY,
        CommandKind::Fill => category::FILL,
        _ => category::MARKER,
    }
}
